#include <doctest/doctest.h>

#include <poolwright/poolwright.hpp>

#include <stdexcept>
#include <thread>

namespace poolwright {
namespace {

InstanceType gpu_machine(const char* name, std::int64_t gpus, std::int64_t dollars) {
  const Resources size = {{"cpu", gpus * 8000}, {"nvidia.com/gpu", gpus}, {"pods", 100}};
  return {name, {}, size, size, {{Money{dollars * 1'000'000}}}};
}

Workload job(const char* name, std::int64_t pods, std::int64_t gpus, std::int32_t priority = 0) {
  return {.name = name,
          .replicas = pods,
          .pod = {.requests = {{"cpu", 1000}, {"nvidia.com/gpu", gpus}}, .priority = priority}};
}

/// One GPU costs $2 an hour alone, and $1 on a node of eight.
Scenario cluster(std::vector<Workload> workloads, Resources limits = {}) {
  return {.catalog = {.name = "two", .types = {gpu_machine("one", 1, 2), gpu_machine("eight", 8, 8)}},
          .pools = {{.name = "gpu", .limits = std::move(limits)}},
          .workloads = std::move(workloads)};
}

TEST_CASE("a pod never spans nodes, even when the GPU totals would fit") {
  const Plan found = plan(cluster({job("wide", 3, 5)}));  // 15 GPUs, but no node holds two such pods.
  REQUIRE(found.nodes.size() == 1);
  CHECK(found.nodes[0].count == 3);
  CHECK(found.cost_per_hour.dollars() == 24);
  CHECK(found.cost_per_month().dollars() == 24 * 730);
  CHECK(found.optimal);
}

TEST_CASE("a large input that packs evenly is proven optimal, to the micro-dollar") {
  Scenario scenario =
      cluster({job("a", 30'000, 5), job("b", 90'000, 1)});  // Each $8 node holds one and three.
  scenario.catalog.types[0].offerings[0].price_per_hour = Money{2'000'001};
  const Plan found = plan(scenario);
  CHECK(found.cost_per_hour.dollars() == 240'000);
  CHECK(found.optimal);
  CHECK(verify(scenario, found).valid());
}

TEST_CASE("a node says which resource limits it") {
  Workload hungry = job("hungry", 1, 2);
  hungry.pod.requests["cpu"] = 60'000;
  const Purchase node = plan(cluster({hungry})).nodes.at(0);
  CHECK(node.limited_by == "cpu");  // 60 of 64, against 2 of 8 GPUs.
  CHECK(node.requested == Resources{{"cpu", 60'000}, {"nvidia.com/gpu", 2}, {"pods", 1}});
  CHECK(plan(cluster({job("full", 8, 1)})).nodes.at(0).limited_by == "nvidia.com/gpu");
}

TEST_CASE("workloads of one shape share nodes, and each keeps its own count") {
  const Plan found = plan(cluster({job("a", 19, 1), job("b", 5, 1)}));
  using Pods = std::map<std::string, std::int64_t>;
  REQUIRE(found.nodes.size() == 2);
  CHECK(found.nodes[0].count == 2);
  CHECK(found.nodes[0].pods == Pods{{"a", 8}});
  CHECK(found.nodes[1].pods == Pods{{"a", 3}, {"b", 5}});
  CHECK(found.baselines.node_per_pod.cost_per_hour.dollars() == 48);
}

TEST_CASE("shares follow what each pod costs at the margin") {
  // Another five-GPU pod needs another $8 node. Two-GPU pods come four to a node, so $2 each, and fill the
  // spare room beside the wide ones, whose share falls to $6.
  const Plan found = plan(cluster({job("narrow", 14, 2), job("wide", 10, 5)}));
  CHECK(found.cost_per_hour.dollars() == 88);
  CHECK(found.shares.at(0).cost_per_hour.dollars() == doctest::Approx(28).epsilon(0.005));
  CHECK(found.shares.at(1).cost_per_hour.dollars() == doctest::Approx(60).epsilon(0.005));
}

TEST_CASE("a limit makes the plan buy dearer nodes before it leaves a pod out") {
  const Plan found = plan(cluster({job("a", 7, 1)}, {{"nvidia.com/gpu", 7}}));
  CHECK(found.unplaced.empty());
  CHECK(found.cost_per_hour.dollars() == 14);
  CHECK(found.optimal);
}

TEST_CASE("one pod of high priority goes before many of low priority, and the reason gives the numbers") {
  const Plan found = plan(cluster({job("many", 8, 1), job("urgent", 1, 6, 100)}, {{"nvidia.com/gpu", 8}}));
  REQUIRE(found.unplaced.size() == 1);
  CHECK(found.unplaced[0].workload == "many");
  CHECK(found.unplaced[0].count == 6);
  CHECK(
      found.unplaced[0].reason ==
      R"(pool "gpu": its limit on nvidia.com/gpu is 8, the plan uses 8, and a node for this pod adds at least 1)");
  CHECK(found.optimal);
}

TEST_CASE("a reason gives the shortage as well as the taint, as a toleration alone would not help") {
  Scenario scenario = cluster({job("huge", 1, 16)});
  scenario.pools[0].taints.push_back({"gpu"});
  CHECK(plan(scenario).unplaced.at(0).reason ==
        R"(pool "gpu": needs 16 nvidia.com/gpu, but its nodes have at most 8 (eight), )"
        "and needs a toleration for the taint gpu:NoSchedule");
}

TEST_CASE("a type with no price is never bought, and no pods need no nodes") {
  Scenario scenario = cluster({job("a", 8, 1)});
  scenario.catalog.types[1].offerings[0].price_per_hour.reset();
  CHECK(plan(scenario).cost_per_hour.dollars() == 16);

  const Plan empty = plan(cluster({job("a", 0, 1)}));
  CHECK(empty.nodes.empty());
  CHECK(empty.optimal);
}

TEST_CASE("a result says when the time limit was hit") {
  const Scenario scenario = cluster({job("narrow", 13, 2), job("wide", 10, 5)});
  CHECK(plan(scenario, {.time_limit_seconds = 0}).time_limit_hit);
  CHECK_FALSE(plan(scenario, {.time_limit_seconds = 3600}).time_limit_hit);
  CHECK_THROWS_AS(plan(scenario, {.effort = 0}), InputError);
}

TEST_CASE("a DaemonSet that no node admits is reported, as it takes no room") {
  Scenario scenario = cluster({job("a", 1, 1)});
  scenario.daemon_sets.push_back({"exporter", {.node_selector = {{"nvidia.com/gpu.present", "true"}}}});
  const auto notes = plan(scenario).basis.not_modelled;
  REQUIRE(notes.size() == 1);
  CHECK(notes[0].object == R"(DaemonSet "exporter")");
}

TEST_CASE("a zone outside the catalog's region is reported, as its prices are another's") {
  Scenario scenario = cluster({job("a", 1, 1)});
  scenario.catalog.region = "us-east-1";
  scenario.workloads[0].pod.node_selector["topology.kubernetes.io/zone"] = "us-east-1b";
  CHECK(plan(scenario).basis.not_modelled.empty());
  scenario.workloads[0].pod.node_selector["topology.kubernetes.io/zone"] = "eu-west-1a";
  CHECK(plan(scenario).basis.not_modelled.at(0).message.starts_with(
      "nodes in eu-west-1a are priced as in us-east-1"));
}

TEST_CASE("a control stops a plan, and its callback runs on the calling thread") {
  const Scenario scenario = cluster({job("a", 3, 5)});
  Control control;
  std::thread::id caller;
  control.on_progress = [&](const Progress&) {
    caller = std::this_thread::get_id();
    throw std::domain_error("stop");
  };
  CHECK_THROWS_AS(plan(scenario, {}, &control), std::domain_error);
  CHECK(caller == std::this_thread::get_id());

  Control cancelled;
  cancelled.cancel();
  CHECK_THROWS_AS(plan(scenario, {}, &cancelled), Cancelled);
}

}  // namespace
}  // namespace poolwright
