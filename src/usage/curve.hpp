// Utilisation over time, in a bounded number of equal buckets.
#pragma once

#include <poolwright/usage.hpp>

#include <algorithm>
#include <cstdint>
#include <vector>

#include "support/wide.hpp"

namespace poolwright {

class UsageCurve {
 public:
  static constexpr std::int64_t most_points = 256;

  /// Milliseconds. Buckets are whole steps wide, so that a steady load makes a flat line.
  UsageCurve(std::int64_t start, std::int64_t end, std::int64_t step)
      : start_(start), end_(end), width_(saturate(divide_up(end - start, Wide{step} * most_points)) * step) {
    sums_.resize(saturate(divide_up(end - start, width_)));
  }

  /// `rates` are numbers of GPUs from one time to the other, both within the curve's.
  void add(std::int64_t from, std::int64_t to, const UsagePoint& rates) {
    while (from < to) {
      if (from < left_ || from >= left_ + width_) {
        bucket_ = (from - start_) / width_;
        left_ = start_ + bucket_ * width_;
      }
      const std::int64_t until = std::min(to, left_ + width_);
      UsagePoint& sum = sums_[bucket_];
      const double time = real(until - from);
      sum.observed += rates.observed * time;
      sum.allocated += rates.allocated * time;
      sum.busy += rates.busy * time;
      sum.idle += rates.idle * time;
      from = until;
    }
  }

  [[nodiscard]] std::vector<UsagePoint> points() const {
    std::vector<UsagePoint> points;
    points.reserve(sums_.size());
    for (std::int64_t left = start_; const UsagePoint& sum : sums_) {
      const double time = real(std::min(width_, end_ - left));
      points.push_back(
          {real(left) / 1000, sum.observed / time, sum.allocated / time, sum.busy / time, sum.idle / time});
      left += width_;
    }
    return points;
  }

 private:
  std::int64_t start_;
  std::int64_t end_;
  std::int64_t width_;
  std::vector<UsagePoint> sums_;
  std::int64_t bucket_ = 0;  ///< The last one used, and where it starts.
  std::int64_t left_ = start_;
};

}  // namespace poolwright
