#pragma once

#include <poolwright/plan.hpp>

#include "schedule/rules.hpp"
#include "support/workers.hpp"

namespace poolwright {

/// A plan without its baselines, cluster and basis.
Plan cheapest_plan(const Rules& rules, double effort, Workers& workers);

}  // namespace poolwright
