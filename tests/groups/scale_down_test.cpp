// Cluster Autoscaler's scale-down: thresholds, the pods that stop it, its clocks, and its reasons.
#include "groups/clusters.hpp"

namespace poolwright::test::scaling {
namespace {

/// `a` has a pod of 1 CPU in 8, and `b`, which has 5 in use, has room for it.
Scenario one_spare_node() {
  Scenario scenario = groups_of({machine("eight", 8, 40)});
  add_nodes(scenario, "eight", {"a", "b"});
  add_running(scenario, "light", pod_of(1, 1), {{"a", 1}}).pod.labels = {{"app", "light"}};
  add_running(scenario, "heavy", pod_of(5, 1), {{"b", 1}});
  return scenario;
}

std::string why_a_stays(const Scenario& scenario) {
  const Decision decision = first_action(scenario);
  return actions_of(decision) == "nothing" ? kept_node(decision, "a").reason : actions_of(decision);
}

TEST_CASE("a node goes once it has been unneeded for 10 minutes, and each pod has a destination") {
  const Decision decision = first_action(one_spare_node());
  CHECK(actions_of(decision) == "scale-down -a");
  CHECK(decision.after_seconds == 600);
  CHECK(decision.change_per_hour == Money{-400'000});
  const PodMove& move = decision.actions[0].pods.at(0);
  CHECK(cat(move.workload, ' ', move.source, ' ', move.destination) == "light a b");
  CHECK(kept_node(decision, "b").reason ==
        "pods request 63% of its cpu, which is above the threshold of 50%");
}

TEST_CASE("the greater of CPU and memory counts, with DaemonSets unless they are ignored") {
  Scenario scenario = one_spare_node();
  scenario.workloads[0].pod = pod_of(1, 16);
  CHECK(why_a_stays(scenario) == "scale-down -a");
  scenario.daemon_sets = {{"agent", pod_of(0.1, 2)}};
  scenario.workloads[0].pod = pod_of(1, 15);
  CHECK(why_a_stays(scenario) == Containing{"53% of its memory"});  // 17 of 32.
  flags_of(scenario).ignore_daemonsets_utilization = true;          // 15 of 30.
  CHECK(why_a_stays(scenario) == "scale-down -a");
  scenario.pools[0].settings.scale_down_utilization_threshold = 0.25;
  CHECK(why_a_stays(scenario) == Containing{"threshold of 25%"});
}

TEST_CASE("on a GPU node only GPUs count: 4 of 8 may go, and 5 may not") {
  Scenario scenario = groups_of({machine("gpu", 8, 800, 8), machine("vast", 64, 1600, 16)});
  add_nodes(scenario, "gpu", {"a"});
  add_nodes(scenario, "vast", {"b"});
  add_running(scenario, "train", pod_of(8, 32, 4), {{"a", 1}});
  add_running(scenario, "other", pod_of(1, 1, 11), {{"b", 1}});
  CHECK(why_a_stays(scenario) == "scale-down -a");
  scenario.workloads[0].pod = pod_of(1, 1, 5);
  CHECK(why_a_stays(scenario) == Containing{"63% of its nvidia.com/gpu"});
  flags_of(scenario).scale_down_gpu_utilization_threshold = 0.65;
  CHECK(why_a_stays(scenario) == "scale-down -a");
}

TEST_CASE("a node is never replaced by a cheaper one") {
  Scenario scenario = aws_groups({"g5.48xlarge", "g5.xlarge"});
  add_nodes(scenario, "g5.48xlarge", {"a"});
  add_running(scenario, "train", pod_of(2, 8, 1), {{"a", 1}});
  const Decision decision = first_action(scenario);
  CHECK(actions_of(decision) == "nothing");
  CHECK(decision.kept.at(0).price_per_hour == Money{16'288'000});
  CHECK(decision.kept.at(0).reason == "a pod of train cannot be moved: there is no other node");
  CHECK_FALSE(decision.again_in_seconds);
}

TEST_CASE("three nodes stay above the threshold where two would hold their 16 pods") {
  Scenario scenario = groups_of({machine("gpu", 64, 800, 8)});
  add_nodes(scenario, "gpu", {"a", "b", "c"});
  add_running(scenario, "train", pod_of(1, 1, 1), {{"a", 5}, {"b", 5}, {"c", 6}});
  const Decision decision = first_action(scenario);
  CHECK(actions_of(decision) == "nothing");
  CHECK(decision.kept.size() == 3);
}

TEST_CASE("removals are simulated one on top of another") {
  // b has room for one of the two pods of 3, and neither fits beside the other.
  Scenario scenario = groups_of({machine("eight", 8, 40), machine("five", 5, 30)});
  add_nodes(scenario, "five", {"a", "c"});
  add_nodes(scenario, "eight", {"b"});
  add_running(scenario, "three", pod_of(3, 1), {{"a", 1}, {"c", 1}});
  add_running(scenario, "five", pod_of(5, 1), {{"b", 1}});
  flags_of(scenario).scale_down_utilization_threshold = 0.6;
  const Decision decision = first_action(scenario);
  CHECK(actions_of(decision) == "scale-down -a");
  CHECK(kept_node(decision, "c").pods.at(0).why_not ==
        "no other node takes it (1 unneeded too, 1 with too little cpu free)");
}

TEST_CASE("pods that were planned onto a node move again when that one is tried") {
  // Three pods of 3: two share a node of 8, so only one of the three nodes can go.
  Scenario scenario = groups_of({machine("eight", 8, 40)});
  add_nodes(scenario, "eight", {"a", "b", "c"});
  add_running(scenario, "three", pod_of(3, 1), {{"a", 1}, {"b", 1}, {"c", 1}});
  CHECK(replayed(scenario).evictions == 1);
  // Three of 2 all fit on c, and nodes with pods go one at a time.
  scenario.workloads[0].pod = pod_of(2, 1);
  const Decision decision = first_action(scenario);
  CHECK(actions_of(decision) == "scale-down -a");
  CHECK(decision.actions[0].pods.at(0).destination == "c");
  CHECK(kept_node(decision, "b").reason == Containing{"waits for its turn"});
}

TEST_CASE("a pod that no other node admits names the rule") {
  Scenario scenario = one_spare_node();
  SUBCASE("a selector") {
    scenario.nodes[0].labels["disk"] = scenario.workloads[0].pod.node_selector["disk"] = "ssd";
    CHECK(why_a_stays(scenario) == Containing{"1 without the label disk=ssd"});
  }
  SUBCASE("a taint") {
    scenario.nodes[1].taints = {{"only", "us"}};
    CHECK(why_a_stays(scenario) == Containing{"1 with the taint only=us:NoSchedule"});
  }
  SUBCASE("a port") {
    for (Workload& workload : scenario.workloads) workload.pod.host_ports.push_back({.port = 80});
    CHECK(why_a_stays(scenario) == Containing{"host ports"});
  }
}

TEST_CASE("each kind of pod that blocks a drain does so, unless it is marked safe to evict") {
  Scenario scenario = one_spare_node();
  Workload& light = scenario.workloads[0];
  SUBCASE("no controller") {
    light.kind = "Pod";
    CHECK(why_a_stays(scenario) == Containing{"no controller"});
  }
  SUBCASE("the annotation") {
    light.pod.safe_to_evict = false;
    CHECK(why_a_stays(scenario) == Containing{"safe-to-evict"});
  }
  SUBCASE("local storage") {
    light.pod.local_storage = true;
    flags_of(scenario).skip_nodes_with_local_storage = false;
    CHECK(why_a_stays(scenario) == "scale-down -a");
    flags_of(scenario).skip_nodes_with_local_storage = true;
    CHECK(why_a_stays(scenario) == Containing{"local storage"});
  }
  SUBCASE("a budget") {
    scenario.disruption_budgets = {
        {.name = "keep", .selector = {one_of("app", {"light"})}, .min_available = {{1}}}};
    CHECK(why_a_stays(scenario) == Containing{"PodDisruptionBudget \"keep\""});
  }
  light.pod.safe_to_evict = true;
  CHECK(why_a_stays(scenario) == "scale-down -a");
}

TEST_CASE("a pod in kube-system without a budget blocks for its first hour") {
  Scenario scenario = one_spare_node();
  scenario.nodes[0].created_seconds = today;
  scenario.workloads[0].pod.namespace_name = "kube-system";
  CHECK(first_action(scenario).after_seconds == hour + 600);
  flags_of(scenario).skip_nodes_with_system_pods = false;
  CHECK(first_action(scenario).after_seconds == 600);
}

TEST_CASE("one budget is shared by all the removals that are planned") {
  Scenario scenario = one_spare_node();
  add_nodes(scenario, "eight", {"a2"});
  scenario.workloads[0].running["a2"] = 1;
  scenario.workloads[0].replicas = 2;
  scenario.disruption_budgets = {
      {.name = "keep", .selector = {one_of("app", {"light"})}, .max_unavailable = {{1}}}};
  const Decision decision = first_action(scenario);
  CHECK(actions_of(decision) == "scale-down -a");
  CHECK(kept_node(decision, "a2").reason == Containing{"PodDisruptionBudget"});
}

TEST_CASE("a node stays for its annotation, its group's minimum, the flag, or having no group") {
  Scenario scenario = one_spare_node();
  SUBCASE("annotation") {
    scenario.nodes[0].scale_down_disabled = true;
    CHECK(why_a_stays(scenario) == Containing{"scale-down-disabled"});
  }
  SUBCASE("minimum") {
    scenario.pools[0].min_nodes = 2;
    CHECK(why_a_stays(scenario) == "group \"eight\" is at its minimum of 2 nodes");
  }
  SUBCASE("flag") {
    flags_of(scenario).scale_down_enabled = false;
    CHECK(why_a_stays(scenario) == "scale-down is turned off");
  }
  SUBCASE("no group") {
    scenario.nodes[0].labels["karpenter.sh/nodepool"] = "other";
    CHECK(why_a_stays(scenario) == Containing{"none of the groups"});
  }
}

TEST_CASE("ten empty nodes go at a time, down to the minimum") {
  Scenario scenario = groups_of({machine("small", 4, 20)});
  for (int k = 0; k < 14; ++k) add_nodes(scenario, "small", {cat('n', k)});
  CHECK(first_action(scenario).actions.size() == 10);
  scenario.pools[0].min_nodes = 2;
  add_running(scenario, "keeps the run going", pod_of(4, 1), {{"n0", 1}});
  CHECK(times_of(replayed(scenario), "delete") == "605 605 605 605 605 605 605 605 605 605 616 616");
}

TEST_CASE("a NotReady node goes after 20 minutes, unless so many are that the autoscaler stops") {
  Scenario scenario = groups_of({machine("small", 4, 20)});
  add_nodes(scenario, "small", {"a", "b", "c"});
  for (ClusterNode& node : scenario.nodes) node.ready = false;
  CHECK(first_action(scenario).after_seconds == 1200);
  add_nodes(scenario, "small", {"d"});
  scenario.nodes.back().ready = false;
  add_pending(scenario, "a", 1, pod_of(1, 1));
  const Decision decision = first_action(scenario);
  CHECK(actions_of(decision) == "nothing");
  CHECK(decision.unserved.at(0).reason == Containing{"has stopped"});
}

TEST_CASE("a node outlives its job by the unneeded time, and a pod in between resets the clock") {
  // Launched at 10 and Ready at 130; from then loops fall on 131, 141 and so on.
  Scenario scenario = groups_of({machine("small", 4, 20)});
  scenario.jobs = {job_of("a", 0, 1000, pod_of(4, 1))};
  CHECK(lifetimes_of(replayed(scenario)) == "small 10-1736");
  scenario.jobs.push_back(job_of("b", 1500, 100, pod_of(4, 1)));
  CHECK(lifetimes_of(replayed(scenario)) == "small 10-2206");
  scenario.pools[0].settings.scale_down_unneeded_seconds = 60;
  scenario.jobs.pop_back();
  CHECK(lifetimes_of(replayed(scenario)) == "small 10-1196");
}

TEST_CASE("a scale-up of any group keeps an idle GPU node for another 10 minutes, unless delays are local") {
  Scenario scenario = groups_of({machine("cpu", 16, 20), machine("gpu", 4, 100, 1)});
  scenario.jobs = {job_of("train", 0, 1000, pod_of(4, 1, 1))};
  for (int k = 0; k < 4; ++k)
    scenario.jobs.push_back(job_of(cat('j', k), 1500 + 500 * k, 5000, pod_of(16, 1)));
  const auto gpu_node_ends = [&] { return replayed(scenario).log->nodes.at(0).end_seconds; };
  // The last scale-up is at 3010, and loops then fall on 3011, 3021 and so on.
  CHECK(gpu_node_ends() == 3616);
  // It is unneeded from 1151.
  flags_of(scenario).scale_down_delay_type_local = true;
  CHECK(gpu_node_ends() == 1756);
}

TEST_CASE("scale-down-delay-after-delete spaces removals") {
  Scenario scenario = groups_of({machine("small", 4, 20)});
  scenario.jobs = {job_of("a", 0, 1000, pod_of(4, 1)), job_of("b", 0, 1050, pod_of(4, 1))};
  flags_of(scenario).scale_down_delay_after_delete_seconds = 300;
  CHECK(times_of(replayed(scenario), "delete") == "1736 2037");
}

TEST_CASE("a node that could not be emptied is tried again only every five minutes") {
  // It fails at 131, 431, 731 and 1031, so it is found empty at 1331 and not at 1131.
  Scenario scenario = groups_of({machine("small", 4, 20)});
  scenario.jobs = {job_of("a", 0, 1000, pod_of(1, 1))};
  CHECK(lifetimes_of(replayed(scenario)) == "small 10-1936");
}

TEST_CASE("a planned removal is called off when its pods' destination fills up") {
  Scenario scenario = one_spare_node();
  scenario.nodes[1].labels["disk"] = "ssd";
  PodSpec filler = pod_of(3, 1);
  filler.node_selector["disk"] = "ssd";
  scenario.jobs = {job_of("start", 0, 1, pod_of(0.1, 0)), job_of("filler", 400, 1000, filler)};
  // The room is back at 1400, and the tries are at 400, 700, 1000, 1300 and 1600.
  CHECK(times_of(replayed(scenario, Autoscaler::cluster_autoscaler, {}, hour), "delete") == "2205");
}

TEST_CASE("nodes that a held gang would use are not removed") {
  Scenario scenario = groups_of({machine("small", 4, 20)});
  scenario.controllers.scheduler.gangs = true;
  scenario.stock = {{.levels = {{0, 1}, {2000, 2}}}};
  scenario.jobs = {job_of("gang", 0, 100, pod_of(4, 1), 2)};
  const Simulation run = replayed(scenario);
  CHECK(run.jobs.finished == 1);
  CHECK(run.nodes_launched == 2);
}

TEST_CASE("a saved state carries the clocks of unneeded and NotReady nodes") {
  Scenario scenario = one_spare_node();
  const Decision first = one_step(scenario, 0);
  CHECK(first.again_in_seconds == 600);
  const Decision second = one_step(scenario, 240, first.state);
  CHECK(kept_node(second, "a").reason == "it has been unneeded for 4m of 10m");
  CHECK(actions_of(one_step(scenario, 600, second.state)) == "scale-down -a");
  scenario.nodes[0].ready = false;
  CHECK(actions_of(one_step(scenario, 600, second.state)) == "nothing");
  CHECK(actions_of(one_step(scenario, 1200, second.state)) == "scale-down -a");
  CHECK(actions_of(one_step(scenario, 0, {{"unneeded/a", INT64_MAX}, {"added", INT64_MAX}, {"x", 1}})) ==
        "nothing");
}

}  // namespace
}  // namespace poolwright::test::scaling
