#pragma once

#include <array>
#include <string_view>

#include "read/drafts.hpp"

namespace poolwright {

/// Labels whose value a controller makes up for the pods of one template, so that no manifest shows it.
inline constexpr auto revision_labels =
    std::to_array<std::string_view>({"pod-template-hash", "controller-revision-hash", "controller-uid",
                                     "batch.kubernetes.io/controller-uid"});

/// Reads required pod affinity, anti-affinity and spread into `pod`, which has its labels already. It gains
/// a value for any of the `revision_labels` that they match on.
void read_pod_topology(const Object& object, const Role& role, const ObjectIndex& index, PodSpec& pod);

}  // namespace poolwright
