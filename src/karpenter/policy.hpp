// Karpenter as a policy.
#pragma once

#include <memory>

#include "autoscale/policy.hpp"

namespace poolwright {

std::unique_ptr<Policy> karpenter_policy(const PolicySetting& setting);

}  // namespace poolwright
