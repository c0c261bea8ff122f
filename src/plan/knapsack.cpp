// A bounded knapsack in several dimensions, by depth-first search.
//
// Resource prices from the linear relaxation split an item's value into what its resources are worth and a
// surplus. What the items from some point on can add is then at most their positive surpluses plus the worth
// of the room that they can reach: with k slots left, no more than k times the largest of them. Near the
// optimum of column generation, values are close to linear in size and that reach does most of the pruning,
// so the exact search takes items largest first. A short search in order of value for size runs before it,
// because that finds good fillings sooner.
#include "plan/knapsack.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <numeric>

#include "plan/fleet.hpp"
#include "plan/resource_prices.hpp"
#include "support/wide.hpp"

namespace poolwright {
namespace {

constexpr double unbounded = std::numeric_limits<double>::infinity();

/// Items worth taking, in the order of search.
struct Stock {
  std::size_t dimensions = 0;
  std::vector<std::size_t> items;
  std::vector<double> values;
  std::vector<double> copies;
  std::vector<double> sizes;

  [[nodiscard]] const double* size(std::size_t i) const { return sizes.data() + i * dimensions; }

  void reserve(std::size_t count) {
    items.reserve(count);
    values.reserve(count);
    copies.reserve(count);
    sizes.reserve(count * dimensions);
  }

  void add(std::size_t item, double value, double most, const double* size) {
    items.push_back(item);
    values.push_back(value);
    copies.push_back(most);
    sizes.insert(sizes.end(), size, size + dimensions);
  }

  [[nodiscard]] double worth(std::size_t i, std::span<const double> prices) const {
    return std::inner_product(prices.begin(), prices.end(), size(i), 0.0);
  }

  /// The bound that `prices` give on any filling of `room`.
  [[nodiscard]] double ceiling(std::span<const double> room, std::span<const double> prices) const {
    double total = std::inner_product(room.begin(), room.end(), prices.begin(), 0.0);
    for (std::size_t i = 0; i < items.size(); ++i) total += copies[i] * std::max(0.0, values[i] - worth(i, prices));
    return total;
  }

  /// The items with a finite key, by rising key.
  template <class Key>
  [[nodiscard]] Stock sorted(const Key& key) const {
    std::vector<std::pair<double, std::size_t>> order;
    order.reserve(items.size());
    for (std::size_t i = 0; i < items.size(); ++i) {
      if (const double rank = key(i); rank < unbounded) order.emplace_back(rank, i);
    }
    std::ranges::sort(order);
    Stock result{.dimensions = dimensions};
    result.reserve(order.size());
    for (const auto& [rank, i] : order) result.add(items[i], values[i], copies[i], size(i));
    return result;
  }
};

/// The most items that fit together.
double slots_of(const Stock& stock, std::span<const double> room) {
  double slots = std::accumulate(stock.copies.begin(), stock.copies.end(), 0.0);
  for (std::size_t r = 0; r < room.size(); ++r) {
    double least = unbounded;
    for (std::size_t i = 0; i < stock.items.size(); ++i) least = std::min(least, stock.size(i)[r]);
    if (least > 0) slots = std::min(slots, std::floor(room[r] / least));
  }
  return slots;
}

/// Drops each item for which a full bin of others is at hand that are no larger and worth no less.
Stock undominated(const Stock& stock, double slots, std::int64_t& work) {
  const Stock by_value = stock.sorted([&](std::size_t i) { return -stock.values[i]; });
  Stock kept{.dimensions = stock.dimensions};
  kept.reserve(stock.items.size());
  for (std::size_t i = 0; i < by_value.items.size(); ++i) {
    const double* const size = by_value.size(i);
    double better = 0;
    for (std::size_t j = kept.items.size(); j-- > 0 && better < slots; ++work) {
      if (std::equal(size, size + stock.dimensions, kept.size(j), std::greater_equal<>{})) better += kept.copies[j];
    }
    if (better < slots) {
      kept.add(by_value.items[i], by_value.values[i], std::min(by_value.copies[i], slots - better), size);
    }
  }
  return kept;
}

class Search {
 public:
  Search(const Stock& stock, std::span<const double> room, std::span<const double> prices, Monitor& monitor)
      : stock_(stock), prices_(prices), monitor_(monitor), dimensions_(room.size()), count_(stock.items.size()),
        tails_(count_), extents_(count_ * dimensions_), rooms_((count_ + 1) * dimensions_) {
    std::ranges::copy(room, rooms_.begin());
    Tail tail;
    std::vector<Extent> extents(dimensions_);
    for (std::size_t i = count_; i-- > 0;) {
      const double worth = stock.worth(i, prices);
      for (std::size_t k = 0; k < scales.size(); ++k) {
        tail.surplus[k] += stock.copies[i] * std::max(0.0, stock.values[i] - scales[k] * worth);
      }
      tail.copies += stock.copies[i];
      tail.best_value = std::max(tail.best_value, stock.values[i]);
      tail.best_surplus = std::max(tail.best_surplus, stock.values[i] - worth);
      tails_[i] = tail;
      for (std::size_t r = 0; r < dimensions_; ++r) {
        const double size = stock.size(i)[r];
        // A little high, so that rounding never loses a slot.
        extents[r].per_least = std::max(extents[r].per_least, size > 0 ? (1 + 1e-12) / size : unbounded);
        extents[r].largest = std::max(extents[r].largest, size);
        extents_[i * dimensions_ + r] = extents[r];
      }
    }
  }

