#include "model/scaling.hpp"

#include <poolwright/error.hpp>

#include <algorithm>
#include <set>

#include "model/kinds.hpp"
#include "model/names.hpp"
#include "model/quantity.hpp"
#include "model/requests.hpp"
#include "support/strings.hpp"

namespace poolwright {
namespace {

[[noreturn]] void refuse_load(const LoadSeries& load, std::string message, std::string remedy) {
  throw InputError({"bad-value", load.place, "Load", "workload", std::move(message), std::move(remedy)});
}

/// What a load could be for: each scaler's target, or else each workload.
std::vector<std::string> targets_for_loads(const Scenario& scenario) {
  std::set<std::string> names;
  for (const PodScaler& scaler : scenario.scalers) {
    if (!scaler.target.workloads.empty()) names.insert(scaler.target.name);
  }
  if (names.empty()) {
    for (const Workload& workload : scenario.workloads) names.insert(workload.name);
  }
  return {names.begin(), names.end()};
}

std::string target_name_of(const Scenario& scenario, const LoadSeries& load) {
  std::vector<std::string> names = targets_for_loads(scenario);
  if (load.workload.empty() && names.size() == 1) return names.front();
  if (load.workload.empty()) {
    refuse_load(
        load, names.empty() ? "the input has no workload for this load" : "it is not said whose load this is",
        names.empty() ? "add a Deployment, and its autoscaler"
                      : cat("add a column `workload`, or a Load manifest, for one of ", join(names, 5)));
  }
  for (const Workload& workload : scenario.workloads) {
    if (std::ranges::count(names, workload.name) == 0) names.push_back(workload.name);
  }
  if (std::ranges::count(names, load.workload) > 0) return load.workload;
  // A table may leave out the namespace.
  const auto ends_so = [&](const std::string& name) { return name.ends_with(cat('/', load.workload)); };
  if (std::ranges::count_if(names, ends_so) == 1) return *std::ranges::find_if(names, ends_so);
  const std::optional<std::string> meant = closest(load.workload, names);
  refuse_load(
      load, cat("there is no workload called ", quote(load.workload)),
      meant ? cat("did you mean ", quote(*meant), '?')
            : cat("add it, or write the namespace/name of one", names.empty() ? "" : ": ", join(names, 5)));
}

}  // namespace

std::string_view kind_of(const PodScaler& scaler) {
  return scaler.keda ? "ScaledObject" : "HorizontalPodAutoscaler";
}

std::string object_of(const PodScaler& scaler) { return cat(kind_of(scaler), ' ', quote(scaler.name)); }

std::string target_text(const ScalingMetric& metric) {
  if (metric.target_type == ScalingMetric::TargetType::utilization) return cat(metric.target, '%');
  const bool in_bytes =
      is_of_resource(metric) && metric.name == resource::memory && metric.target % 1000 == 0;
  return in_bytes ? format_amount(metric.name, metric.target / 1000) : thousandths_text(metric.target);
}

bool is_of_resource(const ScalingMetric& metric) {
  return metric.source == ScalingMetric::Source::resource ||
         metric.source == ScalingMetric::Source::container_resource;
}

bool is_per_pod(const ScalingMetric& metric) {
  return is_of_resource(metric) || metric.source == ScalingMetric::Source::pods;
}

bool is_served_resource(std::string_view name) { return name == resource::cpu || name == resource::memory; }

ScalingRequest scaling_request(const PodSpec& pod, const ScalingMetric& metric) {
  const auto declared = declared_of(pod);
  const bool whole_pod = metric.source == ScalingMetric::Source::resource;
  if (whole_pod && !declared->pod_level.requests.empty()) {
    const ApiQuantities total = totals(*declared).requests;
    if (const auto found = total.find(metric.name); found != total.end())
      return {saturate(found->second.value), ""};
  }
  std::optional<Quantity> sum;
  for (const auto* list : {&declared->containers, &declared->init_containers}) {
    for (const DeclaredContainer& one : *list) {
      const bool lasts = list == &declared->containers || one.sidecar;
      if (!lasts || !(whole_pod || one.name == metric.of)) continue;
      const auto found = one.resources.requests.find(metric.name);
      if (found == one.resources.requests.end())
        return {std::nullopt, cat("container ", quote(one.name), " has no ", metric.name, " request")};
      sum = sum.value_or(0) + found->second.value;
    }
  }
  if (!sum) return {std::nullopt, cat("its pods have no container ", quote(metric.of))};
  return {saturate(*sum), ""};
}

const Workload* workload_named(const Scenario& scenario, std::string_view name) {
  const auto found = std::ranges::find(scenario.workloads, name, &Workload::name);
  return found == scenario.workloads.end() ? nullptr : &*found;
}

const Workload* leading_workload(const Scenario& scenario, const ScaleTarget& target) {
  // `leader` sorts before `worker`.
  return target.workloads.empty() ? nullptr : workload_named(scenario, target.workloads.begin()->first);
}

std::int64_t replicas_of_workloads(const Scenario& scenario, const ScaleTarget& target) {
  const Workload* const workload = leading_workload(scenario, target);
  return workload == nullptr ? 0 : saturate(divide_up(workload->replicas, target.workloads.begin()->second));
}

std::vector<const PodScaler*> rivals_of(const Scenario& scenario, const PodScaler& scaler) {
  std::set<std::string_view> pods;
  for (const detail::ScaledPod& pod : scaler.target.pods) pods.insert(pod.name);
  const auto is_shared = [&](const detail::ScaledPod& pod) { return pods.contains(pod.name); };
  std::vector<const PodScaler*> rivals;
  for (const PodScaler& other : scenario.scalers) {
    const bool same = other.target.name == scaler.target.name && other.target.kind == scaler.target.kind;
    if (&other != &scaler && (same || std::ranges::any_of(other.target.pods, is_shared)))
      rivals.push_back(&other);
  }
  std::ranges::sort(rivals, {}, [](const PodScaler* one) { return object_of(*one); });
  return rivals;
}

std::vector<LoadedTarget> loaded_targets(const Scenario& scenario) {
  std::map<std::string, LoadedTarget> found;
  for (const LoadSeries& load : scenario.loads) {
    if (load.levels.empty()) {
      throw InputError({"bad-value", load.place, "Load", "spec.series", "this series is not in the input",
                        "give its file too: a table with a column `time`, or a Prometheus range reply"});
    }
    const std::string name = target_name_of(scenario, load);
    const auto [entry, fresh] =
        found.try_emplace(name, LoadedTarget{&load, {.name = name, .workloads = {{name, 1}}}});
    if (!fresh) {
      refuse_load(load, cat(quote(name), " has a load already, from ", entry->second.load->place.file),
                  "give each workload one load");
    }
    for (const PodScaler& scaler : scenario.scalers) {
      const bool is_its = scaler.target.workloads.contains(name) ||
                          (scaler.target.name == name && !scaler.target.workloads.empty());
      if (!is_its) continue;
      entry->second.target = scaler.target;
      if (may_be_scaled(scaler.target.kind) && rivals_of(scenario, scaler).empty())
        entry->second.scaler = &scaler;
    }
  }
  std::vector<LoadedTarget> sorted;
  std::set<std::string> taken;
  sorted.reserve(found.size());
  for (auto& [name, loaded] : found) {
    if (!taken.insert(loaded.target.workloads.begin()->first).second)
      refuse_load(*loaded.load, cat(quote(loaded.target.name), " has a load already"),
                  "give it one, not one for each role");
    sorted.push_back(std::move(loaded));
  }
  return sorted;
}

}  // namespace poolwright
