#pragma once

#include <poolwright/model/constraints.hpp>
#include <poolwright/model/origin.hpp>
#include <poolwright/model/units.hpp>

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace poolwright {

enum class AmiFamily { al2023, al2, bottlerocket, custom };

/// A hard eviction threshold: `bytes`, plus `millionths` of the node's capacity. Manifests set one of them.
struct EvictionThreshold {
  std::int64_t bytes = 0;
  std::int64_t millionths = 0;
};

/// The settings of an EC2NodeClass that change what a node can hold. Whatever is unset keeps its default.
struct NodeClass {
  std::string name{};
  AmiFamily ami_family = AmiFamily::al2023;
  std::optional<std::int64_t> max_pods{};
  std::optional<std::int64_t> pods_per_core{};
  Resources kube_reserved{};  ///< Replaces the default reservation, resource by resource.
  Resources system_reserved{};
  std::optional<EvictionThreshold> memory_eviction{};
  std::optional<EvictionThreshold> storage_eviction{};
  std::optional<std::int64_t> disk_bytes{};  ///< The volume that holds pods' ephemeral storage.
  bool instance_store_raid0 = false;         ///< Local disks, where a type has them, replace that volume.
  Origin origin{};
  std::string kind = "EC2NodeClass";  ///< As its pool names it. One of another kind keeps every default.
};

enum class Consolidation { when_empty_or_underutilized, when_empty };

/// When Karpenter takes a pool's nodes away. An unset time is never.
struct Disruption {
  Consolidation consolidation = Consolidation::when_empty_or_underutilized;
  std::optional<std::int64_t> consolidate_after_seconds = 0;
  bool budget_allows_consolidation = true;  ///< False if a standing budget of 0 bars it for nodes with pods.
  std::optional<std::int64_t> expire_after_seconds = 720 * 3600;
  std::optional<std::int64_t> termination_grace_seconds{};  ///< After this, a drain spares no pod.
};

/// The nodes that an autoscaler may buy, as a Karpenter NodePool describes them.
struct NodePool {
  std::string name{};
  std::vector<Requirement> requirements{};  ///< None allows the whole catalog.
  Labels labels{};
  std::vector<Taint> taints{};
  Resources limits{};  ///< Caps the summed capacity of its nodes. `nodes` caps their number.
  int weight = 0;      ///< Karpenter tries heavier pools first. The planner goes by price alone.
  NodeClass node_class{};
  Origin origin{};
  Disruption disruption{};
};

}  // namespace poolwright
