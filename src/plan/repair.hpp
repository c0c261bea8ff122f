#pragma once

#include "plan/packer.hpp"

namespace poolwright {

/// Offers the incumbent placements that keep to every rule, starting from `relaxed`: a packing of the case's
/// lots that does not.
void repair(Packer& packer, const Case& start, const Placement& relaxed, const Manner& manner,
            Incumbent& incumbent);

}  // namespace poolwright
