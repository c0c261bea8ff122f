#include "read/gpu_sharing.hpp"

#include <algorithm>
#include <set>

#include "catalog/accelerators.hpp"
#include "document/locate.hpp"
#include "model/names.hpp"
#include "model/validate.hpp"
#include "support/strings.hpp"

namespace poolwright {
namespace {

constexpr std::string_view plugin_config_label = "nvidia.com/device-plugin.config";
constexpr std::string_view mig_config_label = "nvidia.com/mig.config";

bool shares_anything(const GpuSharing& sharing) {
  return sharing.strategy != GpuSharing::Strategy::none || !sharing.mig.empty();
}

/// With or without a suffix such as `+me`.
bool is_mig_profile(std::string_view name) {
  name = name.substr(0, name.find('+'));
  return std::ranges::any_of(accelerators(), [&](const Accelerator& gpu) {
    return std::ranges::count(gpu.mig, name, &MigProfile::name) > 0;
  });
}

/// Works out the sharing of one pool after another, and remembers which configurations were used.
class SharingJoin {
 public:
  SharingJoin(const NvidiaObjects& objects, Scenario& scenario) : objects_(objects), scenario_(scenario) {
    for (const PluginConfig& config : objects.plugin_configs) {
      if (!objects.policy || objects.policy->plugin_config_map == config.config_map) live_.push_back(&config);
    }
  }

  void run() {
    std::vector<std::pair<NodePool*, std::string>> open;  // With the entry that each names.
    for (NodePool& pool : scenario_.pools) {
      if (!shares_anything(pool.gpu_sharing)) pool.gpu_sharing = from_gke_labels(pool);
      if (!shares_anything(pool.gpu_sharing))
        open.emplace_back(&pool, fixed_label(pool, plugin_config_label));
    }
    const bool chosen_by_label =
        std::ranges::any_of(open, [](const auto& one) { return !one.second.empty(); });
    const PluginConfig* const fallback = default_config(chosen_by_label);
    for (const auto& [pool, key] : open) {
      const PluginConfig* config = key.empty() ? fallback : config_called(key);
      if (!key.empty() && config == nullptr) {
        note(*pool, plugin_config_label,
             cat("the input has no one entry ", quote(key),
                 " for the device plugin, so each GPU serves one pod"));
      }
      // Bottlerocket runs a plugin of its own.
      if (key.empty() && pool->node_class.ami_family == AmiFamily::bottlerocket) config = nullptr;
      partition(*pool, config);
      if (config != nullptr) replicate(*pool, *config);
    }
    note_unused();
  }

 private:
  void note(const NodePool& pool, std::string_view key, std::string message) {
    scenario_.not_modelled.push_back(
        {locate(pool.origin, {{key}}), cat("pool ", quote(pool.name)), cat(key), std::move(message)});
  }

  /// The value that every node of the pool has. Empty if there is none.
  std::string fixed_label(const NodePool& pool, std::string_view key) {
    if (const auto found = pool.labels.find(key); found != pool.labels.end()) return found->second;
    for (const Requirement& one : pool.requirements) {
      if (one.key != key || one.op == Operator::does_not_exist) continue;
      if (one.op == Operator::in && one.values.size() == 1) return one.values[0];
      note(pool, key, "sharing that differs from node to node is not modelled; make a pool for each value");
    }
    return "";
  }

  GpuSharing from_gke_labels(const NodePool& pool) {
    using enum GpuSharing::Strategy;
    const std::string name = fixed_label(pool, label::gke_gpu_sharing);
    const std::string clients = fixed_label(pool, label::gke_gpu_clients);
    const std::int64_t count = clients.empty() ? 0 : parse_integer(clients).value_or(-1);
    GpuSharing::Strategy strategy = name == "mps" ? mps : none;
    if (name == "time-sharing" || (name.empty() && count > 0)) strategy = time_slicing;
    if ((strategy == none && !name.empty()) || count < 0 || count > most_gpu_shares) {
      note(pool, label::gke_gpu_sharing,
           "GKE takes `time-sharing` or `mps` and a count of clients, so this shares no GPU");
      strategy = none;
    }
    return gke_sharing(strategy, count, fixed_label(pool, label::gke_gpu_partition));
  }

  [[nodiscard]] const PluginConfig* config_called(const std::string& key) const {
    const auto is_it = [&](const PluginConfig* config) { return config->key == key; };
    return std::ranges::count_if(live_, is_it) == 1 ? *std::ranges::find_if(live_, is_it) : nullptr;
  }

  /// For the pools that name no entry.
  [[nodiscard]] const PluginConfig* default_config(bool chosen_by_label) const {
    if (objects_.policy) return config_called(objects_.policy->default_key);
    if (const PluginConfig* const named = config_called("default")) return named;
    return live_.size() == 1 && !chosen_by_label ? live_[0] : nullptr;
  }

