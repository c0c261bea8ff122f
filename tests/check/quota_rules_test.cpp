// Quotas, queues and pool limits.
#include <algorithm>

#include "check/manifests.hpp"

namespace poolwright::test {
namespace {

std::string quota(std::string_view hard, std::string_view metadata = "") {
  return manifest("v1", "ResourceQuota", "q", cat("hard: {", hard, '}'), metadata);
}

/// Four pods of 8 GPUs.
JobText big() { return {.replicas = 4, .limits = "nvidia.com/gpu: 8"}; }

TEST_CASE("a quota key that limits nothing") {
  constexpr std::string_view rule = "unenforced-quota";
  CHECK(only(quota("nvidia.com/gpu: 4"), rule).fix == R"(write "requests.nvidia.com/gpu")");
  CHECK(verdict(quota("limits.nvidia.com/gpu: 4"), rule) == "error");
  CHECK(verdict(quota("limits.nvidia.com/gpu: 4, requests.nvidia.com/gpu: 4"), rule) == "none");
  CHECK(verdict(quota("limits.memory: 1Gi, cpu: 4, count/jobs.batch: 3, services: 2"), rule) == "none");
}

TEST_CASE("a quota key for a mistyped GPU is a warning, unless a pod asks for it so") {
  constexpr std::string_view rule = "unenforced-quota";
  for (const char* name : {"nvidia.com/gpus", "nvidia/gpu", "nvida.com/gpu", "nvidia.com/GPU"}) {
    CAPTURE(name);
    const std::string text = quota(cat("requests.", name, ": 4"));
    const Finding found = only(text + JobText{}.text(), rule);
    CHECK(found.severity == Severity::warning);
    CHECK(found.fix == R"(write "requests.nvidia.com/gpu")");
    CHECK(verdict(text + JobText{.limits = cat(name, ": 1")}.text(), rule) == "none");
  }
  CHECK(only(quota("limits.amd.com/gpus: 4"), rule).fix == R"(write "requests.amd.com/gpu")");
  CHECK(verdict(quota("requests.nvidia.com/gpus: 4, requests.nvidia.com/gpu: 4"), rule) == "none");
  for (const char* name : {"nvidia.com/gpu", "amd.com/gpu", "nvidia.com/vgpu", "nvidia.com/gpu.shared",
                           "amd.com/npu", "example.com/gpu"})
    CHECK(verdict(quota(cat("requests.", name, ": 4")), rule) == "none");
}

TEST_CASE("a pod that the API server refuses") {
  const std::string memory = quota("limits.memory: 128Gi");
  const Finding found = only(memory + JobText{}.text() + JobText{.name = "other"}.text(), "pod-refused");
  CHECK(found.severity == Severity::error);
  CHECK_SAYS(found.message, "failed quota: q: must specify limits.memory for: main");
  CHECK(found.also.size() == 1);
  const std::string range =
      manifest("v1", "LimitRange", "r", "limits: [{type: Container, max: {memory: 1Gi}}]");
  CHECK(verdict(memory + range + JobText{}.text(), "pod-refused") == "none");
  CHECK(verdict(range + JobText{.limits = "memory: 2Gi"}.text(), "pod-refused") == "error");
  CHECK(verdict(quota("limits.memory: 128Gi", "namespace: other") + JobText{}.text(), "pod-refused") ==
        "none");
  CHECK(errors_of(JobText{.pod = "priorityClassName: elsewhere, runtimeClassName: nvidia"}.text()) == "none");
}

TEST_CASE("a quota that admits half a gang") {
  constexpr std::string_view rule = "quota-splits-gang";
  const Finding found = only(quota("requests.nvidia.com/gpu: 16") + big().gang(), rule);
  CHECK(found.severity == Severity::error);
  CHECK_SAYS(found.message, "allows 16 requests.nvidia.com/gpu but 4 pods need 32: it admits 2");
  CHECK_SAYS(found.fix, "to 32");
  CHECK_SAYS(only(quota("requests.nvidia.com/gpu: 7") + big().gang(), rule).message, "it admits 0");
  CHECK(verdict(quota("requests.nvidia.com/gpu: 32") + big().gang(), rule) == "none");
  // The other pods may end.
  const std::string busy =
      "---\n{apiVersion: v1, kind: ResourceQuota, metadata: {name: q}, spec: {hard: "
      "{requests.nvidia.com/gpu: 32}}, "
      "status: {used: {requests.nvidia.com/gpu: 8}}}\n";
  CHECK(verdict(busy + big().gang(), rule) == "warning");

  Scenario elastic = read_text(quota("requests.nvidia.com/gpu: 16") + big().gang());
  elastic.gangs.at(0).min_pods = 2;
  CHECK(std::ranges::count(check(elastic).findings, rule, &Finding::rule) == 0);
}

TEST_CASE("independent pods over a quota run in turns, unless not even one fits") {
  CHECK(verdict(quota("requests.nvidia.com/gpu: 16") + big().text(), "over-quota") == "warning");
  CHECK(verdict(quota("requests.nvidia.com/gpu: 7") + big().text(), "over-quota") == "error");
  CHECK(verdict(quota("requests.nvidia.com/gpu: 32") + big().text(), "over-quota") == "none");
}

TEST_CASE("Kueue holding a job for good is a finding, and holding it for its turn is not") {
  const auto queues = [](int gpus, std::string_view more = "") {
    return manifest("kueue.x-k8s.io/v1beta1", "ResourceFlavor", "f", "") +
           manifest("kueue.x-k8s.io/v1beta1", "LocalQueue", "q", "clusterQueue: c") +
           manifest(
               "kueue.x-k8s.io/v1beta1", "ClusterQueue", "c",
               cat("namespaceSelector: {}, resourceGroups: [{coveredResources: [nvidia.com/gpu], flavors: "
                   "[{name: f, resources: [{name: nvidia.com/gpu, nominalQuota: ",
                   gpus, "}]}]}], ", more));
  };
  const auto job = [](const char* name) {
    return JobText{.name = name, .replicas = 4, .metadata = "labels: {kueue.x-k8s.io/queue-name: q}"}.text();
  };
  CHECK(verdict(queues(3) + job("a"), "queue-never-admits") == "error");
  CHECK(verdict(queues(3, "cohort: all") + job("a"), "queue-never-admits") == "warning");
  CHECK(verdict(queues(4) + job("a") + job("b"), "queue-never-admits") == "none");
  CHECK(errors_of(job("a")) == "none");
}

std::string limited(std::string_view limits, const char* name = "gpu", std::string_view family = "p4d") {
  return PoolText{.name = name, .requirements = families(family), .spec = cat("limits: {", limits, '}')}
      .text();
}

TEST_CASE("a pool limit that holds half a gang") {
  constexpr std::string_view rule = "limit-splits-gang";
  const Finding found = only(limited("nvidia.com/gpu: 31") + big().gang(), rule);
  CHECK(found.severity == Severity::error);
  CHECK_SAYS(found.message, "limited to 31 nvidia.com/gpu, which holds at most 3 of the 4 pods");
  // A limit counts whole nodes: a p4d.24xlarge has 96 CPUs, though the pods ask for none.
  CHECK_SAYS(only(limited("cpu: 100") + big().gang(), rule).message, "at most 1 of the 4");
  CHECK_SAYS(only(limited("cpu: 95") + big().gang(), rule).message, "at most 0 of the 4");
  CHECK(verdict(limited("nvidia.com/gpu: 32") + big().gang(), rule) == "none");
  CHECK(verdict(limited("nvidia.com/gpu: 16") + limited("nvidia.com/gpu: 16", "more") + big().gang(), rule) ==
        "none");
  CHECK(verdict(limited("nvidia.com/gpu: 8") + limited("", "more") + big().gang(), rule) == "none");
}

TEST_CASE("roles of different shapes share a limit") {
  const auto gang = [](int gpus) {
    const std::string master = JobText{.limits = "nvidia.com/gpu: 8, cpu: 2"}.pod_template();
    return limited(cat("nvidia.com/gpu: ", gpus)) +
           manifest("kubeflow.org/v1", "PyTorchJob", "t",
                    cat("pytorchReplicaSpecs: {Master: {", master, "}, Worker: {replicas: 3, ",
                        big().pod_template(), "}}"));
  };
  CHECK_SAYS(only(gang(24), "limit-splits-gang").message, "at most 24 of the 32 nvidia.com/gpu");
  CHECK(verdict(gang(32), "limit-splits-gang") == "none");
}

TEST_CASE("independent pods over a pool limit, and a limit that names no resource") {
  CHECK(verdict(limited("nvidia.com/gpu: 16") + big().text(), "over-limit") == "warning");
  CHECK(verdict(limited("nvidia.com/gpu: 4") + JobText{}.text(), "over-limit") == "error");
  CHECK(verdict(limited("cpu: 0") + JobText{}.text(), "over-limit") == "warning");
  CHECK(verdict(limited("nvidia.com/gpu: 4", "gpu", "g5") + JobText{.replicas = 4}.text(), "over-limit") ==
        "none");
  CHECK(only(limited("requests.nvidia.com/gpu: 4"), "unenforced-limit").fix == R"(write "nvidia.com/gpu")");
  CHECK(verdict(limited("nvidia.com/gpu: 4, nodes: 2"), "unenforced-limit") == "none");
}

}  // namespace
}  // namespace poolwright::test
