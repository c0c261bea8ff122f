// What a cloud sells, before Kubernetes: the form that the built-in tables and users' files both come in.
#pragma once

#include <poolwright/model/catalog.hpp>

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace poolwright {

/// A machine type. Text is spelled as label values are. Empty text and zero mean that it lacks the feature,
/// or that it is unknown. Amounts are not negative, and are at most 2^50 once in bytes or thousandths.
struct Machine {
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
  std::int64_t pods = 0;  ///< On AWS, what the network interfaces have addresses for. Elsewhere 0 is usual.
  std::int64_t local_nvme_gb = 0;
  std::int64_t network_mbps = 0;
  std::int64_t efa = 0;
  std::string gpu_name{};           ///< Any name in the table of accelerators, or one that it lacks.
  std::string gpu_manufacturer{};   ///< Follows from the name, if empty.
  std::int64_t gpu_count = 0;       ///< 0 on a type with a fraction of a GPU.
  std::int64_t gpu_parts = 1;       ///< 6 for a sixth of one.
  std::int64_t gpu_memory_mib = 0;  ///< Of each GPU, or of the fraction.
  std::string accelerator_name{};   ///< Of chips that are no GPUs.
  std::int64_t accelerator_count = 0;
  Resources allocatable{};  ///< Known amounts, which replace the computed ones.
  std::vector<Offering> offerings{};

  friend bool operator==(const Machine&, const Machine&) = default;
};

/// What GCP prices by the piece: a GPU that is attached to an N1 machine, or a TPU chip with its host.
struct PricedPart {
  std::string model{};  ///< As in the table of accelerators.
  std::vector<Offering> offerings{};
};

struct PriceList {
  Cloud cloud = Cloud::aws;
  std::string name{};
  std::string region{};
  std::string price_date{};
  std::vector<Machine> machines{};
  std::vector<PricedPart> parts{};
  std::vector<std::string> notes{};
};

/// With `accelerated_only`, it may leave out machines that neither have an accelerator nor take one.
PriceList builtin_price_list(Cloud cloud, bool accelerated_only = false);

/// Gives each machine its cloud's labels and allocatable resources. On GCP it adds each N1 machine with each
/// legal count of attached GPUs, and the TPU slices; those whose part is not listed have no price.
Catalog catalog_of(const PriceList& list, bool accelerated_only = false);

/// The cloud that names its machine types like this.
std::optional<Cloud> cloud_of_type(std::string_view name);

/// Prices that are older are called stale.
inline constexpr std::chrono::days fresh_for{90};

}  // namespace poolwright
