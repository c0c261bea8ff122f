// The HPA through `decide`. The per-pod rules are also held to a real controller, in tests/python.
#include "support/containing.hpp"
#include "support/scalers.hpp"

namespace poolwright::test::scaling {
namespace {

std::int64_t asked_for(const std::string& text, std::map<std::string, std::string> metrics = {}) {
  return Stepper(text).step(0, std::move(metrics)).metrics.at(0).replicas.value_or(-1);
}

TEST_CASE("a ratio on either end of the tolerance changes nothing, and utilization is truncated first") {
  const std::string text = web("replicas: 20") + hpa_on(on_resource());
  CHECK(asked_for(text, {{"cpu", "45%"}}) == 20);
  CHECK(asked_for(text, {{"cpu", "44%"}}) == 18);   // 17.6
  CHECK(asked_for(text, {{"cpu", "279m"}}) == 20);  // 55.8% is 55%.
  CHECK(asked_for(text, {{"cpu", "280m"}}) == 23);  // 22.4
}

TEST_CASE("each direction may have its own tolerance") {
  const std::string text =
      web("replicas: 100") + hpa_on(on_external(), "behavior: {scaleDown: {tolerance: 0.02}}");
  CHECK(asked_for(text, {{"queue", "97"}}) == 97);
  CHECK(asked_for(text, {{"queue", "99"}}) == 100);
  CHECK(asked_for(text, {{"queue", "109"}}) == 100);
  CHECK(join(decide(read_text(text)).basis.assumptions) == Containing{"before 1.35 drops it"});
}

TEST_CASE("an HPA with no behavior and one with an empty behavior climb differently") {
  const std::vector<std::string> spike{"30", "30", "1", "1", "1"};
  CHECK(Stepper(web() + hpa_on(on_external())).follow(spike) == "4, 8, 16, 30, 30");
  CHECK(Stepper(web() + hpa_on(on_external(), "behavior: {}")).follow(spike) == "5, 10, 10, 10, 10");
}

TEST_CASE("a policy counts what was added and removed in its period") {
  const std::string text =
      web("replicas: 10") +
      hpa_on(on_external(),
             "behavior: {scaleUp: {policies: [{type: Pods, value: 3, periodSeconds: 60}]}, "
             "scaleDown: {stabilizationWindowSeconds: 0}}");
  CHECK(Stepper(text).follow({"50", "50", "50", "50", "50"}) == "13, 13, 13, 13, 16");
  // Having gone from 10 to 4 in this minute, it may go to 10 + 3.
  CHECK(Stepper(text).follow({"4", "50"}) == "4, 13");
}

TEST_CASE("a scale-up window takes the lowest recent proposal") {
  const std::string text =
      web("replicas: 4") + hpa_on(on_external(), "behavior: {scaleUp: {stabilizationWindowSeconds: 30}}");
  CHECK(Stepper(text).follow({"8", "6", "8", "8"}) == "4, 4, 6, 8");
}

TEST_CASE("a sync whose metric fails is not remembered") {
  Stepper stepper(web("replicas: 9") + hpa_on(on_external()));
  CHECK(stepper.follow({"9", "", "", "2"}, 100) == "9, 9, 9, 2");
}

TEST_CASE("without a state it is followed until it first scales") {
  const Scenario scenario = read_text(web("replicas: 8") + hpa_on(on_resource()));
  const Decision down = decide(scenario, {.metrics = {{"cpu", "10%"}}});
  CHECK(down.autoscaler == Autoscaler::hpa);
  CHECK(down.after_seconds == 300);
  CHECK(down.scalers.at(0).replicas == 2);
  CHECK(down.scalers.at(0).message == "cpu asks for 2");
  const Decision still = decide(scenario, {.metrics = {{"cpu", "50%"}}});
  CHECK(still.after_seconds == 0);
  CHECK(still.scalers.at(0).replicas == 8);
}

TEST_CASE("two autoscalers on one target both stand still") {
  const Decision decision =
      decide(read_text(web() + hpa_on(on_external()) + hpa_of("maxReplicas: 9", "v2", "Deployment", "other")),
             {.metrics = {{"queue", "50"}, {"cpu", "400%"}}});
  for (const ScalerStep& step : decision.scalers) {
    CHECK(step.replicas == 1);
    CHECK(step.conditions.at("ScalingActive") == "AmbiguousSelector");
  }
}

TEST_CASE("a GPU as a Resource metric never has a value, and a Job has no scale") {
  const std::string gpus = web("", "limits: {nvidia.com/gpu: 1}") + hpa_on(on_resource(gpu));
  CHECK(Stepper(gpus).step(0, {{gpu, "100%"}}).message ==
        Containing{"metrics-server serves only cpu and memory"});
  const std::string job =
      one_line("batch/v1", "Job", cat("template: ", template_of(""))) + hpa_of("maxReplicas: 4", "v2", "Job");
  const ScalerStep step = decide(read_text(job)).scalers.at(0);
  CHECK(step.conditions.at("AbleToScale") == "FailedGetScale");
  CHECK_FALSE(step.replicas);
}

TEST_CASE("a LimitRange's default request is what utilization is a share of") {
  const std::string range =
      one_line("v1", "LimitRange", "limits: [{type: Container, defaultRequest: {cpu: 200m}}]");
  CHECK(asked_for(web("", "") + hpa_on(on_resource()), {{"cpu", "300m"}}) == -1);
  CHECK(asked_for(web("", "") + hpa_on(on_resource()) + range, {{"cpu", "300m"}}) == 3);
}

TEST_CASE("an external metric is the sum of the series that its selector picks") {
  const std::string text =
      web() +
      hpa_on(
          "{type: External, external: {metric: {name: lag, selector: {matchLabels: {topic: a}}}, target: "
          "{type: AverageValue, averageValue: 10}}}") +
      "--- {apiVersion: external.metrics.k8s.io/v1beta1, kind: ExternalMetricValueList, items: ["
      "{metricName: lag, metricLabels: {topic: a}, value: 25}, {metricName: lag, value: 6}, "
      "{metricName: lag, metricLabels: {topic: b}, value: 900}, {metricName: other, value: 900}]}";
  CHECK(asked_for(text) == 4);
}

TEST_CASE("options and states that do not suit an HPA are refused") {
  const Scenario scenario = read_text(web() + hpa_on(cat(on_resource(), ',', on_external())));
  const auto refusal = [&](const DecideOptions& options) {
    return refusal_of([&] { decide(scenario, options); });
  };
  CHECK(refusal({.metrics = {{"cpus", "1"}}}) == "bad-option 0 metrics");
  CHECK(refusal({.metrics = {{"cpu", "lots"}}}) == "bad-option 0 metrics");
  CHECK(refusal({.metrics = {{"cpu", "%"}}}) == "bad-option 0 metrics");
  CHECK(refusal({.metrics = {{"queue", "80%"}}}) == "bad-option 0 metrics");
  CHECK(refusal({.autoscaler = Autoscaler::gke, .metrics = {{"cpu", "1"}}}) == "bad-option 0 metrics");
  CHECK(refusal({.state = decide(scenario, {.autoscaler = Autoscaler::karpenter}).state}) ==
        "bad-option 0 state");
  CHECK(refusal_of([] { decide(read_text(web()), {.autoscaler = Autoscaler::hpa}); }) ==
        "bad-option 0 autoscaler");
  CHECK(refusal_of([&] { simulate(scenario, {.autoscalers = {Autoscaler::hpa}}); }) ==
        "bad-option 0 autoscaler");
}

TEST_CASE("a scaler built in code needs only its workload") {
  Scenario scenario{.catalog = {.name = "test", .types = {machine("m", 4, 10)}},
                    .workloads = {pods("web", 3, 1)}};
  scenario.scalers.push_back(
      {.name = "web", .target = {.name = "web", .workloads = {{"web", 1}}}, .max_replicas = 9});
  CHECK(decide(scenario, {.metrics = {{"cpu", "1600m"}}}).scalers.at(0).replicas == 6);  // 160% against 80%.
  scenario.scalers[0].metrics[0].target = 0;
  CHECK(refusal_of([&] { decide(scenario); }) == "bad-value 0 metrics.target");
}

}  // namespace
}  // namespace poolwright::test::scaling
