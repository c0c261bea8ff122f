#pragma once

#include "plan/fleet.hpp"
#include "support/monitor.hpp"

namespace poolwright {

/// Completes `fleet` quickly, with no promise about cost. Returns false if limits left some item no bin.
bool complete_greedily(const Packing& packing, Remainder& remainder, Fleet& fleet, Monitor& monitor);

}  // namespace poolwright
