// kube-scheduler: it binds Pending pods one at a time, highest priority first and then oldest.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <set>
#include <vector>

#include "simulate/preemption.hpp"
#include "simulate/scores.hpp"
#include "support/monitor.hpp"
#include "support/seeded_random.hpp"

namespace poolwright {

/// Borrows the snapshot. As upstream does, it tries a pod again only after a change that could help it.
class KubeScheduler {
 public:
  using Bind = std::function<void(const Binding&)>;

  /// `bind` must carry out each binding on the snapshot. If `only_preempts`, pods that need no victim are
  /// left to the policy, and gangs are kept whole.
  KubeScheduler(Snapshot& cluster, bool only_preempts, Random random, Monitor& monitor, Bind bind);

  /// Binds what it can. Call it after every change, before the snapshot forgets which nodes were touched.
  /// `evicted` are pods that are made again at one moment.
  void run(std::vector<PodId> evicted = {});

 private:
  /// By zone, or `no_domain`: the fewest pods of a shape for which there was no room at once.
  using Shortfalls = std::map<std::size_t, std::size_t>;

  [[nodiscard]] bool may_preempt(std::size_t shape) const;
  [[nodiscard]] bool is_open(const NodeState& state, std::size_t shape) const;
  [[nodiscard]] bool falls_short(std::size_t shape, std::size_t zone, std::size_t pods) const;
  void reconsider();
  void schedule_in_any_order(std::vector<PodId> pods);
  bool pass();
  bool schedule(PodId pod);
  std::vector<Binding> place_all(std::span<const PodId> pods);
  std::optional<Binding> place(PodId pod, const std::set<std::size_t>& spent_zones);
  NodeId best_of(std::size_t shape, std::span<const std::set<NodeId>* const> kinds);

  Snapshot& cluster_;
  bool only_preempts_;
  bool whole_gangs_;
  Random random_;
  Monitor& monitor_;
  Bind bind_;
  PodBudgets budgets_;
  NodeScores scores_;
  std::int32_t lowest_priority_ = INT32_MAX;
  std::vector<bool> wants_devices_;  ///< By shape.
  std::map<std::size_t, Shortfalls> shortfalls_;
  std::uint64_t placings_ = 0;
  std::uint64_t settled_version_ = UINT64_MAX;
};

}  // namespace poolwright
