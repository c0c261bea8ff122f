#include "check/manifests.hpp"
#include "support/scalers.hpp"

namespace poolwright::test::scaling {
namespace {

TEST_CASE("a sound HPA has no findings") { CHECK(rules_broken(web() + hpa_on(on_resource())) == "none"); }

TEST_CASE("a maximum that a quota does not hold") {
  constexpr std::string_view rule = "hpa-unreachable-max";
  const std::string scaled = web() + hpa_of("maxReplicas: 10");
  const auto cores = [](int count) {
    return one_line("v1", "ResourceQuota", cat("hard: {requests.cpu: ", count, '}'));
  };
  CHECK(verdict(scaled + cores(5), rule) == "none");
  CHECK_SAYS(only(scaled + cores(4), rule).message, "8 of its 10 replicas");
  const Finding shared = only(scaled + cores(5) + JobText{.limits = "cpu: 2"}.text(), rule);
  CHECK_SAYS(shared.message, "other pods take 2, and so 6 of its 10");
  CHECK(shared.fix == "raise requests.cpu to 7, or lower the maximum");
  CHECK(shared.location.place.line == 2);
}

TEST_CASE("a maximum that the pools do not hold") {
  const std::string scaled = web("", "limits: {nvidia.com/gpu: 1}") +
                             PoolText{.node = "", .spec = "limits: {nvidia.com/gpu: 8}"}.text();
  CHECK(verdict(scaled + keda_of("maxReplicaCount: 8"), "hpa-unreachable-max") == "none");
  CHECK_SAYS(only(scaled + keda_of(), "hpa-unreachable-max").message, "8 of its 100 replicas");
}

TEST_CASE("a utilization target needs a request in every container") {
  constexpr std::string_view rule = "hpa-no-request";
  const std::string half = hpa_on(on_resource());
  CHECK(verdict(web("", "") + half, rule) == "error");
  CHECK(verdict(web("", "requests: {cpu: 0}") + half, rule) == "error");
  CHECK(verdict(web("", "limits: {cpu: 1}") + half, rule) == "none");
  CHECK(verdict(web("", "") + half +
                    one_line("v1", "LimitRange", "limits: [{type: Container, default: {cpu: 1}}]"),
                rule) == "none");
  const std::string with_sidecar = web("", "requests: {cpu: 1}}}, {name: log, resources: {");
  CHECK_SAYS(only(with_sidecar + half, rule).message, R"(container "log" has no cpu request)");
  const auto of = [](std::string_view container) {
    return hpa_on(cat("{type: ContainerResource, containerResource: {name: cpu, container: ", container,
                      ", target: {type: Utilization, averageUtilization: 50}}}"));
  };
  CHECK(verdict(with_sidecar + of("main"), rule) == "none");
  CHECK_SAYS(only(with_sidecar + of("app"), rule).message, R"(no container "app")");
}

TEST_CASE("a GPU is no Resource metric") {
  const std::string text = web("", "limits: {nvidia.com/gpu: 1}") + hpa_on(on_resource(gpu));
  CHECK(errors_of(text) == "hpa-unserved-resource");
  CHECK_SAYS(only(text, "hpa-unserved-resource").fix, "DCGM_FI_DEV_GPU_UTIL");
}

TEST_CASE("a target that cannot be scaled, or is nearly there") {
  constexpr std::string_view rule = "hpa-bad-target";
  for (const char* kind : {"Job", "DaemonSet", "CronJob"})
    CHECK(verdict(hpa_of("maxReplicas: 2", "v2", kind), rule) == "error");
  CHECK(verdict(web() + hpa_of("maxReplicas: 2", "v2", "deployment"), rule) == "warning");
  CHECK(verdict(hpa_of("maxReplicas: 2"), rule) == "none");
  CHECK(verdict(hpa_of("maxReplicas: 2", "v2", "Rollout"), rule) == "none");
}

TEST_CASE("two autoscalers for one workload") {
  CHECK(only(web() + hpa_on("") + keda_of(), "hpa-rivals").also.size() == 1);
}

TEST_CASE("replicas that a manifest sets under an autoscaler") {
  constexpr std::string_view rule = "hpa-fixed-replicas";
  CHECK(verdict(web("replicas: 3") + hpa_on(""), rule) == "warning");
  CHECK_SAYS(only(web("replicas: 0") + hpa_on(""), rule).message, "switches its HPA off");
  CHECK(verdict(web("replicas: 3"), rule) == "none");
  CHECK(verdict(web("replicas: 3}, status: {replicas: 3") + hpa_on(""), rule) == "none");
}

TEST_CASE("a trigger that averages twice, or cannot wake its target") {
  constexpr std::string_view rule = "hpa-bad-trigger";
  const auto on = [](std::string_view query, std::string_view more = "") {
    return cat("{type: prometheus, metadata: {threshold: '70', query: '", query, "'}, ", more, '}');
  };
  const auto kept = [](const std::string& trigger) { return web() + keda_of("minReplicaCount: 1", trigger); };
  CHECK_SAYS(only(kept(on("avg(DCGM_FI_DEV_GPU_UTIL)")), rule).fix, "metricType: Value");
  CHECK(verdict(kept(on("avg(DCGM_FI_DEV_GPU_UTIL)", "metricType: Value")), rule) == "none");
  CHECK(verdict(kept(on("sum(avg_over_time(DCGM_FI_DEV_GPU_UTIL[1m]))")), rule) == "none");
  CHECK(verdict(kept(on("avg(DCGM_FI_DEV_GPU_UTIL) * count(up)")), rule) == "none");
  CHECK(verdict(kept(on("max(queue_length)")), rule) == "none");
  const std::string waiting = on("sum(vllm:num_requests_waiting)");
  CHECK_SAYS(only(web() + keda_of("", waiting), rule).message, "nothing wakes it");
  CHECK(verdict(web() + keda_of("", cat(waiting, ',', queue_trigger)), rule) == "none");
}

}  // namespace
}  // namespace poolwright::test::scaling
