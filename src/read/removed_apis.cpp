#include "read/removed_apis.hpp"

#include <array>

#include "support/strings.hpp"

namespace poolwright {
namespace {

constexpr auto removals = std::to_array<Removal>({
    {"extensions/v1beta1", "Deployment DaemonSet ReplicaSet", "Kubernetes 1.16", "apps/v1"},
    {"apps/v1beta1", "Deployment StatefulSet", "Kubernetes 1.16", "apps/v1"},
    {"apps/v1beta2", "Deployment StatefulSet DaemonSet ReplicaSet", "Kubernetes 1.16", "apps/v1"},
    {"extensions/v1beta1", "NetworkPolicy", "Kubernetes 1.16", "networking.k8s.io/v1"},
    {"extensions/v1beta1", "PodSecurityPolicy", "Kubernetes 1.16", "", false},
    {"batch/v2alpha1", "CronJob", "Kubernetes 1.21", "batch/v1"},
    {"extensions/v1beta1", "Ingress", "Kubernetes 1.22", "networking.k8s.io/v1"},
    {"networking.k8s.io/v1beta1", "Ingress IngressClass", "Kubernetes 1.22", "networking.k8s.io/v1"},
    {"scheduling.k8s.io/v1beta1", "PriorityClass", "Kubernetes 1.22", "scheduling.k8s.io/v1"},
    {"rbac.authorization.k8s.io/v1beta1", "Role RoleBinding ClusterRole ClusterRoleBinding",
     "Kubernetes 1.22", "rbac.authorization.k8s.io/v1"},
    {"apiextensions.k8s.io/v1beta1", "CustomResourceDefinition", "Kubernetes 1.22",
     "apiextensions.k8s.io/v1"},
    {"admissionregistration.k8s.io/v1beta1", "MutatingWebhookConfiguration ValidatingWebhookConfiguration",
     "Kubernetes 1.22", "admissionregistration.k8s.io/v1"},
    {"apiregistration.k8s.io/v1beta1", "APIService", "Kubernetes 1.22", "apiregistration.k8s.io/v1"},
    {"certificates.k8s.io/v1beta1", "CertificateSigningRequest", "Kubernetes 1.22", "certificates.k8s.io/v1"},
    {"coordination.k8s.io/v1beta1", "Lease", "Kubernetes 1.22", "coordination.k8s.io/v1"},
    {"storage.k8s.io/v1beta1", "CSIDriver CSINode StorageClass VolumeAttachment", "Kubernetes 1.22",
     "storage.k8s.io/v1"},
    {"batch/v1beta1", "CronJob", "Kubernetes 1.25", "batch/v1"},
    {"policy/v1beta1", "PodDisruptionBudget", "Kubernetes 1.25", "policy/v1"},
    {"policy/v1beta1", "PodSecurityPolicy", "Kubernetes 1.25", "", false},
    {"node.k8s.io/v1beta1", "RuntimeClass", "Kubernetes 1.25", "node.k8s.io/v1"},
    {"discovery.k8s.io/v1beta1", "EndpointSlice", "Kubernetes 1.25", "discovery.k8s.io/v1"},
    {"events.k8s.io/v1beta1", "Event", "Kubernetes 1.25", "events.k8s.io/v1"},
    {"autoscaling/v2beta1", "HorizontalPodAutoscaler", "Kubernetes 1.25", "autoscaling/v2", false},
    {"autoscaling/v2beta2", "HorizontalPodAutoscaler", "Kubernetes 1.26", "autoscaling/v2"},
    {"flowcontrol.apiserver.k8s.io/v1beta1", "FlowSchema PriorityLevelConfiguration", "Kubernetes 1.26",
     "flowcontrol.apiserver.k8s.io/v1"},
    {"storage.k8s.io/v1beta1", "CSIStorageCapacity", "Kubernetes 1.27", "storage.k8s.io/v1"},
    {"flowcontrol.apiserver.k8s.io/v1beta2", "FlowSchema PriorityLevelConfiguration", "Kubernetes 1.29",
     "flowcontrol.apiserver.k8s.io/v1"},
    {"flowcontrol.apiserver.k8s.io/v1beta3", "FlowSchema PriorityLevelConfiguration", "Kubernetes 1.32",
     "flowcontrol.apiserver.k8s.io/v1"},
    {"karpenter.sh/v1alpha5", "Provisioner Machine", "Karpenter 0.33", "karpenter.sh/v1", false},
    {"karpenter.k8s.aws/v1alpha1", "AWSNodeTemplate", "Karpenter 0.33", "karpenter.k8s.aws/v1", false},
    {"karpenter.sh/v1beta1", "NodePool NodeClaim", "Karpenter 1.1", "karpenter.sh/v1", false},
    {"karpenter.k8s.aws/v1beta1", "EC2NodeClass", "Karpenter 1.1", "karpenter.k8s.aws/v1", false},
});

}  // namespace

const Removal* find_removal(std::string_view api_version, std::string_view kind) {
  for (const Removal& removal : removals) {
    if (removal.api_version != api_version) continue;
    if (cat(' ', removal.kinds, ' ').find(cat(' ', kind, ' ')) != std::string::npos) return &removal;
  }
  return nullptr;
}

}  // namespace poolwright
