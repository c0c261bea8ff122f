#include "model/unfinished.hpp"

#include <algorithm>
#include <set>
#include <utility>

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
    gang.min_pods.reset();
    gang.min_pods_by_workload.clear();
  }
  std::erase_if(scenario.gangs, [](const Gang& gang) { return gang.workloads.empty(); });
}

}  // namespace

void take_unfinished_as_jobs(Scenario& scenario) {
  detail::UnfinishedWork work = std::exchange(scenario.unfinished, {});
  remove_workloads(scenario, {work.workloads.begin(), work.workloads.end()});
  std::ranges::move(work.jobs, std::back_inserter(scenario.jobs));
}

}  // namespace poolwright
