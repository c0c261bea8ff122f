#include "hpa/controller.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "support/strings.hpp"

namespace poolwright::hpa {
namespace {

std::string_view failure_reason(ScalingMetric::Source source) {
  constexpr auto reasons = std::to_array<std::string_view>(
      {"FailedGetResourceMetric", "FailedGetContainerResourceMetric", "FailedGetPodsMetric",
       "FailedGetObjectMetric", "FailedGetExternalMetric"});
  return reasons.at(static_cast<std::size_t>(source));
}

}  // namespace

Controller::Controller(const PodScaler& scaler, bool ambiguous)
    : scaler_(scaler), ambiguous_(ambiguous), damper_(scaler) {
  if (scaler.keda) keda_.emplace(scaler, *scaler.keda);
}

Sync Controller::sync(const Scale& scale, std::span<Observation> seen, Seconds now) {
  Sync sync{.replicas = scale.replicas};
  if (keda_) {
    sync.poll = keda_->poll(scale.replicas, seen, now);
    sync.replicas = sync.poll->replicas;
    if (sync.replicas != scale.replicas || sync.poll->activity == Activity::paused) return sync;
  }
  // This is why a new HPA cannot scale down for one window.
  if (!std::exchange(met_, true)) damper_.remember_proposal(scale.replicas, now);
  sync.able_to_scale = "SucceededGetScale";
  if (scale.replicas == 0 && damper_.least() > 0) {
    sync.active = "ScalingDisabled";
  } else if (scale.replicas < damper_.least() || scale.replicas > scaler_.max_replicas) {
    sync.replicas = std::clamp(scale.replicas, damper_.least(), scaler_.max_replicas);
  } else if (ambiguous_ && scale.pods > 0) {
    sync.active = "AmbiguousSelector";
  } else {
    if (keda_) keda_->fall_back(scale, seen);
    follow_metrics(sync, scale, seen, now);
  }
  if (sync.replicas != scale.replicas) {
    sync.able_to_scale = "SucceededRescale";
    damper_.remember_change(scale.replicas, sync.replicas, now);
  }
  return sync;
}

void Controller::follow_metrics(Sync& sync, const Scale& scale, std::span<const Observation> seen,
                                Seconds now) {
  const Tolerance tolerance(scaler_);
  std::optional<std::int64_t> highest;
  std::string_view failure;
  sync.metrics.reserve(seen.size());
  for (std::size_t i = 0; i < seen.size(); ++i) {
    const Proposal& one = sync.metrics.emplace_back(propose(scaler_.metrics[i], seen[i], scale, tolerance));
    highest = std::max(highest, one.replicas);
    if (!one.replicas && failure.empty()) failure = failure_reason(scaler_.metrics[i].source);
  }
  // A metric that failed might have asked for more, so the others may only scale up.
  if (!highest || (!failure.empty() && *highest < scale.replicas)) {
    sync.active = failure;
    return;
  }
  const Damped damped = damper_.damp(*highest, scale.replicas, now);
  sync.proposal = highest;
  sync.replicas = damped.replicas;
  sync.able_to_scale = damped.able_to_scale;
  sync.active = "ValidMetricFound";
  sync.limited = damped.limited;
}

bool Controller::is_at_rest(const Sync& last, const Scale& scale) const {
  if (last.replicas != scale.replicas || (keda_ && !keda_->is_at_rest())) return false;
  if (!last.proposal) return true;
  const bool held_by_rate = last.limited == "ScaleUpLimit" || last.limited == "ScaleDownLimit";
  return damper_.is_unanimous() && !held_by_rate;
}

void Controller::rested_until(const Sync& last, Seconds time) {
  if (last.proposal) damper_.remember_proposal(*last.proposal, time);
  if (keda_) keda_->rested_until(time);
}

std::string Controller::prefix() const { return cat(keda_ ? "keda/" : "hpa/", scaler_.name, '/'); }

void Controller::save(AutoscalerState& state) const {
  if (met_) state[cat(prefix(), "met")] = 1;
  damper_.save(prefix(), state);
  if (keda_) keda_->save(prefix(), state);
}

void Controller::load(const AutoscalerState& state) {
  met_ = state.contains(cat(prefix(), "met"));
  damper_.load(prefix(), state);
  if (keda_) keda_->load(prefix(), state);
}

}  // namespace poolwright::hpa
