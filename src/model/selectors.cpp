#include "model/selectors.hpp"

#include <algorithm>

#include "model/names.hpp"
#include "model/requirements.hpp"
#include "support/wide.hpp"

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
  return selects(*term.namespaces, {{std::string(label::namespace_name), pod.namespace_name}});
}

bool selects(const TopologySpread& spread, const PodSpec& owner, const PodSpec& pod) {
  return !spread.selector.empty() && pod.namespace_name == owner.namespace_name &&
         selects(spread.selector, pod.labels);
}

bool covers(const PodDisruptionBudget& budget, const PodSpec& pod) {
  return budget.namespace_name == pod.namespace_name && selects(budget.selector, pod.labels);
}

std::int64_t evictions_allowed(const PodDisruptionBudget& budget, std::int64_t expected,
                               std::int64_t healthy) {
  const auto pods = [&](const PodDisruptionBudget::Amount& amount) {
    return amount.percent ? divide_up(Wide{expected} * amount.value, 100) : Wide{amount.value};
  };
  Wide needed = 0;
  if (budget.min_available) needed = pods(*budget.min_available);
  if (budget.max_unavailable) needed = expected - pods(*budget.max_unavailable);
  return saturate(std::clamp<Wide>(healthy - needed, 0, healthy));
}

}  // namespace poolwright
