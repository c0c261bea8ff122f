// What Karpenter's AWS provider asks EC2 for, given what a claim may become.
#pragma once

#include <vector>

#include "schedule/node_options.hpp"

namespace poolwright::karpenter {

/// Cheapest first.
std::vector<std::size_t> by_price(const NodeOptions& options, const BitSet& some);

/// The options that one request tries, in order, for a claim that could be any of `claim`, which is not empty
/// and is of one pool. All are of one capacity type. For spot, EC2 also weighs its stock; this goes by price.
std::vector<std::size_t> launch_order(const NodeOptions& options, const BitSet& claim);

}  // namespace poolwright::karpenter
