// Training that an autoscaler or a cloud will interrupt.
#include <array>

#include "check/rules.hpp"
#include "check/survey.hpp"
#include "model/kinds.hpp"
#include "model/names.hpp"
#include "model/node_budgets.hpp"
#include "model/selectors.hpp"
#include "schedule/pool_words.hpp"
#include "support/strings.hpp"

namespace poolwright {
namespace {

constexpr std::int64_t hour = 3600;
constexpr std::string_view protect = R"(annotate the pods with karpenter.sh/do-not-disrupt: "true")";

bool is_training(const Workload& workload) {
  return workload.replicas > 0 && has_accelerator(workload.pod.requests) && !is_serving(workload);
}

/// Whether its manifest ends it within an hour.
bool is_brief(const Workload& workload) {
  return std::ranges::any_of(
      find_written(workload.origin, {"activeDeadlineSeconds"}),
      [](const Written& one) { return parse_integer(one.text).value_or(INT64_MAX) <= hour; });
}

bool allows_no_eviction(const Scenario& scenario, const PodDisruptionBudget& budget) {
  if (budget.max_unavailable) return budget.max_unavailable->value == 0;
  std::int64_t pods = 0;
  for (const Workload& workload : scenario.workloads)
    pods += covers(budget, workload.pod) ? workload.replicas : 0;
  return budget.min_available && evictions_allowed(budget, pods, pods) == 0;
}

/// Calls `visit(workload, index)` for each pool that a training workload runs on or could.
void for_each_training_pool(const Survey& survey, const auto& visit) {
  const NodeOptions& options = survey.options;
  for (const Workload& workload : survey.scenario.workloads) {
    if (!is_training(workload)) continue;
    for (const std::size_t index : survey.pools()) {
      const bool runs = std::ranges::any_of(workload.running, [&](const auto& on) {
        const auto node = options.option_of_node(on.first);
        return node && options[*node].pool == index;
      });
      const bool could =
          unbound_pods(workload) > 0 && survey.shape_of(workload).homes.intersects(options.of_pool(index));
      if (runs || (could && !survey.is_foreign(survey.pool(index)))) visit(workload, index);
    }
  }
}

/// Calls `visit(workload, pool, is_protected)` for those of the pools that are Karpenter's.
void for_each_placement(const Survey& survey, const auto& visit) {
  const Scenario& scenario = survey.scenario;
  std::vector<bool> strict;
  strict.reserve(scenario.disruption_budgets.size());
  for (const PodDisruptionBudget& budget : scenario.disruption_budgets)
    strict.push_back(allows_no_eviction(scenario, budget));
  for_each_training_pool(survey, [&](const Workload& workload, std::size_t index) {
    if (survey.pool(index).kind != PoolKind::karpenter) return;
    int bars = workload.pod.do_not_disrupt ? 2 : 0;  // Two budgets bar eviction, whatever they allow.
    for (std::size_t i = 0; i < strict.size(); ++i) {
      if (covers(scenario.disruption_budgets[i], workload.pod)) bars += strict[i] ? 2 : 1;
    }
    visit(workload, survey.pool(index), bars >= 2);
  });
}

void consolidation_evicts(const Survey& survey, const Reporter& report) {
  for_each_placement(survey, [&](const Workload& workload, const NodePool& pool, bool is_protected) {
    const Disruption& policy = pool.disruption;
    if (is_protected || policy.consolidation == Consolidation::when_empty ||
        !policy.consolidate_after_seconds ||
        NodeBudgets(policy.budgets).always_bar(NodeBudgets::Reason::underutilized))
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

void upgrade_evicts(const Survey& survey, const Reporter& report) {
  if (survey.cloud() != Cloud::gcp) return;
  for_each_training_pool(survey, [&](const Workload& workload, std::size_t index) {
    const NodePool& pool = survey.pool(index);
    const GroupSettings& settings = pool.settings;
    if (pool.kind == PoolKind::karpenter || survey.is_foreign(pool) || is_brief(workload)) return;
    if (settings.auto_upgrade) {
      report(workload,
             {.severity = Severity::warning,
              .message = cat("GKE upgrades the nodes of ", title_of(pool),
                             settings.auto_repair ? " and repairs them" : "",
                             " by itself, and a drain ends any pod after one hour, whatever protects it"),
              .fix = "write checkpoints, and cover long runs with a maintenance exclusion or set the pool's "
                     "autoUpgrade to false",
              .cause = &pool.origin});
    } else if (settings.auto_repair && survey.options.slices().intersects(survey.shape_of(workload).homes &
                                                                          survey.options.of_pool(index))) {
      // Elsewhere a repair ends only the pods of a node that has failed already.
      report(workload, {.severity = Severity::note,
                        .message = cat("GKE repairs one bad node of ", title_of(pool),
                                       " by recreating its whole slice, which ends every pod on it"),
                        .fix = "write checkpoints, and have the job restart all of its pods together",
                        .cause = &pool.origin});
    }
  });
}

void spot_by_default(const Survey& survey, const Reporter& report) {
  const BitSet& spot =
      survey.options.matching(Requirement{.key = cat(label::capacity_type), .values = {"spot"}});
  const auto names_capacity = [](const Term& rules) {
    return std::ranges::count(rules, label::capacity_type, &Requirement::key) > 0;
  };
  for_each_training_pool(survey, [&](const Workload& workload, std::size_t index) {
    const NodePool& pool = survey.pool(index);
    if (pool.kind != PoolKind::karpenter || names_capacity(label_rules(pool)) ||
        names_capacity(label_rules(workload.pod)) || is_brief(workload) ||
        !spot.intersects(survey.shape_of(workload).homes & survey.options.of_pool(index)))
      return;
    const bool together = survey.in_gang(workload);
    report(workload,
           {.severity = together ? Severity::warning : Severity::note,
            .message =
                cat("pool ", quote(pool.name),
                    " names no capacity type, so Karpenter buys spot nodes, which the cloud can take back "
                    "in mid-run whatever protects the pod",
                    together ? "; losing one stops the whole gang" : ""),
            .fix = cat("require ", label::capacity_type,
                       " In [on-demand] in the pool or the pod; if spot is meant, list it there too"),
            .cause = &pool.origin});
  });
}

}  // namespace

std::span<const Rule> eviction_rules() {
  static constexpr auto rules = std::to_array<Rule>({
      {"consolidation-evicts", "Consolidation can evict a training pod", consolidation_evicts},
      {"expiry-evicts", "A node's expiry can evict a training pod", expiry_evicts},
      {"upgrade-evicts", "GKE's upgrades or repairs can end a training pod", upgrade_evicts},
      {"spot-by-default", "A pool that names no capacity type puts training on spot nodes", spot_by_default},
  });
  return rules;
}

}  // namespace poolwright
