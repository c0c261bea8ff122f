// Our own manifests for pools, and the cloud that an input is taken to be for.
#include "catalog/home.hpp"
#include "support/pools.hpp"

namespace poolwright::test::groups {
namespace {

using objects::notes;
using objects::object;
using objects::refusal;

TEST_CASE("a NodeGroup is a pool of one shape, on demand, within its bounds") {
  const NodePool pool = only_pool(node_group("instanceType: g5.xlarge, minNodes: 1, maxNodes: 5"));
  CHECK(rules_of(pool) == "instance-type In [g5.xlarge], capacity-type In [on-demand]");
  CHECK(pool.kind == PoolKind::managed_group);
  CHECK(pool.min_nodes == 1);
  CHECK(pool.limits == Resources{{"nodes", 5}});
  CHECK(pool.settings.auto_repair);
  CHECK(pool.settings.auto_upgrade);
  CHECK_FALSE(pool.node_class.disk_bytes);
}

TEST_CASE("every setting of a NodeGroup reaches its pool") {
  const NodePool pool = only_pool(node_group(
      "instanceTypes: [g5.xlarge, g6.xlarge], maxNodes: 5, spot: true, zones: us-east-1a, labels: {team: 7}, "
      "diskSize: 200Gi, maxPods: 32, kubelet: {systemReserved: {cpu: 100m}}, kubernetesVersion: "
      "v1.37.1-gke.5, "
      "imageStreaming: true, localSsd: yes, tags: {a: b}, autoRepair: false, autoUpgrade: false, "
      "selfManaged: true"));
  CHECK(rules_of(pool) ==
        "instance-type In [g5.xlarge, g6.xlarge], capacity-type In [spot], zone In [us-east-1a]");
  CHECK(pool.kind == PoolKind::self_managed_group);
  CHECK(pool.labels == Labels{{"team", "7"}});
  CHECK(pool.settings.tags == Labels{{"a", "b"}});
  CHECK_FALSE(pool.settings.auto_repair);
  CHECK_FALSE(pool.settings.auto_upgrade);
  const NodeClass& node_class = pool.node_class;
  CHECK(node_class.disk_bytes == 200 * gib);
  CHECK(node_class.max_pods == 32);
  CHECK(node_class.system_reserved == Resources{{"cpu", 100}});
  CHECK(node_class.kubernetes_minor == 37);
  CHECK(node_class.image_streaming);
  CHECK(node_class.instance_store_raid0);
}

TEST_CASE("an N1 group has just the GPUs that it names, and a TPU group just its topology") {
  const auto after_type = [](std::string_view spec) {
    return rules_of(only_pool(node_group(cat("maxNodes: 4, ", spec))), 2);
  };
  const std::string two = "accelerator In [V100], accelerator-count In [2]";
  CHECK(after_type("instanceType: n1-standard-4, accelerator: 'V100:2'") == two);
  CHECK(after_type("instanceType: n1-standard-4, accelerator: {type: V100, count: 2}") == two);
  CHECK(after_type("instanceType: n1-standard-4, accelerator: T4") ==
        "accelerator In [T4], accelerator-count In [1]");
  CHECK(after_type("instanceType: n1-standard-4") == "accelerator DoesNotExist");
  CHECK(after_type("instanceType: a2-highgpu-4g, accelerator: A100") == "accelerator In [A100]");
  CHECK(after_type("instanceType: ct5lp-hightpu-4t, tpuTopology: 4x4") == "gke-tpu-topology In [4x4]");
  CHECK(after_type("instanceType: ct5lp-hightpu-4t") == "hosts-per-slice In [1]");
}

TEST_CASE("a group's taints may be written in any of the usual ways") {
  for (const char* written :
       {"[{key: k, value: v, effect: NoExecute}]", "[{key: k, value: v, effect: NO_EXECUTE}]",
        "['k=v:NoExecute']", "{k: 'v:NoExecute'}"}) {
    CAPTURE(written);
    CHECK(taints_of(only_pool(node_group(cat("instanceType: m5.large, maxNodes: 1, taints: ", written)))) ==
          "k=v:NoExecute");
  }
}

TEST_CASE("a mistake in a NodeGroup is an error at its field") {
  const std::vector<std::pair<const char*, const char*>> cases = {
      {"maxnodes: 2", "unknown-field 1 spec.maxnodes"},
      {"minNodes: 3", "bad-value 1 spec.minNodes"},
      {"instanceTypes: [m5.large]", "bad-value 1 spec.instanceTypes"},
      {"instanceType: 'a, b'", "bad-value 1 spec.instanceType"},
      {"instanceType: n1-standard-4+2xV100", "bad-value 1 spec.instanceType"},
      {"accelerator: V1000", "bad-value 1 spec.accelerator"},
      {"accelerator: 'V100:two'", "bad-value 1 spec.accelerator"},
      {"tpuTopology: 16", "bad-value 1 spec.tpuTopology"},
      {"diskSize: 100", "bad-value 1 spec.diskSize"},
      {"kubernetesVersion: 1.3", "bad-value 1 spec.kubernetesVersion"},
      {"kubelet: {maxpods: 3}", "unknown-field 1 spec.kubelet.maxpods"},
      {"taints: ['k=v']", "bad-value 1 spec.taints[0]"},
      {"selfManaged: true", "bad-value 1 spec.selfManaged"},
      {"reservation: absent", "bad-value 1 spec.reservation"},
      {"gpuSharing: {timeSlicing: 1}", "bad-value 1 spec.gpuSharing.timeSlicing"},
      {"gpuSharing: {mps: 2, mig: 1g.5gb}", "bad-value 1 spec.gpuSharing.mps"},
      {"gpuSharing: {mig: 1g.11gb}", "bad-value 1 spec.gpuSharing.mig"},
      {"gpuSharing: {renamed: true}", "missing-field 1 spec.gpuSharing"}};
  for (const auto& one : cases) {
    CHECK(refusal(node_group(cat("instanceType: n1-standard-4, maxNodes: 2, ", one.first))) == one.second);
  }
  CHECK(refusal(node_group("instanceType: m5.large")) == "missing-field 1 spec.maxNodes");
}

TEST_CASE("a mistake in one of our manifests comes with what was meant") {
  const auto remedy = [](const std::string& text) {
    return faults_of([&] { read_text(text); }).at(0).remedy;
  };
  CHECK(remedy(node_group("instanceType: m5.large, maxNode: 2")) == R"(write "maxNodes")");
  CHECK(remedy(node_group("instanceType: m5.large, maxNodes: 2, accelerator: A100-8OGB")) ==
        R"(write "A100-80GB")");
  CHECK(remedy(object("poolwright/v1", "NodeGroup", "name: x", "maxNodes: 2")) == "indent it under `spec`");
  CHECK(remedy(object("poolwright/v1", "Override", "name: x")) == R"(write "Overrides")");
  CHECK(remedy(object("poolwright/v2", "Overrides", "name: x")) == R"(write "poolwright/v1")");
  CHECK(read_text(object("eks.services.k8s.aws/v1alpha1", "Nodegroup", "name: x")).not_modelled.size() == 1);
}

TEST_CASE("AutoProvisioning has limits on the whole cluster") {
  const auto provisioning = [](std::string_view limits) {
    return object("poolwright/v1", "AutoProvisioning", "name: nap",
                  cat("spec: {zones: [us-central1-a], diskSize: 50Gi, limits: {", limits, "}}"));
  };
  const NodePool pool = only_pool(provisioning("cpu: 64, memory: 256Gi, nvidia-tesla-t4: 4, L4: 0"));
  CHECK(pool.kind == PoolKind::auto_provisioned);
  CHECK(pool.cluster_limits ==
        Resources{{"cpu", 64'000}, {"memory", 256 * gib}, {"nvidia-tesla-t4", 4}, {"L4", 0}});
  CHECK(rules_of(pool) == "zone In [us-central1-a]");
  CHECK(pool.node_class.disk_bytes == 50 * gib);
  CHECK(refusal(provisioning("memory: 256")) == "bad-value 1 spec.limits.memory");
  CHECK(refusal(provisioning("cpus: 4")) == "unknown-field 1 spec.limits.cpus");
  CHECK(refusal(provisioning("nvidia.com/gpu: 4")) == "bad-value 1 spec.limits.nvidia.com/gpu");
}

TEST_CASE("a Karpenter pool on Azure or GCP takes its size from its node class") {
  const std::string azure = karpenter_pool("", "nodeClassRef: {kind: AKSNodeClass, name: c}");
  const std::string gcp = karpenter_pool("", "nodeClassRef: {kind: GCENodeClass, name: c}");
  const auto aks = [&](std::string_view spec) {
    return azure +
           object("karpenter.azure.com/v1beta1", "AKSNodeClass", "name: c", cat("spec: {", spec, '}'));
  };
  CHECK(only_pool(aks("")).node_class.disk_bytes == 128 * gib);
  CHECK(only_pool(aks("osDiskSizeGB: 64")).node_class.disk_bytes == 64 * gib);
  CHECK(only_pool(aks("maxPods: 30")).node_class.max_pods == 30);
  CHECK(notes(aks("kubelet: {cpuManagerPolicy: static}")) == "none");
  const NodeClass found = only_pool(gcp + object("karpenter.k8s.gcp/v1alpha1", "GCENodeClass", "name: c",
                                                 "spec: {disks: [{sizeGiB: 60, boot: true}, {sizeGiB: 500}], "
                                                 "kubeletConfiguration: {maxPods: 16}}"))
                              .node_class;
  CHECK(found.disk_bytes == 60 * gib);
  CHECK(found.max_pods == 16);
  CHECK(notes(gcp) == "spec.template.spec.nodeClassRef");
}

std::string home(const std::string& text) {
  const Home found = home_of(read_text(text));
  return cat(found.cloud ? to_string(*found.cloud) : "any", found.region.empty() ? "" : " ", found.region);
}

std::string pod_limited_to(std::string_view limits, std::string_view more = "") {
  return object("v1", "Pod", "name: p", objects::spec(limits, more));
}

TEST_CASE("pools tell the cloud and the region") {
  CHECK(home(node_group("instanceType: g5.xlarge, maxNodes: 1, zones: [eu-west-1b]")) == "aws eu-west-1");
  CHECK(home(node_group("instanceType: g2-standard-4, maxNodes: 1, zones: [europe-west4-a]")) ==
        "gcp europe-west4");
  CHECK(home(node_group("instanceType: Standard_NC4as_T4_v3, maxNodes: 1, zones: [eastus2-1]")) ==
        "azure eastus2");
  CHECK(home(karpenter_pool("", "nodeClassRef: {kind: AKSNodeClass, name: c}")) == "azure");
  CHECK(home(karpenter_pool(
            "", "requirements: [{key: karpenter.k8s.gcp/instance-family, operator: Exists}]")) == "gcp");
  CHECK(home(object("eksctl.io/v1alpha5", "ClusterConfig", "name: c, region: us-west-2",
                    "nodeGroups: [{name: a}]")) == "aws us-west-2");
}

TEST_CASE("pods tell the cloud only where pools, nodes and overrides do not") {
  const std::string tpu = pod_limited_to("google.com/tpu: 4");
  CHECK(home(pod_limited_to("nvidia.com/gpu: 1")) == "any");
  CHECK(home(tpu) == "gcp");
  CHECK(home(pod_limited_to("cpu: 1", "nodeSelector: {agentpool: gpu}")) == "azure");
  CHECK(home(karpenter_pool("", "")) == "aws");
  CHECK(home(tpu + karpenter_pool("", "")) == "gcp");
  CHECK(home(tpu + karpenter_pool("", "nodeClassRef: {kind: EC2NodeClass, name: absent}")) == "aws");
  CHECK(home(tpu + overrides("cloud: azure, rules: [{fee: 1}]")) == "azure");
  CHECK(home(tpu + object("v1", "Node",
                          "name: n1, labels: {kubernetes.azure.com/cluster: c, "
                          "topology.kubernetes.io/region: westeurope}",
                          "status: {allocatable: {cpu: 1, pods: 9}}")) == "azure westeurope");
}

}  // namespace
}  // namespace poolwright::test::groups
