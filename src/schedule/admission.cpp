#include "schedule/admission.hpp"

#include <algorithm>
#include <tuple>

#include "model/names.hpp"
#include "model/validate_policies.hpp"
#include "schedule/kueue.hpp"
#include "schedule/offers.hpp"
#include "schedule/pod_admission.hpp"
#include "schedule/pod_wishes.hpp"
#include "schedule/quota.hpp"
#include "support/strings.hpp"

namespace poolwright {
namespace {

/// In order of name, so that a note which is given once lands on the same object whatever the input's order.
void admit_pods(Admission& admission) {
  Scenario& scenario = admission.scenario;
  PodAdmission pods(scenario.policies, scenario.not_modelled);
  for (Workload* workload : by_name(scenario.workloads)) {
    const bool none_new = new_pods(*workload) == 0;
    const bool all_exist = none_new && workload->replicas + workload->finished > 0;
    const auto refusal =
        pods.apply({workload->kind, workload->name, workload->origin, all_exist}, workload->pod);
    if (!refusal || none_new) continue;
    admission.refused[workload->name] = refusal->message;
    admission.refusal_codes[workload->name] = refusal->code;
  }
  for (DaemonSet* daemon : by_name(scenario.daemon_sets)) {
    if (const auto refusal = pods.apply({"DaemonSet", daemon->name, daemon->origin}, daemon->pod)) {
      admission.refused_daemon_sets[daemon->name] = refusal->message;
    }
  }
}

void note_refused_daemon_sets(Admission& admission) {
  for (const DaemonSet& daemon : admission.scenario.daemon_sets) {
    const auto found = admission.refused_daemon_sets.find(daemon.name);
    if (found == admission.refused_daemon_sets.end()) continue;
    admission.scenario.not_modelled.push_back(
        note_on({"DaemonSet", daemon.name, daemon.origin}, "",
                cat("room is kept for its pods, though the API server refuses them: ", found->second)));
  }
}

ApiQuantity charge_of(const QuotaRow& row, const std::string& workload) {
  const auto notation = row.charge_notations.find(workload);
  return {row.charges.at(workload), notation == row.charge_notations.end() ? Notation{} : notation->second};
}

/// Creates the workload's pods while there is room in `rows`, which are those that charge it.
Intake create(const Admission& admission, const Workload& workload, const std::vector<std::size_t>& rows,
              std::vector<ApiQuantity>& used) {
  const std::int64_t wanted = new_pods(workload);
  Intake intake{workload.replicas - wanted, "", 0};
  if (const auto refused = admission.refused.find(workload.name); refused != admission.refused.end()) {
    const auto code = admission.refusal_codes.find(workload.name);
    return {intake.admitted, refused->second, code == admission.refusal_codes.end() ? 0 : code->second};
  }
  std::int64_t count = wanted;
  for (const std::size_t index : rows) {
    const QuotaRow& row = admission.quota_rows[index];
    count =
        saturate(std::clamp<Wide>((row.hard - used[index].value) / row.charges.at(workload.name), 0, count));
  }
  std::vector<QuotaUse> accounts;
  for (const std::size_t index : rows) {
    const QuotaRow& row = admission.quota_rows[index];
    used[index] += charge_of(row, workload.name) * count;
    accounts.push_back({&row, used[index]});
  }
  intake.admitted += count;
  if (count == wanted) return intake;
  const Refusal refusal = first_excess(workload.name, accounts);
  return {intake.admitted, refusal.message, refusal.code};
}

}  // namespace

Admission admit(Scenario scenario) {
  validate(scenario.policies);
  Admission admission{std::move(scenario), {}, {}};
  admit_pods(admission);
  if (admission.scenario.catalog.cloud == Cloud::gcp) {
    for (Workload& workload : admission.scenario.workloads) add_gke_tolerations(workload.pod);
    for (DaemonSet& daemon : admission.scenario.daemon_sets) add_gke_tolerations(daemon.pod);
  }
  apply_queues(admission);
  apply_quotas(admission);
  note_refused_daemon_sets(admission);
  std::ranges::stable_sort(admission.quota_rows, {},
                           [](const QuotaRow& row) { return std::tie(row.quota, row.key); });
  return admission;
}

Refusal first_excess(const std::string& workload, const std::vector<QuotaUse>& accounts) {
  const QuotaRow* first = nullptr;
  std::string requested;
  std::string used;
  std::string limited;
  for (const auto& [row, so_far] : accounts) {
    const ApiQuantity charge = charge_of(*row, workload);
    if (so_far.value + charge.value <= row->hard) continue;
    if (!row->kueue_message.empty()) return {0, row->kueue_message};
    if (first != nullptr && row->quota != first->quota) continue;
    const std::string key = cat(first == nullptr ? "" : ",", row->key, '=');
    first = row;
    requested += key + to_string(charge);
    used += key + to_string(so_far);
    limited += key + to_string(ApiQuantity{row->hard, row->hard_notation});
  }
  if (first == nullptr) return {};
  return forbidden(workload, cat("exceeded quota: ", short_name_in(first->quota), ", requested: ", requested,
                                 ", used: ", used, ", limited: ", limited));
}

std::string why_over_quota(const Admission& admission, const std::string& workload,
                           const std::map<std::string, std::int64_t>& created) {
  std::vector<QuotaUse> accounts;
  for (const QuotaRow& row : admission.quota_rows) {
    if (!row.charges.contains(workload)) continue;
    ApiQuantity used{row.used, row.used_notation};
    auto made = created.begin();  // Both are in order of name.
    for (const auto& [name, charge] : row.charges) {
      while (made != created.end() && made->first < name) ++made;
      if (made == created.end() || made->first != name) continue;
      used += (used.value == 0 ? charge_of(row, name) : ApiQuantity{charge}) * made->second;
    }
    accounts.push_back({&row, used});
  }
  return first_excess(workload, accounts).message;
}

std::int64_t new_pods(const Workload& workload) {
  std::int64_t fresh = workload.replicas - workload.waiting;
  for (const auto& [node, count] : workload.running) fresh -= count;
  return std::max<std::int64_t>(fresh, 0);
}

Creation create_pods(const Admission& admission, std::vector<const Workload*> workloads) {
  std::ranges::sort(workloads, [](const Workload* a, const Workload* b) {
    return std::tie(b->pod.priority, a->name) < std::tie(a->pod.priority, b->name);
  });
  std::map<std::string_view, std::vector<std::size_t>> rows_of;
  for (const Workload* workload : workloads) rows_of.try_emplace(workload->name);
  Creation creation;
  for (const QuotaRow& row : admission.quota_rows) {
    // From the smaller side, so that neither one gang nor a whole cluster costs rows x workloads.
    if (rows_of.size() < row.charges.size()) {
      for (const Workload* workload : workloads) {
        if (row.charges.contains(workload->name)) rows_of[workload->name].push_back(creation.used.size());
      }
    } else {
      for (const auto& [name, charge] : row.charges) {
        if (const auto found = rows_of.find(name); found != rows_of.end())
          found->second.push_back(creation.used.size());
      }
    }
    creation.used.push_back({row.used, row.used_notation});
  }
  for (const Workload* workload : workloads) {
    creation.workloads[workload->name] = create(admission, *workload, rows_of[workload->name], creation.used);
  }
  return creation;
}

Creation create_pods(const Admission& admission) {
  std::vector<const Workload*> all;
  all.reserve(admission.scenario.workloads.size());
  for (const Workload& workload : admission.scenario.workloads) all.push_back(&workload);
  return create_pods(admission, std::move(all));
}

}  // namespace poolwright
