// How each pool's GPUs are shared, from whatever sets that up: NVIDIA's device plugin and GPU Operator,
// Bottlerocket's settings, or GKE's labels.
#pragma once

#include <poolwright/model/scenario.hpp>

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "document/field.hpp"
#include "read/mig_layout.hpp"

namespace poolwright {

enum class MigStrategy { none, single, mixed };

/// One entry of the device plugin's ConfigMap.
struct PluginConfig {
  Field field;
  std::string config_map;
  std::string key;
  GpuSharing sharing{};                            ///< Without its replicas or MIG.
  std::map<std::string, std::int64_t> replicas{};  ///< By resource.
  std::optional<MigStrategy> mig_strategy{};
};

/// A ConfigMap of named layouts for NVIDIA's MIG manager.
struct MigConfigs {
  Field field;
  std::string config_map;
  std::map<std::string, std::optional<MigLayout>> layouts{};  ///< Unset if it differs from GPU to GPU.
};

/// What the GPU Operator's ClusterPolicy says.
struct OperatorPolicy {
  std::string plugin_config_map;
  std::string default_key;
  std::string mig_config_map;
  MigStrategy mig_strategy = MigStrategy::single;
};

struct NvidiaObjects {
  std::vector<PluginConfig> plugin_configs;
  std::vector<MigConfigs> mig_configs;
  std::optional<OperatorPolicy> policy;
};

/// Whether a ConfigMap looks like one of NVIDIA's. Others are not read.
bool configures_gpus(const Field& config_map);

/// The settings of Bottlerocket's own device plugin.
struct BootSharing {
  Field field;
  GpuSharing sharing{};
  bool partitioned = false;
  std::map<std::string, std::string> mig{};  ///< By GPU, such as `a100.40gb`: a profile, or a count.
};

/// Takes Bottlerocket's `settings`. Unset if they share nothing.
std::optional<BootSharing> read_boot_sharing(const Field& settings);
/// The same from a node class's `userData`. Notes whatever else that holds.
std::optional<BootSharing> read_user_data(const Field& user_data);
void share_as_booted(const BootSharing& boot, NodePool& pool);

/// As GKE's settings give it. `clients` may be 0, and `partition` empty.
GpuSharing gke_sharing(GpuSharing::Strategy strategy, std::int64_t clients, const std::string& partition);

/// Sets the sharing of each pool that has none yet, and notes whatever applies to no pool.
void join_gpu_sharing(const NvidiaObjects& objects, Scenario& scenario);

}  // namespace poolwright
