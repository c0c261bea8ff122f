// The nodes that Karpenter may disrupt at one moment, given PodDisruptionBudgets and its pools' budgets.
#pragma once

#include <vector>

#include "karpenter/demand.hpp"
#include "model/node_budgets.hpp"

namespace poolwright::karpenter {

/// Borrows the scene.
class Candidates {
 public:
  explicit Candidates(const Scene& scene);

  /// How many more of the pool's nodes may be disrupted, as empty or as underutilized.
  [[nodiscard]] std::int64_t budget(std::size_t pool, bool empty, Time now) const;
  /// By pool.
  [[nodiscard]] std::vector<std::int64_t> budgets(bool empty, Time now) const;
  /// When the window of a budget next opens or closes.
  [[nodiscard]] Time next_window(Time now) const;
  /// A PodDisruptionBudget that protects one of their pods; or null.
  [[nodiscard]] const PodDisruptionBudget* protector(const EquivalenceGroup& peers) const;

  /// The first `most` nodes in Karpenter's order that the budgets leave.
  [[nodiscard]] std::vector<Share> first(bool empty, std::int64_t most, Time now) const;
  /// Those of the nodes that are still candidates, within the budgets.
  [[nodiscard]] std::vector<NodeId> still(std::vector<NodeId> nodes, bool empty, Time now) const;

 private:
  const Scene& scene_;
  std::vector<NodeBudgets> budgets_;  ///< By pool.
};

/// The oldest nodes of each.
std::vector<NodeId> nodes_of(std::span<const Share> shares);

}  // namespace poolwright::karpenter
