// Pods put on nodes in the autoscaler's mind. These nodes may be templates, and a plan for them may outlast a
// step, so the snapshot itself cannot hold them.
#pragma once

#include "autoscale/snapshot.hpp"

namespace poolwright::groups {

/// Below `expendable-pods-priority-cutoff`, a pod takes no room, and no node is bought or kept for it.
inline bool is_expendable(const PodSpec& pod) { return pod.priority < -10; }

struct Seat {
  std::size_t option = 0;
  Amounts free{};
  PodCounts crew{};  ///< Kept only if some rule by host needs it.

  /// A negative count takes pods away.
  void add(const Rules& rules, std::size_t shape, std::int64_t pods);
};

/// The node as it is, but for its expendable pods.
Seat seat_of(const Snapshot& cluster, NodeId node);

/// The zone that a pod has to stay in, or `no_domain`.
std::size_t zone_kept_by(const Snapshot& cluster, PodId pod);

/// kube-scheduler's filters that depend on other pods. Borrows the snapshot.
class Seating {
 public:
  explicit Seating(const Snapshot& cluster) : cluster_(cluster), tally_(cluster.tally()) {}

  [[nodiscard]] bool admits(const Seat& seat, std::size_t shape) const;
  /// A negative count takes pods away.
  void add(Seat& seat, std::size_t shape, std::int64_t pods);
  /// The same, for the rules across domains alone.
  void count(std::size_t option, std::size_t shape, std::int64_t pods);
  /// Adds pods until the next is not admitted, or there are `most`. Returns their number.
  std::int64_t fill(Seat& seat, std::size_t shape, std::int64_t most);

 private:
  const Snapshot& cluster_;
  Tally tally_;
};

}  // namespace poolwright::groups
