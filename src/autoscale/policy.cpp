#include "autoscale/policy.hpp"

#include <algorithm>

#include "model/labels.hpp"
#include "support/strings.hpp"

namespace poolwright {

void apply_soft_taints(Snapshot& cluster, const Turn& turn) {
  for (const auto& [node, soft_tainted] : turn.soft_taints) {
    NodeState state = cluster.node(node).state;
    if (std::exchange(state.soft_tainted, soft_tainted) != soft_tainted) cluster.set_state(node, state);
  }
}

Autoscaler usual_autoscaler(const Scenario& scenario) {
  if (scenario.pools.empty() || std::ranges::count(scenario.pools, PoolKind::karpenter, &NodePool::kind) > 0)
    return Autoscaler::karpenter;
  return scenario.catalog.cloud == Cloud::gcp ? Autoscaler::gke : Autoscaler::cluster_autoscaler;
}

bool describes(const NewNodes& nodes, const NodeOptions& options, std::size_t option) {
  if (options[option].type->name != nodes.instance_type) return false;
  const Purchase node = options.describe(option);
  return node.capacity_type == nodes.capacity_type && (nodes.pool.empty() || node.pool == nodes.pool) &&
         (nodes.zone.empty() || node.zone.empty() || node.zone == nodes.zone);
}

std::string option_key(const NodeOptions& options, std::size_t option) {
  const NodeOption& one = options[option];
  return cat(one.pool == no_pool ? "" : options.pools()[one.pool]->name, '/',
             one.type == nullptr ? "" : one.type->name, '/', one.zone, '/',
             to_string(one.reservation == nullptr ? one.capacity_type : CapacityType::reserved));
}

std::string pending_key(const Snapshot& cluster, std::size_t shape) {
  return cat("pending/", cluster.shape(shape).workload->name);
}

}  // namespace poolwright
