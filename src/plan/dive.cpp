// Buys the whole part of each pattern in the mix or, if there is none, one of the pattern on which it spends
// most; then relaxes what is left, with fresh patterns, and goes on.
// A coarse cover buys with substitutes, and hands the last items to an exact one.
#include "plan/dive.hpp"

#include <algorithm>
#include <cmath>

#include "plan/greedy.hpp"
#include "plan/subproblem.hpp"
#include "plan/substitute.hpp"

namespace poolwright {
namespace {

constexpr std::size_t coarse_groups = 6;
/// Rounding loses more than this share anyway.
constexpr double exact_tolerance = 2e-3;
constexpr double coarse_tolerance = 1e-2;

/// The branches as they bear on what is still to buy.
std::vector<Branch> after(std::span<const Branch> path, const Fleet& bought) {
  std::vector<Branch> rest(path.begin(), path.end());
  for (Branch& branch : rest) {
    for (const auto& [pattern, count] : bought)
      branch.split.at -= count * measure_of(branch.split.measure, pattern);
    branch.split.at = std::max<std::int64_t>(branch.split.at, branch.at_least ? -1 : 0);
  }
  return rest;
}

/// Returns whether it bought anything.
bool round_mix(const Packing& packing, Mix mix, Remainder& remainder, Fleet& fleet) {
  std::ranges::stable_sort(mix, std::greater<>{}, [&](const Mix::value_type& one) {
    return std::pair(one.second + 1e-6 >= 1, one.second * real(packing.bins[one.first.bin].price + 1));
  });
  std::int64_t bought = 0;
  for (const auto& [pattern, amount] : mix) {
    const std::int64_t count =
        std::max<std::int64_t>(static_cast<std::int64_t>(amount + 1e-6), bought == 0 ? 1 : 0);
    bought += remainder.buy(packing, pattern, count, fleet);
  }
  return bought > 0;
}

}  // namespace

std::optional<Fleet> dive(Relaxation& relaxation, Mix mix, std::span<const Branch> path,
                          std::int64_t to_beat) {
  const Packing& packing = relaxation.packing();
  Budget& budget = relaxation.budget();
  Remainder remainder(packing);
  Fleet fleet;
  const bool exact = relaxation.cover().exact;
  const auto buy_some = [&] {
    return (!exact && path.empty() &&
            buy_with_substitutes(packing, relaxation.master(), mix, remainder, fleet, budget)) ||
           round_mix(packing, std::move(mix), remainder, fleet);
  };
  while (buy_some() && !remainder.done() && !budget.exhausted()) {
    const std::int64_t rest_to_beat = to_beat - cost_of(packing, fleet);
    const std::size_t items = remainder.demand.size() - std::ranges::count(remainder.demand, 0);
    if (!exact && items <= most_exact_items) {
      const Subproblem small(packing, remainder);
      const auto rest = relax_and_dive(small.packing(), {}, rest_to_beat, budget);
      if (!rest) return std::nullopt;
      for (const auto& [pattern, count] : small.outward(*rest)) remainder.buy(packing, pattern, count, fleet);
      break;
    }
    auto rest = relaxation.solve(remainder, after(path, fleet),
                                 {rest_to_beat, exact ? exact_tolerance : coarse_tolerance});
    if (rest.beaten) return std::nullopt;
    mix = std::move(rest.mix);
  }
  if (!complete_greedily(packing, remainder, fleet, budget.monitor())) return std::nullopt;
  if (cost_of(packing, fleet) >= to_beat) return std::nullopt;
  return fleet;
}

std::optional<Fleet> relax_and_dive(const Packing& packing, const Fleet& seed, std::int64_t to_beat,
                                    Budget& budget) {
  const bool small = packing.items.size() <= most_exact_items;
  Relaxation relaxation(packing, small ? exact_cover(packing) : coarse_cover(packing, coarse_groups), budget);
  relaxation.seed(seed);
  auto root = relaxation.solve(Remainder(packing), {}, {to_beat});
  return root.beaten ? std::nullopt : dive(relaxation, std::move(root.mix), {}, to_beat);
}

}  // namespace poolwright
