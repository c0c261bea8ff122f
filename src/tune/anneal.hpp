#pragma once

#include <span>
#include <vector>

#include "tune/design.hpp"
#include "tune/study.hpp"

namespace poolwright::tuning {

struct AnnealOrder {
  std::int64_t most_lanes = 1;
  double alone = 0;      ///< As an Estimator takes it.
  bool tails = false;    ///< Whether a lane may have smaller types too.
  bool steered = false;  ///< Only passed on.
  std::uint64_t seed = 1;
};

/// Lanes of the `promising` kinds, with their classes, whose estimated cost is low. It stops on counted work.
std::vector<Lane> annealed(const Study& study, std::span<const std::size_t> promising,
                           const AnnealOrder& order, Monitor& monitor);

}  // namespace poolwright::tuning
