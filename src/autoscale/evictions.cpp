#include "autoscale/evictions.hpp"

#include "model/selectors.hpp"

namespace poolwright {

PodBudgets::PodBudgets(const Rules& rules)
    : budgets_(rules.options.scenario().disruption_budgets),
      of_shape_(rules.pod_sets.size()),
      shapes_of_(budgets_.size()) {
  for (std::size_t budget = 0; budget < budgets_.size(); ++budget) {
    for (std::size_t shape = 0; shape < of_shape_.size(); ++shape) {
      if (!covers(budgets_[budget], rules.pod_sets[shape].workload->pod)) continue;
      of_shape_[shape].push_back(budget);
      shapes_of_[budget].push_back(shape);
    }
  }
}

std::int64_t PodBudgets::allowed(const Snapshot& cluster, std::size_t budget) const {
  std::int64_t healthy = 0;
  std::int64_t waiting = 0;
  for (const std::size_t shape : shapes_of_[budget]) {
    healthy += cluster.bound(shape);
    if (const auto found = cluster.pending().find(shape); found != cluster.pending().end())
      waiting += std::ssize(found->second);
  }
  return evictions_allowed(budgets_[budget], healthy + waiting, healthy);
}

const PodDisruptionBudget* PodBudgets::barring(const Snapshot& cluster, std::size_t shape) const {
  const std::vector<std::size_t>& own = of_shape_[shape];
  if (own.empty() || (own.size() == 1 && allowed(cluster, own.front()) > 0)) return nullptr;
  return &budgets_[own.front()];
}

}  // namespace poolwright
