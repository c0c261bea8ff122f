// Each rule between pods, alone and with the others, against trying every placement.
#include <doctest/doctest.h>

#include "support/ruled_world.hpp"

namespace poolwright {
namespace {

using test::Feature;
using test::RuledWorld;
using Nodes = std::vector<RuledWorld::Node>;
using Mark = RuledWorld::Mark;

/// Returns whether the plan was proven optimal.
bool check_against_search(const RuledWorld& world, const PlanOptions& options) {
  const Scenario scenario = world.scenario();
  const Plan found = plan(scenario, options);
  const Nodes nodes = world.nodes_of(found);
  CHECK(std::ranges::all_of(nodes, [&](const auto& node) { return world.holds(node); }));
  CHECK(world.within_limits(nodes));
  CHECK(world.keeps_rules(nodes));

  Mark mark{};
  std::vector<int> placed(world.jobs.size());
  for (const RuledWorld::Node& node : nodes) {
    mark[2] += node.exists ? 0 : world.types[node.type].price;
    for (const int job : node.added) ++placed[job];
  }
  for (std::size_t job = 0; job < placed.size(); ++job)
    mark[1 - world.jobs[job].priority] += world.jobs[job].count - placed[job];
  CHECK(mark[2] == found.cost_per_hour.micros);

  const Mark bound{0, 0, found.lower_bound.micros};
  CHECK(world.best_below(bound, placed) == bound);
  if (found.most_placed) {
    const Mark claim{mark[0], mark[1], found.optimal ? mark[2] : 0};
    CHECK(world.best_below(claim) == claim);
  }
  const Verification verdict = verify(scenario, read_plan({"plan", to_json(found)}));
  CHECK_MESSAGE(verdict.valid(), verdict.faults.front());
  return found.optimal;
}

std::set<Feature> some_features(int seed, int one_in) {
  test::Random random(seed);
  std::set<Feature> features;
  for (int k = 0; k <= static_cast<int>(Feature::existing); ++k) {
    if (random.one_in(one_in)) features.insert(static_cast<Feature>(k));
  }
  return features;
}

TEST_CASE("each rule is kept at the proven least cost, alone, under limits, and beside running pods") {
  for (int feature = 0; feature <= static_cast<int>(Feature::existing); ++feature) {
    for (int seed = 0; seed < 60; ++seed) {
      CAPTURE(feature);
      CAPTURE(seed);
      std::set<Feature> features = {static_cast<Feature>(feature)};
      if (seed % 3 == 1) features.insert(Feature::limits);
      if (seed % 3 == 2) features.insert(Feature::existing);
      CHECK(check_against_search(RuledWorld(feature * 1000 + seed, features), {}));
    }
  }
}

TEST_CASE("rules are kept together at the proven least cost") {
  for (int seed = 0; seed < 400; ++seed) {
    CAPTURE(seed);
    CHECK(check_against_search(RuledWorld(seed, some_features(seed, 3)), {}));
  }
}

TEST_CASE("a search that is cut short still keeps every rule, and its bound is true") {
  int proven = 0;
  for (int seed = 0; seed < 200; ++seed) {
    CAPTURE(seed);
    proven +=
        check_against_search(RuledWorld(seed, some_features(seed, 3)), {.time_limit_seconds = 0}) ? 1 : 0;
  }
  CHECK(proven < 200);
}

TEST_CASE("plans under rules are the same on one and two threads, and with the input reordered") {
  for (int seed = 0; seed < 100; ++seed) {
    CAPTURE(seed);
    Scenario scenario = RuledWorld(seed, some_features(seed, 2)).scenario();
    const std::string first = to_json(plan(scenario, {.threads = 1}));
    test::Random random(seed);
    random.shuffle(scenario.workloads);
    random.shuffle(scenario.nodes);
    random.shuffle(scenario.pools);
    for (Gang& gang : scenario.gangs) random.shuffle(gang.workloads);
    CHECK(first == to_json(plan(scenario, {.threads = 2})));
  }
}

}  // namespace
}  // namespace poolwright
