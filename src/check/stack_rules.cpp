// The budget, and the mistakes that the reader of a Pulumi stack has seen.
#include <array>

#include "check/rules.hpp"
#include "check/survey.hpp"
#include "model/money.hpp"
#include "pulumi/stacks.hpp"
#include "support/strings.hpp"

namespace poolwright {
namespace {

void report_mistakes(const Survey& survey, std::string_view rule, const Reporter& report) {
  if (!survey.given.stacks) return;
  for (const StackMistake& one : survey.given.stacks->mistakes) {
    const Origin origin{one.place};
    if (one.rule == rule) report({one.type, one.name, origin}, {one.severity, one.message, one.fix});
  }
}

void report_budget(const Survey& survey, Money budget, const Claim& claim, const Reporter& report) {
  const Origin origin{survey.given.stacks ? survey.given.stacks->place : Place{}};
  report({"Budget", cat(format_dollars(budget), " an hour"), origin}, claim);
}

void over_budget(const Survey& survey, const Reporter& report) {
  if (!survey.budget || !survey.cost) return;
  const std::optional<Money>& most = survey.cost->known_ceiling;
  const std::vector<PoolRange>& pools = survey.cost->range.pools;
  if ((most && *most <= *survey.budget) || pools.empty()) return;
  const PoolRange& dearest = *std::ranges::max_element(
      pools, {}, [](const PoolRange& one) { return one.ceiling_per_hour.value_or(Money{INT64_MAX}); });
  const std::string pool = cat("pool ", quote(dearest.pool));
  const Claim claim =
      most ? Claim{Severity::error,
                   cat("the pools' ceiling is ", format_dollars(*most), " an hour, ", by_the_month(*most),
                       ", which is ", format_dollars(*most - *survey.budget), " an hour over the budget"),
                   cat("lower a maximum or a limit, such as that of ", pool, ", or raise the budget")}
           : Claim{Severity::error, cat("nothing limits what ", pool, " can cost"),
                   "give it a limit that each of its nodes counts against, such as one on cpu"};
  report_budget(survey, *survey.budget, claim, report);
}

void budget_not_judged(const Survey& survey, const Reporter& report) {
  if (!survey.budget || !survey.cost) return;
  for (const std::string& why : survey.cost->range.not_totalled) {
    report_budget(survey, *survey.budget,
                  {Severity::error, cat("the cost is not totalled: ", why),
                   "put that right, or ignore this rule to hold only the known pools to the budget"},
                  report);
  }
}

}  // namespace

std::span<const Rule> stack_rules() {
  using On = const Survey&;
  using To = const Reporter&;
  static constexpr auto rules = std::to_array<Rule>({
      {"over-budget", "The pools can cost more than the budget", over_budget},
      {"budget-not-judged", "There is a budget, and the pools' cost is not known", budget_not_judged},
      {"cloud-refuses", "The provider or the cloud refuses a resource's inputs",
       [](On survey, To report) { report_mistakes(survey, "cloud-refuses", report); }},
      {"default-pool-kept", "A GKE cluster keeps its default pool beside others",
       [](On survey, To report) { report_mistakes(survey, "default-pool-kept", report); }},
      {"fixed-node-count", "An autoscaled GKE pool also has a node count",
       [](On survey, To report) { report_mistakes(survey, "fixed-node-count", report); }},
      {"unpinned-version", "A cluster's version or a node class's AMI is the latest",
       [](On survey, To report) { report_mistakes(survey, "unpinned-version", report); }},
      {"karpenter-chart", "Karpenter's Helm release is obsolete, or lacks a setting",
       [](On survey, To report) { report_mistakes(survey, "karpenter-chart", report); }},
      {"ambient-provider", "Only some Kubernetes resources name their provider",
       [](On survey, To report) { report_mistakes(survey, "ambient-provider", report); }},
  });
  return rules;
}

}  // namespace poolwright
