#include "support/scalers.hpp"

namespace poolwright::test::scaling {
namespace {

TEST_CASE("KEDA wakes a target at a poll, its HPA takes over, and it drops to zero after the cooldown") {
  Stepper stepper(web("replicas: 0") + keda_of("cooldownPeriod: 60"));
  // Polls are at 0, 30, 60 and so on. The last to find work is at 60.
  CHECK(stepper.follow({"0", "40", "40", "40", "40", "0", "0", "0", "0"}) == "0, 0, 1, 4, 8, 8, 8, 8, 0");
}

TEST_CASE("a trigger is active only above its activation threshold") {
  const std::string text =
      web("replicas: 0") + keda_of("", "{type: kafka, name: queue, metadata: {activationLagThreshold: '7'}}");
  CHECK(Stepper(text).follow({"7", "7001m", "45"}, 30) == "0, 1, 4");
}

TEST_CASE("one that was never active waits only for its initial cooldown") {
  CHECK(Stepper(web("replicas: 3") + keda_of()).follow({"0"}) == "0");
  CHECK(Stepper(web("replicas: 3") + keda_of("initialCooldownPeriod: 50")).follow({"0", "0", "0"}, 30) ==
        "3, 3, 0");
}

TEST_CASE("a minimum is kept, unless there is an idle count") {
  CHECK(Stepper(web("replicas: 0") + keda_of("minReplicaCount: 3")).follow({"0", "0"}, 400) == "3, 3");
  CHECK(Stepper(web("replicas: 3") + keda_of("minReplicaCount: 3, idleReplicaCount: 0"))
            .follow({"0", "1", "0"}, 400) == "0, 3, 0");
}

TEST_CASE("a failing trigger keeps the replicas, and past the threshold gives the fallback's") {
  CHECK(Stepper(web("replicas: 2") + keda_of()).follow({"", ""}, 400) == "2, 2");
  const auto with = [](std::string_view more) {
    return Stepper(web("replicas: 5") + keda_of(cat("fallback: {failureThreshold: 2, ", more, '}')))
        .follow({"", "", ""}, 400);
  };
  CHECK(with("replicas: 8") == "5, 5, 8");
  CHECK(with("replicas: 2, behavior: currentReplicasIfHigher") == "5, 5, 5");
  CHECK(with("replicas: 2, behavior: currentReplicasIfLower") == "5, 5, 2");
}

TEST_CASE("a cron trigger asks for its replicas from its start to its end") {
  Stepper stepper(
      web("replicas: 0") +
      keda_of("", "{type: cron, metadata: {start: 0 8 * * *, end: 0 9 * * *, desiredReplicas: '3'}}"));
  CHECK(stepper.step(28'770, {}).replicas == 0);
  CHECK(stepper.step(28'800, {}).replicas == 1);
  CHECK(stepper.step(32'370, {}).replicas == 3);
  CHECK(stepper.step(32'400, {}).conditions.at("Active") == "ScalerCooldown");
  CHECK(stepper.step(32'670, {}).replicas == 0);
}

TEST_CASE("a cpu trigger alone never takes a target to zero") {
  Stepper stepper(web("replicas: 2") +
                  keda_of("", "{type: cpu, metricType: Utilization, metadata: {value: '50'}}"));
  CHECK(stepper.step(0, {{"cpu", "0"}}).replicas == 2);
  CHECK(stepper.step(900, {{"cpu", "0"}}).replicas == 1);
}

TEST_CASE("a paused ScaledObject holds its count") {
  std::string paused = keda_of();
  paused.replace(paused.find("{name: web}"), 11,
                 "{name: web, annotations: {autoscaling.keda.sh/paused-replicas: '2'}}");
  CHECK(Stepper(web("replicas: 7") + paused).follow({"900", "0"}, 400) == "2, 2");
}

TEST_CASE("a poll at which another trigger fails does not put off the cooldown") {
  Stepper stepper(web("replicas: 1") + keda_of("", cat(queue_trigger, ", {type: kafka, name: lag}")));
  CHECK(stepper.step(0, {{"queue", "1"}, {"lag", "0"}}).replicas == 1);
  CHECK(stepper.step(270, {{"queue", "1"}}).replicas == 1);
  CHECK(stepper.step(300, {{"queue", "0"}, {"lag", "0"}}).replicas == 0);
}

TEST_CASE("a trigger takes only the reply that is served under its place") {
  const auto asked = [](const std::string& scaled, std::string_view items) {
    Stepper stepper(
        web("replicas: 2") + scaled +
        cat("--- {apiVersion: external.metrics.k8s.io/v1beta1, kind: ExternalMetricValueList, items: [",
            items, "]}"));
    return stepper.step(0, {}).replicas;
  };
  const std::string two = "{metricName: s0-aws-sqs-a, value: 15}, {metricName: s0-aws-sqs-b, value: 5}";
  CHECK(asked(keda_of(), two) == 2);
  CHECK(asked(keda_of("}, status: {externalMetricNames: [s0-aws-sqs-a]"), two) == 3);
  // A trigger that is left out keeps its place.
  CHECK(asked(keda_of("", cat("{type: mine}, ", queue_trigger)),
              "{metricName: s0-mine, value: 20}, {metricName: s1-aws-sqs-a, value: 15}") == 3);
}

}  // namespace
}  // namespace poolwright::test::scaling
