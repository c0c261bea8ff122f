#pragma once

#include <poolwright/model/constraints.hpp>
#include <poolwright/model/origin.hpp>
#include <poolwright/model/units.hpp>

#include <cstdint>
#include <string>
#include <vector>

namespace poolwright {

/// What the scheduler needs to know about a pod.
struct PodSpec {
  Resources requests{};  ///< Effective requests of the whole pod. Its one `pods` slot is implied.
  Labels node_selector{};
  std::vector<Term> node_affinity{};  ///< One of these must match, if there are any.
  std::vector<PreferredTerm> preferred_node_affinity{};
  std::vector<Toleration> tolerations{};
  std::int32_t priority = 0;
};

/// Identical pods that run at the same time.
struct Workload {
  std::string name{};  ///< Unique in a scenario; `namespace/name` when read from a manifest.
  std::string kind = "Job";
  std::int64_t replicas = 1;
  PodSpec pod{};
  Origin origin{};
};

/// A pod that runs on every node whose labels and taints admit it.
struct DaemonSet {
  std::string name{};
  PodSpec pod{};
  Origin origin{};
};

}  // namespace poolwright
