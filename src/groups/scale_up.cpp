#include "groups/scale_up.hpp"

#include <algorithm>
#include <map>

#include "model/names.hpp"
#include "support/strings.hpp"

namespace poolwright::groups {
namespace {

/// A pool's own labels, but for those that name it or its zone.
Labels compared_labels(const NodePool& pool) {
  Labels labels = pool.labels;
  for (const std::string_view key :
       {label::zone, label::eks_group, label::gke_pool, label::aks_pool, label::eksctl_group})
    labels.erase(std::string(key));
  return labels;
}

/// Upstream compares the labels, of which the instance type is one, and allows 5% between two nodes' room.
bool are_similar(const Round& round, std::size_t a, std::size_t b) {
  const NodeOptions& options = round.cluster.options();
  const auto is_near = [](std::int64_t x, std::int64_t y) {
    return x == y || Wide{std::min(x, y)} * 100 >= Wide{std::max(x, y)} * 95;
  };
  return options[a].type == options[b].type && options[a].capacity_type == options[b].capacity_type &&
         compared_labels(*options.pools()[options[a].pool]) ==
             compared_labels(*options.pools()[options[b].pool]) &&
         std::ranges::equal(round.registry.templates().room(a), round.registry.templates().room(b), is_near);
}

bool holds_for_helped(const Round& round, const Expansion& expansion, const auto& holds) {
  for (std::size_t lot = 0; lot < round.lots.size(); ++lot) {
    if (expansion.helped[lot] > 0 && !holds(round.lots[lot])) return false;
  }
  return true;
}

}  // namespace

ScaleUp::ScaleUp(const PolicySetting& setting, GroupRegistry& registry, std::unique_ptr<Chooser> chooser)
    : setting_(setting), registry_(registry), chooser_(std::move(chooser)), random_(setting.seed, 0xca) {}

std::optional<Expansion> ScaleUp::choose(const Round& round, const BitSet& growable) {
  std::vector<Expansion> best = chooser_->best(round, growable);
  if (best.empty()) return std::nullopt;
  return std::move(best[best.size() == 1 ? 0 : random_.below(best.size())]);
}

// A cloud spreads a node pool over its zones, with or without the flag. A gang's nodes stay in one.
std::vector<std::size_t> ScaleUp::sharing_the_load(const Round& round, const Expansion& expansion,
                                                   const BitSet& growable) const {
  const ScalingGroups& groups = registry_.groups();
  const std::size_t chosen = groups.of_option(expansion.option);
  const bool balances = setting_.controllers().cluster_autoscaler.balance_similar_node_groups;
  const bool any_zone = holds_for_helped(round, expansion, [](const Lot& lot) { return !lot.of_gang; });
  std::vector<std::size_t> found = {chosen};
  if (!balances && groups.family_of(chosen).groups.size() == 1) return found;
  for (const std::size_t option : growable.members()) {
    const std::size_t group = groups.of_option(option);
    const bool similar =
        groups[group].family == groups[chosen].family ||
        (balances && !groups.family_of(group).created && are_similar(round, option, expansion.option));
    if (group != chosen && similar &&
        (any_zone ||
         round.cluster.zone_of_option(option) == round.cluster.zone_of_option(expansion.option)) &&
        holds_for_helped(round, expansion, [&](const Lot& lot) { return round.suits(lot, option); }))
      found.push_back(group);
  }
  return found;
}

/// It has no options if the group is at a limit. Those after the first are left out unless they suit the
/// pods.
Launch ScaleUp::launch_in(const Round& round, const Expansion& expansion, std::size_t group) const {
  Launch launch;
  for (const std::size_t option : registry_.groups()[group].options) {
    if (round.cluster.launchable(option) > 0 &&
        holds_for_helped(round, expansion, [&](const Lot& lot) { return round.suits(lot, option); }))
      launch.options.push_back(option);
  }
  return launch;
}

Command ScaleUp::launch(const Round& round, const Expansion& expansion, const BitSet& growable) {
  Command command{.reason = "provision"};
  if (setting_.explains) describe(round, expansion, command);
  std::vector<std::size_t> open = sharing_the_load(round, expansion, growable);
  std::map<std::size_t, std::int64_t> added;
  const Snapshot::Trial trial(round.cluster);
  while (std::ssize(command.launches) < expansion.nodes && !open.empty()) {
    const std::size_t smallest =
        std::ranges::min(open, {}, [&](std::size_t group) { return registry_.size(group) + added[group]; });
    Launch launch = launch_in(round, expansion, smallest);
    if (launch.options.empty()) {
      std::erase(open, smallest);
      continue;
    }
    round.cluster.add_node(launch.options.front(), {Phase::booting});
    added[smallest] += round.cluster.options()[launch.options.front()].hosts();
    launch.delay = registry_.creation_delay(registry_.groups()[smallest].family, round.now);
    command.launches.push_back(std::move(launch));
  }
  for (const auto& [group, nodes] : added) {
    if (nodes > 0) registry_.request(group, nodes, round.now);
  }
  std::erase_if(command.moves, [&](const Move& move) { return move.launch >= command.launches.size(); });
  return command;
}

void ScaleUp::describe(const Round& round, const Expansion& expansion, Command& command) const {
  const ScalingGroups& groups = registry_.groups();
  const std::size_t group = groups.of_option(expansion.option);
  const bool is_new = groups.family_of(group).created && registry_.family_size(groups[group].family) == 0;
  estimate(round, expansion.option, &command.moves);
  command.message = cat("the expander (", chooser_->name(), ") chose ", is_new ? "to create " : "",
                        groups.title(group), " for ", counted(expansion.pods, "pod"));
}

}  // namespace poolwright::groups
