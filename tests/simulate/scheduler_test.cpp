// kube-scheduler on clusters that no autoscaler changes. The first cases were seen on a real one.
#include <set>

#include "simulate/fixtures.hpp"

namespace poolwright::test::replays {
namespace {

Job ranked(std::string name, std::int64_t submit, std::int64_t gpus, std::int32_t priority) {
  PodSpec pod = pod_of(1, 1, gpus);
  pod.priority = priority;
  pod.labels = {{"job", name}};
  return job_of(std::move(name), submit, 1000, pod);
}

Simulation scheduled(const Scenario& scenario) { return simulate(scenario, instant(Autoscaler::karpenter)); }

}  // namespace

TEST_CASE("the default scores spread small pods, and a whole-node pod then waits") {
  Scenario scenario = fixed_cluster(3);
  scenario.jobs = {job_of("small", 0, 1000, pod_of(1, 4, 1), 3), job_of("whole", 10, 1000, pod_of(1, 4, 8))};
  const Simulation spread = scheduled(scenario);
  CHECK(times_of(spread, "start") == "0 small, 1000 whole");
  CHECK(spread.wait_causes.limit.max == 990);

  scenario.controllers.scheduler.scoring = Scoring::pack;
  CHECK(times_of(scheduled(scenario), "start") == "0 small, 10 whole");
}

TEST_CASE("a gang is bound in part, and holds its GPUs while it waits") {
  Scenario scenario = fixed_cluster(4);
  scenario.jobs = {job_of("first", 0, hour, pod_of(1, 1, 8)), job_of("gang", 0, hour, pod_of(1, 1, 8), 4)};
  const Simulation run = scheduled(scenario);
  CHECK(times_of(run, "bind") == "0 first, 0 gang, 0 gang, 0 gang, 3600 gang");
  CHECK(run.gpu_hours.held == 24);

  SUBCASE("unless the scheduler binds gangs whole, which lets a later job through") {
    scenario.controllers.scheduler.gangs = true;
    scenario.jobs.push_back(job_of("later", 10, 100, pod_of(1, 1, 8), 3));
    const Simulation whole = scheduled(scenario);
    CHECK(times_of(whole, "start") == "0 first, 10 later, 3600 gang");
    CHECK(whole.gpu_hours.held == 0);
  }
}

TEST_CASE("a job's pods stay in the zone of its first") {
  Scenario scenario = fixed_cluster(3);
  scenario.nodes[0].labels[zone] = "x";
  scenario.nodes[1].labels[zone] = scenario.nodes[2].labels[zone] = "y";
  PodSpec pod = pod_of(1, 1, 8);
  pod.preferred_node_affinity = {{1, {one_of(zone, {"x"})}}};
  scenario.jobs = {job_of("pair", 0, 100, pod, 2)};
  const Simulation run = scheduled(scenario);
  CHECK(nodes_of_job(run, "pair") == "a");
  CHECK(run.jobs.stuck == 1);

  scenario.controllers.scheduler.gangs = true;
  CHECK(times_of(scheduled(scenario), "finish") == "100 pair");
}

TEST_CASE("a soft taint outweighs an emptier node, and a tie is broken by the seed") {
  Scenario scenario = fixed_cluster(2);
  scenario.jobs = {job_of("j", 0, 100, pod_of(4, 16, 1), 3)};
  std::set<std::string> orders;
  SimulateOptions options = instant(Autoscaler::karpenter);
  for (options.seed = 1; options.seed <= 12; ++options.seed)
    orders.insert(nodes_of_job(simulate(scenario, options), "j").substr(0, 4));
  CHECK(orders == std::set<std::string>{"a, b", "b, a"});

  scenario.nodes[0].taints = {{"soft", "", Effect::prefer_no_schedule}};
  CHECK(nodes_of_job(scheduled(scenario), "j") == "b, b, b");
}

TEST_CASE("pods are bound by priority, and then by age") {
  Scenario scenario = fixed_cluster(1);
  scenario.jobs = {ranked("first", 0, 8, 9), ranked("old", 1, 8, 0), ranked("new", 2, 8, 0),
                   ranked("high", 3, 8, 5)};
  CHECK(times_of(scheduled(scenario), "start") == "0 first, 1000 high, 2000 old, 3000 new");
}

TEST_CASE("preemption takes two pods of low priority rather than one of middle priority") {
  Scenario scenario = fixed_cluster(2);
  scenario.jobs = {ranked("middle", 0, 8, 5), ranked("low-1", 1, 4, 1), ranked("low-2", 2, 4, 1),
                   ranked("high", 100, 8, 9)};
  const Simulation run = scheduled(scenario);
  CHECK(times_of(run, "evict") == "100 low-1, 100 low-2");
  CHECK(run.evictions_by_cause.at("preemption") == 2);
  CHECK(run.gpu_hours.lost == doctest::Approx(4.0 * (99 + 98) / 3600));
  CHECK(times_of(run, "finish") == "1000 middle, 1100 high, 2000 low-1, 2000 low-2");

  SUBCASE("unless a disruption budget speaks for them") {
    scenario.disruption_budgets = {{.name = "low",
                                    .selector = {one_of("job", {"low-1", "low-2"})},
                                    .max_unavailable = PodDisruptionBudget::Amount{1}}};
    CHECK(times_of(scheduled(scenario), "evict").starts_with("100 middle"));
  }
  SUBCASE("and none if its policy is Never") {
    PodSpec pod = *scenario.jobs[3].roles[0].pod;
    pod.preempts = false;
    scenario.jobs[3] = job_of("high", 100, 1000, pod);
    CHECK(scheduled(scenario).evictions == 0);
  }
}

TEST_CASE("preemption spares the pods that it need not evict, the oldest first") {
  Scenario scenario = fixed_cluster(1);
  scenario.jobs = {ranked("old", 0, 3, 1), ranked("new", 1, 3, 1), ranked("high", 100, 4, 9)};
  CHECK(times_of(scheduled(scenario), "evict") == "100 new");
}

TEST_CASE("an image is pulled once for each node") {
  Scenario scenario = fixed_cluster(1);
  PodSpec two_images = pod_of(1, 1, 1);
  two_images.images = {"trainer", "logger"};
  PodSpec known = pod_of(1, 1, 1);
  known.images = {"trainer"};
  scenario.jobs = {job_of("a", 0, 1000, two_images), job_of("b", 10, 1000, known),
                   job_of("c", 500, 1000, known)};
  CHECK(times_of(simulate(scenario, logged(Autoscaler::karpenter)), "start") == "60 b, 120 a, 500 c");
}

}  // namespace poolwright::test::replays
