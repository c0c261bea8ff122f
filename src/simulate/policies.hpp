// The policy of each autoscaler.
#pragma once

#include <memory>

#include "autoscale/policy.hpp"

namespace poolwright {

std::unique_ptr<Policy> make_policy(Autoscaler autoscaler, const PolicySetting& setting);

}  // namespace poolwright
