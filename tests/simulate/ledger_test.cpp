#include "simulate/fixtures.hpp"

namespace poolwright::test::replays {

using doctest::Approx;

TEST_CASE("a job pays for its node's boot, its image and its work") {
  Scenario scenario = priced_by_the_second();
  scenario.jobs = {job_of("a", 1000, hour, pod_of(1, 1, 1))};
  const Simulation run = simulate(scenario, logged());
  CHECK(lifetimes_of(run) == "one 0-3780");
  CHECK(run.start_seconds == 1000);
  CHECK(run.duration_seconds == 3780);
  CHECK(run.cost == Money{3'780'000});
  CHECK(run.floor.dollars() == Approx(3.6));
  CHECK(run.gpu_hours.paid == Approx(1.05));
  CHECK(run.gpu_hours.used == 1);
  CHECK(run.gpu_hours.booting == Approx(0.05));
  CHECK(run.gpu_hours.idle == 0);
  CHECK(run.wait_seconds.p50 == 180);
  CHECK(run.wait_causes.boot.p50 == 180);
  CHECK(run.jobs.finished == 1);
  CHECK(run.cost_by_pool.at("p") == run.cost);
}

TEST_CASE("a node is billed for a minute at least, but not on Azure") {
  Scenario scenario = priced_by_the_second();
  scenario.jobs = {job_of("a", 0, 10, pod_of(1, 1, 1))};
  const Simulation run = simulate(scenario, instant());
  CHECK(run.cost == Money{60'000});
  CHECK(run.gpu_hours.idle == Approx(50.0 / 3600));
  CHECK(run.idle_cost == Money{50'000});
  scenario.catalog.cloud = Cloud::azure;
  CHECK(simulate(scenario, instant()).cost == Money{10'000});
}

TEST_CASE("the ledger rounds once, not for each node") {
  // A node costs 100 x 17 / 3600 = 0.47 millionths of a dollar, which alone would round to nothing.
  Scenario scenario = priced_by_the_second();
  scenario.catalog.types[0].offerings[0].price_per_hour = Money{17};
  scenario.jobs = {job_of("a", 0, 100, pod_of(4, 1), 36)};
  CHECK(simulate(scenario, instant()).cost == Money{17});
}

TEST_CASE("a reservation is paid for whether it is used or not") {
  Scenario scenario = priced_by_the_second();
  scenario.reservations = {{.name = "r", .instance_type = "one", .count = 3, .price_per_hour = {1'000'000}}};
  scenario.jobs = {job_of("a", 0, hour, pod_of(1, 1, 1))};
  const Simulation run = simulate(scenario, instant());
  CHECK(run.cost == Money{3'000'000});
  CHECK(run.floor == Money{3'000'000});
  CHECK(run.cost_by_pool.at("p") == Money{1'000'000});
  CHECK(run.unused_reservation_cost == Money{2'000'000});
  CHECK(run.gpu_hours.paid == 3);
  CHECK(run.gpu_hours.idle == 2);

  scenario.jobs[0].roles[0].replicas = 4;
  CHECK(simulate(scenario, instant()).cost == Money{3'000'000 + 3'600'000});
}

TEST_CASE("a pool's minimum is ready at the start, and is paid for to the end") {
  Scenario scenario = priced_by_the_second();
  scenario.pools = {
      pool_of(NodeGroup{.name = "g", .instance_types = {"one"}, .min_nodes = 2, .max_nodes = 5})};
  scenario.jobs = {job_of("a", 0, 940, pod_of(1, 1, 1))};
  const Simulation run = simulate(scenario, logged());
  CHECK(lifetimes_of(run) == "one 0-1000, one 0-1000");
  CHECK(run.wait_seconds.max == 60);
  CHECK(run.floor.dollars() == Approx(2));

  SUBCASE("and the floor holds when the cloud cannot supply it") {
    scenario.stock = {{.levels = {{0, 1}}}};
    const Simulation stinted = simulate(scenario, logged());
    CHECK(stinted.cost == Money{1'000'000});
    CHECK(stinted.floor <= stinted.cost);
  }
}

TEST_CASE("namespaces share a node's price by their pods' largest shares of it") {
  // For 100 s, 6 GPUs against 2; then 100 s of the smaller alone; then 100 s of nothing.
  Scenario scenario = fixed_cluster(1);
  PodSpec large = pod_of(1, 1, 6);
  large.namespace_name = "large";
  PodSpec small = pod_of(8, 1);
  small.namespace_name = "small";
  scenario.jobs = {job_of("a", 0, 100, large), job_of("b", 0, 200, small)};
  SimulateOptions options = instant(Autoscaler::karpenter);
  options.until_seconds = 300;
  const Simulation run = simulate(scenario, options);
  CHECK(run.cost_by_namespace.at("large") == Money{750'000});
  CHECK(run.cost_by_namespace.at("small") == Money{1'250'000});
  CHECK(run.idle_cost == Money{1'000'000});
}

TEST_CASE("a share of a GPU counts as that part of one") {
  Scenario scenario = priced_by_the_second();
  scenario.catalog.types[1].hardware = {.accelerator = "T4", .accelerator_count = 1};
  scenario.pools[0].gpu_sharing = {.strategy = GpuSharing::Strategy::time_slicing, .replicas = 4};
  scenario.jobs = {job_of("a", 0, hour, pod_of(1, 1, 1))};
  const Simulation run = simulate(scenario, instant());
  CHECK(run.gpu_hours.paid == 1);
  CHECK(run.gpu_hours.used == 0.25);
}

TEST_CASE("the series has a bounded number of stretches, and sums to the cost") {
  Scenario scenario = priced_by_the_second();
  scenario.jobs = {job_of("a", 0, 90, pod_of(1, 1, 1))};
  const std::vector<Sample> brief = simulate(scenario, logged()).series;
  REQUIRE(brief.size() == 5);  // 270 s in minutes.
  CHECK(brief[2].jobs_waiting == 1);
  CHECK(brief[2].gpus_running == 0);
  CHECK(brief[4].gpus_running == 1);
  CHECK(brief[4].cost_per_hour == Money{3'600'000});

  scenario.jobs.push_back(job_of("b", 1000 * hour, 7 * hour, pod_of(1, 1, 8)));
  const Simulation run = simulate(scenario, logged());
  CHECK(run.series.size() <= 256);
  double dollars = 0;
  for (const Sample& sample : run.series) {
    const std::int64_t seconds = std::min(run.series[1].seconds, run.duration_seconds - sample.seconds);
    dollars += sample.cost_per_hour.dollars() * static_cast<double>(seconds) / 3600;
  }
  CHECK(dollars == Approx(0.27 + 253.8));
}

}  // namespace poolwright::test::replays
