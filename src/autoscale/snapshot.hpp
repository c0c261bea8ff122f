// A cluster at one moment: its nodes, its pods, and where they are bound. It says nothing of the future.
//
// A pod's shape is its pod set in the Rules. Nodes that are alike in every way that scheduling can see are
// listed together, so that the work of a step grows with kinds of nodes and not with their number.
#pragma once

#include <deque>
#include <exception>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "schedule/placement.hpp"

namespace poolwright {

using Time = std::int64_t;  ///< Seconds.
using PodId = std::size_t;  ///< Ids count up from 0, and are not used again.
using JobId = std::size_t;
using NodeId = std::size_t;

inline constexpr Time never = INT64_MAX;
inline constexpr NodeId no_node = SIZE_MAX;

/// Karpenter and Cluster Autoscaler give up on a node that is not Ready after this long.
inline constexpr Time longest_boot = 900;

struct LivePod {
  std::size_t shape = 0;
  JobId job = 0;
  NodeId node = no_node;
  Time since = 0;  ///< When it last became Pending.
};

/// A job, or the pods of a workload that has no end.
struct LiveJob {
  std::string_view name;
  bool gang = false;       ///< Whether it runs only while all of its pods do.
  bool one_zone = false;   ///< Whether its first pod to be bound holds the rest to its zone.
  bool batch = false;      ///< Whether an eviction loses the work since the last checkpoint.
  bool ownerless = false;  ///< Whether no controller would make its pods again.
  Time checkpoint = 0;     ///< 0 is never.
  std::int64_t size = 0;   ///< Its pods, those that quota has yet to admit included.
  Time running_since = never;
  std::vector<PodId> pods{};

  /// The seconds of work that an eviction would lose.
  [[nodiscard]] Time unsaved(Time now) const;
};

enum class Phase {
  booting,
  starting,  ///< Ready, but its accelerators are not yet reported.
  ready,
  failed,  ///< NotReady. It is paid for until a policy removes it.
};

struct NodeState {
  Phase phase = Phase::ready;
  bool leaving = false;       ///< Cordoned, to be drained and deleted.
  bool soft_tainted = false;  ///< Tainted PreferNoSchedule.

  friend auto operator<=>(const NodeState&, const NodeState&) = default;
};

/// Nodes of one kind accept the same pods.
struct NodeKind {
  std::size_t option = 0;
  NodeState state;
  PodCounts crew;  ///< By shape.

  friend auto operator<=>(const NodeKind&, const NodeKind&) = default;
};

struct NodeTimes {
  Time launched = 0;
  Time phase_since = 0;
  Time last_pod_event = 0;  ///< When a pod was last bound or left, or else the node became ready.
};

/// One node, or a whole TPU slice.
struct LiveNode : NodeKind {
  Amounts free{};             ///< Below zero if the pods that were found on it take more than it has.
  std::vector<PodId> pods{};  ///< In rising order.
  NodeTimes times{};
  bool gone = false;
};

/// Borrows the rules. References to its pods, jobs and nodes last; iterators into its sets and maps do not
/// outlast a change.
class Snapshot {
 public:
  explicit Snapshot(const Rules& rules);

  [[nodiscard]] const Rules& rules() const { return rules_; }
  [[nodiscard]] const NodeOptions& options() const { return rules_.options; }
  [[nodiscard]] const PodSet& shape(std::size_t shape) const { return rules_.pod_sets[shape]; }
  [[nodiscard]] const PodSpec& spec(std::size_t shape) const { return rules_.pod_sets[shape].workload->pod; }

  [[nodiscard]] const LivePod& pod(PodId id) const { return pods_[id]; }
  [[nodiscard]] const LiveJob& job(JobId id) const { return jobs_[id]; }
  [[nodiscard]] const LiveNode& node(NodeId id) const { return nodes_[id]; }
  /// Its own if the cluster had it at the start; else its pool's and its id.
  [[nodiscard]] std::string name_of(NodeId id) const;

  /// The id that the next node will get.
  [[nodiscard]] NodeId next_node() const { return nodes_.size(); }
  /// Those that are not gone, oldest first.
  [[nodiscard]] const std::set<NodeId>& nodes() const { return live_; }
  [[nodiscard]] const std::map<NodeKind, std::set<NodeId>>& kinds() const { return kinds_; }
  /// Pods with no node, by shape. No set is empty.
  [[nodiscard]] const std::map<std::size_t, std::set<PodId>>& pending() const { return pending_; }
  /// The Pending pod, and any others of its gang. None while quota has yet to admit the whole gang.
  [[nodiscard]] std::vector<PodId> pending_with(PodId pod) const;
  /// Pods of the shape that have a node.
  [[nodiscard]] std::int64_t bound(std::size_t shape) const { return bound_[shape]; }
  /// Counts the bound pods for the rules across domains.
  [[nodiscard]] const Tally& tally() const { return tally_; }

  /// Whether the pod passes kube-scheduler's filters on the node, once that is ready. The node's state is
  /// for the caller to judge.
  [[nodiscard]] bool accepts(NodeId node, PodId pod) const;
  /// Whether the rules by host let the shape join a crew.
  [[nodiscard]] bool may_join(const PodCounts& crew, std::size_t option, std::size_t shape) const;

