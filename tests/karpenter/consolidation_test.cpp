// Which nodes Karpenter chooses to remove or replace, and why it keeps the rest.
#include "karpenter/clusters.hpp"

namespace poolwright::test {
namespace {

/// One spot `big` at $0.20 with one small pod, and so many cheaper spot types.
Site with_spot_types(int cheaper) {
  Site site;
  site.sell_spot("big", 20);
  for (int k = 1; k <= cheaper; ++k) {
    site.catalog.types.push_back(machine(cat('t', k), 2, 30));
    site.sell_spot(cat('t', k), k);
  }
  site.add("a", "big", {1}).labels[capacity_type] = "spot";
  return site;
}

TEST_CASE("all empty nodes go at once, after 15 seconds") {
  Site site;
  site.add("a", "small");
  site.add("b", "small", {2});
  site.add("c", "small");
  const Decision decision = site.first();
  CHECK(actions_of(decision) == "empty -a -c");
  CHECK(decision.after_seconds == 15);
  CHECK(decision.change_per_hour == Money{-200'000});
}

TEST_CASE("a node is empty if its pods cost nothing to evict") {
  Site site;
  site.add("a", "small", {2});
  site.pod("a0").priority = -(1 << 25) + 1;
  CHECK(site.acts() == "nothing");
  site.pod("a0").deletion_cost = -4;
  CHECK(site.acts() == "empty -a");
}

TEST_CASE("a node is replaced only by one that costs strictly less") {
  Site site;
  site.add("a", "medium", {1});
  CHECK(site.acts() == "consolidate +1 small -a");
  site.catalog.types[0].offerings[0].price_per_hour = Money{180'000};
  const Decision decision = site.first();
  CHECK(actions_of(decision) == "nothing");
  CHECK(kept_node(decision, "a").reason == Containing{"costs no less than its $0.18/h"});
}

TEST_CASE("a type is judged by its dearest zone") {
  Site site;
  site.catalog.types[0].offerings = {{Money{100'000}, CapacityType::on_demand, "x"},
                                     {Money{170'000}, CapacityType::on_demand, "y"}};
  site.add("a", "medium", {1});
  CHECK(site.acts() == "consolidate +1 small -a");
  site.catalog.types[0].offerings[1].price_per_hour = Money{180'000};
  CHECK(site.acts() == "nothing");
}

TEST_CASE("the node with the highest price for each pod is tried first") {
  Site site;
  site.policy().budgets = {{1, false}};
  site.add("a", "big", {0.5, 0.5, 0.5, 0.5});  // 0.40 / 5
  site.add("b", "medium", {1});                // 0.18 / 2
  CHECK(site.acts() == "consolidate -b");
  site.pod("b0").priority = 1 << 24;  // 0.18 / 2.5
  CHECK(site.acts() == "consolidate -a");
}

TEST_CASE("pools take turns, so one pool's first node comes before another's second") {
  Site site;
  site.pools[0].disruption.budgets = {{1, false}};
  site.pools.push_back({.name = "q", .disruption = site.policy()});
  site.add("a", "big", {8});  // It cannot move, which also stops any prefix.
  site.add("b", "big", {1, 1});
  site.add("c", "medium", {1}, "q");
  site.pod("a0").node_selector = {{"karpenter.sh/nodepool", "p"}};
  site.pod("c0").node_selector = {{"karpenter.sh/nodepool", "q"}};
  CHECK(site.acts() == "consolidate +1 small -c");
}

TEST_CASE("several nodes are merged into one, as many as the bisection finds") {
  Site site;
  for (const char* name : {"a", "b", "c", "d", "e"}) site.add(name, "small", {2});
  // Three would need a big at $0.40. Two fit a medium.
  CHECK(site.acts() == "consolidate +1 medium -a -b");
  site.catalog.types[2].offerings[0].price_per_hour = Money{290'000};
  CHECK(site.acts() == "consolidate +1 big -a -b -c -d");
  site.policy().budgets = {{3, false}};
  CHECK(site.acts() == "consolidate +1 big -a -b -c");
}

TEST_CASE("several nodes are not replaced by the like of one of them") {
  Site site;
  site.add("a", "small", {1});
  site.add("b", "small", {1});
  CHECK(site.acts() == "consolidate -a");
}

TEST_CASE("at most 101 nodes go in one consolidation") {
  Site site;
  site.catalog.types[2] = machine("big", 100, 1);
  site.add("room", "big").do_not_disrupt = true;
  for (int k = 0; k < 105; ++k) site.add(cat('n', k, '-'), "small", {0.1});
  CHECK(site.first().actions.at(0).remove.size() == 101);
}

TEST_CASE("no node goes if two new ones would be needed") {
  Site site;
  site.pools[0].requirements = {one_of(instance_type, {"small"})};
  site.add("a", "big", {2, 2});
  const Decision decision = site.first();
  CHECK(actions_of(decision) == "nothing");
  CHECK(kept_node(decision, "a").reason == Containing{"2 new nodes are needed"});
}

TEST_CASE("no pod is moved to a node that is not initialized") {
  Site site;
  site.add("a", "small", {1});
  ClusterNode& booting = site.add("b", "small");
  booting.ready = false;
  booting.created_seconds = noon;
  AutoscalerState state;
  const Decision decision = site.step(state, noon);
  CHECK(kept_node(decision, "a").reason == "its pods would go to a node that is not yet initialized");
  CHECK(kept_node(decision, "b").reason == "it is not yet initialized");
}

TEST_CASE("rules between pods hold in a consolidation") {
  Site site;
  site.add("a", "small", {1});
  site.add("b", "small", {1});
  site.pod("a0").host_ports = site.pod("b0").host_ports = {{.port = 80}};
  const Decision decision = site.first();
  CHECK(actions_of(decision) == "nothing");
  CHECK(kept_node(decision, "a").pods.at(0).why_not == Containing{"port"});
}

TEST_CASE("a pool at its limit can replace a node, as that node is not counted") {
  Site site;
  site.pools[0].limits = {{"cpu", 8000}};
  site.add("a", "big", {1});
  CHECK(site.acts() == "consolidate +1 small -a");
}

TEST_CASE("the replacement must meet minValues with cheaper types alone") {
  Site site;
  site.pools[0].requirements = {{instance_type, Operator::exists, {}, 2}};
  site.add("a", "medium", {1});
  CHECK(kept_node(site.first(), "a").reason == Containing{"minValues"});
  site.nodes[0] = node_of(site.catalog, "a", "big", "p");
  CHECK(site.acts() == "consolidate +1 small -a");
}

TEST_CASE("a replacement that may be spot is spot") {
  Site site;
  site.sell_spot("medium", 15);
  site.add("a", "big", {1});
  const Decision decision = site.first();
  REQUIRE(actions_of(decision) == "consolidate +1 medium -a");
  CHECK(decision.actions[0].launch[0].capacity_type == CapacityType::spot);
}

TEST_CASE("one spot node is replaced only with the gate on, and with 15 cheaper types") {
  Site site = with_spot_types(15);
  CHECK(kept_node(site.first(), "a").reason == Containing{"SpotToSpotConsolidation is off"});
  site.controllers.karpenter.spot_to_spot_consolidation = true;
  CHECK(site.acts() == "consolidate +1 t1 -a");
  site = with_spot_types(14);
  site.controllers.karpenter.spot_to_spot_consolidation = true;
  CHECK(kept_node(site.first(), "a").reason == Containing{"fewer than 15"});
}

TEST_CASE("several spot nodes need only one cheaper type, and a deletion needs no gate") {
  Site site = with_spot_types(1);
  site.add("b", "big", {1}).labels[capacity_type] = "spot";
  CHECK(site.acts() == "consolidate -a");
  site.controllers.karpenter.spot_to_spot_consolidation = true;
  CHECK(site.acts() == "consolidate +1 t1 -a -b");
}

TEST_CASE("Balanced wants half as great a share of the cost as of the disruption") {
  // The move saves $0.08 of $0.58, or 13.8%. It disrupts 2 of 7 (28.6%), and then 2 of 8 (25%).
  Site site;
  site.policy().consolidation = Consolidation::balanced;
  site.add("a", "medium", {1});
  site.add("b", "big", {2, 2, 2, 2}).do_not_disrupt = true;
  CHECK(kept_node(site.first(), "a").reason == Containing{"Balanced"});
  site.pod("b0").priority = 1 << 25;
  CHECK(site.acts() == "consolidate +1 small -a");
}

TEST_CASE("annotations, policies and PodDisruptionBudgets each keep a node") {
  Site site;
  site.add("a", "big", {1});
  const PodDisruptionBudget budget{.name = "pdb", .max_unavailable = PodDisruptionBudget::Amount{1}};
  std::string expected;
  SUBCASE("on the node") {
    site.nodes[0].do_not_disrupt = true;
    expected = "it has the annotation";
  }
  SUBCASE("on a pod") {
    site.pod("a0").do_not_disrupt = true;
    expected = "a pod of \"a0\" has the annotation";
  }
  SUBCASE("WhenEmpty") {
    site.policy().consolidation = Consolidation::when_empty;
    expected = "WhenEmpty";
  }
  SUBCASE("Never, which also keeps an empty node") {
    site.policy().consolidate_after_seconds.reset();
    site.workloads.clear();
    expected = "Never";
  }
  SUBCASE("a budget with no disruption left") {
    site.disruption_budgets = {{.name = "pdb", .min_available = PodDisruptionBudget::Amount{1}}};
    expected = "PodDisruptionBudget \"pdb\"";
  }
  SUBCASE("two budgets, each of which would allow it") {
    site.disruption_budgets = {budget};
    CHECK(site.acts() == "consolidate +1 small -a");
    site.disruption_budgets.emplace_back(budget).name = "second";
    expected = "PodDisruptionBudget";
  }
  const Decision decision = site.first();
  CHECK(actions_of(decision) == "nothing");
  CHECK(kept_node(decision, "a").reason == Containing{expected});
}

TEST_CASE("Cluster Autoscaler's annotation protects nothing") {
  Site site;
  site.add("a", "big", {1});
  site.pod("a0").safe_to_evict = false;
  CHECK(site.acts() == "consolidate +1 small -a");
}

}  // namespace
}  // namespace poolwright::test
