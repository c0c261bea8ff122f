#include <poolwright/check.hpp>

#include "check/explanation.hpp"
#include "check/rules.hpp"
#include "model/validate.hpp"
#include "support/option_checks.hpp"
#include "verbs/basis.hpp"
#include "verbs/job_summary.hpp"

namespace poolwright {

Report check(const Scenario& scenario, const CheckOptions& options, const Control* control) {
  if (options.explain.empty() && !options.instance_type.empty()) {
    refuse_option("instance_type", "a type is chosen for a workload, and none is named",
                  "also name the workload to explain");
  }
  if (options.budget_per_hour && *options.budget_per_hour < Money{}) {
    refuse_option("budget_per_hour", "this is negative", "give US dollars for one hour");
  }
  validate(scenario);
  Monitor monitor(control);
  monitor.set_stage("checking");
  monitor.poll();
  Survey survey(scenario, monitor);
  Report report{.basis = basis_of(survey.priced)};
  survey.budget = options.budget_per_hour;
  if (survey.budget || scenario.stacks) report.cost = survey.cost.emplace(survey_cost(scenario)).range;
  note_left_to_simulate(scenario, report.basis);
  run_rules(survey, options.ignore, report);
  if (!options.explain.empty()) {
    report.explanations =
        explain(survey, options, [&](const Scenario& one) { return plan(one, {}, control); });
  }
  return report;
}

}  // namespace poolwright
