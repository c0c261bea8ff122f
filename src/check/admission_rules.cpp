// Pods that the API server or Kueue will not let exist, and quotas that do not do what they say.
#include <array>

#include "check/rules.hpp"
#include "check/survey.hpp"
#include "model/quota_keys.hpp"
#include "support/strings.hpp"

namespace poolwright {
namespace {

/// The API server's message without `pods "name" is forbidden: `, so that alike workloads merge.
std::string without_pod_name(const std::string& message) {
  for (const std::string_view lead : {" is forbidden: ", " is invalid: "}) {
    if (const std::size_t at = message.find(lead); at != std::string::npos)
      return message.substr(at + lead.size());
  }
  return message;
}

Claim refusal_claim(const std::string& message) {
  const auto has = [&](std::string_view word) { return message.find(word) != std::string::npos; };
  Claim claim{Severity::error,
              cat("the API server refuses its pods: ", without_pod_name(message)),
              "change the pod's resources, or the LimitRange of its namespace",
              {{"containers", "resources"}, {"containers"}}};
  if (has("must specify"))
    claim.fix = "set those values in every container, or give the namespace a LimitRange with defaults";
  if (!has("must specify") && (has("PriorityClass") || has("RuntimeClass") || has("priority"))) {
    claim.severity = Severity::warning;  // Such classes are the cluster's, and seldom kept beside a job.
    claim.fix = "make the pod agree with the class, or name another";
    claim.trails = {{has("RuntimeClass") ? "runtimeClassName" : "priorityClassName"}};
  }
  return claim;
}

void pod_refused(const Survey& survey, const Reporter& report) {
  const Admission& admission = survey.admission;
  for (const auto& [name, code] : admission.refusal_codes)
    report(*survey.workload(name), refusal_claim(admission.refused.at(name)));
  for (const DaemonSet& daemon : survey.scenario.daemon_sets) {
    const auto refusal = admission.refused_daemon_sets.find(daemon.name);
    if (refusal != admission.refused_daemon_sets.end()) report(daemon, refusal_claim(refusal->second));
  }
}

/// Kueue's message for a workload that has the queues to itself, with its gang. Empty if it is then admitted.
std::string held_when_alone(const Scenario& given, const Workload& workload) {
  Scenario alone{.policies = given.policies};
  std::vector<std::string> names = {workload.name};
  for (const Gang& gang : given.gangs) {
    if (std::ranges::count(gang.workloads, workload.name) == 0) continue;
    alone.gangs = {gang};
    names = gang.workloads;
  }
  for (const Workload& one : given.workloads) {
    if (std::ranges::count(names, one.name) == 0) continue;
    Workload& fresh = alone.workloads.emplace_back(one);
    fresh.running.clear();
    fresh.waiting = 0;
  }
  Admission admission = admit(std::move(alone));
  return admission.refusal_codes.empty() ? admission.refused[workload.name] : "";
}

// A workload that only waits its turn is no finding: that is what a queue is for.
void queue_never_admits(const Survey& survey, const Reporter& report) {
  const Policies& policies = survey.scenario.policies;
  // Another queue may lend quota, and a stopped one be started.
  const bool may_change =
      std::ranges::any_of(policies.cluster_queues,
                          [](const ClusterQueue& one) { return one.stopped || !one.cohort.empty(); }) ||
      std::ranges::any_of(policies.local_queues, &LocalQueue::stopped);
  for (const auto& [name, held] : survey.admission.refused) {
    survey.monitor.poll();
    if (survey.admission.refusal_codes.contains(name)) continue;
    const Workload& workload = *survey.workload(name);
    const std::string message = held_when_alone(survey.given, workload);
    if (message.empty()) continue;
    report(workload,
           {may_change ? Severity::warning : Severity::error, cat("even with nothing else queued, ", message),
            "change that queue, ask for less, or name another queue"});
  }
}

/// The key that was meant, if `key` counts a mistyped resource that no pod asks for.
std::optional<std::string> respelt_quota_key(const Survey& survey, const std::string& key) {
  const auto charge = pod_charge(key);
  if (!charge) return std::nullopt;
  const std::string_view name = charge->resource;
  const auto meant = survey.spelling.meant_resource(name);
  const auto asks = [&](const auto& owner) { return amount_of(owner.pod.requests, name) > 0; };
  if (!meant || std::ranges::any_of(survey.scenario.workloads, asks) ||
      std::ranges::any_of(survey.scenario.daemon_sets, asks))
    return std::nullopt;
  return cat("requests.", *meant);
}

void unenforced_quota(const Survey& survey, const Reporter& report) {
  for (const ResourceQuota& quota : survey.scenario.policies.quotas) {
    for (const auto& [key, amount] : quota.hard) {
      const auto working = working_quota_key(key);
      const std::string counting = working.value_or(key);
      const std::string meant = respelt_quota_key(survey, counting).value_or(counting);
      if (quota.hard.contains(meant)) continue;
      // A pod outside the input could ask for the resource as it is written, so that is only a warning.
      const char* const fault =
          working ? " is accepted but never enforced" : " counts a resource that no pod asks for";
      report({"ResourceQuota", cat(quota.namespace_name, '/', quota.name), quota.origin},
             {working ? Severity::error : Severity::warning,
              cat("the key ", quote(key), fault, ", so pods may use far more than ", amount),
              cat("write ", quote(meant)),
              {{"hard", key}}});
    }
  }
}

/// What one key of one quota leaves some workloads, when they are the only new ones.
struct Squeeze {
  const QuotaRow* row = nullptr;
  std::int64_t admitted = 0;  ///< At most, counting the pods that exist.
  Quantity need = 0;          ///< By all their pods.
  Quantity others = 0;        ///< Used by other pods, which may end.
};

Squeeze squeeze_by(const QuotaRow& row, const std::vector<const Workload*>& members, bool count_others) {
  Squeeze found{.row = &row, .others = row.used};
  std::vector<std::pair<Quantity, std::int64_t>> charges;
  for (const Workload* member : members) {
    const auto entry = row.charges.find(member->name);
    const Quantity charge = entry == row.charges.end() ? 0 : entry->second;
    charges.emplace_back(charge, member->replicas);
    found.need += charge * member->replicas;
    found.others -= charge * (member->replicas - new_pods(*member));
  }
  found.others = count_others ? std::max<Quantity>(found.others, 0) : 0;
  Quantity left = std::max<Quantity>(row.hard - found.others, 0);
  std::ranges::sort(charges);
  for (const auto& [charge, count] : charges) {
    const Quantity taken = charge == 0 ? count : std::min<Quantity>(count, left / charge);
    found.admitted += saturate(taken);
    left -= taken * charge;
  }
  return found;
}

/// The tightest quota that admits fewer than `least` pods: by its size if any does, else by what is in use.
std::optional<Squeeze> tightest(const Survey& survey, const std::vector<const Workload*>& members,
                                std::int64_t least) {
  const auto is_new = [&](const Workload* one) { return new_pods(*one) > 0; };
  if (std::ranges::none_of(members, is_new)) return std::nullopt;
  std::optional<Squeeze> found;
  for (const bool count_others : {false, true}) {
    for (const QuotaRow& row : survey.admission.quota_rows) {
      if (!row.kueue_message.empty()) continue;
      const Squeeze one = squeeze_by(row, members, count_others);
      if (one.admitted < (found ? found->admitted : least)) found = one;
    }
    if (found) break;
  }
  return found;
}

Claim quota_claim(const Survey& survey, const Squeeze& squeeze, std::int64_t pods, bool fatal,
                  std::string_view outcome) {
  const QuotaRow& row = *squeeze.row;
  const auto amount = [&](Quantity value) { return to_string(ApiQuantity{value, row.hard_notation}); };
  Claim claim{fatal && squeeze.others == 0 ? Severity::error : Severity::warning,
              cat("ResourceQuota ", quote(row.quota), " allows ", amount(row.hard), ' ', row.key,
                  squeeze.others > 0 ? cat(", of which other pods use ", amount(squeeze.others), ',') : "",
                  " but ", counted(pods, "pod"), pods == 1 ? " needs " : " need ", amount(squeeze.need),
                  ": it admits ", squeeze.admitted, outcome),
              cat("raise ", row.key, " to ", amount(squeeze.need + squeeze.others), ", or ask for less"),
              count_trails()};
  for (const ResourceQuota& quota : survey.scenario.policies.quotas) {
    if (cat(quota.namespace_name, '/', quota.name) == row.quota) claim.cause = &quota.origin;
  }
  return claim;
}

void quota_splits_gang(const Survey& survey, const Reporter& report) {
  for (const Gang& gang : survey.scenario.gangs) {
    const std::vector<const Workload*> members = survey.members_of(gang);
    std::int64_t pods = 0;
    for (const Workload* member : members) pods += member->replicas;
    if (const auto squeeze = tightest(survey, members, std::min(pods, gang.min_pods.value_or(pods)))) {
      const char* const outcome = squeeze->admitted == 0 ? ", so the gang does not start"
                                                         : ", and those wait for the rest of the gang";
      report(*members[0], quota_claim(survey, *squeeze, pods, true, outcome));
    }
  }
}

void over_quota(const Survey& survey, const Reporter& report) {
  for (const Workload& workload : survey.scenario.workloads) {
    if (survey.in_gang(workload)) continue;
    if (const auto squeeze = tightest(survey, {&workload}, workload.replicas)) {
      const bool none = squeeze->admitted == 0;
      report(workload, quota_claim(survey, *squeeze, workload.replicas, none, none ? "" : " at a time"));
    }
  }
}

}  // namespace

std::span<const Rule> admission_rules() {
  static constexpr auto rules = std::to_array<Rule>({
      {"pod-refused", "The API server refuses a workload's pods", pod_refused},
      {"queue-never-admits", "Kueue would hold a workload even in an empty queue", queue_never_admits},
      {"unenforced-quota", "A key of a ResourceQuota limits nothing", unenforced_quota},
      {"quota-splits-gang", "A ResourceQuota admits only part of a gang, or none of it", quota_splits_gang},
      {"over-quota", "A ResourceQuota admits only some of a workload's pods, or none", over_quota},
  });
  return rules;
}

}  // namespace poolwright
