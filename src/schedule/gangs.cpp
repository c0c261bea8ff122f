// A gang is placed whole or not at all, in one zone, and with its GPU pods on one model. Pods of it that are
// running have settled both, if their nodes say which.
#include <algorithm>
#include <functional>

#include "model/names.hpp"
#include "model/quantity.hpp"
#include "schedule/rules.hpp"
#include "support/strings.hpp"

namespace poolwright {
namespace {

using Workloads = std::vector<const Workload*>;

bool spreads_over_zones(const Workload* workload) {
  const auto by_zone = [](const auto& rule) { return domain_label(rule.topology_key) == label::zone; };
  return std::ranges::any_of(workload->pod.spread, by_zone) ||
         std::ranges::any_of(workload->pod.pod_anti_affinity, by_zone);
}

std::vector<std::size_t> pod_sets_of(const Rules& rules, const Workloads& workloads) {
  std::vector<std::size_t> pod_sets;
  for (const Workload* workload : workloads) {
    for (const std::size_t pod_set : rules.pod_sets_of(workload->name)) pod_sets.push_back(pod_set);
  }
  return pod_sets;
}

/// The options of the domains that have a node for each of the workloads that has one anywhere.
BitSet suiting_all(const Rules& rules, const Workloads& workloads, const Domains& domains) {
  BitSet common = domains.all;
  for (const std::size_t c : pod_sets_of(rules, workloads)) {
    if (!rules.pod_sets[c].fits.empty()) common &= domains.spanned_by(rules.pod_sets[c].fits);
  }
  return common;
}

GangRule rule_of(const Rules& rules, const Gang& gang, const Workloads& members) {
  GangRule rule{&gang, pod_sets_of(rules, members)};
  std::int64_t running = 0;
  for (const Workload* workload : members) {
    std::vector<std::size_t> pod_sets = rules.pod_sets_of(workload->name);
    const std::int64_t own = workload->replicas - rules.pods_in(pod_sets);
    running += own;
    const auto floor = gang.min_pods_by_workload.find(workload->name);
    if (floor != gang.min_pods_by_workload.end() && floor->second > own)
      rule.floors.push_back({std::move(pod_sets), floor->second - own});
  }
  rule.least =
      gang.min_pods ? std::max<std::int64_t>(*gang.min_pods - running, 0) : rules.pods_in(rule.members);
  return rule;
}

void keep_together(Rules& rules, const GangRule& gang, const Workloads& workloads,
                   const DomainMaker::Shared& domains, std::string_view what) {
  BitSet hosts(rules.options.size());
  for (const Workload* workload : workloads) {
    for (const auto& [node, pods] : workload->running) {
      const std::size_t option = rules.options.option_of_node(node).value();
      const std::string& domain = domains->names[domains->of_option[option]];
      if (pods > 0 && !domain.empty() && domain != unnamed_value) hosts.insert(option);
    }
  }
  const std::vector<std::size_t> pod_sets = pod_sets_of(rules, workloads);
  const std::string name = cat("gang ", gang.gang->name);
  const auto keep_to = [&](const BitSet& options, const std::string& reason) {
    for (const std::size_t pod_set : pod_sets) rules.pod_sets[pod_set].keep_to(options, reason);
  };
  if (!hosts.empty()) {
    keep_to(domains->spanned_by(hosts), cat("it fits no node of the ", what, " where ", name, " is running"));
    return;
  }
  if (gang.least == rules.pods_in(gang.members)) {
    keep_to(suiting_all(rules, workloads, *domains),
            cat("no one ", what, " has nodes for every role of ", name));
  }
  if (rules.pods_in(pod_sets) < 2) return;
  rules.add({.kind = DomainRule::Kind::together,
             .text = cat("need for one ", what, " for ", name),
             .domains = domains,
             .of_gang = true},
            pod_sets, {});
}

/// A gang that would leave part of a TPU slice free keeps the rest too, as a slice runs one job. Gangs that
/// fill their slices need no rule: their pods can always be sorted into slices of their own.
void keep_slices_whole(Rules& rules, const GangRule& gang) {
  BitSet partly_filled(rules.options.size());
  for (const std::size_t pod_set : gang.members) {
    for (const std::size_t slice : (rules.pod_sets[pod_set].fits & rules.options.slices()).members()) {
      if (rules.pod_sets[pod_set].count % rules.options[slice].hosts() != 0) partly_filled.insert(slice);
    }
  }
  if (partly_filled.empty()) return;
  std::vector<std::size_t> own;
  std::vector<std::size_t> others;
  for (std::size_t c = 0; c < rules.pod_sets.size(); ++c) {
    if (rules.pod_sets[c].fits.intersects(partly_filled))
      (std::ranges::count(gang.members, c) > 0 ? own : others).push_back(c);
  }
  if (!others.empty())
    rules.add(HostRule{.text = "need for TPU slices of its own", .by_slice = true}, own, others);
}

}  // namespace

bool uses_accelerators(const Workload* workload) { return has_accelerator(workload->pod.requests); }

bool GangRule::met_by(const std::function<std::int64_t(std::size_t)>& pods_of) const {
  const auto enough = [&](const std::vector<std::size_t>& pod_sets, std::int64_t wanted) {
    for (const std::size_t pod_set : pod_sets) wanted -= pods_of(pod_set);
    return wanted <= 0;
  };
  return enough(members, least) &&
         std::ranges::all_of(floors, [&](const Floor& floor) { return enough(floor.pod_sets, floor.least); });
}

void add_gangs(Rules& rules, DomainMaker& domains) {
  const Scenario& scenario = rules.options.scenario();
  const Workloads all = scenario.gangs.empty() ? Workloads() : by_name(scenario.workloads);
  for (const Gang* gang : by_name(scenario.gangs)) {
    Workloads members;
    for (const std::string& name : gang->workloads)
      members.push_back(*std::ranges::lower_bound(all, name, {}, &Workload::name));
    std::ranges::sort(members, {}, &Workload::name);
    const GangRule rule = rule_of(rules, *gang, members);
    if (rule.members.empty()) continue;
    for (const std::size_t pod_set : rule.members) rules.pod_sets[pod_set].gang = rules.gangs.size();
    rules.gangs.push_back(rule);

    if (gang->declared || (std::ranges::none_of(members, spreads_over_zones) &&
                           !suiting_all(rules, members, *domains.by_zone()).empty())) {
      keep_together(rules, rule, members, domains.by_zone(), "zone");
    } else {
      rules.across_zones.push_back(gang);
    }
    std::erase_if(members, std::not_fn(uses_accelerators));
    if (!suiting_all(rules, members, *domains.by_gpu_model()).empty()) {
      keep_together(rules, rule, members, domains.by_gpu_model(), "GPU model");
      continue;
    }
    // Its roles ask for different models, so each keeps to one of its own.
    for (const Workload* role : members)
      keep_together(rules, rule, {role}, domains.by_gpu_model(), "GPU model");
  }
  for (const GangRule& gang : rules.gangs) keep_slices_whole(rules, gang);
}

}  // namespace poolwright
