#include "schedule/open_labels.hpp"

#include <algorithm>

#include "model/labels.hpp"
#include "model/names.hpp"

namespace poolwright {
namespace {

constexpr std::size_t usual_zones = 3;

}  // namespace

std::string domain_label(std::string_view topology_key) {
  return topology_key == "topology.k8s.aws/zone-id" ? std::string(label::zone) : canonical_key(topology_key);
}

OpenLabels::OpenLabels(const Scenario& scenario) {
  for (const InstanceType& type : scenario.catalog.types) {
    for (const auto& [key, value] : type.labels) recorded_.insert(key);
  }
  if (!scenario.catalog.region.empty()) recorded_.emplace(label::region);
  for (const Workload& workload : scenario.workloads) add_selectors(workload.pod);
  for (const DaemonSet& daemon : scenario.daemon_sets) add_selectors(daemon.pod);
  for (const Workload& workload : scenario.workloads) add_topology(workload.pod);
  if (!scenario.gangs.empty()) topology_keys_.emplace(label::zone);
  if (topology_keys_.contains(label::zone)) list_zones(scenario);
}

void OpenLabels::add_topology(const PodSpec& pod) {
  for (const auto* terms : {&pod.pod_affinity, &pod.pod_anti_affinity}) {
    for (const PodAffinityTerm& term : *terms) topology_keys_.insert(domain_label(term.topology_key));
  }
  for (const TopologySpread& spread : pod.spread) topology_keys_.insert(domain_label(spread.topology_key));
}

// Pools, offerings and a cluster that spans zones say which there are. Pods only name some of them.
void OpenLabels::list_zones(const Scenario& scenario) {
  const auto add_named = [this](const ValueSet& values) {
    for (const std::string& zone : values.landmarks()) {
      if (values.admits(zone)) zones_.insert(zone);
    }
  };
  for (const NodePool& pool : scenario.pools) add_named(value_sets(pool)[std::string(label::zone)]);
  for (const InstanceType& type : scenario.catalog.types) {
    for (const Offering& offering : type.offerings) {
      if (!offering.zone.empty()) zones_.insert(offering.zone);
    }
  }
  const bool offered = !zones_.empty();
  for (const ClusterNode& node : scenario.nodes) {
    for (const auto& [key, value] : node.labels) {
      if (canonical_key(key) == label::zone && !value.empty()) zones_.insert(value);
    }
  }
  const bool known = offered || zones_.size() > 1;
  if (const auto found = selectors_.find(label::zone); found != selectors_.end())
    std::ranges::for_each(found->second, add_named);
  if (known) return;

  std::string region = scenario.catalog.region.empty() ? "zone-" : scenario.catalog.region;
  if (!zones_.empty()) region = zones_.begin()->substr(0, zones_.begin()->size() - 1);
  for (char letter = 'a'; zones_.size() < usual_zones; ++letter) {
    if (zones_.insert(region + letter).second) assumed_zones_.push_back(region + letter);
  }
}

void OpenLabels::add_selectors(const PodSpec& pod) {
  const auto add = [this](const Term& term) {
    for (const Requirement& one : term) selectors_[canonical_key(one.key)].emplace(one);
  };
  for (const auto& [key, value] : pod.node_selector) add({{.key = key, .values = {value}}});
  for (const Term& term : pod.node_affinity) add(term);
  for (const PreferredTerm& preferred : pod.preferred_node_affinity) add(preferred.term);
}

bool OpenLabels::is_fixed(std::string_view key) const {
  return recorded_.contains(key) || key == label::hostname || (is_well_known(key) && !may_be_unrecorded(key));
}

std::vector<std::optional<std::string>> OpenLabels::choices(std::string_view key,
                                                            const ValueSet& allowed) const {
  static const std::set<ValueSet> none;
  const auto found = selectors_.find(key);
  const std::set<ValueSet>& selectors = found == selectors_.end() ? none : found->second;

  std::set<std::string> named = allowed.landmarks();
  for (const ValueSet& selector : selectors) named.merge(selector.landmarks());
  std::vector<std::optional<std::string>> values = {std::string(unnamed_value)};
  values.insert(values.end(), named.begin(), named.end());
  if (!is_well_known(key)) values.emplace_back();

  const bool topology = topology_keys_.contains(key);
  if (topology && key == label::zone) values.assign(zones_.begin(), zones_.end());

  std::set<std::vector<bool>> cases;
  std::erase_if(values, [&](const std::optional<std::string>& value) {
    std::vector<bool> admitted;
    admitted.reserve(selectors.size());
    for (const ValueSet& selector : selectors) admitted.push_back(selector.admits(value));
    return !allowed.admits(value) || (!topology && !cases.insert(admitted).second);
  });
  return values;
}

std::set<std::string> OpenLabels::keys_of(const ValueSets& pool) const {
  std::set<std::string> keys;
  for (const auto& [key, allowed] : pool) {
    if (!is_fixed(key)) keys.insert(key);
  }
  for (const auto& [key, selectors] : selectors_) {
    if (!is_fixed(key) && may_be_unrecorded(key)) keys.insert(key);
  }
  if (topology_keys_.contains(label::region) && !is_fixed(label::region)) keys.emplace(label::region);
  return keys;
}

}  // namespace poolwright
