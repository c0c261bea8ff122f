// The kinds of object that are read, each into a collection that is then joined into one scenario.
#pragma once

#include <poolwright/model/scenario.hpp>

#include <span>
#include <string>
#include <vector>

#include "read/field.hpp"
#include "read/karpenter.hpp"

namespace poolwright {

inline constexpr std::string_view metadata_keys =
    "annotations clusterName creationTimestamp deletionGracePeriodSeconds deletionTimestamp finalizers "
    "generateName generation labels managedFields name namespace ownerReferences resourceVersion selfLink "
    "uid";

struct Objects {
  std::vector<Workload> workloads;
  std::vector<DaemonSet> daemon_sets;
  PoolObjects pools;
  Policies policies;
};

/// An object's top-level map, and what identifies it.
struct Object {
  Field root;
  std::string kind;
  std::string name;  ///< Unique within its kind; `namespace/name` where the kind has namespaces.
};

/// One row of the table of kinds.
struct Kind {
  std::string_view api_version;
  std::string_view kind;
  bool namespaced;
  void (*read)(const Object&, Objects&);
};

// The table, family by family.
std::span<const Kind> workload_kinds();
std::span<const Kind> karpenter_kinds();
std::span<const Kind> policy_kinds();

}  // namespace poolwright
