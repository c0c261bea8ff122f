#include "karpenter/menu.hpp"

#include <algorithm>
#include <functional>
#include <numeric>
#include <set>
#include <tuple>

#include "karpenter/launch.hpp"
#include "model/labels.hpp"
#include "model/names.hpp"
#include "model/quantity.hpp"

namespace poolwright::karpenter {
namespace {

/// The nodes that Karpenter will consider for a pod, attempt by attempt. It starts from the first required
/// term and treats the heaviest preference as required. Each failure drops one thing: a required term while
/// several remain, then a preference, then respect for PreferNoSchedule.
std::vector<BitSet> attempts_for(const NodeOptions& options, const PodSpec& pod) {
  std::vector<PreferredTerm> preferred = pod.preferred_node_affinity;
  std::erase_if(preferred, [](const PreferredTerm& one) { return one.term.empty(); });
  std::ranges::stable_sort(preferred, std::greater<>{}, &PreferredTerm::weight);
  std::size_t term = 0;
  std::size_t preference = 0;
  SoftTaints soft = SoftTaints::respect;
  std::vector<BitSet> attempts;
  while (true) {
    BitSet allowed = options.matching(pod.node_selector) & options.tolerated_by(pod, soft);
    if (term < pod.node_affinity.size()) allowed &= options.matching(pod.node_affinity[term]);
    if (preference < preferred.size()) allowed &= options.matching(preferred[preference].term);
    if (attempts.empty() || attempts.back() != allowed) attempts.push_back(std::move(allowed));
    if (term + 1 < pod.node_affinity.size()) {
      ++term;
    } else if (preference < preferred.size()) {
      ++preference;
    } else if (soft == SoftTaints::respect) {
      soft = SoftTaints::ignore;
    } else {
      return attempts;
    }
  }
}

/// Room as Karpenter reckons it before launch: a DaemonSet that might run on a type, in any zone, is charged.
ResourceMatrix planning_room(const NodeOptions& options) {
  ResourceMatrix room = options.foreseen();
  for (const DaemonSet& daemon : options.scenario().daemon_sets) {
    std::set<std::pair<std::size_t, const InstanceType*>> types;
    for (const std::size_t option : options.admitting(daemon.pod).members()) {
      types.emplace(options[option].pool, options[option].type);
    }
    BitSet charged(options.size());
    for (std::size_t option = 0; option < options.size(); ++option) {
      if (types.contains({options[option].pool, options[option].type})) charged.insert(option);
    }
    room.subtract(charged, options.request_of(daemon.pod));
  }
  return options.summed_over_slices(std::move(room));
}

bool never_allows(const PodDisruptionBudget& budget) {
  if (budget.max_unavailable) return budget.max_unavailable->value == 0;
  return budget.min_available && budget.min_available->percent && budget.min_available->value == 100;
}

std::int64_t eviction_cost_of(const PodSpec& pod) {
  const std::int64_t cost = cost_unit + pod.deletion_cost + std::int64_t{4} * pod.priority;
  return std::clamp<std::int64_t>(cost, 0, 10 * cost_unit);
}

template <class Amount>
Ladder ladder_of(const NodeOptions& options, const Amount& amount_at) {
  std::vector<std::int64_t> amounts(options.size());
  for (std::size_t option = 0; option < options.size(); ++option) amounts[option] = amount_at(option);
  return Ladder(std::move(amounts));
}

}  // namespace

Ladder::Ladder(std::vector<std::int64_t> amounts) : amounts_(std::move(amounts)), steps_(amounts_) {
  std::ranges::sort(steps_);
  steps_.erase(std::ranges::unique(steps_).begin(), steps_.end());
  rungs_.resize(steps_.size() + 1);
}

const BitSet& Ladder::at_least(std::int64_t amount) const {
  std::optional<BitSet>& rung = rungs_[std::ranges::lower_bound(steps_, amount) - steps_.begin()];
  if (rung) return *rung;
  BitSet& found = rung.emplace(amounts_.size());
  for (std::size_t option = 0; option < amounts_.size(); ++option) {
    if (amounts_[option] >= amount) found.insert(option);
  }
  return found;
}

Menu::Menu(const Rules& rules)
    : rules_(rules),
      options_(rules.options),
      pod_budgets_(rules),
      for_sale_(options_.all() - options_.existing()),
      has_node_pools_(std::ranges::count(options_.pools(), PoolKind::karpenter, &NodePool::kind) > 0),
      managed_(options_.size()),
      spot_(options_.size()),
      reserved_(options_.size()),
      prices_(ladder_of(options_, [&](std::size_t option) { return options_[option].price.micros; })),
      pool_order_(options_.pools().size()),
      attempts_(rules.pod_sets.size()),
      uses_(options_.limits().size()) {
  const ResourceMatrix room = planning_room(options_);
  for (std::size_t r = 0; r < options_.resources().size(); ++r)
    rooms_.push_back(ladder_of(options_, [&](std::size_t option) { return room.at(option, r); }));
  for (const std::size_t option : for_sale_.members()) {
    if (manages(options_[option].pool)) managed_.insert(option);
    if (options_[option].capacity_type == CapacityType::spot) spot_.insert(option);
    if (options_[option].capacity_type == CapacityType::reserved) reserved_.insert(option);
  }
  std::iota(pool_order_.begin(), pool_order_.end(), 0);
  std::ranges::sort(pool_order_, std::greater<>{}, [&](std::size_t pool) {
    return std::tie(options_.pools()[pool]->weight, options_.pools()[pool]->name);
  });
  for (std::size_t shape = 0; shape < rules.pod_sets.size(); ++shape) {
    const PodSet& pod_set = rules.pod_sets[shape];
    const PodSpec& pod = pod_set.workload->pod;
    const std::vector<std::size_t>& budgets = pod_budgets_.covering(shape);
    const bool barred =
        budgets.size() > 1 ||
        (!budgets.empty() && never_allows(options_.scenario().disruption_budgets[budgets[0]]));
    const auto is_own = [&](const RuleRole& role) { return !rules.domain_rules[role.rule].of_gang; };
    shapes_.push_back(
        {.order = {-amount_of(pod.requests, resource::cpu), -amount_of(pod.requests, resource::memory)},
         .eviction_cost = eviction_cost_of(pod),
         .movable = !pod.do_not_disrupt && !barred,
         .by_domain = std::ranges::any_of(pod_set.domain_rules, is_own),
         .by_host = !pod_set.host_rules.empty() || pod_set.host_affinity.has_value()});
  }
}

bool Menu::manages(std::size_t pool) const {
  return pool != no_pool && (!has_node_pools_ || options_.pools()[pool]->kind == PoolKind::karpenter);
}

std::size_t Menu::pool_of(std::size_t option) const {
  return manages(options_[option].pool) ? options_[option].pool : no_pool;
}

const BitSet& Menu::of_type(std::size_t option) const {
  if (of_type_.empty()) {
    for (const std::size_t one : for_sale_.members())
      of_type_.try_emplace(options_[one].type, options_.size()).first->second.insert(one);
  }
  return of_type_.try_emplace(options_[option].type, options_.size()).first->second;
}

const std::vector<Menu::Attempt>& Menu::attempts(std::size_t shape) const {
  std::optional<std::vector<Attempt>>& known = attempts_[shape];
  if (known) return *known;
  std::vector<Attempt>& attempts = known.emplace();
  const PodSet& pod_set = rules_.pod_sets[shape];
  for (BitSet& allowed : attempts_for(options_, pod_set.workload->pod)) {
    allowed &= pod_set.alone;
    if (!allowed.empty()) attempts.push_back(cells_of(rules_, {{shape, 1}}, allowed, Gangs::ignore));
  }
  return attempts;
}

void Menu::keep_holding(BitSet& some, const Amounts& load) const {
  for (std::size_t r = 0; r < load.size(); ++r) some &= rooms_[r].at_least(load[r]);
}

std::int64_t Menu::largest_use(std::size_t limit, const BitSet& some) const {
  std::vector<std::int64_t>& uses = uses_[limit];
  if (uses.empty()) {
    uses.resize(options_.size());
    for (std::size_t option = 0; option < uses.size(); ++option)
      uses[option] = options_.use(options_.limits()[limit], option);
  }
  std::int64_t largest = 0;
  for (const std::size_t option : some.members()) largest = std::max(largest, uses[option]);
  return largest;
}

bool Menu::meets_min_values(const BitSet& options, std::size_t pool) const {
  return std::ranges::all_of(options_.pools()[pool]->requirements, [&](const Requirement& requirement) {
    if (requirement.min_values <= 1) return true;
    const std::string key = canonical_key(requirement.key);
    // What counts is the types' own values, whichever of them the claim's pods allow. A catalog cannot tell
    // those for an open label, nor for spot, which it may only lack the prices of.
    if (key == label::capacity_type || !options_.open_labels().is_fixed(key)) return true;
    std::set<std::string_view> values;
    for (const std::size_t option : options.members()) {
      if (key == label::zone) {
        for (const Offering& offering : options_[option].type->offerings) values.insert(offering.zone);
        if (values.contains("")) return true;  // Sold in every zone.
      } else if (const LabelValue value = options_.labels().known(options_[option], key)) {
        values.insert(*value);
      }
      if (std::ssize(values) >= requirement.min_values) return true;
    }
    return false;
  });
}

std::vector<std::size_t> Menu::launches_for(const BitSet& claim) const {
  constexpr std::size_t most_kept = 4096;
  if (const auto known = launches_.find(claim); known != launches_.end()) return known->second;
  if (launches_.size() == most_kept) launches_.clear();
  return launches_[claim] = launch_order(options_, claim);
}

}  // namespace poolwright::karpenter
