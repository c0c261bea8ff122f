#include "schedule/gpu_sharing.hpp"

#include <algorithm>

#include "catalog/accelerators.hpp"
#include "model/names.hpp"
#include "model/quantity.hpp"
#include "model/validate.hpp"
#include "support/strings.hpp"

namespace poolwright {
namespace {

using Strategy = GpuSharing::Strategy;

/// 0 if the GPU has no such profile. A suffix such as `+me` adds media engines, which only one can have.
std::int64_t most_instances(const Hardware& hardware, std::string_view profile) {
  const Accelerator* const gpu = find_accelerator(hardware.accelerator);
  if (gpu == nullptr || hardware.accelerator_parts > 1) return 0;
  const std::string_view plain = profile.substr(0, profile.find('+'));
  const auto found = std::ranges::find(gpu->mig, plain, &MigProfile::name);
  if (found == gpu->mig.end()) return 0;
  return plain == profile ? found->most_per_gpu : 1;
}

/// Instances take sevenths of a GPU's compute and eighths of its memory, as `3g.40gb` takes 3 and 4 of 80 GB.
bool fit_together(const Hardware& hardware, const GpuSharing& sharing) {
  const Accelerator* const gpu = find_accelerator(hardware.accelerator);
  std::int64_t compute = 0;
  std::int64_t memory = 0;
  for (const auto& [profile, count] : sharing.mig) {
    const auto number_at = [&name = profile](std::size_t start) {
      return parse_integer(name.substr(start, name.find('g', start) - start)).value_or(0);
    };
    const std::int64_t instances = count > 0 ? count : most_instances(hardware, profile);
    compute += instances * number_at(0);
    memory += instances * ((number_at(profile.find('.') + 1) * 8 + gpu->memory_gb / 2) / gpu->memory_gb);
  }
  return compute <= 7 && memory <= 8;
}

std::int64_t shares_each(const GpuSharing& sharing) {
  return sharing.strategy == Strategy::none ? 1 : sharing.replicas;
}

}  // namespace

bool is_shared(const GpuSharing& sharing) { return shares_each(sharing) > 1 || !sharing.mig.empty(); }

GpuSharing sharing_of(const NodePool& pool, const Labels* variant) {
  GpuSharing sharing = pool.gpu_sharing;
  if (variant == nullptr) return sharing;
  if (const auto found = variant->find(label::gke_gpu_partition); found != variant->end())
    sharing.mig = {{found->second, 0}};
  if (const auto found = variant->find(label::gke_gpu_sharing); found != variant->end()) {
    sharing.strategy = found->second == "mps" ? Strategy::mps : Strategy::time_slicing;
    sharing.replicas = std::max<std::int64_t>(sharing.replicas, 2);
  }
  if (const auto found = variant->find(label::gke_gpu_clients); found != variant->end()) {
    if (sharing.strategy == Strategy::none) sharing.strategy = Strategy::time_slicing;
    sharing.replicas = std::clamp<std::int64_t>(parse_integer(found->second).value_or(2), 1, 48);
  }
  return sharing;
}

bool can_share(const InstanceType& type, const GpuSharing& sharing) {
  if (sharing.mig.empty() || amount_of(type.allocatable, resource::nvidia_gpu) == 0) return true;
  const auto offered = [&](const auto& instances) {
    return most_instances(type.hardware, instances.first) >= std::max<std::int64_t>(instances.second, 1);
  };
  return std::ranges::all_of(sharing.mig, offered) && fit_together(type.hardware, sharing);
}

void share_gpus(const Hardware& hardware, const GpuSharing& sharing, Resources& allocatable) {
  const std::int64_t gpus = amount_of(allocatable, resource::nvidia_gpu);
  if (gpus == 0 || !is_shared(sharing)) return;
  allocatable.erase(allocatable.find(resource::nvidia_gpu));
  const auto offer = [&](std::string name, std::int64_t each) {
    if (sharing.renamed && shares_each(sharing) > 1) name += ".shared";
    std::int64_t& amount = allocatable[name];
    amount =
        std::min(saturate(amount + Wide{gpus} * saturate(Wide{each} * shares_each(sharing))), most_capacity);
  };
  if (sharing.mig.empty()) offer(cat(resource::nvidia_gpu), 1);
  for (const auto& [profile, count] : sharing.mig) {
    std::string name = sharing.mig_mixed ? cat("nvidia.com/mig-", profile) : cat(resource::nvidia_gpu);
    std::ranges::replace(name, '+', '.');
    offer(std::move(name), count > 0 ? count : most_instances(hardware, profile));
  }
}

std::string shared_product(const std::string& product, const GpuSharing& sharing) {
  const bool single = sharing.mig.size() == 1 && !sharing.mig_mixed;
  return cat(product, single ? cat("-MIG-", sharing.mig.begin()->first) : "",
             shares_each(sharing) > 1 && !sharing.renamed ? "-SHARED" : "");
}

bool is_gke_sharing_label(std::string_view key) {
  return key == label::gke_gpu_sharing || key == label::gke_gpu_clients || key == label::gke_gpu_partition;
}

Labels gke_sharing_labels(const GpuSharing& sharing) {
  Labels labels;
  if (sharing.mig.size() == 1) labels.emplace(label::gke_gpu_partition, sharing.mig.begin()->first);
  if (sharing.strategy == Strategy::none) return labels;
  labels.emplace(label::gke_gpu_sharing, sharing.strategy == Strategy::mps ? "mps" : "time-sharing");
  labels.emplace(label::gke_gpu_clients, cat(sharing.replicas));
  return labels;
}

}  // namespace poolwright
