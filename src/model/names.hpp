// The names of resources, labels and objects that the model itself gives a meaning to.
#pragma once

#include <string>
#include <string_view>

namespace poolwright {

inline constexpr std::string_view own_api_version = "poolwright/v1";
inline constexpr std::string_view template_tag_prefix = "k8s.io/cluster-autoscaler/node-template/";
inline constexpr std::string_view priority_config_map = "cluster-autoscaler-priority-expander";

namespace resource {
inline constexpr std::string_view cpu = "cpu";
inline constexpr std::string_view memory = "memory";
inline constexpr std::string_view storage = "ephemeral-storage";
inline constexpr std::string_view pods = "pods";
inline constexpr std::string_view nodes = "nodes";  ///< In a pool's limits only.
inline constexpr std::string_view nvidia_gpu = "nvidia.com/gpu";
inline constexpr std::string_view amd_gpu = "amd.com/gpu";
inline constexpr std::string_view neuron = "aws.amazon.com/neuron";
inline constexpr std::string_view neuron_core = "aws.amazon.com/neuroncore";
inline constexpr std::string_view tpu = "google.com/tpu";
inline constexpr std::string_view efa = "vpc.amazonaws.com/efa";
}  // namespace resource

namespace label {
inline constexpr std::string_view instance_type = "node.kubernetes.io/instance-type";
inline constexpr std::string_view arch = "kubernetes.io/arch";
inline constexpr std::string_view os = "kubernetes.io/os";
inline constexpr std::string_view hostname = "kubernetes.io/hostname";
/// Not a label, but the field by which node affinity matches a name that need not be the host name.
inline constexpr std::string_view node_name = "metadata.name";
/// On a namespace, not a node.
inline constexpr std::string_view namespace_name = "kubernetes.io/metadata.name";
inline constexpr std::string_view zone = "topology.kubernetes.io/zone";
inline constexpr std::string_view region = "topology.kubernetes.io/region";
inline constexpr std::string_view pool = "karpenter.sh/nodepool";
/// What `pool` was called before v1beta1.
inline constexpr std::string_view provisioner = "karpenter.sh/provisioner-name";
inline constexpr std::string_view capacity_type = "karpenter.sh/capacity-type";
inline constexpr std::string_view category = "karpenter.k8s.aws/instance-category";
inline constexpr std::string_view size = "karpenter.k8s.aws/instance-size";
inline constexpr std::string_view local_nvme = "karpenter.k8s.aws/instance-local-nvme";
inline constexpr std::string_view gpu_product = "nvidia.com/gpu.product";

inline constexpr std::string_view ec2_reservation = "karpenter.k8s.aws/capacity-reservation-id";
inline constexpr std::string_view eks_group = "eks.amazonaws.com/nodegroup";
inline constexpr std::string_view eks_capacity_type = "eks.amazonaws.com/capacityType";
/// Cluster Autoscaler waits for a node with this label to report its GPUs.
inline constexpr std::string_view eks_gpu = "k8s.amazonaws.com/accelerator";
inline constexpr std::string_view eksctl_group = "alpha.eksctl.io/nodegroup-name";
inline constexpr std::string_view aks_pool = "kubernetes.azure.com/agentpool";
inline constexpr std::string_view aks_priority = "kubernetes.azure.com/scalesetpriority";
inline constexpr std::string_view gke_pool = "cloud.google.com/gke-nodepool";
inline constexpr std::string_view gke_provisioning = "cloud.google.com/gke-provisioning";
inline constexpr std::string_view gke_accelerator = "cloud.google.com/gke-accelerator";
inline constexpr std::string_view gke_gpu_sharing = "cloud.google.com/gke-gpu-sharing-strategy";
inline constexpr std::string_view gke_gpu_clients = "cloud.google.com/gke-max-shared-clients-per-gpu";
inline constexpr std::string_view gke_gpu_partition = "cloud.google.com/gke-gpu-partition-size";
inline constexpr std::string_view gke_tpu = "cloud.google.com/gke-tpu-accelerator";
inline constexpr std::string_view gke_tpu_topology = "cloud.google.com/gke-tpu-topology";
inline constexpr std::string_view gke_spot = "cloud.google.com/gke-spot";
inline constexpr std::string_view gke_family = "cloud.google.com/machine-family";
inline constexpr std::string_view gke_compute_class = "cloud.google.com/compute-class";

// Ours. Every node is taken to have those that apply to it, on any cloud.
inline constexpr std::string_view accelerator = "poolwright/accelerator";
inline constexpr std::string_view accelerator_count = "poolwright/accelerator-count";
inline constexpr std::string_view hosts_per_slice = "poolwright/hosts-per-slice";
inline constexpr std::string_view burstable = "poolwright/burstable";
inline constexpr std::string_view reservation = "poolwright/reservation";
}  // namespace label

/// The parts of `namespace/name`. Without a slash, each is the whole.
inline std::string namespace_in(std::string_view name) { return std::string(name.substr(0, name.find('/'))); }
inline std::string short_name_in(std::string_view name) {
  return std::string(name.substr(name.find('/') + 1));
}

}  // namespace poolwright
