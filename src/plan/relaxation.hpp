// The linear relaxation of a Packing, by column generation.
#pragma once

#include <utility>

#include "plan/master.hpp"
#include "plan/pricing.hpp"

namespace poolwright {

class Relaxation {
 public:
  struct Goal {
    std::int64_t to_beat = INT64_MAX;  ///< Stop once the bound shows that no fleet costs less. Micro-dollars.
    double tolerance = 0;            ///< Stop once the cost is within this share of the bound, at the latest.
    std::int64_t bin_work = 20'000;  ///< The longest search for one bin's pattern.
  };

  struct Result {
    Bound bound;            ///< True however the search ended.
    bool beaten = false;    ///< Whether the bound reaches `to_beat`.
    bool feasible = false;  ///< Whether the mix meets every row. If not, there may be none.
    double cost = 0;        ///< Of the mix, in dollars.
    Mix mix;
  };

  Relaxation(const Packing& packing, Cover cover, Budget& budget)
      : packing_(packing),
        budget_(budget),
        step_(cost_step(packing)),
        master_(packing, std::move(cover), budget),
        pricing_(packing, budget) {}

  /// A copy that goes its own way, on another budget.
  Relaxation(const Relaxation& other, Budget& budget)
      : packing_(other.packing_),
        budget_(budget),
        step_(other.step_),
        master_(other.master_, budget),
        pricing_(packing_, budget) {}

  /// Starts the master off with the patterns of a Fleet or a Mix.
  void seed(const auto& amounts) {
    std::vector<Pattern> patterns;
    patterns.reserve(amounts.size());
    for (const auto& [pattern, amount] : amounts) patterns.push_back(pattern);
    master_.add(patterns);
  }

  /// Relaxes the problem of meeting `remainder` within `path`. `known` is a bound that already holds for it.
  Result solve(const Remainder& remainder, std::span<const Branch> path, const Goal& goal, Bound known = {});

  /// The least cost that a fleet can have at or above the bound, in micro-dollars.
  [[nodiscard]] std::int64_t rounded(const Bound& bound) const;

  /// The bound's duals, with as much slack as still rounds to `needed`. Slack makes them quicker to verify.
  [[nodiscard]] Duals loosened(const Bound& bound, std::int64_t needed) const;

  [[nodiscard]] const Packing& packing() const { return packing_; }
  [[nodiscard]] const Cover& cover() const { return master_.cover(); }
  [[nodiscard]] Master& master() { return master_; }
  [[nodiscard]] Budget& budget() const { return budget_; }

 private:
  [[nodiscard]] double acceptable_loss(const Goal& goal, double cost) const;
  bool extend(const Goal& goal, bool smooth, std::int64_t& bin_work, Result& result);

  const Packing& packing_;
  Budget& budget_;
  std::int64_t step_;
  Master master_;
  Pricing pricing_;
};

}  // namespace poolwright
