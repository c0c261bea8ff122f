// Groups, shared GPUs, TPUs and each cloud's own labels and taints, at list prices.
#include "support/clouds.hpp"

namespace poolwright {
namespace {

using namespace test;
using namespace test::clouds;

constexpr const char* tpu = "google.com/tpu";
constexpr const char* gke_gpu = "cloud.google.com/gke-accelerator";
constexpr const char* topology = "cloud.google.com/gke-tpu-topology";

bool mentions(const std::string& text, std::string_view words) {
  return text.find(words) != std::string::npos;
}

NodePool n1_group(const char* machine, const char* model, std::int64_t gpus, std::int64_t least) {
  return pool_of(NodeGroup{.name = "gpu",
                           .instance_types = {machine},
                           .min_nodes = least,
                           .max_nodes = 5,
                           .accelerator = model,
                           .accelerator_count = gpus});
}

TEST_CASE("a GKE pool with attached GPUs costs its machine and its GPUs, from its minimum to its maximum") {
  Scenario scenario{catalog("gcp", {"n1-standard-4"}),
                    {n1_group("n1-standard-4", "nvidia-tesla-v100", 2, 1)}};
  const double node = 0.19 + 2 * 2.48;
  Plan found = verified(scenario);
  CHECK(bought(found) == "1 n1-standard-4+2xV100");
  CHECK(found.idle_per_hour.dollars() == doctest::Approx(node).epsilon(1e-4));
  found.nodes.clear();
  found.cost_per_hour = found.lower_bound = {};
  CHECK(mentions(join(verify(scenario, found).faults), "lacks 1 node"));

  scenario.workloads = {asking("train", 3, {{gpu, "1"}})};
  CHECK(verified(scenario).cost_per_hour.dollars() == doctest::Approx(2 * node).epsilon(1e-4));
  scenario.workloads[0].replicas = 11;
  CHECK(bought(verified(scenario)) == "5 n1-standard-4+2xV100");
  CHECK(mentions(why_unplaced(scenario), "its limit on nodes is 5, the plan uses 5"));
}

TEST_CASE("a retired or unpriced type is never bought, until an override prices the second") {
  Scenario scenario{catalog("gcp", {"n1-standard-8", "a3-ultragpu-8g"}),
                    {n1_group("n1-standard-8", "nvidia-tesla-k80", 1, 1)},
                    {asking("train", 1, {{gpu, "1"}})}};
  CHECK(mentions(why_unplaced(scenario), "the K80 was retired"));
  scenario.pools = {group("old", "p3.2xlarge", 0, 1)};
  CHECK(mentions(why_unplaced(scenario), "the catalog has no p3.2xlarge"));
  scenario.pools = {group("h200", "a3-ultragpu-8g", 0, 1)};
  CHECK(mentions(why_unplaced(scenario), "a3-ultragpu-8g has no known price"));
  scenario.overrides = {{.accelerators = {"H200"}, .price_per_hour = Money{80'000'000}}};
  CHECK(verified(scenario).cost_per_hour.dollars() == 80);
}

TEST_CASE("GKE taints GPU pools once it has another, and lets GPU pods through") {
  Scenario scenario{catalog("gcp", {"g2-standard-8", "e2-standard-2"}),
                    {group("gpu", "g2-standard-8", 0, 5)},
                    {asking("train", 1, {{gpu, "1"}}), pods("web", 1, 1)}};
  CHECK(bought(verified(scenario)) == "1 g2-standard-8");
  scenario.pools.push_back(group("cpu", "e2-standard-2", 0, 5));
  CHECK(bought(verified(scenario)) == "1 e2-standard-2, 1 g2-standard-8");
  scenario.workloads[1] = pods("web", 1, 4);
  CHECK(mentions(why_unplaced(scenario), "toleration for the taint nvidia.com/gpu=present:NoSchedule"));
}

TEST_CASE("a group's nodes have their cloud's labels, and not Karpenter's") {
  const auto placed = [](const char* cloud, const char* type, bool spot, Labels selector,
                         bool tolerant = true) {
    Scenario scenario{catalog(cloud, {type}), {pool_of(NodeGroup{"mine", {type}, 0, 1, spot})}};
    scenario.workloads = {pods("web", 1, 1, std::move(selector))};
    if (tolerant) scenario.workloads[0].pod.tolerations.emplace_back();
    return why_unplaced(scenario);
  };
  CHECK(placed("aws", "m5.large", true,
               {{"eks.amazonaws.com/nodegroup", "mine"}, {"eks.amazonaws.com/capacityType", "SPOT"}}) ==
        "placed");
  CHECK(mentions(placed("aws", "m5.large", false, {{capacity_type, "on-demand"}}), "only Karpenter's nodes"));
  CHECK(placed("gcp", "e2-standard-4", true,
               {{"cloud.google.com/gke-nodepool", "mine"}, {"cloud.google.com/gke-spot", "true"}}) ==
        "placed");
  CHECK(placed("gcp", "e2-standard-4", false, {{"cloud.google.com/gke-spot", "true"}}) != "placed");
  CHECK(placed("gcp", "t2a-standard-4", false, {}, false) != "placed");
  CHECK(placed("gcp", "t2a-standard-4", false, {{"kubernetes.io/arch", "arm64"}}, false) == "placed");
  CHECK(placed("azure", "Standard_D4s_v5", true, {{"agentpool", "mine"}}) == "placed");
  CHECK(mentions(placed("azure", "Standard_D4s_v5", true, {}, false), "scalesetpriority=spot:NoSchedule"));
}

TEST_CASE("a time-sliced GPU holds four pods, for which Karpenter launches four nodes unless it is told") {
  // kubernetes-sigs/karpenter 729.
  Scenario scenario{catalog("aws", {"g5.xlarge"}), {on_demand_pool()}, {asking("infer", 4, {{gpu, "1"}})}};
  scenario.pools[0].gpu_sharing = {.strategy = GpuSharing::Strategy::time_slicing, .replicas = 4};
  CHECK(bought(verified(scenario)) == "1 g5.xlarge");
  CHECK(verified(scenario).baselines.karpenter.nodes.at(0).count == 4);
  scenario.overrides = {{.allocatable = {{gpu, 4}}}};
  CHECK(verified(scenario).baselines.karpenter.nodes.at(0).count == 4);
  scenario.overrides.clear();
  scenario.overlays = {{.name = "sliced", .capacity = {{gpu, 4}}}};
  CHECK(verified(scenario).baselines.karpenter.nodes.at(0).count == 1);

  scenario.overlays.clear();
  scenario.workloads = {asking("wide", 1, {{gpu, "2"}})};
  CHECK(why_unplaced(scenario) == "placed");
  scenario.pools[0].gpu_sharing.one_per_pod = true;
  CHECK(mentions(why_unplaced(scenario), "only one share"));
  scenario.pools[0].gpu_sharing.renamed = true;
  scenario.workloads = {asking("whole", 1, {{gpu, "1"}}),
                        asking("shared", 5, {{"nvidia.com/gpu.shared", "1"}})};
  CHECK(bought(verified(scenario)) == "2 g5.xlarge");
  CHECK(verified(scenario).unplaced.at(0).workload == "whole");
}

TEST_CASE("MIG instances follow the GPU's own profiles") {
  Scenario scenario{catalog("aws", {"p4d.", "p4de.", "g5.xlarge"}),
                    {on_demand_pool()},
                    {asking("small", 56, {{gpu, "1"}})}};
  GpuSharing& sharing = scenario.pools[0].gpu_sharing;
  sharing.mig = {{"1g.5gb", 0}};  // 7 on each of eight 40 GB A100s.
  CHECK(bought(verified(scenario)) == "1 p4d.24xlarge");
  sharing.mig = {{"1g.10gb", 0}};  // Only 4 on those, but 7 on the 80 GB ones.
  CHECK(bought(verified(scenario)) == "1 p4de.24xlarge");
  sharing = {.mig = {{"1g.10gb", 3}, {"3g.40gb", 1}}, .mig_mixed = true};
  CHECK(why_unplaced(scenario) != "placed");
  scenario.workloads = {asking("a", 24, {{"nvidia.com/mig-1g.10gb", "1"}}),
                        asking("b", 9, {{"nvidia.com/mig-3g.40gb", "1"}})};
  CHECK(bought(verified(scenario)) == "2 p4de.24xlarge");
  sharing.mig = {{"1g.10gb", 5}, {"3g.40gb", 1}};  // 8 of 7 parts of its compute.
  CHECK(mentions(why_unplaced(scenario), "cannot be cut"));
  sharing.mig = {{"1g.10gb", 1}, {"3g.40gb", 2}};  // 90 of its 80 GB.
  CHECK(mentions(why_unplaced(scenario), "cannot be cut"));
}

TEST_CASE("a TPU slice is bought whole, and each pod takes a node of it") {
  Scenario scenario{
      catalog("gcp", {"ct6e-"}), {}, {asking("jax", 5, {{tpu, "4"}, {"cpu", "2"}}, {{topology, "4x4"}})}};
  scenario.workloads[0].pod.host_ports = {{8471}};
  Plan found = verified(scenario);
  CHECK(bought(found) == "8 ct6e-standard-4t+4x4");  // 32 chips at $2.70.
  CHECK(found.cost_per_hour.dollars() == doctest::Approx(86.4));
  CHECK(found.optimal);
  CHECK(found.baselines.karpenter.cost_per_hour == found.cost_per_hour);
  REQUIRE(found.nodes.size() == 2);
  CHECK(found.nodes[0].count == 5);
  CHECK(found.nodes[1].pods.empty());
  found.nodes.pop_back();
  found.cost_per_hour = found.lower_bound = {54'000'000};
  CHECK(mentions(join(verify(scenario, found).faults), "come in slices of 4"));

  scenario.workloads[0].pod.requests[tpu] = 2;
  CHECK(mentions(why_unplaced(scenario), "must take all 4 chips"));
  scenario.workloads[0].pod.requests[tpu] = 8;
  CHECK(mentions(why_unplaced(scenario), "at most 4"));
}

TEST_CASE("auto-provisioning keeps to the cluster's limits, which count the manual pools too") {
  const Scenario scenario{
      catalog("gcp", {"g2-standard-4", "n1-standard-2"}),
      {pool_of(AutoProvisioning{.limits = {{"nvidia-l4", 3}}}), group("manual", "g2-standard-4", 1, 1)},
      {asking("l4", 4, {{gpu, "1"}}), asking("t4", 1, {{gpu, "1"}}, {{gke_gpu, "nvidia-tesla-t4"}})}};
  const Plan found = verified(scenario);
  CHECK(bought(found) == "3 g2-standard-4");
  REQUIRE(found.unplaced.size() == 2);
  CHECK(mentions(found.unplaced[0].reason, "the limit of the cluster on nvidia-l4 is 3, the plan uses 3"));
}

TEST_CASE("auto-provisioning gives spot, shared GPUs and a team's own nodes only to pods that ask") {
  Scenario scenario{catalog("gcp", {"g2-standard-4"}), {pool_of(AutoProvisioning{.limits = {{"L4", 100}}})}};
  std::erase_if(scenario.catalog.types,
                [](const InstanceType& type) { return type.name != "g2-standard-4"; });
  const Labels sliced = {{"cloud.google.com/gke-gpu-sharing-strategy", "time-sharing"},
                         {"cloud.google.com/gke-max-shared-clients-per-gpu", "3"}};
  scenario.workloads = {asking("whole", 2, {{gpu, "1"}}), asking("sliced", 4, {{gpu, "1"}}, sliced),
                        asking("spot", 1, {{gpu, "1"}}, {{"cloud.google.com/gke-spot", "true"}})};
  CHECK(bought(verified(scenario)) == "4 g2-standard-4, 1 g2-standard-4 spot");

  scenario.workloads = {asking("steady", 1, {{gpu, "1"}})};
  scenario.workloads[0].pod.tolerations = {{"cloud.google.com/gke-spot", "false"}};
  CHECK(bought(verified(scenario)) == "1 g2-standard-4");

  scenario.workloads = {asking("ours", 1, {{gpu, "1"}}, {{"team", "vision"}})};
  CHECK(why_unplaced(scenario) != "placed");
  scenario.workloads[0].pod.tolerations = {{"team", "vision"}};
  CHECK(verified(scenario).nodes.at(0).labels == Labels{{"team", "vision"}});
}

TEST_CASE("a GKE node is priced with the GPUs that its labels say are attached") {
  Scenario scenario{catalog("gcp", {"n1-standard-4"})};
  const Resources size = resources({{gpu, "2"}, {"pods", "110"}});
  scenario.nodes = {{"a", {{instance_type, "n1-standard-4"}, {gke_gpu, "nvidia-tesla-t4"}}, {}, size, size}};
  const auto cluster = [&] { return verified(scenario).cluster.value_or(RunningCluster()); };
  CHECK(cluster().cost_per_hour.dollars() == doctest::Approx(0.89).epsilon(1e-4));
  scenario.nodes[0].labels[gke_gpu] = "nvidia-novel";
  CHECK(cluster().unpriced_nodes.size() == 1);
}

TEST_CASE("any of a group's types makes up its minimum") {
  Scenario scenario{catalog("aws", {"g5.xlarge", "g5.4xlarge"}),
                    {pool_of(NodeGroup{"gpu", {"g5.xlarge", "g5.4xlarge"}, 2, 2})},
                    {asking("large", 1, {{"cpu", "12"}})}};
  CHECK(bought(verified(scenario)) == "1 g5.4xlarge, 1 g5.xlarge");
  scenario.workloads[0].replicas = 2;
  CHECK(bought(verified(scenario)) == "2 g5.4xlarge");

  // Running, with a minimum of one: the idle small node can go, whichever comes first by name.
  scenario.pools[0].min_nodes = scenario.workloads[0].replicas = 1;
  const auto node = [](const char* name, const char* type, const char* cpus) {
    const Resources size = resources({{"cpu", cpus}, {"pods", "58"}});
    return ClusterNode{name, {{instance_type, type}, {"eks.amazonaws.com/nodegroup", "gpu"}}, {}, size, size};
  };
  for (const char* idle : {"a", "c"}) {
    scenario.nodes = {node(idle, "g5.xlarge", "3"), node("b", "g5.4xlarge", "15")};
    scenario.workloads[0].running = {{"b", 1}};
    CHECK(verified(scenario).cluster.value_or(RunningCluster()).repacked->cost_per_hour.micros == 1'624'000);
  }
}

TEST_CASE("a group that can only use a reservation has the first call on it") {
  Scenario scenario{catalog("aws", {"g5.xlarge"}), {group("a", "g5.xlarge", 1, 1)}};
  scenario.pools.push_back(pool_of(NodeGroup{
      .name = "b", .instance_types = {"g5.xlarge"}, .min_nodes = 1, .max_nodes = 2, .reservation = "one"}));
  scenario.reservations = {{"one", "g5.xlarge", "", 1}};
  CHECK(bought(verified(scenario)) == "1 g5.xlarge, 1 g5.xlarge reserved");
  scenario.pools[1].min_nodes = 2;
  CHECK(says(verified(scenario).basis, "1 of its minimum of 2 nodes cannot be bought"));
}

TEST_CASE("a reservation outlasts a type's stock, but not its zones or a pool that is ruled out") {
  Scenario scenario{
      catalog("aws", {"g5.xlarge", "i3.large"}), {on_demand_pool()}, {asking("train", 1, {{gpu, "1"}})}};
  scenario.reservations = {{"one", "g5.xlarge", "", 1}};
  scenario.overrides = {{.instance_types = {"g5.*"}, .unavailable = true}};
  CHECK(why_unplaced(scenario) == "placed");
  scenario.overrides = {{.pools = {"pool"}, .unavailable = true}};
  CHECK(why_unplaced(scenario) != "placed");
  scenario.overrides.clear();
  scenario.pools[0].requirements.push_back(one_of(zone, {"us-east-1e"}));
  CHECK(why_unplaced(scenario) != "placed");
}

TEST_CASE("gangs share no TPU slice, and a repacking gives up no part of one") {
  Scenario scenario{catalog("gcp", {"ct6e-"})};
  for (const auto& [name, count] : {std::pair("a", 3), {"b", 3}, {"c", 2}})
    scenario.workloads.push_back(asking(name, count, {{tpu, "4"}}, {{topology, "4x4"}}));
  const Plan shared = verified(scenario);
  CHECK(bought(shared) == "8 ct6e-standard-4t+4x4");
  scenario.gangs = {{"a", {"a"}}, {"b", {"b"}}, {"c", {"c"}}};
  Plan found = verified(scenario);
  CHECK(bought(found) == "12 ct6e-standard-4t+4x4");
  CHECK(found.optimal);
  std::erase_if(found.nodes, [](const Purchase& node) { return node.pods.empty(); });
  CHECK(mentions(join(verify(scenario, found).faults), "come in slices of 4"));

  scenario = {catalog("gcp", {"ct6e-"}), {}, {asking("one", 1, {{tpu, "4"}})}};
  const Resources size = resources({{tpu, "4"}, {"pods", "110"}});
  for (const char* name : {"a", "b", "c", "d"})
    scenario.nodes.push_back(
        {name, {{instance_type, "ct6e-standard-4t"}, {topology, "4x4"}}, {}, size, size});
  scenario.workloads[0].running = {{"a", 1}};
  CHECK(verified(scenario).cluster.value_or(RunningCluster()).repacked->cost_per_hour.dollars() ==
        doctest::Approx(43.2));
}

TEST_CASE("a repacking keeps a running pod on its GPU model") {
  Scenario scenario{catalog("aws", {"g4dn.xlarge", "g5."}), {}, {asking("train", 1, {{gpu, "1"}})}};
  const Resources size = resources({{gpu, "4"}, {"pods", "110"}});
  scenario.nodes = {{"a", {{instance_type, "g5.12xlarge"}}, {}, size, size}};
  scenario.workloads[0].running = {{"a", 1}};
  CHECK(bought(*verified(scenario).cluster.value_or(RunningCluster()).repacked) == "1 g5.xlarge");
}

TEST_CASE("Arm nodes and parts of GPUs go only to pods that select them") {
  Scenario scenario{catalog("aws", {"c7g.large", "c7i.large"}),
                    {},
                    {pods("x86", 1, 1), pods("arm", 1, 1, {{"kubernetes.io/arch", "arm64"}})}};
  CHECK(bought(verified(scenario)) == "1 c7g.large, 1 c7i.large");
  scenario = {catalog("azure", {"Standard_NV6ads", "Standard_NV36ads"}),
              {on_demand_pool()},
              {asking("train", 1, {{gpu, "1"}})}};
  CHECK(bought(verified(scenario)) == "1 Standard_NV36ads_A10_v5");
  scenario.pools = {group("sixths", "Standard_NV6ads_A10_v5", 0, 1)};
  CHECK(bought(verified(scenario)) == "1 Standard_NV6ads_A10_v5");
}

TEST_CASE("a gang keeps to one size of A100") {
  Scenario scenario{catalog("aws", {"p4d"}),
                    {group("a", "p4d.24xlarge", 0, 1), group("b", "p4de.24xlarge", 0, 1)},
                    {asking("train", 2, {{gpu, "8"}})}};
  CHECK(why_unplaced(scenario) == "placed");
  scenario.gangs = {{"train", {"train"}}};
  CHECK(why_unplaced(scenario) != "placed");
}

Scenario on_three_clouds(const char* family) {
  Scenario scenario{catalog("aws", {"g4dn.xlarge", "g5.xlarge", "p4de."}),
                    {on_demand_pool()},
                    {asking("train", 2, {{gpu, "1"}})}};
  scenario.pools[0].requirements.push_back(one_of("karpenter.k8s.aws/instance-family", {family}));
  scenario.other_catalogs = {
      catalog("gcp", {"n1-standard-4", "g2-standard-4", "a2-"}),
      catalog("azure", {"Standard_NC4as_T4", "Standard_NC24ads", "Standard_NV6ads", "Standard_NV36ads"})};
  return scenario;
}

std::string by_cloud(const Plan& plan) {
  std::string text;
  for (const CloudPlan& cloud : plan.clouds) text += cat(text.empty() ? "" : "; ", bought(*cloud.plan));
  return text;
}

TEST_CASE("clouds are compared on the same GPU model, unless a swap is allowed") {
  CHECK(by_cloud(verified(on_three_clouds("g4dn"))) ==
        "2 g4dn.xlarge; 1 n1-standard-4+2xT4; 2 Standard_NC4as_T4_v3");
  const Plan eighty = verified(on_three_clouds("p4de"));  // Not GCP's cheaper 40 GB A100, at $3.67.
  CHECK(eighty.clouds.at(1).plan->cost_per_hour.dollars() == doctest::Approx(2 * 5.0688));
  CHECK(bought(*eighty.clouds.at(2).plan) == "2 Standard_NC24ads_A100_v4");

  const Plan same = verified(on_three_clouds("g5"));  // Only AWS has the A10G.
  CHECK(by_cloud(same) == "2 g5.xlarge; ; ");
  CHECK(same.clouds[1].plan->unplaced.at(0).count == 2);
  const Plan swapped = read_plan({"plan", to_json(verified(on_three_clouds("g5"), {.swap_gpus = true}))});
  CHECK(by_cloud(swapped) == "2 g5.xlarge; 2 g2-standard-4; 2 Standard_NV36ads_A10_v5");  // Each has 24 GB.
  CHECK(swapped.clouds[0].swaps.empty());
  CHECK(swapped.clouds[1].swaps.at(0).after == std::vector<std::string>{"L4"});
}

TEST_CASE("a comparison keeps an unplaced pod to its pool's model, and one on demand off spot") {
  Scenario scenario = on_three_clouds("p4de");
  scenario.pools[0].limits[gpu] = 0;
  CHECK(verified(scenario).clouds.at(2).plan->nodes.at(0).accelerator == "A100-80GB");

  scenario = on_three_clouds("g4dn");
  scenario.pools.clear();
  scenario.spot = Spot::allowed;
  scenario.workloads[0].pod.node_selector["eks.amazonaws.com/capacityType"] = "ON_DEMAND";
  CHECK_FALSE(mentions(by_cloud(verified(scenario)), "spot"));
  scenario.workloads[0].pod.node_selector.clear();
  CHECK(mentions(by_cloud(verified(scenario)), "spot"));
}

TEST_CASE("a comparison keeps no room for the DaemonSet of another pool") {
  Scenario scenario = on_three_clouds("g4dn");
  scenario.daemon_sets = {{"ceph", {resources({{"cpu", "100"}}), {{"role", "storage"}}}}};
  const Plan found = verified(scenario);
  CHECK(found.clouds.at(0).plan->cost_per_hour == found.cost_per_hour);
  CHECK(says(found.clouds[0].plan->basis, "No room is kept for ceph"));
}

TEST_CASE("a comparison keeps the models that a pod lists, and drops its pool's labels") {
  Scenario scenario = on_three_clouds("g5");
  scenario.pools[0].labels["team"] = "vision";
  PodSpec& pod = scenario.workloads[0].pod;
  pod.node_selector["team"] = "vision";
  pod.node_affinity = {{one_of("karpenter.k8s.aws/instance-gpu-name", {"a10g", "l4"})}};
  const Plan found = verified(scenario);
  CHECK(by_cloud(found) == "2 g5.xlarge; 2 g2-standard-4; ");
  CHECK(says(found.clouds[1].plan->basis, "rules on team are left out"));
}

}  // namespace
}  // namespace poolwright
