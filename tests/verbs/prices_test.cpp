// Spot, zones, overrides and reservations. Prices are AWS's list prices in us-east-1.
#include "support/clouds.hpp"

namespace poolwright {
namespace {

using namespace test;
using namespace test::clouds;

/// Each pod needs a g5.xlarge, at $1.006, to itself.
Scenario g5_pods(std::int64_t count) {
  return {catalog("aws", {"g5.xlarge"}), {on_demand_pool()}, {asking("train", count, {{gpu, "1"}})}};
}

/// With no prices but those given.
Scenario priced_by_hand(const std::vector<std::string>& types, std::vector<Override> overrides) {
  Scenario scenario{catalog("aws", types), {{.name = "any"}}};
  for (InstanceType& type : scenario.catalog.types)
    std::erase_if(type.offerings,
                  [](const Offering& one) { return one.capacity_type == CapacityType::spot; });
  scenario.overrides = std::move(overrides);
  return scenario;
}

Override spot_at(std::string type, std::int64_t micros) {
  return {.instance_types = {std::move(type)},
          .capacity_type = CapacityType::spot,
          .price_per_hour = Money{micros}};
}

TEST_CASE("two small spot nodes beat the one on demand that Karpenter packs both pods on") {
  // aws/karpenter-provider-aws 3063.
  Scenario scenario = priced_by_hand({"c6a.xlarge", "c6a.2xlarge"}, {spot_at("c6a.xlarge", 60'000)});
  scenario.workloads = {pods("web", 2, 3)};
  const Plan found = verified(scenario);
  CHECK(bought(found) == "2 c6a.xlarge spot");
  CHECK(found.cost_per_hour.micros == 120'000);
  CHECK(found.baselines.karpenter.cost_per_hour.micros == 306'000);
  CHECK_FALSE(found.nodes[0].price_estimated);
  CHECK(says(found.basis, "names no capacity type"));
}

TEST_CASE("a repacking splits a spot node into two that are cheaper together") {
  // aws/karpenter-provider-aws 5304.
  Scenario scenario = priced_by_hand({"m5dn.xlarge", "m5dn.2xlarge"},
                                     {spot_at("m5dn.2xlarge", 290'300), spot_at("m5dn.xlarge", 134'800)});
  const Resources size = resources({{"cpu", "7910m"}, {"pods", "58"}});
  scenario.nodes = {{"a", {{instance_type, "m5dn.2xlarge"}, {capacity_type, "spot"}}, {}, size, size}};
  scenario.workloads = {pods("web", 2, 3)};
  scenario.workloads[0].running = {{"a", 2}};
  const RunningCluster cluster = verified(scenario).cluster.value_or(RunningCluster());
  CHECK(cluster.cost_per_hour.micros == 290'300);
  CHECK(cluster.repacked->cost_per_hour.micros == 269'600);
}

TEST_CASE("spot is bought only where the user, a pool or the pod allows it") {
  Scenario scenario = g5_pods(1);
  CHECK(bought(verified(scenario)) == "1 g5.xlarge");
  scenario.spot = Spot::allowed;
  CHECK(bought(verified(scenario)) == "1 g5.xlarge");
  CHECK(says(verified(scenario).basis, "rules out spot"));

  scenario.pools.clear();
  CHECK(bought(verified(scenario)) == "1 g5.xlarge spot");
  CHECK(verified(scenario).nodes[0].price_estimated);
  scenario.spot = Spot::as_pools_say;
  CHECK(bought(verified(scenario)) == "1 g5.xlarge");
  scenario.workloads.push_back(asking("sweep", 2, {{gpu, "1"}}, {{capacity_type, "spot"}}));
  CHECK(bought(verified(scenario)) == "1 g5.xlarge, 2 g5.xlarge spot");

  scenario.pools = {{.name = "any"}};
  CHECK(bought(verified(scenario)) == "3 g5.xlarge spot");
  scenario.spot = Spot::never;
  CHECK(bought(verified(scenario)) == "1 g5.xlarge");
}

TEST_CASE("the first override to set a price wins, and fees add up undiscounted") {
  Scenario scenario = g5_pods(1);
  const auto cost = [&](std::vector<Override> overrides) {
    scenario.overrides = std::move(overrides);
    return verified(scenario).cost_per_hour.micros;
  };
  const Override fifth_off{.instance_types = {"g5.*"}, .discount_millionths = 200'000};
  const Override fixed{.accelerators = {"a10g"}, .price_per_hour = Money{900'000}};
  const Override fee{.fee_per_hour = {20'000}};
  CHECK(cost({fifth_off}) == 804'800);
  CHECK(cost({fifth_off, fixed, fifth_off}) == 804'800);
  CHECK(cost({fixed, fifth_off}) == 900'000);
  CHECK(cost({fee, fifth_off, fee}) == 844'800);
  CHECK(cost({{.cloud = Cloud::gcp, .discount_millionths = 500'000}}) == 1'006'000);
  CHECK(cost({{.pools = {"other"}, .discount_millionths = 500'000}}) == 1'006'000);
  CHECK(cost({{.instance_types = {"*.*large*"}, .discount_millionths = 500'000}}) == 503'000);
  CHECK(cost({{.instance_types = {"g5.*2xlarge"}, .discount_millionths = 500'000}}) == 1'006'000);
  CHECK(says(plan(scenario).basis, "matches no instance type"));
}

TEST_CASE("a type is bought in the zones that are left to it") {
  Scenario scenario = g5_pods(1);
  CHECK(verified(scenario).nodes[0].zone.empty());
  scenario.pools[0].requirements.push_back(one_of(zone, {"us-east-1a", "us-east-1b", "us-east-1e"}));
  scenario.overrides = {{.zones = {"us-east-1a"}, .unavailable = true}};
  CHECK(verified(scenario).nodes[0].zone == "us-east-1b");
  scenario.overrides[0].zones.emplace_back("us-east-1b");  // us-east-1e sells no g5.
  CHECK(why_unplaced(scenario).find("it asks for topology.kubernetes.io/zone") != std::string::npos);
  scenario.overrides = {{.instance_types = {"g5.*"}, .unavailable = true}};
  CHECK(why_unplaced(scenario).find("unavailable") != std::string::npos);

  scenario.overrides = {{.zones = {"us-east1a"}, .unavailable = true}};
  CHECK(says(verified(scenario).basis, "there is no zone \"us-east1a\""));

  scenario.overrides.clear();
  scenario.pools[0].requirements.back() = one_of(zone, {"eu-west-1a"});
  const Plan abroad = verified(scenario);
  CHECK(abroad.nodes.at(0).zone == "eu-west-1a");
  CHECK(says(abroad.basis, "priced as in us-east-1"));
}

TEST_CASE("a spread counts three zones of a larger region, not the one that sells no GPUs") {
  Scenario scenario = g5_pods(6);
  scenario.catalog = catalog("aws", {"g5.xlarge", "i3.large"});
  scenario.workloads[0].pod.labels["app"] = "train";
  scenario.workloads[0].pod.spread = {{{one_of("app", {"train"})}, zone}};
  const Plan found = verified(scenario);
  CHECK(found.unplaced.empty());
  REQUIRE(found.nodes.size() == 3);
  CHECK(found.nodes[0].count == 2);
}

TEST_CASE("overlays go by weight, then by name from the last, and one that clashes is dropped") {
  Scenario scenario = g5_pods(1);
  const auto cost = [&](std::vector<NodeOverlay> overlays) {
    scenario.overlays = std::move(overlays);
    return verified(scenario).cost_per_hour.micros;
  };
  const NodeOverlay half{.name = "a", .added_millionths = -500'000};
  const NodeOverlay dime{.name = "b", .added_per_hour = Money{100'000}};
  CHECK(cost({half}) == 503'000);
  CHECK(cost({half, dime}) == 1'106'000);
  CHECK(says(plan(scenario).basis, "clashes"));
  CHECK(cost({{.name = "a", .weight = 2, .price_per_hour = Money{7}}, dime}) == 7);
  CHECK(cost({{.name = "a", .added_per_hour = Money{-2'000'000}}}) == 0);
  CHECK(cost({half, {"b", {one_of(capacity_type, {"spot"})}, 5, Money{1}}}) == 503'000);

  scenario.overrides = {{.discount_millionths = 100'000}};
  CHECK(cost({half}) == 905'400);
  scenario.overrides.clear();
  scenario.pools = {group("managed", "g5.xlarge", 0, 1)};
  CHECK(cost({half}) == 1'006'000);
}

TEST_CASE("measured amounts and an overlay's hugepages change what fits") {
  Scenario scenario = g5_pods(1);  // 14162Mi is computed for it.
  scenario.workloads[0].pod.requests["memory"] = 14'500 * mib;
  CHECK(why_unplaced(scenario) != "placed");
  scenario.overrides = {{.instance_types = {"g5.xlarge"}, .allocatable = {{"memory", 14'600 * mib}}}};
  CHECK(why_unplaced(scenario) == "placed");
  scenario.workloads[0].pod.requests["hugepages-2Mi"] = gib;
  CHECK(why_unplaced(scenario).find("NodeOverlay") != std::string::npos);
  scenario.overlays = {{.name = "pages", .capacity = {{"hugepages-2Mi", 2 * gib}}}};
  CHECK(why_unplaced(scenario) == "placed");
}

TEST_CASE("a reservation is used first, up to its count, and is paid for in any case") {
  Scenario scenario = g5_pods(3);
  scenario.reservations = {{"two", "g5.xlarge", "us-east-1b", 2, {1'500'000}}};  // Dearer than on demand.
  Plan found = verified(scenario);
  CHECK(bought(found) == "1 g5.xlarge, 2 g5.xlarge reserved");
  CHECK(found.cost_per_hour.micros == 4'006'000);
  CHECK(found.optimal);
  CHECK(found.baselines.karpenter.cost_per_hour.micros == 4'006'000);
  CHECK(found.baselines.node_per_pod.cost_per_hour.micros == 4'006'000);

  found.nodes[0].count = 3;
  found.nodes.pop_back();
  CHECK(join(verify(scenario, found).faults).find("reservation \"two\" has 3 nodes") != std::string::npos);

  scenario.workloads[0].replicas = 1;
  found = verified(scenario);
  CHECK(found.cost_per_hour.micros == 3'000'000);
  CHECK(found.idle_per_hour.micros == 1'500'000);
  CHECK(found.unused_reservations.at(0).count == 1);
  found.cost_per_hour = found.lower_bound = {1'500'000};
  CHECK_FALSE(verify(scenario, found).feasible);

  scenario.pools[0].requirements = {
      one_of(capacity_type, {"reserved"}),
      one_of("karpenter.k8s.aws/capacity-reservation-type", {"capacity-block"})};
  CHECK(bought(verified(scenario)) == "1 g5.xlarge reserved");

  scenario.reservations[0].instance_type = "g5.xlarg";
  CHECK(says(verified(scenario).basis, "neither used nor paid for"));
}

TEST_CASE("nodes that exist take up their reservation and their group's minimum") {
  Scenario scenario = g5_pods(2);
  scenario.pools = {group("gpu", "g5.xlarge", 3, 5)};
  scenario.reservations = {{"one", "g5.xlarge", "", 1, {400'000}}};
  const Resources size = resources({{gpu, "1"}, {"pods", "58"}});
  const Labels labels = {{instance_type, "g5.xlarge"}, {"eks.amazonaws.com/nodegroup", "gpu"}};
  scenario.nodes = {{"a", labels, {}, size, size}, {"b", labels, {}, size, size}};
  scenario.workloads[0].running = {{"a", 1}};
  const Plan found = verified(scenario);
  CHECK(found.cost_per_hour.micros == 1'006'000);  // The third node of the minimum.
  const RunningCluster cluster = found.cluster.value_or(RunningCluster());
  CHECK(cluster.cost_per_hour.micros == 1'406'000);
  CHECK(cluster.repacked->cost_per_hour.micros == 2'412'000);
  CHECK(cluster.repacked->optimal);
}

TEST_CASE("prices are called old from the ninety-first day") {
  Scenario scenario = g5_pods(1);
  scenario.catalog.price_date = "2026-01-01";
  scenario.today = "2026-04-01";
  CHECK_FALSE(plan(scenario).basis.stale_prices);
  scenario.today = "2026-04-02";
  CHECK(plan(scenario).basis.stale_prices);
  CHECK(says(check(scenario).basis, "over 90 days"));
  scenario.catalog.price_date.clear();
  CHECK_FALSE(plan(scenario).basis.stale_prices);
}

}  // namespace
}  // namespace poolwright
