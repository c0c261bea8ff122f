#include "model/validate_scaling.hpp"

#include <set>

#include "model/checker.hpp"
#include "model/cron.hpp"
#include "model/scaling.hpp"

namespace poolwright {
namespace {

void validate_scaling_metric(const ScalingMetric& metric, const Checker& check) {
  check.positive("metrics.target", metric.target, INT64_MAX);
  check.term("metrics.selector", metric.selector);
  if ((metric.target_type == ScalingMetric::TargetType::utilization && !is_of_resource(metric)) ||
      (metric.target_type == ScalingMetric::TargetType::value && is_per_pod(metric)))
    check.fail("metrics.target_type", "this source takes no such target", "use an average value");
  if (!metric.cron) return;
  check.range("metrics.cron.replicas", metric.cron->replicas, INT32_MAX);
  if (!Cron::parse(metric.cron->start) || !Cron::parse(metric.cron->end))
    check.fail("metrics.cron", "this is not a cron schedule", "write five fields, such as `0 8 * * 1-5`");
}

void validate_scaling_rules(const ScalingRules& rules, const Checker& check) {
  check.range("behavior.stabilization_window_seconds", rules.stabilization_window_seconds, 3600);
  check.range("behavior.tolerance", rules.tolerance);
  if (rules.policies.empty()) check.fail("behavior.policies", "it is empty", "give at least one");
  for (const ScalingRules::Policy& step : rules.policies) {
    check.positive("behavior.policies.value", step.value, INT32_MAX);
    check.positive("behavior.policies.period_seconds", step.period_seconds, 1800);
  }
}

void validate_keda(const KedaSettings& keda, const Checker& check) {
  check.positive("keda.polling_seconds", keda.polling_seconds, INT32_MAX);
  const KedaSettings::Fallback fallback = keda.fallback.value_or(KedaSettings::Fallback{});
  for (const std::int64_t count :
       {keda.cooldown_seconds, keda.initial_cooldown_seconds, fallback.failures, fallback.replicas,
        keda.idle_replicas.value_or(0), keda.paused_replicas.value_or(0)})
    check.range("keda", count, INT32_MAX);
  for (const auto& moment : {keda.created_seconds, keda.last_active_seconds})
    check.range("keda", moment.value_or(0), most_seconds);
}

void validate_scale_target(const Scenario& scenario, const ScaleTarget& target, const Checker& check) {
  for (const auto& [name, pods] : target.workloads) {
    check.positive("target.workloads", pods, most_pods);
    if (workload_named(scenario, name) == nullptr)
      check.fail("target.workloads", cat("there is no workload called ", quote(name)),
                 "add it, or correct the name");
  }
  for (const auto& count : {target.replicas, target.status_replicas, target.ready_replicas})
    check.range("target.replicas", count.value_or(0), INT32_MAX);
  for (const detail::ScaledPod& pod : target.pods) {
    for (const std::int64_t time : {pod.started_seconds.value_or(0), pod.ready_changed_seconds}) {
      if (time != detail::ScaledPod::long_ago) check.range("target.pods", time, most_seconds);
    }
  }
}

void validate_scaler(const Scenario& scenario, const PodScaler& scaler, const Checker& check) {
  check.positive("max_replicas", scaler.max_replicas, INT32_MAX);
  check.range("min_replicas", scaler.min_replicas, scaler.max_replicas);
  if (scaler.metrics.empty()) check.fail("metrics", "it is empty", "give at least one");
  for (const ScalingMetric& metric : scaler.metrics) validate_scaling_metric(metric, check);
  if (scaler.behavior) {
    validate_scaling_rules(scaler.behavior->up, check);
    validate_scaling_rules(scaler.behavior->down, check);
  }
  if (scaler.keda) validate_keda(*scaler.keda, check);
  validate_scale_target(scenario, scaler.target, check);
}

void validate_load(const LoadSeries& load) {
  const Checker check("Load", load.workload, load.place);
  const auto amount = [&](const char* field, double value) {
    const bool usual = value >= 0 && value <= most_load;  // NaN is not.
    if (!usual) check.fail(field, "it is negative, or too large", "check the number and its unit");
  };
  if (!load.levels.empty() && load.levels.front().from_seconds != 0)
    check.fail("levels", "none says what the load is at the start", "add a level from 0 seconds");
  std::int64_t last = -1;
  for (const LoadSeries::Level& level : load.levels) {
    amount("levels.value", level.value);
    if (level.from_seconds <= std::exchange(last, level.from_seconds))
      check.fail("levels.from_seconds", "the levels go back in time", "list them in order");
  }
  if (load.length_seconds <= last)
    check.fail("length_seconds", "it ends before its last level", "give the length of the whole series");
  if (load.length_seconds > longest_run)
    check.fail("length_seconds", "it lasts over ten years", "check the unit of its times");
  check.range("start_seconds", load.start_seconds.value_or(0), most_seconds);
  check.range("startup_seconds", load.startup_seconds, most_startup_seconds);
  amount("per_replica", load.per_replica.value_or(0));
  amount("max_backlog", load.max_backlog.value_or(0));
  if (load.per_replica == 0.0 || (!load.per_replica && load.kind == LoadSeries::Kind::queue))
    check.fail("per_replica", "it is not said how much a replica serves", "give a number above 0");
}

}  // namespace

void validate_scaling(const Scenario& scenario) {
  std::array<std::set<std::string_view>, 2> names;
  for (const PodScaler& scaler : scenario.scalers) {
    const Checker check(kind_of(scaler), scaler.name, scaler.origin.place);
    check.unique(names.at(scaler.keda ? 1 : 0));
    validate_scaler(scenario, scaler, check);
  }
  for (const auto& [name, reading] : scenario.readings.pods) {
    const Checker check("PodMetrics", name, {});
    check.range("seconds", reading.seconds.value_or(0), most_seconds);
    check.range("window_seconds", reading.window_seconds, most_seconds);
  }
  for (const LoadSeries& load : scenario.loads) validate_load(load);
}

}  // namespace poolwright
