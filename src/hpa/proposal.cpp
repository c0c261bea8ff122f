#include "hpa/proposal.hpp"

#include <algorithm>
#include <cmath>

#include "model/names.hpp"
#include "model/scaling.hpp"
#include "support/wide.hpp"

namespace poolwright::hpa {
namespace {

using TargetType = ScalingMetric::TargetType;
using Standing = PodLot::Standing;

/// A pod that became unready within this long of its start is taken never to have been Ready.
constexpr Seconds readiness_delay_seconds = 30;

struct PodSums {
  Wide pods = 0;
  Wide value = 0;
  Wide request = 0;

  void add(const PodLot& lot, Wide each) {
    pods += lot.pods;
    value += each * lot.pods;
    request += Wide{lot.request} * lot.pods;
  }

  /// The mean, or the percentage of the requests. Either is truncated.
  [[nodiscard]] std::int64_t level(TargetType target_type) const {
    return saturate(target_type == TargetType::utilization ? value * 100 / request : value / pods);
  }
};

/// Pods with no usable sample are filled in with whatever makes the change smaller.
PodSums with_doubtful_pods(PodSums sums, const ScalingMetric& metric, const Observation& seen, double ratio) {
  for (const PodLot& lot : seen.lots) {
    if (ratio > 1 && (lot.standing == Standing::missing || lot.standing == Standing::unready))
      sums.add(lot, 0);
    if (ratio < 1 && lot.standing == Standing::missing) {
      sums.add(lot, metric.target_type == TargetType::utilization
                        ? Wide{lot.request} * std::max<std::int64_t>(100, metric.target) / 100
                        : metric.target);
    }
  }
  return sums;
}

Proposal propose_from_pods(const ScalingMetric& metric, const Observation& seen, const Scale& scale,
                           const Tolerance& tolerance) {
  PodSums counted;
  for (const PodLot& lot : seen.lots) {
    if (lot.standing == Standing::counted) counted.add(lot, lot.value);
  }
  if (counted.pods == 0) return {.failure = "no pod that is ready has a sample"};
  if (metric.target_type == TargetType::utilization && counted.request == 0)
    return {.failure = "its pods request none of it"};

  Proposal proposal{.replicas = scale.replicas, .average_value = counted.level(TargetType::average_value)};
  if (metric.target_type == TargetType::utilization)
    proposal.average_utilization = counted.level(metric.target_type);
  const auto ratio_of = [&](const PodSums& sums) {
    return real(sums.level(metric.target_type)) / real(metric.target);
  };
  const double ratio = ratio_of(counted);
  const PodSums all = with_doubtful_pods(counted, metric, seen, ratio);
  const double damped = ratio_of(all);
  if (tolerance.holds(damped) || (ratio < 1 && damped > 1) || (ratio > 1 && damped < 1)) return proposal;

  const std::int64_t wanted = replicas_up(damped * real(saturate(all.pods)));
  const bool contrary = damped < 1 ? wanted > scale.replicas : wanted < scale.replicas;
  if (all.pods == counted.pods || !contrary) proposal.replicas = wanted;
  return proposal;
}

Proposal propose_from_value(const ScalingMetric& metric, std::int64_t value, const Scale& scale,
                            const Tolerance& tolerance) {
  const double ratio = real(value) / real(metric.target);
  if (scale.replicas == 0) return {.replicas = replicas_up(ratio), .value = value};
  if (tolerance.holds(ratio)) return {.replicas = scale.replicas, .value = value};
  if (scale.pods == 0) return {.failure = "the target has no pods"};
  return {.replicas = replicas_up(ratio * real(scale.ready_pods)), .value = value};
}

Proposal propose_from_share(const ScalingMetric& metric, std::int64_t value, const Scale& scale,
                            const Tolerance& tolerance) {
  Proposal proposal{.replicas = replicas_up(real(value) / real(metric.target))};
  if (scale.status_replicas == 0) return proposal;
  if (tolerance.holds(real(value) / (real(metric.target) * real(scale.status_replicas))))
    proposal.replicas = scale.status_replicas;
  proposal.average_value = saturate(divide_up(value, scale.status_replicas));
  return proposal;
}

}  // namespace

Tolerance::Tolerance(const PodScaler& scaler)
    : least(1.0 - (scaler.behavior ? real(scaler.behavior->down.tolerance) / 1000 : 0.1)),
      most(1.0 + (scaler.behavior ? real(scaler.behavior->up.tolerance) / 1000 : 0.1)) {}

std::int64_t replicas_up(double count) {
  return static_cast<std::int64_t>(std::clamp(std::ceil(count), real(INT32_MIN), real(INT32_MAX)));
}

PodLot::Standing standing_of(const detail::ScaledPod& pod, const ScalingMetric& metric,
                             std::optional<SampleTime> sample, Seconds now) {
  if (pod.deleting || pod.phase == detail::ScaledPod::Phase::failed) return Standing::ignored;
  if (pod.phase == detail::ScaledPod::Phase::pending) return Standing::unready;
  if (!sample) return Standing::missing;
  if (!is_of_resource(metric) || metric.name != resource::cpu) return Standing::counted;
  if (pod.ready == detail::ScaledPod::Ready::unreported || !pod.started_seconds) return Standing::unready;
  const bool is_down = pod.ready == detail::ScaledPod::Ready::no;  // `Unknown` is not.
  const bool unready =
      *pod.started_seconds + cpu_warm_up_seconds > now
          ? is_down || sample->taken < pod.ready_changed_seconds + sample->window
          : is_down && *pod.started_seconds + readiness_delay_seconds > pod.ready_changed_seconds;
  return unready ? Standing::unready : Standing::counted;
}

Proposal propose(const ScalingMetric& metric, const Observation& seen, const Scale& scale,
                 const Tolerance& tolerance) {
  if (!seen.failure.empty()) return {.failure = seen.failure};
  if (is_per_pod(metric)) return propose_from_pods(metric, seen, scale, tolerance);
  return metric.target_type == TargetType::value ? propose_from_value(metric, seen.total, scale, tolerance)
                                                 : propose_from_share(metric, seen.total, scale, tolerance);
}

}  // namespace poolwright::hpa
