// The order of the search, and how its work is shared out:
//   1. a greedy fleet, so that there is always an answer;
//   2. a very coarse relaxation, whose duals steady the next step;
//   3. the relaxation proper and a dive;
//   4. a narrow gap by the cheapest means, then step 3 again, as precisely as the gap now calls for;
//   5. branch and price, briefly, which settles most small inputs;
//   6. neighbourhood search and branch and price by turns, each turn longer.
// Closing the last of a gap costs far more than reaching it. So unless a proof is wanted, the steps that
// follow a narrow gap share one small allowance.
#include "plan/minimise.hpp"

#include <algorithm>
#include <array>
#include <cmath>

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
constexpr double first_improving_work = 20e6;
constexpr double first_tree_work = 10e6;
constexpr std::array<std::pair<double, double>, 2> turns{
    {{8e6, 30e6}, {42e6, 120e6}}};  ///< Improving, branching.
constexpr double polishing_work = 25e6;
constexpr std::int64_t least_to_fork = 2'000'000;  ///< Spent so far. A smaller search is not worth a copy.
constexpr double longest_pricing = 20e6;           ///< Of one bin.

constexpr double least_weighted_effort = 0.25;  ///< A small weight cuts no effort below this.
constexpr double small_gap = 5e-4;
constexpr double rough_gap = 2e-3;
constexpr double narrow_gap = 2.5e-3;
constexpr double narrow_gap_if_coarse = 1e-2;
/// Above this many items, a master with a row for each would take too long to settle.
constexpr std::size_t most_exact_rows = 400;
/// So would one with this many cells in its basis, as when each node holds dozens of different pods.
constexpr double most_exact_cells = 1500;
/// Above this many bins bought, rounding their counts hardly moves the bound.
constexpr std::int64_t most_bins_to_branch = 500;
/// The choice of splits grows with the square of the kinds of bin, of which each existing node may be one.
constexpr std::size_t most_kinds_to_branch = 1000;

double bins_in(const Mix& mix) {
  double bins = 0;
  for (const auto& [pattern, amount] : mix) bins += amount;
  return bins;
}

/// The most items with a cap on each bin that share one.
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

Cover finest_cover(const Packing& packing, const Mix& rough) {
  const std::size_t items = packing.items.size();
  if (items <= most_exact_items) return exact_cover(packing);
  // With so many items, a pattern has about as many entries as pods.
  const double pods_per_bin = real(pods_of(packing)) / std::max(bins_in(rough), 1.0);
  const double entries = std::max(static_cast<double>(capped_together(packing)), pods_per_bin);
  const auto rows = static_cast<double>(std::min(items, most_exact_rows));
  if (rows * entries > most_exact_cells) return coarse_cover(packing, 8);
  return items > most_exact_rows ? coarse_cover(packing, 24) : exact_cover(packing);
}

class Search {
 public:
  Search(const Packing& packing, std::optional<Fleet> start, Aim aim, double effort, Workers& workers,
         double weight)
      : packing_(packing),
        aim_(aim),
        effort_(std::max(effort * weight, std::min(effort, least_weighted_effort))),
        strictness_(std::max(effort, 1.0) * weight),
        budget_(workers, 0),
        best_(std::move(start)),
        rough_(packing, coarse_cover(packing, packing.items.size() > 60 ? 4 : 1), budget_) {
    if (aim == Aim::near_enough && pods_of(packing) > most_pods_to_prove) gap_ = small_gap / effort_;
    if (aim == Aim::roughly) gap_ = rough_gap / effort_;
  }

  Minimum run() {
    const Fleet first = start_greedily();
    rough_.seed(first);
    relax(rough_, rough_work, {.to_beat = cost(), .tolerance = gap_ / 2});
    const double rough_cost = root_.cost;
    Relaxation fine(packing_, finest_cover(packing_, root_.mix), budget_);
    fine.seed(first);
    fine.seed(root_.mix);
    relax_and_round(fine);

    // If the relaxation costs as much as the fleet, only the tolerance may stand in the way of a proof.
    if (gap_ > 0 && bound() < cost() && root_.cost > Money{cost() - 1}.dollars())
      relax(fine, rough_work, {.to_beat = cost(), .bin_work = scaled(longest_pricing)});

    // With many small pods to a node, the rough relaxation is nearly as strong, and far quicker.
    const bool rough_will_do = root_.cost - rough_cost < 0.3 * rounding_loss();
    Tree tree(fine, rough_will_do ? &rough_ : nullptr, root_.bound);
    const bool branching_helps = fine.cover().exact && bins_in(root_.mix) <= most_bins_to_branch &&
                                 packing_.bins.size() <= most_kinds_to_branch;
    const auto grow = [&](double work) {
      allow(work);
      if (branching_helps) tree.grow(best_, gap_);
    };
    grow(first_tree_work);
    for (const auto& [improving, branching] : turns) {
      allow(improving);
      if (best_) improve(packing_, root_.bound.duals, tree.lower_bound(), gap_, *best_, budget_);
      grow(branching);
    }

    const std::int64_t proven = std::min(tree.lower_bound(), cost());
    return {std::move(best_), proven, tree.proof(proven), root_.bound.duals.items, budget_.spent()};
  }

