// The yardstick: each pod gets the cheapest node that it fits, at once, and the node goes when the pod does.
// A gang is bought whole. Pods share a node only if it is a TPU slice, or if limits or stock leave no new
// one.
#include "autoscale/node_per_pod.hpp"

#include <algorithm>

#include "autoscale/rationing.hpp"
#include "autoscale/reasons.hpp"
#include "support/strings.hpp"

namespace poolwright {
namespace {

class NodePerPod : public Policy {
 public:
  explicit NodePerPod(const PolicySetting& setting)
      : options_(setting.rules.options), by_price_(setting.rules.pod_sets.size()), rationing_(setting) {}

  Turn step(Snapshot& cluster, Time now) override {
    rationing_.review(cluster, now);
    Turn turn;
    release(cluster, turn);
    if (turn.commands.empty()) provide(cluster, turn);
    rationing_.ordered(turn.commands);
    if (!cluster.pending().empty()) turn.wake = rationing_.next_end();
    return turn;
  }

  void explain(Snapshot& cluster, Time /*now*/, Turn& turn) override {
    std::set<NodeId> removed;
    std::set<PodId> served;
    for (const Command& command : turn.commands) {
      removed.insert(command.removals.begin(), command.removals.end());
      for (const Move& move : command.moves) served.insert(move.pod);
    }
    for (const NodeId id : cluster.nodes()) {
      const LiveNode& node = cluster.node(id);
      if (node.state.leaving || removed.contains(id)) continue;
      turn.kept.push_back(
          {id, node.pods.empty() ? "it is in no pool, or in its pool's minimum" : "it has pods"});
    }
    if (!removed.empty()) return;
    for (const auto& [shape, pods] : cluster.pending()) {
      Unserved unserved{{}, "the limits, the stock and its rules leave no node for each pod of its job"};
      if (cluster.shape(shape).alone.empty()) unserved.reason = why_fits_nothing(cluster.rules(), shape);
      std::ranges::set_difference(pods, served, std::back_inserter(unserved.pods));
      if (!unserved.pods.empty()) turn.unserved.push_back(std::move(unserved));
    }
  }

  void out_of_stock(std::size_t option, Time now) override { rationing_.refused(option, now); }

  [[nodiscard]] bool binds_pods() const override { return true; }

  [[nodiscard]] AutoscalerState save(const Snapshot& /*cluster*/) const override {
    AutoscalerState state;
    rationing_.save(state);
    return state;
  }

  void load(const Snapshot& /*cluster*/, const AutoscalerState& state) override { rationing_.load(state); }

 private:
  void release(Snapshot& cluster, Turn& turn) {
    const Snapshot::Trial trial(cluster);
    Command command{.reason = "empty", .message = "these nodes have no pods, or have failed"};
    unsure_.insert(cluster.touched().begin(), cluster.touched().end());
    std::erase_if(unsure_, [&](NodeId id) {
      const LiveNode& node = cluster.node(id);
      const NodeOption& option = options_[node.option];
      if (node.gone || node.state.leaving || !node.pods.empty()) return true;
      const bool stays = option.pool == no_pool || cluster.spare_in(option.pool) < option.hosts();
      if (stays && node.state.phase != Phase::failed) return false;
      command.removals.push_back(id);
      cluster.set_state(id, {node.state.phase, true});
      return true;
    });
    if (!command.removals.empty()) turn.commands.push_back(std::move(command));
  }

  void provide(Snapshot& cluster, Turn& turn) {
    std::vector<std::size_t> shapes;
    for (const auto& [shape, pods] : cluster.pending()) shapes.push_back(shape);
    std::ranges::sort(shapes, {}, [&](std::size_t shape) {
      return std::pair(-std::int64_t{cluster.spec(shape).priority}, *cluster.pending().at(shape).begin());
    });
    const Snapshot::Trial trial(cluster);
    const NodeId first_new = cluster.next_node();
    for (const std::size_t shape : shapes) provide_for_shape(cluster, shape, first_new, turn);
  }

  void provide_for_shape(Snapshot& cluster, std::size_t shape, NodeId first_new, Turn& turn) {
    std::size_t room = SIZE_MAX;  // No more pods of the shape than this can be placed together.
    for (PodId from = 0; room > 0 && cluster.pending().contains(shape);) {
      const auto pod = cluster.pending().at(shape).lower_bound(from);
      if (pod == cluster.pending().at(shape).end() || rationing_.is_enough(cluster, first_new)) return;
      const std::vector<PodId> pods = cluster.pending_with(*pod);
      const auto is_alike = [&](PodId one) { return cluster.pod(one).shape == shape; };
      const std::size_t alike = std::ranges::count_if(pods, is_alike);
      for (from = *pod + 1; std::ranges::binary_search(pods, from);) ++from;
      if (pods.empty() || alike > room) continue;
      std::size_t placed = 0;
      if (std::optional<Command> command = provide_for(cluster, pods, first_new, placed)) {
        turn.commands.push_back(std::move(*command));
      } else if (alike == pods.size() && cluster.zone_of(cluster.pod(pods.front()).job) == no_domain) {
        room = placed;
      }
    }
  }

