// The controllers' settings by the names of their flags, for whatever reads or shows them.
#pragma once

#include <poolwright/model/controllers.hpp>

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

namespace poolwright {

inline constexpr auto expander_flag_values = std::to_array<std::pair<std::string_view, Expander>>({
    {"random", Expander::random},
    {"most-pods", Expander::most_pods},
    {"least-nodes", Expander::least_nodes},
    {"least-waste", Expander::least_waste},
    {"priority", Expander::priority},
    {"price", Expander::price},
});

inline constexpr auto scoring_words = std::to_array<std::pair<std::string_view, Scoring>>(
    {{"spread", Scoring::spread}, {"pack", Scoring::pack}});

/// Points into the settings that it was made from.
struct FlagSlot {
  struct Span {
    std::int64_t* seconds;
  };
  std::string_view flag;
  std::variant<bool*, std::int64_t*, Span, double*, std::vector<Expander>*, Scoring*> value;
};

inline std::vector<FlagSlot> slots_of(KarpenterSettings& one) {
  return {{"batch-idle-duration", FlagSlot::Span{&one.batch_idle_seconds}},
          {"batch-max-duration", FlagSlot::Span{&one.batch_max_seconds}},
          {"spot-to-spot-consolidation", &one.spot_to_spot_consolidation},
          {"node-repair", &one.node_repair}};
}

inline std::vector<FlagSlot> slots_of(ClusterAutoscalerSettings& one) {
  return {{"expander", &one.expanders},
          {"balance-similar-node-groups", &one.balance_similar_node_groups},
          {"max-nodes-total", &one.max_nodes_total},
          {"new-pod-scale-up-delay", FlagSlot::Span{&one.new_pod_scale_up_delay_seconds}},
          {"scale-down-enabled", &one.scale_down_enabled},
          {"scale-down-utilization-threshold", &one.scale_down_utilization_threshold},
          {"scale-down-gpu-utilization-threshold", &one.scale_down_gpu_utilization_threshold},
          {"scale-down-unneeded-time", FlagSlot::Span{&one.scale_down_unneeded_seconds}},
          {"scale-down-unready-time", FlagSlot::Span{&one.scale_down_unready_seconds}},
          {"scale-down-delay-after-add", FlagSlot::Span{&one.scale_down_delay_after_add_seconds}},
          {"scale-down-delay-after-delete", FlagSlot::Span{&one.scale_down_delay_after_delete_seconds}},
          {"scale-down-delay-type-local", &one.scale_down_delay_type_local},
          {"ignore-daemonsets-utilization", &one.ignore_daemonsets_utilization},
          {"skip-nodes-with-system-pods", &one.skip_nodes_with_system_pods},
          {"skip-nodes-with-local-storage", &one.skip_nodes_with_local_storage}};
}

inline std::vector<FlagSlot> slots_of(SchedulerSettings& one) {
  return {{"scoring", &one.scoring}, {"gangs", &one.gangs}};
}

/// `maxNodesTotal` for `max-nodes-total`.
inline std::string key_of_flag(std::string_view flag) {
  std::string key;
  for (std::size_t i = 0; i < flag.size(); ++i) {
    if (flag[i] != '-') key += i > 0 && flag[i - 1] == '-' ? static_cast<char>(flag[i] - 'a' + 'A') : flag[i];
  }
  return key;
}

}  // namespace poolwright
