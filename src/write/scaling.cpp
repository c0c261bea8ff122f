#include "write/scaling.hpp"

#include <algorithm>

#include "model/scaling.hpp"
#include "support/strings.hpp"
#include "write/common.hpp"

namespace poolwright {
namespace {

Json write_scaling_metric(const ScalingMetric& metric) {
  return Json::object({{"name", metric.name},
                       {"source", name_in(scaling_source_words, metric.source)},
                       {"target", target_text(metric)},
                       {"target_type", name_in(target_type_words, metric.target_type)}});
}

Json write_service_sample(const ServiceSample& sample) {
  return Json::object({{"seconds", sample.seconds},
                       {"load", sample.load},
                       {"replicas", sample.replicas},
                       {"ready", sample.ready},
                       {"backlog", sample.backlog}});
}

Json write_warm_step(const WarmStep& step) {
  return Json::object(
      {{"seconds", step.seconds}, {"replicas", step.replicas}, {"nodes", Json::or_null(step.nodes)}});
}

Json write_warm_trial(const WarmTrial& trial) {
  return Json::object({{"extra_cost", trial.extra_cost},
                       {"seconds_over_target", trial.seconds_over_target},
                       {"seconds_over_target_warmed", trial.seconds_over_target_warmed},
                       {"seconds_backlogged", trial.seconds_backlogged},
                       {"seconds_backlogged_warmed", trial.seconds_backlogged_warmed}});
}

Json write_forecast(const Forecast& forecast) {
  return Json::object({{"period_seconds", forecast.period_seconds},
                       {"held_out_seconds", forecast.held_out_seconds},
                       {"mean_load", forecast.mean_load},
                       {"error", forecast.error},
                       {"naive_error", forecast.naive_error},
                       {"lead_seconds", forecast.lead_seconds},
                       {"instance_type", Json::or_null(forecast.instance_type)},
                       {"schedule", Json::array_of(forecast.schedule, write_warm_step)},
                       {"trial", forecast.trial ? write_warm_trial(*forecast.trial) : Json()}});
}

}  // namespace

Json write_scaler(const PodScaler& scaler) {
  return Json::object(with_place({{"name", scaler.name},
                                  {"kind", kind_of(scaler)},
                                  {"target", scaler.target.name},
                                  {"target_kind", scaler.target.kind},
                                  {"min_replicas", scaler.min_replicas},
                                  {"max_replicas", scaler.max_replicas},
                                  {"metrics", Json::array_of(scaler.metrics, write_scaling_metric)}},
                                 scaler.origin.place));
}

Json write_load(const LoadSeries& load) {
  return Json::object(
      with_place({{"workload", load.workload},
                  {"load", name_in(load_kind_words, load.kind)},
                  {"start_seconds", Json::or_null(load.start_seconds)},
                  {"length_seconds", load.length_seconds},
                  {"repeats", load.repeats},
                  {"peak", std::ranges::max(load.levels, {}, &LoadSeries::Level::value).value}},
                 load.place));
}

Json write_service_run(const ServiceRun& run) {
  return Json::object({{"name", run.name},
                       {"load", name_in(load_kind_words, run.load)},
                       {"scaler", Json::or_null(run.scaler)},
                       {"min_replicas", run.min_replicas},
                       {"mean_replicas", run.mean_replicas},
                       {"max_replicas", run.max_replicas},
                       {"scale_ups", run.scale_ups},
                       {"scale_downs", run.scale_downs},
                       {"seconds_over_target", run.seconds_over_target},
                       {"seconds_at_maximum", run.seconds_at_maximum},
                       {"seconds_held_back", run.seconds_held_back},
                       {"held_back_by", Json::or_null(run.held_back_by)},
                       {"seconds_backlogged", run.seconds_backlogged},
                       {"peak_backlog", run.peak_backlog},
                       {"final_backlog", run.final_backlog},
                       {"dropped", run.dropped},
                       {"mean_delay_seconds", run.mean_delay_seconds},
                       {"cost", run.cost},
                       {"forecast", run.forecast ? write_forecast(*run.forecast) : Json()},
                       {"series", Json::array_of(run.series, write_service_sample)}});
}

}  // namespace poolwright
