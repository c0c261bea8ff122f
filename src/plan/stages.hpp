// The planner's objective in order: most pods placed, highest priority first; then least cost.
#pragma once

#include <span>
#include <vector>

#include "plan/certificate.hpp"
#include "plan/fleet.hpp"
#include "support/workers.hpp"

namespace poolwright {

struct Solution {
  Fleet fleet;
  std::int64_t lower_bound = 0;  ///< On the cost of placing as many pods as this, in micro-dollars.
  bool most_placed = true;       ///< Whether that is proven.
  std::vector<Proof> proofs;
  std::vector<std::int64_t> marginal_costs;  ///< Of each item, in pico-dollars; may be empty.
};

/// `priorities` has one for each item. The fleet falls short of demand only where limits make it.
Solution solve_in_stages(const Packing& packing, std::span<const std::int32_t> priorities, double effort,
                         Workers& workers);

}  // namespace poolwright
