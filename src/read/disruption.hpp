// When Karpenter takes a pool's nodes away. Each function takes the pool's `spec`.
//
// No plan depends on these fields, so a value that cannot be read is listed as not modelled, not refused.
#pragma once

#include <poolwright/model/pool.hpp>

#include "document/field.hpp"

namespace poolwright {

Disruption read_v1_disruption(const Field& spec);
Disruption read_v1beta1_disruption(const Field& spec);
Disruption read_v1alpha5_disruption(const Field& spec);

}  // namespace poolwright
