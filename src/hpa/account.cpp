#include "hpa/account.hpp"

#include <algorithm>
#include <array>

#include "model/kinds.hpp"
#include "model/scaling.hpp"
#include "support/strings.hpp"
#include "support/wide.hpp"

namespace poolwright::hpa {
namespace {

constexpr auto activity_reasons = std::to_array<std::pair<std::string_view, Activity>>({
    {"ScalerActive", Activity::active},
    {"ScalerNotActive", Activity::inactive},
    {"ScalerCooldown", Activity::cooling_down},
    {"TriggerError", Activity::failing},
    {"ScaledObjectPaused", Activity::paused},
});

std::string what_keda_did(const Poll& poll, const Scale& scale) {
  if (poll.activity == Activity::paused) return "it is paused";
  if (poll.activity == Activity::active) return "a trigger is active, so KEDA wakes the target";
  if (poll.activity == Activity::failing) return "a trigger has no value, and no other is active";
  if (poll.replicas > scale.replicas) return "the target is below its minimum";
  return poll.replicas < scale.replicas ? "no trigger is active, and the cooldown is over"
                                        : "no trigger is active";
}

std::string what_held_it(const PodScaler& scaler, const Sync& sync) {
  if (sync.limited == "TooManyReplicas") return cat(", and its maximum is ", scaler.max_replicas);
  if (sync.limited == "TooFewReplicas") {
    const bool cooling = sync.poll && sync.poll->activity == Activity::cooling_down;
    return cooling ? ", and KEDA waits out its cooldown" : cat(", and the HPA's minimum is ", sync.replicas);
  }
  if (sync.limited != "DesiredWithinRange") return cat(", and its rate of change allows ", sync.replicas);
  return sync.proposal == sync.replicas ? "" : cat(", and recent proposals hold it at ", sync.replicas);
}

std::optional<double> in_units(const std::optional<std::int64_t>& thousandths) {
  return thousandths ? std::optional(real(*thousandths) / 1000) : std::nullopt;
}

ScalerStep step_of(const PodScaler& scaler) {
  return {.name = scaler.name, .kind = std::string(kind_of(scaler)), .target = scaler.target.name};
}

}  // namespace

std::string reason_of(const PodScaler& scaler, const Scale& scale, const Sync& sync) {
  if (sync.poll && (sync.able_to_scale.empty() || scale.replicas == 0))
    return what_keda_did(*sync.poll, scale);
  if (sync.active == "ScalingDisabled") return "an HPA does nothing while its target has 0 replicas";
  if (sync.active == "AmbiguousSelector") return "another autoscaler selects the same pods, so neither acts";
  if (sync.metrics.empty())
    return sync.replicas < scale.replicas ? "the target is above its maximum"
                                          : "the target is below its minimum";
  const auto name_of = [&](auto found) { return scaler.metrics[found - sync.metrics.begin()].name; };
  if (!sync.proposal) {
    const auto has_failed = [](const Proposal& one) { return !one.replicas; };
    const auto failed = std::ranges::find_if(sync.metrics, has_failed);
    const bool alone = std::ranges::all_of(sync.metrics, has_failed);
    return cat(name_of(failed), " cannot be read", alone ? "" : ", so it may not scale down", ": ",
               failed->failure);
  }
  return cat(name_of(std::ranges::max_element(sync.metrics, {}, &Proposal::replicas)), " asks for ",
             *sync.proposal, what_held_it(scaler, sync));
}

ScalerStep account_of(const PodScaler& scaler, const Scale& scale, const Sync& sync) {
  ScalerStep step = step_of(scaler);
  step.current_replicas = scale.replicas;
  step.replicas = sync.replicas;
  step.message = reason_of(scaler, scale, sync);
  for (const auto& [type, reason] : {std::pair("AbleToScale", sync.able_to_scale),
                                     {"ScalingActive", sync.active},
                                     {"ScalingLimited", sync.limited}}) {
    if (!reason.empty()) step.conditions[type] = reason;
  }
  if (sync.poll) step.conditions["Active"] = name_in(activity_reasons, sync.poll->activity);
  for (std::size_t i = 0; i < sync.metrics.size(); ++i) {
    const ScalingMetric& metric = scaler.metrics[i];
    const Proposal& one = sync.metrics[i];
    step.metrics.push_back({metric.name, cat(name_in(scaling_source_words, metric.source)),
                            target_text(metric), in_units(one.value), in_units(one.average_value),
                            one.average_utilization, one.replicas, one.failure});
  }
  return step;
}

ScalerStep account_without_target(const PodScaler& scaler) {
  ScalerStep step = step_of(scaler);
  step.conditions["AbleToScale"] = "FailedGetScale";
  step.message = may_be_scaled(scaler.target.kind)
                     ? cat("the input has no ", scaler.target.kind, " of this name")
                     : cat("a ", scaler.target.kind, " cannot be scaled");
  return step;
}

}  // namespace poolwright::hpa
