// Why a pod fits no node, in words and numbers.
#pragma once

#include <string>

#include "schedule/node_options.hpp"

namespace poolwright {

/// What keeps the pod off every node of the pool: the first of its selectors or requests that cannot be met,
/// and any taint. The pod must fit none of the pool's options.
std::string why_unfit(const NodeOptions& options, std::size_t pool, const PodSpec& pod);

}  // namespace poolwright
