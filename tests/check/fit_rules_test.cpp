// Pods that fit nothing, mistyped labels, and the doubts that keep either from being an error.
#include "check/manifests.hpp"

namespace poolwright::test {
namespace {

std::string gpu_pool() { return PoolText{}.text(); }

std::string node(std::string_view name, int gpus) {
  return cat("---\n{apiVersion: v1, kind: Node, metadata: {name: ", name,
             "}, status: {allocatable: ", "{cpu: 8, memory: 32Gi, pods: 110, nvidia.com/gpu: ", gpus,
             "}}}\n");
}

TEST_CASE("a pod that fits no pool is an error with both numbers and the edit") {
  // The largest g5 has 8 GPUs.
  const Finding found = only(gpu_pool() + JobText{.limits = "nvidia.com/gpu: 9"}.text(), "fits-no-pool");
  CHECK(found.severity == Severity::error);
  CHECK(found.location.object == R"(Job "default/train")");
  CHECK_SAYS(found.message, "needs 9 nvidia.com/gpu, but its nodes have at most 8 (g5.48xlarge)");
  CHECK_SAYS(found.fix, "request at most 8 nvidia.com/gpu");
  CHECK(verdict(gpu_pool() + JobText{.limits = "nvidia.com/gpu: 8"}.text(), "fits-no-pool") == "none");
  CHECK(verdict(gpu_pool() + JobText{.replicas = 0, .limits = "nvidia.com/gpu: 9"}.text(), "fits-no-pool") ==
        "warning");
}

TEST_CASE("a Provisioner with no requirements never launches a GPU node") {
  const Finding found = only(
      manifest("karpenter.sh/v1alpha5", "Provisioner", "default", "") + JobText{}.text(), "fits-no-pool");
  CHECK(found.severity == Severity::error);
  CHECK_SAYS(found.fix, "instance-category In [c, m, r, g]");
}

TEST_CASE("what something outside the input could put right is never an error") {
  const std::string azure =
      PoolText{.requirements = "", .node = "nodeClassRef: {kind: AKSNodeClass, name: x}"}.text();
  const std::string spot =
      PoolText{.requirements = families("g5") + ", " + rule_in(capacity_type, "spot")}.text();
  const std::string reserved =
      PoolText{.requirements = families("g5") + ", " + rule_in(capacity_type, "reserved")}.text();
  const std::string large = JobText{.limits = "nvidia.com/gpu: 9"}.text();
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"none", selecting("cloud.google.com/gke-accelerator: nvidia-l4")},
      {"none", selecting("node.kubernetes.io/instance-type: a3-highgpu-8g")},
      {"none", azure + selecting("node.kubernetes.io/instance-type: Standard_NC6")},
      {"none", spot + JobText{}.text()},
      {"none", reserved + JobText{}.text()},
      {"none", gpu_pool() + selecting("topology.kubernetes.io/region: eu-west-1")},
      {"warning", JobText{.limits = "nvidia.com/gpu: 64"}.text()},
      {"warning", gpu_pool() + selecting("nvidia.com/gpu.product: NVIDIA-A10G")},
      {"warning", gpu_pool() + selecting("feature.node.kubernetes.io/pci-10de.present: 'true'")},
      {"warning", gpu_pool() + selecting("eks.amazonaws.com/nodegroup: gpus")},
      {"warning", gpu_pool() + selecting("karpenter.sh/nodepool: elsewhere")},
      {"warning", gpu_pool() + selecting("node.kubernetes.io/instance-type: ml.p5.48xlarge")},
      {"warning", gpu_pool() + JobText{.limits = "nvidia.com/mig-1g.10gb: 1"}.text()},
      {"warning", cpu_pool() + JobText{.limits = "cpu: 1", .pod = "nodeSelector: {role: system}"}.text()},
      {"warning", PoolText{.requirements = families("g5, p99")}.text() + large},
      {"warning", gpu_pool() + manifest("karpenter.sh/v1", "NodePool", "fixed", "replicas: 2") + large},
      {"warning", node("a", 1) + large}};
  for (const auto& one : cases) {
    CAPTURE(one.second);
    CHECK(verdict(one.second, "fits-no-pool") == one.first);
    CHECK(errors_of(one.second) == "none");
  }
}

TEST_CASE("a doubt about one rule excuses no other") {
  const JobText job{.limits = "nvidia.com/gpu: 9",
                    .pod = cat(tolerant, ", nodeSelector: {nvidia.com/gpu.present: 'true'}")};
  CHECK(errors_of(gpu_pool() + job.text()) == "fits-no-pool");
  CHECK(errors_of(PoolText{.requirements = families("m6a, m99a"), .node = ""}.text() + JobText{}.text()) ==
        "fits-no-pool");
  CHECK(errors_of(PoolText{.labels = "team: ml"}.text() + selecting("team: vision")) == "fits-no-pool");
}

std::string fix_of(const std::string& text) { return only(text, "fits-no-pool").fix; }

