// Karpenter as a Policy: its controllers, each stepped in turn on one census of the cluster.
#include "karpenter/policy.hpp"

#include "autoscale/policy.hpp"

#include <algorithm>
#include <optional>
#include <set>

#include "karpenter/disrupter.hpp"
#include "karpenter/kept.hpp"
#include "karpenter/provisioner.hpp"
#include "karpenter/saved.hpp"
#include "karpenter/shortages.hpp"
#include "karpenter/upkeep.hpp"
#include "karpenter/words.hpp"
#include "support/seeded_random.hpp"
#include "support/strings.hpp"

namespace poolwright::karpenter {
namespace {

/// Differs, all but surely, if the node has other pods in a later dump. JSON's readers keep it whole.
std::int64_t crew_mark(const Snapshot& cluster, NodeId node) {
  std::uint64_t mark = 0;
  for (const auto& [shape, pods] : cluster.node(node).crew) {
    auto one = static_cast<std::uint64_t>(pods);
    for (const char letter : cluster.shape(shape).workload->name)
      one = Random(one, static_cast<unsigned char>(letter)).next();
    mark += one;
  }
  return static_cast<std::int64_t>(mark >> 16U);
}

/// All that needs a snapshot.
struct Loops {
  Loops(const PolicySetting& setting, const Snapshot& cluster, const Menu& menu, const BitSet& in_stock)
      : census(menu, cluster),
        scene{cluster,
              menu,
              census,
              in_stock,
              setting.workers.monitor(),
              setting.seed,
              setting.explains ? Naming::pods : Naming::counts},
        provisioner(scene, census),
        disrupter(scene, census) {}

  Census census;
  Scene scene;
  Arrivals arrivals;
  Provisioner provisioner;
  Disrupter disrupter;
};

class KarpenterPolicy final : public Policy {
 public:
  explicit KarpenterPolicy(const PolicySetting& setting)
      : setting_(setting), menu_(setting.rules), shortages_(menu_, setting.rules.options) {}

  // A controller must see the commands of those before it, so a step ends with the first that gives any.
  Turn step(Snapshot& cluster, Time now) override {
    Loops& loops = loops_for(cluster);
    for (const NodeId node : std::exchange(changed_, {})) loops.census.edit_memo(node).pod_event = now;
    now_ = now;
    shortages_.refresh(now);
    loops.census.refresh(now);
    Turn turn;
    expire_and_repair(loops.scene, now, turn);
    if (turn.commands.empty()) {
      const bool arrivals = loops.arrivals.look(loops.scene);
      add(turn, loops.provisioner.step(now, arrivals, stamp_of(loops)));
      loops.census.refresh(now);
    }
    if (turn.commands.empty()) add(turn, loops.disrupter.step(now, stamp_of(loops)));

    const bool wants_stock = loops.provisioner.has_demand() || !loops.census.candidates(false).empty();
    turn.wake = std::min({turn.wake, loops.census.next_timer(), loops.provisioner.wake(),
                          loops.disrupter.wake(), wants_stock ? shortages_.next_end() : never});
    turn.wake = turn.commands.empty() ? std::max(turn.wake, now + 1) : now + 1;
    return turn;
  }

  void explain(Snapshot& cluster, Time now, Turn& turn) override {
    Loops& loops = loops_for(cluster);
    loops.census.refresh(now);
    std::set<NodeId> removed;
    for (const Command& command : turn.commands)
      removed.insert(command.removals.begin(), command.removals.end());
    for (const NodeId node : cluster.nodes()) {
      loops.scene.monitor.poll();
      if (!cluster.node(node).state.leaving && !removed.contains(node))
        turn.kept.push_back(why_kept(loops.scene, loops.disrupter, node, now));
    }
    if (loops.provisioner.is_batching()) return;
    const Outcome outcome = run_pass(loops.scene, demands_of(loops.scene, {}, Naming::pods));
    for (const Demand& demand : outcome.demands) {
      if (demand.source == Demand::Source::pending && demand.left > 0)
        turn.unserved.push_back({pods_left(demand), why_no_place(loops.scene, outcome, demand)});
    }
  }

  void out_of_stock(std::size_t option, Time now) override { shortages_.note(option, now); }

  [[nodiscard]] AutoscalerState save(const Snapshot& cluster) const override {
    AutoscalerState state;
    shortages_.save(state);
    if (!loops_) return state;
    loops_->arrivals.save(cluster, state);
    loops_->provisioner.save(state);
    loops_->disrupter.save(state);
    for (const NodeId node : cluster.nodes()) save_node(*loops_, node, state);
    return state;
  }

  void load(const Snapshot& cluster, const AutoscalerState& state) override {
    Loops& loops = loops_for(cluster);
    shortages_.load(state);
    loops.arrivals.load(cluster, state);
    loops.provisioner.load(state);
    loops.disrupter.load(state);
    for (const NodeId node : cluster.nodes()) {
      const std::string name = cluster.name_of(node);
      loops.census.edit_memo(node) = {.shielded_until = saved_or(state, cat("shield/", name), long_ago),
                                      .pod_event = saved_or(state, cat("pod-event/", name), long_ago),
                                      .failed_since = saved_or(state, cat("failed/", name), never)};
      const std::int64_t mark = crew_mark(cluster, node);
      if (saved_or(state, cat("pods/", name), mark) != mark) changed_.push_back(node);
    }
  }

 private:
  Loops& loops_for(const Snapshot& cluster) {
    return loops_ ? *loops_ : loops_.emplace(setting_, cluster, menu_, shortages_.in_stock());
  }

  [[nodiscard]] std::uint64_t stamp_of(const Loops& loops) const {
    return loops.census.revision() + loops.arrivals.revision() + shortages_.revision();
  }

  static void add(Turn& turn, std::optional<Command> command) {
    if (command) turn.commands.push_back(std::move(*command));
  }

  // A dump shows neither when a node's pods last changed nor when it failed.
  void save_node(const Loops& loops, NodeId node, AutoscalerState& state) const {
    const Snapshot& cluster = loops.scene.cluster;
    const std::string name = cluster.name_of(node);
    const NodeMemo memo = loops.census.memo(node);
    const Time shield = memo.nominated ? now_ + shield_seconds(loops.scene) : memo.shielded_until;
    if (shield > now_) state[cat("shield/", name)] = shield;
    if (cluster.node(node).state.phase == Phase::failed)
      state[cat("failed/", name)] = loops.census.failed_since(node);
    if (loops.census.rests_until(node) == long_ago) return;
    state[cat("pods/", name)] = crew_mark(cluster, node);
    state[cat("pod-event/", name)] = std::max(memo.pod_event, cluster.node(node).times.last_pod_event);
  }

  PolicySetting setting_;
  Menu menu_;
  Shortages shortages_;
  std::optional<Loops> loops_;
  std::vector<NodeId> changed_;  ///< Nodes whose pods differ from those in the state that was loaded.
  Time now_ = 0;                 ///< Of the last step.
};

}  // namespace
}  // namespace poolwright::karpenter

namespace poolwright {

std::unique_ptr<Policy> karpenter_policy(const PolicySetting& setting) {
  return std::make_unique<karpenter::KarpenterPolicy>(setting);
}

}  // namespace poolwright
