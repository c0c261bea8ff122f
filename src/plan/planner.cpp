// Two searches. The first is over all plans, and settles which pods are placed. If it does not also prove
// their cost, the second is over the plans that place those very pods, where the rules imply far more.
#include "plan/planner.hpp"

#include <algorithm>

#include "plan/case_search.hpp"
#include "plan/minimise.hpp"
#include "plan/report.hpp"

namespace poolwright {
namespace {

/// Where the searches stop if there are too many pods to prove the optimum.
constexpr double gap_over_cases = 5e-3;

Placement placement_of(const Rules& rules, std::vector<Filled> nodes) {
  std::int64_t cost = 0;
  for (const Filled& node : nodes) cost += rules.options[node.option].price.micros * node.count;
  Placement made{std::move(nodes)};
  made.parts.resize(made.nodes.size());
  made.margins.resize(rules.pod_sets.size());
  made.score = score_of(rules, pods_placed(rules, made.nodes), cost);
  return made;
}

}  // namespace

Planned cheapest_plan(const Rules& rules, std::vector<Filled> start, double effort, Workers& workers) {
  std::int64_t pods = 0;
  for (const PodSet& pod_set : rules.pod_sets) pods += pod_set.count;
  const double gap = pods > most_pods_to_prove ? gap_over_cases / effort : 0;

  Packer packer(rules, rules.options.limits(), workers);
  Incumbent incumbent(rules);
  incumbent.offer(placement_of(rules, std::move(start)));
  const Placement& best = incumbent.best();
  const Case all_plans = Case::of_all(rules);
  const auto same_pods_as_best = [&](const Score& bound) {
    return std::is_eq(bound.compare_pods(best.score));
  };

  const auto spreads = [](const DomainRule& rule) { return rule.kind == DomainRule::Kind::spread; };
  // With a spread, the pods are packed once for the bound and again for every zone.
  const Aim of_many = std::ranges::any_of(rules.domain_rules, spreads) ? Aim::roughly : Aim::near_enough;
  const Aim aim = gap > 0 ? of_many : Aim::exact;

  CaseSearch wide(packer, all_plans, {Shortfall::fewest_pods, aim, effort}, incumbent);
  if (!same_pods_as_best(all_plans.left_out)) wide.grow(gap);
  const bool most_placed = same_pods_as_best(wide.bound());
  std::int64_t any_pods = most_placed ? wide.bound().cost : 0;  // Bounds the cost of placing as many.
  std::int64_t these_pods = any_pods;
  Certificate certificate;
  if (most_placed) certificate.all_plans = wide.proof();

  const bool no_choice = same_pods_as_best(all_plans.left_out);  // Then as many pods means the same pods.
  if (!wide.closed(gap) && (!no_choice || wide.rules_may_pay())) {
    CaseSearch narrow(packer, Case::placing(rules, pods_placed(rules, best.nodes)),
                      {Shortfall::no_fleet, aim, wide.quick() ? effort : effort / 4}, incumbent);
    narrow.grow(gap);
    if (narrow.bound().cost > these_pods) {
      these_pods = narrow.bound().cost;
      certificate.same_pods = narrow.proof();
      if (no_choice) {
        any_pods = these_pods;
        certificate.all_plans.clear();
      }
    }
  }

  Plan plan = report(rules, best);
  plan.lower_bound = Money{these_pods} + rules.options.committed();
  plan.most_placed = most_placed;
  plan.optimal = most_placed && any_pods == best.score.cost;
  plan.certificate = std::make_shared<const Certificate>(std::move(certificate));
  return {std::move(plan), best.nodes};
}

}  // namespace poolwright
