#pragma once

#include <set>

#include "steer/buyer.hpp"
#include "steer/stakes.hpp"

namespace poolwright::steer {

/// One step, as the parts of the policy share it. The cluster is in a Trial, and shows what has been decided
/// so far. There `soft_tainted` marks a node that is kept for some command's pods.
struct Scene {
  Snapshot& cluster;
  Time now;
  const PolicySetting& setting;
  Buyer& buyer;
  Stakes& stakes;
  const Domains& models;  ///< Of GPUs.
  Turn turn{};
  std::set<NodeId> busy{};  ///< The nodes that have pods here which are yet to come.

  [[nodiscard]] const NodeOption& option_of(NodeId node) const {
    return cluster.options()[cluster.node(node).option];
  }
  void wake_by(Time time) { turn.wake = std::min(turn.wake, time); }

  void set_leaving(NodeId node) { cluster.set_state(node, {cluster.node(node).state.phase, true}); }
  void set_aside(NodeId node) { cluster.set_state(node, {cluster.node(node).state.phase, false, true}); }
};

constexpr bool takes_pods(const NodeState& state) {
  return !state.leaving && !state.soft_tainted && state.phase != Phase::failed;
}

}  // namespace poolwright::steer
