#include "tune/search.hpp"

#include <algorithm>
#include <set>

#include "support/wide.hpp"
#include "tune/layout.hpp"

namespace poolwright::tuning {
namespace {

constexpr double designs_to_try = 200;  ///< For an effort of 1.
// What each part of a design must save, as a share of the cost.
constexpr double setting_handicap = 1e-3;
constexpr double lane_handicap = 3e-4;
constexpr double narrowing_handicap = 5e-3;  ///< A pod of a new shape may then fit no pool.
constexpr double steering_handicap = 2e-2;   ///< Of jobs, since every future job must then select its pool.
constexpr std::size_t new_kinds_to_try = 6;

/// Runs from the start each time, and does nothing more once it meets a design whose outcome is not known.
class Search {
 public:
  Search(const Study& study, std::span<const Knob> knobs, const Starts& starts, const Outcomes& known)
      : study_(study), knobs_(knobs), starts_(starts), known_(known) {}

  SearchStep run() {
    if (!known_.contains({})) return {{Design()}, {}};
    judge_.emplace(study_, study_.training, known_.at({}));
    const std::int64_t budget = search_budget(study_);
    const bool steady = is_steady(study_.scenario);
    Design thrifty;
    for (const Knob& knob : knobs_) {
      if (knob.thrifty) thrifty.settings[knob.key] = knob.values[0];
    }
    allowance_ = budget * 3 / 5;
    Design best = descend(best_of(thrifty, with_starts({Design(), thrifty}, steady), true));
    if (!steady) {  // Pools that need no steering are found first, as steering has to beat them.
      allowance_ = budget * 9 / 10;
      std::vector<Design> steered = with_starts({thrifty, {.settings = best.settings}}, true);
      std::erase_if(steered, [](const Design& design) { return !design.steered; });
      if (!steered.empty()) best = best_of(best, {descend(best_of(steered[0], steered))});
    }
    allowance_ = budget;
    while (improve(best, simpler(best))) continue;
    return {std::move(wanted_), std::move(best)};
  }

 private:
  /// Each start with each of the settings, those that steer only if `steered`.
  [[nodiscard]] std::vector<Design> with_starts(const std::vector<Design>& plain, bool steered) const {
    std::vector<Design> designs = plain;
    for (Design start : starts_.designs) {
      for (const Design& settings : start.steered && !steered ? std::vector<Design>() : plain) {
        start.settings = settings.settings;
        for (const bool narrowed : {false, true}) {
          start.narrowed = narrowed;
          if (!is_distinct(start)) continue;
          designs.push_back(start);
          if (Design bought = committed(start); bought != start) designs.push_back(std::move(bought));
        }
      }
    }
    return designs;
  }

  [[nodiscard]] bool may_commit(const Lane& lane) const {
    return study_.options.commit_discount > 0 && !study_.base_of(lane.kinds[0]).has_spot;
  }

  /// A lane may save nothing until its nodes are reserved.
  [[nodiscard]] Design committed(Design design) const {
    for (Lane& lane : design.lanes) lane.reserved = may_commit(lane) ? lane.usual_nodes : 0;
    return design;
  }

  /// Whether it is valid, and `narrowed` only if that changes something.
  [[nodiscard]] bool is_distinct(const Design& design) const {
    const std::optional<Layout> layout = layout_of(study_, design);
    const auto is_narrower = [](const BasePool& pool) { return pool.removed || !pool.only_types.empty(); };
    return layout && (!design.narrowed ||
                      (!study_.scenario.pools.empty() && std::ranges::any_of(layout->bases, is_narrower)));
  }

  Design best_of(Design best, const std::vector<Design>& others, bool may_be_current = false) {
    if (!wanted_.empty()) return best;
    std::vector<const Design*> entered;
    for (const Design* design = &best; const Design& other : others) {
      if (entered.empty() && is_distinct(*design)) entered.push_back(design);
      if (is_distinct(other) && (tried_.contains(other) || std::ssize(tried_) < allowance_)) {
        entered.push_back(&other);
        tried_.insert(other);
      }
    }
    // With no pools at all, any that do the work are better than none.
    const auto has_no_pool = [&](const Design* design) {
      return study_.scenario.pools.empty() && design->lanes.empty();
    };
    if (may_be_current && !std::ranges::all_of(entered, has_no_pool)) std::erase_if(entered, has_no_pool);
    for (const Design* design : entered) {
      if (!known_.contains(*design) && std::ranges::count(wanted_, *design) == 0) wanted_.push_back(*design);
    }
    if (!wanted_.empty() || entered.empty()) return best;
    return *std::ranges::min(entered, {},
                             [&](const Design* design) { return judge_->rank(*design, known_.at(*design)); });
  }

  bool improve(Design& design, const std::vector<Design>& others) {
    Design best = best_of(design, others);
    std::swap(design, best);
    return design != best;
  }

  Design descend(Design design) {
    for (bool moved = true; moved;) {
      moved = false;
      for (const Knob& knob : knobs_) moved = improve(design, turned(design, knob)) || moved;
      moved = improve(design, bought_otherwise(design)) || moved;
      moved = improve(design, with_other_lanes(design)) || moved;
    }
    return design;
  }

  static std::vector<Design> turned(const Design& design, const Knob& knob) {
    std::vector<Design> others(knob.values.size() + 1, design);
    others[0].settings.erase(knob.key);
    for (std::size_t k = 0; k < knob.values.size(); ++k) others[k + 1].settings[knob.key] = knob.values[k];
    return others;
  }

