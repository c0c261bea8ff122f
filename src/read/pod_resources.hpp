#pragma once

#include <poolwright/model/workload.hpp>

#include "read/field.hpp"

namespace poolwright {

/// Reads what admission needs from a pod's `spec`: its resources, priority and classes. It refuses what the
/// API server would refuse.
void read_pod_resources(const Field& spec, PodSpec& pod);

}  // namespace poolwright
