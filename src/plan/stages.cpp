// Leaving a pod out is modelled as putting it in one more kind of bin, one for each priority, under a limit
// of its own: the allowance. Every stage is then a plain Packing. To place the most pods of one priority, its
// bin alone has a price; the count reached becomes its allowance in all later stages.
#include "plan/stages.hpp"

#include <algorithm>
#include <set>

namespace poolwright {
namespace {

class Stages {
 public:
  Stages(const Packing& packing, std::span<const std::int64_t> priorities, const Manner& manner,
         Workers& workers)
      : packing_(packing), priorities_(priorities), manner_(manner), workers_(workers) {
    const std::set<std::int64_t, std::greater<>> distinct(priorities.begin(), priorities.end());
    tiers_.assign(distinct.begin(), distinct.end());
    allowances_.resize(tiers_.size());
  }

  Solution solve() {
    Solution solution;
    Minimum cheapest =
        minimise(stage(std::nullopt), std::nullopt, manner_.aim, manner_.effort, workers_, manner_.weight);
    if (!cheapest.fleet && manner_.shortfall == Shortfall::fewest_pods) {
      solution.work += cheapest.work;
      Fleet most = place_most(solution);
      if (solution.bound.impossible()) return solution;
      cheapest = minimise(stage(std::nullopt), std::move(most), manner_.aim, manner_.effort, workers_);
    }
    solution.fleet = std::move(cheapest.fleet).value_or(Fleet());
    std::erase_if(solution.fleet, [&](const auto& entry) { return entry.first.bin >= packing_.bins.size(); });
    solution.bound.cost = cheapest.lower_bound;
    solution.work += cheapest.work;
    solution.proofs.push_back({std::nullopt, allowances_, std::move(cheapest.proof)});
    solution.marginal_costs = std::move(cheapest.marginal_costs);
    return solution;
  }

 private:
  [[nodiscard]] std::size_t bin_of(std::size_t tier) const { return packing_.bins.size() + tier; }

  [[nodiscard]] std::int64_t left_out(const Fleet& fleet, std::size_t tier) const {
    std::int64_t pods = 0;
    for (const auto& [pattern, count] : fleet) pods += pattern.bin == bin_of(tier) ? count : 0;
    return pods;
  }

  /// The problem of leaving out the fewest pods of `tier` or, with none, of paying least.
  [[nodiscard]] Packing stage(std::optional<std::size_t> tier) const {
    Packing staged = packing_;

    for (Bin& bin : staged.bins) bin.price = tier ? 0 : bin.price;

    // Its own resource holds such a bin to one pod.
    for (Item& item : staged.items) item.size.push_back(1);
    for (Bin& bin : staged.bins) bin.room.push_back(INT32_MAX);
    for (std::size_t t = 0; t < tiers_.size(); ++t) {
      Bin out{t == tier ? unplaced_price : 0,
              std::vector(staged.items[0].size.size(), std::int64_t{1} << 53),
              BitSet(staged.items.size()),
              {{staged.limits.size(), 1}},
              false};
      out.room.back() = 1;
      for (std::size_t i = 0; i < staged.items.size() && allowances_[t] > 0; ++i) {
        if (priorities_[i] == tiers_[t]) out.takes.insert(i);
      }
      staged.bins.push_back(std::move(out));
      staged.limits.push_back(allowances_[t]);
    }
    return staged;
  }

  /// Sets the allowances, and returns a fleet that keeps to them.
  Fleet place_most(Solution& solution) {
    Fleet fleet;
    for (std::size_t i = 0; i < priorities_.size(); ++i) {
      const std::size_t tier = std::ranges::find(tiers_, priorities_[i]) - tiers_.begin();
      fleet[{bin_of(tier), {{i, 1}}}] = packing_.items[i].demand;
      allowances_[tier] += packing_.items[i].demand;
    }
    for (std::size_t tier = 0; tier < tiers_.size() && !solution.bound.impossible(); ++tier) {
      Minimum fewest = minimise(stage(tier), std::move(fleet), Aim::exact, manner_.effort, workers_);
      fleet = std::move(fewest.fleet).value();
      const std::int64_t pods = left_out(fleet, tier);
      solution.bound.leave_out(tiers_[tier], fewest.lower_bound / unplaced_price);
      solution.work += fewest.work;
      if (pods > 0) solution.proofs.push_back({tiers_[tier], allowances_, std::move(fewest.proof)});
      allowances_[tier] = pods;
    }
    return fleet;
  }

  const Packing& packing_;
  std::span<const std::int64_t> priorities_;
  Manner manner_;
  Workers& workers_;
  std::vector<std::int64_t> tiers_;  ///< The priorities, from the highest.
  std::vector<std::int64_t> allowances_;
};

}  // namespace

Solution solve_in_stages(const Packing& packing, std::span<const std::int64_t> priorities,
                         const Manner& manner, Workers& workers) {
  return Stages(packing, priorities, manner, workers).solve();
}

}  // namespace poolwright
