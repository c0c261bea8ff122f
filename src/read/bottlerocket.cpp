// The settings of the device plugin that Bottlerocket's NVIDIA images run.
#include <algorithm>
#include <array>

#include "catalog/accelerators.hpp"
#include "document/field.hpp"
#include "model/validate.hpp"
#include "read/gpu_sharing.hpp"
#include "read/toml.hpp"
#include "support/strings.hpp"

namespace poolwright {
namespace {

/// Whether a key such as `a100.40gb` or `rtxpro6000.96gb` names this GPU.
bool is_key_of(const std::string& key, const Accelerator& gpu) {
  std::string model = lowercase(gpu.model);
  std::erase(model, '-');
  const std::size_t dot = key.find('.');
  return dot != std::string::npos && model.starts_with(key.substr(0, dot)) &&
         key.substr(dot + 1).starts_with(cat(gpu.memory_gb, 'g'));
}

MigLayout booted_layout(const BootSharing& boot, const Accelerator& gpu) {
  for (const auto& [key, value] : boot.mig) {
    if (!is_key_of(key, gpu)) continue;
    if (std::ranges::count(gpu.mig, value, &MigProfile::name) > 0) return {{value, 0}};
    return layout_in_parts(gpu, parse_integer(value).value_or(1));
  }
  return layout_in_parts(gpu, 1);
}

}  // namespace

std::optional<BootSharing> read_boot_sharing(const Field& settings) {
  using enum GpuSharing::Strategy;
  constexpr auto strategies = std::to_array<std::pair<std::string_view, GpuSharing::Strategy>>(
      {{"none", none}, {"time-slicing", time_slicing}, {"mps", mps}});
  const Field nvidia = settings["kubelet-device-plugins"]["nvidia"];
  nvidia.note_unknown_keys(
      "device-id-strategy device-list-strategy device-partitioning-strategy device-sharing-strategy enabled "
      "mig mps "
      "pass-device-specs time-slicing");
  BootSharing boot{nvidia};
  if (const Field strategy = nvidia["device-sharing-strategy"];
      strategy && strategy.choice(strategies) != none) {
    const Field block = nvidia[strategy.text()];
    block.note_unknown_keys("replicas rename-by-default fail-requests-greater-than-one");
    // Unlike NVIDIA's own, Bottlerocket's switches are on by default.
    const auto is_on = [&](const char* key) { return !block[key] || block[key].boolean(); };
    boot.sharing = {.strategy = strategy.choice(strategies),
                    .replicas = block["replicas"].integer(2, 1, most_gpu_shares),
                    .renamed = is_on("rename-by-default"),
                    .one_per_pod = is_on("fail-requests-greater-than-one")};
  } else if (nvidia["time-slicing"] || nvidia["mps"]) {
    nvidia.not_modelled("without `device-sharing-strategy` these settings share no GPU");
  }
  boot.partitioned = nvidia["device-partitioning-strategy"].word() == "mig";
  for (const auto& [gpu, profile] : nvidia["mig"]["profile"].entries()) boot.mig[gpu] = profile.word();
  return boot.partitioned || boot.sharing.strategy != none ? std::optional(boot) : std::nullopt;
}

std::optional<BootSharing> read_user_data(const Field& user_data) {
  if (!user_data.has_content()) return std::nullopt;
  const Field settings = embedded_toml(user_data)["settings"];
  if (!settings.is(Node::Kind::map) || !settings["kubelet-device-plugins"]) {
    user_data.not_modelled("user data is not read: kubelet settings made there do not change a node's size");
    return std::nullopt;
  }
  note_if_given(settings["kubernetes"],
                "these settings are not read: they change no node's size, labels or taints");
  return read_boot_sharing(settings);
}

void share_as_booted(const BootSharing& boot, NodePool& pool) {
  pool.gpu_sharing = boot.sharing;
  if (!boot.partitioned) return;
  if (const auto layout =
          common_layout(pool, [&](const Accelerator& gpu) { return booted_layout(boot, gpu); })) {
    pool.gpu_sharing.mig = *layout;
  } else {
    boot.field.not_modelled(cat("MIG profiles go by the model of GPU, and the pool ", quote(pool.name),
                                " does not keep to one that has MIG, so its GPUs are planned whole"));
  }
}

}  // namespace poolwright
