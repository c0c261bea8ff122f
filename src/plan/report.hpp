// From solved Packings back to workloads, instance types and dollars.
#pragma once

#include <poolwright/plan.hpp>

#include <span>

#include "plan/parts.hpp"
#include "plan/stages.hpp"

namespace poolwright {

struct SolvedPart {
  Part part;
  Solution solution;
};

/// How much of a cap the parts' fleets use together.
std::int64_t use_of(const NodeOptions& options, std::span<const SolvedPart> parts, const Cap& cap);

Plan report(const NodeOptions& options, std::span<const PodClass> classes, std::span<const SolvedPart> parts);

}  // namespace poolwright
