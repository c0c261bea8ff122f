// Cluster Autoscaler's main loop, which GKE's autoscaler shares.
//
// A loop runs every 10 s, at once when a pod becomes Pending, and a second after one that scaled. A loop that
// would find what the last one found is skipped, and the later ones keep their times.
#include "groups/loop.hpp"

#include <algorithm>
#include <optional>
#include <utility>

#include "groups/maintenance.hpp"
#include "groups/migration.hpp"
#include "groups/scale_down.hpp"
#include "groups/unserved.hpp"
#include "model/validate.hpp"
#include "support/strings.hpp"

namespace poolwright {
namespace groups {
namespace {

constexpr Time scan_interval = 10;

bool has_new_pod(const Snapshot& cluster, Time now) {
  return std::ranges::any_of(cluster.pending(), [&](const auto& queue) {
    return cluster.pod(*queue.second.rbegin()).since == now ||
           cluster.pod(*queue.second.begin()).since == now;
  });
}

class MainLoop final : public Policy {
 public:
  MainLoop(const PolicySetting& setting, bool on_gke)
      : settings_(setting.controllers().cluster_autoscaler),
        registry_(setting.rules),
        filter_(setting, registry_),
        scale_up_(setting, registry_,
                  on_gke ? gke_chooser(setting.rules, registry_.groups())
                         : expander_chain(settings_, registry_.groups())),
        scale_down_(setting, registry_) {
    if (!on_gke) return;
    maintenance_.emplace(setting, registry_);
    migration_.emplace(setting.rules.options, registry_, scale_down_.drain_rules());
  }

  Turn step(Snapshot& cluster, Time now) override {
    observe(cluster);
    if (std::exchange(version_, cluster.version()) != cluster.version())
      due_ = std::min(due_, next_scan(now));
    if (last_loop_ < now && has_new_pod(cluster, now)) due_ = now;

    Turn turn;
    const Time upkeep = maintenance_ ? maintenance_->step(cluster, now, turn) : never;
    // The loop waits for those commands to take effect, so that no node is given two.
    if (due_ <= now && turn.commands.empty()) {
      last_loop_ = now;
      const Time next = loop(cluster, now, turn);
      due_ = turn.commands.empty() ? next_scan(next) : now + 1;
    }
    turn.wake = std::max(std::min(due_, upkeep), now + 1);
    return turn;
  }

  void explain(Snapshot& cluster, Time now, Turn& turn) override {
    std::set<NodeId> removed;
    std::set<PodId> helped;
    for (const Command& command : turn.commands) {
      removed.insert(command.removals.begin(), command.removals.end());
      for (const Move& move : command.moves) helped.insert(move.pod);
    }
    for (const NodeId node : cluster.nodes()) {
      if (!removed.contains(node) && !cluster.node(node).state.leaving)
        turn.kept.push_back(why_kept(cluster, node, now));
    }
    explain_pending(cluster, now, helped, turn);
  }

  void out_of_stock(std::size_t option, Time now) override {
    registry_.refuse(option, now);
    due_ = std::min(due_, next_scan(now));
  }

  [[nodiscard]] bool remembers_launches() const override { return true; }

  [[nodiscard]] AutoscalerState save(const Snapshot& cluster) const override {
    AutoscalerState state;
    registry_.save(cluster, state);
    filter_.save(cluster, state);
    scale_down_.save(cluster, state);
    if (maintenance_) maintenance_->save(cluster, state);
    return state;
  }

  void load(const Snapshot& cluster, const AutoscalerState& state) override {
    observe(cluster);
    registry_.load(cluster, state);
    filter_.load(cluster, state);
    scale_down_.load(cluster, state);
    if (maintenance_) maintenance_->load(cluster, state);
  }

 private:
  void observe(const Snapshot& cluster) {
    for (const NodeId node : std::exchange(started_, true) ? cluster.touched() : cluster.nodes()) {
      registry_.observe(cluster, node);
      if (migration_) migration_->observe(cluster, node);
      changed_.insert(node);
    }
  }

  /// The first time, from this one on, at which a loop runs of its own accord.
  [[nodiscard]] Time next_scan(Time time) const {
    if (time == never || last_loop_ == long_ago) return time;
    const Time scans = std::max<Time>((time - last_loop_ + scan_interval - 1) / scan_interval, 1);
    return last_loop_ + (scans * scan_interval);
  }

  /// Returns when a loop could next do something, if this one does nothing and nothing changes.
  Time loop(Snapshot& cluster, Time now, Turn& turn) {
    registry_.settle(now);
    Time next = give_up_on_late_nodes(cluster, now, turn);
    if (!turn.commands.empty()) return next;
    if (!registry_.is_healthy()) {
      scale_down_.stop_clocks(cluster);
      changed_.insert(cluster.nodes().begin(), cluster.nodes().end());
      return next;
    }
    Demand demand;
    if (!cluster.pending().empty() || (migration_ && migration_->has_candidates())) {
      demand = grow(cluster, now, turn);
      next = std::min(
          {next, demand.next_of_age, registry_.next_release(now), registry_.templates().next_lesson()});
    }
    // A node that is being migrated from must be seen to leave before it is judged.
    if (!turn.commands.empty() && !turn.commands.back().removals.empty()) return next;
    scale_down_.plan(cluster, std::exchange(changed_, {}), demand.claimed, now, turn);
    return std::min(next, demand.ripe_at > now ? demand.ripe_at : scale_down_.act(cluster, now, turn));
  }

