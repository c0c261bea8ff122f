#pragma once

#include <span>
#include <vector>

#include "problem/case.hpp"

namespace poolwright {

/// Whether carriers are shared among all of their supporters, or crowd round as few as can be.
enum class Bundling { even, tight };

/// Joins units, so that every host affinity holds for any of them that are placed. Carriers for which it
/// finds no way are dropped. Where `guide` puts them beside running pods, they stay there.
std::vector<Lot> bundled(const Rules& rules, std::vector<Lot> lots, std::span<const Filled> guide,
                         Bundling bundling);

}  // namespace poolwright
