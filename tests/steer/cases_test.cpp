// Cases from public reports, in which a stock autoscaler pays more than it must. Prices are us-east-1's.
#include "steer/steering.hpp"
#include "support/wide.hpp"

namespace poolwright::test::steering {
namespace {

/// The types whose names match any of the patterns, on demand.
Scenario aws_pool_of(const std::vector<std::string>& patterns) {
  static const Catalog aws = read_scenario({}, {.catalogs = {"aws"}}).catalog;
  Scenario scenario = pool_of({});
  scenario.catalog = aws;
  std::erase_if(scenario.catalog.types, [&](const InstanceType& type) {
    return std::ranges::none_of(patterns,
                                [&](const std::string& one) { return matches_glob(one, type.name); });
  });
  for (InstanceType& type : scenario.catalog.types)
    std::erase_if(type.offerings,
                  [](const Offering& one) { return one.capacity_type == CapacityType::spot; });
  return scenario;
}

void offer_spot(Scenario& scenario, const std::string& type, std::int64_t micros) {
  scenario.pools[0].requirements = {one_of(capacity_type, {"spot", "on-demand"})};
  std::ranges::find(scenario.catalog.types, type, &InstanceType::name)
      ->offerings.push_back({Money{micros}, CapacityType::spot});
}

/// A node group for each type.
Scenario aws_groups_of(const std::vector<std::string>& types) {
  Scenario scenario = aws_pool_of(types);
  scenario.pools.clear();
  for (const std::string& type : types) {
    scenario.pools.push_back(
        {.name = type, .requirements = {one_of(instance_type, {type})}, .kind = PoolKind::managed_group});
  }
  return scenario;
}

/// The actions, and what they add to the hourly bill in micro-dollars.
std::string answer_to(const Scenario& scenario) {
  const Decision decision = decided(scenario);
  return cat(actions_of(decision), ": ", decision.change_per_hour.micros);
}

}  // namespace

TEST_CASE("ours gives 1-GPU pods a small node each (karpenter-provider-aws 5379)") {
  const auto answer_for = [](const std::string& family, std::int64_t pods) {
    Scenario scenario = aws_pool_of({family});
    scenario.workloads = {waiting("train", pod_of(2, 13, 1), pods)};
    return answer_to(scenario);
  };
  CHECK(answer_for("g5.*", 2) == "provision +2 g5.xlarge: 2012000");
  CHECK(answer_for("g4dn.*", 2) == "provision +2 g4dn.xlarge: 1052000");
  CHECK(answer_for("g5.*", 5) == "provision +5 g5.xlarge: 5030000");
}

TEST_CASE("ours buys two sizes where one node would be dearer (karpenter 2457)") {
  Scenario scenario = aws_pool_of({"c6a.*"});
  scenario.workloads = {waiting("a", pod_of(3, 3)), waiting("b", pod_of(1, 1))};
  CHECK(answer_to(scenario) == "provision +1 c6a.large +1 c6a.xlarge: 229500");
}

TEST_CASE("ours takes two spot nodes over one on demand (karpenter-provider-aws 3063)") {
  Scenario scenario = aws_pool_of({"c6a.xlarge", "c6a.2xlarge"});
  offer_spot(scenario, "c6a.xlarge", 60'000);
  scenario.workloads = {waiting("a", pod_of(3, 1), 2)};
  CHECK(answer_to(scenario) == "provision +2 c6a.xlarge: 120000");
}

TEST_CASE("ours splits a node (karpenter-provider-aws 5304)") {
  Scenario scenario = aws_pool_of({"m5dn.xlarge", "m5dn.2xlarge"});
  offer_spot(scenario, "m5dn.xlarge", 134'800);
  offer_spot(scenario, "m5dn.2xlarge", 290'300);
  add_node(scenario, "big", "m5dn.2xlarge");
  scenario.nodes[0].labels[capacity_type] = "spot";
  scenario.workloads = {service("web", pod_of(3, 1), {{"big", 2}})};
  CHECK(answer_to(scenario) == cat("split +2 m5dn.xlarge -big: ", 269'600 - 290'300));
}

TEST_CASE("ours merges the two nodes that are worth merging (karpenter 1962)") {
  Scenario scenario = aws_pool_of({"c5a.xlarge", "c6a.2xlarge", "m6a.xlarge"});
  add_node(scenario, "a", "c5a.xlarge");
  add_node(scenario, "b", "c5a.xlarge");
  add_node(scenario, "c", "c6a.2xlarge");
  scenario.workloads = {service("small", pod_of(1, 6), {{"a", 1}, {"b", 1}}),
                        service("large", pod_of(7.5, 12), {{"c", 1}})};
  CHECK(answer_to(scenario) == cat("merge +1 m6a.xlarge -a -b: ", 478'800 - 614'000));
}

TEST_CASE("ours chooses among pools and groups by price (autoscaler 1821)") {
  Scenario scenario = aws_groups_of({"i3.2xlarge", "r5.2xlarge"});
  scenario.workloads = {waiting("a", pod_of(4, 32))};
  CHECK(answer_to(scenario) == "provision +1 r5.2xlarge: 504000");

  scenario = aws_groups_of({"g4dn.xlarge", "g5.xlarge"});
  scenario.workloads = {waiting("a", pod_of(2, 13, 1))};
  CHECK(answer_to(scenario) == "provision +1 g4dn.xlarge: 526000");
  for (NodePool& pool : scenario.pools) pool.kind = PoolKind::karpenter;
  CHECK(answer_to(scenario) == "provision +1 g4dn.xlarge: 526000");
}

TEST_CASE("ours buys one node with two GPUs where that is cheaper than two with one") {
  Scenario scenario = pool_of({machine("one-t4", 4, 54, 1), machine("two-t4", 4, 89, 2)});
  scenario.workloads = {waiting("a", pod_of(1, 4, 1), 2)};
  CHECK(answer_to(scenario) == "provision +1 two-t4: 890000");
}

TEST_CASE("ours knows that a GPU will be shared (karpenter 729)") {
  Scenario scenario = aws_pool_of({"g5.xlarge"});
  scenario.pools[0].gpu_sharing = {GpuSharing::Strategy::time_slicing, 4};
  SUBCASE("by a workload") {
    scenario.workloads = {waiting("a", pod_of(0.5, 1, 1), 4)};
    CHECK(answer_to(scenario) == "provision +1 g5.xlarge: 1006000");
  }
  SUBCASE("by jobs") {
    for (int k = 0; k < 4; ++k) scenario.jobs.push_back(job_of(cat("job-", k), 0, hour, pod_of(0.5, 1, 1)));
    CHECK(lifetimes_of(simulated(scenario)) == "g5.xlarge 0-3780");
  }
}

TEST_CASE("ours loses no work when most of a batch ends early (karpenter 701)") {
  Scenario scenario = aws_pool_of({"g5.*"});
  for (int k = 0; k < 4; ++k)
    scenario.jobs.push_back(job_of(cat("job-", k), 0, k == 3 ? 10 * hour : hour, pod_of(2, 13, 1)));
  const Simulation run = simulated(scenario, {.checkpoint_seconds = 0});
  CHECK(run.evictions == 0);
  CHECK(run.gpu_hours.lost == 0);
  CHECK(run.cost.dollars() == doctest::Approx(13.2 * 1.006));  // 13 hours, and four starts of 3 minutes.
}

TEST_CASE("ours shrinks a node that one small pod is left on") {
  Scenario scenario = aws_pool_of({"g5.xlarge", "g5.48xlarge"});
  add_node(scenario, "big", "g5.48xlarge");
  scenario.workloads = {service("serve", pod_of(2, 13, 1), {{"big", 1}})};
  CHECK(answer_to(scenario) == cat("replace +1 g5.xlarge -big: ", 1'006'000 - 16'288'000));
}

TEST_CASE("ours empties a node that is over half full") {
  Scenario scenario = aws_pool_of({"g5.48xlarge"});
  for (const char* name : {"a", "b", "c"}) add_node(scenario, name, "g5.48xlarge");
  scenario.workloads = {service("serve", pod_of(2, 13, 1), {{"a", 5}, {"b", 5}, {"c", 6}})};
  CHECK(answer_to(scenario) == "consolidate -a: -16288000");
}

TEST_CASE("ours says where each pod would go, or why it cannot (karpenter 711)") {
  Scenario scenario = aws_pool_of({"c6a.xlarge"});
  add_node(scenario, "a", "c6a.xlarge");
  add_node(scenario, "b", "c6a.xlarge");
  scenario.nodes[0].labels["disk"] = "fast";
  PodSpec picky = pod_of(1, 1);
  picky.node_selector = {{"disk", "fast"}};
  scenario.workloads = {service("picky", picky, {{"a", 1}}), service("easy", pod_of(0.5, 1), {{"a", 1}}),
                        service("wide", pod_of(2.6, 1), {{"b", 1}})};
  const Decision decision = decided(scenario);
  CHECK(actions_of(decision) == "nothing");
  REQUIRE(decision.kept.size() == 2);
  const std::vector<PodMove>& moves = decision.kept[0].pods;
  REQUIRE(moves.size() == 2);
  CHECK(cat(moves[0].workload, ' ', moves[0].destination) == "easy b");
  CHECK(cat(moves[1].workload, ' ', moves[1].destination) == "picky ");
  CHECK(moves[1].why_not ==
        "no other node takes it (1 without the label disk=fast), and none can be launched for it");
  CHECK(decision.kept[1].reason == "its pods would cost $0.153 an hour elsewhere");

  scenario.workloads.pop_back();
  scenario.workloads.push_back(service("narrow", pod_of(1, 1), {{"b", 1}}));
  CHECK(answer_to(scenario) == "consolidate -b: -153000");
}

TEST_CASE("ours spreads 33,000 pods in one step (karpenter-provider-aws 7658)") {
  Scenario scenario = pool_of({machine("small", 8, 45), machine("large", 64, 320)});
  scenario.pools[0].requirements = {one_of(zone, {"a", "b", "c"})};
  for (const std::int64_t cores : {1, 2, 4}) {
    PodSpec pod = pod_of(real(cores), 1);
    pod.labels = {{"app", cat(cores)}};
    pod.spread = {{{one_of("app", {cat(cores)})}, zone}};
    scenario.workloads.push_back(waiting(cat("app-", cores), pod, 11'000));
  }
  const Decision decision = decided(scenario);
  CHECK(decision.unserved.empty());
  // 77,000 cores cost at least 5 cents each.
  CHECK(decision.change_per_hour.dollars() >= 3850);
  CHECK(decision.change_per_hour.dollars() <= 3850 * 1.01);
  std::map<std::string, std::int64_t> cores;
  for (const NewNodes& nodes : decision.actions.at(0).launch)
    cores[nodes.zone] += nodes.count * (nodes.instance_type == "large" ? 64 : 8);
  for (const char* name : {"a", "b", "c"}) CHECK(cores[name] >= 3666 * 7);
}

TEST_CASE("ours halves a fleet of half-empty nodes in one step (karpenter 903)") {
  Scenario scenario = pool_of({machine("only", 4, 100)});
  std::map<std::string, std::int64_t> running;
  for (int k = 0; k < 700; ++k) {
    add_node(scenario, cat("node-", k), "only");
    running[cat("node-", k)] = 2;
  }
  scenario.workloads = {service("web", pod_of(1, 1), running)};
  const Simulation run = simulate(scenario, {.autoscalers = {Autoscaler::poolwright}, .until_seconds = hour});
  CHECK(run.evictions == 700);
  CHECK(run.nodes_launched == 0);
  CHECK(run.series.back().nodes == 350);
  CHECK(run.cost.dollars() <= 350 + 350.0 / 60);  // A cloud may bill a node's first minute.
}

}  // namespace poolwright::test::steering
