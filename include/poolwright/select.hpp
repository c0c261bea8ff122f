#pragma once

#include <poolwright/control.hpp>
#include <poolwright/model/scenario.hpp>

#include <cstdint>
#include <string>
#include <vector>

namespace poolwright {

/// The pod to find nodes for, and which nodes will do. Zero and empty values ask for nothing.
struct SelectOptions {
  /// One of the scenario's workloads. It may be left out if there is only one, and no requests are given.
  std::string workload{};
  Resources requests{};  ///< Of the pod. They replace the workload's own, resource by resource.
  std::string gpus{};    ///< For each pod: a count, a model, or both, as in `A100:8` or `TPU-v5e:4`.
  /// The pods to house. By default the workload's, or else as many as fill each node.
  std::int64_t replicas = 0;
  std::string pool{};  ///< Ranks only what this pool can launch, with its node class and GPU sharing.

  std::vector<std::string> gpu_models{};  ///< Any of these, by any of their names.
  std::int64_t gpus_per_node = 0;
  std::int64_t gpu_memory_gb = 0;  ///< At least this on each, as its maker advertises it.
  std::string arch{};
  double network_gbps = 0;  ///< At least this.
  bool efa = false;
  /// By default on demand and reserved, and spot if the scenario, the pool or the pod allows it.
  std::vector<CapacityType> capacity_types{};
};

/// Where a node's price goes. The parts sum to it exactly.
struct PriceParts {
  Money system{};  ///< What the hypervisor, the kernel and the kubelet keep.
  Money daemon_sets{};
  Money pods{};
  Money waste{};  ///< Room that is left over.
};

struct Candidate {
  std::string instance_type{};
  Cloud cloud = Cloud::aws;
  CapacityType capacity_type = CapacityType::on_demand;
  std::string reservation{};
  std::vector<std::string> zones{};  ///< Those that sell it at this price. Empty if the catalog names none.
  Money price_per_hour{};            ///< Of one node.
  bool price_estimated = false;
  std::int64_t pods_per_node = 0;  ///< The most that fit.
  std::int64_t nodes = 0;          ///< For the replicas, in whole TPU slices; or else one node or slice.
  Money cost_per_pod_hour{};       ///< Rounded to the nearest.
  std::string limited_by{};        ///< The resource of which there is too little for one more pod.
  PriceParts price_parts{};
  std::string arch{};
  Hardware hardware{};
  std::int64_t gpu_memory_gb = 0;
};

/// A type that is not a candidate, and why.
struct Miss {
  std::string instance_type{};
  Cloud cloud = Cloud::aws;
  std::string reason{};
};

struct Selection {
  Resources requests{};  ///< Of the pod that was ranked for.
  std::int64_t replicas = 0;
  std::vector<Candidate> candidates{};  ///< All of them, by cost per pod.
  std::vector<Miss> not_on_sale{};      ///< They would do, but have no price, are retired or are unavailable.
  std::vector<Miss> nearest_misses{};   ///< If there is no candidate: the few that come closest.
  /// One for each catalog. The first also has what holds for all.
  std::vector<Basis> bases{};
};

/// Ranks the instance types of every catalog in the scenario for one kind of pod, after every overhead.
/// Throws InputError or Cancelled.
Selection select(const Scenario& scenario, const SelectOptions& options, const Control* control = nullptr);

/// The selection as a document with schema `poolwright.selection/v1`.
std::string to_json(const Selection& selection);

}  // namespace poolwright
