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

constexpr double small_gap = 5e-4;
constexpr double rough_gap = 2e-3;
/// Above this many items, a master with a row for each would take too long to settle.
constexpr std::size_t most_exact_rows = 400;
/// So would one with this many cells in its basis, as when each node holds one pod each of dozens of
/// services.
constexpr std::size_t most_exact_cells = 1500;
/// Above this many bins bought, rounding their counts hardly moves the bound.
constexpr std::int64_t most_bins_to_branch = 500;
/// The choice of splits grows with the square of the kinds of bin, of which each existing node may be one.
constexpr std::size_t most_kinds_to_branch = 1000;

/// The most items with a cap on each bin that share one. Patterns have about so many entries, or else few.
std::size_t capped_together(const Packing& packing) {
  std::size_t most = 0;
  for (std::size_t bin = 0; bin < packing.bins.size(); ++bin) {
    std::vector<std::int64_t> room = packing.bins[bin].room;
    std::size_t together = 0;
    for (const std::size_t item : packing.bins[bin].takes.members())
      together +=
          packing.items[item].per_bin < INT64_MAX && put(packing, bin, item, INT64_MAX, room) > 0 ? 1 : 0;
    most = std::max(most, together);
  }
  return most;
}

Cover finest_cover(const Packing& packing) {
  const std::size_t items = packing.items.size();
  if (items > most_exact_items && items * capped_together(packing) > most_exact_cells)
    return coarse_cover(packing, 8);
  return items > most_exact_rows ? coarse_cover(packing, 40) : exact_cover(packing);
}

class Search {
 public:
  Search(const Packing& packing, std::optional<Fleet> start, Aim aim, double effort, Workers& workers)
      : packing_(packing),
        effort_(effort),
        budget_(workers, 0),
        best_(std::move(start)),
        rough_(packing, coarse_cover(packing, packing.items.size() > 60 ? 4 : 1), budget_),
        fine_(packing, finest_cover(packing), budget_) {
    std::int64_t pods = 0;
    for (const Item& item : packing.items) pods += item.demand;
    gap_ = aim == Aim::near_enough && pods > most_pods_to_prove ? small_gap / effort : 0;
    if (aim == Aim::roughly) gap_ = rough_gap / effort;
  }

  Minimum run() {
    start_greedily();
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

  void start_greedily() {
    Remainder remainder(packing_);
    Fleet fleet;
    const bool whole = complete_greedily(packing_, remainder, fleet, budget_.monitor());
    if (whole && cost_of(packing_, fleet) < cost()) best_ = fleet;
    rough_.seed(best_.value_or(fleet));
    fine_.seed(best_.value_or(fleet));
  }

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
