// Sums over readings, which add up from a stretch of one GPU's time to a workload, a node or the cluster.
#pragma once

#include <poolwright/usage.hpp>

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <utility>
#include <vector>

namespace poolwright {

/// Readings of one GPU under one set of pods. Times are milliseconds.
struct UsageStretch {
  static constexpr int levels = 1000;

  std::int64_t readings = 0;
  std::int64_t time = 0;
  std::int64_t idle_time = 0;  ///< Under the threshold, whether or not a pod held it.
  double busy_time = 0;
  double highest = 0;
  std::vector<int> levels_seen{};
  std::array<std::int64_t, levels + 1> time_at{};  ///< By utilisation, to the nearest 1 / `levels`.

  void clear();
};

/// How a stretch counts.
struct StretchTerms {
  double gpus = 1;  ///< The part of a whole GPU that is being charged.
  bool allocated = false;
  bool has_hours = true;         ///< If not, its times are only weights.
  std::optional<Money> price{};  ///< Of a whole GPU.
};

class UsageTally {
 public:
  /// The stretch's `levels_seen` must be sorted.
  void add(const UsageStretch& stretch, const StretchTerms& terms);
  void note_memory(double mib);
  [[nodiscard]] bool empty() const { return readings_ == 0; }
  [[nodiscard]] UsageFigures figures() const;

 private:
  struct Split {
    double all = 0;
    double idle = 0;
    double unallocated = 0;
  };

  /// The lowest level at or below which that percentage of the time was spent.
  [[nodiscard]] double percentile(int percent) const;

  std::int64_t readings_ = 0;
  double weight_ = 0;
  double busy_weight_ = 0;
  double highest_ = 0;
  std::vector<std::pair<int, double>> weight_at_;  ///< By level. Sparse, as there may be many workloads.
  std::optional<double> peak_memory_;
  Split time_;  ///< GPU-milliseconds, as are the next two.
  double busy_time_ = 0;
  double unpriced_time_ = 0;
  std::optional<Split> cost_;  ///< Micro-dollars an hour, times milliseconds.
};

/// A time for which one GPU was held, or observed.
struct GpuSpan {
  std::int64_t start = 0;
  std::int64_t end = 0;
  std::size_t gpu = 0;
};

/// How long each number of spans was open at once.
class GpuOccupancy {
 public:
  explicit GpuOccupancy(std::span<const GpuSpan> spans);

  [[nodiscard]] std::int64_t peak() const { return time_at_.empty() ? 0 : time_at_.rbegin()->first; }
  /// The median, of the time when any was open.
  [[nodiscard]] std::int64_t usual() const;
  [[nodiscard]] std::int64_t time_with(std::int64_t at_least) const;
  /// The spans' lengths, summed.
  [[nodiscard]] double total() const;

 private:
  std::map<std::int64_t, std::int64_t> time_at_;
};

}  // namespace poolwright
