// Facts about an EC2 instance type, to the labels and resources that Karpenter gives it.
#pragma once

#include <poolwright/model/catalog.hpp>

#include <cstdint>
#include <optional>
#include <string>

namespace poolwright {

/// Text is spelled as label values are. Empty text and zero mean that the type lacks the feature, or that
/// it is unknown. Amounts are not negative, and are at most 2^50 once in bytes or thousandths.
struct Ec2Facts {
  std::string name{};
  std::string arch{};  ///< This and the next four follow from the name, if empty.
  std::string category{};
  std::string family{};
  std::string generation{};
  std::string size{};
  std::string cpu_manufacturer{};
  std::string hypervisor{};
  std::int64_t vcpus = 0;
  std::int64_t memory_mib = 0;  ///< As advertised.
  std::int64_t pods = 0;        ///< What the network interfaces have addresses for.
  std::int64_t local_nvme_gb = 0;
  std::int64_t network_mbps = 0;
  std::int64_t efa = 0;
  std::string gpu_name{};
  std::string gpu_manufacturer{};
  std::int64_t gpu_count = 0;       ///< 0 on a type with a fraction of a GPU.
  std::int64_t gpu_memory_mib = 0;  ///< Of each GPU.
  std::string accelerator_name{};
  std::int64_t accelerator_count = 0;
  Resources allocatable{};  ///< Known amounts, which replace the computed ones.
  std::optional<Money> price{};

  friend bool operator==(const Ec2Facts&, const Ec2Facts&) = default;
};

/// The type, with one on-demand offering that holds in every zone.
InstanceType ec2_instance_type(const Ec2Facts& facts);

}  // namespace poolwright
