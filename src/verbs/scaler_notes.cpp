#include "verbs/scaler_notes.hpp"

#include <algorithm>

#include "model/scaling.hpp"
#include "schedule/offers.hpp"
#include "support/strings.hpp"

namespace poolwright {

void describe_scalers(std::span<const PodScaler> scalers, Basis& basis) {
  if (scalers.empty()) return;
  basis.assumptions.emplace_back("HPAs have the controller's default settings, and sync every 15s.");
  const auto sets_tolerance = [](const PodScaler& one) {
    const ScalingBehavior usual;
    return one.behavior && (one.behavior->up.tolerance != usual.up.tolerance ||
                            one.behavior->down.tolerance != usual.down.tolerance);
  };
  if (std::ranges::any_of(scalers, sets_tolerance))
    basis.assumptions.emplace_back("`tolerance` is honoured. Kubernetes before 1.35 drops it, and uses 0.1.");
}

void note_scalers_left_out(const Scenario& scenario, Basis& basis) {
  for (const PodScaler* scaler : by_name(scenario.scalers)) {
    if (scaler->target.workloads.empty()) continue;
    basis.not_modelled.push_back(
        {scaler->origin.place, object_of(*scaler), "",
         cat("this answer keeps ", scaler->target.name, " at ",
             counted(replicas_of_workloads(scenario, scaler->target), "replica"), ", though it may have ",
             scaler->min_replicas, " to ", scaler->max_replicas, "; `simulate` follows a load")});
  }
  if (scenario.scalers.empty() && !scenario.loads.empty())
    basis.not_modelled.push_back(
        {scenario.loads.front().place, "Load", "", "only `simulate` follows a load"});
}

}  // namespace poolwright
