// The linear relaxation of a Packing, by column generation.
#pragma once

#include "plan/master.hpp"
#include "plan/pricing.hpp"

namespace poolwright {

class Relaxation {
 public:
  struct Goal {
    std::int64_t cutoff = INT64_MAX;  ///< Stop once the bound passes this, in nano-dollars.
    double tolerance = 0;             ///< Stop once the cost is within this share of the bound.
    std::int64_t steps = 0;           ///< The longest search for one bin's pattern.
  };

  struct Result {
    Bound bound;            ///< True however the search ended.
    bool feasible = false;  ///< Whether the mix meets every row. If not, there may be none.
    double cost = 0;        ///< Of the mix, in dollars.
    Mix mix;
  };

  Relaxation(const Packing& packing, Budget& budget)
      : packing_(packing), budget_(budget), master_(packing, budget), pricing_(packing, budget) {}

  /// Starts the master off with a fleet's patterns.
  void seed(const Fleet& fleet);

  /// Relaxes the problem of meeting `remainder` within `path`.
  Result solve(const Remainder& remainder, std::span<const Branch> path, const Goal& goal);

  [[nodiscard]] const Packing& packing() const { return packing_; }
  [[nodiscard]] Budget& budget() const { return budget_; }

 private:
  const Packing& packing_;
  Budget& budget_;
  Master master_;
  Pricing pricing_;
};

}  // namespace poolwright
