// Takes the dearest item still wanted, fills each of the few bins that suit it best with it and then with
// whatever fits, dearest first, and buys the filling that gives most value for its price as often as it can.
#include "plan/greedy.hpp"

#include <algorithm>

namespace poolwright {
namespace {

constexpr std::size_t bins_tried = 12;

class Greedy {
 public:
  Greedy(const Packing& packing, Remainder& remainder)
      : packing_(packing), remainder_(remainder), values_(packing.items.size()) {
    for (std::size_t item = 0; item < packing.items.size(); ++item) {
      if (remainder.demand[item] == 0) continue;
      const std::vector<std::int64_t>& size = packing.items[item].size;
      if (wanted_.empty()) smallest_ = size;
      std::ranges::transform(smallest_, size, smallest_.begin(), std::ranges::min);
      wanted_.push_back(item);
      const auto bins = ranked_bins(item);
      values_[item] = bins.empty() ? 0 : bins.front().first;
    }
    std::ranges::stable_sort(wanted_, std::greater<>{}, [&](std::size_t item) { return values_[item]; });
  }

  bool run(Fleet& fleet, Monitor& monitor) {
    while (!wanted_.empty()) {
      monitor.poll();
      Pattern best;
      double best_yield = -1;
      for (const auto& [share, bin] : ranked_bins(wanted_.front())) {
        Pattern pattern = fill(bin);
        double value = 0;
        for (const auto& [item, count] : pattern.entries) value += values_[item] * static_cast<double>(count);
        if (value / price_of(bin) > best_yield) {
          best_yield = value / price_of(bin);
          best = std::move(pattern);
        }
      }
      if (best.entries.empty()) return false;
      remainder_.buy(packing_, best, INT64_MAX, fleet);
      std::erase_if(wanted_, [&](std::size_t item) { return remainder_.demand[item] == 0; });
    }
    return true;
  }

 private:
  /// Never zero, so that free bins compare by how much they hold.
  [[nodiscard]] double price_of(std::size_t bin) const {
    return static_cast<double>(packing_.bins[bin].price + 1);
  }

  /// Share of price and bin, for the bins where the item's share is least and for the cheapest of the rest.
  [[nodiscard]] std::vector<std::pair<double, std::size_t>> ranked_bins(std::size_t item) const {
    std::vector<std::pair<double, std::size_t>> ranked;
    const bool allowed = remainder_.affords(packing_.items[item].uses);
    for (std::size_t bin = 0; bin < packing_.bins.size(); ++bin) {
      const Bin& one = packing_.bins[bin];
      if (!one.takes.contains(item) || !remainder_.affords(one.uses) || (one.real && !allowed)) continue;
      const std::int64_t copies = copies_fitting(packing_.items[item], packing_.bins[bin].room, INT64_MAX);
      ranked.emplace_back(price_of(bin) / static_cast<double>(copies), bin);
    }
    std::ranges::sort(ranked);
    if (ranked.size() > bins_tried) {
      ranked[bins_tried - 1] =
          *std::ranges::min_element(ranked.begin() + bins_tried - 1, ranked.end(), {},
                                    [&](const auto& entry) { return price_of(entry.second); });
      ranked.resize(bins_tried);
    }
    return ranked;
  }

  [[nodiscard]] Pattern fill(std::size_t bin) {
    Pattern pattern{.bin = bin};
    std::vector<std::int64_t> room = packing_.bins[bin].room;
    const auto uses = [&](std::size_t item) {
      return packing_.bins[bin].real ? packing_.items[item].uses : std::span<const Use>();
    };
    for (const std::size_t item : wanted_) {
      if (!fits_in(packing_.items[item].size, room) || !packing_.bins[bin].takes.contains(item)) continue;
      const std::int64_t most = std::min(remainder_.demand[item], remainder_.times_afforded(uses(item)));
      const std::int64_t count = put(packing_, bin, item, most, room);
      if (count == 0) continue;
      pattern.entries.push_back({item, count});
      remainder_.spend(uses(item), count);
      if (!fits_in(smallest_, room)) break;
    }
    for (const auto& [item, count] : pattern.entries) remainder_.spend(uses(item), -count);  // Only a trial.
    std::ranges::sort(pattern.entries);
    return pattern;
  }

  const Packing& packing_;
  Remainder& remainder_;
  std::vector<double> values_;  ///< Each item's least share of a bin's price.
  std::vector<std::size_t> wanted_;
  std::vector<std::int64_t> smallest_;  ///< Of each resource, over the items.
};

}  // namespace

bool complete_greedily(const Packing& packing, Remainder& remainder, Fleet& fleet, Monitor& monitor) {
  return Greedy(packing, remainder).run(fleet, monitor);
}

}  // namespace poolwright
