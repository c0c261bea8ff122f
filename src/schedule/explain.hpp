// Why a pod fits no node, in words and numbers.
#pragma once

#include <string>

#include "schedule/node_options.hpp"

namespace poolwright {

/// The first rule that keeps the pod off every node of the pool: its taints, the pod's selectors, then size.
/// The pod must fit none of the pool's options.
std::string why_unfit(const NodeOptions& options, std::size_t pool, const PodSpec& pod);

}  // namespace poolwright
