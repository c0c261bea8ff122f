// Interchangeable pods form an item i with demand d[i]. A pattern k fills one bin with a[i,k] of each item,
// costs c[k], and uses w[l,k] of each limit.
//   minimise    sum_k c[k] x[k],  x >= 0
//   subject to  sum_k a[i,k] x[k] >= d[i]      for each item
//               sum_k w[l,k] x[k] <= most[l]   for each limit
//               and the branches taken so far.
// The master holds some of the patterns; pricing seeks one that is worth more, at the master's duals, than it
// costs. The master's own cost bounds nothing. The bound comes from pricing, whose ceiling on every bin holds
// even when its search is cut short, so any round may be the last.
//
// The master's duals swing widely while it has few patterns. Pricing therefore starts from a point between
// them and the duals of the best bound so far (Wentges' smoothing).
#include "plan/relaxation.hpp"

#include <algorithm>

#include "support/wide.hpp"

namespace poolwright {
namespace {

constexpr double smoothing = 0.7;
/// After a change of bounds the master's own duals are often good at once, so the first rounds use them.
constexpr int unsmoothed_rounds = 2;

double dollars(Wide picos) { return static_cast<double>(picos) / 1e12; }

Prices blend(const Duals& centre, Prices prices, double pull) {
  const auto pull_towards = [pull](const std::vector<std::int64_t>& picos, std::vector<double>& own) {
    for (std::size_t k = 0; k < own.size(); ++k) {
      own[k] = pull * (k < picos.size() ? dollars(picos[k]) : 0) + (1 - pull) * own[k];
    }
  };
  pull_towards(centre.items, prices.items);
  pull_towards(centre.limits, prices.limits);
  pull_towards(centre.branches, prices.branches);
  return prices;
}

}  // namespace

std::int64_t Relaxation::rounded(const Bound& bound) const {
  return saturate(divide_up(bound.picos, Wide{step_} * picos_per_micro) * step_);
}

Duals Relaxation::loosened(const Bound& bound, std::int64_t needed) const {
  const Wide spare = bound.picos - Wide{needed - step_} * picos_per_micro - 1;
  Duals duals = bound.duals;
  if (!duals.items.empty()) duals.slack = saturate(duals.slack + spare / pods_of(packing_));
  return duals;
}

Relaxation::Result Relaxation::solve(const Remainder& remainder, std::span<const Branch> path,
                                     const Goal& goal, Bound known) {
  master_.restrict_to(remainder, path);
  Result result{.bound = std::move(known)};
  std::int64_t bin_work = std::min(Goal{}.bin_work, goal.bin_work);
  for (int rounds = 0; master_.solve(); ++rounds) {
    result.cost = master_.cost();
    if (extend(goal, rounds >= unsmoothed_rounds, bin_work, result)) continue;
    result.feasible = master_.feasible();
    result.mix = master_.mix();
    break;
  }
  result.beaten = rounded(result.bound) >= goal.to_beat;
  return result;
}

/// How far below the master's cost the bound may stay, in dollars. Precision is dear, and of use only in
/// proportion to the distance from the cost to beat.
double Relaxation::acceptable_loss(const Goal& goal, double cost) const {
  constexpr double share_of_distance = 0.1;
  constexpr double share_of_cost = 3e-3;
  const double above = cost - Money{goal.to_beat - step_}.dollars();
  if (above > 1e-7) return std::max(above / 2, goal.tolerance * cost);
  return std::max(goal.tolerance * cost, std::min(-above * share_of_distance, cost * share_of_cost)) + 1e-7;
}

/// Prices until it has new patterns for the master, raising the bound on the way. False means stop.
bool Relaxation::extend(const Goal& goal, bool smooth, std::int64_t& bin_work, Result& result) {
  const Prices prices = master_.prices();
  const double loss = acceptable_loss(goal, result.cost);
  const auto settled = [&] {
    return rounded(result.bound) >= goal.to_beat || result.cost - dollars(result.bound.picos) <= loss;
  };
  double pull = smooth && result.bound.picos > 0 ? smoothing : 0;
  while (!settled()) {
    auto round = pricing_.run(master_, blend(result.bound.duals, prices, pull), loss / 2, bin_work);
    if (round.bound.picos > result.bound.picos) result.bound = std::move(round.bound);
    if (settled() || budget_.exhausted()) break;
    std::erase_if(round.patterns,
                  [&](const Pattern& one) { return gain_of(packing_, master_, prices, one) <= 0; });
    if (master_.add(round.patterns) > 0) return true;
    if (pull > 0) {
      pull = 0;
    } else if (!round.finished && bin_work < goal.bin_work) {
      bin_work = std::min(8 * bin_work, goal.bin_work);
    } else {
      break;
    }
  }
  return false;
}

}  // namespace poolwright