 private:
  [[nodiscard]] std::int64_t cost() const { return best_ ? cost_of(packing_, *best_) : INT64_MAX; }
  [[nodiscard]] std::int64_t bound() const { return rough_.rounded(root_.bound); }
  [[nodiscard]] bool within(double gap) const { return within_gap(bound(), cost(), gap); }
  /// How much more the fleet costs than the relaxation, in dollars.
  [[nodiscard]] double rounding_loss() const { return Money{cost()}.dollars() - root_.cost; }
  [[nodiscard]] std::int64_t scaled(double work) const { return static_cast<std::int64_t>(work * effort_); }

  /// Sets the budget of the next step, and returns how much that is.
  std::int64_t allow(double work) {
    if (end_ == INT64_MAX && narrow_gap_ && within(*narrow_gap_))
      end_ = budget_.spent() + scaled(polishing_work) - polished_;
    const std::int64_t allowed = std::clamp<std::int64_t>(end_ - budget_.spent(), 0, scaled(work));
    budget_.renew(allowed);
    return allowed;
  }

  /// Returns the best fleet so far, or else as much of one as it made.
  Fleet start_greedily() {
    Remainder remainder(packing_);
    Fleet fleet;
    const bool whole = complete_greedily(packing_, remainder, fleet, budget_.monitor());
    if (whole && cost_of(packing_, fleet) < cost()) best_ = fleet;
    return best_.value_or(fleet);
  }

  void relax(Relaxation& relaxation, double work, Relaxation::Goal goal) {
    goal.bin_work = std::min(goal.bin_work, std::max(allow(work) / 8, Relaxation::Goal{}.bin_work));
    root_ = relaxation.solve(Remainder(packing_), {}, goal, root_.bound);
  }

  void round(Relaxation& relaxation) {
    if (within(gap_) || allow(dive_work) == 0) return;
    if (auto fleet = dive(relaxation, root_.mix, {}, cost())) best_ = std::move(fleet);
  }

  /// No fleet could end the search without a better bound, so that is sought while a copy dives.
  void round_while_tightening(Relaxation& fine) {
    const std::int64_t work = std::min(budget_.spent() / 2, scaled(polishing_work));  // About the dive's.
    Budget diving(budget_.workers(), allow(dive_work));
    Relaxation copy(fine, diving);
    const Mix mix = root_.mix;
    const std::int64_t to_beat = cost();
    const Relaxation::Goal goal{static_cast<std::int64_t>(1e6 * root_.cost * (1 + narrow_gap)), gap_ / 2,
                                std::max(work / 8, Relaxation::Goal{}.bin_work)};
    budget_.renew(work);
    budget_.workers().for_each(2, [&](std::size_t task) {
      if (task == 1) {
        root_ = fine.solve(Remainder(packing_), {}, goal, root_.bound);
      } else if (auto fleet = dive(copy, mix, {}, to_beat)) {
        best_ = std::move(fleet);
      }
    });
    budget_.charge(diving.spent());
    polished_ = work;
    if (best_) fine.seed(*best_);
  }

  void relax_and_round(Relaxation& fine) {
    const bool exact = fine.cover().exact;
    if (aim_ != Aim::exact) narrow_gap_ = (exact ? narrow_gap : narrow_gap_if_coarse) / strictness_;
    if (within(gap_)) return;
    const std::int64_t bin_work = scaled(longest_pricing);
    relax(fine, relaxation_work, {cost(), exact ? gap_ / 2 : 0.7 * narrow_gap_.value_or(0), bin_work});
    if (gap_ > 0 && root_.cost - Money{bound()}.dollars() > gap_ * root_.cost &&
        budget_.spent() > least_to_fork) {
      round_while_tightening(fine);
    } else {
      round(fine);
    }

    const double first_cost = root_.cost;
    if (!reach_narrow_gap(fine) || within(gap_)) return;
    relax(fine, relaxation_work, {cost(), gap_ / 2, bin_work});
    if (root_.cost < first_cost && exact) round(fine);
  }

  /// Works on the side that is further off, and with no more precision than it needs. False if the relaxation
  /// is too slow even for that.
  bool reach_narrow_gap(Relaxation& fine) {
    if (!narrow_gap_ || !best_ || within(*narrow_gap_)) return true;
    if (rounding_loss() > root_.cost - Money{bound()}.dollars()) {
      allow(first_improving_work);
      improve(packing_, root_.bound.duals, bound(), *narrow_gap_, *best_, budget_);
    }
    const auto enough = static_cast<std::int64_t>(std::ceil(real(cost()) * (1 - *narrow_gap_)));
    if (within(*narrow_gap_) || Money{enough}.dollars() >= root_.cost) return true;
    relax(fine, relaxation_work, {.to_beat = enough, .bin_work = scaled(longest_pricing)});
    return within(*narrow_gap_) || !budget_.exhausted();
  }

  const Packing& packing_;
  Aim aim_;
  double effort_;
  double strictness_;  ///< Divides the narrow gap. Little effort does not widen that, as it cuts the work
                       ///< already.
  double gap_ = 0;     ///< At which the search stops.
  std::optional<double> narrow_gap_;  ///< From which only polishing is left.
  std::int64_t end_ = INT64_MAX;      ///< Of all work, once the gap is narrow.
  std::int64_t polished_ = 0;         ///< How much of the polishing was done beforehand.
  Budget budget_;
  std::optional<Fleet> best_;
  Relaxation rough_;
  Relaxation::Result root_;
};

}  // namespace

Minimum minimise(const Packing& packing, std::optional<Fleet> start, Aim aim, double effort, Workers& workers,
                 double weight) {
  return Search(packing, std::move(start), aim, effort, workers, weight).run();
}

}  // namespace poolwright
