#pragma once

#include <poolwright/plan.hpp>

#include "schedule/placement.hpp"
#include "support/workers.hpp"

namespace poolwright {

struct Planned {
  Plan plan;  ///< Without its baselines, cluster and basis.
  std::vector<Filled> nodes;
};

/// It is no worse than `start`, if that keeps to the rules. `start` must keep to resources, limits and
/// quotas.
Planned cheapest_plan(const Rules& rules, std::vector<Filled> start, double effort, Workers& workers);

}  // namespace poolwright
