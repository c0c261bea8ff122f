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
#include <cmath>
#include <cstdio>
#include <cstdlib>

namespace poolwright {
double knob(const char* name, double fallback) {
  const char* v = std::getenv(name);
  return v ? std::atof(v) : fallback;
}
namespace {

const auto first_steps = (std::int64_t)knob("FSTEPS", 20000);

Prices blend(const Duals& centre, Prices prices, double pull) {
  const auto pull_towards = [pull](const std::vector<std::int64_t>& nanos, std::vector<double>& dollars) {
    for (std::size_t k = 0; k < nanos.size(); ++k) {
      dollars[k] = pull * static_cast<double>(nanos[k]) / 1e9 + (1 - pull) * dollars[k];
    }
  };
  pull_towards(centre.items, prices.items);
  pull_towards(centre.limits, prices.limits);
  pull_towards(centre.branches, prices.branches);
  return prices;
}

}  // namespace

void Relaxation::seed(const Fleet& fleet) {
  std::vector<Pattern> patterns;
  for (const auto& [pattern, count] : fleet) patterns.push_back(pattern);
  master_.add(patterns);
}

Relaxation::Result Relaxation::solve(const Remainder& remainder, std::span<const Branch> path,
                                     const Goal& goal) {
  static const double smoothing = knob("SMOOTH", 0.7);
  static const bool trace = knob("TRACE", 0) > 1;
  master_.restrict_to(remainder, path);
  Result result;
  const auto settled = [&] {
    const double bound = static_cast<double>(result.bound.nanos) / 1e9;
    return result.bound.nanos > goal.cutoff || result.cost - bound <= goal.tolerance * result.cost + 1e-7;
  };

  std::int64_t steps = std::min(first_steps, goal.steps);
  for (int rounds = 0; master_.solve(); ++rounds) {
    result.cost = master_.cost();
    const Prices prices = master_.prices();
    double pull = rounds < 4 || result.bound.nanos == 0 ? 0 : smoothing;
    bool improvable = false;
    while (!settled()) {
      auto round = pricing_.run(master_, blend(result.bound.duals, prices, pull), goal.tolerance / 2, steps);
      if (trace)
        std::fprintf(stderr,
                     "r%d cost %.4f bound %.4f best %.4f pull %.2f steps %ld pats %zu fin %d work %ld\n",
                     rounds, result.cost, (double)round.bound.nanos / 1e9, (double)result.bound.nanos / 1e9,
                     pull, steps, round.patterns.size(), round.finished, budget_.spent());
      if (round.bound.nanos > result.bound.nanos) result.bound = std::move(round.bound);
      if (settled() || budget_.exhausted()) break;
      std::erase_if(round.patterns,
                    [&](const Pattern& one) { return gain_of(packing_, master_, prices, one) <= 0; });
      improvable = master_.add(round.patterns) > 0;
      if (improvable) break;
      if (pull > 0) {
        pull = 0;
      } else if (!round.finished && steps < goal.steps) {
        steps = std::min(8 * steps, goal.steps);
      } else {
        break;
      }
    }
    if (!improvable) {
      result.feasible = master_.feasible();
      result.mix = master_.mix();
      break;
    }
  }
  return result;
}

}  // namespace poolwright
