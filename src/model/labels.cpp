#include "model/labels.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "model/names.hpp"
#include "support/strings.hpp"

namespace poolwright {
namespace {

constexpr std::array<std::pair<std::string_view, std::string_view>, 6> aliases = {{
    {"beta.kubernetes.io/arch", label::arch},
    {"beta.kubernetes.io/os", label::os},
    {"beta.kubernetes.io/instance-type", label::instance_type},
    {"failure-domain.beta.kubernetes.io/zone", label::zone},
    {"failure-domain.beta.kubernetes.io/region", label::region},
    {"topology.ebs.csi.aws.com/zone", label::zone},
}};

constexpr std::array<std::string_view, 9> unrecorded = {
    label::region,
    "topology.k8s.aws/zone-id",
    "karpenter.k8s.aws/capacity-reservation-type",
    "karpenter.k8s.aws/capacity-reservation-interruptible",
    "karpenter.k8s.aws/instance-cpu-sustained-clock-speed-mhz",
    "karpenter.k8s.aws/instance-ebs-bandwidth",
    "karpenter.k8s.aws/instance-encryption-in-transit-supported",
    "karpenter.k8s.aws/instance-nitro-enclaves-supported",
    "karpenter.k8s.aws/instance-tenancy",
};

std::vector<std::string> list_well_known() {
  std::vector<std::string> keys(unrecorded.begin(), unrecorded.end());
  for (const auto key : {label::instance_type, label::arch, label::os, label::zone, label::pool,
                         label::capacity_type, std::string_view("node.kubernetes.io/windows-build")}) {
    keys.emplace_back(key);
  }
  for (const char* name :
       {"category", "family", "generation", "size", "cpu", "cpu-manufacturer", "memory", "local-nvme",
        "network-bandwidth", "hypervisor", "capability-flex", "gpu-name", "gpu-manufacturer", "gpu-count",
        "gpu-memory", "accelerator-name", "accelerator-manufacturer", "accelerator-count"}) {
    keys.push_back(cat("karpenter.k8s.aws/instance-", name));
  }
  for (const char* name : {"capacity-reservation-id", "placement-group-id", "placement-group-partition"}) {
    keys.push_back(cat("karpenter.k8s.aws/", name));
  }
  std::ranges::sort(keys);
  return keys;
}

}  // namespace

std::string canonical_key(std::string_view key) {
  for (const auto& [alias, current] : aliases) {
    if (key == alias) return std::string(current);
  }
  // EKS Auto Mode is Karpenter, with the instance labels under another domain.
  if (key.starts_with("eks.amazonaws.com/instance-"))
    return cat("karpenter.k8s.aws", key.substr(key.find('/')));
  return std::string(key);
}

const std::vector<std::string>& well_known_labels() {
  static const std::vector<std::string> keys = list_well_known();
  return keys;
}

bool is_well_known(std::string_view key) {
  return std::ranges::binary_search(well_known_labels(), key, std::less<>{});
}

bool may_be_unrecorded(std::string_view key) { return std::ranges::count(unrecorded, key) > 0; }

std::string_view to_string(CapacityType type) { return name_in(capacity_type_names, type); }
std::string_view to_string(Cloud cloud) { return name_in(cloud_names, cloud); }

std::string_view label_in(const Labels& labels, std::string_view key) {
  const auto found = labels.find(key);
  return found == labels.end() ? std::string_view() : found->second;
}

std::string kubernetes_arch(std::string_view name) {
  const std::string arch = lowercase(name);
  if (arch == "amd64" || arch == "x86_64" || arch == "x86-64" || arch == "x86" || arch == "x64")
    return "amd64";
  return arch == "arm64" || arch == "aarch64" || arch == "arm" ? "arm64" : "";
}

}  // namespace poolwright
