#include "plan/cover.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "plan/fleet.hpp"

namespace poolwright {
namespace {

using Group = std::vector<std::size_t>;

/// What an item's dual may depend on: its size, and its least share of a bin's price, which also tells apart
/// items of one size that go in different bins.
class Features {
 public:
  explicit Features(const Packing& packing) : packing_(packing) {
    for (std::size_t i = 0; i < packing.items.size(); ++i) {
      const Item& item = packing.items[i];
      values_.emplace_back(item.size.begin(), item.size.end()).push_back(least_share(packing, i));
    }
    Group all(values_.size());
    std::iota(all.begin(), all.end(), 0);
    for (std::size_t f = 0; f < count(); ++f) {
      if (const double unit = mean(all, f); unit > 0) {
        for (std::vector<double>& values : values_) values[f] /= unit;
      }
    }
  }

  [[nodiscard]] std::size_t count() const { return values_[0].size(); }
  [[nodiscard]] double of(std::size_t item, std::size_t feature) const { return values_[item][feature]; }

  [[nodiscard]] double mean(const Group& group, std::size_t feature) const {
    double sum = 0;
    double pods = 0;
    for (const std::size_t item : group) {
      sum += demand(item) * of(item, feature);
      pods += demand(item);
    }
    return sum / pods;
  }

  /// The group's summed distance from its mean.
  [[nodiscard]] double spread(const Group& group, std::size_t feature) const {
    const double centre = mean(group, feature);
    double sum = 0;
    for (const std::size_t item : group) sum += demand(item) * std::abs(of(item, feature) - centre);
    return sum;
  }

 private:
  [[nodiscard]] double demand(std::size_t item) const {
    return static_cast<double>(packing_.items[item].demand);
  }

  const Packing& packing_;
  std::vector<std::vector<double>> values_;  ///< Each feature is scaled to a mean of 1.
};

/// Splits at its mean, again and again, the group and feature with the widest spread.
std::vector<Group> cluster(const Features& features, std::size_t items, std::size_t most) {
  std::vector<Group> groups(1, Group(items));
  std::iota(groups[0].begin(), groups[0].end(), 0);
  while (groups.size() < most) {
    double widest = 1e-6;
    Group* group = nullptr;
    std::size_t feature = 0;
    for (Group& candidate : groups) {
      for (std::size_t f = 0; f < features.count(); ++f) {
        if (const double spread = features.spread(candidate, f); spread > widest) {
          widest = spread;
          group = &candidate;
          feature = f;
        }
      }
    }
    if (group == nullptr) break;
    const double centre = features.mean(*group, feature);
    Group upper;
    std::erase_if(*group, [&](std::size_t item) {
      if (features.of(item, feature) > centre) upper.push_back(item);
      return features.of(item, feature) > centre;
    });
    groups.push_back(std::move(upper));
  }
  return groups;
}

}  // namespace

Cover exact_cover(const Packing& packing) {
  Cover cover{.rows = packing.items.size(), .exact = true};
  for (std::size_t item = 0; item < cover.rows; ++item) cover.cells.push_back({{item, 1}});
  return cover;
}

Cover coarse_cover(const Packing& packing, std::size_t groups) {
  const Features features(packing);
  Cover cover;
  cover.cells.resize(packing.items.size());
  for (const Group& group : cluster(features, packing.items.size(), groups)) {
    for (const std::size_t item : group) cover.cells[item].push_back({cover.rows, 1});
    ++cover.rows;
    for (std::size_t f = 0; f < features.count(); ++f) {
      const auto value = [&](std::size_t item) { return features.of(item, f); };
      const auto [least, most] = std::ranges::minmax(group, {}, value);
      if (value(least) == value(most)) continue;
      for (const std::size_t item : group) {
        if (value(item) > 0) cover.cells[item].push_back({cover.rows, value(item) / value(most)});
      }
      ++cover.rows;
    }
  }
  return cover;
}

}  // namespace poolwright
