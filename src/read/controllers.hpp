// The settings of a cluster's autoscalers and scheduler, from the objects that run and configure them.
#pragma once

#include <poolwright/model/controllers.hpp>

#include <optional>
#include <span>
#include <string_view>

#include "read/index.hpp"

namespace poolwright {

/// Whether the ConfigMap holds the priority expander's list, or the scheduler's configuration.
bool configures_controllers(const Field& config_map);

/// From upstream's own objects, and then from Controllers manifests in order of name. Throws InputError.
Controllers read_controllers(std::span<const Object> objects);

/// Whether a container with this image, and this first word of its `command`, is Cluster Autoscaler.
bool is_cluster_autoscaler(std::string_view image, std::string_view program);

// The parts of that.

/// The container that runs a controller: of a Deployment or, failing that, of a Pod.
std::optional<Field> controller_container(std::span<const Object> objects, bool (*is_it)(const Field&));
bool runs_cluster_autoscaler(const Field& container);
void read_cluster_autoscaler(std::span<const Object> objects, ClusterAutoscalerSettings& settings);
void read_karpenter_settings(std::span<const Object> objects, KarpenterSettings& settings);
void read_scheduler_settings(std::span<const Object> objects, SchedulerSettings& settings);

/// A map from priorities to lists of regular expressions. Throws InputError.
void read_group_priorities(const Field& map, ClusterAutoscalerSettings& settings);

inline constexpr std::string_view scheduler_config_kind = "KubeSchedulerConfiguration";

}  // namespace poolwright
