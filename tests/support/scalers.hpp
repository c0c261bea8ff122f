// A Deployment called `web`, and autoscalers and loads for it, as manifests of one line each.
#pragma once

#include "support/scenarios.hpp"

namespace poolwright::test::scaling {

inline std::string one_line(std::string_view version, std::string_view kind, std::string_view spec,
                            std::string_view name = "web") {
  return cat("--- {apiVersion: ", version, ", kind: ", kind, ", metadata: {name: ", name, "}, spec: {", spec,
             "}}\n");
}

inline std::string template_of(std::string_view resources) {
  return cat("{metadata: {labels: {app: web}}, spec: {containers: [{name: main, resources: {", resources,
             "}}]}}");
}

inline std::string web(std::string_view more = "",
                       std::string_view resources = "requests: {cpu: 500m, memory: 1Gi}") {
  return one_line("apps/v1", "Deployment",
                  cat("selector: {matchLabels: {app: web}}, template: ", template_of(resources), ", ", more));
}

inline std::string hpa_of(std::string_view spec, std::string_view version = "v2",
                          std::string_view kind = "Deployment", std::string_view name = "web") {
  return one_line(cat("autoscaling/", version), "HorizontalPodAutoscaler",
                  cat("scaleTargetRef: {kind: ", kind, ", name: web}, ", spec), name);
}

inline std::string on_resource(std::string_view name = "cpu", int percent = 50) {
  return cat("{type: Resource, resource: {name: ", name,
             ", target: {type: Utilization, averageUtilization: ", percent, "}}}");
}

inline std::string on_external(std::string_view each = "1", std::string_view name = "queue") {
  return cat("{type: External, external: {metric: {name: ", name,
             "}, target: {type: AverageValue, averageValue: ", each, "}}}");
}

inline std::string on_pods(std::string_view name, std::string_view each) {
  return cat("{type: Pods, pods: {metric: {name: ", name,
             "}, target: {type: AverageValue, averageValue: ", each, "}}}");
}

/// From 1 to 100 replicas.
inline std::string hpa_on(std::string_view metrics, std::string_view more = "") {
  return hpa_of(cat("maxReplicas: 100, metrics: [", metrics, "], ", more));
}

inline constexpr const char* queue_trigger =
    "{type: aws-sqs-queue, name: queue, metadata: {queueLength: '5'}}";

inline std::string keda_of(std::string_view spec = "", std::string_view triggers = queue_trigger) {
  return one_line("keda.sh/v1alpha1", "ScaledObject",
                  cat("scaleTargetRef: {name: web}, triggers: [", triggers, "], ", spec));
}

inline std::string load_of(std::string_view spec) { return one_line("poolwright/v1", "Load", spec); }

/// Steps the autoscalers of a text, with its first target at whatever the last step left.
class Stepper {
 public:
  explicit Stepper(const std::string& text) : scenario_(read_text(text)) {}

  const ScalerStep& step(std::int64_t now, std::map<std::string, std::string> metrics) {
    last_ = decide(scenario_, {.autoscaler = Autoscaler::hpa,
                               .now_seconds = now,
                               .state = last_.state,
                               .metrics = std::move(metrics)});
    scenario_.scalers.front().target.replicas = last_.scalers.front().replicas;
    return last_.scalers.front();
  }

  /// The replicas after a step for each value of `queue`, `apart` seconds from the last. An empty one fails.
  std::string follow(const std::vector<std::string>& values, std::int64_t apart = 15) {
    std::vector<std::string> counts;
    counts.reserve(values.size());
    for (const std::string& value : values) {
      std::map<std::string, std::string> metrics;
      if (!value.empty()) metrics["queue"] = value;
      counts.push_back(cat(step(std::exchange(now_, now_ + apart), metrics).replicas.value()));
    }
    return join(counts);
  }

 private:
  Scenario scenario_;
  Decision last_;
  std::int64_t now_ = 0;
};

}  // namespace poolwright::test::scaling
