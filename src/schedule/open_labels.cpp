#include "schedule/open_labels.hpp"

#include "model/labels.hpp"
#include "model/names.hpp"

namespace poolwright {

OpenLabels::OpenLabels(const Scenario& scenario) {
  for (const InstanceType& type : scenario.catalog.types) {
    for (const auto& [key, value] : type.labels) recorded_.insert(key);
  }
  if (!scenario.catalog.region.empty()) recorded_.emplace(label::region);
  for (const Workload& workload : scenario.workloads) add_selectors(workload.pod);
  for (const DaemonSet& daemon : scenario.daemon_sets) add_selectors(daemon.pod);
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

  std::set<std::vector<bool>> cases;
  std::erase_if(values, [&](const std::optional<std::string>& value) {
    std::vector<bool> admitted;
    admitted.reserve(selectors.size());
    for (const ValueSet& selector : selectors) admitted.push_back(selector.admits(value));
    return !allowed.admits(value) || !cases.insert(admitted).second;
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
  return keys;
}

}  // namespace poolwright
