// Our own policy. Each step serves the Pending pods, repacks the nodes that are due a look, and removes those
// that do no work. docs/policy.md gives the reasoning.
#include "steer/steer.hpp"

#include <algorithm>

#include "steer/provision.hpp"
#include "steer/repack.hpp"
#include "steer/spares.hpp"

namespace poolwright {
namespace steer {
namespace {

class Steering : public Policy {
 public:
  explicit Steering(const PolicySetting& setting)
      : setting_(setting),
        models_(DomainMaker(setting.rules.options).by_gpu_model()),
        buyer_(setting),
        stakes_(setting),
        spares_(setting),
        repacker_(setting) {}

  Turn step(Snapshot& cluster, Time now) override {
    const bool stock_changed = buyer_.rationing().review(cluster, now);
    const bool changed = stock_changed || cluster.version() != resting_version_;
    if (!changed && now < wake_) return {.wake = wake_};
    const std::set<NodeId>& touched = std::exchange(has_begun_, true) ? cluster.touched() : cluster.nodes();
    for (const NodeId node : touched) {
      spares_.look_at(cluster, node);
      repacker_.look_at(cluster, node, now);
    }
    if (stock_changed || !touched.empty()) repacker_.stir(now);

    const Snapshot::Trial trial(cluster);
    Scene scene = scene_of(cluster, now);
    spares_.remove_failed(scene);
    const Provided provided = cluster.pending().empty() ? Provided() : provide(scene);
    for (const std::size_t option : provided.options) spares_.taken(option, now);
    repacker_.run(scene);
    spares_.remove_empty(scene, provided.blocked);
    spares_.keep_minimums(scene);

    scene.wake_by(provided.again);
    scene.wake_by(buyer_.rationing().next_end());
    buyer_.rationing().ordered(scene.turn.commands);
    wake_ = scene.turn.commands.empty() ? scene.turn.wake : now;
    resting_version_ = cluster.version();
    return std::move(scene.turn);
  }

  void explain(Snapshot& cluster, Time now, Turn& turn) override {
    const std::set<NodeId> nodes = cluster.nodes();
    const Snapshot::Trial trial(cluster);
    Scene scene = scene_of(cluster, now);
    for (const Command& command : turn.commands) suppose(scene, command);
    for (const NodeId id : nodes) {
      const LiveNode& node = cluster.node(id);
      if (node.state.leaving) continue;
      if (scene.busy.contains(id)) {
        turn.kept.push_back({id, "pods are being moved or bound to it"});
      } else if (node.pods.empty() || node.state.phase == Phase::failed) {
        turn.kept.push_back({id, Spares::why_idle_is_kept(scene, id)});
      } else {
        turn.kept.push_back(repacker_.why_kept(scene, id));
      }
    }
    for (const auto& [shape, pods] : cluster.pending()) {
      std::map<JobId, std::vector<PodId>> by_job;
      for (const PodId pod : pods) by_job[cluster.pod(pod).job].push_back(pod);
      for (const auto& [job, own] : by_job) turn.unserved.push_back({own, why_unserved(scene, own.front())});
    }
  }

  void out_of_stock(std::size_t option, Time now) override { buyer_.rationing().refused(option, now); }

  [[nodiscard]] bool binds_pods() const override { return true; }

  [[nodiscard]] AutoscalerState save(const Snapshot& cluster) const override {
    AutoscalerState state;
    buyer_.rationing().save(state);
    stakes_.save(cluster, state);
    spares_.save(state);
    return state;
  }

  void load(const Snapshot& cluster, const AutoscalerState& state) override {
    buyer_.rationing().load(state);
    stakes_.load(cluster, state);
    spares_.load(state);
  }

 private:
  /// The cluster is in a Trial.
  Scene scene_of(Snapshot& cluster, Time now) {
    Scene scene{cluster, now, setting_, buyer_, stakes_, *models_};
    repacker_.begin(cluster, spares_.leaving());
    spares_.expect_evictions(scene);
    return scene;
  }

  /// Makes the scene show the command as carried out.
  static void suppose(Scene& scene, const Command& command) {
    Snapshot& cluster = scene.cluster;
    const NodeId first_new = cluster.next_node();
    for (const Launch& launch : command.launches)
      cluster.add_node(launch.options.front(), {Phase::booting, false, true});
    for (const NodeId node : command.removals) scene.set_leaving(node);
    for (const Move& move : command.moves) {
      if (cluster.pod(move.pod).node != no_node) cluster.unbind(move.pod);
      const NodeId node = move.launch == no_launch ? move.node : first_new + move.launch;
      cluster.bind(move.pod, node);
      scene.busy.insert(node);
    }
  }

  const PolicySetting& setting_;
  DomainMaker::Shared models_;
  Buyer buyer_;
  Stakes stakes_;
  Spares spares_;
  Repacker repacker_;
  bool has_begun_ = false;
  // The last step's answer holds until the cluster changes or this time comes.
  std::uint64_t resting_version_ = 0;
  Time wake_ = INT64_MIN;
};

}  // namespace
}  // namespace steer

std::unique_ptr<Policy> poolwright_policy(const PolicySetting& setting) {
  return std::make_unique<steer::Steering>(setting);
}

}  // namespace poolwright
