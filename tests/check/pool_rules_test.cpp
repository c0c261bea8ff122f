// The rules on pools, their disks and prices, and the training that they evict.
#include "check/manifests.hpp"

namespace poolwright::test {
namespace {

TEST_CASE("a pool that can launch nothing is an error only if no fuller catalog would help") {
  const auto empty = [](const std::string& requirements) {
    return verdict(PoolText{.requirements = requirements}.text(), "empty-pool");
  };
  CHECK(empty(families("g5") + ", " + rule_in("kubernetes.io/arch", "arm64")) == "error");
  CHECK(empty(rule_in(zone, "a") + ", " + rule_in(zone, "b")) == "error");
  CHECK(empty("{key: karpenter.k8s.aws/instance-generation, operator: Gt, values: ['98']}") == "warning");
  CHECK(empty(rule_in(capacity_type, "spot")) == "none");
  CHECK(empty(rule_in("kubernetes.io/os", "windows")) == "none");
  CHECK(empty(families("g5")) == "none");
}

TEST_CASE("a pool of only GPU nodes needs a taint that keeps pods off") {
  constexpr std::string_view rule = "untainted-gpu-pool";
  CHECK(verdict(PoolText{.node = ""}.text(), rule) == "warning");
  CHECK(verdict(PoolText{.node = "taints: [{key: a, effect: PreferNoSchedule}]"}.text(), rule) == "warning");
  CHECK(verdict(PoolText{}.text(), rule) == "none");
  CHECK(verdict(PoolText{.requirements = "", .node = ""}.text(), rule) == "none");
  CHECK(verdict(JobText{}.text(), rule) == "none");
}

std::string plugin(std::string_view name, const std::string& pod,
                   const char* image = "nvcr.io/nvidia/k8s-device-plugin:1") {
  return manifest("apps/v1", "DaemonSet", name,
                  JobText{.limits = "", .pod = pod, .image = image}.pod_template());
}

TEST_CASE("a device plugin must tolerate the taints of the pools whose devices it advertises") {
  constexpr std::string_view rule = "device-plugin-taint";
  const std::string taint = "taints: [{key: team, effect: NoSchedule}]";
  const std::string pool = PoolText{.node = taint}.text();
  const std::string any = "tolerations: [{operator: Exists}]";
  const std::string job = JobText{.pod = any}.text();
  const Finding found = only(pool + plugin("p", tolerant) + job, rule);
  CHECK(found.severity == Severity::error);
  CHECK(found.fix == "add the toleration {key: team, operator: Exists}");
  CHECK(verdict(pool + plugin("p", tolerant), rule) == "warning");
  CHECK(verdict(pool + plugin("p", "nodeSelector: {nvidia.com/gpu.present: 'true'}") + job, rule) == "error");

  CHECK(verdict(pool + plugin("p", any) + job, rule) == "none");
  CHECK(verdict(pool + plugin("p", tolerant) + plugin("q", any) + job, rule) == "none");
  CHECK(verdict(pool + plugin("p", "nodeSelector: {karpenter.sh/nodepool: other}") + job, rule) == "none");
  CHECK(verdict(pool + plugin("p", "", "example.com/log-agent") + job, rule) == "none");
  CHECK(verdict(PoolText{"cpu", families("m6a"), taint}.text() + plugin("p", tolerant), rule) == "none");
  const std::string bottlerocket =
      PoolText{.node = taint + ", nodeClassRef: {name: b}"}.text() +
      manifest("karpenter.k8s.aws/v1", "EC2NodeClass", "b", "amiFamily: Bottlerocket");
  CHECK(verdict(bottlerocket + plugin("p", tolerant) + job, rule) == "none");
}

TEST_CASE("some device plugin must select the nodes of a GPU pool") {
  constexpr std::string_view rule = "device-plugin-selector";
  const std::string pool = PoolText{}.text();
  const std::string astray = plugin("p", "nodeSelector: {accelerator: nvidia}");
  const Finding found = only(pool + cpu_pool() + astray, rule);
  CHECK(found.severity == Severity::warning);
  CHECK_SAYS(found.message, R"(it selects no node of pool "gpu")");

  const std::string labelled =
      "---\n{apiVersion: v1, kind: Node, metadata: {name: a, labels: {karpenter.sh/nodepool: gpu, "
      "accelerator: nvidia}}, status: {allocatable: {cpu: 8, memory: 32Gi, pods: 110}}}\n";
  const std::string bottlerocket =
      PoolText{.node = "nodeClassRef: {name: b}"}.text() +
      manifest("karpenter.k8s.aws/v1", "EC2NodeClass", "b", "amiFamily: Bottlerocket");
  for (const std::string& text :
       {pool, PoolText{.labels = "accelerator: nvidia"}.text() + astray,
        cat(pool, astray, plugin("q", tolerant)),
        pool + plugin("p", "nodeSelector: {nvidia.com/gpu.present: 'true'}"),
        pool + plugin("p", "nodeSelector: {accelerator: amd}", "rocm/k8s-device-plugin"),
        cat(pool, astray, labelled), bottlerocket + astray, cpu_pool() + astray}) {
    CAPTURE(text);
    CHECK(verdict(text, rule) == "none");
  }
}

std::string budget(std::string_view name, std::string_view amount, std::string_view app = "train") {
  return manifest("policy/v1", "PodDisruptionBudget", name,
                  cat("selector: {matchLabels: {app: ", app, "}}, ", amount));
}

constexpr const char* protection = "annotations: {karpenter.sh/do-not-disrupt: 'true'}";

TEST_CASE("consolidation evicts training that nothing protects") {
  constexpr std::string_view rule = "consolidation-evicts";
  const std::string pool = PoolText{}.text();
  const std::string job = JobText{.replicas = 4, .pod_metadata = "labels: {app: train}"}.text();
  CHECK(verdict(pool + job, rule) == "warning");
  // 75% of 4 pods leaves one to evict; 76% rounds up to all 4.
  for (const std::string& weak : {budget("a", "minAvailable: 75%"), budget("a", "maxUnavailable: 1"),
                                  budget("a", "maxUnavailable: 0", "web")})
    CHECK(verdict(cat(pool, job, weak), rule) == "warning");
  for (const std::string& strong :
       {budget("a", "minAvailable: 76%"), budget("a", "minAvailable: 4"), budget("a", "maxUnavailable: 0"),
        budget("a", "maxUnavailable: 1") + budget("b", "maxUnavailable: 1")})
    CHECK(verdict(cat(pool, job, strong), rule) == "none");
  for (const char* setting :
       {"consolidationPolicy: WhenEmpty", "consolidateAfter: Never", "budgets: [{nodes: '0'}]"})
    CHECK(verdict(PoolText{.spec = cat("disruption: {", setting, '}')}.text() + job, rule) == "none");
  CHECK(verdict(pool + JobText{.pod_metadata = protection}.text(), rule) == "none");
  CHECK(verdict(pool + manifest("apps/v1", "Deployment", "serve", JobText{}.pod_template()), rule) == "none");
  CHECK(verdict(cpu_pool() + JobText{.limits = "cpu: 1"}.text(), rule) == "none");
  CHECK(verdict(job, rule) == "none");
}

TEST_CASE("expiry evicts training, and with a grace period protected training too") {
  const auto expiry = [](std::string_view node, const char* pod_metadata) {
    return verdict(
        PoolText{.node = cat(gpu_taint, ", ", node)}.text() + JobText{.pod_metadata = pod_metadata}.text(),
        "expiry-evicts");
  };
  CHECK(expiry("", "") == "note");
  CHECK(expiry("expireAfter: 24h", "") == "warning");
  CHECK(expiry("expireAfter: Never", "") == "none");
  CHECK(expiry("expireAfter: 24h", protection) == "none");
  CHECK(expiry("terminationGracePeriod: 1h", protection) == "warning");
  CHECK(expiry("expireAfter: Never, terminationGracePeriod: 1h", protection) == "none");
}

std::string pool_with_class(std::string_view spec) {
  return PoolText{.node = cat(gpu_taint, ", nodeClassRef: {name: c}")}.text() +
         manifest("karpenter.k8s.aws/v1", "EC2NodeClass", "c", spec);
}

std::string disk_of(std::string_view size) {
  return cat("blockDeviceMappings: [{rootVolume: true, ebs: {volumeSize: ", size, "}}]");
}

TEST_CASE("a request over the disk names the volume that would hold it") {
  constexpr std::string_view rule = "request-over-disk";
  const std::string job = JobText{.limits = "nvidia.com/gpu: 1, ephemeral-storage: 100Gi"}.text();
  const Finding found = only(pool_with_class("") + job, rule);
  CHECK(found.severity == Severity::error);
  CHECK_SAYS(found.message, "needs 100Gi ephemeral-storage");
  CHECK_SAYS(found.message, "at most 17Gi");
  // A tenth of the disk and 1Gi are kept back: 112Gi leaves 99.8Gi, and 113Gi leaves 100.7Gi.
  CHECK_SAYS(found.fix, "volumeSize of at least 113Gi");
  CHECK(errors_of(pool_with_class(disk_of("112Gi")) + job) == rule);
  CHECK(errors_of(pool_with_class(disk_of("113Gi")) + job) == "none");
  CHECK(verdict(PoolText{}.text() + job, rule) == "warning");
  CHECK(errors_of(job) == "none");
}

TEST_CASE("a huge image or a large emptyDir meets the default disk") {
  const std::string ngc = JobText{.image = "nvcr.io/nvidia/pytorch:25.01-py3"}.text();
  const auto dlc = [](std::string_view kind) {
    return JobText{
        .image = cat("763104351884.dkr.ecr.us-east-1.amazonaws.com/pytorch-training:2.5.1-", kind, "-py311")}
        .text();
  };
  CHECK(verdict(pool_with_class("") + ngc, "image-over-disk") == "warning");
  CHECK(verdict(pool_with_class("") + dlc("gpu"), "image-over-disk") == "warning");
  CHECK(verdict(PoolText{}.text() + ngc, "image-over-disk") == "note");
  for (const std::string& text :
       {pool_with_class("") + dlc("cpu"), pool_with_class("") + JobText{}.text(),
        pool_with_class(disk_of("200Gi")) + ngc, pool_with_class("instanceStorePolicy: RAID0") + ngc, ngc})
    CHECK(verdict(text, "image-over-disk") == "none");

  const auto scratch = [](std::string_view volume) {
    const JobText job{.pod = cat(tolerant, ", volumes: [{name: v, emptyDir: {", volume, "}}]")};
    return verdict(pool_with_class("") + job.text(), "scratch-over-disk");
  };
  CHECK(scratch("sizeLimit: 18Gi") == "warning");
  CHECK(scratch("sizeLimit: 17Gi") == "none");
  CHECK(scratch("sizeLimit: 64Gi, medium: Memory") == "none");
}

TEST_CASE("a request that just misses a cheaper node gets the edit and the dollars") {
  const auto job = [](std::string_view size) {
    return JobText{.replicas = 2, .limits = cat("nvidia.com/gpu: 1, ", size)}.text();
  };
  const std::string pool = PoolText{}.text();
  // A g5.xlarge ($1.006) keeps 80m of its 4 CPUs. The g5.2xlarge costs $1.212: two differ by $0.412 an hour.
  const Finding found = only(pool + job("cpu: 4"), "near-miss");
  CHECK(found.fix == "request 3920m cpu to save $0.412 an hour, $300 a month");
  CHECK(plan(read_text(pool + job("cpu: 4"))).cost_per_hour -
            plan(read_text(pool + job("cpu: 3920m"))).cost_per_hour ==
        Money{412'000});
  CHECK(verdict(pool + job("cpu: 3920m"), "near-miss") == "none");
  CHECK(verdict(pool + job("cpu: 6"), "near-miss") == "none");
  // Alone it just misses an m6a.large, but such a pod shares a large node with others.
  CHECK(verdict(cpu_pool() + JobText{.limits = "cpu: 2"}.text(), "near-miss") == "none");
}

TEST_CASE("of many near misses, the five largest are spelled out") {
  std::string text = PoolText{}.text();
  for (int pods = 1; pods <= 7; ++pods)
    text += JobText{.name = cat('j', pods), .replicas = pods, .limits = "nvidia.com/gpu: 1, cpu: 4"}.text();
  const std::vector<Finding> found = findings_of(text, "near-miss");
  REQUIRE(found.size() == 6);
  // The jobs of one and two pods, at $0.206 a pod.
  CHECK_SAYS(found.back().message, "in 2 workloads, come to $0.618 an hour");
}

}  // namespace
}  // namespace poolwright::test
