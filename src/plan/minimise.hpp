#pragma once

#include <optional>

#include "plan/fleet.hpp"
#include "problem/certificate.hpp"
#include "support/workers.hpp"

namespace poolwright {

struct Minimum {
  std::optional<Fleet> fleet;    ///< Unset if none was found within the limits.
  std::int64_t lower_bound = 0;  ///< Micro-dollars.
  ProofTree proof;
  std::vector<std::int64_t> marginal_costs;  ///< Of each item, in pico-dollars; may be empty.
  std::int64_t work = 0;
};

/// Whether a large problem may be left with a small gap. One that counts unplaced pods may not.
enum class Aim { near_enough, exact };

/// The cheapest fleet that `effort` finds, which is never dearer than `start`, and a bound on any fleet.
Minimum minimise(const Packing& packing, std::optional<Fleet> start, Aim aim, double effort,
                 Workers& workers);

}  // namespace poolwright
