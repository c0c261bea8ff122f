// Large-neighbourhood search. A dive loses most in its last few nodes, where the pods left over suit no bin.
// Freeing those together with some well-filled ones makes a problem small enough to solve almost exactly.
#include "plan/improve.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <random>

#include "plan/dive.hpp"
#include "plan/subproblem.hpp"

namespace poolwright {
namespace {

/// Neighbourhoods solved side by side. It is fixed, so that the result does not depend on the threads.
constexpr std::size_t batch_size = 4;
constexpr int patience = 30;  ///< Batches in a row with no saving.
constexpr std::size_t fewest_nodes = 4;
constexpr std::size_t most_nodes = 13;
constexpr std::int64_t neighbourhood_work = 4'000'000;

/// The standard fixes this engine's output but not its distributions', so draws are made by hand.
using Engine = std::mt19937_64;
double uniform(Engine& random) { return static_cast<double>((random() >> 11U) + 1) * 0x1p-53; }

/// What a node costs beyond what its pods are worth, in pico-dollars. Over a fleet this sums to the gap.
double waste_of(const Packing& packing, const Duals& duals, const Pattern& pattern) {
  auto waste = static_cast<double>(packing.bins[pattern.bin].price * picos_per_micro);
  for (const Use& use : uses_of(packing, pattern)) {
    if (use.limit < duals.limits.size())
      waste += static_cast<double>(duals.limits[use.limit]) * share_of(packing, use);
  }
  for (const auto& [item, count] : pattern.entries) {
    if (item < duals.items.size())
      waste -= static_cast<double>(duals.items[item]) * static_cast<double>(count);
  }
  return std::max(waste, 0.0);
}

/// Draws `size` nodes: half in proportion to their waste, the rest evenly among the patterns.
Fleet draw_nodes(const Packing& packing, const Duals& duals, const Fleet& fleet, std::size_t size,
                 Engine& random) {
  struct Lot {
    const Pattern* pattern;
    std::int64_t left;
    double waste;
  };
  std::vector<Lot> lots;
  for (const auto& [pattern, count] : fleet)
    lots.push_back({&pattern, count, waste_of(packing, duals, pattern) + 1});
  Fleet drawn;
  for (std::size_t n = 0; n < size && !lots.empty(); ++n) {
    const auto weight = [&](const Lot& lot) { return 2 * n < size ? lot.waste : 1; };
    double point = 0;
    for (const Lot& lot : lots) point += weight(lot);
    point *= uniform(random);
    auto lot = lots.begin();
    for (; lot + 1 != lots.end() && point > weight(*lot); ++lot) point -= weight(*lot);
    ++drawn[*lot->pattern];
    if (--lot->left == 0) lots.erase(lot);
  }
  return drawn;
}

std::vector<std::int64_t> limit_use(const Packing& packing, const Fleet& fleet) {
  std::vector<std::int64_t> used(packing.limits.size());
  for (const auto& [pattern, count] : fleet) {
    for (const auto& [limit, amount] : uses_of(packing, pattern)) used[limit] += amount * count;
  }
  return used;
}

/// A fleet for the pods of `freed` that costs no more and leaves the rest of `whole` within the limits.
std::optional<Fleet> replan(const Packing& packing, const Fleet& whole, const Fleet& freed, Budget& budget) {
  Remainder remainder(packing);
  std::ranges::fill(remainder.demand, 0);
  for (const auto& [pattern, count] : freed) {
    for (const auto& [item, each] : pattern.entries) remainder.demand[item] += each * count;
  }
  const auto used = limit_use(packing, whole);
  const auto released = limit_use(packing, freed);
  for (std::size_t l = 0; l < used.size(); ++l) remainder.headroom[l] -= used[l] - released[l];
  const Subproblem small(packing, remainder);
  // One of equal cost is welcome too: it opens other neighbourhoods.
  const std::int64_t to_beat = cost_of(packing, freed) + cost_step(small.packing());
  const auto fleet = relax_and_dive(small.packing(), small.inward(freed), to_beat, budget);
  return fleet ? std::optional(small.outward(*fleet)) : std::nullopt;
}

/// Swaps nodes, unless an earlier swap of the same batch took some of them or the room that these need.
void swap_nodes(const Packing& packing, const Fleet& out, const Fleet& in, Fleet& fleet) {
  Fleet changed = fleet;
  for (const auto& [pattern, count] : out) {
    if (changed[pattern] < count) return;
    changed[pattern] -= count;
  }
  for (const auto& [pattern, count] : in) changed[pattern] += count;
  std::erase_if(changed, [](const auto& entry) { return entry.second == 0; });
  if (fits_in(limit_use(packing, changed), packing.limits)) {
    fleet = std::move(changed);
  }
}

}  // namespace

void improve(const Packing& packing, const Duals& duals, std::int64_t bound, double gap, Fleet& fleet,
             Budget& budget) {
  Engine random(budget.spent());  // The same input must give the same plan, and a second turn other draws.
  for (int idle = 0;
       idle < patience && !within_gap(bound, cost_of(packing, fleet), gap) && !budget.exhausted(); ++idle) {
    std::array<Fleet, batch_size> freed;
    std::array<std::optional<Fleet>, batch_size> replanned;
    std::array<std::int64_t, batch_size> work{};
    const std::size_t size = fewest_nodes + random() % (most_nodes - fewest_nodes + 1);
    for (Fleet& nodes : freed) nodes = draw_nodes(packing, duals, fleet, size, random);
    budget.workers().for_each(batch_size, [&](std::size_t k) {
      Budget own(budget.workers(), neighbourhood_work);
      replanned[k] = replan(packing, fleet, freed[k], own);
      work[k] = own.spent();
    });

    const std::int64_t before = cost_of(packing, fleet);
    std::vector<std::pair<std::int64_t, std::size_t>> changes;  // In cost, so the best saving goes first.
    for (std::size_t k = 0; k < batch_size; ++k) {
      budget.charge(work[k]);
      if (replanned[k]) changes.emplace_back(cost_of(packing, *replanned[k]) - cost_of(packing, freed[k]), k);
    }
    std::ranges::sort(changes);
    for (const auto& [change, k] : changes) swap_nodes(packing, freed[k], *replanned[k], fleet);
    if (cost_of(packing, fleet) < before) idle = -1;
  }
}

}  // namespace poolwright
