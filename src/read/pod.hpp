#pragma once

#include <poolwright/model/workload.hpp>

#include "read/field.hpp"

namespace poolwright {

inline constexpr const char* volumes_not_modelled =
    "the zones and attachment limits of volumes are not modelled";

/// Reads a pod's `spec`, refusing resources that the API server would refuse.
PodSpec read_pod_spec(const Field& spec);

/// Lists the fields of a pod's `spec` that can keep it off a node and that the model leaves out.
void note_placement_rules(const Field& spec);

}  // namespace poolwright
