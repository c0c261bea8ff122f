// The settings that size a Karpenter pool's nodes.
#pragma once

#include <poolwright/model/pool.hpp>

#include "document/field.hpp"

namespace poolwright {

inline constexpr std::string_view eviction_signals =
    "memory.available nodefs.available nodefs.inodesFree imagefs.available imagefs.inodesFree pid.available";

// Each takes the object's `spec`, and leaves the name and origin to the caller.
NodeClass read_ec2_node_class(const Field& spec);
NodeClass read_aws_node_template(const Field& spec);
NodeClass read_aks_node_class(const Field& spec);
NodeClass read_gce_node_class(const Field& spec);

/// Sets every kubelet setting of `node_class`. Before v1 this block was the pool's.
void read_kubelet(const Field& kubelet, NodeClass& node_class);

}  // namespace poolwright
