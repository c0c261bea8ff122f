#pragma once

#include <poolwright/model/workload.hpp>

#include "document/field.hpp"
#include "model/api_quantity.hpp"

namespace poolwright {

/// Reads what admission needs from a pod's `spec`: its resources, priority and classes. It refuses what the
/// API server would refuse.
void read_pod_resources(const Field& spec, PodSpec& pod);

ApiQuantity read_api_quantity(const Field& field);
ApiQuantities read_api_quantities(const Field& map);

/// Refuses a name that is not that of a resource which a container can ask for.
void check_resource_name(const std::string& name, const Field& amount);

}  // namespace poolwright
