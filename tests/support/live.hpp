// Jobs and running clusters built in code, and short accounts of what autoscalers do with them.
#pragma once

#include <algorithm>
#include <memory>

#include "support/scenarios.hpp"

namespace poolwright::test {

inline constexpr std::int64_t minute = 60;
inline constexpr std::int64_t hour = 3600;

/// It tolerates the GPU taint if it asks for a GPU.
inline PodSpec pod_of(double cores, std::int64_t gibs, std::int64_t gpus = 0) {
  PodSpec pod{.requests = {{"cpu", static_cast<std::int64_t>(cores * 1000)}, {"memory", gibs * gib}}};
  if (gpus == 0) return pod;
  pod.requests[gpu] = gpus;
  pod.tolerations.push_back({.key = gpu});
  return pod;
}

inline Job job_of(std::string name, std::int64_t submit, std::int64_t duration, PodSpec pod,
                  std::int64_t replicas = 1) {
  return {std::move(name), submit, duration, {{std::make_shared<PodSpec>(std::move(pod)), replicas}}};
}

/// A node of one of the catalog's types, created at time 0. It serves Karpenter and node groups alike.
inline ClusterNode node_of(const Catalog& catalog, std::string name, const std::string& type,
                           std::string pool) {
  const InstanceType& found = *std::ranges::find(catalog.types, type, &InstanceType::name);
  ClusterNode node{.name = std::move(name),
                   .labels = found.labels,
                   .capacity = found.capacity.empty() ? found.allocatable : found.capacity,
                   .allocatable = found.allocatable,
                   .created_seconds = 0};
  node.labels.try_emplace(instance_type, type);
  node.labels["karpenter.sh/nodepool"] = std::move(pool);
  node.labels[capacity_type] = "on-demand";
  return node;
}

/// Such as `provision +2 small; consolidate +1 large -a -b`, or `nothing`.
inline std::string actions_of(const Decision& decision) {
  std::string text;
  for (const Action& action : decision.actions) {
    text += cat(text.empty() ? "" : "; ", action.kind);
    for (const NewNodes& nodes : action.launch) text += cat(" +", nodes.count, ' ', nodes.instance_type);
    for (const std::string& node : action.remove) text += cat(" -", node);
  }
  return text.empty() ? "nothing" : text;
}

/// Such as `small 1-3796, large 60-500`: each node's type and lifetime.
inline std::string lifetimes_of(const Simulation& simulation) {
  std::vector<std::string> nodes;
  for (const NodeRecord& node : simulation.log.value().nodes)
    nodes.push_back(cat(node.instance_type, ' ', node.launch_seconds, '-', node.end_seconds));
  return join(nodes);
}

}  // namespace poolwright::test
