// The planner's objective in order: most pods placed, highest priority first; then least cost.
#pragma once

#include <span>
#include <vector>

#include "plan/fleet.hpp"
#include "problem/certificate.hpp"
#include "support/workers.hpp"

namespace poolwright {

struct Solution {
  Fleet fleet;
  Score bound;  ///< No fleet does better.
  std::vector<Proof> proofs;
  std::vector<std::int64_t> marginal_costs;  ///< Of each item, in pico-dollars; may be empty.
  std::int64_t work = 0;
};

/// What to answer if no fleet is found for every pod.
enum class Shortfall { fewest_pods, no_fleet };

/// `priorities` has one for each item. The fleet falls short of demand only where limits make it.
Solution solve_in_stages(const Packing& packing, std::span<const std::int64_t> priorities,
                         Shortfall shortfall, double effort, Workers& workers);

}  // namespace poolwright
