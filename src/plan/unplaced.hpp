#pragma once

#include <poolwright/plan.hpp>

#include <span>

#include "schedule/placement.hpp"

namespace poolwright {

/// The pods that the nodes leave out, and why, by workload name.
std::vector<Unplaced> unplaced_of(const Rules& rules, std::span<const Filled> nodes);

}  // namespace poolwright
