// Rules between pods, on cases that can be worked by hand.
#include "problem/certificate.hpp"
#include "support/scenarios.hpp"

namespace poolwright {
namespace {

using test::gpu;
using test::machine;
using test::one_of;
using test::pods;
using test::zone;

constexpr const char* host = "kubernetes.io/hostname";

/// 2 cores for 10 cents or 8 for 30, in zones a, b and c.
Scenario small_and_large() {
  return {.catalog = {.name = "test", .types = {machine("small", 2, 10), machine("large", 8, 30)}},
          .pools = {{.name = "all", .requirements = {one_of(zone, {"a", "b", "c"})}}}};
}

std::vector<Requirement> app(const std::string& name) { return {one_of("app", {name})}; }

Workload& add(Scenario& scenario, const std::string& name, std::int64_t count, std::int64_t cores) {
  Workload& added = scenario.workloads.emplace_back(pods(name, count, cores));
  added.pod.labels["app"] = name;
  return added;
}

ClusterNode node(const std::string& name, const InstanceType& type, const std::string& in_zone) {
  return {name, {{test::instance_type, type.name}, {zone, in_zone}}, {}, type.allocatable, type.allocatable};
}

Money cents(std::int64_t amount) { return {amount * 10'000}; }

Plan proven(const Scenario& scenario) {
  Plan found = plan(scenario);
  CHECK(found.optimal);
  const Verification verdict = verify(scenario, read_plan({"plan", to_json(found)}));
  CHECK_MESSAGE(verdict.valid(), verdict.faults.front());
  return found;
}

std::string faults(const Scenario& scenario, const Plan& found) {
  return join(verify(scenario, found).faults);
}

bool has(const std::string& text, const char* part) { return text.find(part) != std::string::npos; }

TEST_CASE("rules that part pods raise the cost, Karpenter's too, and a plan that ignores them is refused") {
  Scenario scenario = small_and_large();
  PodSpec& pod = add(scenario, "web", 4, 2).pod;
  const Plan crowded = proven(scenario);
  REQUIRE(crowded.cost_per_hour == cents(30));
  const char* fault = "";
  SUBCASE("a host port") {
    pod.host_ports.push_back({80});
    fault = "web breaks its host port 80";
  }
  SUBCASE("anti-affinity by host") {
    pod.pod_anti_affinity.push_back({app("web"), host});
    fault = "web breaks its anti-affinity by kubernetes.io/hostname";
  }
  SUBCASE("spread by host") {
    pod.spread.push_back({app("web"), host});
    fault = "web breaks its spread by kubernetes.io/hostname with maxSkew 1";
  }
  const Plan apart = proven(scenario);
  CHECK(apart.cost_per_hour == cents(40));
  CHECK(apart.baselines.karpenter.cost_per_hour == cents(40));
  CHECK(has(faults(scenario, crowded), fault));
}

TEST_CASE("a spread fills every zone, and a thousand pods are proven as quickly as ten") {
  // 334 pods in one zone and 333 in the others: 83 large nodes in each, and 2, 1 and 1 small ones.
  Scenario scenario = small_and_large();
  add(scenario, "web", 1000, 2).pod.spread.push_back({app("web"), zone});
  const Plan found = plan(scenario, {.effort = 10});
  CHECK(found.cost_per_hour == cents(249 * 30 + 4 * 10));
  CHECK(found.optimal);
  CHECK(verify(scenario, found).valid());
}

TEST_CASE("a zone that has no node for the pods stops a spread after maxSkew in each of the others") {
  Scenario scenario = small_and_large();
  scenario.pools = {
      {.name = "any", .requirements = {one_of(zone, {"a", "b"})}},
      {.name = "tiny", .requirements = {one_of(zone, {"c"}), one_of(test::instance_type, {"small"})}}};
  add(scenario, "big", 6, 4).pod.spread.push_back({app("big"), zone, 2});
  const Plan found = proven(scenario);
  REQUIRE(found.unplaced.size() == 1);
  CHECK(found.unplaced[0].count == 2);
  CHECK(has(found.unplaced[0].reason, "maxSkew 2 (a has 2, b has 2, c has 0)"));
  CHECK(found.baselines.karpenter.unplaced == 2);
}

TEST_CASE("where nothing names the zones, three are supposed, and the result says so") {
  Scenario scenario{.catalog = builtin_catalog("aws")};
  for (InstanceType& type : scenario.catalog.types) type.offerings = {{type.offerings[0].price_per_hour}};
  add(scenario, "etcd", 4, 1).pod.pod_anti_affinity.push_back({app("etcd"), zone});
  const Plan found = proven(scenario);
  CHECK(found.unplaced.at(0).count == 1);
  CHECK(has(join(found.basis.assumptions), "us-east-1a, us-east-1b, us-east-1c are taken to exist"));
}

TEST_CASE("affinity by host pairs pods, and pods that wait for each other never start") {
  Scenario scenario = small_and_large();
  add(scenario, "cache", 2, 2).pod.pod_anti_affinity.push_back({app("cache"), host});
  PodSpec& web = add(scenario, "web", 2, 2).pod;
  web.pod_affinity.push_back({app("cache"), host});
  web.pod_anti_affinity.push_back({app("web"), host});
  CHECK(proven(scenario).cost_per_hour == cents(60));

  scenario.workloads[0].pod.pod_affinity.push_back({app("web"), host});
  const Plan stuck = proven(scenario);
  CHECK(stuck.nodes.empty());
  CHECK(has(stuck.unplaced.at(0).reason, "finds no matching pod"));
}

TEST_CASE("a DaemonSet's host port is taken on every node") {
  Scenario scenario = small_and_large();
  scenario.daemon_sets.push_back({"exporter", {.host_ports = {{9400}}}});
  add(scenario, "tcp", 1, 1).pod.host_ports.push_back({9400});
  add(scenario, "udp", 1, 1).pod.host_ports.push_back({9400, "UDP"});
  const Plan found = proven(scenario);
  REQUIRE(found.unplaced.size() == 1);
  CHECK(found.unplaced[0].workload == "tcp");
  CHECK(has(found.unplaced[0].reason, "host port 9400 is taken"));
}

/// Two GPU models: 4 of one for $3, or 1 of the other for $1.
Scenario two_models() {
  Scenario scenario = small_and_large();
  scenario.catalog.types = {machine("four", 8, 300, 4), machine("one", 8, 100, 1)};
  for (InstanceType& type : scenario.catalog.types)
    type.labels["karpenter.k8s.aws/instance-gpu-name"] = type.name;
  add(scenario, "train", 5, 1).pod.requests[gpu] = 1;
  return scenario;
}

TEST_CASE("a gang keeps to one GPU model") {
  Scenario scenario = two_models();
  const Plan mixed = proven(scenario);
  CHECK(mixed.cost_per_hour == cents(400));
  scenario.gangs.push_back({"train", {"train"}});
  CHECK(proven(scenario).cost_per_hour == cents(500));
  CHECK(has(faults(scenario, mixed), "one GPU model for gang train"));
}

TEST_CASE("a limit or a quota that admits part of a gang places none of it, and says so") {
  Scenario scenario = two_models();
  const char* reason = "";
  SUBCASE("a limit") {
    scenario.pools[0].limits[gpu] = 4;
    reason = "its limit on nvidia.com/gpu is 4, the plan uses 0, and the gang asks for 5";
  }
  SUBCASE("a quota") {
    scenario.policies.quotas.push_back({.name = "q", .hard = {{"requests.nvidia.com/gpu", "4"}}});
    reason = "its quota admits 4: ";
  }
  const Plan part = proven(scenario);
  CHECK(part.cost_per_hour == cents(300));
  scenario.gangs.push_back({"train", {"train"}});
  const Plan none = proven(scenario);
  CHECK(none.nodes.empty());
  CHECK_MESSAGE(has(none.unplaced.at(0).reason, reason), none.unplaced.at(0).reason);
  CHECK(has(faults(scenario, part), "gang train is placed only in part"));

  scenario.gangs[0].min_pods = 3;
  CHECK(proven(scenario).cost_per_hour == cents(300));
}

TEST_CASE("an elastic gang keeps the roles that it cannot do without") {
  // Under 4 GPUs, four workers fit on a node at $3. With the master's 6 cores, three need one at $4.
  Scenario scenario = two_models();
  scenario.catalog.types = {machine("lean", 8, 300, 4), machine("rich", 16, 400, 4)};
  scenario.pools[0].limits[gpu] = 4;
  add(scenario, "master", 1, 6).pod.requests[gpu] = 1;
  scenario.gangs.push_back({.name = "job",
                            .workloads = {"master", "train"},
                            .min_pods = 3,
                            .min_pods_by_workload = {{"master", 1}}});
  const Plan found = proven(scenario);
  CHECK(found.nodes.at(0).pods == std::map<std::string, std::int64_t>{{"master", 1}, {"train", 3}});
}

TEST_CASE(
    "a gang that its cheapest model has no room for moves to another, even with no time to split cases") {
  Scenario scenario = two_models();
  scenario.pools = {
      {.name = "cheap", .requirements = {one_of(test::instance_type, {"four"})}, .limits = {{gpu, 4}}},
      {.name = "spare", .requirements = {one_of(test::instance_type, {"one"})}}};
  scenario.gangs.push_back({"train", {"train"}});
  const Plan found = plan(scenario, {.effort = 0.001});
  CHECK(found.unplaced.empty());
  CHECK(found.cost_per_hour == cents(500));
}

TEST_CASE("two gangs that crowd one model do not both move to the next") {
  // 10 GPUs of one model and 8 of another hold gangs of 8 and 4 only if they part.
  Scenario scenario = two_models();
  scenario.catalog.types[0] = machine("four", 8, 90, 1);
  scenario.catalog.types[0].labels["karpenter.k8s.aws/instance-gpu-name"] = "four";
  scenario.pools = {
      {.name = "cheap", .requirements = {one_of(test::instance_type, {"four"})}, .limits = {{gpu, 10}}},
      {.name = "dear", .requirements = {one_of(test::instance_type, {"one"})}, .limits = {{gpu, 8}}}};
  scenario.workloads.clear();
  for (const auto& [name, workers] : {std::pair("a", 7), {"b", 3}}) {
    add(scenario, cat(name, "/master"), 1, 1).pod.requests[gpu] = 1;
    add(scenario, cat(name, "/worker"), workers, 1).pod.requests[gpu] = 1;
    scenario.gangs.push_back({name, {cat(name, "/master"), cat(name, "/worker")}});
  }
  CHECK(plan(scenario, {.effort = 0.001}).unplaced.empty());
}

TEST_CASE("a spread that a limit holds back is named as the reason") {
  Scenario scenario = small_and_large();
  scenario.pools = {{.name = "a", .requirements = {one_of(zone, {"a"})}, .limits = {{"nodes", 1}}},
                    {.name = "b", .requirements = {one_of(zone, {"b"})}}};
  add(scenario, "big", 6, 8).pod.spread.push_back({app("big"), zone});
  CHECK(has(proven(scenario).unplaced.at(0).reason, "maxSkew 1 (a has 1, b has 2)"));
}

TEST_CASE("pods that exist hold their quota, and those that do not are refused in the API server's words") {
  Scenario scenario = small_and_large();
  add(scenario, "old", 2, 2).waiting = 2;
  add(scenario, "new", 3, 1).pod.priority = 10;
  const Plan unmetered = proven(scenario);
  scenario.policies.quotas.push_back({.name = "q", .hard = {{"requests.cpu", "5"}}});
  const Plan found = proven(scenario);
  REQUIRE(found.unplaced.size() == 1);
  CHECK(found.unplaced[0].count == 2);
  CHECK(has(found.unplaced[0].reason,
            "requested: requests.cpu=1, used: requests.cpu=5, limited: requests.cpu=5"));
  CHECK(has(faults(scenario, unmetered), R"(its pods pass requests.cpu in quota "default/q")"));
}

/// Two large nodes, each with one 2-core pod.
Scenario half_empty_cluster() {
  Scenario scenario = small_and_large();
  scenario.nodes = {node("n1", scenario.catalog.types[1], "a"), node("n2", scenario.catalog.types[1], "b")};
  add(scenario, "web", 2, 2).running = {{"n1", 1}, {"n2", 1}};
  return scenario;
}

TEST_CASE("a running cluster gets what to add, and what it would cost if repacked") {
  // Each node has room for one 4-core pod, and the third needs a new one. All 16 cores fit on two.
  Scenario scenario = half_empty_cluster();
  add(scenario, "batch", 3, 4);
  Plan found = proven(scenario);
  CHECK(found.cost_per_hour == cents(30));
  CHECK(found.baselines.karpenter.cost_per_hour == cents(30));
  const RunningCluster cluster = found.cluster.value();
  CHECK(cluster.cost_per_hour == cents(60));
  CHECK(cluster.repacked->cost_per_hour == cents(60));
  CHECK(cluster.repacked->optimal);

  Plan forged = *cluster.repacked;
  forged.lower_bound = cents(70);
  found.cluster.value().repacked = std::make_shared<Plan>(forged);
  CHECK(has(faults(scenario, found), "when repacked, the certificate fails"));
}

TEST_CASE("a repacking places every running pod, and never costs more than leaving them be") {
  Scenario scenario = half_empty_cluster();
  scenario.workloads[0].pod.host_ports.push_back({80});
  scenario.pools[0].limits["nodes"] = 0;
  SUBCASE("on a cordoned node") { scenario.nodes[0].taints.push_back({"node.kubernetes.io/unschedulable"}); }
  SUBCASE("of a gang across zones") { scenario.gangs.push_back({"web", {"web"}}); }
  const Plan found = plan(scenario, {.time_limit_seconds = 0});
  const RunningCluster cluster = found.cluster.value();
  CHECK(cluster.repacked->unplaced.empty());
  CHECK(cluster.repacked->cost_per_hour == cents(60));
  CHECK(verify(scenario, found).valid());
}

TEST_CASE("a node without a price is in no cost, and keeps its pods") {
  Scenario scenario = half_empty_cluster();
  scenario.nodes[0].labels[test::capacity_type] = "spot";
  const RunningCluster cluster = proven(scenario).cluster.value();
  CHECK(cluster.cost_per_hour == cents(30));
  CHECK(cluster.unpriced_nodes == std::vector<std::string>{"n1"});
  REQUIRE(cluster.repacked->existing_nodes.size() == 1);
  CHECK(cluster.repacked->existing_nodes[0].name == "n1");
  CHECK(cluster.repacked->existing_nodes[0].pods.at("web") == 1);
}

TEST_CASE("the rest of a gang joins the pods of it that are running") {
  Scenario scenario = half_empty_cluster();
  add(scenario, "train", 3, 6).running = {{"n2", 1}};
  scenario.gangs.push_back({"train", {"train"}});
  const Plan found = proven(scenario);
  CHECK(found.existing_nodes.empty());
  REQUIRE(found.nodes.size() == 1);
  CHECK(found.nodes[0].zone == "b");
  CHECK(found.nodes[0].count == 2);
}

TEST_CASE("a zone that has only free nodes, and too few, is ruled out by proof") {
  // One pod to a node. Zone z has one node and no pool, so all three pods need new nodes.
  Scenario scenario = small_and_large();
  scenario.nodes = {node("n1", scenario.catalog.types[1], "z")};
  for (InstanceType& type : scenario.catalog.types) type.offerings[0].price_per_hour = cents(1000);
  add(scenario, "train", 3, 1).pod.host_ports.push_back({80});
  scenario.gangs.push_back({"train", {"train"}});
  CHECK(proven(scenario).cost_per_hour == cents(3000));
}

TEST_CASE("a certificate must cover every case of its splits") {
  Scenario scenario = two_models();
  scenario.gangs.push_back({"train", {"train"}});
  Plan found = proven(scenario);
  Certificate forged = *found.certificate;
  REQUIRE(forged.same_pods.size() > 1);
  forged.same_pods.pop_back();
  found.certificate = std::make_shared<Certificate>(forged);
  CHECK(has(faults(scenario, found), "it leaves a case open"));
}

}  // namespace
}  // namespace poolwright
