#pragma once

#include <optional>

#include "plan/fleet.hpp"
#include "problem/certificate.hpp"
#include "support/workers.hpp"

namespace poolwright {

/// Up to this many pods, the search aims to prove the optimum. Above it, it stops at a small gap.
constexpr std::int64_t most_pods_to_prove = 150;

struct Minimum {
  std::optional<Fleet> fleet;    ///< Unset if none was found within the limits.
  std::int64_t lower_bound = 0;  ///< Micro-dollars.
  ProofTree proof;
  std::vector<std::int64_t> marginal_costs;  ///< Of each item, in pico-dollars; may be empty.
  std::int64_t work = 0;
};

enum class Aim {
  exact,        ///< As for a small plan, or a count of unplaced pods.
  near_enough,  ///< It may be left with a small gap.
  roughly,      ///< Any may be left with a few times that, as it is one of many.
};

/// The cheapest fleet that `effort` finds, which is never dearer than `start`, and a bound on any fleet.
/// A `weight` under 1 says that its cost is a small part of a whole, so that a wider gap does no harm.
Minimum minimise(const Packing& packing, std::optional<Fleet> start, Aim aim, double effort, Workers& workers,
                 double weight = 1);

}  // namespace poolwright