  Time give_up_on_late_nodes(const Snapshot& cluster, Time now, Turn& turn) {
    Time next = never;
    for (const NodeId id : registry_.upcoming()) {
      const LiveNode& node = cluster.node(id);
      const std::size_t group = registry_.groups().of_option(node.option);
      if (group == no_group || node.state.phase != Phase::booting) continue;
      if (now - node.times.launched < longest_boot) {
        next = std::min(next, node.times.launched + longest_boot);
        continue;
      }
      registry_.back_off(group, now);
      turn.commands.push_back({.reason = "unregistered",
                               .message = cat(cluster.name_of(id), " did not become Ready within 15m"),
                               .removals = {id}});
    }
    return next;
  }

  /// In a Trial: adds the nodes that were asked for, and that the cluster does not show yet.
  std::vector<NodeId> add_unregistered(Snapshot& cluster) const {
    std::vector<NodeId> nodes;
    for (const auto& [group, missing] : registry_.unregistered()) {
      const std::size_t option = registry_.groups()[group].options.front();
      const std::int64_t count = std::min(missing, most_group_nodes) / cluster.options()[option].hosts();
      for (std::int64_t k = 0; k < count; ++k) nodes.push_back(cluster.add_node(option, {Phase::booting}));
    }
    return nodes;
  }

  [[nodiscard]] std::int64_t room_in_cluster(std::span<const NodeId> unregistered) const {
    if (settings_.max_nodes_total == 0) return INT64_MAX;
    return std::max<std::int64_t>(settings_.max_nodes_total - registry_.total() - std::ssize(unregistered),
                                  0);
  }

  /// Grows at most one group, with those that are similar to it.
  Demand grow(Snapshot& cluster, Time now, Turn& turn) {
    const Snapshot::Trial trial(cluster);
    const std::vector<NodeId> unregistered = add_unregistered(cluster);
    const std::int64_t room = room_in_cluster(unregistered);
    const BitSet growable = room > 0 ? registry_.growable(cluster, now) : BitSet(cluster.options().size());
    Demand demand = filter_.demand(cluster, unregistered, growable, now);
    if (demand.ripe_at > now) return demand;

    std::optional<Command> command;
    const Round round{cluster, registry_, demand.lots, room, now};
    if (const auto expansion = demand.lots.empty() ? std::nullopt : scale_up_.choose(round, growable)) {
      command = scale_up_.launch(round, *expansion, growable);
    } else if (migration_) {
      command = migration_->next(round, growable, scale_up_);
    }
    if (command) {
      scale_down_.note_scale_up(*command, now);
      turn.commands.push_back(std::move(*command));
    }
    return demand;
  }

  Kept why_kept(const Snapshot& cluster, NodeId node, Time now) {
    if (maintenance_ && registry_.failed().contains(node)) {
      if (const Time due = maintenance_->repair_time(cluster, node); due != never && due > now)
        return {node, cat("it is NotReady, and auto-repair replaces it in ", format_time(due - now))};
    }
    if (!registry_.is_healthy()) return {node, std::string(halted)};
    return scale_down_.why_kept(cluster, node, now);
  }

  void explain_pending(Snapshot& cluster, Time now, const std::set<PodId>& helped, Turn& turn) const {
    for (const auto& [shape, pods] : cluster.pending()) {
      if (is_expendable(cluster.spec(shape)))
        turn.unserved.push_back(
            {{pods.begin(), pods.end()}, "its priority is below -10, so it is expendable"});
    }
    const Snapshot::Trial trial(cluster);
    const std::vector<NodeId> unregistered = add_unregistered(cluster);
    const Demand demand = PendingFilter(filter_).demand(cluster, unregistered, cluster.options().all(), now);
    const Round round{cluster, registry_, demand.lots, room_in_cluster(unregistered), now};
    const BitSet growable = registry_.growable(cluster, now);
    for (const Lot& lot : demand.lots) {
      Unserved left{lot.pods, ""};
      std::erase_if(left.pods, [&](PodId pod) { return helped.contains(pod); });
      if (left.pods.empty()) continue;
      left.reason = registry_.is_healthy() ? why_unserved(round, lot, growable) : std::string(halted);
      if (left.reason.empty() && demand.ripe_at > now) continue;
      if (left.reason.empty())
        left.reason = "a loop grows one group, so a later loop will look at them again";
      turn.unserved.push_back(std::move(left));
    }
  }

  static constexpr std::string_view halted =
      "more than 45% of the nodes, and more than 3, are NotReady, so the autoscaler has stopped";

  const ClusterAutoscalerSettings& settings_;
  GroupRegistry registry_;
  PendingFilter filter_;
  ScaleUp scale_up_;
  ScaleDown scale_down_;
  std::optional<Maintenance> maintenance_;
  std::optional<Migration> migration_;
  bool started_ = false;
  std::uint64_t version_ = 0;
  std::set<NodeId> changed_;  ///< Since scale-down last looked.
  Time last_loop_ = long_ago;
  Time due_ = long_ago;
};

}  // namespace
}  // namespace groups

std::unique_ptr<Policy> cluster_autoscaler_policy(const PolicySetting& setting) {
  return std::make_unique<groups::MainLoop>(setting, false);
}

std::unique_ptr<Policy> gke_policy(const PolicySetting& setting) {
  return std::make_unique<groups::MainLoop>(setting, true);
}

}  // namespace poolwright
