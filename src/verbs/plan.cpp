#include <poolwright/error.hpp>
#include <poolwright/plan.hpp>

#include <algorithm>
#include <map>
#include <tuple>

#include "karpenter/baseline.hpp"
#include "model/validate.hpp"
#include "plan/planner.hpp"
#include "schedule/cluster.hpp"
#include "support/option_checks.hpp"
#include "verbs/basis.hpp"
#include "verbs/compare.hpp"
#include "verbs/job_summary.hpp"
#include "verbs/scaler_notes.hpp"

namespace poolwright {
namespace {

using Counts = std::map<std::size_t, std::int64_t>;  ///< Nodes, by option.

/// A repacking is a figure to compare with, not an order to place, so it gets less of the time.
constexpr double repacking_effort = 0.25;

void validate_options(const PlanOptions& options) {
  require_option(options.effort >= 0.001 && options.effort <= 1000, "effort",
                 "use 0.001 to 1000; the default is 1");
  require_threads(options.threads);
  require_option(options.time_limit_seconds.value_or(0) >= 0, "time_limit_seconds", "use zero or more");
}

Baseline baseline_of(const NodeOptions& options, const Counts& counts, std::int64_t unplaced) {
  Baseline baseline{.cost_per_hour = options.committed(), .unplaced = unplaced};
  std::map<std::tuple<std::string, std::string, CapacityType>, std::int64_t> by_type;
  for (const auto& [option, count] : counts) {
    const Purchase node = options.describe(option);
    baseline.cost_per_hour += options[option].price * count;
    by_type[{node.pool, node.instance_type, node.capacity_type}] += count * node.hosts_per_slice;
  }
  for (const auto& [key, count] : by_type) {
    const auto& [pool, type, capacity_type] = key;
    baseline.nodes.push_back({type, pool, capacity_type, count});
  }
  return baseline;
}

Baseline karpenter_baseline(const Rules& rules, Monitor& monitor) {
  const Provisioning provisioning = provision_as_karpenter(rules, monitor);
  Counts counts;
  for (const std::size_t option : provisioning.launched) ++counts[option];
  return baseline_of(rules.options, counts, provisioning.unplaced);
}

/// Nodes that are paid for already go first, as far as they last.
Baseline node_per_pod_baseline(const Rules& rules) {
  const NodeOptions& options = rules.options;
  std::vector<Filled> bought;
  std::int64_t unplaced = 0;
  const auto rate = [&](std::size_t option) {
    return options[option].price.micros / options[option].hosts();
  };
  for (const PodSet& pods : rules.pod_sets) {
    std::int64_t left = pods.count;
    for (std::vector<std::size_t> open = (pods.alone - options.existing()).members();
         left > 0 && !open.empty();) {
      const std::size_t best = std::ranges::min(open, {}, rate);
      Wide count = divide_up(left, options[best].hosts());
      for (const Limit& limit : options.limits()) {
        if (limit.is_prepaid() && options.use(limit, best) > 0)
          count =
              std::min(count, (limit.headroom - use_of(options, limit, bought)) / options.use(limit, best));
      }
      if (count > 0) bought.push_back({best, saturate(count)});
      left -= std::min(left, saturate(count * options[best].hosts()));
      std::erase(open, best);
    }
    unplaced += left;
  }
  Counts counts;
  for (const Filled& node : bought) counts[node.option] += node.count;
  return baseline_of(options, counts, unplaced);
}

}  // namespace

Plan plan(const Scenario& scenario, const PlanOptions& options, const Control* control) {
  validate_options(options);
  validate(scenario);
  Monitor monitor(control, options.time_limit_seconds);
  monitor.set_stage("matching pods to nodes");
  monitor.poll();
  const Admission admission = admit(scenario);
  const NodeOptions nodes(admission.scenario);
  const Rules rules(nodes, admission, monitor);

  monitor.set_stage("modelling Karpenter");
  Baseline karpenter = karpenter_baseline(rules, monitor);

  monitor.set_stage("searching");
  Workers workers(options.threads, monitor);
  Planned added = cheapest_plan(rules, {}, options.effort, workers);
  Plan result = std::move(added.plan);
  if (!scenario.nodes.empty()) {
    monitor.set_stage("repacking");
    const Repacking repacking(admission, monitor);
    result.cluster = bill_of(scenario);
    result.cluster->repacked =
        std::make_shared<Plan>(cheapest_plan(repacking.rules, repacking.unmoved(rules, added.nodes),
                                             options.effort * repacking_effort, workers)
                                   .plan);
  }
  if (!scenario.other_catalogs.empty()) {
    monitor.set_stage("comparing clouds");
    result.clouds = compare_clouds(rules, added.nodes, options, workers);
  }
  result.time_limit_hit = monitor.time_limit_hit();
  result.baselines.karpenter = std::move(karpenter);
  result.baselines.node_per_pod = node_per_pod_baseline(rules);
  result.basis = basis_of(rules);
  note_left_to_simulate(scenario, result.basis);
  note_scalers_left_out(scenario, result.basis);
  if (std::ranges::any_of(scenario.pools,
                          [](const NodePool& pool) { return pool.kind != PoolKind::karpenter; })) {
    result.basis.assumptions.emplace_back(
        "The Karpenter baseline applies its packing to every pool. Cluster Autoscaler and GKE choose "
        "otherwise.");
  }
  return result;
}

}  // namespace poolwright
