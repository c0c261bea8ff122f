// From a placement back to workloads, instance types and dollars.
#pragma once

#include <poolwright/plan.hpp>

#include "plan/outcome.hpp"

namespace poolwright {

/// The plan's nodes, cost, shares and unplaced pods.
Plan report(const Rules& rules, const Placement& placement);

}  // namespace poolwright
