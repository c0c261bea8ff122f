// The cluster's nodes, in groups that Karpenter cannot tell apart, with the totals and timers that its loops
// need. It follows the nodes that were touched, so a step costs nothing for those that were not.
#pragma once

#include <map>
#include <set>
#include <utility>
#include <vector>

#include "karpenter/menu.hpp"

namespace poolwright::karpenter {

inline constexpr Time long_ago = INT64_MIN;

/// A pass tries nodes in this order. Upstream's is by name, which for new nodes is by chance.
struct EquivalenceKey {
  bool in_flight = false;  ///< Launched, and not yet initialized.
  bool bought = false;     ///< Whether the cluster lacked it at the start.
  NodeKind kind{};
  bool resting = false;   ///< Within its pool's consolidateAfter of its last pod event.
  bool shielded = false;  ///< Lately picked for a pod.
  PodCounts tied{};       ///< The pods that the rest of their jobs hold to its zone.
  NodeId lone = no_node;  ///< Set for a node with the whole of a job that must stay in one zone.

  friend auto operator<=>(const EquivalenceKey&, const EquivalenceKey&) = default;
};

/// The first thing that keeps a node from being a candidate for disruption. PodDisruptionBudgets come on top.
enum class Bar {
  none,
  leaving,
  no_pool,
  in_flight,
  node_annotation,
  pod_annotation,
  turned_off,
  only_when_empty,
  unknown_type,
  resting,
  shielded,
};

/// Nodes that are alike. Amounts and costs are of each.
struct EquivalenceGroup {
  const EquivalenceKey* like = nullptr;
  std::size_t pool = no_pool;  ///< Also for a pool that Karpenter does not manage.
  std::size_t seen_as = 0;     ///< The option whose labels and taints Karpenter believes them to have.
  Amounts free{};              ///< As Karpenter believes.
  Money price{};
  std::int64_t disruption = cost_unit;
  bool open = false;  ///< Whether they have room for a pod of some shape, and may be given it.
  Bar bar = Bar::none;
  std::set<NodeId> nodes{};

  [[nodiscard]] const PodCounts& crew() const { return like->kind.crew; }
  [[nodiscard]] std::size_t option() const { return like->kind.option; }
  [[nodiscard]] bool is_empty() const { return disruption == cost_unit; }
  /// Whether consolidation may move pods to them.
  [[nodiscard]] bool is_destination() const { return open && !like->in_flight && !like->resting; }
};

/// Some of a group's nodes.
struct Share {
  const EquivalenceGroup* peers = nullptr;
  std::int64_t nodes = 0;
};

struct InPassOrder {
  bool operator()(const EquivalenceGroup* a, const EquivalenceGroup* b) const { return *a->like < *b->like; }
};

/// By price for each unit of disruption, highest first.
struct InCandidateOrder {
  bool operator()(const EquivalenceGroup* a, const EquivalenceGroup* b) const;
};

struct PoolTotals {
  std::int64_t nodes = 0;
  std::int64_t initialized = 0;
  std::int64_t failed = 0;
  std::int64_t disrupted = 0;  ///< Those of the initialized that are leaving or have failed.
  Money price{};
  Wide disruption = 0;
};

/// What is remembered of a node that no snapshot shows.
struct NodeMemo {
  Time shielded_until = long_ago;
  bool nominated = false;     ///< Shielded for as long as each pass would pick it again.
  Time pod_event = long_ago;  ///< One that was noticed between two dumps.
  Time failed_since = never;  ///< If an earlier dump showed it so.
};

/// Borrows its arguments.
class Census {
 public:
  Census(const Menu& menu, const Snapshot& cluster);

  /// Catches up with the snapshot's touched nodes, with memos and with the time. It ends the life of groups.
  void refresh(Time now);
  /// Rises when a node changes its group.
  [[nodiscard]] std::uint64_t revision() const { return revision_; }
  /// When a node will next change its group by itself.
  [[nodiscard]] Time next_timer() const { return timers_.empty() ? never : timers_.begin()->first; }

