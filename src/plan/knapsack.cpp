// A bounded knapsack in several dimensions, by branch and bound.
//
// Resource prices from the linear relaxation split an item's value into what its resources are worth and a
// surplus. They bound each node, and drop the items whose shortfall exceeds what there is to spare. The
// search then fixes the count of the largest item that the relaxation uses, as that moves the bound most.
//
// Near the optimum of column generation very many fillings are worth almost the price, and bounds alone do
// not tell them apart. Dominance does: no item is taken while a smaller, more valuable one is left over, and
// no two are taken together if a pair of plentiful ones is smaller and more valuable.
#include "plan/knapsack.hpp"

#include <algorithm>
#include <limits>
#include <numeric>
#include <utility>

#include "plan/fleet.hpp"
#include "support/wide.hpp"

namespace poolwright {
namespace {

/// Values that differ by less than this share are equal but for rounding.
constexpr double rounding = 1e-14;

double whole(double value) { return static_cast<double>(static_cast<std::int64_t>(value)); }

}  // namespace

Knapsack::Knapsack(const Packing& packing, std::size_t bin)
    : bin_(bin), items_(packing.bins[bin].takes.members()), levels_(1) {
  const std::vector<std::int64_t>& room = packing.bins[bin].room;
  std::vector<Wide> totals(room.size());
  for (const std::size_t index : items_) {
    const Item& item = packing.items[index];
    const std::int64_t copies = copies_fitting(item, room, item.demand);
    copies_.push_back(static_cast<double>(copies));
    for (std::size_t r = 0; r < room.size(); ++r) totals[r] += Wide{item.size[r]} * copies;
  }
  std::vector<std::size_t> scarce;
  for (const auto& [trigger, counted] : packing.gates) {
    if (totals[trigger] == 0 || totals[counted] + gate_weight <= room[counted]) continue;
    gates_.push_back({scarce.size(), scarce.size() + 1});
    scarce.insert(scarce.end(), {trigger, counted});
  }
  for (std::size_t r = 0; r < room.size(); ++r) {
    if (totals[r] > room[r] || (scarce.empty() && r + 1 == room.size())) scarce.push_back(r);
  }
  dimensions_ = scarce.size();
  for (const std::size_t r : scarce) {
    // Pods of whole CPUs cannot use the odd part of one, and bounds are far sharper for knowing it.
    std::int64_t grain = levels_[0].room.size() < 2 * gates_.size() ? 1 : 0;
    for (const std::size_t index : items_) grain = std::gcd(grain, packing.items[index].size[r]);
    levels_[0].room.push_back(static_cast<double>(grain == 0 ? room[r] : room[r] - room[r] % grain));
  }
  levels_[0].basis = ResourcePricer::Basis(dimensions_);
  for (const std::size_t index : items_) {
    for (const std::size_t r : scarce) sizes_.push_back(static_cast<double>(packing.items[index].size[r]));
  }
}

Knapsack::Answer Knapsack::solve(Query query, Monitor& monitor) {
  // A step takes longer with more resources than the usual few.
  const auto weight = std::max<std::int64_t>(1, static_cast<std::int64_t>(dimensions_) / 3);
  query.work /= weight;
  Answer answer = solve_in_steps(query, monitor);
  answer.work *= weight;
  return answer;
}

Knapsack::Answer Knapsack::solve_in_steps(const Query& query, Monitor& monitor) {
  Level& root = levels_[0];
  root.offers.clear();
  for (std::size_t k = 0; k < items_.size(); ++k) {
    const double copies = std::min(copies_[k], static_cast<double>(query.demand[items_[k]]));
    const double value = query.values[items_[k]];
    const double* const size = &sizes_[k * dimensions_];
    if (copies > 0 && value > 0) root.offers.push_back({size, value, copies, value - worth(size, root)});
  }
  answer_ = {.work = std::ssize(items_) + 5};
  if (root.offers.empty()) return answer_;

  // Most bins are plainly not worth their price, and the last query's resource prices show it.
  best_ = floor_ = query.wanted;
  answer_.ceiling =
      std::min(ceiling_of(root), slots_in(root) * std::ranges::max(root.offers, {}, &Offer::value).value);
  if (answer_.ceiling <= floor_) return answer_;
  root.basis = ResourcePricer::Basis(dimensions_);
  for (Offer& offer : root.offers) offer.surplus = offer.value;
  answer_.ceiling = std::min(answer_.ceiling, reprice(root));
  if (answer_.ceiling <= floor_) return answer_;

  monitor_ = &monitor;
  next_poll_ = 0;
  floor_ += query.tolerance;
  clashes_.clear();
  drop_dominated(root);
  // Clashes take a while to find, so the search first runs for about that long without them.
  const std::vector<Offer> offers = root.offers;
  const ResourcePricer::Basis basis = root.basis;
  const std::int64_t count = std::ssize(offers);
  work_limit_ = answer_.work + std::min(query.work, 1000 + 10 * count * count);
  fill_greedily(root);
  search(0, true);
  if (!answer_.finished && answer_.work < query.work && answer_.patterns.empty()) {
    root.offers = offers;
    root.basis = basis;
    find_clashes(root);
    answer_.finished = true;
    work_limit_ = answer_.work + query.work;
    search(0, false);
  }
  if (answer_.finished) answer_.ceiling = std::min(answer_.ceiling, floor_ * (1 + 100 * rounding));
  return std::move(answer_);
}

double Knapsack::worth(const double* size, const Level& level) const {
  return std::inner_product(size, size + dimensions_, level.basis.prices.begin(), 0.0);
}

double Knapsack::copies_in(const Offer& offer, const std::vector<double>& room) const {
  double copies = offer.copies;
  for (std::size_t r = 0; r < dimensions_; ++r) {
    if (copies * offer.size[r] > room[r]) copies = whole(room[r] / offer.size[r]);
  }
  return copies;
}

/// Takes from `room` the weight of each gate that an item is the first to trigger. False if it has too
/// little.
bool Knapsack::pass_gates(const double* size, std::vector<double>& room) const {
  return std::ranges::all_of(gates_, [&](const Gate& gate) {
    if (size[gate.trigger] > 0 && room[gate.trigger] == levels_[0].room[gate.trigger])
      room[gate.counted] -= gate_weight;
    return room[gate.counted] >= 0;
  });
}

/// The most items that could fit together.
double Knapsack::slots_in(const Level& level) const {
  double slots = 0;
  for (const Offer& offer : level.offers) slots += offer.copies;
  for (std::size_t r = 0; r < dimensions_; ++r) {
    double least = level.room[r];
    for (const Offer& offer : level.offers) least = std::min(least, offer.size[r]);
    if (least > 0) slots = std::min(slots, whole(level.room[r] / least));
  }
  return slots;
}

/// The bound that the level's prices give.
double Knapsack::ceiling_of(const Level& level) const {
  double total = level.value + worth(level.room.data(), level);
  for (const Offer& offer : level.offers) total += offer.copies * std::max(0.0, offer.surplus);
  return total;
}

/// Prices the level's resources afresh, drops the offers that cannot help, and returns its bound.
double Knapsack::reprice(Level& level) {
  answer_.work += (2 + pricer_.solve(level.room, level.offers, level.basis)) * (std::ssize(level.offers) + 4);
  const double ceiling = ceiling_of(level);
  std::erase_if(level.offers, [&](const Offer& offer) { return ceiling + offer.surplus <= floor_; });
  return ceiling;
}

/// Drops each offer for which a full bin of others is at hand that are no larger and worth no less.
void Knapsack::drop_dominated(Level& level) {
  constexpr double most_slots = 32;  // With more, it seldom drops any.
  const double slots = slots_in(level);
  if (slots > most_slots) return;
  auto& offers = level.offers;
  std::ranges::sort(offers, {}, [](const Offer& offer) { return std::pair(-offer.value, offer.size); });
  front_.reset(level.room);
  std::size_t kept = 0;
  for (const Offer offer : offers) {
    double better = 0;
    const auto fill_a_bin = [&](std::size_t j, const double*) {
      return (better += offers[j].copies) >= slots;
    };
    if (front_.any_no_larger(offer.size, answer_.work, fill_a_bin)) continue;
    front_.add(offer.size);
    offers[kept++] = offer;
  }
  offers.resize(kept);
}

/// An item is plentiful if room, not demand, limits it, so swapping it in is always allowed. Each swap lowers
/// the total size or else raises the value, so swapping ends, at a filling with no clash.
void Knapsack::find_clashes(const Level& level) {
  constexpr std::size_t most_offers = 160;
  const auto& offers = level.offers;
  if (offers.size() > most_offers) return;
  struct Bundle {
    double value;
    std::size_t first;
    std::size_t second;  ///< `offers.size()` for a single item.
  };
  const double spare = ceiling_of(level) - floor_;
  std::vector<Bundle> bundles;
  std::vector<bool> plentiful(offers.size() + 1, true);
  std::vector<double> size(dimensions_);
  for (std::size_t i = 0; i < offers.size(); ++i) {
    plentiful[i] = copies_in({offers[i].size, 0, offers[i].copies + 1}, level.room) <= offers[i].copies;
    bundles.push_back({offers[i].value, i, offers.size()});
    for (std::size_t r = 0; r < dimensions_; ++r) size[r] = level.room[r] - offers[i].size[r];
    for (std::size_t j = 0; j <= i; ++j) {
      // A pair that falls short by more than there is to spare is never tried, and is no use in a swap.
      if (no_larger(offers[j].size, size.data()) &&
          spare + std::min(0.0, offers[i].surplus) + std::min(0.0, offers[j].surplus) > 0)
        bundles.push_back({offers[i].value + offers[j].value, i, j});
    }
  }
  const auto is_plentiful = [&](const Bundle& bundle) {
    return plentiful[bundle.first] && plentiful[bundle.second];
  };
  std::ranges::stable_sort(bundles, std::greater<>{}, &Bundle::value);

  clashes_.assign(items_.size(), BitSet(items_.size()));
  front_.reset(level.room);  // The sizes of the undominated plentiful bundles so far.
  for (const Bundle& bundle : bundles) {
    const bool pair = bundle.second < offers.size();
    for (std::size_t r = 0; r < dimensions_; ++r) {
      size[r] = offers[bundle.first].size[r] + (pair ? offers[bundle.second].size[r] : 0);
    }
    const auto smaller = [&](std::size_t, const double* other) { return !no_larger(size.data(), other); };
    const bool dominated = front_.any_no_larger(size.data(), answer_.work, smaller);
    if (dominated && pair) {
      clashes_[index_of(offers[bundle.first])].insert(index_of(offers[bundle.second]));
      clashes_[index_of(offers[bundle.second])].insert(index_of(offers[bundle.first]));
    }
    if (!dominated && is_plentiful(bundle)) front_.add(size.data());
  }
  answer_.work += 8 * std::ssize(bundles);
}

/// With hundreds of small items to a bin, this finds a good filling long before the search would.
void Knapsack::fill_greedily(const Level& level) {
  std::vector<std::pair<double, std::size_t>> order;
  order.reserve(level.offers.size());
  for (const Offer& offer : level.offers)
    order.emplace_back(worth(offer.size, level) / offer.value, order.size());
  std::ranges::sort(order);
  std::vector<double> room = level.room;
  double value = 0;
  for (const auto& [yield, k] : order) {
    const Offer& offer = level.offers[k];
    if (!no_larger(offer.size, room.data())) continue;
    std::vector<double> left = room;
    const double count = pass_gates(offer.size, left) ? copies_in(offer, left) : 0;
    if (count == 0) continue;
    taken_.push_back({items_[index_of(offer)], static_cast<std::int64_t>(count)});
    value += count * offer.value;
    for (std::size_t r = 0; r < dimensions_; ++r) room[r] = left[r] - count * offer.size[r];
  }
  record(value);
  taken_.clear();
  answer_.work += 4 * std::ssize(order);
}

void Knapsack::search(std::size_t depth, bool priced) {
  Level& level = levels_[depth];
  auto& offers = level.offers;
  while (!offers.empty() && answer_.finished) {
    if (answer_.work >= next_poll_) {
      next_poll_ = answer_.work + 100'000;
      if (monitor_->stopping() || monitor_->out_of_time()) work_limit_ = 0;
    }
    answer_.finished = answer_.work < work_limit_;
    answer_.work += 2 * std::ssize(offers) + 4;
    if (ceiling_of(level) <= floor_) return;

    // With few slots left, relaxing costs more than it prunes, and the most valuable item bounds well.
    const double slots = slots_in(level);
    auto next = std::ranges::max_element(offers, {}, &Offer::value);
    if (level.value + slots * next->value <= floor_) return;
    bool stays_priced = false;
    if (slots > 2) {
      if (!priced && (reprice(level) <= floor_ || offers.empty())) return;
      const auto rank = [&](const Offer& offer) {
        return std::pair(offer.surplus >= -1e-9 * offer.value, offer.value);
      };
      next = std::ranges::max_element(offers, {}, rank);
      stays_priced = next->surplus > 1e-9 * next->value;
    }
    const Offer offer = *next;
    offers.erase(next);
    priced = false;

    const bool lone = !clashes_.empty() && clashes_[index_of(offer)].contains(index_of(offer));
    if (!lone || offer.copies == 1) descend(depth, offer, offer.copies, stays_priced);
    // From here on some of this item is left over, so whatever it dominates is not needed.
    std::erase_if(offers, [&](const Offer& other) {
      return other.value <= offer.value && no_larger(offer.size, other.size);
    });
    for (auto count = static_cast<std::int64_t>(std::min(offer.copies - 1, lone ? 1 : offer.copies));
         count > 0 && answer_.finished; --count) {
      descend(depth, offer, static_cast<double>(count), false);
    }
  }
}

void Knapsack::descend(std::size_t depth, const Offer& offer, double count, bool priced) {
  if (levels_.size() == depth + 1) levels_.push_back(levels_[0]);
  const Level& level = levels_[depth];
  Level& below = levels_[depth + 1];
  below.value = level.value + count * offer.value;
  for (std::size_t r = 0; r < dimensions_; ++r) below.room[r] = level.room[r];
  below.basis = level.basis;
  if (!pass_gates(offer.size, below.room)) return;
  for (std::size_t r = 0; r < dimensions_; ++r) {
    below.room[r] -= count * offer.size[r];
    if (below.room[r] < 0) return;
  }
  const auto barred = [&](const Offer& other) {
    return std::ranges::any_of(gates_, [&](const Gate& gate) {
      return other.size[gate.trigger] > 0 && below.room[gate.trigger] == levels_[0].room[gate.trigger] &&
             below.room[gate.counted] < gate_weight + other.size[gate.counted];
    });
  };
  below.offers.clear();
  below.offers.reserve(level.offers.size());
  const BitSet* const clashes = clashes_.empty() ? nullptr : &clashes_[index_of(offer)];
  for (const Offer& other : level.offers) {
    if (!no_larger(other.size, below.room.data()) || barred(other) ||
        (clashes != nullptr && clashes->contains(index_of(other))))
      continue;
    below.offers.push_back(other);
    below.offers.back().copies = copies_in(other, below.room);
  }
  answer_.work += std::ssize(level.offers) + 4;
  answer_.finished = answer_.work < work_limit_;
  taken_.push_back({items_[index_of(offer)], static_cast<std::int64_t>(count)});
  search(depth + 1, priced);
  record(below.value);
  taken_.pop_back();
}

void Knapsack::record(double value) {
  if (value <= best_) return;
  best_ = value;
  // Any gain will do for the master, so the best is sought only for a while longer.
  if (answer_.patterns.empty()) work_limit_ = std::min(work_limit_, 2 * answer_.work + 1000);
  floor_ = std::max(floor_, value * (1 + 10 * rounding));
  std::ranges::sort(answer_.patterns.emplace_back(Pattern{bin_, taken_}).entries);
}

}  // namespace poolwright
