// Training that Karpenter will interrupt.
#include <array>

#include "check/rules.hpp"
#include "check/survey.hpp"
#include "model/names.hpp"
#include "model/selectors.hpp"
#include "support/strings.hpp"

namespace poolwright {
namespace {

constexpr std::int64_t hour = 3600;
constexpr std::string_view protect = R"(annotate the pods with karpenter.sh/do-not-disrupt: "true")";

/// Their pods serve requests, and are replaced at little loss.
constexpr std::array<std::string_view, 6> serving_kinds = {
    "Deployment", "ReplicaSet", "ReplicationController", "StatefulSet", "LeaderWorkerSet", "RayService"};

bool is_training(const Workload& workload) {
  return workload.replicas > 0 && has_accelerator(workload.pod.requests) &&
         std::ranges::count(serving_kinds, workload.kind) == 0;
}

std::string format_time(std::int64_t seconds) {
  if (seconds == 0 || seconds % 60 != 0) return cat(seconds, 's');
  return seconds % hour == 0 ? cat(seconds / hour, 'h') : cat(seconds / 60, 'm');
}

bool covers(const DisruptionBudget& budget, const PodSpec& pod) {
  return budget.namespace_name == pod.namespace_name && selects(budget.selector, pod.labels);
}

/// Percentages round up, as in Kubernetes.
bool allows_no_eviction(const Scenario& scenario, const DisruptionBudget& budget) {
  if (budget.max_unavailable) return budget.max_unavailable->value == 0;
  if (!budget.min_available) return false;
  Wide pods = 0;
  for (const Workload& workload : scenario.workloads)
    pods += covers(budget, workload.pod) ? workload.replicas : 0;
  const auto [value, percent] = *budget.min_available;
  return (percent ? divide_up(pods * value, 100) : Wide{value}) >= pods;
}

/// Calls `visit(workload, pool, is_protected)` for each pool that a training workload runs on or could.
void for_each_placement(const Survey& survey, const auto& visit) {
  const Scenario& scenario = survey.scenario;
  std::vector<bool> strict;
  strict.reserve(scenario.disruption_budgets.size());
  for (const DisruptionBudget& budget : scenario.disruption_budgets)
    strict.push_back(allows_no_eviction(scenario, budget));
  std::map<std::string_view, std::string_view> pool_of_node;
  for (const ClusterNode& node : scenario.nodes) {
    if (const auto pool = node.labels.find(label::pool); pool != node.labels.end())
      pool_of_node[node.name] = pool->second;
  }
  for (const Workload& workload : scenario.workloads) {
    if (!is_training(workload)) continue;
    int bars = workload.pod.do_not_disrupt ? 2 : 0;  // Two budgets bar eviction, whatever they allow.
    for (std::size_t i = 0; i < strict.size(); ++i) {
      if (covers(scenario.disruption_budgets[i], workload.pod)) bars += strict[i] ? 2 : 1;
    }
    for (const std::size_t index : survey.pools()) {
      const NodePool& pool = survey.pool(index);
      const bool runs = std::ranges::any_of(
          workload.running, [&](const auto& on) { return pool_of_node[on.first] == pool.name; });
      const bool could = unbound_pods(workload) > 0 &&
                         survey.shape_of(workload).homes.intersects(survey.options.of_pool(index));
      if (runs || (could && !is_foreign(pool))) visit(workload, pool, bars >= 2);
    }
  }
}

void consolidation_evicts(const Survey& survey, const Reporter& report) {
  for_each_placement(survey, [&](const Workload& workload, const NodePool& pool, bool is_protected) {
    const Disruption& policy = pool.disruption;
    if (is_protected || policy.consolidation == Consolidation::when_empty ||
        !policy.consolidate_after_seconds || !policy.budget_allows_consolidation)
      return;
    report(workload, {.severity = Severity::warning,
                      .message = cat("pool ", quote(pool.name),
                                     " consolidates nodes that still have pods (consolidateAfter is ",
                                     format_time(*policy.consolidate_after_seconds),
                                     "), so a GPU pod can be evicted in mid-run when a neighbour ends"),
                      .fix = cat(protect, ", or set the pool's consolidationPolicy to WhenEmpty"),
                      .cause = &pool.origin});
  });
}

void expiry_evicts(const Survey& survey, const Reporter& report) {
  for_each_placement(survey, [&](const Workload& workload, const NodePool& pool, bool is_protected) {
    const Disruption& policy = pool.disruption;
    const auto& grace = policy.termination_grace_seconds;
    if (!policy.expire_after_seconds || (is_protected && !grace)) return;
    const std::string drains = cat("pool ", quote(pool.name), " drains a node ",
                                   format_time(*policy.expire_after_seconds), " after its launch");
    // Few jobs meet the default of 30 days, unless their owner has shown that they care.
    const bool early = *policy.expire_after_seconds < Disruption{}.expire_after_seconds;
    Claim claim{early || is_protected ? Severity::warning : Severity::note,
                cat(drains, ", which evicts a GPU pod however recently it started"),
                grace ? "set the pool's expireAfter to Never"
                      : cat(protect, ", or set the pool's expireAfter to Never")};
    if (is_protected) {
      claim.message = cat(drains, ", and its terminationGracePeriod ends even a protected pod ",
                          format_time(*grace), " later");
      claim.fix =
          "remove the pool's terminationGracePeriod, make it longer than the job, or set expireAfter to "
          "Never";
    }
    claim.cause = &pool.origin;
    report(workload, claim);
  });
}

}  // namespace

std::span<const Rule> eviction_rules() {
  static constexpr auto rules = std::to_array<Rule>({
      {"consolidation-evicts", "Consolidation can evict a training pod", consolidation_evicts},
      {"expiry-evicts", "A node's expiry can evict a training pod", expiry_evicts},
  });
  return rules;
}

}  // namespace poolwright
