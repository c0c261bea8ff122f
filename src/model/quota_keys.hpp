// What the keys and scopes of a ResourceQuota mean, and which of them the API server accepts.
#pragma once

#include <poolwright/model/constraints.hpp>

#include <array>
#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace poolwright {

namespace scope {
inline constexpr std::string_view terminating = "Terminating";
inline constexpr std::string_view not_terminating = "NotTerminating";
inline constexpr std::string_view best_effort = "BestEffort";
inline constexpr std::string_view not_best_effort = "NotBestEffort";
inline constexpr std::string_view priority_class = "PriorityClass";
inline constexpr std::string_view cross_namespace = "CrossNamespacePodAffinity";
inline constexpr std::string_view volume_class = "VolumeAttributesClass";
}  // namespace scope

/// What a key charges a pod for.
struct PodCharge {
  enum class Of { request, limit, live_pod, any_pod };
  Of of = Of::request;
  std::string_view resource{};  ///< A part of the key.
};

/// Unset for a key that pods are not charged for.
std::optional<PodCharge> pod_charge(std::string_view key);

/// For a key that is accepted but limits nothing, such as `nvidia.com/gpu`, the key that would limit it.
/// Unset for every key that works, on pods or on anything else.
std::optional<std::string> working_quota_key(std::string_view key);

/// Whether the key is one of the six for cpu and memory, which every container must then set.
bool is_compute_key(std::string_view key);

struct QuotaFault {
  std::string message;
  std::string remedy;
};

/// Why the API server refuses a quota with this key, if it does.
std::optional<QuotaFault> quota_key_fault(std::string_view key, std::span<const Requirement> scopes);
std::optional<QuotaFault> quota_scope_fault(const Requirement& one);

}  // namespace poolwright
