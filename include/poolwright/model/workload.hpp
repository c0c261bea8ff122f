#pragma once

#include <poolwright/model/constraints.hpp>
#include <poolwright/model/origin.hpp>
#include <poolwright/model/topology.hpp>
#include <poolwright/model/units.hpp>

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace poolwright {

namespace detail {
struct DeclaredPod;
}

/// What admission, the scheduler and the autoscalers need to know about a pod.
struct PodSpec {
  Resources requests{};  ///< Effective requests of the whole pod. Its one `pods` slot is implied.
  Labels node_selector{};
  std::vector<Term> node_affinity{};  ///< One of these must match, if there are any.
  std::vector<PreferredTerm> preferred_node_affinity{};
  std::vector<Toleration> tolerations{};
  std::int32_t priority = 0;
  std::string namespace_name = "default";
  Labels labels{};
  std::vector<PodAffinityTerm> pod_affinity{};
  std::vector<PodAffinityTerm> pod_anti_affinity{};
  std::vector<TopologySpread> spread{};
  std::vector<HostPort> host_ports{};
  std::string priority_class{};  ///< If the scenario has this class, it sets `priority`.
  std::string runtime_class{};
  bool do_not_disrupt = false;          ///< Karpenter's annotation.
  std::optional<bool> safe_to_evict{};  ///< Cluster Autoscaler's and GKE's, if it has that one.
  std::int32_t deletion_cost = 0;       ///< The annotation `controller.kubernetes.io/pod-deletion-cost`.
  bool preempts = true;                 ///< False under `preemptionPolicy: Never`, its own or its class's.
  bool local_storage = false;           ///< Whether it has a `hostPath` volume, or an `emptyDir` on disk.
  std::vector<std::string> images{};
  std::int64_t scratch_bytes = 0;  ///< The summed `sizeLimit` of its `emptyDir` volumes on disk.
  /// Opaque: its containers' resources as a manifest wrote them. Ignored once `requests` is changed.
  std::shared_ptr<const detail::DeclaredPod> declared{};

  friend bool operator==(const PodSpec&, const PodSpec&) = default;
};

/// Identical pods that run at the same time.
struct Workload {
  std::string name{};  ///< Unique in a scenario; `namespace/name[/role]` when read from a manifest.
  std::string kind = "Job";
  std::int64_t replicas = 1;  ///< Those of `running` and `waiting` included. The rest are yet to be created.
  PodSpec pod{};
  Origin origin{};
  std::map<std::string, std::int64_t> running{};  ///< Pods that are bound, by the name of their node.
  std::int64_t waiting = 0;                       ///< Pods that exist, and so hold quota, but have no node.
  std::int64_t finished = 0;                      ///< Pods that have ended. They are not in `replicas`.
  std::string queue{};                            ///< Its Kueue LocalQueue, if it has one.
  std::string queue_priority_class{};             ///< Its Kueue WorkloadPriorityClass, if it has one.
};

/// Workloads whose pods are placed all together or not at all, in one zone and on one GPU model.
struct Gang {
  std::string name{};
  std::vector<std::string> workloads{};    ///< Each is in at most one gang.
  std::optional<std::int64_t> min_pods{};  ///< If set, this many of its pods are enough.
  /// False if nothing in the cluster enforces it, and it is a gang only by being one distributed job. Its own
  /// rules for spreading over zones then come before the rule of one zone.
  bool declared = true;
  Origin origin{};
  std::map<std::string, std::int64_t> min_pods_by_workload{};  ///< Those that `min_pods` must include.
};

/// A pod that runs on every node whose labels and taints admit it.
struct DaemonSet {
  std::string name{};
  PodSpec pod{};
  Origin origin{};
};

/// How many of the selected pods may be evicted at once. Karpenter's budgets of nodes are NodeBudget.
struct PodDisruptionBudget {
  /// A number of pods, or a percentage of those selected.
  struct Amount {
    std::int64_t value = 0;
    bool percent = false;
  };
  std::string name{};
  std::string namespace_name = "default";
  std::vector<Requirement> selector{};  ///< All must hold, so none picks every pod of the namespace.
  std::optional<Amount> min_available{};
  std::optional<Amount> max_unavailable{};
  Origin origin{};
};

}  // namespace poolwright
