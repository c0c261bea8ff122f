#include "simulate/policies.hpp"

#include "autoscale/node_per_pod.hpp"
#include "groups/loop.hpp"
#include "karpenter/policy.hpp"
#include "steer/steer.hpp"

namespace poolwright {

std::unique_ptr<Policy> make_policy(Autoscaler autoscaler, const PolicySetting& setting) {
  switch (autoscaler) {
    case Autoscaler::karpenter:
      return karpenter_policy(setting);
    case Autoscaler::cluster_autoscaler:
      return cluster_autoscaler_policy(setting);
    case Autoscaler::gke:
      return gke_policy(setting);
    case Autoscaler::poolwright:
      return poolwright_policy(setting);
    case Autoscaler::node_per_pod:
    case Autoscaler::hpa:  // The verbs keep it from here.
      break;
  }
  return node_per_pod_policy(setting);
}

}  // namespace poolwright
