#pragma once

#include "plan/budget.hpp"
#include "plan/fleet.hpp"
#include "problem/certificate.hpp"

namespace poolwright {

/// Lowers the fleet's cost by planning a few of its nodes afresh, again and again, until it is within `gap`
/// of `bound` (micro-dollars), the budget is spent or it stops finding savings. `duals` show which nodes are
/// poor value.
void improve(const Packing& packing, const Duals& duals, std::int64_t bound, double gap, Fleet& fleet,
             Budget& budget);

}  // namespace poolwright
