// HPAs, ScaledObjects and loads.
#include <cmath>

#include "model/scaling.hpp"
#include "support/containing.hpp"
#include "support/scalers.hpp"

namespace poolwright::test::scaling {
namespace {

/// Such as `Resource cpu Utilization 50%`.
std::string metrics_in(const std::string& text) {
  const Scenario scenario = read_text(web() + text);
  std::vector<std::string> found;
  for (const ScalingMetric& one : scenario.scalers.at(0).metrics) {
    found.push_back(cat(name_in(scaling_source_words, one.source), ' ', one.name, ' ',
                        name_in(target_type_words, one.target_type), ' ', target_text(one)));
  }
  return join(found);
}

std::string fault_in(const std::string& text) {
  return refusal_of([&] { inspect(read_text(web() + text)); });
}

std::string annotated(std::string text, std::string_view annotations) {
  return text.replace(text.find("{name: web}"), 11, cat("{name: web, annotations: {", annotations, "}}"));
}

TEST_CASE("every version of the HPA gives the same metrics") {
  CHECK(metrics_in(hpa_of("maxReplicas: 3")) == "Resource cpu Utilization 80%");
  CHECK(metrics_in(hpa_of("maxReplicas: 3", "v1")) == "Resource cpu Utilization 80%");
  CHECK(metrics_in(hpa_of("maxReplicas: 3, targetCPUUtilizationPercentage: 50", "v1")) ==
        "Resource cpu Utilization 50%");
  CHECK(metrics_in(hpa_of(cat("maxReplicas: 3, metrics: [", on_pods("rps", "1500m"), ']'), "v2beta2")) ==
        "Pods rps AverageValue 1500m");
  const std::string old =
      R"([{"type": "Pods", "pods": {"metricName": "rps", "targetAverageValue": "1500m"}}, )"
      R"({"type": "Resource", "resource": {"name": "memory", "targetAverageValue": "1Gi"}}])";
  const std::string both = "Pods rps AverageValue 1500m, Resource memory AverageValue 1Gi";
  CHECK(metrics_in(hpa_of(cat("maxReplicas: 3, metrics: ", old), "v2beta1")) == both);
  CHECK(metrics_in(annotated(hpa_of("maxReplicas: 3", "v1"),
                             cat("autoscaling.alpha.kubernetes.io/metrics: '", old, '\''))) == both);
}

TEST_CASE("a behavior is filled in part by part, also from the annotation of v1") {
  CHECK_FALSE(read_text(hpa_on("")).scalers.at(0).behavior);
  const std::string kept =
      R"(autoscaling.alpha.kubernetes.io/behavior: '{"ScaleDown": {"StabilizationWindowSeconds": null, )"
      R"("Policies": [{"Type": "Pods", "Value": 2, "PeriodSeconds": 90}]}}')";
  for (const std::string& text :
       {hpa_on("", "behavior: {scaleDown: {policies: [{type: Pods, value: 2, periodSeconds: 90}]}}"),
        annotated(hpa_of("maxReplicas: 3", "v1"), kept)}) {
    const ScalingBehavior behavior = read_text(text).scalers.at(0).behavior.value();
    CHECK(behavior.up.policies.size() == 2);
    CHECK(behavior.down.stabilization_window_seconds == 300);
    REQUIRE(behavior.down.policies.size() == 1);
    CHECK(behavior.down.policies[0].period_seconds == 90);
  }
}

TEST_CASE("an HPA that the API server refuses is refused") {
  CHECK(fault_in(hpa_of("minReplicas: 2")) == "missing-field 2 spec.maxReplicas");
  CHECK(fault_in(hpa_of("minReplicas: 5, maxReplicas: 4")) == "bad-value 2 spec.maxReplicas");
  CHECK(fault_in(hpa_on(on_resource(), "minReplicas: 0")) == "bad-value 2 spec.minReplicas");
  CHECK(fault_in(hpa_on(on_external("0"))) == "bad-value 2 spec.metrics[0].external.target.averageValue");
  CHECK(fault_in(hpa_on("{type: Pods, pods: {metric: {name: m}, target: {type: Value, value: 1}}}")) ==
        "missing-field 2 spec.metrics[0].pods.target");
  CHECK(fault_in(hpa_on("{type: resource}")) == "bad-value 2 spec.metrics[0].type");
  CHECK(fault_in(hpa_on("", "behavior: {scaleUp: {stabilizationWindowSeconds: 3601}}")) ==
        "bad-value 2 spec.behavior.scaleUp.stabilizationWindowSeconds");
  CHECK(fault_in(hpa_on("", "behavior: {scaleUp: {policies: []}}")) ==
        "missing-field 2 spec.behavior.scaleUp.policies");
}

TEST_CASE("KEDA's triggers become metrics, and what is unknown is said") {
  CHECK(metrics_in(keda_of(
            "",
            "{type: kafka, metadata: {topic: t}}, {type: prometheus, metricType: Value, metadata: "
            "{threshold: '0.5'}}, "
            "{type: memory, metricType: Utilization, metadata: {value: '70', containerName: main}}")) ==
        "External s0-kafka AverageValue 10, External s1-prometheus Value 500m, ContainerResource memory "
        "Utilization 70%");
  for (const std::string& text : {keda_of("", "{type: mine, metadata: {a: b}}"),
                                  keda_of("advanced: {scalingModifiers: {formula: queue * 2}}")}) {
    const Scenario scenario = read_text(web() + text);
    CHECK(scenario.scalers.empty());
    CHECK(scenario.not_modelled.size() == 1);
  }
  CHECK(metrics_in(keda_of("",
                           "{type: rabbitmq}, {type: rabbitmq, metadata: {mode: MessageRate, value: '7'}}, "
                           "{type: redis-cluster-streams, metadata: {lagCount: '3'}}")) ==
        "External s0-rabbitmq AverageValue 20, External s1-rabbitmq AverageValue 7, External "
        "s2-redis-cluster-streams AverageValue 3");
  CHECK(fault_in(keda_of("idleReplicaCount: 0")) == "bad-value 2 spec.idleReplicaCount");
}

TEST_CASE("the HPA that KEDA made is not a second autoscaler") {
  std::string made = hpa_on(on_external());
  made.replace(made.find("{name: web}"), 11,
               "{name: keda-hpa-web, ownerReferences: [{kind: ScaledObject, name: web}]}");
  CHECK(read_text(web() + keda_of() + made).scalers.size() == 1);
  CHECK(read_text(web() + made).scalers.size() == 1);
}

TEST_CASE("a plan says that it keeps an autoscaled workload at its replicas") {
  CHECK(plan(read_text(web() + hpa_on(""))).basis.not_modelled.at(0).message ==
        Containing{"at 1 replica, though it may have 1 to 100"});
}

/// Such as `default/web cpu 120s: 0=1500, 60=2000`, in thousandths.
std::string loads_from(const std::string& table, const std::string& more = "") {
  std::vector<std::string> found;
  for (const LoadSeries& load :
       inspect(read_scenario({{"in.yaml", web() + more}, {"data/load.csv", table}})).loads) {
    std::string text =
        cat(load.workload, ' ', name_in(load_kind_words, load.kind), ' ', load.length_seconds, "s:");
    for (const auto& [from, value] : load.levels) text += cat(' ', from, '=', std::llround(value * 1000));
    found.push_back(text);
  }
  return join(found);
}

TEST_CASE("a table of a load is read however its times and numbers are written") {
  for (const char* table :
       {"time,cpu\n0,1.5\n60,2\n",
        "Timestamp;CPU (cores)\n02.03.2026 09:00;1,5\n02.03.2026 09:01;2\n13.03.2026 09:01;\n",
        "time,cpu\n1772442000000.0,1500m\n1772442060000.0,2\n",
        "time,namespace,workload,cpu\n0,default,web,1.5\n60,default,web,2\n",
        "cpu,time\n2,1772442060000\n1.5,1772442000000\n",
        "time_min,workload,cores\n5,web,1.5\n6,web,2\n6,web,2\n7,web,NaN\n"}) {
    CAPTURE(table);
    CHECK(loads_from(table) == "default/web cpu 120s: 0=1500 60=2000");
  }
}

TEST_CASE("a gap in a load keeps the value before it, and is noted") {
  const Scenario scenario =
      read_scenario({{"in.yaml", web()}, {"load.csv", "time,cpu\n0,1\n10,1\n20,3\n30,\n90,2\n100,2\n"}});
  CHECK(scenario.loads.at(0).levels.size() == 3);
  CHECK(scenario.not_modelled.at(0).message == Containing{"1 gap of up to 70s"});
}

TEST_CASE("a Load picks a column, or sums a Prometheus reply") {
  const std::string queue = "type: queue, perReplica: 2, series: load.csv, ";
  CHECK(loads_from("time,a,b\n0,1,600\n60,2,1200\n", load_of(queue + "column: b, times: 0.01")) ==
        "default/web queue 120s: 0=6000 60=12000");
  CHECK(
      loads_from(
          R"({"status": "success", "data": {"resultType": "matrix", "result": [{"values": [[10, "1"], [40, "NaN"], [70, "2"]]}, {"values": [[10, "0.5"], [40, "4"]]}]}})",
          load_of(queue)) == "default/web queue 90s: 0=1500 30=4000 60=2000");
}

TEST_CASE("a load that says too little, or too much, is refused") {
  const auto fault = [](const std::string& table, const std::string& more = "") {
    return refusal_of([&] { loads_from(table, more); });
  };
  CHECK(fault("time,arrivals\n0,1\n") == "missing-column 1");
  CHECK(fault("time,value\n0,1\n") == "unused-series 1");
  CHECK(fault("time,cpu\n") == "missing-column 1");
  CHECK(fault("time,cpu,gpu\n0,1,1\n") == "missing-column 1");
  CHECK(fault("time,cpu\n0,-1\n") == "out-of-range 2 cpu");
  CHECK(fault("time,cpu\n0,1\n0,2\n") == "duplicate-row 3 time");
  CHECK(fault("time,pod,cpu\n0,a,1\n0,b,1\n") == "duplicate-row 3 time");
  CHECK(fault("time,CPU %\n0,50\n") == "unused-series 1");
  CHECK(fault("time,namespace,workload,cpu\n0,other,web,1\n") == "bad-value 1 workload");
  CHECK(fault("time,cpu\n0,1\n", load_of("type: cpu, series: load.csv, repeat: 1h, length: 2h")) ==
        "bad-value 2 spec.length");
  CHECK(fault("time,workload,cpu\n0,wbe,1\n") == "bad-value 1 workload");
  CHECK(fault("time,cpu\n0,1\n", load_of("type: cpu, levels: [{from: 0, value: 1}]")) ==
        "bad-value 1 workload");
  CHECK(fault("time,a,b\n0,1,1\n", load_of("type: cpu, series: load.csv")) == "missing-field 2 spec.column");
  CHECK(fault("time,cpu\n0,1\n", load_of("type: cpu, series: other.csv")) == "bad-value 2 spec.series");
  CHECK(fault("time,cpu\n0,1\n", load_of("type: queue, series: load.csv")) ==
        "missing-field 2 spec.perReplica");
  CHECK(fault(R"({"status": "error", "errorType": "timeout", "error": "too slow"})",
              load_of("type: cpu, series: load.csv")) == "bad-value 1 error");
}

}  // namespace
}  // namespace poolwright::test::scaling