  /// Each lane on other terms: spot or not, with a minimum, or with a commitment.
  [[nodiscard]] std::vector<Design> bought_otherwise(const Design& design) const {
    std::vector<Design> others;
    for (std::size_t k = 0; k < design.lanes.size(); ++k) {
      const Lane& lane = design.lanes[k];
      const Base& base = study_.base_of(lane.kinds[0]);
      const auto changed = [&]() -> Lane& { return others.emplace_back(design).lanes[k]; };
      const bool may_spot = base.has_spot || study_.reading.spot == Spot::allowed;
      if (lane.own_pool && may_spot && base.pool.kind != PoolKind::self_managed_group) {
        for (const Purchasing terms : {Purchasing::on_demand, Purchasing::spot}) changed().purchasing = terms;
      }
      if (lane.own_pool && is_group(base.form) && !judge_wait_met(design)) ++changed().min_nodes;
      if (!may_commit(lane)) continue;
      const std::int64_t step = std::max<std::int64_t>(lane.usual_nodes / 4, 1);
      for (const std::int64_t count : {lane.usual_nodes, lane.reserved + step, lane.reserved - step})
        changed().reserved = std::max<std::int64_t>(count, 0);
    }
    return others;
  }

  /// Whether a shorter wait would not help.
  [[nodiscard]] bool judge_wait_met(const Design& design) const {
    return !study_.options.budget_per_month &&
           (!known_.contains(design) || judge_->allows(known_.at(design)));
  }

  /// A lane less, or one more. Pods that were steered to a lane that goes are left to choose.
  [[nodiscard]] std::vector<Design> with_other_lanes(const Design& design) const {
    std::vector<Design> others = without_a_lane(design);
    if (design.steered || is_steady(study_.scenario)) return others;
    std::size_t added = 0;
    for (const std::size_t kind : starts_.promising) {
      const auto is_it = [&](const Lane& lane) { return lane.kinds[0] == kind; };
      if (std::ranges::any_of(design.lanes, is_it)) continue;
      Design more = design;
      more.lanes.push_back({{kind}, study_.base_of(kind).divisible && !study_.kinds[kind].is_base});
      deal_by_price(study_, more);
      if (std::ranges::find_if(more.lanes, is_it)->classes.empty() || !is_distinct(more)) continue;
      others.push_back(std::move(more));
      if (++added == new_kinds_to_try) break;
    }
    return others;
  }

  [[nodiscard]] std::vector<Design> without_a_lane(const Design& design) const {
    std::vector<Design> others;
    for (std::ptrdiff_t k = 0; k < std::ssize(design.lanes); ++k) {
      Design fewer = design;
      fewer.lanes.erase(fewer.lanes.begin() + k);
      if (!fewer.steered) deal_by_price(study_, fewer);
      if (fewer.lanes.empty()) fewer.steered = fewer.narrowed = false;
      if (!fewer.lanes.empty() || !study_.scenario.pools.empty()) others.push_back(std::move(fewer));
    }
    return others;
  }

  [[nodiscard]] static std::vector<Design> simpler(const Design& design) {
    std::vector<Design> others;
    for (const auto& [key, value] : design.settings) others.emplace_back(design).settings.erase(key);
    if (design.narrowed) others.emplace_back(design).narrowed = false;
    if (design.steered) others.emplace_back(design).steered = false;
    return others;
  }

  const Study& study_;
  std::span<const Knob> knobs_;
  const Starts& starts_;
  const Outcomes& known_;
  std::optional<Judge> judge_;
  std::set<Design> tried_;
  std::int64_t allowance_ = 0;  ///< For `tried_`, by the end of the stage in hand.
  std::vector<Design> wanted_;
};

}  // namespace

Judge::Judge(const Study& study, const Period& period, const Outcome& current)
    : study_(study),
      current_(current),
      most_wait_(study.options.max_wait_seconds.value_or(study.options.budget_per_month ? INT64_MAX
                                                                                        : current.wait)) {
  if (const auto budget = study.options.budget_per_month)
    most_dollars_ = budget->dollars() / study.monthly({1'000'000}, period);
}

bool Judge::allows(const Outcome& outcome) const {
  return keeps_work(outcome, current_) && outcome.dropped <= current_.dropped && outcome.wait <= most_wait_ &&
         outcome.cost.dollars() <= most_dollars_;
}

std::array<double, 5> Judge::rank(const Design& design, const Outcome& outcome) const {
  const double steering = study_.scenario.jobs.empty() ? setting_handicap : steering_handicap;
  const double handicap =
      1 + setting_handicap * real(std::ssize(design.settings)) +
      (study_.bases[0].form == Form::absent ? 0 : lane_handicap) * real(std::ssize(design.lanes)) +
      (design.narrowed ? narrowing_handicap : 0) + (design.steered ? steering : 0);
  const double dollars = outcome.cost.dollars();
  const double over = real(std::max<std::int64_t>(outcome.wait - most_wait_, 0)) +
                      real(std::max<std::int64_t>(outcome.dropped - current_.dropped, 0));
  const auto share = [&](std::size_t part) {
    return outcome.parts.at(part).dollars() / std::max(current_.parts.at(part), Money{1}).dollars();
  };
  const std::int64_t undone = outcome.undone + (keeps_work(outcome, current_) ? 0 : current_.undone + 1);
  return {real(undone), over, std::max(dollars - most_dollars_, 0.0),
          study_.options.budget_per_month ? real(outcome.wait) : 0, (share(0) + share(1)) * handicap};
}

std::int64_t search_budget(const Study& study) { return std::llround(designs_to_try * study.options.effort); }

SearchStep search(const Study& study, std::span<const Knob> knobs, const Starts& starts,
                  const Outcomes& known) {
  return Search(study, knobs, starts, known).run();
}

}  // namespace poolwright::tuning
