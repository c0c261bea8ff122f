// What Karpenter takes as an EC2 node's capacity and allocatable resources.
#pragma once

#include <poolwright/model/catalog.hpp>
#include <poolwright/model/pool.hpp>

namespace poolwright {

struct NodeSize {
  Resources capacity;
  Resources allocatable;
};

/// The size of a node of `type` under `node_class`. The type's own figures stand for the default class, and
/// move by the difference that the class makes, so a catalog's measured values survive. Never negative.
NodeSize node_size(const InstanceType& type, const NodeClass& node_class);

}  // namespace poolwright