  /// The zone that the job's bound pods hold it to, as a domain of zones(); or `no_domain`.
  [[nodiscard]] std::size_t zone_of(JobId job) const { return holds_[job].zone; }
  /// The zone that a node of this option would hold a job to; `no_domain` if it could be in any.
  [[nodiscard]] std::size_t zone_of_option(std::size_t option) const;
  [[nodiscard]] const Domains& zones() const { return *zones_; }
  /// The options that are in the zone, or could be. All of them for `no_domain`.
  [[nodiscard]] const BitSet& in_zone(std::size_t zone) const;

  /// What is left under each of options().limits(). Below zero if it is overshot.
  [[nodiscard]] const std::vector<std::int64_t>& headroom() const { return headroom_; }
  /// How many more of the option the limits allow. 0 for a node that the cluster had at the start.
  [[nodiscard]] std::int64_t launchable(std::size_t option) const;
  /// The options of which the limits allow one more.
  [[nodiscard]] const BitSet& within_limits() const;
  /// Each host of a slice counts.
  [[nodiscard]] std::int64_t nodes_in(std::size_t pool) const { return of_pool_[pool].all; }
  /// Those of them that are not leaving, above the pool's minimum.
  [[nodiscard]] std::int64_t spare_in(std::size_t pool) const;

  /// Rises with every change outside a Trial.
  [[nodiscard]] std::uint64_t version() const { return version_; }
  /// The nodes that were added, changed or removed since the policy's last step.
  [[nodiscard]] const std::set<NodeId>& touched() const { return touched_; }

  /// Whatever is done to the snapshot while one lives is undone when it ends. Trials may nest. An exception
  /// may leave a change half made, so then nothing is undone, and the snapshot can only be destroyed.
  class Trial {
   public:
    explicit Trial(Snapshot& snapshot);
    ~Trial() noexcept(false);  // Undoing allocates.
    Trial(const Trial&) = delete;
    Trial& operator=(const Trial&) = delete;

    /// Undoes what has been done so far, and goes on.
    void revert();
    /// Hands what has been done so far to the Trial around this one, of which there must be one.
    void keep();

   private:
    Snapshot& snapshot_;
    std::size_t mark_;
    int exceptions_ = std::uncaught_exceptions();
  };

  // A policy may make these changes, in a Trial. None tests anything.
  NodeId add_node(std::size_t option, NodeState state, NodeTimes times = {});
  void set_state(NodeId node, NodeState state);
  void bind(PodId pod, NodeId node);
  void unbind(PodId pod);

  // These are for the snapshot's owner, outside any Trial.
  JobId add_job(LiveJob job);
  PodId add_pod(JobId job, std::size_t shape, Time now);  ///< It is Pending.
  void remove_pod(PodId pod);                             ///< It is Pending.
  void remove_pods(JobId job);
  void resize(JobId job, std::int64_t more) { jobs_[job].size += more; }
  void remove_node(NodeId node);  ///< It has no pods.
  void set_running(JobId job, Time since);
  void set_pending_since(PodId pod, Time since) { pods_[pod].since = since; }
  NodeTimes& times_of(NodeId node) { return nodes_[node].times; }
  void forget_touched() { touched_.clear(); }

 private:
  struct Undo {
    enum class Kind { add_node, set_state, bind, unbind };
    Kind kind;
    NodeId node;
    PodId pod = 0;
    NodeState state{};
  };
  /// The job's pods on nodes of a known zone.
  struct ZoneHold {
    std::size_t zone = no_domain;
    std::int64_t pods = 0;
  };
  struct PoolCount {
    std::int64_t all = 0;
    std::int64_t staying = 0;
  };

  void list(NodeId node);
  void unlist(NodeId node);
  void count_node(NodeId node, std::int64_t sign);
  void count_pod(PodId pod, NodeId node, std::int64_t sign);
  void drop_pending(PodId pod);
  void record(const Undo& undo);
  void undo_to(std::size_t mark);

  const Rules& rules_;
  DomainMaker::Shared zones_;
  std::vector<BitSet> in_zone_;
  BitSet zoneless_;
  std::deque<LivePod> pods_;
  std::deque<LiveJob> jobs_;
  std::vector<ZoneHold> holds_;
  std::deque<LiveNode> nodes_;
  std::set<NodeId> live_;
  std::map<NodeKind, std::set<NodeId>> kinds_;
  std::map<std::size_t, std::set<PodId>> pending_;
  std::vector<std::int64_t> bound_;
  Tally tally_;
  std::vector<std::int64_t> headroom_;
  std::vector<PoolCount> of_pool_;
  mutable std::vector<std::int64_t> judged_headroom_;  ///< That for which `within_limits_` holds.
  mutable BitSet within_limits_;
  std::uint64_t version_ = 0;
  std::set<NodeId> touched_;
  std::vector<Undo> undo_;
  int trials_ = 0;
};

/// Whether `free` has room for the request. A resource that is overdrawn stops only pods that ask for it.
bool has_room(const Amounts& free, const Amounts& request);

/// As Snapshot::may_join, where `bound` counts the pods of each shape that have a node.
bool may_join_crew(const Rules& rules, const PodCounts& crew, std::size_t option, std::size_t shape,
                   std::span<const std::int64_t> bound);

}  // namespace poolwright
