// A cluster that has nodes already: what it costs, and the problem of repacking it.
#pragma once

#include <poolwright/plan.hpp>

#include "schedule/placement.hpp"

namespace poolwright {

/// Without a repacking.
RunningCluster bill_of(const Scenario& scenario);

/// Every pod on a node that has a price needs a node again, and those nodes cost their price if they are
/// used.
/// What a running pod has got past is not held against it: a later cordon or taint, or a gang's zone or
/// model.
struct Repacking {
  Repacking(Admission running, Monitor& monitor);

  /// The cluster as it is, with `added` placed under the rules `before`. Empty if that is more than its nodes
  /// or pools may hold.
  [[nodiscard]] std::vector<Filled> unmoved(const Rules& before, std::span<const Filled> added) const;

  Admission admission;
  NodeOptions options;
  Rules rules;
};

}  // namespace poolwright
