#include <poolwright/usage.hpp>

#include <array>
#include <cmath>
#include <utility>

#include "support/strings.hpp"
#include "write/common.hpp"

namespace poolwright {
namespace {

/// To nine places, which hides the noise of summing.
Json write_measure(double value) { return {std::round(value * 1e9) / 1e9}; }
Json write_measure(const std::optional<double>& value) { return value ? write_measure(*value) : Json(); }

Json write_figures(Json::Members members, const UsageFigures& figures) {
  members.insert(members.end(), {{"readings", figures.readings},
                                 {"mean_utilization", write_measure(figures.mean_utilization)},
                                 {"p50_utilization", write_measure(figures.p50_utilization)},
                                 {"p95_utilization", write_measure(figures.p95_utilization)},
                                 {"p99_utilization", write_measure(figures.p99_utilization)},
                                 {"max_utilization", write_measure(figures.max_utilization)},
                                 {"peak_memory_mib", write_measure(figures.peak_memory_mib)},
                                 {"gpu_hours", write_measure(figures.gpu_hours)},
                                 {"busy_gpu_hours", write_measure(figures.busy_gpu_hours)},
                                 {"idle_gpu_hours", write_measure(figures.idle_gpu_hours)},
                                 {"unallocated_gpu_hours", write_measure(figures.unallocated_gpu_hours)},
                                 {"unpriced_gpu_hours", write_measure(figures.unpriced_gpu_hours)},
                                 {"cost", Json::or_null(figures.cost)},
                                 {"idle_cost", Json::or_null(figures.idle_cost)},
                                 {"unallocated_cost", Json::or_null(figures.unallocated_cost)}});
  return Json::object(members);
}

Json write_gpu_usage(const GpuUsage& gpu) {
  return write_figures({{"uuid", gpu.uuid},
                        {"model", Json::or_null(gpu.model)},
                        {"workload", gpu.workloads.empty() ? Json() : Json(gpu.workloads[0])},
                        {"workloads", Json::array_of(gpu.workloads)},
                        {"node", Json::or_null(gpu.node)},
                        {"index", Json::or_null(gpu.index)},
                        {"mig_profile", Json::or_null(gpu.mig_profile)},
                        {"mig_id", Json::or_null(gpu.mig_id)},
                        {"fraction", write_measure(gpu.fraction)},
                        {"metric", Json::or_null(gpu.metric)},
                        {"price_per_hour", Json::or_null(gpu.price_per_hour)},
                        {"priced_as", Json::or_null(gpu.priced_as)}},
                       gpu.figures);
}

Json write_usage_group(const UsageGroup& group) {
  return write_figures(
      {{"name", group.name}, {"models", Json::array_of(group.models)}, {"peak_gpus", group.peak_gpus}},
      group.figures);
}

Json write_quota_usage(const QuotaUsage& one) {
  return Json::object({{"quota", one.quota},
                       {"key", one.key},
                       {"hard", one.hard},
                       {"peak_held", Json::or_null(one.peak_held)},
                       {"mean_held", write_measure(one.mean_held)},
                       {"share_at_limit", write_measure(one.share_at_limit)}});
}

Json write_usage_point(const UsagePoint& point) {
  return Json::object({{"time_seconds", point.time_seconds},
                       {"observed", write_measure(point.observed)},
                       {"allocated", write_measure(point.allocated)},
                       {"busy", write_measure(point.busy)},
                       {"idle", write_measure(point.idle)}});
}

Json write_recommendation(const Recommendation& one) {
  using Kind = Recommendation::Kind;
  constexpr auto kinds =
      std::to_array<std::pair<std::string_view, Kind>>({{"smaller-gpu", Kind::smaller_gpu},
                                                        {"mig", Kind::mig},
                                                        {"time-slicing", Kind::time_slicing},
                                                        {"quota", Kind::quota}});
  const bool priced = one.before_per_hour && one.after_per_hour;
  return Json::object(
      {{"kind", name_in(kinds, one.kind)},
       {"subject", one.subject},
       {"action", one.action},
       {"evidence", one.evidence},
       {"accelerator", Json::or_null(one.accelerator)},
       {"mig_profile", Json::or_null(one.mig_profile)},
       {"count", one.count},
       {"memory_mib", write_measure(one.memory_mib)},
       {"before_per_hour", Json::or_null(one.before_per_hour)},
       {"after_per_hour", Json::or_null(one.after_per_hour)},
       {"saving_per_hour", priced ? Json(*one.before_per_hour - *one.after_per_hour) : Json()}});
}

Json write_no_recommendation(const NoRecommendation& one) {
  return Json::object({{"subject", one.subject}, {"reason", one.reason}});
}

}  // namespace

std::string to_json(const Usage& usage) {
  return Json::object(
             with_basis({{"schema", "poolwright.usage/v1"},
                         {"start_seconds", Json::or_null(usage.start_seconds)},
                         {"end_seconds", Json::or_null(usage.end_seconds)},
                         {"total", write_figures({}, usage.total)},
                         {"gpus", Json::array_of(usage.gpus, write_gpu_usage)},
                         {"workloads", Json::array_of(usage.workloads, write_usage_group)},
                         {"namespaces", Json::array_of(usage.namespaces, write_usage_group)},
                         {"nodes", Json::array_of(usage.nodes, write_usage_group)},
                         {"quotas", Json::array_of(usage.quotas, write_quota_usage)},
                         {"recommendations", Json::array_of(usage.recommendations, write_recommendation)},
                         {"not_recommended", Json::array_of(usage.not_recommended, write_no_recommendation)},
                         {"series", Json::array_of(usage.series, write_usage_point)},
                         {"warnings", Json::array_of(usage.warnings)}},
                        usage.basis))
      .document();
}

}  // namespace poolwright
