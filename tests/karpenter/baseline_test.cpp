#include "support/scenarios.hpp"

namespace poolwright::test {
namespace {

/// `2 p/small, 1 p/big spot, 3 unplaced`.
std::string bought(const Scenario& scenario) {
  const Baseline baseline = plan(scenario).baselines.karpenter;
  std::vector<std::string> parts;
  parts.reserve(baseline.nodes.size());
  for (const NodeCount& one : baseline.nodes) {
    parts.push_back(cat(one.count, ' ', one.pool, '/', one.instance_type,
                        one.capacity_type == CapacityType::spot ? " spot" : ""));
  }
  if (baseline.unplaced > 0) parts.push_back(cat(baseline.unplaced, " unplaced"));
  return join(parts);
}

NodePool family(const char* name, const char* family_name) {
  return {name, {one_of("karpenter.k8s.aws/instance-family", {family_name})}};
}
NodePool only(const char* name, const char* type) { return {name, {one_of(instance_type, {type})}}; }

Workload gpu_pods(std::string name, std::int64_t count) {
  Workload workload = pods(std::move(name), count, 2);
  workload.pod.requests.insert({{"memory", 13 * gib}, {gpu, 1}});
  return workload;
}

Scenario on_aws(std::vector<NodePool> pools, std::vector<Workload> workloads) {
  for (NodePool& pool : pools) pool.requirements.push_back(one_of(capacity_type, {"on-demand"}));
  return {builtin_catalog("aws"), std::move(pools), std::move(workloads)};
}

/// `small` has 2 cores for $0.10, `medium` 4 for $0.30 and `big` 8 for $0.90.
Scenario simple(std::vector<Workload> workloads, std::vector<NodePool> pools = {{"p"}}) {
  return {{.types = {machine("small", 2, 10), machine("medium", 4, 30), machine("big", 8, 90)}},
          std::move(pools),
          std::move(workloads)};
}

void check_costs(const Scenario& scenario, std::int64_t karpenter_micros, std::int64_t optimum_micros) {
  const Plan result = plan(scenario);
  CHECK(result.baselines.karpenter.cost_per_hour.micros == karpenter_micros);
  CHECK(result.baselines.karpenter.unplaced == 0);
  CHECK(result.cost_per_hour.micros == optimum_micros);
  CHECK(result.optimal);
}

TEST_CASE("1-GPU pods that arrive together get one large node, where small ones cost less") {
  check_costs(on_aws({family("p", "g5")}, {gpu_pods("w", 2)}), 5'672'000, 2'012'000);
  check_costs(on_aws({family("p", "g4dn")}, {gpu_pods("w", 2)}), 3'912'000, 1'052'000);
  check_costs(on_aws({family("p", "g5")}, {gpu_pods("w", 5)}), 16'288'000, 5'030'000);
}

TEST_CASE("capping the GPU count at one makes Karpenter buy the optimum") {
  NodePool pool = family("p", "g5");
  pool.requirements.push_back(one_of("karpenter.k8s.aws/instance-gpu-count", {"1"}));
  check_costs(on_aws({pool}, {gpu_pods("w", 5)}), 5'030'000, 5'030'000);
}

TEST_CASE("two pods that just overflow a node get one of twice the size") {
  Scenario scenario = on_aws({family("p", "c6a")}, {pods("a", 1, 3), pods("b", 1, 1)});
  scenario.workloads[0].pod.requests["memory"] = 3 * gib;
  scenario.workloads[1].pod.requests["memory"] = gib;
  check_costs(scenario, 306'000, 229'500);
}

TEST_CASE("a claim outgrows the type that has a spot price") {
  Scenario scenario{
      {.types = {machine("xlarge", 4, 0), machine("2xlarge", 8, 0)}}, {{"p"}}, {pods("w", 2, 3)}};
  scenario.catalog.types[0].offerings = {{Money{153'000}}, {Money{60'000}, CapacityType::spot}};
  scenario.catalog.types[1].offerings = {{Money{306'000}}};
  check_costs(scenario, 306'000, 120'000);
}

TEST_CASE("pools are tried by weight, then by name from the last, and never by price") {
  Scenario scenario = on_aws({family("a", "g4dn"), family("b", "g5")}, {gpu_pods("w", 1)});
  check_costs(scenario, 1'006'000, 526'000);
  scenario.pools[0].weight = 1;
  CHECK(bought(scenario) == "1 a/g4dn.xlarge");
}

TEST_CASE("pods go largest first, each to the claim with fewest pods") {
  // Claims of 5 and 4 take a 1 each. Had the first taken both, the second would be a medium.
  CHECK(bought(simple({pods("a", 2, 1), pods("b", 1, 4), pods("c", 1, 5)})) == "2 p/big");
  // 7 and 1, then 3. In order of name, 1 and 3 would share a medium.
  Scenario scenario = simple({pods("a", 1, 1), pods("b", 1, 3), pods("c", 1, 7)});
  scenario.catalog.types.push_back(machine("three", 3, 20));
  CHECK(bought(scenario) == "1 p/big, 1 p/three");
}

TEST_CASE("a pod joins an open claim before a heavier pool is tried") {
  Scenario scenario =
      simple({pods("a", 1, 5), pods("b", 1, 1)}, {only("light", "big"), only("heavy", "small")});
  scenario.pools[1].weight = 50;
  CHECK(bought(scenario) == "1 light/big");
}

TEST_CASE("the heaviest preference binds until it cannot be met") {
  Scenario scenario = simple({pods("w", 1, 1)});
  auto& preferred = scenario.workloads[0].pod.preferred_node_affinity;
  preferred = {{10, {one_of(instance_type, {"medium"})}}, {20, {one_of(instance_type, {"big"})}}};
  check_costs(scenario, 900'000, 100'000);
  preferred[1].term = {one_of(instance_type, {"absent"})};
  CHECK(bought(scenario) == "1 p/medium");
  preferred.erase(preferred.begin());
  CHECK(bought(scenario) == "1 p/small");
}

TEST_CASE("required terms are tried in order, and given up before a preference is") {
  Scenario scenario = simple({pods("w", 1, 1)});
  PodSpec& pod = scenario.workloads[0].pod;
  pod.node_affinity = {{one_of(instance_type, {"big"})}, {one_of(instance_type, {"small", "medium"})}};
  CHECK(bought(scenario) == "1 p/big");
  pod.preferred_node_affinity = {{1, {one_of(instance_type, {"medium"})}}};
  CHECK(bought(scenario) == "1 p/medium");
}

TEST_CASE("a pool with a PreferNoSchedule taint is the last resort") {
  Scenario scenario = simple({pods("w", 1, 1)}, {only("a", "medium"), {"b"}});
  scenario.pools[1].taints = {{"t", "", Effect::prefer_no_schedule}};
  CHECK(bought(scenario) == "1 a/medium");
  scenario.workloads = {pods("w", 1, 5)};
  CHECK(bought(scenario) == "1 b/big");
}

TEST_CASE("a claim is charged against limits as its largest type, until the next pass") {
  // Each pod needs a value of its own for `slot`, and so a node of its own.
  Scenario scenario = on_aws({family("p", "g5")}, {});
  scenario.pools[0].requirements.push_back({"slot", Operator::exists});
  scenario.pools[0].limits = {{gpu, 8}};
  for (int i = 0; i < 8; ++i) {
    scenario.workloads.push_back(gpu_pods(cat('w', i), 1));
    scenario.workloads.back().pod.node_selector = {{"slot", cat(i)}};
  }
  // Passes open 1, 4 and 3 claims.
  CHECK(bought(scenario) == "8 p/g5.xlarge");
  // With another pool to fall back on, nothing waits for a second pass.
  scenario.pools.push_back(scenario.pools[0]);
  scenario.pools[1].name = "other";
  scenario.pools[1].limits.clear();
  CHECK(bought(scenario) == "7 other/g5.xlarge, 1 p/g5.xlarge");
  // Under a limit of 7, the first pass charges 4, 1, 1 and 1.
  scenario.pools[0].limits = {{gpu, 7}};
  CHECK(bought(scenario) == "4 other/g5.xlarge, 4 p/g5.xlarge");
}

TEST_CASE("pods beyond a limit stay unplaced") {
  Scenario scenario = simple({pods("w", 10, 2)});
  scenario.pools[0].limits = {{"cpu", 12'000}};
  CHECK(bought(scenario) == "1 p/big, 1 p/medium, 4 unplaced");
}

TEST_CASE("one pass overshoots a limit on nodes, unless it is zero") {
  Scenario scenario = simple({pods("w", 3, 8)});
  scenario.pools[0].limits = {{"nodes", 1}};
  CHECK(bought(scenario) == "3 p/big");
  scenario.pools[0].limits = {{"nodes", 0}};
  CHECK(bought(scenario) == "3 unplaced");
}

TEST_CASE("minValues stops a claim from growing past that many types") {
  Scenario scenario = simple({pods("w", 4, 2)}, {{"p", {{instance_type, Operator::exists, {}, 2}}}});
  CHECK(bought(scenario) == "2 p/medium");
  scenario.workloads = {pods("w", 1, 5)};
  CHECK(bought(scenario) == "1 unplaced");
}

TEST_CASE("minValues counts the types' own zones and capacity types, not those that a pod allows") {
  Scenario scenario =
      simple({pods("w", 1, 1, {{zone, "a"}, {capacity_type, "on-demand"}})},
             {{"p", {one_of(zone, {"a", "b"}, 2), one_of(capacity_type, {"spot", "on-demand"}, 2)}}});
  CHECK(bought(scenario) == "1 p/small");
  for (InstanceType& type : scenario.catalog.types) type.offerings[0].zone = "a";
  CHECK(bought(scenario) == "1 unplaced");
  scenario.catalog.types[2].offerings.push_back({Money{900'000}, CapacityType::on_demand, "b"});
  CHECK(bought(scenario) == "1 p/small");
}

TEST_CASE("metal and accelerator types launch only if nothing else can, or under minValues") {
  Scenario scenario = simple({pods("w", 1, 1)});
  scenario.catalog.types[0].allocatable[gpu] = 1;
  scenario.catalog.types[1].labels = {{"karpenter.k8s.aws/instance-size", "metal-24xl"}};
  CHECK(bought(scenario) == "1 p/big");
  scenario.pools[0].requirements = {one_of(instance_type, {"small", "medium"})};
  CHECK(bought(scenario) == "1 p/small");
  scenario.pools[0].requirements = {{instance_type, Operator::exists, {}, 1}};
  CHECK(bought(scenario) == "1 p/small");
}

TEST_CASE("spot is launched unless it is dearer than on demand, or even then under minValues") {
  Scenario scenario = simple({pods("w", 1, 1)});
  Offering& spot =
      scenario.catalog.types[2].offerings.emplace_back(Offering{Money{100'000}, CapacityType::spot});
  CHECK(bought(scenario) == "1 p/big spot");
  spot.price_per_hour = Money{100'001};
  CHECK(bought(scenario) == "1 p/small");
  scenario.pools[0].requirements = {{instance_type, Operator::exists, {}, 1}};
  CHECK(bought(scenario) == "1 p/big spot");
}

TEST_CASE("Karpenter charges a DaemonSet of one zone in every zone") {
  Scenario scenario = simple({pods("w", 1, 2, {{zone, "b"}})});
  scenario.daemon_sets = {{"d", pods("", 1, 1, {{zone, "a"}}).pod}};
  check_costs(scenario, 300'000, 100'000);
}

}  // namespace
}  // namespace poolwright::test