  /// It tries each zone in turn, beginning with that of the cheapest node. `placed` is the most that any
  /// took.
  std::optional<Command> provide_for(Snapshot& cluster, std::span<const PodId> pods, NodeId first_new,
                                     std::size_t& placed) {
    const JobId job = cluster.pod(pods.front()).job;
    const bool chooses_zone = cluster.zone_of(job) == no_domain;
    const NodeId first_own = cluster.next_node();
    std::set<std::size_t> spent_zones;
    Snapshot::Trial trial(cluster);
    Command command{.reason = "provision", .message = "a node for each pod", .binds = true, .atomic = true};
    while (command.moves.size() < pods.size()) {
      const PodId pod = pods[command.moves.size()];
      const NodeId node = node_for(cluster, pod, spent_zones, {first_new, first_own});
      if (node != no_node) {
        cluster.bind(pod, node);
        command.moves.push_back(node < first_own ? Move{pod, node} : Move{pod, no_node, node - first_own});
        continue;
      }
      placed = std::max(placed, command.moves.size());
      if (!chooses_zone || cluster.zone_of(job) == no_domain) return std::nullopt;
      spent_zones.insert(cluster.zone_of(job));
      command.moves.clear();
      trial.revert();
    }
    for (NodeId node = first_own; node < cluster.next_node(); ++node)
      command.launches.push_back({{cluster.node(node).option}});
    trial.keep();
    return command;
  }

  /// The nodes from `others.first` up to `others.second` are those of other commands, which may yet be
  /// refused.
  NodeId node_for(Snapshot& cluster, PodId pod, const std::set<std::size_t>& spent_zones,
                  std::pair<NodeId, NodeId> others) {
    const auto suits = [&](NodeId id) {
      const LiveNode& node = cluster.node(id);
      return (id < others.first || id >= others.second) && !node.state.leaving &&
             node.state.phase != Phase::failed &&
             !spent_zones.contains(cluster.zone_of_option(node.option)) && cluster.accepts(id, pod);
    };
    for (const NodeId id : unsure_) {
      if (cluster.node(id).pods.empty() && suits(id)) return id;
    }
    const NodeId last = cluster.next_node() - 1;
    if (cluster.next_node() > others.second && options_[cluster.node(last).option].hosts() > 1 && suits(last))
      return last;

    const LivePod& guest = cluster.pod(pod);
    const BitSet& in_zone = cluster.in_zone(cluster.zone_of(guest.job));
    const BitSet open = (cluster.within_limits() & in_zone) - rationing_.sold_out();
    for (const std::size_t option : by_price(cluster, guest.shape)) {
      if (!open.contains(option) || is_rationed_out(cluster, option, others.second)) continue;
      Snapshot::Trial trial(cluster);
      const NodeId id = cluster.add_node(option, {.phase = Phase::booting});
      if (!suits(id)) continue;
      trial.keep();
      return id;
    }
    for (const auto& [kind, nodes] : cluster.kinds()) {
      if (suits(*nodes.begin())) return *nodes.begin();
      if (suits(*nodes.rbegin())) return *nodes.rbegin();
    }
    return no_node;
  }

  /// Whether the nodes from `first_own` on have all of the option that one purchase may take.
  [[nodiscard]] bool is_rationed_out(const Snapshot& cluster, std::size_t option, NodeId first_own) const {
    std::int64_t left = rationing_.most_of(option);
    if (left == INT64_MAX) return false;
    for (NodeId id = first_own; id < cluster.next_node(); ++id)
      left -= cluster.node(id).option == option ? 1 : 0;
    return left <= 0;
  }

  const std::vector<std::size_t>& by_price(const Snapshot& cluster, std::size_t shape) {
    std::vector<std::size_t>& sorted = by_price_[shape];
    if (!sorted.empty()) return sorted;
    sorted = (cluster.shape(shape).alone - options_.existing()).members();
    std::ranges::stable_sort(sorted, {}, [&](std::size_t option) {
      return options_[option].price.micros / options_[option].hosts();
    });
    return sorted;
  }

  const NodeOptions& options_;
  std::vector<std::vector<std::size_t>> by_price_;  ///< By shape.
  Rationing rationing_;
  std::set<NodeId> unsure_;  ///< Empty nodes that have to stay for now.
};

}  // namespace

std::unique_ptr<Policy> node_per_pod_policy(const PolicySetting& setting) {
  return std::make_unique<NodePerPod>(setting);
}

}  // namespace poolwright
