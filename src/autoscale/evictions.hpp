// What PodDisruptionBudgets allow in a snapshot.
#pragma once

#include <vector>

#include "autoscale/snapshot.hpp"

namespace poolwright {

/// Borrows the rules. A pod that has a node is taken to be healthy.
class PodBudgets {
 public:
  explicit PodBudgets(const Rules& rules);

  /// Indices into Scenario::disruption_budgets.
  [[nodiscard]] const std::vector<std::size_t>& covering(std::size_t shape) const { return of_shape_[shape]; }
  /// How many of its pods may be evicted now.
  [[nodiscard]] std::int64_t allowed(const Snapshot& cluster, std::size_t budget) const;
  /// A budget for which the API server would refuse to evict a pod of the shape; or null. It refuses any pod
  /// that is under two.
  [[nodiscard]] const PodDisruptionBudget* barring(const Snapshot& cluster, std::size_t shape) const;

 private:
  const std::vector<PodDisruptionBudget>& budgets_;
  std::vector<std::vector<std::size_t>> of_shape_;
  std::vector<std::vector<std::size_t>> shapes_of_;
};

}  // namespace poolwright
