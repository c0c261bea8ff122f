// Simulated annealing over which kind each lane has, and which lane each class goes to. A class may also be
// left to its base pool, which is charged as the dearer choice that it usually is.
#include "tune/anneal.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "support/seeded_random.hpp"
#include "support/wide.hpp"
#include "tune/estimate.hpp"

namespace poolwright::tuning {
namespace {

constexpr double anneal_work = 3e7;         ///< For an effort of 1.
constexpr double moves_for_a_class = 3000;  ///< Small inputs need less.
constexpr double unsteered_markup = 1.5;
constexpr double lane_charge = 3e-4;  ///< Of the whole cost, so that no pool is made for nothing.
constexpr double first_heat = 0.15;   ///< Of a class's mean cost, as is the next.
constexpr double last_heat = 0.004;
constexpr std::size_t most_tails = 7;

class Annealer {
 public:
  Annealer(const Study& study, std::span<const std::size_t> promising, const AnnealOrder& order)
      : study_(study), promising_(promising), estimator_(study, order.alone), random_(order.seed) {
    for (const std::size_t kind : promising)
      types_of_[kind] = order.tails ? with_tails(kind) : std::vector{kind};
    for (std::size_t c = 0; c < study.classes.size(); ++c) {
      double cheapest = HUGE_VAL;
      for (const std::size_t kind : promising) {
        if (fits(c, kind)) cheapest = std::min(cheapest, study.kinds[kind].price.dollars());
      }
      const bool counts = study.classes[c].mean > 0 && cheapest < HUGE_VAL;
      stray_cost_.push_back(counts ? study.classes[c].mean * cheapest * unsteered_markup : 0);
      if (counts) movable_.push_back(c);
      scale_ += stray_cost_.back() / unsteered_markup;
    }
    state_.resize(order.most_lanes + 1);
    for (std::size_t lane = 0; lane < state_.size(); ++lane)
      state_[lane].kind = promising[lane % promising.size()];
    lane_of_.assign(study.classes.size(), strays());
    state_.back().classes = movable_;
    for (const std::size_t c : movable_) move(c, best_lane_for(c, strays()));
    reprice();
    undo_.clear();
  }

  std::vector<Lane> run(double effort, Monitor& monitor) {
    const double count = real(std::ssize(movable_));
    std::vector<Slot> best = state_;
    double cost = 0;  // Above the first state's.
    double least = 0;
    for (std::int64_t moves = 0; !movable_.empty(); ++moves) {
      const double done =
          std::max(real(estimator_.work()) / anneal_work, real(moves) / (moves_for_a_class * count)) / effort;
      if (done >= 1) break;
      if (moves % 256 == 0) monitor.poll();
      propose();
      const double change = reprice();
      if (change >
          random_.exponential() * scale_ / count * first_heat * std::pow(last_heat / first_heat, done)) {
        for (auto& [lane, slot] : undo_) {
          for (const std::size_t c : slot.classes) lane_of_[c] = lane;
          state_[lane] = std::move(slot);
        }
      } else {
        cost += change;
        if (cost < least - 1e-9) {
          least = cost;
          best = state_;
        }
      }
      undo_.clear();
    }
    return lanes_in(best);
  }

 private:
  struct Slot {
    std::size_t kind = 0;
    std::vector<std::size_t> classes{};
    double cost = 0;
  };

  [[nodiscard]] std::size_t strays() const { return state_.size() - 1; }
  [[nodiscard]] bool fits(std::size_t c, std::size_t kind) const { return study_.classes[c].fits[kind]; }
  [[nodiscard]] bool may_go(std::size_t c, std::size_t lane) const {
    return lane == strays() || fits(c, state_[lane].kind);
  }

  /// A smaller type never lets a node take more pods, so it can only lower the price.
  [[nodiscard]] std::vector<std::size_t> with_tails(std::size_t largest) const {
    const NodeKind& top = study_.kinds[largest];
    std::vector<std::size_t> kinds = {largest};
    for (const std::size_t kind : promising_) {
      const NodeKind& one = study_.kinds[kind];
      if (one.base == top.base && one.price < top.price && study_.bases[top.base].divisible &&
          kinds.size() <= most_tails &&
          one.type->hardware.accelerator.empty() == top.type->hardware.accelerator.empty() &&
          std::ranges::equal(one.room, top.room, std::less_equal()))
        kinds.push_back(kind);
    }
    std::ranges::stable_sort(kinds.begin() + 1, kinds.end(), {},
                             [&](std::size_t kind) { return study_.kinds[kind].price; });
    return kinds;
  }

