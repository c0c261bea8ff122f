// The planner's objective in order: most pods placed, highest priority first; then least cost.
#pragma once

#include <span>
#include <vector>

#include "plan/minimise.hpp"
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

/// How to search.
struct Manner {
  Shortfall shortfall = Shortfall::fewest_pods;
  Aim aim = Aim::near_enough;  ///< For the cost.
  double effort = 1;
  double weight = 1;  ///< As for `minimise`.
  friend auto operator<=>(const Manner&, const Manner&) = default;
};

/// `priorities` has one for each item. The fleet falls short of demand only where limits make it.
Solution solve_in_stages(const Packing& packing, std::span<const std::int64_t> priorities,
                         const Manner& manner, Workers& workers);

}  // namespace poolwright
