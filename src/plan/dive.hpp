#pragma once

#include <optional>

#include "plan/relaxation.hpp"

namespace poolwright {

/// Rounds `mix`, the relaxation's answer within `path`, to a whole fleet that costs under `to_beat`
/// (micro-dollars). Unset if it finds none.
std::optional<Fleet> dive(Relaxation& relaxation, Mix mix, std::span<const Branch> path,
                          std::int64_t to_beat);

}  // namespace poolwright
