#include "simulate/commands.hpp"

#include <algorithm>

namespace poolwright {

CommandRunner::CommandRunner(World& world, NodeRunner& nodes, PodRunner& pods)
    : world_(world), cluster_(world.cluster), nodes_(nodes), pods_(pods), budgets_(cluster_.rules()) {
  for (const NodeId node : cluster_.nodes()) {
    if (cluster_.node(node).state.leaving) removals_.push_back({"deleted", {}, {node}});
  }
}

void CommandRunner::carry_out(const Turn& turn) {
  apply_soft_taints(cluster_, turn);
  for (const Command& command : turn.commands) carry_out(command);
}

void CommandRunner::carry_out(const Command& command) {
  const std::vector<NodeId> launched = nodes_.launch(command);
  const bool refused = std::ranges::count(launched, no_node) > 0;
  if (refused && command.atomic) return;
  Removal removal{command.reason, command.drain, command.removals};
  if (command.drain.after_launches) removal.awaited = launched;
  for (const Move& move : command.binds ? std::span(command.moves) : std::span<const Move>()) {
    const NodeId node = move.launch == no_launch ? move.node : launched[move.launch];
    if (cluster_.pod(move.pod).node == no_node) {
      bind_if_accepted(move.pod, node);
    } else {
      removal.destinations[move.pod] = node;
    }
  }
  if (!removal.nodes.empty() && !(refused && command.drain.after_launches)) add(std::move(removal));
}

void CommandRunner::add(Removal removal) {
  for (const NodeId node : removal.nodes) {
    if (!cluster_.node(node).pods.empty()) world_.note("cordon", world_.named(node), removal.reason);
    set_leaving(node, true);
  }
  removals_.push_back(std::move(removal));
}

void CommandRunner::set_leaving(NodeId node, bool leaving) {
  NodeState state = cluster_.node(node).state;
  if (std::exchange(state.leaving, leaving) != leaving) cluster_.set_state(node, state);
}

void CommandRunner::bind_if_accepted(PodId pod, NodeId node) {
  if (node == no_node) return;
  const LiveNode& host = cluster_.node(node);
  if (!host.gone && !host.state.leaving && host.state.phase != Phase::failed && cluster_.accepts(node, pod))
    pods_.bind(pod, node);
}

bool CommandRunner::drain() {
  const std::uint64_t before = cluster_.version();
  for (auto removal = removals_.begin(); removal != removals_.end();)
    removal = advance(*removal) ? removals_.erase(removal) : std::next(removal);
  return cluster_.version() != before;
}

/// Returns whether it is over.
bool CommandRunner::advance(Removal& removal) {
  const auto is_gone = [&](NodeId node) { return cluster_.node(node).gone; };
  const auto phase_of = [&](NodeId node) { return cluster_.node(node).state.phase; };
  std::erase_if(removal.nodes, is_gone);
  if (removal.begins == never) {
    if (std::ranges::any_of(removal.awaited, is_gone) ||
        std::ranges::count(removal.awaited, Phase::failed, phase_of) > 0) {
      abandon(removal);
      return true;
    }
    if (std::ranges::count(removal.awaited, Phase::ready, phase_of) < std::ssize(removal.awaited))
      return false;
    removal.begins = world_.now + removal.drain.delay;
    if (removal.drain.delay > 0) world_.agenda.add({removal.begins});
    if (removal.drain.force_after != never) world_.agenda.add({removal.begins + removal.drain.force_after});
  }
  if (world_.now < removal.begins) return false;

  // All are evicted before any is bound, so that a gang can leave its zone.
  std::vector<PodId> evicted;
  for (const NodeId node : removal.nodes) {
    for (const PodId pod : std::vector(cluster_.node(node).pods)) {
      if (is_spared(removal, pod)) continue;
      pods_.evict(pod, removal.reason);
      evicted.push_back(pod);
    }
    if (cluster_.node(node).pods.empty()) nodes_.remove(node, removal.reason);
  }
  for (const PodId pod : evicted) {
    if (const auto found = removal.destinations.find(pod); found != removal.destinations.end())
      bind_if_accepted(pod, found->second);
    if (cluster_.pod(pod).node == no_node) evicted_.push_back(pod);
  }
  return std::ranges::all_of(removal.nodes, is_gone);
}

void CommandRunner::abandon(const Removal& removal) {
  for (const NodeId node : removal.nodes) {
    const auto also_removes = [&](const Removal& other) {
      return &other != &removal && std::ranges::count(other.nodes, node) > 0;
    };
    if (std::ranges::any_of(removals_, also_removes)) continue;
    world_.note("uncordon", world_.named(node), "its replacement was lost");
    set_leaving(node, false);
  }
}

bool CommandRunner::is_spared(const Removal& removal, PodId pod) const {
  if (world_.now - removal.begins >= removal.drain.force_after) return false;
  const std::size_t shape = cluster_.pod(pod).shape;
  return (removal.drain.spares_do_not_disrupt && cluster_.spec(shape).do_not_disrupt) ||
         (removal.drain.spares_budgeted && budgets_.barring(cluster_, shape) != nullptr);
}

}  // namespace poolwright
