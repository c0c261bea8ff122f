#include <poolwright/verify.hpp>

#include "model/money.hpp"
#include "model/validate.hpp"
#include "support/strings.hpp"
#include "verbs/basis.hpp"
#include "verify/audit.hpp"

namespace poolwright {

Verification verify(const Scenario& scenario, const Plan& plan, const Control* control) {
  validate(scenario);
  Monitor monitor(control);
  monitor.set_stage("verifying");
  monitor.poll();
  const NodeOptions options(scenario);
  Audit audit(options, plan, monitor);

  Verification result{.basis = basis_of(options)};
  result.cost_per_hour = check_fleet(audit, result.faults);
  result.feasible = result.faults.empty();
  try {
    const Proven proven = check_certificate(audit);
    result.lower_bound = proven.lower_bound;
    const std::string shown = cat("it proves only a bound of ", format_dollars(proven.lower_bound));
    if (proven.lower_bound < plan.lower_bound)
      throw Refuted{cat(shown, ", not ", format_dollars(plan.lower_bound))};
    if (plan.optimal && proven.lower_bound < result.cost_per_hour)
      throw Refuted{cat(shown, ", not that the plan is optimal")};
    if ((plan.optimal || plan.most_placed) && !proven.most_placed)
      throw Refuted{"it does not prove that no more pods can be placed"};
    result.bound_proven = true;
  } catch (const Refuted& refuted) {
    result.faults.push_back(
        cat(plan.certificate ? "the certificate fails: " : "the plan has no certificate: ", refuted.reason));
  }
  return result;
}

}  // namespace poolwright
