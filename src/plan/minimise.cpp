// The order of the search, and how its work is shared out:
//   1. a greedy fleet, so that there is always an answer;
//   2. a very coarse relaxation, whose duals steady the next step;
//   3. the relaxation proper and a dive, then both again as precisely as the gap now calls for;
//   4. branch and price, briefly, which settles most small inputs;
//   5. neighbourhood search, then branch and price for longer.
#include "plan/minimise.hpp"

#include <algorithm>

#include "plan/dive.hpp"
#include "plan/greedy.hpp"
#include "plan/improve.hpp"
#include "plan/tree.hpp"

namespace poolwright {
namespace {

// The most work for each step at effort 1. One core does 100 to 150 million units a second.
constexpr double rough_work = 50e6;
constexpr double relaxation_work = 200e6;
constexpr double dive_work = 200e6;
constexpr double first_tree_work = 10e6;
constexpr double improvement_work = 50e6;
constexpr double second_tree_work = 150e6;
constexpr double longest_pricing = 20e6;  ///< Of one bin.

/// Up to this many pods, the search aims to prove the optimum. Above it, it stops at a small gap.
constexpr std::int64_t most_pods_to_prove = 150;
constexpr double small_gap = 5e-4;
/// Above this many items, a master with a row for each would take too long to settle.
constexpr std::size_t most_exact_rows = 400;
/// So would one whose basis has this many cells, as it does when each node holds dozens of different items.
constexpr std::size_t most_exact_cells = 1500;
/// Above this many bins bought, rounding their counts hardly moves the bound.
constexpr std::int64_t most_bins_to_branch = 500;
/// The choice of splits grows with the square of the kinds of bin, of which each existing node may be one.
constexpr std::size_t most_kinds_to_branch = 1000;

/// The greedy fleet, if it is whole and the cheaper; else `start`, or failing that as much as greed placed.
Fleet first_fleet(const Packing& packing, std::optional<Fleet>& start, Monitor& monitor) {
  Remainder remainder(packing);
  Fleet fleet;
  const bool whole = complete_greedily(packing, remainder, fleet, monitor);
  if (whole && (!start || cost_of(packing, fleet) < cost_of(packing, *start))) start = fleet;
  return start.value_or(fleet);
}

Cover finest_cover(const Packing& packing, const Fleet& typical) {
  std::size_t entries = 0;
  for (const auto& [pattern, count] : typical) entries += pattern.entries.size();
  if (packing.items.size() > most_exact_items &&
      packing.items.size() * entries > most_exact_cells * typical.size())
    return coarse_cover(packing, 8);
  return packing.items.size() > most_exact_rows ? coarse_cover(packing, 40) : exact_cover(packing);
}

class Search {
 public:
  Search(const Packing& packing, std::optional<Fleet> start, Aim aim, double effort, Workers& workers)
      : packing_(packing),
        effort_(effort),
        budget_(workers, 0),
        best_(std::move(start)),
        first_(first_fleet(packing, best_, workers.monitor())),
        rough_(packing, coarse_cover(packing, packing.items.size() > 60 ? 4 : 1), budget_),
        fine_(packing, finest_cover(packing, first_), budget_) {
    std::int64_t pods = 0;
    for (const Item& item : packing.items) pods += item.demand;
    gap_ = aim == Aim::near_enough && pods > most_pods_to_prove ? small_gap / effort : 0;
  }

  Minimum run() {
    rough_.seed(first_);
    fine_.seed(first_);
    relax(rough_, rough_work, Relaxation::Goal{}.bin_work);
    const double rough_cost = root_.cost;
    fine_.seed(root_.mix);
    for (int pass = 0; pass < 2 && !done(fine_.rounded(root_.bound)); ++pass) {
      const double before = root_.cost;
      relax(fine_, relaxation_work, scaled(longest_pricing));
      if (pass == 0 || (root_.cost < before && fine_.cover().exact)) round();
    }

    // If the relaxation costs as much as the fleet, only the tolerance may stand in the way of a proof.
    if (gap_ > 0 && fine_.rounded(root_.bound) < cost() && root_.cost > Money{cost() - 1}.dollars()) {
      allow(rough_work);
      root_ = fine_.solve(Remainder(packing_), {}, {.to_beat = cost(), .bin_work = scaled(longest_pricing)},
                          root_.bound);
    }

    // With many small pods to a node, the rough relaxation is nearly as strong, and far quicker.
    const bool rough_will_do = root_.cost - rough_cost < 0.3 * (Money{cost()}.dollars() - root_.cost);
    Tree tree(fine_, rough_will_do ? &rough_ : nullptr, root_.bound);
    grow(tree, first_tree_work);
    allow(improvement_work);
    if (best_) improve(packing_, root_.bound.duals, tree.lower_bound(), gap_, *best_, budget_);
    grow(tree, second_tree_work);

    const std::int64_t bound = std::min(tree.lower_bound(), cost());
    return {std::move(best_), bound, tree.proof(bound), root_.bound.duals.items, budget_.spent()};
  }

 private:
  [[nodiscard]] std::int64_t cost() const { return best_ ? cost_of(packing_, *best_) : INT64_MAX; }
  [[nodiscard]] bool done(std::int64_t bound) const { return within_gap(bound, cost(), gap_); }
  [[nodiscard]] std::int64_t scaled(double work) const { return static_cast<std::int64_t>(work * effort_); }
  void allow(double work) { budget_.renew(scaled(work)); }

  void relax(Relaxation& relaxation, double work, std::int64_t bin_work) {
    allow(work);
    const Relaxation::Goal goal{.to_beat = cost(), .tolerance = gap_ / 2, .bin_work = bin_work};
    root_ = relaxation.solve(Remainder(packing_), {}, goal, root_.bound);
  }

  void round() {
    if (done(fine_.rounded(root_.bound))) return;
    allow(dive_work);
    if (auto fleet = dive(fine_, root_.mix, {}, cost())) best_ = std::move(fleet);
  }

  void grow(Tree& tree, double work) {
    double bins = 0;
    for (const auto& [pattern, amount] : root_.mix) bins += amount;
    allow(work);
    if (fine_.cover().exact && bins <= most_bins_to_branch && packing_.bins.size() <= most_kinds_to_branch)
      tree.grow(best_, gap_);
  }

  const Packing& packing_;
  double effort_;
  double gap_ = 0;
  Budget budget_;
  std::optional<Fleet> best_;
  Fleet first_;
  Relaxation rough_;
  Relaxation fine_;
  Relaxation::Result root_;
};

}  // namespace

Minimum minimise(const Packing& packing, std::optional<Fleet> start, Aim aim, double effort,
                 Workers& workers) {
  return Search(packing, std::move(start), aim, effort, workers).run();
}

}  // namespace poolwright
