// The plan of removals is mended as the cluster changes, not made afresh. Here it is held, after each change,
// to arithmetic that shares no code with it.
#include "autoscale/live_model.hpp"
#include "autoscale/policy.hpp"
#include "groups/clusters.hpp"
#include "groups/loop.hpp"
#include "support/seeded_random.hpp"

namespace poolwright::test::scaling {
namespace {

constexpr std::int64_t node_cores = 8;
constexpr std::size_t churned_nodes = 12;

/// Shape `s` asks for `s + 1` CPUs. Nothing is ever unneeded for long enough to go.
Scenario churned_cluster() {
  Scenario scenario = groups_of({machine("eight", node_cores, 40)});
  for (std::size_t k = 0; k < churned_nodes; ++k) add_nodes(scenario, "eight", {cat('n', 10 + k)});
  for (int cores = 1; cores <= 4; ++cores)
    scenario.workloads.push_back({.name = cat('w', cores), .replicas = 99, .pod = pod_of(cores, 1)});
  flags_of(scenario).scale_down_unneeded_seconds = 1000 * hour;
  return scenario;
}

std::int64_t cores_of(const Snapshot& cluster, PodId pod) {
  return static_cast<std::int64_t>(cluster.pod(pod).shape) + 1;
}

std::int64_t load_on(const Snapshot& cluster, NodeId node) {
  std::int64_t cores = 0;
  for (const PodId pod : cluster.node(node).pods) cores += cores_of(cluster, pod);
  return cores;
}

void churn(Snapshot& cluster, poolwright::Random& random, Time now) {
  const NodeId node = random.below(churned_nodes);
  const std::size_t shape = random.below(4);
  if (random.below(2) == 0 && load_on(cluster, node) + static_cast<std::int64_t>(shape) < node_cores) {
    cluster.bind(cluster.add_pod(cluster.add_job({.name = "job", .size = 1}), shape, now), node);
  } else if (const std::vector<PodId>& pods = cluster.node(node).pods; !pods.empty() && random.below(4) > 0) {
    cluster.remove_pods(cluster.pod(pods[random.below(pods.size())]).job);
  }
}

/// Returns how many pods it would move.
std::int64_t check_plan(const Snapshot& cluster, const Turn& turn) {
  std::map<NodeId, std::int64_t> loads;
  std::vector<Move> moves;
  for (const Kept& kept : turn.kept) {
    if (!kept.reason.starts_with("it has been unneeded")) {
      loads[kept.node] = load_on(cluster, kept.node);
      continue;
    }
    CHECK(load_on(cluster, kept.node) <= node_cores / 2);
    std::vector<PodId> moved;
    moved.reserve(kept.moves.size());
    for (const Move& move : kept.moves) moved.push_back(moves.emplace_back(move).pod);
    std::ranges::sort(moved);
    CHECK(moved == cluster.node(kept.node).pods);
  }
  for (const Move& move : moves) {
    REQUIRE(loads.contains(move.node));
    CHECK((loads[move.node] += cores_of(cluster, move.pod)) <= node_cores);
  }
  return std::ssize(moves);
}

TEST_CASE("all the unneeded nodes could go at once, however the cluster changes") {
  const Scenario scenario = churned_cluster();
  Monitor monitor(nullptr);
  Workers workers(1, monitor);
  const LiveModel model(scenario, monitor);
  const Conditions conditions;
  const PolicySetting setting{model.rules(), conditions, 1, workers};
  std::int64_t moves = 0;
  for (std::uint64_t seed = 1; seed <= 8; ++seed) {
    CAPTURE(seed);
    poolwright::Random random(seed);
    Snapshot cluster = model.snapshot(conditions, 0);
    const std::unique_ptr<Policy> policy = cluster_autoscaler_policy(setting);
    for (Time now = 0; now < 200 * minute; now += minute) {
      for (std::uint64_t changes = random.below(4); changes > 0; --changes) churn(cluster, random, now);
      Turn turn = policy->step(cluster, now);
      cluster.forget_touched();
      policy->explain(cluster, now, turn);
      moves += check_plan(cluster, turn);
    }
  }
  CHECK(moves > 1000);
}

}  // namespace
}  // namespace poolwright::test::scaling