  /// Unset if it is unknown, or not the same on every GPU of the pool.
  std::optional<MigLayout> layout_called(const std::string& name, const NodePool& pool) {
    std::set<std::optional<MigLayout>> defined;
    for (const MigConfigs& configs : objects_.mig_configs) {
      const auto found = configs.layouts.find(name);
      const std::string chosen = objects_.policy ? objects_.policy->mig_config_map : "";
      if (found == configs.layouts.end() || (!chosen.empty() && chosen != configs.config_map)) continue;
      used_.insert(&configs);
      defined.insert(found->second);
    }
    if (defined.size() == 1 && *defined.begin()) return *defined.begin();
    if (name == "all-disabled") return MigLayout{};
    if (name == "all-balanced") return common_layout(pool, balanced_layout);
    if (!name.starts_with("all-")) return std::nullopt;
    std::string profile = name.substr(4);
    if (profile.ends_with(".me")) profile[profile.size() - 3] = '+';
    return MigLayout{{profile, 0}};
  }

  void partition(NodePool& pool, const PluginConfig* config) {
    const std::string name = fixed_label(pool, mig_config_label);
    if (name.empty()) return;
    const std::optional<MigLayout> layout = layout_called(name, pool);
    const auto is_known = [](const auto& instances) { return is_mig_profile(instances.first); };
    if (!layout || !std::ranges::all_of(*layout, is_known)) {
      note(pool, mig_config_label,
           cat("the layout ", quote(name),
               " is unknown, or not the same on every GPU that the pool allows, so its GPUs "
               "are planned whole; give the MIG manager's ConfigMap, or keep the pool to one model"));
      return;
    }
    if (layout->empty()) return;
    // The operator passes its strategy in the environment, which the plugin puts above its file.
    MigStrategy strategy =
        config != nullptr ? config->mig_strategy.value_or(MigStrategy::single) : MigStrategy::single;
    if (objects_.policy) strategy = objects_.policy->mig_strategy;
    if (strategy == MigStrategy::none) {
      note(pool, mig_config_label,
           "the device plugin's MIG strategy is `none`, so it offers whole GPUs, not instances");
      return;
    }
    if (strategy == MigStrategy::single && layout->size() > 1) {
      note(pool, mig_config_label,
           "several profiles need the MIG strategy `mixed`, which the input does not set; they are planned "
           "as if it did");
    }
    pool.gpu_sharing.mig = *layout;
    pool.gpu_sharing.mig_mixed = strategy == MigStrategy::mixed || layout->size() > 1;
  }

  void replicate(NodePool& pool, const PluginConfig& config) {
    GpuSharing& sharing = pool.gpu_sharing;
    std::set<std::int64_t> counts;
    const auto count_for = [&](const std::string& name) {
      counts.insert(config.replicas.contains(name) ? config.replicas.at(name) : 1);
    };
    if (!sharing.mig_mixed) count_for(cat(resource::nvidia_gpu));
    for (const auto& [profile, instances] : sharing.mig_mixed ? sharing.mig : MigLayout{}) {
      count_for(cat("nvidia.com/mig-", profile));
    }
    if (*counts.rbegin() == 1) return;
    used_.insert(&config);
    if (counts.size() > 1) {
      note(pool, mig_config_label,
           "shares that differ from profile to profile are not modelled: each instance serves one pod");
    } else if (config.sharing.strategy == GpuSharing::Strategy::mps && !sharing.mig.empty()) {
      note(pool, mig_config_label,
           "the device plugin does not run MPS on MIG, so each instance serves one pod");
    } else {
      sharing.strategy = config.sharing.strategy;
      sharing.replicas = *counts.begin();
      sharing.renamed = config.sharing.renamed;
      sharing.one_per_pod = config.sharing.one_per_pod;
    }
  }

  [[nodiscard]] std::string how_to_apply(const PluginConfig& config) const {
    if (scenario_.pools.empty()) return "add a pool for it to apply to";
    if (std::ranges::count(live_, &config) == 0)
      return "name its ConfigMap in the ClusterPolicy's `devicePlugin.config`";
    return cat("it takes a pool with the label `", plugin_config_label, ": ", config.key,
               "`, no sharing of its own, and the resource that is named here");
  }

  void note_unused() const {
    for (const PluginConfig& config : objects_.plugin_configs) {
      if (config.replicas.empty() || used_.contains(&config)) continue;
      config.field.not_modelled(cat("this shares the GPUs of no pool; ", how_to_apply(config)));
    }
    for (const MigConfigs& configs : objects_.mig_configs) {
      // The operator installs this one everywhere.
      if (used_.contains(&configs) || configs.config_map == "default-mig-parted-config") continue;
      configs.field.not_modelled(
          cat("no pool names one of these layouts in its label `", mig_config_label, '`'));
    }
  }

  const NvidiaObjects& objects_;
  Scenario& scenario_;
  std::vector<const PluginConfig*> live_;  ///< Those that the plugin is given.
  std::set<const void*> used_;
};

}  // namespace

GpuSharing gke_sharing(GpuSharing::Strategy strategy, std::int64_t clients, const std::string& partition) {
  GpuSharing sharing;
  if (strategy != GpuSharing::Strategy::none) {
    sharing = {.strategy = strategy,
               .replicas = clients > 0 ? clients : 2,
               .one_per_pod = strategy == GpuSharing::Strategy::time_slicing};
  }
  if (!partition.empty()) sharing.mig[partition] = 0;
  return sharing;
}

void join_gpu_sharing(const NvidiaObjects& objects, Scenario& scenario) {
  SharingJoin(objects, scenario).run();
}

}  // namespace poolwright
