#pragma once

#include "plan/fleet.hpp"
#include "plan/outcome.hpp"
#include "plan/parts.hpp"

namespace poolwright {

/// Turns a part's fleet into batches: each class's places go to its lots, and each bin becomes its options.
std::vector<Outcome::Batch> deal(const Rules& rules, std::span<const Lot> lots,
                                 std::span<const PodClass> classes, const Part& part, const Fleet& fleet);

}  // namespace poolwright
