#include <poolwright/inspect.hpp>

#include <algorithm>
#include <set>

#include "model/requests.hpp"
#include "model/scaling.hpp"
#include "model/validate.hpp"
#include "schedule/admission.hpp"
#include "schedule/node_facts.hpp"
#include "support/monitor.hpp"
#include "support/strings.hpp"
#include "verbs/basis.hpp"
#include "verbs/job_summary.hpp"

namespace poolwright {
namespace {

StoredResources stored(const ResourceSpec& spec) { return {to_texts(spec.requests), to_texts(spec.limits)}; }

AdmissionSummary summary_of(const PodSpec& spec, const Intake& intake) {
  const auto pod = declared_of(spec);
  AdmissionSummary summary{intake.admitted,
                           intake.refusal,
                           intake.code,
                           cat(qos_class(*pod)),
                           to_resources(totals(*pod).limits),
                           {},
                           stored(pod->pod_level)};
  for (const auto* list : {&pod->containers, &pod->init_containers}) {
    for (const DeclaredContainer& one : *list) summary.containers[one.name] = stored(one.resources);
  }
  return summary;
}

std::vector<QuotaSummary> quotas_of(const Admission& admission, const Creation& creation) {
  std::map<std::string, QuotaSummary> quotas;
  for (const ResourceQuota& quota : admission.scenario.policies.quotas) {
    const std::string name = cat(quota.namespace_name, '/', quota.name);
    quotas[name] = {
        .name = name, .hard = to_texts(parse_quantities(quota.hard)), .place = quota.origin.place};
  }
  for (std::size_t i = 0; i < admission.quota_rows.size(); ++i) {
    const QuotaRow& row = admission.quota_rows[i];
    if (!row.kueue_message.empty()) continue;
    quotas.at(row.quota).used[row.key] = to_string(ApiQuantity{row.used, row.used_notation});
    quotas.at(row.quota).used_after[row.key] = to_string(creation.used[i]);
  }
  std::vector<QuotaSummary> sorted;
  sorted.reserve(quotas.size());
  for (auto& [name, quota] : quotas) sorted.push_back(std::move(quota));
  return sorted;
}

}  // namespace

Inspection inspect(const Scenario& scenario, const Control* control) {
  validate(scenario);
  Monitor monitor(control);
  monitor.set_stage("inspecting");
  monitor.poll();
  const Admission admission = admit(scenario);
  const Scenario& admitted = admission.scenario;
  const Creation creation = create_pods(admission);
  monitor.poll();
  const NodeOptions options(admitted);
  monitor.poll();
  Inspection inspection{.basis = basis_of(options), .quotas = quotas_of(admission, creation)};
  for (const Workload* workload : by_name(admitted.workloads)) {
    inspection.workloads.push_back(*workload);
    inspection.admission[workload->name] = summary_of(workload->pod, creation.workloads.at(workload->name));
  }
  for (const DaemonSet* daemon : by_name(admitted.daemon_sets)) inspection.daemon_sets.push_back(*daemon);
  for (const Gang* gang : by_name(admitted.gangs)) inspection.gangs.push_back(*gang);
  for (const ClusterNode* node : by_name(admitted.nodes)) inspection.nodes.push_back(*node);
  for (const Reservation* one : by_name(admitted.reservations)) inspection.reservations.push_back(*one);
  for (std::size_t pool = 0; pool < options.pools().size(); ++pool) {
    std::set<const InstanceType*> types;
    for (const std::size_t option : options.of_pool(pool).members()) types.insert(options[option].type);
    inspection.pools.push_back({*options.pools()[pool], std::ssize(types)});
  }
  for (const NodeFacts& facts : facts_of_nodes(admitted))
    inspection.billing[facts.node->name] = {facts.pool, facts.price};
  inspection.jobs = summary_of_jobs(scenario);
  inspection.stock = scenario.stock;
  inspection.controllers = scenario.controllers;
  for (const PodScaler* scaler : by_name(scenario.scalers)) inspection.scalers.push_back(*scaler);
  for (const LoadedTarget& loaded : loaded_targets(scenario))
    inspection.loads.emplace_back(*loaded.load).workload = loaded.target.name;
  return inspection;
}

}  // namespace poolwright
