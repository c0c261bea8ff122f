// Our own policy.
#pragma once

#include <memory>

#include "autoscale/policy.hpp"

namespace poolwright {

std::unique_ptr<Policy> poolwright_policy(const PolicySetting& setting);

}  // namespace poolwright
