// HPAs and ScaledObjects that cannot work, or cannot reach their maximum.
#include <array>

#include "check/capacity.hpp"
#include "check/rules.hpp"
#include "check/shortfall.hpp"
#include "check/survey.hpp"
#include "model/kinds.hpp"
#include "model/metric_meaning.hpp"
#include "model/names.hpp"
#include "model/scaling.hpp"
#include "model/validate.hpp"
#include "support/strings.hpp"

namespace poolwright {
namespace {

Target target_of(const PodScaler& scaler) { return {kind_of(scaler), scaler.name, scaler.origin}; }

std::vector<Trail> maximum_trails() { return {{"maxReplicas"}, {"maxReplicaCount"}}; }

/// One broken metric only keeps it from scaling down.
const char* harm_of_broken_metric(const PodScaler& scaler) {
  return scaler.metrics.size() == 1 ? ", so the autoscaler never acts"
                                    : ", so the autoscaler never scales down";
}

void no_request_to_scale_by(const Survey& survey, const Reporter& report) {
  for (const PodScaler& scaler : survey.scenario.scalers) {
    const Workload* const workload = leading_workload(survey.scenario, scaler.target);
    for (const ScalingMetric& metric : scaler.metrics) {
      if (workload == nullptr || metric.target_type != ScalingMetric::TargetType::utilization ||
          !is_served_resource(metric.name))
        continue;
      // Live pods show the sidecars that were injected into them.
      const ScalingRequest request = scaling_request(
          scaler.target.pods.empty() ? workload->pod : scaler.target.pods.front().spec, metric);
      if (request.thousandths > 0) continue;
      report(target_of(scaler), {.severity = Severity::error,
                                 .message = cat("its target is ", target_text(metric), " of the ",
                                                metric.name, " that ", scaler.target.name, " requests, but ",
                                                request.thousandths ? "that is zero" : request.fault,
                                                harm_of_broken_metric(scaler)),
                                 .fix = cat("request ", metric.name,
                                            " in every container, sidecars too; or use a ContainerResource "
                                            "metric, or an AverageValue target"),
                                 .place = metric.place});
    }
  }
}

void unserved_resource_metric(const Survey& survey, const Reporter& report) {
  for (const PodScaler& scaler : survey.scenario.scalers) {
    for (const ScalingMetric& metric : scaler.metrics) {
      if (!is_of_resource(metric) || is_served_resource(metric.name)) continue;
      report(
          target_of(scaler),
          {.severity = Severity::error,
           .message = cat(quote(metric.name),
                          " is accepted as a resource metric, but metrics-server serves only cpu and memory",
                          harm_of_broken_metric(scaler)),
           .fix = is_accelerator(metric.name) ? "use a Pods metric such as DCGM_FI_DEV_GPU_UTIL, from "
                                                "dcgm-exporter through a metrics adapter"
                                              : "write cpu or memory, or use a Pods metric",
           .place = metric.place});
    }
  }
}

void bad_trigger(const Survey& survey, const Reporter& report) {
  for (const PodScaler& scaler : survey.scenario.scalers) {
    if (!scaler.keda) continue;
    for (const ScalingMetric& metric : scaler.metrics) {
      if (metric.target_type != ScalingMetric::TargetType::average_value ||
          meaning_of(metric).fold != MetricMeaning::Fold::mean)
        continue;
      report(target_of(scaler), {.severity = Severity::warning,
                                 .message = cat("the query of ", metric.name,
                                                " gives one pod's value, which the HPA divides among the "
                                                "replicas again, so it asks for too few"),
                                 .fix = "write `sum` in the query, or set `metricType: Value`",
                                 .place = metric.place});
    }
    const auto needs_pods = [](const ScalingMetric& one) {
      return is_of_resource(one) || meaning_of(one).needs_pods;
    };
    if (scaler.keda->idle_replicas.value_or(scaler.min_replicas) > 0 ||
        std::ranges::all_of(scaler.metrics, is_of_resource) ||
        !std::ranges::all_of(scaler.metrics, needs_pods))
      continue;
    report(
        target_of(scaler),
        {Severity::warning,
         "it may go to zero, but its triggers read metrics that only running pods give, so nothing wakes it",
         "keep a minimum of 1, or add a trigger on a queue or a gateway",
         {{"idleReplicaCount"}, {"minReplicaCount"}, {"triggers"}}});
  }
}

/// A target that is simply absent may be kept elsewhere. One that is nearly there is likely a slip.
std::optional<Claim> claim_on_absent_target(const Survey& survey, const ScaleTarget& target) {
  std::vector<std::string> names;
  const Workload* meant = nullptr;
  for (const Workload& workload : survey.scenario.workloads) {
    if (workload.kind == target.kind) names.push_back(workload.name);
    if (workload.name == target.name || (meant == nullptr && workload.kind == target.kind &&
                                         short_name_in(workload.name) == short_name_in(target.name)))
      meant = &workload;
  }
  if (const auto near = closest(target.name, names); meant == nullptr && near) meant = survey.workload(*near);
  const auto scales_it = [&](const PodScaler& other) { return other.target.workloads.contains(meant->name); };
  if (meant == nullptr || std::ranges::any_of(survey.scenario.scalers, scales_it)) return std::nullopt;
  return Claim{Severity::warning,
               cat("the input has no ", target.kind, ' ', quote(target.name), ", but it has ", meant->kind,
                   ' ', quote(meant->name)),
               "give the target's kind and name, and put both objects in one namespace",
               {{"scaleTargetRef"}}};
}

void unscalable_target(const Survey& survey, const Reporter& report) {
  for (const PodScaler& scaler : survey.scenario.scalers) {
    const ScaleTarget& target = scaler.target;
    if (!may_be_scaled(target.kind)) {
      report(target_of(scaler),
             {Severity::error,
              cat("a ", target.kind, " has no `scale` subresource, so the autoscaler never acts"),
              "scale a Deployment, a StatefulSet or a LeaderWorkerSet; for Jobs from a queue, KEDA has "
              "ScaledJob",
              {{"scaleTargetRef", "kind"}}});
    } else if (target.workloads.empty()) {
      if (const auto claim = claim_on_absent_target(survey, target)) report(target_of(scaler), *claim);
    }
  }
}

void rival_scalers(const Survey& survey, const Reporter& report) {
  for (const PodScaler& scaler : survey.scenario.scalers) {
    if (rivals_of(survey.scenario, scaler).empty()) continue;
    report(target_of(scaler), {Severity::error,
                               cat("more than one autoscaler selects the pods of ", scaler.target.name,
                                   ", so none of them acts"),
                               "keep one, and give it all the metrics",
                               {{"scaleTargetRef"}}});
  }
}

void fixed_replicas(const Survey& survey, const Reporter& report) {
  for (const PodScaler& scaler : survey.scenario.scalers) {
    const ScaleTarget& target = scaler.target;
    const Workload* const workload = leading_workload(survey.scenario, target);
    if (workload == nullptr || !target.fixed_at) continue;
    const bool off = target.replicas == 0 && !scaler.keda && scaler.min_replicas > 0;
    report({target.kind, target.name, workload->origin},
           {.severity = Severity::warning,
            .message = off ? "`replicas: 0` switches its HPA off"
                           : "it sets `replicas` under an autoscaler, so each apply or sync puts the count "
                             "back, whatever the load",
            .fix = "remove `replicas`, and set the autoscaler's minimum",
            .cause = &scaler.origin,
            .place = *target.fixed_at});
  }
}

/// The scenario's workloads and policies, with one target at its maximum.
Scenario at_maximum(const Scenario& given, const PodScaler& scaler) {
  Scenario grown{.workloads = given.workloads,
                 .daemon_sets = given.daemon_sets,
                 .nodes = given.nodes,
                 .policies = given.policies};
  for (Workload& workload : grown.workloads) {
    const auto found = scaler.target.workloads.find(workload.name);
    if (found != scaler.target.workloads.end())
      workload.replicas =
          std::max(workload.replicas, std::min(found->second * scaler.max_replicas, most_pods));
    workload.queue.clear();
  }
  return grown;
}

/// Other workloads are counted as they are written, since they share the quota.
std::optional<Claim> claim_on_quota(const Survey& survey, const PodScaler& scaler) {
  if (survey.given.policies.quotas.empty()) return std::nullopt;
  const Admission admission = admit(at_maximum(survey.given, scaler));
  std::optional<Claim> claim;
  std::int64_t least = scaler.max_replicas;
  for (const QuotaRow& row : admission.quota_rows) {
    Quantity each = 0;
    Quantity others = row.used;
    for (const auto& [name, charge] : row.charges) {
      const Workload& workload = *workload_named(admission.scenario, name);
      const auto own = scaler.target.workloads.find(name);
      const bool is_own = own != scaler.target.workloads.end();
      others += charge * (new_pods(workload) - (is_own ? workload.replicas : 0));
      if (is_own) each += charge * own->second;
    }
    others = std::max<Quantity>(others, 0);
    if (each == 0 || (row.hard - others) / each >= least) continue;
    least = saturate(std::max<Quantity>(row.hard - others, 0) / each);
    const auto amount = [&](Quantity value) { return to_string(ApiQuantity{value, row.hard_notation}); };
    claim = {
        Severity::warning,
        cat("ResourceQuota ", quote(row.quota), " allows ", amount(row.hard), ' ', row.key,
            others > 0 ? cat(", of which other pods take ", amount(others), ',') : "", " and so ", least,
            " of its ", scaler.max_replicas, " replicas at most"),
        cat("raise ", row.key, " to ", amount(others + each * scaler.max_replicas), ", or lower the maximum"),
        maximum_trails()};
  }
  return claim;
}

std::optional<Claim> claim_on_pools(const Survey& survey, const PodScaler& scaler) {
  for (const auto& [name, each] : scaler.target.workloads) {
    const auto found =
        pods_shortfall(survey, survey.shape_of(*survey.workload(name)), each * scaler.max_replicas);
    if (!found) continue;
    Claim claim = claim_on_limits(
        survey, *found, Severity::warning,
        cat("which holds ", found->most / each, " of its ", scaler.max_replicas, " replicas at most"));
    claim.trails = maximum_trails();
    return claim;
  }
  return std::nullopt;
}

void unreachable_maximum(const Survey& survey, const Reporter& report) {
  for (const PodScaler& scaler : survey.scenario.scalers) {
    survey.monitor.poll();
    if (scaler.target.workloads.empty() || !may_be_scaled(scaler.target.kind)) continue;
    for (const auto& claim : {claim_on_quota(survey, scaler), claim_on_pools(survey, scaler)}) {
      if (claim) report(target_of(scaler), *claim);
    }
  }
}

}  // namespace

std::span<const Rule> scaler_rules() {
  static constexpr auto rules = std::to_array<Rule>({
      {"hpa-unreachable-max", "A quota or the pools hold fewer replicas than an autoscaler's maximum",
       unreachable_maximum},
      {"hpa-no-request", "A utilization target is of a resource that a container does not request",
       no_request_to_scale_by},
      {"hpa-unserved-resource", "A Resource metric, such as nvidia.com/gpu, is one that nothing serves",
       unserved_resource_metric},
      {"hpa-bad-target", "An autoscaler's target cannot be scaled, or seems misnamed", unscalable_target},
      {"hpa-bad-trigger", "A KEDA trigger averages twice, or cannot wake its target", bad_trigger},
      {"hpa-rivals", "Two autoscalers select the same pods", rival_scalers},
      {"hpa-fixed-replicas", "A workload sets its replicas, though an autoscaler does", fixed_replicas},
  });
  return rules;
}

}  // namespace poolwright
