// All that the readers have gathered: series of utilisation, peaks of memory, and what they had to say.
#pragma once

#include <poolwright/error.hpp>
#include <poolwright/usage.hpp>

#include <cstdint>
#include <deque>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include "metrics/gauges.hpp"
#include "metrics/identity.hpp"
#include "metrics/sample_log.hpp"

namespace poolwright {

/// Times are milliseconds since 1970, within this of it, so that no sum of them overflows.
inline constexpr std::int64_t latest_reading = std::int64_t{1} << 48U;

/// A gauge as all the input has shown it.
struct SeenGauge : Gauge {
  double highest = 0;

  /// An unstated unit is percent if any value is above 1. Otherwise a ratio, which is the busier reading.
  [[nodiscard]] bool is_percent() const {
    return unit == UtilizationUnit::percent || (unit == UtilizationUnit::unstated && highest > 1.05);
  }
};

/// One gauge of one GPU, under one pod or none.
struct GpuSeries {
  SeenGauge* gauge = nullptr;
  SeriesIdentity who{};
  bool timed = true;       ///< If not, times count the GPU's scrapes.
  std::int64_t valid = 0;  ///< Readings that have a value. The next three are of those.
  std::int64_t first = INT64_MAX;
  std::int64_t last = INT64_MIN;
  double peak = 0;    ///< In MiB, for memory.
  SampleLog samples;  ///< Empty for memory.
};

struct DroppedReadings {
  std::int64_t missing = 0;  ///< NaN, infinite, or a word such as `[N/A]`.
  std::int64_t blank = 0;    ///< DCGM's codes for no value.
  std::int64_t out_of_range = 0;
};

/// Numbers the scrapes of each GPU, for readings that have no timestamps.
class ScrapeCounter {
 public:
  /// What follows cannot be of the same scrape as what came before.
  void separate() { ++block_; }
  std::int64_t count(const GpuSeries& series, double value);

 private:
  struct Latest {
    std::int64_t number = -1;
    std::int64_t block = -1;
    double value = 0;
    std::vector<const GpuSeries*> seen{};
  };
  std::map<std::pair<const SeenGauge*, GpuName>, Latest> latest_;
  std::int64_t block_ = 0;
};

class GpuReadings {
 public:
  explicit GpuReadings(MetricsOptions options) : options_(std::move(options)) {}

  /// The series, new or not. It stays where it is.
  GpuSeries& open(Gauge gauge, const SeriesIdentity& who, bool timed);
  /// NaN stands for any absent value. `time` is ignored in a series that is not timed. Throws InputError,
  /// at `place`, if the value shows that the gauge is not what it was taken for.
  void add(GpuSeries& series, std::int64_t time, double value, const Place& place);

  [[nodiscard]] const MetricsOptions& options() const { return options_; }
  [[nodiscard]] const std::deque<GpuSeries>& series() const { return series_; }
  [[nodiscard]] const DroppedReadings& dropped() const { return dropped_; }
  [[nodiscard]] bool is_exporter(const PodName& pod) const { return exporters_.contains(pod); }

  ScrapeCounter scrapes;
  std::int64_t accepted = 0;  ///< Readings of utilisation that have a value.
  std::set<std::string> assumptions;
  std::set<std::string> warnings;
  /// Why sources gave no utilisation. They are the error if none did.
  std::vector<Diagnostic> barren;

 private:
  /// The value as SampleLog takes it.
  std::int32_t checked_utilization(SeenGauge& gauge, double value, const Place& place);

  MetricsOptions options_;
  std::map<std::tuple<std::string, Signal, UtilizationUnit, double>, SeenGauge> gauges_;
  std::deque<GpuSeries> series_;
  std::map<std::tuple<const SeenGauge*, GpuName, PodName, std::string, bool>, GpuSeries*> by_identity_;
  std::set<PodName> exporters_;
  DroppedReadings dropped_;
};

}  // namespace poolwright