  /// By the price for each pod of a node that is full of them.
  [[nodiscard]] std::size_t best_lane_for(std::size_t c, std::size_t except) const {
    std::pair best(HUGE_VAL, strays());
    for (std::size_t lane = 0; lane < strays(); ++lane) {
      if (lane == except || !may_go(c, lane)) continue;
      const NodeKind& kind = study_.kinds[state_[lane].kind];
      const double copies =
          std::clamp(real(copies_in(study_.classes[c], kind.room)), 1.0, std::ceil(study_.classes[c].mean));
      best = std::min(best, std::pair(kind.price.dollars() / copies, lane));
    }
    return best.second;
  }

  Slot& changed(std::size_t lane) {
    undo_.try_emplace(lane, state_[lane]);
    return state_[lane];
  }

  void move(std::size_t c, std::size_t to) {
    std::erase(changed(lane_of_[c]).classes, c);
    std::vector<std::size_t>& classes = changed(to).classes;
    classes.insert(std::ranges::lower_bound(classes, c), c);
    lane_of_[c] = to;
  }

  /// Its classes stay if they fit, unless it is `cleared`. Those for which it is now the best lane may join
  /// it.
  void retype(std::size_t lane, std::size_t kind, bool cleared) {
    changed(lane).kind = kind;
    for (const std::size_t c : std::vector(state_[lane].classes)) {
      if (cleared || !fits(c, kind)) move(c, best_lane_for(c, cleared ? lane : strays()));
    }
    for (const std::size_t c : movable_) {
      if (cleared && fits(c, kind) && best_lane_for(c, strays()) == lane) move(c, lane);
    }
  }

  void propose() {
    const std::size_t c = movable_[random_.below(movable_.size())];
    const std::size_t from = lane_of_[c];
    const std::size_t to = random_.below(strays());
    const std::uint64_t sort = random_.below(20);
    if (sort < 4) {
      const std::size_t kind = promising_[random_.below(promising_.size())];
      retype(to, kind, sort == 0);
      if (sort == 1 && fits(c, kind)) move(c, to);
    } else if (sort < 13 || state_[to].classes.empty()) {
      move(c, may_go(c, to) ? to : best_lane_for(c, from));
    } else if (const std::size_t other = state_[to].classes[random_.below(state_[to].classes.size())];
               may_go(c, to) && from != to) {
      move(c, to);
      move(other, may_go(other, from) ? from : best_lane_for(other, to));
    }
  }

  /// Returns by how much the cost has risen.
  double reprice() {
    double change = 0;
    for (const auto& [lane, before] : undo_) {
      Slot& slot = state_[lane];
      slot.cost = 0;
      if (lane == strays()) {
        for (const std::size_t c : slot.classes) slot.cost += stray_cost_[c];
      } else if (!slot.classes.empty()) {
        slot.cost = estimator_.cost_of(types_of_.at(slot.kind), slot.classes) + lane_charge * scale_;
      }
      change += slot.cost - before.cost;
    }
    return change;
  }

  /// Lanes of one kind pack differently if they are apart, but only pools of their own can keep them so.
  [[nodiscard]] std::vector<Lane> lanes_in(const std::vector<Slot>& state) const {
    std::vector<Lane> lanes;
    for (const Slot& slot : std::span(state).first(strays())) {
      if (slot.classes.empty()) continue;
      const auto twin = std::ranges::find(lanes, slot.kind, [](const Lane& one) { return one.kinds[0]; });
      if (twin == lanes.end() || types_of_.at(slot.kind).size() > 1) {
        lanes.push_back({.kinds = types_of_.at(slot.kind), .classes = slot.classes});
      } else {
        twin->classes.insert(twin->classes.end(), slot.classes.begin(), slot.classes.end());
        std::ranges::sort(twin->classes);
      }
    }
    return lanes;
  }

  const Study& study_;
  std::span<const std::size_t> promising_;
  Estimator estimator_;
  Random random_;
  std::map<std::size_t, std::vector<std::size_t>> types_of_;  ///< Of a lane, by its largest.
  std::vector<double> stray_cost_;                            ///< By class.
  std::vector<std::size_t> movable_;
  double scale_ = 0;         ///< Dollars an hour, with each pod alone.
  std::vector<Slot> state_;  ///< The last has the classes that are in no lane.
  std::vector<std::size_t> lane_of_;
  std::map<std::size_t, Slot> undo_;  ///< The lanes that the move in hand has changed, as they were.
};

}  // namespace

std::vector<Lane> annealed(const Study& study, std::span<const std::size_t> promising,
                           const AnnealOrder& order, Monitor& monitor) {
  // A guess at jobs that come and go is too rough to be worth as much.
  const double effort = study.options.effort * (is_steady(study.scenario) ? 1 : 0.2);
  return Annealer(study, promising, order).run(effort, monitor);
}

}  // namespace poolwright::tuning
