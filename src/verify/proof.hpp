#pragma once

#include "problem/certificate.hpp"
#include "support/monitor.hpp"

namespace poolwright {

/// The least cost, in micro-dollars, that `tree` proves for any fleet of `packing`. A bin that is not real
/// holds exactly one pod. Throws Refuted if the tree is malformed or its duals make some bin worth filling.
std::int64_t proven_bound(const Packing& packing, const ProofTree& tree, Monitor& monitor);

}  // namespace poolwright
