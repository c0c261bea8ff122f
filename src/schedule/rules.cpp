#include "schedule/rules.hpp"

#include <algorithm>
#include <numeric>

#include "model/validate.hpp"
#include "support/strings.hpp"

namespace poolwright {
namespace {

void add_pod_sets(Rules& rules, Monitor& monitor) {
  for (const Workload* workload : by_name(rules.options.scenario().workloads)) {
    monitor.poll();
    std::int64_t unmade = workload->replicas - workload->waiting;
    for (const auto& [node, pods] : workload->running) unmade -= pods;
    if (unmade + workload->waiting == 0) continue;
    PodSet pod_set{workload, workload->waiting, true, rules.options.request_of(workload->pod)};
    pod_set.alone = pod_set.fits = rules.options.fitting(workload->pod);
    if (workload->waiting > 0) rules.pod_sets.push_back(pod_set);
    if (unmade == 0) continue;
    pod_set.count = unmade;
    pod_set.exists = false;
    if (const auto found = rules.admission.refused.find(workload->name);
        found != rules.admission.refused.end()) {
      pod_set.alone = pod_set.fits = BitSet(rules.options.size());
      pod_set.barred = found->second;
    }
    rules.pod_sets.push_back(std::move(pod_set));
  }
}

void add_quota(Rules& rules, const QuotaRow& row) {
  const Quantity room = std::max<Quantity>(row.hard - row.used, 0);
  std::vector<std::pair<PodSet*, Quantity>> charged;
  Quantity wanted = 0;
  Quantity unit = 0;
  for (const auto& [workload, charge] : row.charges) {
    for (const std::size_t c : rules.pod_sets_of(workload)) {
      PodSet& pod_set = rules.pod_sets[c];
      if (pod_set.exists) continue;
      if (charge > room && !pod_set.fits.empty()) {
        pod_set.keep_to(BitSet(rules.options.size()),
                        cat("one pod is more than is left of ", row.key, " in quota ", quote(row.quota)));
        pod_set.over_quota = true;
      }
      if (pod_set.fits.empty()) continue;
      charged.emplace_back(&pod_set, charge);
      wanted += charge * pod_set.count;
      for (Quantity rest = charge; rest != 0;) rest = std::exchange(unit, rest) % rest;
    }
  }
  if (wanted <= room) return;
  for (const auto& [pod_set, charge] : charged)
    pod_set->charges.push_back({rules.quotas.size(), saturate(charge / unit)});
  rules.quotas.push_back({&row, saturate(room / unit)});
}

void add_roles(std::vector<PodSet>& pod_sets, std::vector<RuleRole> PodSet::* list, std::size_t rule,
               std::span<const std::size_t> carriers, std::span<const std::size_t> counted) {
  const auto role_of = [&](std::size_t pod_set) -> RuleRole& {
    std::vector<RuleRole>& roles = pod_sets[pod_set].*list;
    return roles.empty() || roles.back().rule != rule ? roles.emplace_back(RuleRole{rule}) : roles.back();
  };
  for (const std::size_t pod_set : carriers) role_of(pod_set).carries = true;
  for (const std::size_t pod_set : counted) role_of(pod_set).counted = true;
}

}  // namespace

void PodSet::keep_to(const BitSet& options, const std::string& reason) {
  if (!fits.empty() && !fits.intersects(options)) barred = reason;
  fits &= options;
}

std::int64_t HostRule::room_on(std::size_t option) const {
  if (slices != nullptr && slices->contains(option)) return most_pods;
  const auto found = running.find(option);
  return most - (found == running.end() ? 0 : found->second);
}

Rules::Rules(const NodeOptions& node_options, const Admission& admitted, Monitor& monitor)
    : options(node_options), admission(admitted) {
  add_pod_sets(*this, monitor);
  for (const QuotaRow& row : admission.quota_rows) add_quota(*this, row);
  DomainMaker domains(options);
  add_separations(*this, domains, monitor);
  add_affinities(*this, domains, monitor);
  for (PodSet& pod_set : pod_sets) pod_set.alone = pod_set.fits;
  add_gangs(*this, domains);
}

std::vector<std::size_t> Rules::pod_sets_of(std::string_view workload) const {
  const auto name_of = [](const PodSet& pod_set) -> std::string_view { return pod_set.workload->name; };
  const auto range = std::ranges::equal_range(pod_sets, workload, {}, name_of);
  std::vector<std::size_t> found(range.size());
  std::iota(found.begin(), found.end(), range.begin() - pod_sets.begin());
  return found;
}

void Rules::add(DomainRule rule, std::span<const std::size_t> carriers,
                std::span<const std::size_t> counted) {
  rule.running.resize(rule.domains->options.size());
  add_roles(pod_sets, &PodSet::domain_rules, domain_rules.size(), carriers, counted);
  domain_rules.push_back(std::move(rule));
}

void Rules::add(HostRule rule, std::span<const std::size_t> carriers, std::span<const std::size_t> counted) {
  if (!rule.by_slice) rule.slices = &options.slices();
  add_roles(pod_sets, &PodSet::host_rules, host_rules.size(), carriers, counted);
  host_rules.push_back(std::move(rule));
}

std::int64_t Rules::pods_in(std::span<const std::size_t> some) const {
  std::int64_t pods = 0;
  for (const std::size_t pod_set : some) pods += pod_sets[pod_set].count;
  return pods;
}

}  // namespace poolwright
