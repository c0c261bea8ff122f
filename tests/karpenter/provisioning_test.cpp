// When passes are run, and what they remember. The rules within a pass are in baseline_test.cpp.
#include "karpenter/clusters.hpp"

namespace poolwright::test {
namespace {

/// Each is one pod of one core. Nothing is consolidated.
Site with_arrivals(const std::vector<std::int64_t>& times) {
  Site site;
  site.policy().consolidation = Consolidation::when_empty;
  for (const std::int64_t time : times)
    site.jobs.push_back(job_of(cat('j', site.jobs.size()), time, hour, pod_of(1, 1)));
  return site;
}

TEST_CASE("Pending pods are launched for after one idle second, and each is told where") {
  Site site;
  site.add_pending("w", 3, 1);
  const Decision decision = site.first();
  REQUIRE(actions_of(decision) == "provision +1 medium");
  CHECK(decision.after_seconds == 1);
  CHECK(decision.change_per_hour == Money{180'000});
  REQUIRE(decision.actions[0].pods.size() == 1);
  CHECK(decision.actions[0].pods[0].count == 3);
  CHECK(decision.actions[0].pods[0].destination == Containing{"medium"});
}

TEST_CASE("each new pod holds the window open, until its greatest length") {
  Site site = with_arrivals({0, 4, 8});
  site.controllers.karpenter = {.batch_idle_seconds = 5, .batch_max_seconds = 60};
  CHECK(launches_of(site.run()) == "medium 13");
  site.controllers.karpenter.batch_max_seconds = 6;
  CHECK(launches_of(site.run()) == "small 6, small 13");
}

TEST_CASE("a node in flight takes later pods, and is not bought twice") {
  CHECK(launches_of(with_arrivals({0, 30}).run()) == "small 1");
  CHECK(launches_of(with_arrivals({0, 30, 60}).run()) == "small 1, small 61");
}

TEST_CASE("a node of a dump that is still booting counts, whatever taints it starts with") {
  Site site;
  ClusterNode& node = site.add("a", "medium");
  node.ready = false;
  node.created_seconds = noon - 30;
  node.taints = {{"node.kubernetes.io/not-ready", "", Effect::no_schedule}};
  site.add_pending("w", 5, 1);
  CHECK(site.acts() == "provision +1 small");
}

TEST_CASE("the pods of a node that is being deleted get a new one before they are evicted") {
  Site site;
  site.add("a", "big", {1, 2}).deleting = true;
  CHECK(site.acts() == "provision +1 medium");
  site.pod("a1").do_not_disrupt = true;  // It will not leave.
  CHECK(site.acts() == "provision +1 small");
}

TEST_CASE("pods that a limit held back in one pass get their nodes ten seconds later") {
  // Each pod needs a node of its own. A first claim might take all 8 cores; then come 4 + 2, and the last 2.
  Site site;
  site.pools[0].limits = {{"cpu", 8000}};
  PodSpec pod = pod_of(1, 1);
  pod.host_ports = {{.port = 80}};
  site.jobs = {job_of("j", 0, hour, pod, 4)};
  CHECK(launches_of(site.run()) == "small 1, small 11, small 11, small 21");
}

TEST_CASE("a pod that no pool can serve is told why, pool by pool") {
  Site site;
  site.pools.push_back({.name = "q", .taints = {{"team", "", Effect::no_schedule}}});
  site.pools[0].limits = {{"cpu", 5000}};
  site.add("a", "medium", {4});
  site.add_pending("w", 2, 1);
  const Decision decision = site.first();
  CHECK(actions_of(decision) == "nothing");
  REQUIRE(decision.unserved.size() == 1);
  CHECK(decision.unserved[0].count == 2);
  const std::string& reason = decision.unserved[0].reason;
  CHECK(reason == Containing{"1 with too little cpu free"});
  CHECK(reason == Containing{"pool \"p\": the limit of 5 cpu leaves 1,"});
  CHECK(reason == Containing{"pool \"q\": needs a toleration for the taint team"});
}

TEST_CASE("one launch falls back through the types that fit, by price") {
  Site site = with_arrivals({0});
  site.stock = {{.instance_types = {"small"}, .levels = {{0, 0}}}};
  CHECK(launches_of(site.run()) == "medium 1");
}

TEST_CASE("when spot is out of stock, the next pass asks for on demand") {
  Site site = with_arrivals({0});
  site.sell_spot("small", 3);
  site.stock = {{.capacity_type = CapacityType::spot, .levels = {{0, 0}}}};
  const Simulation result = site.run();
  REQUIRE(launches_of(result) == "small 11");
  CHECK(result.log.value().nodes[0].capacity_type == CapacityType::on_demand);
}

TEST_CASE("a refusal is remembered for three minutes, though the stock is back sooner") {
  Site site = with_arrivals({0});
  site.stock = {{.levels = {{0, 0}, {20, 9}}}};
  CHECK(launches_of(site.run()) == "small 181");
}

TEST_CASE("a refusal holds for every pool, and lasts from one call to the next") {
  Site site;
  site.pools.push_back({"o"});
  site.add_pending("w", 1, 5);
  AutoscalerState state;
  CHECK(site.step(state, 0).again_in_seconds == 1);
  const Decision asked = site.step(state, 1);
  REQUIRE(actions_of(asked) == "provision +1 big");
  site.step(state, 2, asked.actions[0].launch);
  const Decision waiting = site.step(state, 181);
  CHECK(actions_of(waiting) == "nothing");
  REQUIRE(waiting.unserved.size() == 1);
  CHECK(waiting.unserved[0].reason == Containing{"pool \"o\": every type that fits was out of stock"});
  CHECK(actions_of(site.step(state, 191)) == "provision +1 big");
}

TEST_CASE("asking again does not hold a window open") {
  Site site;
  site.controllers.karpenter.batch_idle_seconds = 5;
  site.add_pending("w", 1, 1);
  AutoscalerState state;
  CHECK(site.step(state, 0).again_in_seconds == 5);
  CHECK(site.step(state, 3).again_in_seconds == 2);
  site.add_pending("later", 1, 1);
  CHECK(site.step(state, 4).again_in_seconds == 5);
  CHECK(actions_of(site.step(state, 9)) == "provision +1 small");
}

TEST_CASE("a reservation is used first, and pods beyond it wait a pass before they fall back") {
  Site site;
  site.reservations = {{.name = "r", .instance_type = "big", .count = 1}};
  site.jobs = {job_of("j", 0, hour, pod_of(8, 1), 2)};
  const Simulation result = site.run();
  REQUIRE(launches_of(result) == "big 1, big 11");
  CHECK(result.log.value().nodes[0].capacity_type == CapacityType::reserved);
  CHECK(result.log.value().nodes[1].capacity_type == CapacityType::on_demand);
}

TEST_CASE("a job's nodes are bought in one zone, and its lost node is replaced there") {
  Site site;
  site.pools[0].requirements = {one_of(zone, {"a", "b", "c"})};
  site.policy().expire_after_seconds = hour;
  site.jobs = {job_of("j", 0, 90 * minute, pod_of(8, 1), 3)};
  site.jobs[0].checkpoint_seconds = minute;
  const Simulation result = site.run();
  CHECK(result.jobs.finished == 1);
  const std::vector<NodeRecord>& nodes = result.log.value().nodes;
  REQUIRE(nodes.size() == 6);
  for (const NodeRecord& node : nodes) CHECK(node.zone == nodes[node.launch_seconds > 1 ? 3 : 0].zone);
}

TEST_CASE("beside NodePools, a node group is neither grown nor shrunk") {
  Site site;
  site.pools.push_back({.name = "system", .weight = 50, .kind = PoolKind::managed_group});
  site.add("a", "small", {}, "system");
  CHECK(kept_node(site.first(), "a").reason == "it belongs to no NodePool");
  site.add_pending("w", 1, 3);
  const Decision decision = site.first();
  REQUIRE(actions_of(decision) == "provision +1 medium");
  CHECK(decision.actions[0].launch[0].pool == "p");
}

TEST_CASE("a state with any numbers in it does no harm") {
  Site site;
  site.policy().consolidate_after_seconds = 10;
  site.add("a", "big", {1});
  site.add_pending("w", 1, 9);
  AutoscalerState state;
  site.step(state, noon);
  REQUIRE(state.contains("proposal/method"));
  for (const std::int64_t value : {INT64_MIN, std::int64_t{-1}, std::int64_t{2}, INT64_MAX}) {
    AutoscalerState spoiled = state;
    for (auto& [key, number] : spoiled) number = value;
    CHECK(site.step(spoiled, noon + 1).again_in_seconds.value_or(1) > 0);
  }
}

}  // namespace
}  // namespace poolwright::test
