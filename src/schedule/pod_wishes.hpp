// What a pod asks for that a cloud, or the default pool, provides only to pods that ask.
#pragma once

#include <poolwright/model/scenario.hpp>

#include <string_view>

namespace poolwright {

/// Whether the label is one that a team makes up, not Kubernetes, a cloud or NVIDIA.
bool is_users_own(std::string_view key);

/// Whether the pod selects instance types by name, or a part of a GPU such as `A10-1of6`.
bool accepts_part_of_gpu(const PodSpec& pod);

/// Whether a label with this value marks a spot node, on any cloud.
bool marks_spot(std::string_view key, std::string_view value);

/// Whether the pod selects spot nodes, or tolerates their taint by name.
bool asks_for_spot(const PodSpec& pod);

bool asks_for_arm(const PodSpec& pod);

/// The labels that GKE would create a pool with for this pod: how it wants GPUs shared, and each label of its
/// own that it both selects and tolerates, which becomes a taint too.
Labels variant_for(const PodSpec& pod);

/// Whether the pool makes nodes with those labels.
bool provides_variants(const NodePool& pool, Cloud cloud);

/// As ExtendedResourceToleration admits it: tolerating the taint of each device that it requests.
PodSpec with_device_tolerations(PodSpec pod);

/// Adds the tolerations that GKE gives a pod for its devices, its compute class and Arm nodes.
void add_gke_tolerations(PodSpec& pod);

}  // namespace poolwright
