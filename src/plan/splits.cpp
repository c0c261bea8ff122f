// A fleet's cost depends only on how many of each bin it has, so the search branches on those counts, which
// leaves pricing a plain knapsack. One bin's count alone is a poor choice, as the relaxation just moves to a
// similar bin. Sums over many bins leave it no such escape. For each price p there are three:
//   - the number of bins that cost p or more;
//   - the spending, in units of p, on bins whose price is a multiple of p, which are often one family;
//   - the spending on all bins, each price rounded down to whole units of p.
// If all of the first kind are whole, so is every count. Which to use is learnt from how each has moved the
// bound (pseudo-costs).
#include "plan/splits.hpp"

#include <algorithm>
#include <cmath>

namespace poolwright {
namespace {

/// Larger weights would make rounding error look like a fraction.
constexpr std::int64_t largest_weight = 4096;

std::optional<double> fraction_of(double value) {
  const double fraction = value - std::floor(value);
  return fraction > 1e-4 && fraction < 1 - 1e-4 ? std::optional(fraction) : std::nullopt;
}

std::int64_t whole_part(double value) { return std::llround(std::floor(value)); }

}  // namespace

void Splitter::list_measures() {
  const auto& bins = packing_.bins;
  for (std::size_t pivot = 0; pivot < bins.size(); ++pivot) {
    if (bins[pivot].takes.empty()) continue;
    const std::int64_t unit = bins[pivot].price;
    // `guess` is the rise to expect at first, as a share of the unit.
    const auto add = [&](double guess, const auto& weight_of) {
      Measure measure;
      for (std::size_t b = 0; b < bins.size(); ++b)
        measure.weights.push_back(bins[b].takes.empty() ? 0 : weight_of(b));
      const Record record{guess * Money{unit + 1}.dollars()};
      if (std::ranges::max(measure.weights) <= largest_weight)
        measures_.try_emplace(measure, std::array{record, record});
    };
    if (unit > 0) {
      add(0.2, [&](std::size_t b) { return bins[b].price % unit == 0 ? bins[b].price / unit : 0; });
      add(0.2, [&](std::size_t b) { return bins[b].price / unit; });
    }
    add(0.05, [&](std::size_t b) { return std::pair(bins[b].price, b) >= std::pair(unit, pivot) ? 1 : 0; });
  }
}

std::optional<Cut> Splitter::on_bins(const Mix& mix) {
  if (measures_.empty()) list_measures();
  std::map<std::size_t, double> bins;
  for (const auto& [pattern, amount] : mix) bins[pattern.bin] += amount;

  std::optional<Cut> best;
  double best_score = -1;
  for (const auto& [measure, records] : measures_) {
    double value = 0;
    for (const auto& [bin, amount] : bins) value += amount * static_cast<double>(measure.weights[bin]);
    const auto fraction = fraction_of(value);
    if (!fraction) continue;
    const double down = records[0].rises / records[0].trials * *fraction;
    const double up = records[1].rises / records[1].trials * (1 - *fraction);
    if (down * up > best_score) {
      best_score = down * up;
      best = Cut{{measure, whole_part(value)}, *fraction};
    }
  }
  return best;
}

std::optional<Cut> Splitter::on_items(const Mix& mix) const {
  std::map<std::pair<std::size_t, std::size_t>, double> placed;
  for (const auto& [pattern, amount] : mix) {
    for (const auto& [item, count] : pattern.entries)
      placed[{pattern.bin, item}] += amount * static_cast<double>(count);
  }
  std::optional<Cut> best;
  double best_score = 0;
  for (const auto& [where, amount] : placed) {
    const auto fraction = fraction_of(amount);
    if (!fraction) continue;
    const auto& [bin, item] = where;
    // The larger the item is for its bin, the more its place decides.
    const auto copies = copies_fitting(packing_.items[item], packing_.bins[bin].room, INT64_MAX);
    if (const double score = *fraction * (1 - *fraction) / static_cast<double>(copies); score > best_score) {
      best_score = score;
      Measure measure{std::vector<std::int64_t>(packing_.bins.size()), item};
      measure.weights[bin] = 1;
      best = Cut{{std::move(measure), whole_part(amount)}, *fraction};
    }
  }
  return best;
}

void Splitter::learn(const Cut& cut, bool at_least, double rise) {
  const auto found = measures_.find(cut.split.measure);
  if (found == measures_.end()) return;
  Record& record = found->second[at_least ? 1 : 0];
  record.rises += std::max(rise, 0.0) / std::max(at_least ? 1 - cut.fraction : cut.fraction, 0.1);
  record.trials += 1;
}

}  // namespace poolwright
