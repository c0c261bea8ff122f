#include "groups/scaling_groups.hpp"

#include <algorithm>
#include <map>
#include <tuple>

#include "model/labels.hpp"
#include "model/names.hpp"
#include "schedule/pool_words.hpp"
#include "support/strings.hpp"

namespace poolwright::groups {
namespace {

std::string family_name(const NodePool& pool, const NodeOption& option) {
  if (is_group(pool)) return pool.name;
  return cat(pool.name, '/', option.type->name, '/', to_string(option.capacity_type));
}

/// Whether a node that names no pool of the scenario is this one's. GKE names the pools that it creates.
bool adopts(const NodePool& pool, const NodeOption& node) {
  if (pool.kind == PoolKind::any) return true;
  return pool.kind == PoolKind::auto_provisioned &&
         label_in(*node.settled, label::gke_pool).starts_with("nap-") &&
         label_in(*node.settled, label::gke_compute_class) == label_in(pool.labels, label::gke_compute_class);
}

}  // namespace

ScalingGroups::ScalingGroups(const NodeOptions& options)
    : options_(options), of_option_(options.size(), no_group) {
  std::map<std::tuple<std::size_t, const InstanceType*, CapacityType, const Labels*>, std::size_t> families;
  std::map<std::pair<std::size_t, std::string_view>, std::size_t> in_zone;
  for (const std::size_t index : (options.all() - options.existing()).members()) {
    const NodeOption& option = options[index];
    const NodePool& pool = *options.pools()[option.pool];
    const auto [family, new_family] = families.try_emplace(
        {option.pool, is_group(pool) ? nullptr : option.type, option.capacity_type, option.settled},
        families_.size());
    if (new_family) families_.push_back({family_name(pool, option), pool.kind == PoolKind::auto_provisioned});
    const auto [group, new_group] = in_zone.try_emplace({family->second, option.zone}, groups_.size());
    if (new_group) {
      families_[family->second].groups.push_back(groups_.size());
      groups_.push_back({option.pool, family->second});
    }
    groups_[group->second].options.push_back(index);
    of_option_[index] = group->second;
  }
  for (std::size_t group = 0; group < size(); ++group) {
    if (groups_[group].options.size() == 1) continue;
    order_options(groups_[group]);
    with_fallbacks_.push_back(group);
  }
  std::map<std::tuple<std::size_t, const InstanceType*, CapacityType, std::string_view, std::string_view>,
           std::size_t>
      of_like_node;
  for (const std::size_t index : options.existing().members()) {
    const NodeOption& node = options[index];
    const auto [entry, fresh] = of_like_node.try_emplace(
        {node.pool, node.type, node.capacity_type, node.zone, label_in(*node.settled, label::gke_pool)});
    if (fresh) entry->second = group_of_node(node);
    of_option_[index] = entry->second;
  }
}

void ScalingGroups::order_options(ScalingGroup& group) const {
  const std::vector<Requirement>& rules = options_.pools()[group.pool]->requirements;
  const auto types = std::ranges::find(rules, label::instance_type, &Requirement::key);
  std::ranges::stable_sort(group.options, {}, [&](std::size_t index) {
    const NodeOption& option = options_[index];
    std::ptrdiff_t place = 0;
    if (types != rules.end())
      place = std::ranges::find(types->values, label_of(*option.type, label::instance_type)) -
              types->values.begin();
    return std::tuple(option.reservation == nullptr, place, option.price);
  });
}

std::size_t ScalingGroups::group_of_node(const NodeOption& node) const {
  std::size_t best = no_group;
  std::tuple<bool, bool, bool> best_likeness;
  for (std::size_t group = 0; group < size(); ++group) {
    const NodeOption& option = options_[groups_[group].options.front()];
    const bool same_type = option.type == node.type;
    const bool owns =
        node.pool == no_pool ? same_type && adopts(pool_of(group), node) : node.pool == option.pool;
    const std::tuple likeness(same_type, option.capacity_type == node.capacity_type,
                              option.zone == node.zone);
    if (!owns || (best != no_group && likeness <= best_likeness)) continue;
    best = group;
    best_likeness = likeness;
  }
  return best;
}

std::string ScalingGroups::title(std::size_t group) const {
  const std::string_view zone = options_[groups_[group].options.front()].zone;
  return cat("group ", quote(family_of(group).name),
             family_of(group).groups.size() > 1 ? cat(" in ", zone) : "");
}

std::string ScalingGroups::key(std::size_t group) const {
  return cat(family_of(group).name, '/', options_[groups_[group].options.front()].zone);
}

}  // namespace poolwright::groups
