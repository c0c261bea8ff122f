#include "model/selectors.hpp"

#include <algorithm>

#include "model/requirements.hpp"

namespace poolwright {

bool selects(std::span<const Requirement> selector, const Labels& labels) {
  return std::ranges::all_of(selector, [&](const Requirement& requirement) {
    const auto found = labels.find(requirement.key);
    const LabelValue value = found == labels.end() ? LabelValue() : found->second;
    if (requirement.op != Operator::in) return ValueSet(requirement).admits(value);
    return value && std::ranges::count(requirement.values, *value) > 0;  // The usual case, without a copy.
  });
}

bool selects(const PodAffinityTerm& term, const PodSpec& owner, const PodSpec& pod) {
  if (!selects(term.selector, pod.labels)) return false;
  if (!term.namespaces) return pod.namespace_name == owner.namespace_name;
  return selects(*term.namespaces, {{"kubernetes.io/metadata.name", pod.namespace_name}});
}

bool selects(const TopologySpread& spread, const PodSpec& owner, const PodSpec& pod) {
  return !spread.selector.empty() && pod.namespace_name == owner.namespace_name &&
         selects(spread.selector, pod.labels);
}

}  // namespace poolwright
