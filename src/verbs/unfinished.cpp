#include "verbs/unfinished.hpp"

#include <algorithm>
#include <set>
#include <utility>

#include "support/strings.hpp"

namespace poolwright {
namespace {

void remove_workloads(Scenario& scenario, const std::set<std::string>& names) {
  std::erase_if(scenario.workloads, [&](const Workload& workload) { return names.contains(workload.name); });
  for (PodScaler& scaler : scenario.scalers)
    std::erase_if(scaler.target.workloads, [&](const auto& part) { return names.contains(part.first); });
  for (Gang& gang : scenario.gangs) {
    if (std::erase_if(gang.workloads, [&](const std::string& name) { return names.contains(name); }) == 0)
      continue;
    // These counted pods that it no longer has.
    gang.least_pods.reset();
    gang.least_of.clear();
  }
  std::erase_if(scenario.gangs, [](const Gang& gang) { return gang.workloads.empty(); });
}

}  // namespace

bool has_unfinished_work(const Scenario& scenario) {
  return !scenario.unfinished.workloads.empty() || !scenario.unfinished.jobs.empty();
}

Simulation simulate_so_far(Scenario scenario, const SimulateOptions& options, const Control* control) {
  UnfinishedWork work = std::exchange(scenario.unfinished, {});
  const std::set<std::string> names(work.workloads.begin(), work.workloads.end());
  const bool scheduled = std::ranges::any_of(scenario.workloads, [&](const Workload& workload) {
    return workload.kind == "CronJob" && names.contains(workload.name);
  });
  std::string assumption =
      cat("Batch work that the dump shows unfinished",
          names.empty() ? "" : cat(" (", join(std::vector(names.begin(), names.end()), 3), ')'),
          " is replayed as ", counted(std::ssize(work.jobs), "job"),
          ": submitted when it was created, and as long as it had run by the latest moment in the dump.",
          scheduled ? " A CronJob has only the runs that are in the dump." : "");
  remove_workloads(scenario, names);
  std::ranges::move(work.jobs, std::back_inserter(scenario.jobs));
  Simulation result = simulate(scenario, options, control);
  result.basis.assumptions.push_back(std::move(assumption));
  return result;
}

}  // namespace poolwright
