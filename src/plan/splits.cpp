#include "plan/splits.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>

namespace poolwright {
double knob(const char* name, double fallback);
namespace {

double distance_from_whole(double value) {
  const double distance = std::abs(value - std::round(value));
  return distance > 1e-5 ? distance : 0;
}

std::int64_t whole_part(double value) { return std::llround(std::floor(value)); }

}  // namespace

Splitter::Splitter(const Packing& packing) : packing_(packing) {
  const auto& bins = packing.bins;
  std::vector<std::size_t> order;
  for (std::size_t bin = 0; bin < bins.size(); ++bin) {
    if (!bins[bin].takes.empty()) order.push_back(bin);
  }
  std::ranges::stable_sort(order, std::greater<>{}, [&](std::size_t bin) { return bins[bin].price; });
  static const double unit_w = knob("UNITW", 1), cum_w = knob("CUMW", 1), one_w = knob("ONEW", 0),
                      floor_w = knob("FLOORW", 0);
  Measure dearer{.weights = std::vector<std::int64_t>(bins.size())};
  for (const std::size_t bin : order) {
    const std::int64_t unit = bins[bin].price;
    dearer.weights[bin] = 1;
    candidates_.push_back({dearer, cum_w * Money{unit + 1}.dollars()});
    Measure one{.weights = std::vector<std::int64_t>(bins.size())};
    one.weights[bin] = 1;
    candidates_.push_back({one, one_w * Money{unit + 1}.dollars()});
    if (unit == 0) continue;
    Measure multiples{.weights = std::vector<std::int64_t>(bins.size())};
    for (const std::size_t other : order) {
      if (bins[other].price % unit == 0) multiples.weights[other] = bins[other].price / unit;
    }
    candidates_.push_back({multiples, unit_w * Money{unit}.dollars()});
    for (const std::size_t other : order) multiples.weights[other] = bins[other].price / unit;
    candidates_.push_back({multiples, floor_w * Money{unit}.dollars()});
  }
}

void Splitter::learn(const Branch&, double) {}

std::optional<Split> Splitter::choose(const Mix& mix) const {
  std::map<std::size_t, double> bins;
  for (const auto& [pattern, amount] : mix) bins[pattern.bin] += amount;

  std::optional<Split> best;
  double best_score = 0;
  for (const auto& [measure, stake] : candidates_) {
    double value = 0;
    for (const auto& [bin, amount] : bins) value += amount * static_cast<double>(measure.weights[bin]);
    if (const double score = distance_from_whole(value) * stake; score > best_score) {
      best_score = score;
      best = Split{measure, whole_part(value)};
    }
  }
  if (best) return best;

  std::map<std::pair<std::size_t, std::size_t>, double> placed;
  for (const auto& [pattern, amount] : mix) {
    for (const auto& [item, count] : pattern.entries)
      placed[{pattern.bin, item}] += amount * static_cast<double>(count);
  }
  for (const auto& [where, amount] : placed) {
    const auto& [bin, item] = where;
    const auto copies = copies_fitting(packing_.items[item], packing_.bins[bin].room, INT64_MAX);
    if (const double score = distance_from_whole(amount) / static_cast<double>(copies); score > best_score) {
      best_score = score;
      best = Split{{std::vector<std::int64_t>(packing_.bins.size()), item}, whole_part(amount)};
      best->measure.weights[bin] = 1;
    }
  }
  return best;
}

}  // namespace poolwright