TEST_CASE("a request for a mistyped GPU is respelt, not removed") {
  const std::string job = JobText{.limits = "nvidia.com/gpus: 4"}.text();
  // The smallest g5 with 4 GPUs.
  CHECK(fix_of(cpu_pool() + gpu_pool() + job) ==
        "write nvidia.com/gpu for nvidia.com/gpus (for g5.12xlarge)");
  CHECK(errors_of(cpu_pool() + gpu_pool() + job) == "none");
  CHECK(fix_of(job) == "write nvidia.com/gpu for nvidia.com/gpus");
  CHECK_SAYS(fix_of(gpu_pool() + JobText{.limits = "nvidia/gpu: 9"}.text()),
             "write nvidia.com/gpu for nvidia/gpu and request at most 8 nvidia.com/gpu");
  CHECK_SAYS(fix_of(gpu_pool() + JobText{.limits = "nvidia.com/vgpu: 1"}.text()), "remove the request");
}

TEST_CASE("a GPU model is selected by Karpenter's label, and never written on a pool") {
  const std::string pool = PoolText{.requirements = families("g5, g6, g6e")}.text();
  CHECK(
      fix_of(pool + selecting("nvidia.com/gpu.product: NVIDIA-A10G")) ==
      "select karpenter.k8s.aws/instance-gpu-name: a10g in place of nvidia.com/gpu.product (for g5.xlarge)");
  CHECK_SAYS(fix_of(pool + selecting("k8s.amazonaws.com/accelerator: nvidia-l40s")),
             "gpu-name: l40s in place");
  CHECK_SAYS(fix_of(pool + selecting("cloud.google.com/gke-accelerator: nvidia-l4")),
             "gpu-name: l4 in place");
  CHECK(fix_of(pool + selecting("nvidia.com/gpu.product: NVIDIA-L400")) ==
        "remove the pod's rule nvidia.com/gpu.product In [NVIDIA-L400] (for g6.xlarge)");
  CHECK(
      fix_of(gpu_pool() + selecting("nvidia.com/gpu.product: NVIDIA-L4")) ==
      "select karpenter.k8s.aws/instance-gpu-name: l4 in place of nvidia.com/gpu.product and in pool \"gpu\" "
      "require karpenter.k8s.aws/instance-family In [g5, g6] (for g6.xlarge)");
  const JobText either{
      .pod = cat(tolerant, ", affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: ",
                 "{nodeSelectorTerms: [{matchExpressions: [",
                 rule_in("nvidia.com/gpu.product", "NVIDIA-A10G, NVIDIA-L4"), "]}]}}}")};
  CHECK_SAYS(fix_of(pool + either.text()),
             "select karpenter.k8s.aws/instance-gpu-name In [a10g, l4] in place");

  CHECK_SAYS(fix_of(pool + selecting("team: ml")), "add the label team: ml");
  CHECK_SAYS(fix_of(PoolText{.labels = "k8s.amazonaws.com/accelerator: a10g"}.text() +
                    selecting("k8s.amazonaws.com/accelerator: nvidia-a10g")),
             "select k8s.amazonaws.com/accelerator: a10g");
}

TEST_CASE("hugepages are set up at boot, so their lack is no error and excuses none") {
  const Finding found =
      only(gpu_pool() + JobText{.limits = "nvidia.com/gpu: 1, memory: 1Gi, hugepages-2Mi: 5Gi"}.text(),
           "fits-no-pool");
  CHECK(found.severity == Severity::warning);
  CHECK_SAYS(found.message, "needs 5Gi hugepages-2Mi, but new nodes are taken to have none");
  CHECK(found.fix ==
        "see that the nodes set up hugepages-2Mi at boot and a NodeOverlay declares them (for g5.xlarge)");

  const std::string daemon = manifest("apps/v1", "DaemonSet", "d",
                                      JobText{.limits = "memory: 1Gi, hugepages-2Mi: 1Gi"}.pod_template());
  CHECK(verdict(gpu_pool() + daemon + JobText{}.text(), "fits-no-pool") == "warning");

  const Finding large =
      only(gpu_pool() + JobText{.limits = "memory: 9000Gi, hugepages-2Mi: 5Gi"}.text(), "fits-no-pool");
  CHECK(large.severity == Severity::error);
  CHECK_SAYS(large.message, "needs 9000Gi memory");
}

TEST_CASE("an existing node with room is a fit, and those without are counted") {
  const std::string job = JobText{.limits = "nvidia.com/gpu: 2"}.text();
  CHECK(verdict(cpu_pool() + node("a", 2) + job, "fits-no-pool") == "none");
  CHECK_SAYS(only(cpu_pool() + node("a", 1) + node("b", 0) + job, "fits-no-pool").message,
             "0 of 2 existing nodes can take it (2 with at most 1 nvidia.com/gpu free of the 2 needed)");
}

