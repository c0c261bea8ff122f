#include <poolwright/verify.hpp>

#include "model/money.hpp"
#include "model/validate.hpp"
#include "schedule/cluster.hpp"
#include "support/strings.hpp"
#include "verbs/basis.hpp"
#include "verbs/job_summary.hpp"
#include "verbs/scaler_notes.hpp"
#include "verify/audit.hpp"

namespace poolwright {
namespace {

Verification check_plan(const Rules& rules, const Plan& plan, Monitor& monitor) {
  Audit audit(rules, plan, monitor);
  Verification result;
  result.cost_per_hour = check_fleet(audit, result.faults);
  result.feasible = result.faults.empty();
  try {
    const Proven proven = check_certificate(audit);
    result.lower_bound = proven.lower_bound;
    const auto shown = [](Money bound) { return cat("it proves only a bound of ", format_dollars(bound)); };
    if (proven.lower_bound < plan.lower_bound)
      throw Refuted{cat(shown(proven.lower_bound), ", not ", format_dollars(plan.lower_bound))};
    if ((plan.optimal || plan.most_placed) && !proven.most_placed)
      throw Refuted{"it does not prove that no more pods can be placed"};
    if (plan.optimal && proven.for_as_many < result.cost_per_hour)
      throw Refuted{cat(shown(proven.for_as_many), ", not that the plan is optimal")};
    result.bound_proven = true;
  } catch (const Refuted& refuted) {
    result.faults.push_back(
        cat(plan.certificate ? "the certificate fails: " : "the plan has no certificate: ", refuted.reason));
  }
  return result;
}

void check_cluster(const Admission& admission, const RunningCluster& cluster, Verification& result,
                   Monitor& monitor) {
  const RunningCluster real = bill_of(admission.scenario);
  if (std::tie(real.nodes, real.cost_per_hour) != std::tie(cluster.nodes, cluster.cost_per_hour)) {
    result.feasible = false;
    result.faults.push_back(cat("the plan is for a cluster of ", counted(cluster.nodes, "node"), " at ",
                                format_dollars(cluster.cost_per_hour), " an hour, but the input has ",
                                real.nodes, " at ", format_dollars(real.cost_per_hour)));
  }
  if (!cluster.repacked) return;
  const Repacking repacking(admission, monitor);
  const Verification repacked = check_plan(repacking.rules, *cluster.repacked, monitor);
  result.feasible = result.feasible && repacked.feasible;
  result.bound_proven = result.bound_proven && repacked.bound_proven;
  for (const std::string& fault : repacked.faults) result.faults.push_back("when repacked, " + fault);
}

}  // namespace

Verification verify(const Scenario& scenario, const Plan& plan, const Control* control) {
  validate(scenario);
  Monitor monitor(control);
  monitor.set_stage("verifying");
  monitor.poll();
  const Admission admission = admit(scenario);
  const NodeOptions options(admission.scenario);
  Verification result = check_plan(Rules(options, admission, monitor), plan, monitor);
  if (plan.cluster) check_cluster(admission, *plan.cluster, result, monitor);
  result.basis = basis_of(options);
  note_left_to_simulate(scenario, result.basis);
  note_scalers_left_out(scenario, result.basis);
  return result;
}

}  // namespace poolwright
