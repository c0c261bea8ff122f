#pragma once

#include <span>

#include "problem/packing.hpp"
#include "support/monitor.hpp"
#include "support/wide.hpp"

namespace poolwright {

/// Whether some filling of the bin, the empty one included, is worth more than `charge` at these item values.
/// A bin that is not real holds one pod. Throws Refuted if that takes too long to settle.
bool can_exceed(const Packing& packing, std::size_t bin, std::span<const Wide> values, Wide charge,
                Monitor& monitor);

}  // namespace poolwright
