#include "simulate/floor.hpp"

#include "autoscale/live_model.hpp"
#include "support/linear_program.hpp"
#include "support/live.hpp"
#include "support/random.hpp"

namespace poolwright::test {
namespace {

/// Dollars, for all of the scenario's jobs.
double floor_of_jobs(const Scenario& scenario, std::int64_t horizon) {
  Monitor monitor;
  Workers workers(1, monitor);
  const LiveModel model(scenario, monitor);
  std::vector<Wide> seconds(model.rules().pod_sets.size());
  for (const Submission& one : model.submissions()) {
    for (const Submission::Role& role : one.roles)
      seconds[role.shape] += Wide{role.pods} * one.job->duration_seconds;
  }
  return proven_floor(model.rules(), seconds, horizon, workers).dollars();
}

/// A core is 25 cents an hour on `small`, and 20 on `large`.
Scenario two_sizes_for(std::vector<Job> jobs) {
  Scenario scenario;
  scenario.catalog.types = {machine("small", 4, 100), machine("large", 10, 200)};
  scenario.pools = {{.name = "main"}};
  scenario.jobs = std::move(jobs);
  return scenario;
}

/// The same program with every pattern of two shapes written out.
double floor_by_every_pattern(const Scenario& scenario, std::int64_t horizon) {
  Monitor monitor;
  LinearProgram program(monitor);
  program.add_rows(4);
  const auto cores = [&](std::size_t job) { return scenario.jobs[job].roles[0].pod->requests.at("cpu"); };
  const auto memory = [&](std::size_t job) { return scenario.jobs[job].roles[0].pod->requests.at("memory"); };
  const auto pods = [&](std::size_t job) { return scenario.jobs[job].roles[0].replicas; };
  const Reservation& reserved = scenario.reservations[0];
  const double hours = real(horizon) / hour;
  for (const std::size_t job : {0, 1})
    program.bound_row(job, real(pods(job) * scenario.jobs[job].duration_seconds) / hour,
                      LinearProgram::infinity);
  program.bound_row(2, real(scenario.pools[0].min_nodes) * hours, LinearProgram::infinity);
  program.bound_row(3, 0, real(reserved.count) * hours);
  std::vector<LinearProgram::Column> columns;
  for (const InstanceType& type : scenario.catalog.types) {
    for (std::int64_t a = 0; a <= pods(0); ++a) {
      for (std::int64_t b = 0; b <= pods(1); ++b) {
        if (a * cores(0) + b * cores(1) > type.allocatable.at("cpu") ||
            a * memory(0) + b * memory(1) > type.allocatable.at("memory"))
          continue;
        columns.push_back(
            {type.offerings[0].price_per_hour.value().dollars(), {{0, real(a)}, {1, real(b)}, {2, 1}}});
        if (type.name == reserved.instance_type)
          columns.push_back({0, {{0, real(a)}, {1, real(b)}, {2, 1}, {3, 1}}});
      }
    }
  }
  program.add_columns(columns);
  REQUIRE(program.solve());
  return program.objective() + (reserved.price_per_hour * reserved.count).dollars() * hours;
}

}  // namespace

TEST_CASE("the floor is zero if there is no work, and the only minimum is of a pool with no nodes") {
  // The minimum calls for a linear program, to which neither a pod nor a node gives a column.
  Scenario scenario = two_sizes_for({});
  scenario.pools[0].min_nodes = 1;
  scenario.pools[0].requirements = {{instance_type, Operator::in, {"absent"}}};
  CHECK(floor_of_jobs(scenario, hour) == 0);
}

TEST_CASE("a linear program with no columns has no cells") {
  Monitor monitor;
  LinearProgram program(monitor);
  CHECK(program.cells() == 0);
  program.add_rows(2);
  program.add_columns({});
  CHECK(program.cells() == 0);
}

TEST_CASE("the floor charges a pod its least share of a node") {
  // Five to a large node: 10 pod-hours are 2 node-hours.
  CHECK(floor_of_jobs(two_sizes_for({job_of("a", 0, 2 * hour, pod_of(2, 1), 5)}), 2 * hour) == 4);
  // A pod that has no fellow shares with nobody.
  CHECK(floor_of_jobs(two_sizes_for({job_of("a", 0, 2 * hour, pod_of(2, 1))}), 2 * hour) == 2);
  CHECK(floor_of_jobs(two_sizes_for({job_of("too-big", 0, hour, pod_of(11, 1))}), hour) == 0);
}

TEST_CASE("the floor lets shapes share a node") {
  // 7 + 3 cores fill a large node for an hour. The small pod's other two hours are on a small one.
  const Scenario scenario =
      two_sizes_for({job_of("a", 0, hour, pod_of(7, 1)), job_of("b", 0, 3 * hour, pod_of(3, 1))});
  CHECK(floor_of_jobs(scenario, 3 * hour) == 4);
}

TEST_CASE("the floor pays for reservations and minimums throughout") {
  Scenario scenario = two_sizes_for({job_of("a", 0, 10 * hour, pod_of(4, 1), 3)});
  SUBCASE("a reservation") {
    // 10 hours at 30 cents hold 10 of the 30 pod-hours. The rest cost a dollar each.
    scenario.pools[0].requirements = {one_of(capacity_type, {"on-demand", "reserved"})};
    scenario.reservations = {{"r", "small", "", 1, Money{300'000}}};
    CHECK(floor_of_jobs(scenario, 10 * hour) == doctest::Approx(23));
  }
  SUBCASE("a minimum") {
    scenario.pools[0].min_nodes = 2;
    CHECK(floor_of_jobs(scenario, 10 * hour) == doctest::Approx(30));
    CHECK(floor_of_jobs(scenario, 100 * hour) == doctest::Approx(200));
  }
  SUBCASE("a minimum of nodes that no pod tolerates") {
    scenario.pools.push_back({.name = "other", .taints = {{.key = "theirs"}}, .min_nodes = 1});
    CHECK(floor_of_jobs(scenario, 10 * hour) == doctest::Approx(40));
  }
}

TEST_CASE("the floor uses a node of no known price for nothing, but only once") {
  Scenario scenario = two_sizes_for({job_of("a", 0, 10 * hour, pod_of(4, 1), 3)});
  scenario.nodes = {{.name = "own", .allocatable = machine("", 4, 0).allocatable}};
  CHECK(floor_of_jobs(scenario, 10 * hour) == doctest::Approx(20));
}

TEST_CASE("the floor equals the program over every pattern") {
  for (std::uint64_t seed = 0; seed < 60; ++seed) {
    CAPTURE(seed);
    Random random(seed);
    Scenario scenario = two_sizes_for({});
    scenario.catalog.types.push_back(machine("other", random.between(2, 16), random.between(40, 400)));
    scenario.pools[0].requirements = {one_of(capacity_type, {"on-demand", "reserved"})};
    scenario.pools[0].min_nodes = random.between(0, 2);
    scenario.reservations = {{"r", "other", "", random.between(1, 2), Money{random.between(0, 500'000)}}};
    for (const std::int64_t job : {0, 1}) {
      const PodSpec pod = pod_of(real(random.between(1, 7)), 2 * random.between(1, 12) + job);
      scenario.jobs.push_back(
          job_of(cat("job-", job), 0, random.between(1, 10 * hour), pod, random.between(1, 9)));
    }
    const double exact = floor_by_every_pattern(scenario, 10 * hour);
    const double found = floor_of_jobs(scenario, 10 * hour);
    CHECK(found <= exact + 1e-8);
    CHECK(found >= exact - 1e-4);
  }
}

TEST_CASE("the floor of very many shapes is still close to their cores' worth") {
  // Cores bind, and 1 to 3 of them always make up a large node's 10.
  std::vector<Job> jobs;
  for (std::int64_t k = 0; k < 900; ++k) {
    PodSpec pod = pod_of(real(1 + k % 3), 1);
    pod.requests["memory"] += k * mib;
    jobs.push_back(job_of(cat("job-", k), 0, hour, pod));
  }
  CHECK(floor_of_jobs(two_sizes_for(jobs), hour) == doctest::Approx(1800 * 0.2).epsilon(1e-3));
}

}  // namespace poolwright::test
