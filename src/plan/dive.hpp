#pragma once

#include <optional>

#include "plan/relaxation.hpp"

namespace poolwright {

/// Rounds `mix`, the relaxation's answer within `path`, to a whole fleet that costs under `to_beat`
/// (micro-dollars). Unset if it finds none.
std::optional<Fleet> dive(Relaxation& relaxation, Mix mix, std::span<const Branch> path,
                          std::int64_t to_beat);

/// The same from scratch, with the patterns of `seed` to start from.
std::optional<Fleet> relax_and_dive(const Packing& packing, const Fleet& seed, std::int64_t to_beat,
                                    Budget& budget);

}  // namespace poolwright
