// The rules on fit, spelling and limits, for groups and on each cloud.
#include "check/manifests.hpp"

namespace poolwright::test {
namespace {

constexpr const char* tainted = "taints: ['nvidia.com/gpu=present:NoSchedule']";

std::string t4_group(std::string_view more = "maxNodes: 4") {
  return group(
      cat("instanceType: n1-standard-8, accelerator: T4, autoUpgrade: false, ", tainted, ", ", more));
}

std::string gpu_job(std::string_view limits) { return JobText{.limits = cat(limits)}.text(); }

TEST_CASE("sound groups and their jobs have no findings on any cloud") {
  // GKE tolerates the GPU taint for the pod, and runs its own device plugin.
  const std::string plugin = manifest("apps/v1", "DaemonSet", "nvidia-device-plugin",
                                      JobText{.limits = "", .pod = "nodeSelector: {a: b}"}.pod_template());
  CHECK(rules_broken(t4_group() + plugin + JobText{.pod = ""}.text()) == "none");
  CHECK(rules_broken(group(cat("instanceType: Standard_NC4as_T4_v3, maxNodes: 4, ", tainted)) +
                     JobText{}.text()) == "none");
  CHECK(rules_broken(group(cat("instanceType: g5.xlarge, maxNodes: 4, ", tainted,
                               ", labels: {k8s.amazonaws.com/accelerator: a10g}")) +
                     JobText{}.text()) == "none");
}

TEST_CASE("a pool is judged only against its own cloud's catalog") {
  const std::string text = t4_group() + gpu_job("nvidia.com/gpu: 9");
  CHECK(errors_of(text) == "fits-no-pool");
  Scenario elsewhere = read_text(text);
  elsewhere.catalog = builtin_catalog("aws");
  CHECK(check(elsewhere).findings.empty());
}

TEST_CASE("a group is named as it is written, and so are its settings") {
  CHECK(only(t4_group() + gpu_job("nvidia.com/gpu: 2"), "fits-no-pool").fix ==
        "request at most 1 nvidia.com/gpu (for n1-standard-8+1xT4); or in pool \"gpu\" set instanceType: "
        "n1-standard-8, accelerator: T4:2 (for n1-standard-8+2xT4)");
  const std::string large = gpu_job("nvidia.com/gpu: 1, ephemeral-storage: 100Gi");
  // On EKS, a tenth of the disk and 1Gi are kept back: 113Gi leaves 100.7Gi.
  const Finding own = only(group("instanceType: g5.xlarge, maxNodes: 4") + large, "request-over-disk");
  CHECK(own.severity == Severity::error);
  CHECK_SAYS(own.fix, "set its diskSize to at least 113Gi");
  const std::string cluster = eksctl("managedNodeGroups: [{name: ng, instanceType: g5.xlarge, maxSize: 4}]");
  CHECK_SAYS(only(cluster + large, "request-over-disk").fix, "set its volumeSize to at least 113 ");
  CHECK(only(cluster, "untainted-gpu-pool").location.object == R"(eksctl group "ng")");
  CHECK(only(group("instanceType: g5.xlarge, maxNodes: 4"), "untainted-gpu-pool").location.object ==
        R"(NodeGroup "gpu")");
  CHECK_SAYS(only(eksctl("nodeGroups: [{name: ng, instanceType: p4d.24xlarge}]") +
                      gpu_job("nvidia.com/gpu: 8, vpc.amazonaws.com/efa: 4"),
                  "fits-no-pool")
                 .fix,
             "set efaEnabled: true");
  // One V100 goes with at most 12 vCPUs.
  CHECK(errors_of(group("instanceType: n1-standard-16, accelerator: V100, maxNodes: 1")) == "empty-pool");
}

TEST_CASE("a selector that the groups decide is an error, and one that they do not is a warning") {
  const auto fit = [](std::string_view selector) {
    return verdict(t4_group() + selecting(selector), "fits-no-pool");
  };
  CHECK(fit("cloud.google.com/gke-accelerator: nvidia-tesla-t4") == "none");
  CHECK(fit("cloud.google.com/gke-nodepool: gpu") == "none");
  CHECK(fit("cloud.google.com/gke-accelerator: nvidia-l4") == "error");
  CHECK(fit("cloud.google.com/gke-spot: 'true'") == "error");
  CHECK(fit("cloud.google.com/gke-nodepool: elsewhere") == "warning");
  CHECK(fit("cloud.google.com/gke-gpu-driver-version: latest") == "warning");
  const Finding found =
      only(group("instanceType: g5.xlarge, maxNodes: 4") + selecting("karpenter.k8s.aws/instance-family: g5"),
           "fits-no-pool");
  CHECK(found.severity == Severity::warning);
  CHECK_SAYS(found.message, "only Karpenter's nodes have that label");
}

TEST_CASE("a cloud's own taints count as a pool's do") {
  const std::string spot = group("instanceType: Standard_NC4as_T4_v3, maxNodes: 4, spot: true");
  CHECK_SAYS(only(spot + JobText{}.text(), "fits-no-pool").fix,
             "tolerate kubernetes.azure.com/scalesetpriority=spot:NoSchedule");
  CHECK(verdict(spot, "untainted-gpu-pool") == "none");
  const std::string plugin =
      manifest("apps/v1", "DaemonSet", "nvidia-device-plugin", JobText{.limits = ""}.pod_template());
  CHECK_SAYS(only(spot + plugin, "device-plugin-taint").fix, "scalesetpriority");
  CHECK(rules_broken(group("instanceType: ct5lp-hightpu-4t, maxNodes: 4")) == "none");
}

TEST_CASE("the labels of GKE, of AKS and our own are spelled as each has them") {
  const auto fix = [](const std::string& pool, std::string_view selector) {
    const std::vector<Finding> found = findings_of(pool + selecting(selector), "mistyped-label");
    return found.empty() ? "none" : found[0].fix;
  };
  const std::string gke = t4_group();
  CHECK(fix(gke, "cloud.google.com/gke-accelerator: nvidia-t4") == R"(write "nvidia-tesla-t4")");
  CHECK(fix(gke, "cloud.google.com/gke-acelerator: nvidia-l4") ==
        R"(write "cloud.google.com/gke-accelerator")");
  CHECK(fix(gke, "cloud.google.com/gke-gpu-sharing-strategy: time-slicing") == R"(write "time-sharing")");
  CHECK(fix(gke, "node.kubernetes.io/instance-type: n1-standrd-8") == R"(write "n1-standard-8")");
  CHECK(fix(gke, "poolwright/acelerator: T4") == R"(write "poolwright/accelerator")");
  CHECK(fix(gke, "poolwright/accelerator: TT4") == R"(write "T4")");
  for (const char* sound :
       {"poolwright/accelerator: nvidia-tesla-t4", "poolwright/accelerator: L40S",
        "node.kubernetes.io/instance-type: n1-standard-9", "cloud.google.com/gke-spot: 'true'",
        "cloud.google.com/gke-accelerator: nvidia-tesla-t4-vws"})
    CHECK(fix(gke, sound) == "none");
  const std::string aks = group("instanceType: Standard_NC4as_T4_v3, maxNodes: 4");
  CHECK(fix(aks, "node.kubernetes.io/instance-type: standard_nc4as_t4_v3") ==
        R"(write "Standard_NC4as_T4_v3")");
  CHECK(fix(aks, "kubernetes.azure.com/scalesetpriority: Spot") == R"(write "spot")");
  CHECK(fix(aks, "node.kubernetes.io/instance-type: Standard_NC4as_T4_v9") == "none");
  CHECK(rules_broken(group("instanceType: g2-standard-5, maxNodes: 1")) == "not-in-catalog");
}

TEST_CASE("a gang is held to a group's maximum, the cluster's limits and a reservation's count") {
  constexpr std::string_view rule = "limit-splits-gang";
  const std::string gang = JobText{.replicas = 5}.gang();
  const Finding most = only(t4_group() + gang, rule);
  CHECK_SAYS(most.message, R"(pool "gpu" is limited to 4 nodes, which holds at most 4 of the 5 pods)");
  CHECK(most.fix == "raise the group's maxNodes, or run fewer pods");
  CHECK(verdict(t4_group("minNodes: 2, maxNodes: 5") + gang, rule) == "none");

  CHECK_SAYS(only(provisioning("L4: 2, T4: 2") + gang, rule).message, "at most 4 of the 5 pods");
  CHECK(verdict(provisioning("L4: 5") + gang, rule) == "none");
  // The limit is on the groups' nodes too.
  CHECK_SAYS(only(provisioning("T4: 3") + t4_group("maxNodes: 9") + gang, rule).message,
             "the cluster is limited to 3 T4, which holds at most 3");

  const std::string reserved = overriding("reservations: [{name: r, instanceType: g5.xlarge, count: 3}]");
  const auto pool = [](std::string_view capacity) {
    return PoolText{.requirements = cat(families("g5"), ", ", rule_in(capacity_type, capacity))}.text();
  };
  CHECK_SAYS(only(pool("reserved") + reserved + gang, rule).message,
             R"(reservation "r" is limited to 3 nodes)");
  CHECK(verdict(pool("reserved, on-demand") + reserved + gang, rule) == "none");
  CHECK(errors_of(pool("reserved") + reserved + gpu_job("nvidia.com/gpu: 4")) == "fits-no-pool");
  CHECK(errors_of(pool("reserved") + gpu_job("nvidia.com/gpu: 4")) == "none");
}

TEST_CASE("hugepages that an overlay declares are as real as any resource") {
  const std::string pool = PoolText{}.text() + manifest("karpenter.sh/v1alpha1", "NodeOverlay", "o",
                                                        cat("requirements: [", families("g5"),
                                                            "], capacity: {hugepages-2Mi: 4Gi}"));
  CHECK(verdict(pool + gpu_job("memory: 1Gi, hugepages-2Mi: 4Gi"), "fits-no-pool") == "none");
  const Finding found = only(pool + gpu_job("memory: 1Gi, hugepages-2Mi: 5Gi"), "fits-no-pool");
  CHECK(found.severity == Severity::error);
  CHECK_SAYS(found.fix, "request at most 4Gi hugepages-2Mi");
}

TEST_CASE("nodes that are paid for already make no near miss") {
  // The pods just miss the reserved g5.xlarge, of which there is one. The saving is that of list prices.
  const std::string text = PoolText{}.text() +
                           JobText{.replicas = 2, .limits = "nvidia.com/gpu: 1, cpu: 4"}.text() +
                           overriding("reservations: [{name: r, instanceType: g5.xlarge, count: 1}]");
  CHECK_SAYS(only(text, "near-miss").fix, "save $0.412 an hour");
}

TEST_CASE("an explanation tells apart the types of one machine, and says what is paid in any case") {
  const auto explained_with = [](const std::string& pools, const char* type) {
    return check(read_text(pools + JobText{}.text()), {.explain = "train", .instance_type = type})
        .explanations.at(0);
  };
  const auto why = [&](const std::string& pools, const char* type) {
    return explained_with(pools, type).instance_type.value_or(TypeVerdict());
  };
  const std::string two =
      t4_group() + group("instanceType: n1-standard-8, accelerator: 'T4:2', maxNodes: 1", "two");
  CHECK(why(two, "n1-standard-8+1xT4").kind == "chosen");
  CHECK(why(two, "n1-standard-8+2xT4").extra_cost_per_hour == Money{350'000});  // One more T4.
  CHECK_SAYS(why(two, "n1-standard-8+4xT4").reason, "but the type has 4");
  CHECK_SAYS(why(provisioning("K80: 1, T4: 1"), "n1-standard-8+1xK80").reason, "was retired");
  CHECK_SAYS(explained_with(t4_group("minNodes: 1, maxNodes: 2"), "").pools.at(0).reason,
             "paid whether it is used or not");
}

}  // namespace
}  // namespace poolwright::test
