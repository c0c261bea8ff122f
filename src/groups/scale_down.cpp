#include "groups/scale_down.hpp"

#include <algorithm>

#include "model/names.hpp"
#include "support/strings.hpp"

namespace poolwright::groups {
namespace {

constexpr std::int64_t most_removals = 10;  // `max-scale-down-parallelism`
constexpr Time delay_after_taint = 5;
/// `max-pod-eviction-time`. A drain that takes longer no longer holds up the next.
constexpr Time longest_eviction = 120;
constexpr std::size_t whole_cluster = SIZE_MAX;

/// A dump lists the hosts of a TPU slice one by one, but they go only together.
bool is_in_busy_slice(const Snapshot& cluster, NodeId node) {
  const NodeOption& host = cluster.options()[cluster.node(node).option];
  if (host.node == nullptr || host.type == nullptr || host.type->hosts_per_slice == 1) return false;
  return std::ranges::any_of(cluster.kinds(), [&](const auto& kind) {
    const NodeOption& other = cluster.options()[kind.first.option];
    return !kind.first.crew.empty() && other.node != nullptr && other.type == host.type &&
           cluster.options().label_of(other, label::gke_pool) ==
               cluster.options().label_of(host, label::gke_pool);
  });
}

}  // namespace

ScaleDown::ScaleDown(const PolicySetting& setting, const GroupRegistry& registry)
    : settings_(setting.controllers().cluster_autoscaler),
      registry_(registry),
      explains_(setting.explains),
      drain_rules_(setting, registry),
      unneeded_(setting.rules, drain_rules_) {
  const std::vector<const NodePool*>& pools = setting.rules.options.pools();
  for (std::size_t pool = 0; pool < pools.size(); ++pool) {
    if (pools[pool]->min_nodes > 0) spare_[pool] = 0;
  }
}

void ScaleDown::plan(const Snapshot& cluster, std::set<NodeId> changed, const std::set<NodeId>& claimed,
                     Time now, Turn& turn) {
  if (!settings_.scale_down_enabled) return;
  // A group's nodes are looked at only while it is above its minimum.
  for (auto& [pool, spare] : spare_) {
    const std::int64_t before = std::exchange(spare, cluster.spare_in(pool));
    if ((before > 0) == (spare > 0)) continue;
    for (const auto& [kind, nodes] : cluster.kinds()) {
      if (cluster.options()[kind.option].pool == pool) changed.insert(nodes.begin(), nodes.end());
    }
  }
  for (const NodeId node : unneeded_.update(cluster, std::move(changed), claimed, now)) {
    const NodeState state = cluster.node(node).state;
    const bool soft_tainted = unneeded_.since(node) != never;
    if (soft_tainted != state.soft_tainted && !state.leaving)
      turn.soft_taints.emplace_back(node, soft_tainted);
  }
}

Time ScaleDown::act(const Snapshot& cluster, Time now, Turn& turn) {
  std::erase_if(removing_, [&](const auto& one) {
    const LiveNode& node = cluster.node(one.first);
    return node.gone || !node.state.leaving || now - one.second >= longest_eviction;
  });
  Harvest harvest{.slots = most_removals - std::ssize(removing_), .next = unneeded_.next_recheck()};
  bool draining = false;
  for (const auto& [node, began] : removing_) {
    harvest.next = std::min(harvest.next, began + longest_eviction);
    draining = draining || !cluster.node(node).pods.empty();
  }
  const std::size_t first = turn.commands.size();
  reap(cluster, unneeded_.empty_ones(), harvest, now, turn);
  harvest.slots = std::min<std::int64_t>(harvest.slots, draining ? 0 : 1);  // `max-drain-parallelism`
  reap(cluster, unneeded_.with_pods(), harvest, now, turn);
  for (const Command& command : std::span(turn.commands).subspan(first)) {
    removing_[command.removals.front()] = now;
    cooldowns_[cooldown_of(cluster.node(command.removals.front()).option)].deleted = now;
  }
  return harvest.next;
}

void ScaleDown::reap(const Snapshot& cluster, const UnneededNodes::Queue& queue, Harvest& harvest, Time now,
                     Turn& turn) {
  for (const auto& [due, node] : queue) {
    if (harvest.slots <= 0) return;
    const NodeOption& option = cluster.options()[cluster.node(node).option];
    const std::size_t cooldown = cooldown_of(cluster.node(node).option);
    if (const Time earliest = std::max(due, cools_at(cooldown)); earliest > now) {
      harvest.next = std::min(harvest.next, earliest);
      if (cooldown == whole_cluster || due == earliest) return;
      continue;
    }
    if (!DrainRules::is_spare(cluster, node, harvest.by_pool[option.pool]) || is_in_busy_slice(cluster, node))
      continue;
    harvest.by_pool[option.pool] += option.hosts();
    --harvest.slots;
    turn.commands.push_back(removal(cluster, node, now));
  }
}

Command ScaleDown::removal(const Snapshot& cluster, NodeId node, Time now) {
  Command command{.reason = "scale-down", .removals = {node}, .drain = {.delay = delay_after_taint}};
  if (!explains_) return command;
  command.moves = unneeded_.moves_from(cluster, node, now);
  command.message = cat(cluster.name_of(node), " has been ",
                        cluster.node(node).state.phase == Phase::failed ? "NotReady and " : "",
                        "unneeded for ", format_time(now - unneeded_.since(node)),
                        command.moves.empty() ? "" : ", as its pods fit on other nodes");
  return command;
}

void ScaleDown::stop_clocks(const Snapshot& cluster) {
  for (const NodeId node : cluster.nodes()) unneeded_.set_since(node, never);
}

void ScaleDown::note_scale_up(const Command& command, Time now) {
  for (const Launch& launch : command.launches) cooldowns_[cooldown_of(launch.options.front())].added = now;
}

std::size_t ScaleDown::cooldown_of(std::size_t option) const {
  const ScalingGroups& groups = registry_.groups();
  return settings_.scale_down_delay_type_local ? groups[groups.of_option(option)].family : whole_cluster;
}

Time ScaleDown::cools_at(std::size_t cooldown) const {
  const auto found = cooldowns_.find(cooldown);
  if (found == cooldowns_.end()) return long_ago;
  return std::max(found->second.added + settings_.scale_down_delay_after_add_seconds,
                  found->second.deleted + settings_.scale_down_delay_after_delete_seconds);
}

Kept ScaleDown::why_kept(const Snapshot& cluster, NodeId node, Time now) {
  if (!settings_.scale_down_enabled) return {node, "scale-down is turned off"};
  if (std::string reason = drain_rules_.why_barred(cluster, node); !reason.empty())
    return {node, std::move(reason)};
  if (unneeded_.is_claimed(node)) return {node, "Pending pods fit on it"};
  if (is_in_busy_slice(cluster, node)) return {node, "other nodes of its TPU slice have pods"};
  Kept kept{.node = node, .moves = unneeded_.moves_from(cluster, node, now)};
  const Time since = unneeded_.since(node);
  if (since == never) {
    const auto stuck = std::ranges::find(kept.moves, no_node, &Move::node);
    kept.reason = stuck == kept.moves.end()
                      ? "it could not be emptied when it was last tried, and is tried every 5m"
                      : cat("a pod of ", cluster.job(cluster.pod(stuck->pod).job).name,
                            " cannot be moved: ", stuck->why_not);
    return kept;
  }
  const Time patience = drain_rules_.patience(cluster.node(node));
  const Time cool = cools_at(cooldown_of(cluster.node(node).option));
  if (now - since < patience) {
    kept.reason = cat("it has been unneeded for ", format_time(now - since), " of ", format_time(patience));
  } else if (now < cool) {
    kept.reason = cat("it is unneeded, but the cooldown after the last scaling has ", format_time(cool - now),
                      " to go");
  } else {
    kept.reason = "it is unneeded, and waits for its turn, if its group is then above its minimum";
  }
  return kept;
}

std::string ScaleDown::cooldown_key(std::size_t cooldown) const {
  return cooldown == whole_cluster ? "" : "/" + registry_.groups().families()[cooldown].name;
}

void ScaleDown::save(const Snapshot& cluster, AutoscalerState& state) const {
  for (const NodeId node : cluster.nodes()) {
    if (unneeded_.since(node) != never) state["unneeded/" + cluster.name_of(node)] = unneeded_.since(node);
  }
  for (const auto& [index, cooldown] : cooldowns_) {
    if (cooldown.added != long_ago) state["added" + cooldown_key(index)] = cooldown.added;
    if (cooldown.deleted != long_ago) state["deleted" + cooldown_key(index)] = cooldown.deleted;
  }
  for (const auto& [node, began] : removing_) state["removing/" + cluster.name_of(node)] = began;
}

void ScaleDown::load(const Snapshot& cluster, const AutoscalerState& state) {
  for (const NodeId node : cluster.nodes()) {
    unneeded_.set_since(node, saved(state, "unneeded/" + cluster.name_of(node), never));
    if (const Time began = saved(state, "removing/" + cluster.name_of(node), never); began != never)
      removing_[node] = began;
  }
  const auto load_cooldown = [&](std::size_t index) {
    const Cooldown cooldown{saved(state, "added" + cooldown_key(index), long_ago),
                            saved(state, "deleted" + cooldown_key(index), long_ago)};
    if (std::max(cooldown.added, cooldown.deleted) != long_ago) cooldowns_[index] = cooldown;
  };
  load_cooldown(whole_cluster);
  for (std::size_t family = 0; family < registry_.groups().families().size(); ++family) load_cooldown(family);
}

}  // namespace poolwright::groups
