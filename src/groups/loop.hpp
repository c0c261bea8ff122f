// Cluster Autoscaler, and GKE's variant of it, as policies.
#pragma once

#include <memory>

#include "autoscale/policy.hpp"

namespace poolwright {

std::unique_ptr<Policy> cluster_autoscaler_policy(const PolicySetting& setting);
std::unique_ptr<Policy> gke_policy(const PolicySetting& setting);

}  // namespace poolwright
