#include "steer/spares.hpp"

#include <algorithm>

#include "steer/seating.hpp"
#include "support/sets.hpp"
#include "support/strings.hpp"

namespace poolwright::steer {
namespace {

/// Kubernetes gives a node this long to come back before it evicts its pods.
constexpr Time failure_grace = 300;
/// Arrivals are counted over so many lead times: enough that a chance pair is not taken for a stream.
constexpr std::int64_t leads_remembered = 10;

std::string taken_key(const NodeOptions& options, std::size_t option) {
  return cat("taken/", option_key(options, option), '/');
}

}  // namespace

Spares::Spares(const PolicySetting& setting)
    : options_(setting.rules.options), lead_(lead_time(setting.conditions)) {
  for (std::size_t pool = 0; pool < options_.pools().size(); ++pool) {
    if (options_.pools()[pool]->min_nodes > 0) pools_with_minimum_.push_back(pool);
  }
}

void Spares::look_at(const Snapshot& cluster, NodeId node) {
  const LiveNode& one = cluster.node(node);
  const bool stays = !one.gone && !one.state.leaving;
  set_member(leaving_, node, !one.gone && one.state.leaving);
  set_member(failed_, node, stays && one.state.phase == Phase::failed);
  set_member(empty_, node, stays && one.state.phase != Phase::failed && one.pods.empty());
}

void Spares::taken(std::size_t option, Time now) {
  std::deque<Time>& times = taken_[option];
  times.push_back(now);
  while (!times.empty() && times.front() <= now - leads_remembered * lead_) times.pop_front();
}

// The snapshot does not say which nodes a drain is waiting for, but only they are launched with no pods.
void Spares::expect_evictions(Scene& scene) const {
  Snapshot& cluster = scene.cluster;
  std::vector<PodId> pods;
  for (const NodeId node : leaving_)
    pods.insert(pods.end(), cluster.node(node).pods.begin(), cluster.node(node).pods.end());
  if (pods.empty()) return;
  std::ranges::stable_sort(pods, std::greater<>{},
                           [&](PodId pod) { return scene.stakes.worth(cluster.pod(pod).shape); });
  std::vector<NodeId> awaited;
  std::ranges::copy_if(empty_, std::back_inserter(awaited),
                       [&](NodeId node) { return cluster.node(node).state.phase != Phase::ready; });
  for (const NodeId node : awaited) scene.set_aside(node);
  for (const PodId pod : pods) {
    const NodeId from = cluster.pod(pod).node;
    cluster.unbind(pod);
    const auto found = std::ranges::find_if(awaited, [&](NodeId node) { return cluster.accepts(node, pod); });
    const NodeId to = found != awaited.end() ? *found : find_room(scene, pod, {.rooms = Rooms::any});
    cluster.bind(pod, to == no_node ? from : to);
    if (to != no_node) scene.busy.insert(to);
  }
}

void Spares::remove_failed(Scene& scene) const {
  Command command{.reason = "repair", .drain = {.spares_budgeted = false, .force_after = 0}};
  for (const NodeId id : failed_) {
    const LiveNode& node = scene.cluster.node(id);
    if (scene.option_of(id).pool == no_pool) continue;
    const Time due = node.times.phase_since + (node.pods.empty() ? 0 : failure_grace);
    if (due > scene.now) {
      scene.wake_by(due);
      continue;
    }
    scene.set_leaving(id);
    command.removals.push_back(id);
  }
  if (command.removals.empty()) return;
  command.message = cat(counted(std::ssize(command.removals), "node"), " stopped being Ready");
  scene.turn.commands.push_back(std::move(command));
}

// While nodes are taken up and given back at one rate, the number that are idle wanders evenly from 0 to the
// cap k. That costs k / 2 nodes, and one arrival in k + 1 pays a lead time. So the kth idle node is worth its
// price if more than k (k + 1) / 2 arrivals come in one lead time.
std::int64_t Spares::worth_keeping(std::size_t option, Time now) {
  const auto found = taken_.find(option);
  if (found == taken_.end()) return 0;
  const std::deque<Time>& times = found->second;
  const std::int64_t arrivals = times.end() - std::ranges::upper_bound(times, now - leads_remembered * lead_);
  std::int64_t kept = 0;
  while ((kept + 1) * (kept + 2) / 2 * leads_remembered < arrivals) ++kept;
  return kept;
}

void Spares::remove_empty(Scene& scene, bool needed_elsewhere) {
  Snapshot& cluster = scene.cluster;
  std::vector<NodeId> nodes(empty_.begin(), empty_.end());
  std::ranges::stable_sort(nodes, std::greater<>{}, [&](NodeId id) {  // A minimum keeps the cheapest.
    return std::pair(scene.option_of(id).price, cluster.node(id).times.last_pod_event);
  });
  std::map<std::size_t, std::int64_t> warm;
  Command command{.reason = "empty"};
  for (const NodeId id : nodes) {
    const LiveNode& node = cluster.node(id);
    if (!node.pods.empty() || !takes_pods(node.state) || !why_node_stays(scene.option_of(id)).empty())
      continue;
    // Beyond one lead time, keeping it has cost more than a new one would.
    const Time until = node.times.last_pod_event + lead_;
    if (!is_above_minimum(cluster, scene.option_of(id))) {
      cheapen_minimum(scene, id);
    } else if (!needed_elsewhere && until > scene.now &&
               ++warm[node.option] <= worth_keeping(node.option, scene.now)) {
      scene.wake_by(until);
    } else {
      scene.set_leaving(id);
      command.removals.push_back(id);
    }
  }
  if (command.removals.empty()) return;
  command.message = cat("no pod needs ", counted(std::ssize(command.removals), "node"));
  scene.turn.commands.push_back(std::move(command));
}

void Spares::cheapen_minimum(Scene& scene, NodeId node) {
  const NodeOptions& options = scene.cluster.options();
  const NodeOption& own = scene.option_of(node);
  const auto cheapest =
      scene.buyer.cheapest_of(scene.buyer.on_sale(scene.cluster) & options.of_pool(own.pool));
  if (!cheapest || options[*cheapest].price >= own.price || options[*cheapest].hosts() < own.hosts()) return;
  scene.set_leaving(node);
  scene.cluster.add_node(*cheapest, {Phase::booting, false, true});
  scene.turn.commands.push_back({.reason = "minimum",
                                 .message = "a cheaper node makes up its pool's minimum",
                                 .launches = {{{*cheapest}}},
                                 .removals = {node},
                                 .atomic = true,
                                 .drain = {.after_launches = false}});
}

void Spares::keep_minimums(Scene& scene) const {
  for (const std::size_t pool : pools_with_minimum_) {
    Command command{.reason = "minimum"};
    while (scene.cluster.spare_in(pool) < 0) {
      const auto option =
          scene.buyer.cheapest_of(scene.buyer.on_sale(scene.cluster) & options_.of_pool(pool));
      if (!option) break;
      scene.cluster.add_node(*option, {Phase::booting, false, true});
      command.launches.push_back({{*option}});
    }
    if (command.launches.empty()) continue;
    command.message = cat("pool ", quote(options_.pools()[pool]->name), " is below its minimum");
    scene.turn.commands.push_back(std::move(command));
  }
}

std::string Spares::why_idle_is_kept(const Scene& scene, NodeId node) {
  const NodeOption& option = scene.option_of(node);
  const NodeState& state = scene.cluster.node(node).state;
  if (state.phase == Phase::failed && option.pool != no_pool)
    return cat("it is not Ready, and has ", format_time(failure_grace), " to come back");
  if (!why_node_stays(option).empty()) return cat(why_node_stays(option));
  if (state.soft_tainted) return "it is booting for the pods of a node that is being drained";
  return is_above_minimum(scene.cluster, option) ? "it is kept warm, as nodes like it are often needed"
                                                 : "its pool is at its minimum";
}

void Spares::save(AutoscalerState& state) const {
  for (const auto& [option, times] : taken_) {
    for (const Time time : times) ++state[cat(taken_key(options_, option), time)];
  }
}

void Spares::load(const AutoscalerState& state) {
  constexpr std::int64_t most_at_once = 10'000;
  for (std::size_t option = 0; option < options_.size(); ++option) {
    const std::string prefix = taken_key(options_, option);
    for (auto entry = state.lower_bound(prefix); entry != state.end() && entry->first.starts_with(prefix);
         ++entry) {
      const auto time = parse_integer(std::string_view(entry->first).substr(prefix.size()));
      if (!time) continue;
      std::deque<Time>& times = taken_[option];
      times.insert(std::ranges::upper_bound(times, *time),
                   std::clamp<std::int64_t>(entry->second, 0, most_at_once), *time);
    }
  }
}

}  // namespace poolwright::steer