  [[nodiscard]] const EquivalenceGroup& peers_of(NodeId node) const { return *records_[node].peers; }
  [[nodiscard]] std::vector<Share> shares_of(std::span<const NodeId> nodes) const;
  [[nodiscard]] const std::map<EquivalenceKey, EquivalenceGroup>& groups() const { return groups_; }
  [[nodiscard]] const std::set<const EquivalenceGroup*, InPassOrder>& open() const { return open_; }
  [[nodiscard]] const std::set<const EquivalenceGroup*, InPassOrder>& leaving() const { return leaving_; }
  /// Those with no Bar.
  [[nodiscard]] const std::set<const EquivalenceGroup*, InCandidateOrder>& candidates(bool empty) const {
    return empty ? empty_ : busy_;
  }
  [[nodiscard]] const PoolTotals& totals(std::size_t pool) const { return totals_[pool]; }
  /// The movable pods on nodes that are leaving.
  [[nodiscard]] std::int64_t displaced() const { return displaced_; }
  /// The most pods of the shape that all destinations together have room for.
  [[nodiscard]] std::int64_t slots(std::size_t shape) const { return slots_[shape]; }
  /// The most pods of the shape that one of the nodes has room for.
  [[nodiscard]] std::int64_t slots_on(const EquivalenceGroup& peers, std::size_t shape) const;

  /// Whether the job's pods must be kept to one of several zones.
  [[nodiscard]] bool is_tied(JobId job) const;
  [[nodiscard]] bool has_zones() const { return has_zones_; }

  /// These two list only nodes that have a pool and are not leaving.
  [[nodiscard]] const std::set<std::pair<Time, NodeId>>& expiries() const { return expiries_; }
  [[nodiscard]] const std::set<NodeId>& failed() const { return failed_; }
  [[nodiscard]] Time failed_since(NodeId node) const;
  /// When the node's consolidateAfter runs out; `long_ago` if it has none.
  [[nodiscard]] Time rests_until(NodeId node) const;

  [[nodiscard]] NodeMemo memo(NodeId node) const {
    return node < records_.size() ? records_[node].memo : NodeMemo();
  }
  /// Changes take effect at the next refresh.
  NodeMemo& edit_memo(NodeId node);

 private:
  struct Record {
    EquivalenceGroup* peers = nullptr;
    Time timer = never;
    Time expiry = never;
    NodeMemo memo{};
  };

  void update(NodeId node, Time now);
  void set_timers(NodeId node, Time now);
  [[nodiscard]] EquivalenceKey equivalence_key_of(NodeId node, Time now) const;
  [[nodiscard]] EquivalenceGroup describe(const EquivalenceKey& like, NodeId node) const;
  [[nodiscard]] Bar bar_of(const EquivalenceGroup& peers) const;
  [[nodiscard]] std::size_t stand_in_for(std::size_t option) const;
  void enter(NodeId node, EquivalenceKey like);
  void leave(NodeId node);
  void count(const EquivalenceGroup& peers, std::int64_t sign);

  const Menu& menu_;
  const Snapshot& cluster_;
  const NodeOptions& options_;
  bool has_zones_ = false;
  std::vector<Record> records_;  ///< By node.
  std::vector<NodeId> stale_;
  std::uint64_t version_;  ///< The snapshot's, at the last refresh.
  std::uint64_t revision_ = 0;
  std::map<EquivalenceKey, EquivalenceGroup> groups_;
  std::set<const EquivalenceGroup*, InPassOrder> open_;
  std::set<const EquivalenceGroup*, InPassOrder> leaving_;
  std::set<const EquivalenceGroup*, InCandidateOrder> empty_;
  std::set<const EquivalenceGroup*, InCandidateOrder> busy_;
  std::vector<PoolTotals> totals_;
  std::vector<std::int64_t> slots_;
  std::int64_t displaced_ = 0;
  std::set<std::pair<Time, NodeId>> timers_;
  std::set<std::pair<Time, NodeId>> expiries_;
  std::set<NodeId> failed_;
};

/// How many times the request fits, up to INT32_MAX.
std::int64_t times_fitting(const Amounts& free, const Amounts& request);

/// `never` if the wait is unset, or too long to tell.
Time after(Time start, std::optional<Time> wait);

/// The first of `last + period`, `last + 2 * period` and so on that is not before `now`.
Time next_beat(Time last, Time period, Time now);

}  // namespace poolwright::karpenter
