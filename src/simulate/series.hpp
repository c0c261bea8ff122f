// The course of a run, in a bounded number of equal stretches.
#pragma once

#include <algorithm>
#include <array>
#include <utility>
#include <vector>

#include "autoscale/snapshot.hpp"

namespace poolwright {

/// The length of a run is not known beforehand, so stretches start at a minute and double as it grows.
template <std::size_t Count>
class Series {
 public:
  using Levels = std::array<double, Count>;

  /// The levels hold for the next so many seconds.
  void extend(const Levels& levels, Time seconds) {
    constexpr Time most_samples = 256;
    const Time end = length_ + seconds;
    while (end > width_ * most_samples) halve();
    while (length_ < end) {
      if (length_ % width_ == 0) sums_.emplace_back();
      const Time part = std::min(end - length_, width_ - length_ % width_);
      add(sums_.back(), levels, real(part));
      length_ += part;
    }
  }

  /// When each stretch begins, and its mean levels.
  [[nodiscard]] std::vector<std::pair<Time, Levels>> means() const {
    std::vector<std::pair<Time, Levels>> found;
    found.reserve(sums_.size());
    for (Levels sum : sums_) {
      const Time begins = width_ * std::ssize(found);
      for (double& level : sum) level /= real(std::min(width_, length_ - begins));
      found.emplace_back(begins, sum);
    }
    return found;
  }

 private:
  static void add(Levels& sum, const Levels& levels, double times) {
    std::ranges::transform(sum, levels, sum.begin(),
                           [&](double so_far, double level) { return so_far + level * times; });
  }

  void halve() {
    std::vector<Levels> wider((sums_.size() + 1) / 2);
    for (std::size_t i = 0; i < sums_.size(); ++i) add(wider[i / 2], sums_[i], 1);
    sums_ = std::move(wider);
    width_ *= 2;
  }

  Time length_ = 0;
  Time width_ = 60;
  std::vector<Levels> sums_;  ///< Level x seconds.
};

}  // namespace poolwright
