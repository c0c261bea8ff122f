#pragma once

#include <poolwright/model/scaling.hpp>

#include <span>
#include <utility>

#include "autoscale/snapshot.hpp"

namespace poolwright {

/// A step function of the run's time, which borrows its levels. Before the first it has that one's value, and
/// with none it is 0.
class Steps {
 public:
  Steps() = default;
  /// With a `period`, the levels repeat.
  Steps(std::span<const LoadSeries::Level> levels, Time begins, Time period = never)
      : levels_(levels), begins_(begins), period_(period) {}

  [[nodiscard]] double at(Time time) const;
  [[nodiscard]] Time next_change(Time time) const;
  [[nodiscard]] double mean(Time from, Time to) const;

 private:
  /// The index of the level that holds, and when its round began.
  [[nodiscard]] std::pair<std::size_t, Time> locate(Time time) const;

  std::span<const LoadSeries::Level> levels_;
  Time begins_ = 0;
  Time period_ = never;
};

}  // namespace poolwright
