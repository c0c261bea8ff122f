// A quick guess at what a lane costs, to choose the few designs that are worth simulating.
//
// Pods that run together are packed as Karpenter packs them: largest first, each on the node with fewest pods
// that has room, and each node is then the cheapest of the lane's types that holds its pods. Jobs come and
// go, so they never pack that well; `alone` is the share of them that is taken to get a node each.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "tune/study.hpp"

namespace poolwright::tuning {

/// One thread uses it at a time.
class Estimator {
 public:
  /// What a lane's nodes were, at each of the study's moments.
  struct Detail {
    std::vector<std::int64_t> nodes;
    std::uint32_t kinds_used = 1;  ///< A bit for each.
  };

  Estimator(const Study& study, double alone) : study_(study), alone_(alone) {}

  /// Dollars an hour. There are at most 32 kinds, the largest first and then by price. The classes are in
  /// order, and fit the first kind.
  double cost_of(std::span<const std::size_t> kinds, std::span<const std::size_t> classes,
                 Detail* detail = nullptr);

  [[nodiscard]] std::int64_t work() const { return work_; }

 private:
  struct Bin {
    std::int64_t pods = 0;
    std::uint32_t kinds = ~0U;  ///< Those that all its pods may run on.
  };

  void place(const PodClass& pods, std::int64_t count, std::uint32_t kinds, const Amounts& room);
  [[nodiscard]] std::size_t cheapest_for(std::size_t bin, std::span<const std::size_t> kinds) const;

  const Study& study_;
  double alone_;
  std::vector<Bin> bins_;
  std::vector<std::int64_t> used_;   ///< Each bin's amounts, one after another.
  std::vector<std::int64_t> spare_;  ///< By bin: how many more pods of the class in hand it takes.
  std::int64_t work_ = 0;
};

/// How many of the pods fit in the room that is left.
std::int64_t copies_in(const PodClass& pods, const Amounts& room, const std::int64_t* used = nullptr);

}  // namespace poolwright::tuning
