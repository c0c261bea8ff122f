#include "schedule/cluster.hpp"

#include "schedule/node_facts.hpp"

namespace poolwright {
namespace {

Admission unbound(Admission admission) {
  const std::vector<std::string> staying = bill_of(admission.scenario).unpriced_nodes;
  for (Workload& workload : admission.scenario.workloads) {
    std::erase_if(workload.running, [&](const auto& entry) {
      const bool moves = !std::ranges::binary_search(staying, entry.first);
      if (moves) workload.waiting += entry.second;
      return moves;
    });
  }
  return admission;
}

}  // namespace

RunningCluster bill_of(const Scenario& scenario) {
  RunningCluster cluster{.nodes = std::ssize(scenario.nodes)};
  for (const ClusterNode* node : by_name(scenario.nodes)) {
    const std::optional<Money> price = facts_of(*node, scenario.catalog).price;
    cluster.cost_per_hour += price.value_or(Money{});
    if (!price) cluster.unpriced_nodes.push_back(node->name);
  }
  return cluster;
}

Repacking::Repacking(Admission running, Monitor& monitor)
    : admission(unbound(std::move(running))),
      options(admission.scenario, Existing::optional),
      rules(options, admission, monitor) {}

}  // namespace poolwright
