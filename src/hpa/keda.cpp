#include "hpa/keda.hpp"

#include <algorithm>

#include "hpa/saved.hpp"
#include "model/cron.hpp"
#include "model/scaling.hpp"
#include "support/strings.hpp"
#include "support/wide.hpp"

namespace poolwright::hpa {
namespace {

std::int64_t fallback_replicas(const KedaSettings::Fallback& fallback, std::int64_t current) {
  using Mode = KedaSettings::Fallback::Mode;
  if (fallback.mode == Mode::current_if_higher) return std::max(fallback.replicas, current);
  if (fallback.mode == Mode::current_if_lower) return std::min(fallback.replicas, current);
  return fallback.mode == Mode::current ? current : fallback.replicas;
}

Seconds next_hit(const std::string& schedule, Seconds now) {
  const std::optional<Cron> cron = Cron::parse(schedule);
  return cron ? cron->next(now).value_or(INT64_MAX) : INT64_MAX;
}

}  // namespace

Keda::Keda(const PodScaler& scaler, const KedaSettings& settings)
    : scaler_(scaler),
      settings_(settings),
      created_(settings.created_seconds),
      last_active_(settings.last_active_seconds),
      failures_(scaler.metrics.size()) {}

// KEDA cannot see the CPU or memory of no pods, so it goes by the other triggers, if there are any.
Activity Keda::activity_of(std::span<const Observation> seen) const {
  if (std::ranges::all_of(scaler_.metrics, is_of_resource)) return Activity::active;
  Activity activity = Activity::inactive;
  for (std::size_t i = 0; i < seen.size(); ++i) {
    if (is_of_resource(scaler_.metrics[i])) continue;
    if (!seen[i].failure.empty()) {
      activity = Activity::failing;
    } else if (seen[i].total > scaler_.metrics[i].activation) {
      return Activity::active;
    }
  }
  return activity;
}

Poll Keda::when_inactive(std::int64_t replicas, Seconds now) const {
  const std::int64_t resting = settings_.idle_replicas.value_or(scaler_.min_replicas);
  if (replicas <= resting || (!settings_.idle_replicas && resting > 0))
    return {settings_.idle_replicas ? replicas : std::max(replicas, resting), Activity::inactive};
  const Seconds cooled = last_active_ ? *last_active_ + settings_.cooldown_seconds
                                      : created_.value_or(now) + settings_.initial_cooldown_seconds;
  return now >= cooled ? Poll{resting, Activity::inactive} : Poll{replicas, Activity::cooling_down};
}

Poll Keda::poll(std::int64_t replicas, std::span<Observation> seen, Seconds now) {
  at_rest_ = settings_.paused;
  if (settings_.paused) return {settings_.paused_replicas.value_or(replicas), Activity::paused};
  for (Observation& one : seen) one.total = std::max<std::int64_t>(one.total, 0);
  if (!created_) created_ = now;
  if (polled_ && now >= *polled_ && now < *polled_ + settings_.polling_seconds) return {replicas, activity_};
  polled_ = polled_ && now >= *polled_ ? now - (now - *polled_) % settings_.polling_seconds : now;

  bool failing = false;
  for (std::size_t i = 0; i < seen.size(); ++i)
    failing = failing || (!seen[i].failure.empty() && !is_of_resource(scaler_.metrics[i]));
  Poll poll{replicas, activity_of(seen)};
  if (poll.activity == Activity::active) {
    if (replicas == 0 || (settings_.idle_replicas && replicas < scaler_.min_replicas))
      poll.replicas = std::max<std::int64_t>(scaler_.min_replicas, 1);
    if (!failing || poll.replicas != replicas) last_active_ = now;
  } else if (poll.activity == Activity::inactive ||
             (settings_.fallback && settings_.fallback->replicas == 0)) {
    poll = when_inactive(replicas, now);
  }
  activity_ = poll.activity;
  at_rest_ = activity_ != Activity::cooling_down && !failing;
  return poll;
}

void Keda::fall_back(const Scale& scale, std::span<Observation> seen) {
  if (!settings_.fallback) return;
  for (std::size_t i = 0; i < seen.size(); ++i) {
    const ScalingMetric& metric = scaler_.metrics[i];
    failures_[i] = seen[i].failure.empty() || is_of_resource(metric) ? 0 : failures_[i] + 1;
    if (failures_[i] <= settings_.fallback->failures) continue;
    // The value at which the HPA's own formula gives those replicas.
    const Wide total = Wide{metric.target} * fallback_replicas(*settings_.fallback, scale.replicas);
    const bool of_whole = metric.target_type == ScalingMetric::TargetType::value;
    if (!of_whole || scale.ready_pods > 0)
      seen[i] = {.total = saturate(of_whole ? total / scale.ready_pods : total)};
  }
}

void Keda::rested_until(Seconds time) {
  if (!polled_ || time < *polled_ + settings_.polling_seconds) return;
  polled_ = time - (time - *polled_) % settings_.polling_seconds;
  // A poll is made at the first sync after it is due.
  if (activity_ == Activity::active) last_active_ = time - (time - *polled_) / sync_seconds * sync_seconds;
}

void Keda::save(const std::string& prefix, AutoscalerState& state) const {
  for (const auto& [name, time] :
       {std::pair("created", created_), {"active", last_active_}, {"polled", polled_}}) {
    if (time) state[cat(prefix, name)] = *time;
  }
  state[cat(prefix, "activity")] = static_cast<std::int64_t>(activity_);
  for (std::size_t i = 0; i < failures_.size(); ++i) {
    if (failures_[i] > 0) state[cat(prefix, "failures/", i)] = failures_[i];
  }
}

void Keda::load(const std::string& prefix, const AutoscalerState& state) {
  if (!created_) created_ = saved(state, cat(prefix, "created"));
  last_active_ = std::max(last_active_, saved(state, cat(prefix, "active")));
  polled_ = saved(state, cat(prefix, "polled"));
  activity_ =
      static_cast<Activity>(std::clamp(saved(state, cat(prefix, "activity")).value_or(0), std::int64_t{0},
                                       static_cast<std::int64_t>(Activity::failing)));
  for (std::size_t i = 0; i < failures_.size(); ++i)
    failures_[i] = saved(state, cat(prefix, "failures/", i)).value_or(0);
}

std::int64_t value_of_cron(const ScalingMetric::Cron& cron, Seconds now) {
  return next_hit(cron.end, now) < next_hit(cron.start, now) ? cron.replicas * 1000 : 0;
}

std::optional<Seconds> next_change_of_cron(const ScalingMetric::Cron& cron, Seconds now) {
  const Seconds next = std::min(next_hit(cron.start, now), next_hit(cron.end, now));
  return next == INT64_MAX ? std::nullopt : std::optional(next);
}

}  // namespace poolwright::hpa
