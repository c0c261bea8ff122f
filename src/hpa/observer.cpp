#include "hpa/observer.hpp"

#include <algorithm>

#include "hpa/keda.hpp"
#include "model/names.hpp"
#include "model/scaling.hpp"
#include "model/selectors.hpp"
#include "support/strings.hpp"
#include "support/wide.hpp"

namespace poolwright::hpa {
namespace {

using Source = ScalingMetric::Source;

std::string no_value_for(const ScalingMetric& metric) {
  if (is_of_resource(metric) && !is_served_resource(metric.name))
    return "metrics-server serves only cpu and memory";
  return cat("the input has no value for it; give one, or add ",
             is_of_resource(metric) ? "the pods and `kubectl get podmetrics`" : "the metrics API's reply");
}

/// An adapter may leave out labels that it was asked for, so only those that a series has can rule it out.
bool may_be_selected(const ScalingMetric& metric, const Labels& labels) {
  return std::ranges::all_of(metric.selector, [&](const Requirement& one) {
    return !labels.contains(one.key) || selects(std::span(&one, 1), labels);
  });
}

}  // namespace

Observer::Observer(const Scenario& scenario, const PodScaler& scaler, const GivenValues& given)
    : readings_(scenario.readings), scaler_(scaler), given_(given), namespace_(namespace_in(scaler.name)) {
  const ScaleTarget& target = scaler.target;
  scale_.replicas = target.replicas.value_or(replicas_of_workloads(scenario, target));
  scale_.status_replicas = target.status_replicas.value_or(scale_.replicas);
  for (const detail::ScaledPod& pod : target.pods) pods_.emplace_back(pod, 1);
  const std::int64_t ready = target.ready_replicas.value_or(scale_.status_replicas);
  if (const Workload* workload = leading_workload(scenario, target);
      workload != nullptr && pods_.empty() && ready > 0) {
    pods_.emplace_back(detail::ScaledPod{.spec = workload->pod}, ready);
    if (scale_.status_replicas > ready)
      pods_.emplace_back(detail::ScaledPod{.spec = workload->pod, .phase = detail::ScaledPod::Phase::pending},
                         scale_.status_replicas - ready);
  }
  for (const auto& [pod, count] : pods_) {
    scale_.pods += count;
    if (pod.phase == detail::ScaledPod::Phase::running && pod.ready == detail::ScaledPod::Ready::yes)
      scale_.ready_pods += count;
  }
  for (const detail::ScalerReadings::Value& one : readings_.values)
    custom_[{one.metric, one.object}] = one.value;
}

Observer::Sampled Observer::sample_of(const detail::ScaledPod& pod, const ScalingMetric& metric,
                                      Seconds now) const {
  Sampled sampled{.time = {now}};
  const bool may_exist = !is_of_resource(metric) || is_served_resource(metric.name);
  if (const auto given = given_.find(metric.name); given != given_.end() && may_exist) {
    const auto [value, percent] = given->second;
    const ScalingRequest request = percent ? scaling_request(pod.spec, metric) : ScalingRequest{};
    if (percent && !request.thousandths) return {.failure = request.fault};
    sampled.value =
        percent ? saturate(divide_up(Wide{request.thousandths.value_or(0)} * value, 100'000)) : value;
  } else if (metric.source == Source::pods) {
    const auto found = custom_.find({metric.name, cat(namespace_, "/Pod/", short_name_in(pod.name))});
    if (found != custom_.end()) sampled.value = found->second;
  } else if (const auto found = readings_.pods.find(pod.name); found != readings_.pods.end()) {
    const detail::ScalerReadings::OfPod& reading = found->second;
    sampled.time = {reading.seconds.value_or(now), reading.window_seconds};
    for (const auto& [name, usage] : reading.containers) {
      if (metric.source == Source::container_resource && name != metric.of) continue;
      if (!usage.contains(metric.name)) return {};
      sampled.value = saturate(Wide{sampled.value.value_or(0)} + usage.at(metric.name));
    }
  }
  return sampled;
}

Observation Observer::of_pods(const ScalingMetric& metric, Seconds now, Seconds later) const {
  if (pods_.empty()) return {.failure = "the target has no pods"};
  Observation seen;
  bool any = false;
  for (const auto& [pod, count] : pods_) {
    PodLot lot{count};
    if (metric.target_type == ScalingMetric::TargetType::utilization) {
      const ScalingRequest request = scaling_request(pod.spec, metric);
      if (!request.thousandths) return {.failure = request.fault};
      lot.request = *request.thousandths;
    }
    Sampled sampled = sample_of(pod, metric, now);
    if (!sampled.failure.empty()) return {.failure = std::move(sampled.failure)};
    sampled.time.taken += later;
    any = any || sampled.value;
    lot.value = sampled.value.value_or(0);
    lot.standing =
        standing_of(pod, metric, sampled.value ? std::optional(sampled.time) : std::nullopt, now + later);
    seen.lots.push_back(lot);
  }
  if (!any) seen.failure = no_value_for(metric);
  return seen;
}

Observation Observer::of_whole(const ScalingMetric& metric, Seconds now) const {
  if (const auto given = given_.find(metric.name); given != given_.end())
    return {.total = given->second.thousandths};
  if (metric.cron) return {.total = value_of_cron(*metric.cron, now)};
  if (metric.source == Source::object) {
    const auto found = custom_.find({metric.name, cat(namespace_, '/', metric.of)});
    return found == custom_.end() ? Observation{.failure = no_value_for(metric)}
                                  : Observation{.total = found->second};
  }
  std::optional<Wide> sum;
  for (const detail::ScalerReadings::Value& one : readings_.values) {
    const bool served =
        metric.of.ends_with('-') ? one.metric.starts_with(metric.of) : one.metric == metric.of;
    const bool named = served || lowercase(one.metric) == lowercase(metric.name);
    if (!named || !one.object.empty() || !may_be_selected(metric, one.labels)) continue;
    // A trigger has one value, and a reply does not say which ScaledObject it is for.
    if (sum && scaler_.keda)
      return {.failure = "several replies could be its; give one ScaledObject at a time"};
    sum = sum.value_or(0) + one.value;
  }
  return sum ? Observation{.total = saturate(*sum)} : Observation{.failure = no_value_for(metric)};
}

std::vector<Observation> Observer::observe(Seconds now, Seconds later) const {
  std::vector<Observation> seen;
  seen.reserve(scaler_.metrics.size());
  for (const ScalingMetric& metric : scaler_.metrics)
    seen.push_back(is_per_pod(metric) ? of_pods(metric, now, later) : of_whole(metric, now + later));
  return seen;
}

}  // namespace poolwright::hpa
