#include "schedule/quota.hpp"

#include <algorithm>
#include <set>

#include "model/quota_keys.hpp"
#include "model/requests.hpp"
#include "model/selectors.hpp"
#include "schedule/refusal.hpp"
#include "support/strings.hpp"

namespace poolwright {
namespace {

/// A pod as quotas see it.
struct ChargedPod {
  explicit ChargedPod(const PodSpec& pod) : declared(declared_of(pod)), total(totals(*declared)) {
    scopes.emplace(declared->has_deadline ? scope::terminating : scope::not_terminating, "");
    scopes.emplace(qos_class(*declared) == "BestEffort" ? scope::best_effort : scope::not_best_effort, "");
    if (!pod.priority_class.empty()) scopes.emplace(scope::priority_class, pod.priority_class);
    if (declared->crosses_namespaces) scopes.emplace(scope::cross_namespace, "");
  }

  [[nodiscard]] ApiQuantity charge(const PodCharge& key) const {
    if (key.resource.empty()) return {1000};
    const ApiQuantities& amounts = key.of == PodCharge::Of::limit ? total.limits : total.requests;
    const auto found = amounts.find(key.resource);
    return found == amounts.end() ? ApiQuantity{} : found->second;
  }

  std::shared_ptr<const DeclaredPod> declared;
  ResourceSpec total;
  Labels scopes;  ///< Those that it is in, so that a quota's scopes can be matched as a selector.
};

struct Member {
  const Workload* workload;
  ChargedPod pod;
};

/// The API server's "must specify" message. Empty if the pod has every value that the quota needs.
std::string missing_values(const ResourceQuota& quota, const DeclaredPod& pod) {
  if (!pod.pod_level.requests.empty()) return "";
  std::string missing;
  for (const auto& [key, hard] : quota.hard) {
    if (!is_compute_key(key)) continue;
    const PodCharge charge = *pod_charge(key);
    std::set<std::string_view> lacking;
    for (const auto* list : {&pod.containers, &pod.init_containers}) {
      for (const DeclaredContainer& one : *list) {
        const ApiQuantities& set =
            charge.of == PodCharge::Of::limit ? one.resources.limits : one.resources.requests;
        if (!set.contains(charge.resource)) lacking.insert(one.name);
      }
    }
    for (const std::string_view name : lacking) {
      missing +=
          name == *lacking.begin() ? cat(missing.empty() ? "" : "; ", key, " for: ", name) : cat(',', name);
    }
  }
  return missing.empty() ? "" : cat("failed quota: ", quota.name, ": must specify ", missing);
}

void refuse_incomplete(const ResourceQuota& quota, const Member& member, Admission& admission) {
  const std::string& name = member.workload->name;
  if (new_pods(*member.workload) == 0 || admission.refused.contains(name)) return;
  const std::string cause = missing_values(quota, *member.pod.declared);
  if (cause.empty()) return;
  const Refusal refusal = forbidden(name, cause);
  admission.refused[name] = refusal.message;
  admission.refusal_codes[name] = refusal.code;
}

void add_rows(const ResourceQuota& quota, const std::vector<const Member*>& covered, Admission& admission) {
  ApiQuantities reported = parse_quantities(quota.used);
  for (const auto& [key, hard] : parse_quantities(quota.hard)) {
    const auto charged_for = pod_charge(key);
    if (!charged_for) continue;
    QuotaRow row{cat(quota.namespace_name, '/', quota.name), key, hard.value, 0, {}, hard.notation};
    ApiQuantity used;
    for (const Member* member : covered) {
      const Workload& workload = *member->workload;
      const ApiQuantity charge = member->pod.charge(*charged_for);
      const std::int64_t fresh = new_pods(workload);
      used += charge * (workload.replicas - fresh);
      if (fresh < workload.replicas) row.held[workload.name] = charge.value * (workload.replicas - fresh);
      if (charged_for->of == PodCharge::Of::any_pod) used += charge * workload.finished;
      if (charge.value == 0 || fresh == 0 || admission.refused.contains(workload.name)) continue;
      row.charges[workload.name] = charge.value;
      row.charge_notations[workload.name] = charge.notation;
    }
    if (reported[key].value >= used.value) used = reported[key];
    row.used = used.value;
    row.used_notation = used.notation;
    admission.quota_rows.push_back(std::move(row));
  }
}

void note(const ResourceQuota& quota, std::string field, std::string message, Admission& admission) {
  admission.scenario.not_modelled.push_back(
      {quota.origin.place, cat("ResourceQuota ", quote(quota.name)), std::move(field), std::move(message)});
}

void note_object_counts(const ResourceQuota& quota, const std::vector<Member>& members,
                        Admission& admission) {
  for (const auto& [key, hard] : quota.hard) {
    if (!key.starts_with("count/") || pod_charge(key)) continue;
    const auto counted_by_key = [&counter = key](const Member& member) {
      return counter.starts_with(cat("count/", lowercase(member.workload->kind), "s."));
    };
    if (std::ranges::none_of(members, counted_by_key)) continue;
    note(quota, cat("spec.hard.", key), "only pods are counted, so this refuses no workload here", admission);
  }
}

void apply_to_daemon_sets(const ResourceQuota& quota, Admission& admission) {
  std::vector<std::string> charged;
  for (const DaemonSet& daemon : admission.scenario.daemon_sets) {
    if (daemon.pod.namespace_name != quota.namespace_name) continue;
    const ChargedPod pod(daemon.pod);
    if (!selects(quota.scopes, pod.scopes)) continue;
    if (const std::string cause = missing_values(quota, *pod.declared); !cause.empty()) {
      admission.refused_daemon_sets.try_emplace(daemon.name, forbidden(daemon.name, cause).message);
    }
    const auto charges = [&](const auto& entry) {
      const auto key = pod_charge(entry.first);
      return key && pod.charge(*key).value > 0;
    };
    if (std::ranges::any_of(quota.hard, charges)) charged.push_back(daemon.name);
  }
  if (charged.empty()) return;
  std::ranges::sort(charged);
  note(quota, "", cat("the pods of DaemonSets are not charged to it: ", join(charged, 5)), admission);
}

}  // namespace

void apply_quotas(Admission& admission) {
  std::map<std::string_view, std::map<std::string_view, const ResourceQuota*>> quotas;
  for (const ResourceQuota& one : admission.scenario.policies.quotas)
    quotas[one.namespace_name][one.name] = &one;
  std::map<std::string_view, std::vector<Member>> members;
  for (const Workload& workload : admission.scenario.workloads) {
    const std::string& space = workload.pod.namespace_name;
    if (quotas.contains(space)) members[space].push_back({&workload, ChargedPod(workload.pod)});
  }
  for (const auto& [space, of_namespace] : quotas) {
    std::ranges::sort(members[space], {},
                      [](const Member& one) { return std::string_view(one.workload->name); });
    // A missing value is reported before any excess, in whichever quota.
    std::vector<std::pair<const ResourceQuota*, std::vector<const Member*>>> covered;
    for (const auto& [name, quota] : of_namespace) {
      covered.push_back({quota, {}});
      for (const Member& member : members[space]) {
        if (!selects(quota->scopes, member.pod.scopes)) continue;
        covered.back().second.push_back(&member);
        refuse_incomplete(*quota, member, admission);
      }
      note_object_counts(*quota, members[space], admission);
      apply_to_daemon_sets(*quota, admission);
    }
    for (const auto& [quota, pods] : covered) add_rows(*quota, pods, admission);
  }
}

}  // namespace poolwright
