#include "plan/classes.hpp"

#include <map>
#include <tuple>

namespace poolwright {

std::vector<PodClass> classify(const NodeOptions& options, Monitor& monitor) {
  std::map<std::tuple<Amounts, std::int32_t, BitSet>, std::vector<const Workload*>> groups;
  for (const Workload* workload : by_name(options.scenario().workloads)) {
    monitor.poll();
    const PodSpec& pod = workload->pod;
    if (workload->replicas > 0)
      groups[{options.request_of(pod), pod.priority, options.fitting(pod)}].push_back(workload);
  }
  std::vector<PodClass> classes;
  for (auto& [key, workloads] : groups) {
    const auto& [request, priority, fits] = key;
    PodClass& added = classes.emplace_back(PodClass{request, priority, fits, std::move(workloads)});
    for (const Workload* workload : added.workloads) added.count += workload->replicas;
  }
  return classes;
}

}  // namespace poolwright
