#pragma once

#include <span>
#include <vector>

#include "problem/case.hpp"

namespace poolwright {

/// Some of a lot's units, held to one domain of each of its rules.
struct Portion {
  std::size_t lot = 0;
  std::int64_t count = 0;
  BitSet where;
};

/// Chooses domains for as many units as it can, by priority, so that every gang and domain rule holds if all
/// of them are placed. It follows `guide` where the rules let it.
std::vector<Portion> arrange(const Rules& rules, std::span<const Lot> lots, std::span<const Filled> guide,
                             Monitor& monitor);

}  // namespace poolwright
