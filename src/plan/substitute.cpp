// A coarse master meets a whole group's demand with a few of its items, taken hundreds of times. A dive that
// bought only the pods that exist would get a few nodes from each relaxation, and need hundreds of them.
#include "plan/substitute.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "plan/pricing.hpp"

namespace poolwright {
namespace {

constexpr double share_bought = 0.5;  ///< Of the mix. Relaxing the rest again makes up for the substitutes.
constexpr double most_waste = 0.01;   ///< Of a bin's price.
/// What being unlike the model by a whole bin of one resource counts against an item, as a share of its
/// price.
constexpr double pull_to_model = 0.1;

class Substitution {
 public:
  Substitution(const Packing& packing, const Prices& prices, const Remainder& remainder, Budget& budget)
      : packing_(packing), prices_(prices), remainder_(remainder), budget_(budget) {}

  /// A filling of the model's bin, from pods that are still wanted.
  Pattern like(const Pattern& model) {
    bin_ = model.bin;
    room_ = packing_.bins[bin_].room;
    counts_.clear();
    std::vector<std::size_t> missing;
    for (const auto& [item, count] : model.entries)
      missing.insert(missing.end(), count - take(item, count), item);
    std::ranges::stable_sort(missing, std::greater<>{},
                             [&](std::size_t item) { return prices_.items[item]; });
    for (std::size_t k = 0; k < missing.size(); ++k) {
      std::vector<std::int64_t> free = room_;  // Room is kept for the rest.
      for (const std::size_t later : std::span(missing).subspan(k + 1))
        std::ranges::transform(free, packing_.items[later].size, free.begin(), std::minus<>{});
      if (const auto item = best_in(free, missing[k])) take(*item, 1);
    }
    Pattern made{.bin = bin_};
    for (const auto& [item, count] : counts_) made.entries.push_back({item, count});
    return made;
  }

 private:
  /// How many more of an item this filling may have.
  [[nodiscard]] std::int64_t left_of(std::size_t item) const {
    const auto taken = counts_.find(item);
    return std::min(remainder_.demand[item], packing_.items[item].per_bin) -
           (taken == counts_.end() ? 0 : taken->second);
  }

  std::int64_t take(std::size_t item, std::int64_t most) {
    const std::int64_t count = put(packing_, bin_, item, std::min(most, left_of(item)), room_);
    if (count > 0) counts_[item] += count;
    return count;
  }

  /// The most valuable item that fits, with a bias to those like `model`, which keeps the mix's proportions.
  std::optional<std::size_t> best_in(const std::vector<std::int64_t>& free, std::size_t model) {
    const Bin& bin = packing_.bins[bin_];
    const double pull = pull_to_model * Money{bin.price}.dollars();
    std::optional<std::size_t> best;
    double best_score = -HUGE_VAL;
    for (std::size_t item = 0; item < packing_.items.size(); ++item) {
      double score = prices_.items[item];
      if (score <= best_score || remainder_.demand[item] == 0) continue;
      const std::vector<std::int64_t>& size = packing_.items[item].size;
      if (!fits_in(size, free) || !bin.takes.contains(item)) continue;
      for (std::size_t r = 0; r < size.size(); ++r)
        score -= pull * real(std::abs(size[r] - packing_.items[model].size[r])) / (real(bin.room[r]) + 1);
      if (score <= best_score || left_of(item) == 0) continue;
      best = item;
      best_score = score;
    }
    budget_.charge(std::ssize(packing_.items));
    return best;
  }

  const Packing& packing_;
  const Prices& prices_;
  const Remainder& remainder_;
  Budget& budget_;
  // The filling in hand.
  std::size_t bin_ = 0;
  std::vector<std::int64_t> room_;
  std::map<std::size_t, std::int64_t> counts_;
};

}  // namespace

bool buy_with_substitutes(const Packing& packing, Master& master, const Mix& mix, Remainder& remainder,
                          Fleet& fleet, Budget& budget) {
  const Prices prices = master.prices();
  Substitution substitution(packing, prices, remainder, budget);
  std::vector<std::pair<const Pattern*, std::int64_t>> owed;
  owed.reserve(mix.size());
  for (const auto& [pattern, amount] : mix) owed.emplace_back(&pattern, std::llround(share_bought * amount));
  bool any = false;
  // The patterns take turns, so that none gets all the best substitutes.
  while (!owed.empty() && !budget.exhausted()) {
    for (auto& [model, count] : owed) {
      if (count == 0) continue;
      const Pattern pattern = substitution.like(*model);
      const double waste = -gain_of(packing, master, prices, pattern);
      const bool good = waste <= most_waste * Money{packing.bins[pattern.bin].price}.dollars();
      const std::int64_t bought = good ? remainder.buy(packing, pattern, count, fleet) : 0;
      count = bought == 0 ? 0 : count - bought;
      any = any || bought > 0;
    }
    std::erase_if(owed, [](const auto& one) { return one.second == 0; });
  }
  std::vector<Pattern> successors;
  successors.reserve(mix.size());
  for (const auto& [pattern, amount] : mix) successors.push_back(substitution.like(pattern));
  master.add(successors);
  return any;
}

}  // namespace poolwright
