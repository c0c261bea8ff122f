#pragma once

#include <poolwright/plan.hpp>

#include <span>

#include "plan/classes.hpp"
#include "support/workers.hpp"

namespace poolwright {

/// A plan without its baselines and basis.
Plan cheapest_plan(const NodeOptions& options, std::span<const PodClass> classes, double effort,
                   Workers& workers);

}  // namespace poolwright
