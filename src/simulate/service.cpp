#include "simulate/service.hpp"

#include <algorithm>
#include <cmath>

#include "hpa/account.hpp"

namespace poolwright {
namespace {

/// Metrics are rounded up to thousandths. The margin keeps 0.1 x 3 from becoming 301.
std::int64_t thousandths_up(double value) {
  return static_cast<std::int64_t>(std::ceil(std::min(value * 1000, 1e18) - 1e-6));
}

}  // namespace

Service::Service(const ServiceModel& model, Time start, Time longest_start)
    : model_(model),
      scaler_(model.scaler),
      warmed_(model.warmed, model.judged_from),
      start_(start),
      now_(start),
      opens_(start + longest_start + model.series->startup_seconds),
      replicas_(model.replicas),
      run_{.name = model.name,
           .load = model.series->kind,
           .min_replicas = replicas_,
           .max_replicas = replicas_} {
  if (!scaler_) return;
  if (!model.warmed.empty()) {
    scaler_->metrics.push_back(
        {ScalingMetric::Source::external, "the forecast", ScalingMetric::TargetType::average_value, 1000});
  }
  controller_.emplace(*scaler_);
  run_.scaler = scaler_->name;
  next_sync_ = beat_from(opens_);
}

Time Service::beat_from(Time time) const {
  return time == never ? never
                       : start_ + saturate(divide_up(time - start_, hpa::sync_seconds)) * hpa::sync_seconds;
}

Flow Service::flow() const {
  Flow flow{now_ >= opens_ ? model_.load.at(now_) : 0, backlog_};
  for (const Roster::Lot& lot : roster_.running) flow.ready += ready_at(lot) <= now_ ? lot.replicas : 0;
  return flow;
}

/// Of the load, or of the ready replicas.
Time Service::next_change() const {
  Time next = now_ < opens_ ? opens_ : model_.load.next_change(now_);
  for (const Roster::Lot& lot : roster_.running)
    next = ready_at(lot) > now_ ? std::min(next, ready_at(lot)) : next;
  return now_ < model_.judged_from ? std::min(next, model_.judged_from) : next;
}

void Service::advance(Time to) {
  while (now_ < to) {
    const Flow present = flow();
    // While a backlog changes, whether it is over target is judged at the pace of the syncs.
    const bool moving = backlog_ > 0 || present.load > model_.capacity(present.ready);
    pass(std::min({to, next_change(), moving ? beat_from(now_ + 1) : never}) - now_);
  }
}

/// Nothing changes in this time but the backlog.
void Service::pass(Time seconds) {
  const Flow before = flow();
  const double span = real(seconds);
  const double net = before.load - model_.capacity(before.ready);
  double waiting = net > 0 || backlog_ > 0 ? span : 0;
  if (net < 0) waiting = std::min(span, backlog_ / -net);
  const double unbounded = waiting < span ? 0 : std::max(backlog_ + net * span, 0.0);
  backlog_ = std::min(unbounded < 1e-9 ? 0 : unbounded, model_.series->max_backlog.value_or(unbounded));
  const double mean_backlog = (before.backlog + backlog_) / 2;
  const double over = (model_.is_over_target({before.load, mean_backlog, before.ready}) ? waiting : 0) +
                      (model_.is_over_target({before.load, 0, before.ready}) ? span - waiting : 0);

  run_.seconds_over_target += over;
  run_.seconds_backlogged += waiting;
  run_.peak_backlog = std::max(run_.peak_backlog, backlog_);
  if (model_.series->max_backlog) run_.dropped += unbounded - backlog_;
  if (scaler_ && replicas_ == scaler_->max_replicas) run_.seconds_at_maximum += seconds;
  if (held_back_) run_.seconds_held_back += seconds;
  if (now_ >= model_.judged_from) judged_ = {judged_.first + over, judged_.second + waiting};
  replica_seconds_ += real(replicas_) * span;
  work_ += before.load * span;
  backlog_seconds_ += mean_backlog * waiting;
  series_.extend({before.load, real(replicas_), real(before.ready), mean_backlog * waiting / span}, seconds);
  now_ += seconds;
}

void Service::set_roster(Roster roster) {
  roster_ = std::move(roster);
  std::int64_t running = 0;
  for (const Roster::Lot& lot : roster_.running) running += lot.replicas;
  if (now_ < opens_ && running >= replicas_)
    opens_ = std::clamp(running == 0 ? now_ : ready_at(roster_.running.back()), now_, opens_);
  if (controller_)
    next_sync_ =
        std::min(next_sync_, beat_from(std::max({now_, opens_, synced_ == never ? now_ : synced_ + 1})));
}

void Service::set_held_back(std::string reason) {
  held_back_ = !reason.empty();
  if (held_back_) run_.held_back_by = std::move(reason);
}

void Service::observe(const Flow& flow) {
  seen_.assign(scaler_->metrics.size(), {});
  for (std::size_t i = 0; i < model_.gauges.size(); ++i) {
    const ScalingMetric& metric = scaler_->metrics[i];
    hpa::Observation& seen = seen_[i];
    if (model_.gauges[i].fails) {
      seen.failure = "see `check`";
      continue;
    }
    seen.total =
        metric.cron ? hpa::value_of_cron(*metric.cron, now_) : thousandths_up(model_.reading(i, flow));
    if (!is_per_pod(metric)) continue;
    std::int64_t pending = roster_.existing;
    for (const Roster::Lot& lot : roster_.running) {
      const bool ready = ready_at(lot) <= now_;
      pod_.started_seconds = lot.up;
      pod_.ready = ready ? detail::ScaledPod::Ready::yes : detail::ScaledPod::Ready::no;
      pod_.ready_changed_seconds = ready ? ready_at(lot) : lot.up;
      seen.lots.push_back({lot.replicas, hpa::standing_of(pod_, metric, hpa::SampleTime{now_}, now_),
                           ready ? seen.total : 0, model_.gauges[i].request});
      pending -= lot.replicas;
    }
    if (pending > 0)
      seen.lots.push_back({pending, hpa::PodLot::Standing::unready, 0, model_.gauges[i].request});
  }
  if (!model_.warmed.empty() && now_ >= model_.judged_from)
    seen_.back().total = thousandths_up(warmed_.at(now_));
}

/// Whether the metrics stay as they are until the load or the cluster changes.
bool Service::is_still(const Flow& flow) const {
  const bool young =
      !roster_.running.empty() && ready_at(roster_.running.back()) + hpa::SampleTime{}.window > now_;
  return backlog_ == 0 && flow.load <= model_.capacity(flow.ready) && !young;
}

std::optional<std::string> Service::sync() {
  if (synced_ != never && synced_ < now_ - hpa::sync_seconds)
    controller_->rested_until(last_, now_ - hpa::sync_seconds);
  const Flow present = flow();
  const hpa::Scale scale{replicas_, roster_.existing, roster_.existing, present.ready};
  observe(present);
  last_ = controller_->sync(scale, seen_, now_);
  synced_ = now_;
  next_sync_ = now_ + hpa::sync_seconds;
  if (is_still(present) && controller_->is_at_rest(last_, scale)) {
    Time wake = std::min(next_change(), warmed_.next_change(now_));
    for (const ScalingMetric& metric : scaler_->metrics) {
      if (metric.cron) wake = std::min(wake, hpa::next_change_of_cron(*metric.cron, now_).value_or(never));
    }
    next_sync_ = beat_from(wake);
  }
  if (last_.replicas == replicas_) return std::nullopt;
  ++(last_.replicas > replicas_ ? run_.scale_ups : run_.scale_downs);
  replicas_ = last_.replicas;
  run_.min_replicas = std::min(run_.min_replicas, replicas_);
  run_.max_replicas = std::max(run_.max_replicas, replicas_);
  return hpa::reason_of(*scaler_, scale, last_);
}

ServiceRun Service::report() const {
  ServiceRun run = run_;
  run.mean_replicas = now_ == start_ ? real(replicas_) : replica_seconds_ / real(now_ - start_);
  run.final_backlog = backlog_;
  // Little's law.
  run.mean_delay_seconds = work_ > run.dropped ? backlog_seconds_ / (work_ - run.dropped) : 0;
  for (const auto& [seconds, mean] : series_.means())
    run.series.push_back({seconds, mean[0], mean[1], mean[2], mean[3]});
  return run;
}

}  // namespace poolwright
