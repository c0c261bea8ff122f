// A cluster that has nodes already: what it costs, and the problem of repacking it.
#pragma once

#include <poolwright/plan.hpp>

#include "schedule/rules.hpp"

namespace poolwright {

/// Without a repacking.
RunningCluster bill_of(const Scenario& scenario);

/// Every pod on a node that has a price needs a node again, and those nodes cost their price if they are
/// used.
struct Repacking {
  Repacking(Admission running, Monitor& monitor);

  Admission admission;
  NodeOptions options;
  Rules rules;
};

}  // namespace poolwright