TEST_CASE("a missing toleration is a warning only where an admission plugin could add it") {
  const std::string bare = JobText{.pod = ""}.text();
  CHECK(verdict(gpu_pool() + bare, "missing-toleration") == "warning");
  CHECK(errors_of(gpu_pool() + bare) == "none");
  CHECK(verdict(gpu_pool() + JobText{}.text(), "missing-toleration") == "none");
  CHECK(verdict(bare, "missing-toleration") == "none");
  const Finding other = only(
      PoolText{.node = "taints: [{key: team, value: ml, effect: NoSchedule}]"}.text() + bare, "fits-no-pool");
  CHECK(other.severity == Severity::error);
  CHECK_SAYS(other.fix, "tolerate team=ml:NoSchedule");
}

TEST_CASE("a mistyped label is named with what was meant") {
  const auto says = [](std::string_view selector) {
    const Finding found = only(gpu_pool() + selecting(selector), "mistyped-label");
    return cat(severity_of(found), ' ', found.fix);
  };
  CHECK(says("karpenter.k8s.aws/instance-famly: g5") == R"(error write "karpenter.k8s.aws/instance-family")");
  CHECK(says("karpenter.sh/instance-family: g5") == R"(error write "karpenter.k8s.aws/instance-family")");
  CHECK(says("node.kubernetes.io/instance-type: g5.xlarg") == R"(error write "g5.xlarge")");
  CHECK(says("karpenter.k8s.aws/instance-family: g5.xlarge") == R"(error write "g5")");
  CHECK(says("karpenter.k8s.aws/instance-gpu-name: A10G") == R"(error write "a10g")");
  CHECK(says("karpenter.sh/capacity-type: ON_DEMAND") == R"(error write "on-demand")");
  CHECK(says("kubernetes.io/arch: x86_64") == R"(error write "amd64")");
  CHECK(says("node.kubernetes.io/instance_type: g5.xlarge") ==
        R"(warning write "node.kubernetes.io/instance-type")");
  // One finding is enough for one mistake.
  CHECK(errors_of(gpu_pool() + selecting("kubernetes.io/arch: x86_64")) == "mistyped-label");
}

TEST_CASE("labels that are merely unfamiliar are not mistyped") {
  for (const char* selector :
       {"beta.kubernetes.io/arch: amd64", "team: ml", "kubernetes.io/os: windows",
        "kubernetes.io/arch: s390x", "karpenter.sh/capacity-type: reserved", "example.com/zone: a",
        "nvidia.com/gpu.count: '8'", "node.kubernetes.io/instance-type: p99.48xlarge",
        "karpenter.k8s.aws/instance-family: g5-next"}) {
    CAPTURE(selector);
    CHECK(verdict(gpu_pool() + selecting(selector), "mistyped-label") == "none");
  }
}

TEST_CASE("in a pool, a mistyped value is an error only if it leaves no other") {
  const auto pool = [](std::string_view types) {
    return PoolText{.requirements = rule_in(instance_type, types)}.text();
  };
  CHECK(errors_of(pool("g5.xlarg")) == "mistyped-label");
  CHECK(verdict(pool("g5.xlarg, g5.2xlarge"), "mistyped-label") == "warning");
  CHECK(verdict(PoolText{.requirements = rule_in("kubernetes.io/instance-type", "g5.xlarge")}.text(),
                "mistyped-label") == "warning");
  // AWS may sell what the catalog lacks.
  CHECK(verdict(pool("g5.3xlarge"), "not-in-catalog") == "warning");
  CHECK(verdict(pool("zz999.xlarge, g5.xlarge"), "not-in-catalog") == "note");
  CHECK(errors_of(pool("g5.3xlarge") + JobText{}.text()) == "none");
  CHECK(verdict(pool("g5.xlarge"), "not-in-catalog") == "none");
}

TEST_CASE("memory in thousandths of a byte, or in bytes") {
  const auto job = [](std::string_view resources) {
    return manifest("v1", "Pod", "p", cat("containers: [{name: a, resources: {", resources, "}}]"));
  };
  CHECK(only(job("requests: {memory: 100m}"), "tiny-quantity").fix == R"(write "100Mi")");
  CHECK(verdict(job("requests: {memory: 512}"), "tiny-quantity") == "warning");
  CHECK(verdict(job("limits: {memory: 100m}"), "tiny-quantity") == "error");
  // The API server prints 0.1Gi as 107374182400m.
  for (const char* memory : {"107374182400m", "100M", "0", "134217728"})
    CHECK(verdict(job(cat("requests: {cpu: 100m, memory: ", memory, '}')), "tiny-quantity") == "none");
}

TEST_CASE("a removed API is a warning, since the cluster may be old") {
  const Finding found =
      only(manifest("karpenter.sh/v1beta1", "NodePool", "x", "template: {spec: {}}"), "removed-api");
  CHECK(found.severity == Severity::warning);
  CHECK_SAYS(found.fix, "karpenter.sh/v1");
  CHECK(verdict(gpu_pool(), "removed-api") == "none");
}

}  // namespace
}  // namespace poolwright::test
