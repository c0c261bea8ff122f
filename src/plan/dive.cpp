// Buys the whole part of each pattern in the mix or, if there is none, one of the pattern nearest to whole;
// then relaxes what is left, with fresh patterns, and goes on.
#include "plan/dive.hpp"

#include <algorithm>

#include "plan/greedy.hpp"
#include "support/wide.hpp"

namespace poolwright {
double knob(const char* name, double fallback);
namespace {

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
  std::ranges::stable_sort(mix, std::greater<>{}, &Mix::value_type::second);
  std::int64_t bought = 0;
  for (const auto& [pattern, amount] : mix) {
    const auto whole = static_cast<std::int64_t>(amount + 1e-6);
    if (whole > 0 || bought == 0)
      bought += remainder.buy(packing, pattern, std::max<std::int64_t>(whole, 1), fleet);
  }
  return bought > 0;
}

}  // namespace

std::optional<Fleet> dive(Relaxation& relaxation, Mix mix, std::span<const Branch> path,
                          std::int64_t to_beat) {
  static const double tolerance = knob("DIVETOL", 1e-3);
  const Packing& packing = relaxation.packing();
  const std::int64_t affordable = to_beat - cost_step(packing);
  Remainder remainder(packing);
  Fleet fleet;
  while (round_mix(packing, std::move(mix), remainder, fleet) && !remainder.done()) {
    if (relaxation.budget().exhausted()) break;
    const std::int64_t cutoff = saturate(Wide{affordable - cost_of(packing, fleet)} * nanos_per_micro);
    auto rest = relaxation.solve(remainder, after(path, fleet), {cutoff, tolerance, 20000});
    if (rest.bound.nanos > cutoff) return std::nullopt;
    mix = std::move(rest.mix);
  }
  if (!complete_greedily(packing, remainder, fleet, relaxation.budget().monitor())) return std::nullopt;
  if (cost_of(packing, fleet) > affordable) return std::nullopt;
  return fleet;
}

}  // namespace poolwright
