// An autoscaler, as steps from a snapshot to commands. `decide` and the simulator call the same steps.
#pragma once

#include <poolwright/decide.hpp>

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "autoscale/snapshot.hpp"
#include "support/workers.hpp"

namespace poolwright {

inline constexpr std::size_t no_launch = SIZE_MAX;

/// One node, or one slice.
struct Launch {
  std::vector<std::size_t> options;  ///< The first that is in stock, and in its reservation, is launched.
  Time delay = 0;                    ///< Before it starts to boot, and to be paid for.
};

/// Where a pod is expected to go: to a node, to one of the command's launches, or nowhere.
struct Move {
  PodId pod = 0;
  NodeId node = no_node;
  std::size_t launch = no_launch;
  std::string why_not{};
};

/// How a command's nodes are emptied. Each is cordoned at once, and deleted when its last pod has left.
struct Drain {
  /// Whether it waits until the command's launches are ready. If one fails or is lost, the nodes stay.
  bool after_launches = true;
  Time delay = 0;
  bool spares_do_not_disrupt = false;
  bool spares_budgeted = true;  ///< Whether PodDisruptionBudgets hold it up.
  Time force_after = never;     ///< From its start. Then no pod is spared.
};

struct Command {
  std::string reason{};   ///< As Action::reason. Evictions are counted under it.
  std::string message{};  ///< Needed only when explaining, as are `moves` unless it binds.
  std::vector<Launch> launches{};
  std::vector<NodeId> removals{};
  std::vector<Move> moves{};
  /// Whether `moves` are orders. A Pending pod is bound at once, even to a node that is booting; any other
  /// when it is evicted. A pod whose node does not accept it by then is left Pending.
  bool binds = false;
  bool atomic = false;  ///< Whether nothing is done unless every launch is in stock.
  Drain drain{};
};

struct Kept {
  NodeId node = 0;
  std::string reason;
  std::vector<Move> moves{};
};

struct Unserved {
  std::vector<PodId> pods;
  std::string reason;
};

/// The result of one step.
struct Turn {
  std::vector<Command> commands{};
  Time wake = never;  ///< When to step again if nothing changes. It is after now.
  std::vector<std::pair<NodeId, bool>> soft_taints{};  ///< Changes to NodeState::soft_tainted.
  // Only when explaining.
  std::vector<Kept> kept{};          ///< Every node that is neither removed nor leaving.
  std::vector<Unserved> unserved{};  ///< Pending pods that it has looked at, and expects no node for.
};

void apply_soft_taints(Snapshot& cluster, const Turn& turn);

/// What a policy is made with. It outlives the policy.
struct PolicySetting {
  const Rules& rules;
  const Conditions& conditions;
  std::uint64_t seed;
  Workers& workers;
  bool explains = false;  ///< Whether commands get messages and moves.

  [[nodiscard]] const Controllers& controllers() const { return rules.options.scenario().controllers; }
};

class Policy {
 public:
  Policy() = default;
  virtual ~Policy() = default;
  Policy(const Policy&) = delete;
  Policy& operator=(const Policy&) = delete;

  /// Called after every change to the cluster, its own commands included, once kube-scheduler has bound what
  /// it can; and at the time of waking. So it may be called several times at one moment, and must be quick
  /// when little has changed. It leaves the snapshot as it found it.
  virtual Turn step(Snapshot& cluster, Time now) = 0;

  /// Fills `kept` and `unserved` of the step that was just taken, before its commands are carried out.
  virtual void explain(Snapshot& cluster, Time now, Turn& turn) = 0;

  /// The cloud had none of an option that a launch tried.
  virtual void out_of_stock(std::size_t option, Time now) = 0;

  /// Whether it binds pods itself, so that kube-scheduler only preempts.
  [[nodiscard]] virtual bool binds_pods() const { return false; }

  /// Whether its state counts the launches whose Nodes are yet to appear.
  [[nodiscard]] virtual bool remembers_launches() const { return false; }

  /// What it remembers, by the names of nodes, pools and types, so that it suits a later dump too. Loading
  /// ignores keys that it does not know.
  [[nodiscard]] virtual AutoscalerState save(const Snapshot& cluster) const = 0;
  virtual void load(const Snapshot& cluster, const AutoscalerState& state) = 0;
};

/// The one that the scenario's pools are written for.
Autoscaler usual_autoscaler(const Scenario& scenario);

/// Whether the nodes could be of the option. What they leave empty matches anything.
bool describes(const NewNodes& nodes, const NodeOptions& options, std::size_t option);

/// `pool/type/zone/capacity type`: names an option in a saved state.
std::string option_key(const NodeOptions& options, std::size_t option);

/// Names a shape's Pending pods in a saved state.
std::string pending_key(const Snapshot& cluster, std::size_t shape);

}  // namespace poolwright
