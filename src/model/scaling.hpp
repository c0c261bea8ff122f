// The words for pod autoscalers and loads, and what several verbs ask about them.
#pragma once

#include <poolwright/model/scenario.hpp>

#include <array>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace poolwright {

inline constexpr auto scaling_source_words =
    std::to_array<std::pair<std::string_view, ScalingMetric::Source>>({
        {"Resource", ScalingMetric::Source::resource},
        {"ContainerResource", ScalingMetric::Source::container_resource},
        {"Pods", ScalingMetric::Source::pods},
        {"Object", ScalingMetric::Source::object},
        {"External", ScalingMetric::Source::external},
    });

inline constexpr auto target_type_words =
    std::to_array<std::pair<std::string_view, ScalingMetric::TargetType>>({
        {"Utilization", ScalingMetric::TargetType::utilization},
        {"AverageValue", ScalingMetric::TargetType::average_value},
        {"Value", ScalingMetric::TargetType::value},
    });

inline constexpr auto load_kind_words = std::to_array<std::pair<std::string_view, LoadSeries::Kind>>(
    {{"cpu", LoadSeries::Kind::cpu}, {"gpu", LoadSeries::Kind::gpu}, {"queue", LoadSeries::Kind::queue}});

inline constexpr auto load_signal_words = std::to_array<std::pair<std::string_view, LoadSeries::Signal>>({
    {"percent", LoadSeries::Signal::percent},
    {"ratio", LoadSeries::Signal::ratio},
    {"rate", LoadSeries::Signal::rate},
    {"backlog", LoadSeries::Signal::backlog},
    {"none", LoadSeries::Signal::none},
});

inline constexpr double most_load = 1e12;
/// From this on, September 2001, a number of seconds is taken for a date. Loads and jobs with dates share a
/// clock.
inline constexpr std::int64_t earliest_date = 1'000'000'000;
inline constexpr std::int64_t most_startup_seconds = std::int64_t{24} * 3600;

std::string_view kind_of(const PodScaler& scaler);
/// `HorizontalPodAutoscaler "ml/web"`.
std::string object_of(const PodScaler& scaler);
/// `50%`, or a quantity.
std::string target_text(const ScalingMetric& metric);

/// Whether it is a Resource or a ContainerResource metric.
bool is_of_resource(const ScalingMetric& metric);
/// Whether each pod has a value of its own.
bool is_per_pod(const ScalingMetric& metric);
/// Whether metrics-server has such a resource.
bool is_served_resource(std::string_view name);

/// What the HPA divides a pod's use by.
struct ScalingRequest {
  std::optional<std::int64_t> thousandths;
  std::string fault;  ///< If there is none: why, as the controller would put it.
};
ScalingRequest scaling_request(const PodSpec& pod, const ScalingMetric& metric);

/// Null if the scenario has none of that name.
const Workload* workload_named(const Scenario& scenario, std::string_view name);
/// The workload whose pods the metrics are of: a group's leader, or else the first. Null if there is none.
const Workload* leading_workload(const Scenario& scenario, const ScaleTarget& target);
/// What its workloads' pods come to.
std::int64_t replicas_of_workloads(const Scenario& scenario, const ScaleTarget& target);
/// The other scalers that have the same target, or some of the same pods.
std::vector<const PodScaler*> rivals_of(const Scenario& scenario, const PodScaler& scaler);

/// A load, and what it is for.
struct LoadedTarget {
  const LoadSeries* load = nullptr;
  ScaleTarget target;
  const PodScaler* scaler = nullptr;  ///< Null if its replicas are fixed.
};
/// By the target's name. Throws InputError for a load that is for nothing, or for what has one already.
std::vector<LoadedTarget> loaded_targets(const Scenario& scenario);

}  // namespace poolwright
