// What the readers of Kubernetes' own policies and of Kueue's share.
#pragma once

#include "read/objects.hpp"

namespace poolwright {

/// A policy of a kind that has namespaces, with only its name, namespace and origin set.
template <class Policy>
Policy namespaced_policy(const Object& object) {
  const std::size_t slash = object.name.find('/');
  return {.name = object.name.substr(slash + 1),
          .namespace_name = object.name.substr(0, slash),
          .origin = object.root.origin()};
}

// These read both v1beta1 and v1beta2.
void read_cluster_queue(const Object& object, Objects& into);
void read_cohort(const Object& object, Objects& into);
void read_local_queue(const Object& object, Objects& into);
void read_resource_flavor(const Object& object, Objects& into);

}  // namespace poolwright
