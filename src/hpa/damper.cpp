#include "hpa/damper.hpp"

#include <algorithm>
#include <cmath>

#include "hpa/saved.hpp"
#include "support/strings.hpp"
#include "support/wide.hpp"

namespace poolwright::hpa {
namespace {

constexpr Seconds default_window = 300;

Seconds longest_window(const PodScaler& scaler) {
  return scaler.behavior ? std::max(scaler.behavior->up.stabilization_window_seconds,
                                    scaler.behavior->down.stabilization_window_seconds)
                         : default_window;
}

/// Keeps to the nearer of the rate's limit and the HPA's own bound, which is named in a tie.
void limit_rise(Damped& damped, std::int64_t by_rate, std::int64_t most) {
  if (damped.replicas <= std::min(by_rate, most)) return;
  damped.replicas = std::min(by_rate, most);
  damped.limited = by_rate < most ? "ScaleUpLimit" : "TooManyReplicas";
}

void limit_fall(Damped& damped, std::int64_t by_rate, std::int64_t least) {
  if (damped.replicas >= std::max(by_rate, least)) return;
  damped.replicas = std::max(by_rate, least);
  damped.limited = by_rate > least ? "ScaleDownLimit" : "TooFewReplicas";
}

}  // namespace

Damper::Damper(const PodScaler& scaler)
    : scaler_(scaler), least_(std::max<std::int64_t>(scaler.min_replicas, scaler.keda ? 1 : 0)) {}

Damped Damper::damp(std::int64_t proposal, std::int64_t current, Seconds now) {
  const Damped damped = scaler_.behavior ? damp_by_behavior(*scaler_.behavior, proposal, current, now)
                                         : damp_by_default(proposal, current, now);
  remember_proposal(proposal, now);
  return damped;
}

// The highest recent proposal counts even if it is above the present count, so a spike's climb outlasts it.
Damped Damper::damp_by_default(std::int64_t proposal, std::int64_t current, Seconds now) const {
  std::int64_t highest = proposal;
  for (const Record& past : proposals_) {
    if (past.time > now - default_window) highest = std::max(highest, past.replicas);
  }
  Damped damped{highest, highest == proposal ? "ReadyForNewScale" : "ScaleDownStabilized",
                "DesiredWithinRange"};
  limit_rise(damped, std::max<std::int64_t>(2 * current, 4), scaler_.max_replicas);
  limit_fall(damped, least_, least_);
  return damped;
}

Damped Damper::damp_by_behavior(const ScalingBehavior& behavior, std::int64_t proposal, std::int64_t current,
                                Seconds now) const {
  std::int64_t lowest = proposal;
  std::int64_t highest = proposal;
  for (const Record& past : proposals_) {
    if (past.time > now - behavior.up.stabilization_window_seconds) lowest = std::min(lowest, past.replicas);
    if (past.time > now - behavior.down.stabilization_window_seconds)
      highest = std::max(highest, past.replicas);
  }
  Damped damped{std::clamp(current, lowest, highest), "ReadyForNewScale", "DesiredWithinRange"};
  if (damped.replicas != proposal)
    damped.able_to_scale = proposal >= current ? "ScaleUpStabilized" : "ScaleDownStabilized";
  if (damped.replicas > current) {
    limit_rise(damped, std::max(current, furthest(behavior.up, true, current, now)), scaler_.max_replicas);
  } else if (damped.replicas < current) {
    limit_fall(damped, std::min(current, furthest(behavior.down, false, current, now)), least_);
  }
  return damped;
}

/// The count that the policies of one direction allow.
std::int64_t Damper::furthest(const ScalingRules& rules, bool up, std::int64_t current, Seconds now) const {
  if (rules.select == ScalingRules::Select::disabled) return current;
  const bool takes_highest = up == (rules.select == ScalingRules::Select::max);
  std::int64_t chosen = takes_highest ? INT64_MIN : INT64_MAX;
  for (const ScalingRules::Policy& step : rules.policies) {
    std::int64_t start = current;
    for (const Record& one : added_) start -= one.time > now - step.period_seconds ? one.replicas : 0;
    for (const Record& one : removed_) start += one.time > now - step.period_seconds ? one.replicas : 0;
    const double share = real(step.value) / 100;
    std::int64_t limit = up ? start + step.value : start - step.value;
    if (step.percent)
      limit = replicas_up(up ? real(start) * (1 + share) : std::trunc(real(start) * (1 - share)));
    chosen = takes_highest ? std::max(chosen, limit) : std::min(chosen, limit);
  }
  return chosen;
}

void Damper::remember_proposal(std::int64_t replicas, Seconds now) {
  const Seconds forgotten = now - longest_window(scaler_);
  std::erase_if(proposals_,
                [&](const Record& past) { return past.time <= forgotten || past.replicas == replicas; });
  proposals_.push_back({now, replicas});
}

// Upstream reuses the last slot that its own direction has no more use for, though the other's may have.
void Damper::remember_change(std::int64_t from, std::int64_t to, Seconds now) {
  if (!scaler_.behavior || from == to) return;
  const ScalingRules& rules = to > from ? scaler_.behavior->up : scaler_.behavior->down;
  std::vector<Record>& records = to > from ? added_ : removed_;
  const Seconds longest =
      std::ranges::max(rules.policies, {}, &ScalingRules::Policy::period_seconds).period_seconds;
  const auto slot = std::ranges::find_if(records.rbegin(), records.rend(),
                                         [&](const Record& past) { return past.time <= now - longest; });
  (slot == records.rend() ? records.emplace_back() : *slot) = {now, std::abs(to - from)};
}

void Damper::save(const std::string& prefix, AutoscalerState& state) const {
  for (const auto& [name, records] :
       {std::pair("proposed", &proposals_), {"added", &added_}, {"removed", &removed_}}) {
    for (std::size_t i = 0; i < records->size(); ++i) {
      state[cat(prefix, name, '/', i, "/at")] = (*records)[i].time;
      state[cat(prefix, name, '/', i)] = (*records)[i].replicas;
    }
  }
}

void Damper::load(const std::string& prefix, const AutoscalerState& state) {
  for (const auto& [name, records] :
       {std::pair("proposed", &proposals_), {"added", &added_}, {"removed", &removed_}}) {
    records->clear();
    while (const auto replicas = saved(state, cat(prefix, name, '/', records->size())))
      records->push_back(
          {saved(state, cat(prefix, name, '/', records->size(), "/at")).value_or(0), *replicas});
  }
}

}  // namespace poolwright::hpa