  /// Seeks fillings worth over `best`, which it raises, and explores only where one over `floor` may be.
  /// Returns whether it finished.
  bool run(double& best, double floor, std::int64_t steps, Knapsack::Answer& answer) {
    best_ = best;
    floor_ = std::max(floor, best);
    steps_left_ = steps;
    found_ = &answer.patterns;
    extend(0, 0);
    best = best_;
    answer.work += steps - steps_left_ + 4 * static_cast<std::int64_t>(count_);
    return steps_left_ > 0;
  }

 private:
  /// Multiples of the resource prices at which to bound. Deep in the search, other than 1 may be best.
  static constexpr std::array<double, 4> scales = {1, 0, 0.9, 1.1};

  /// Of the items from one onwards.
  struct Tail {
    std::array<double, scales.size()> surplus{};
    double copies = 0;
    double best_value = 0;
    double best_surplus = 0;
  };
  struct Extent {
    double per_least = 0;  ///< The reciprocal of the smallest size.
    double largest = 0;
  };

  /// The most that items from `first` on can add in `room`.
  [[nodiscard]] double potential(std::size_t first, const double* room) const {
    const Tail& tail = tails_[first];
    const Extent* const extents = extents_.data() + first * dimensions_;
    double slots = tail.copies;
    for (std::size_t r = 0; r < dimensions_; ++r) {
      if (extents[r].per_least < unbounded) slots = std::min(slots, room[r] * extents[r].per_least);
    }
    slots = static_cast<double>(static_cast<std::int64_t>(slots));
    double reach = 0;
    for (std::size_t r = 0; r < dimensions_; ++r) reach += prices_[r] * std::min(room[r], slots * extents[r].largest);
    double most = std::min(slots * tail.best_value, reach + slots * tail.best_surplus);
    for (std::size_t k = 0; k < scales.size(); ++k) most = std::min(most, tail.surplus[k] + scales[k] * reach);
    return most;
  }

  void extend(std::size_t first, double value) {
    const double* const room = rooms_.data() + taken_.size() * dimensions_;
    double* const left = rooms_.data() + (taken_.size() + 1) * dimensions_;
    for (std::size_t i = first; i < count_ && steps_left_ > 0; ++i) {
      if ((--steps_left_ & 0xFFFF) == 0 && (monitor_.stopping() || monitor_.out_of_time())) steps_left_ = 0;
      const double* const size = stock_.size(i);
      if (!std::equal(size, size + dimensions_, room, std::less_equal<>{})) continue;
      if (value + potential(i, room) <= floor_) return;
      double copies = stock_.copies[i];
      for (std::size_t r = 0; r < dimensions_; ++r) {
        if (copies * size[r] > room[r]) copies = static_cast<double>(static_cast<std::int64_t>(room[r] / size[r]));
      }
      for (auto count = static_cast<std::int64_t>(copies); count > 0 && steps_left_ > 0; --count) {
        const auto times = static_cast<double>(count);
        for (std::size_t r = 0; r < dimensions_; ++r) left[r] = room[r] - times * size[r];
        const double total = value + times * stock_.values[i];
        const bool promising = i + 1 < count_ && total + potential(i + 1, left) > floor_;
        if (count > 1) --steps_left_;
        if (!promising && total <= best_) continue;
        taken_.push_back({stock_.items[i], count});
        if (promising) extend(i + 1, total);
        if (total > best_) record(total);
        taken_.pop_back();
      }
    }
  }

