#pragma once

#include "schedule/node_options.hpp"

namespace poolwright {

/// The node that Karpenter's AWS provider launches for a claim that could be any of `claim`, which is not
/// empty and is of one pool. For spot, EC2 also weighs its stock; this takes the cheapest.
std::size_t choose_launch(const NodeOptions& options, const BitSet& claim);

}  // namespace poolwright
