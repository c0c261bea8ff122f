// Buying from a coarse relaxation, whose patterns each stand for many like them.
#pragma once

#include "plan/master.hpp"

namespace poolwright {

/// Buys part of `mix`, the master's last answer, with like items in place of those that run out, as long as
/// the fillings waste little. Gives the master patterns for what is left. Returns whether it bought any.
bool buy_with_substitutes(const Packing& packing, Master& master, const Mix& mix, Remainder& remainder,
                          Fleet& fleet, Budget& budget);

}  // namespace poolwright
