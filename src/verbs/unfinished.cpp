#include "verbs/unfinished.hpp"

#include <algorithm>
#include <set>
#include <utility>

#include "model/unfinished.hpp"
#include "support/strings.hpp"

namespace poolwright {

bool has_unfinished_work(const Scenario& scenario) {
  return !scenario.unfinished.workloads.empty() || !scenario.unfinished.jobs.empty();
}

Simulation simulate_so_far(Scenario scenario, const SimulateOptions& options, const Control* control) {
  const detail::UnfinishedWork& work = scenario.unfinished;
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
  take_unfinished_as_jobs(scenario);
  Simulation result = simulate(scenario, options, control);
  result.basis.assumptions.push_back(std::move(assumption));
  return result;
}

}  // namespace poolwright
