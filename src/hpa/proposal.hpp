// How many replicas one metric asks for. The order of operations is the controller's, rounding included.
#pragma once

#include <poolwright/model/scaling.hpp>

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace poolwright::hpa {

using Seconds = std::int64_t;

inline constexpr Seconds sync_seconds = 15;
/// For so long after its start, a pod's CPU counts only once it has been Ready for a whole sample.
inline constexpr Seconds cpu_warm_up_seconds = 300;

/// Pods that one metric sees alike.
struct PodLot {
  enum class Standing { ignored, unready, missing, counted };

  std::int64_t pods = 1;
  Standing standing = Standing::counted;
  std::int64_t value = 0;    ///< Of each.
  std::int64_t request = 0;  ///< Of each, for a utilization target.
};

/// What one metric's API answers.
struct Observation {
  std::vector<PodLot> lots{};  ///< If each pod has a value.
  std::int64_t total = 0;      ///< If not.
  std::string failure{};       ///< Empty unless there is no answer.
};

/// The target, as its `scale` subresource and its pods show it.
struct Scale {
  std::int64_t replicas = 0;
  std::int64_t status_replicas = 0;
  std::int64_t pods = 0;
  std::int64_t ready_pods = 0;
};

struct Proposal {
  std::optional<std::int64_t> replicas{};  ///< Unset if the metric failed.
  std::string failure{};
  // What the HPA's status shows.
  std::optional<std::int64_t> value{};
  std::optional<std::int64_t> average_value{};
  std::optional<std::int64_t> average_utilization{};
};

/// The ratios of a metric to its target at which nothing is done, both ends included.
struct Tolerance {
  explicit Tolerance(const PodScaler& scaler);
  [[nodiscard]] bool holds(double ratio) const { return least <= ratio && ratio <= most; }

  double least;
  double most;
};

/// When a pod's sample was taken, and over how long.
struct SampleTime {
  Seconds taken = 0;
  Seconds window = 30;
};

/// `sample` is unset if the pod has none.
PodLot::Standing standing_of(const detail::ScaledPod& pod, const ScalingMetric& metric,
                             std::optional<SampleTime> sample, Seconds now);

Proposal propose(const ScalingMetric& metric, const Observation& seen, const Scale& scale,
                 const Tolerance& tolerance);

/// Rounds up, and keeps to what a count of replicas can hold.
std::int64_t replicas_up(double count);

}  // namespace poolwright::hpa
