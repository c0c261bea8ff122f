#pragma once

#include <poolwright/model/workload.hpp>

#include "read/drafts.hpp"

namespace poolwright {

inline constexpr const char* volumes_not_modelled =
    "the zones and attachment limits of volumes are not modelled";

/// Reads one of an object's pod templates, or the object itself if it is a Pod. Refuses resources that the
/// API server would refuse.
PodSpec read_pod(const Object& object, const Role& role, const ObjectIndex& index);

/// Lists the fields of a pod's `spec` that can keep it off a node and that the model leaves out.
void note_placement_rules(const Field& spec);

}  // namespace poolwright
