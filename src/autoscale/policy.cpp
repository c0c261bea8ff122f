#include "autoscale/policy.hpp"

#include <algorithm>

#include "model/autoscalers.hpp"
#include "model/labels.hpp"
#include "support/strings.hpp"

namespace poolwright {

void apply_shunning(Snapshot& cluster, const Turn& turn) {
  for (const auto& [node, shunned] : turn.shun) {
    NodeState state = cluster.node(node).state;
    if (std::exchange(state.shunned, shunned) != shunned) cluster.set_state(node, state);
  }
}

std::unique_ptr<Policy> make_policy(Autoscaler autoscaler, const PolicySetting& setting) {
  switch (autoscaler) {
    case Autoscaler::karpenter:
      return karpenter_policy(setting);
    case Autoscaler::cluster_autoscaler:
      return cluster_autoscaler_policy(setting);
    case Autoscaler::gke:
      return gke_policy(setting);
    case Autoscaler::poolwright:
      return poolwright_policy(setting);
    case Autoscaler::node_per_pod:
    case Autoscaler::hpa:  // The verbs keep it from here.
      break;
  }
  return node_per_pod_policy(setting);
}

std::string_view to_string(Autoscaler autoscaler) { return name_in(autoscaler_words, autoscaler); }

std::optional<Autoscaler> autoscaler_named(std::string_view name) {
  for (const auto& [word, autoscaler] : autoscaler_words) {
    if (word == name) return autoscaler;
  }
  return std::nullopt;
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

}  // namespace poolwright
