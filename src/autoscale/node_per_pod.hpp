// The yardstick among policies, which buys a node for each pod.
#pragma once

#include <memory>

#include "autoscale/policy.hpp"

namespace poolwright {

std::unique_ptr<Policy> node_per_pod_policy(const PolicySetting& setting);

}  // namespace poolwright
