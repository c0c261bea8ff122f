#include "schedule/picks.hpp"

#include "model/selectors.hpp"
#include "support/strings.hpp"

namespace poolwright {
namespace {

/// Lengths keep apart selectors whose words run together alike.
std::string identity_of(std::span<const Requirement> selector) {
  std::string identity = cat(selector.size(), ':');
  for (const Requirement& one : selector) {
    identity += cat(one.key.size(), ':', one.key, static_cast<int>(one.op), ':', one.values.size(), ':');
    for (const std::string& value : one.values) identity += cat(value.size(), ':', value);
  }
  return identity;
}

}  // namespace

BitSet Picked::occupied() const {
  BitSet options = daemons;
  for (const auto& [option, pods] : running) options.insert(option);
  return options;
}

std::vector<const Workload*> Picker::candidates(std::span<const Requirement> selector) {
  const std::vector<Workload>& workloads = rules_.options.scenario().workloads;
  const auto listing = std::ranges::find(selector, Operator::in, &Requirement::op);
  if (listing == selector.end()) return by_name(workloads);
  if (by_label_.empty()) {
    for (const Workload& workload : workloads) {
      for (const auto& [key, value] : workload.pod.labels) by_label_[{key, value}].push_back(&workload);
    }
  }
  std::vector<const Workload*> found;
  for (const std::string_view value :
       std::set<std::string_view>(listing->values.begin(), listing->values.end())) {
    if (const auto some = by_label_.find({listing->key, value}); some != by_label_.end())
      found.insert(found.end(), some->second.begin(), some->second.end());
  }
  return found;
}

template <class Test>
const Picked& Picker::pick(const std::string& identity, std::span<const Requirement> selector,
                           const Test& picks) {
  const Picked*& known = by_identity_[identity];
  if (known != nullptr) return *known;
  const NodeOptions& options = rules_.options;
  Picked picked{.daemons = BitSet(options.size())};
  for (const Workload* workload : candidates(selector)) {
    if (!picks(workload->pod)) continue;
    for (const std::size_t pod_set : rules_.pod_sets_of(workload->name)) picked.pod_sets.push_back(pod_set);
    for (const auto& [node, pods] : workload->running) {
      if (pods > 0) picked.running[options.option_of_node(node).value()] += pods;
    }
  }
  std::ranges::sort(picked.pod_sets);
  for (const DaemonSet& daemon : options.scenario().daemon_sets) {
    if (picks(daemon.pod)) picked.daemons |= options.running(daemon);
  }
  known = &*picks_.insert(std::move(picked)).first;
  return *known;
}

const Picked& Picker::pick(std::span<const PodAffinityTerm> terms, const PodSpec& owner) {
  std::string identity = cat("terms ", owner.namespace_name, '\n');
  for (const PodAffinityTerm& term : terms)
    identity += identity_of(term.selector) + (term.namespaces ? identity_of(*term.namespaces) : "own");
  return pick(identity, terms.front().selector, [&](const PodSpec& pod) {
    return std::ranges::all_of(terms, [&](const PodAffinityTerm& term) { return selects(term, owner, pod); });
  });
}

const Picked& Picker::pick(const TopologySpread& spread, const PodSpec& owner) {
  return pick(cat("spread ", owner.namespace_name, '\n', identity_of(spread.selector)), spread.selector,
              [&](const PodSpec& pod) { return selects(spread, owner, pod); });
}

BitSet Picker::hosts_of(const Workload& workload) const {
  BitSet hosts(rules_.options.size());
  for (const auto& [node, pods] : workload.running) {
    if (pods > 0) hosts.insert(rules_.options.option_of_node(node).value());
  }
  return hosts;
}

}  // namespace poolwright
