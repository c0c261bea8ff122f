// The kinds of object that are read, each into a collection that is then joined into one scenario.
#pragma once

#include <poolwright/model/scenario.hpp>

#include <map>
#include <string>
#include <vector>

#include "read/field.hpp"

namespace poolwright {

inline constexpr std::string_view metadata_keys =
    "annotations clusterName creationTimestamp deletionGracePeriodSeconds deletionTimestamp finalizers "
    "generateName generation labels managedFields name namespace ownerReferences resourceVersion selfLink "
    "uid";

/// A pool before its node class is looked up.
struct PoolDraft {
  NodePool pool;
  std::string node_class;  ///< Empty if it names no EC2NodeClass.
  NotModelled if_class_absent;
};

struct Objects {
  std::vector<Workload> workloads;
  std::vector<DaemonSet> daemon_sets;
  std::vector<PoolDraft> pools;
  std::map<std::string, NodeClass> node_classes;
};

/// An object's top-level map, and what identifies it.
struct Object {
  Field root;
  std::string kind;
  std::string name;  ///< Unique within its kind; `namespace/name` where the kind has namespaces.
};

// workloads.cpp
void read_pod(const Object& object, Objects& into);
void read_replicated(const Object& object, Objects& into);  ///< Deployment and StatefulSet.
void read_job(const Object& object, Objects& into);
void read_daemon_set(const Object& object, Objects& into);

// karpenter.cpp
void read_node_pool(const Object& object, Objects& into);
void read_node_class(const Object& object, Objects& into);

}  // namespace poolwright