  void record(double value) {
    best_ = value;
    floor_ = std::max(floor_, value * (1 + 1e-13));
    found_->push_back({.entries = taken_});
  }

  const Stock& stock_;
  std::span<const double> prices_;
  Monitor& monitor_;
  std::size_t dimensions_;
  std::size_t count_;
  std::vector<Tail> tails_;
  std::vector<Extent> extents_;
  std::vector<double> rooms_;  ///< What is left at each depth.
  std::vector<Pattern::Entry> taken_;
  std::vector<Pattern>* found_ = nullptr;
  double best_ = 0;
  double floor_ = 0;
  std::int64_t steps_left_ = 0;
};

}  // namespace

Knapsack::Knapsack(const Packing& packing, std::size_t bin) : bin_(bin), items_(packing.bins[bin].takes.members()) {
  const std::vector<std::int64_t>& room = packing.bins[bin].room;
  std::vector<Wide> totals(room.size());
  for (const std::size_t index : items_) {
    const Item& item = packing.items[index];
    copies_.push_back(copies_fitting(item, room, item.demand));
    for (std::size_t r = 0; r < room.size(); ++r) totals[r] += Wide{item.size[r]} * copies_.back();
  }
  std::vector<std::size_t> scarce;
  for (std::size_t r = 0; r < room.size(); ++r) {
    if (totals[r] <= room[r]) continue;
    scarce.push_back(r);
    room_.push_back(static_cast<double>(room[r]));
  }
  for (const std::size_t index : items_) {
    for (const std::size_t r : scarce) sizes_.push_back(static_cast<double>(packing.items[index].size[r]));
  }
  prices_.resize(room_.size());
}

Knapsack::Answer Knapsack::solve(const Query& query, Monitor& monitor) {
  Answer answer{.work = std::ssize(items_) + 10};
  Stock stock{.dimensions = room_.size()};
  stock.reserve(items_.size());
  for (std::size_t k = 0; k < items_.size(); ++k) {
    const std::size_t item = items_[k];
    const auto copies = static_cast<double>(std::min(copies_[k], query.demand[item]));
    if (copies > 0 && query.values[item] > 0) {
      stock.add(item, query.values[item], copies, sizes_.data() + k * room_.size());
    }
  }
  if (stock.items.empty()) return answer;

  // Most bins are plainly not worth their price, and the last query's resource prices show it.
  answer.ceiling = stock.ceiling(room_, prices_);
  if (answer.ceiling <= query.wanted) return answer;

  const double slots = slots_of(stock, room_);
  answer.ceiling = std::min(answer.ceiling, slots * std::ranges::max(stock.values));
  if (answer.ceiling <= query.wanted) return answer;

  answer.work += 8 * std::ssize(stock.items);
  prices_ = resource_prices(room_, stock.sizes, stock.values, stock.copies);
  const double relaxed = stock.ceiling(room_, prices_);
  answer.ceiling = std::min(answer.ceiling, relaxed);
  if (answer.ceiling <= query.wanted) return answer;

  // An item that falls short of its resources' worth by more than there is to spare is in no wanted filling.
  const auto surplus = [&](std::size_t i) { return stock.values[i] - stock.worth(i, prices_); };
  stock = stock.sorted([&](std::size_t i) { return relaxed + surplus(i) > query.wanted ? 0 : unbounded; });
  if (slots <= 16) stock = undominated(stock, slots, answer.work);

  double best = query.wanted;
  const double floor = query.wanted + query.tolerance;
  const Stock by_yield = stock.sorted([&](std::size_t i) { return stock.worth(i, prices_) / stock.values[i]; });
  const std::int64_t short_search = std::min(query.steps, 500 + 20 * std::ssize(stock.items));
  answer.finished = Search(by_yield, room_, prices_, monitor).run(best, floor, short_search, answer);
  if (!answer.finished && answer.patterns.empty()) {
    // Items with a clear surplus come first: leaving one out costs at once.
    const double clear = (relaxed - query.wanted) / 4;
    const Stock by_size = stock.sorted([&](std::size_t i) {
      return surplus(i) > clear ? -relaxed - surplus(i) : -stock.worth(i, prices_);
    });
    answer.finished = Search(by_size, room_, prices_, monitor).run(best, floor, query.steps, answer);
  }
  if (answer.finished) answer.ceiling = std::min(answer.ceiling, std::max(best, floor));
  for (Pattern& pattern : answer.patterns) {
    pattern.bin = bin_;
    std::ranges::sort(pattern.entries);
  }
  return answer;
}

}  // namespace poolwright
