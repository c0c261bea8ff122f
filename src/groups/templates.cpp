#include "groups/templates.hpp"

#include <algorithm>

#include "schedule/group_template.hpp"
#include "schedule/pool_words.hpp"

namespace poolwright::groups {

NodeTemplates::NodeTemplates(const Rules& rules) : rules_(rules) {
  const NodeOptions& options = rules.options;
  for (std::size_t pool = 0; pool < options.pools().size(); ++pool) {
    if (options.scenario().catalog.cloud == Cloud::aws && is_group(*options.pools()[pool]))
      supposed_[pool] = never;
  }
}

void NodeTemplates::see_ready(std::size_t pool, Time since) {
  constexpr Time settling = 60;
  if (const auto found = supposed_.find(pool); found != supposed_.end())
    found->second = std::min(found->second, since + settling);
}

void NodeTemplates::learn(Time now) {
  if (std::erase_if(supposed_, [&](const auto& pool) { return pool.second <= now; }) > 0) fitting_.clear();
}

Time NodeTemplates::next_lesson() const {
  Time first = never;
  for (const auto& [pool, time] : supposed_) first = std::min(first, time);
  return first;
}

void NodeTemplates::set_known(std::size_t pool) {
  supposed_.erase(pool);
  fitting_.clear();
}

const BitSet& NodeTemplates::fitting(std::size_t shape) const {
  const PodSet& pod_set = rules_.pod_sets[shape];
  if (supposed_.empty() || !pod_set.barred.empty()) return pod_set.alone;
  const auto [entry, fresh] = fitting_.try_emplace(shape, pod_set.alone);
  if (!fresh) return entry->second;
  const NodeOptions& options = rules_.options;
  BitSet selected = options.selected_by(pod_set.workload->pod);
  for (const NodeOptions::Closure& closure : options.closures(pod_set.workload->pod))
    selected -= closure.options;
  for (const auto& [pool, time] : supposed_) {
    entry->second -= options.of_pool(pool);
    for (const std::size_t option : (selected & options.of_pool(pool)).members()) {
      if (seems_to_fit(option, pod_set)) entry->second.insert(option);
    }
  }
  return entry->second;
}

bool NodeTemplates::seems_to_fit(std::size_t option, const PodSet& pod_set) const {
  const PodSpec& pod = pod_set.workload->pod;
  const GroupTemplate supposed(rules_.options, option);
  return has_room(room(option), pod_set.request) && supposed.label_tags_for(pod).empty() &&
         untolerated(supposed.supposed_taints(), pod.tolerations) == nullptr;
}

Amounts NodeTemplates::room(std::size_t option) const {
  const NodeOptions& options = rules_.options;
  Amounts left = options.room().row(option);
  if (options[option].node != nullptr || !is_supposed(options[option].pool)) return left;
  const GroupTemplate supposed(options, option);
  for (std::size_t r = 0; r < left.size(); ++r)
    left[r] = saturate(Wide{left[r]} + supposed.supposed_amount(options.resources()[r]) -
                       options.allocatable().at(option, r));
  return left;
}

std::int64_t NodeTemplates::capacity(std::size_t option, std::string_view resource) const {
  const NodeOptions& options = rules_.options;
  if (!is_supposed(options[option].pool)) return options.limit_use(option, resource);
  return GroupTemplate(options, option).supposed_amount(std::string(resource));
}

}  // namespace poolwright::groups
