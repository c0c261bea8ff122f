// Karpenter's known ways to waste money, at the built-in prices. Numbers are those of public reports in
// kubernetes-sigs/karpenter and aws/karpenter-provider-aws.
#include "karpenter/clusters.hpp"

namespace poolwright::test {
namespace {

constexpr const char* by_family = "karpenter.k8s.aws/instance-family";

Site with_gpu_pods(const std::string& family_name, std::int64_t count) {
  Site site = aws_site(by_family, {family_name});
  site.add_pending("w", count, 2).pod = pod_of(2, 13, 1);
  return site;
}

/// The first launch, and that it is the last: consolidation does not repair it.
void check_stays(const Site& site, const std::string& type, std::int64_t micros) {
  const Decision decision = site.first();
  CHECK(actions_of(decision) == cat("provision +1 ", type));
  CHECK(decision.change_per_hour.micros == micros);
  CHECK(lifetimes_of(site.run(hour)) == cat(type, " 1-3600"));
}

TEST_CASE("report 5379: 1-GPU pods that arrive together stay on one large node") {
  check_stays(with_gpu_pods("g5", 2), "g5.12xlarge", 5'672'000);
  check_stays(with_gpu_pods("g4dn", 2), "g4dn.12xlarge", 3'912'000);
  check_stays(with_gpu_pods("g5", 5), "g5.48xlarge", 16'288'000);
}

TEST_CASE("report 5379: apart, or with the GPU count capped, they get small ones") {
  Site site = aws_site(by_family, {"g5"});
  site.jobs = {job_of("a", 0, hour, pod_of(2, 13, 1)), job_of("b", 5, hour, pod_of(2, 13, 1))};
  CHECK(launches_of(site.run()) == "g5.xlarge 1, g5.xlarge 6");
  site = with_gpu_pods("g5", 5);
  site.pools[0].requirements.push_back(one_of("karpenter.k8s.aws/instance-gpu-count", {"1"}));
  CHECK(site.acts() == "provision +5 g5.xlarge");
}

TEST_CASE("report 2457: two pods that just overflow a node stay on one of twice the size") {
  Site site = aws_site(by_family, {"c6a"});
  site.add_pending("a", 1, 3).pod = pod_of(3, 3);
  site.add_pending("b", 1, 1).pod = pod_of(1, 1);
  check_stays(site, "c6a.2xlarge", 306'000);
}

TEST_CASE("of two pools of equal weight the later name wins, and consolidation asks it again") {
  Site site = with_gpu_pods("g5", 1);
  site.pools.push_back(with_gpu_pods("g4dn", 1).pools[0]);
  site.pools[1].name = "a";
  check_stays(site, "g5.xlarge", 1'006'000);
}

TEST_CASE("report 3063: a claim outgrows spot, and stays on demand") {
  Site site;
  site.catalog.types = {machine("xlarge", 4, 0), machine("2xlarge", 8, 0)};
  site.catalog.types[0].offerings = {{Money{153'000}}, {Money{60'000}, CapacityType::spot}};
  site.catalog.types[1].offerings = {{Money{306'000}}};
  site.add_pending("w", 2, 3);
  check_stays(site, "2xlarge", 306'000);
}

TEST_CASE("report 5304: a node is never split, though two spot halves cost less") {
  Site site;
  site.catalog.types = {machine("xlarge", 4, 0), machine("2xlarge", 8, 0)};
  site.catalog.types[0].offerings = {{Money{134'800}, CapacityType::spot}};
  site.catalog.types[1].offerings = {{Money{290'300}, CapacityType::spot}};
  site.controllers.karpenter.spot_to_spot_consolidation = true;
  site.add("a", "2xlarge", {3, 3}).labels[capacity_type] = "spot";
  const Decision decision = site.first();
  CHECK(actions_of(decision) == "nothing");
  CHECK(kept_node(decision, "a").reason == Containing{"costs no less than its $0.2903/h"});
}

TEST_CASE("report 1962: a merge is missed unless its nodes come first") {
  Site site = aws_site(instance_type, {"c5a.xlarge", "c6a.2xlarge", "m6a.xlarge"});
  site.policy().budgets = {{100}};
  site.add("a", "c5a.xlarge", {1});
  site.add("b", "c5a.xlarge", {1});
  site.add("c", "c6a.2xlarge", {7.5});
  site.pod("a0") = site.pod("b0") = pod_of(1, 6);
  site.pod("c0") = pod_of(7.5, 12);
  CHECK(site.acts() == "nothing");
  CHECK(site.run(hour).cost == Money{614'000});
  site.nodes[2].do_not_disrupt = true;
  const Decision decision = site.first();
  CHECK(actions_of(decision) == "consolidate +1 m6a.xlarge -a -b");
  CHECK(decision.change_per_hour == Money{478'800 - 614'000});
}

TEST_CASE("report 729: shared GPUs are not foreseen, so four pods get four nodes") {
  Site site = aws_site(instance_type, {"g5.xlarge"});
  site.pools[0].gpu_sharing = {GpuSharing::Strategy::time_slicing, 4};
  site.add_pending("w", 4, 0).pod = pod_of(0.5, 1, 1);
  CHECK(site.acts() == "provision +4 g5.xlarge");
  // Once the shares are reported, one node is enough.
  const Simulation result = site.run(hour);
  CHECK(result.nodes_launched == 4);
  CHECK(std::ranges::count(result.log.value().nodes, hour, &NodeRecord::end_seconds) == 1);
}

TEST_CASE("report 701: the job that outlasts its neighbours is evicted, and starts again") {
  Site site = aws_site(by_family, {"g5"});
  for (const char* name : {"a", "b", "c"}) site.jobs.push_back(job_of(name, 0, hour, pod_of(2, 13, 1)));
  site.jobs.push_back(job_of("survivor", 0, 10 * hour, pod_of(2, 13, 1)));
  // The others end at 3701; the loop turns at 3710; the new node is ready at 3825.
  const Simulation result = site.run();
  CHECK(launches_of(result) == "g5.12xlarge 1, g5.xlarge 3725");
  CHECK(result.evictions == 1);
  CHECK(result.gpu_hours.lost == doctest::Approx((3825.0 - 101) / 3600));
  CHECK(result.log.value().jobs.back().finish_seconds == 3825 + (10 * hour));
}

TEST_CASE("report 711: a dry run gives each pod's destination or failing rule, and the change in price") {
  Site site;
  site.add("a", "medium", {1, 1}).labels["disk"] = "fast";
  site.add("b", "medium", {2}).do_not_disrupt = true;
  site.pod("a1").node_selector = {{"disk", "fast"}};
  const KeptNode kept = kept_node(site.first(), "a");
  CHECK(kept.reason == "without it, a pod would have nowhere to go");
  REQUIRE(kept.pods.size() == 2);
  CHECK(kept.pods[0].destination == "b");
  CHECK(kept.pods[1].workload == "a1");
  CHECK(kept.pods[1].why_not == Containing{"1 without the label disk=fast"});

  site.nodes[1].do_not_disrupt = false;
  const Decision decision = site.first();
  REQUIRE(actions_of(decision) == "consolidate -b");
  CHECK(decision.actions[0].pods.at(0).destination == "a");
  CHECK(decision.change_per_hour == Money{-180'000});
}

TEST_CASE("report 7658: 33,000 pods that spread over zones are placed in one pass") {
  Site site;
  site.catalog.types = {machine("small", 2, 10), machine("huge", 100, 500)};
  site.pools[0].requirements = {one_of(zone, {"a", "b", "c"})};
  for (const int cores : {1, 2, 5}) {
    PodSpec& pod = site.add_pending(cat('w', cores), 11'000, cores).pod;
    pod.labels = {{"app", cat(cores)}};
    pod.spread = {{{one_of("app", {cat(cores)})}, zone}};
  }
  const Decision decision = site.first();
  CHECK(decision.unserved.empty());
  // Each zone has 3,666 or 3,667 pods of each size: from 29,328 to 29,336 cores, so 294 nodes.
  std::map<std::string, std::int64_t> by_zone;
  for (const NewNodes& nodes : decision.actions.at(0).launch) by_zone[nodes.zone] += nodes.count;
  CHECK(by_zone == std::map<std::string, std::int64_t>{{"a", 294}, {"b", 294}, {"c", 294}});
}

TEST_CASE("report 903: 700 half-empty nodes shrink no faster than the budget and validation allow") {
  Site site;
  site.catalog.types = {machine("only", 2, 10)};
  site.policy().budgets = {{1, false}};
  Workload& workload = site.workloads.emplace_back(
      Workload{.name = "w", .kind = "Deployment", .replicas = 700, .pod = pod_of(1, 0)});
  for (int k = 0; k < 700; ++k) workload.running[site.add(cat('n', k), "only").name] = 1;
  const auto shrunk_at = [&] {
    const Simulation result = site.run(3 * hour);
    std::vector<std::int64_t> ends;
    for (const NodeRecord& node : result.log.value().nodes) ends.push_back(node.end_seconds);
    CHECK(std::erase(ends, 3 * hour) == 350);
    return std::ranges::max(ends);
  };
  CHECK(shrunk_at() == 350 * 15);
  // The default budget takes 70, 63, 57, 51, 46 and 42 nodes, and then the last 21.
  site.policy().budgets = {NodeBudget{}};
  CHECK(shrunk_at() == 7 * 15);
}

}  // namespace
}  // namespace poolwright::test
