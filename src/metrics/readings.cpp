#include "metrics/readings.hpp"

#include <algorithm>
#include <cmath>

#include "support/strings.hpp"

namespace poolwright {
namespace {

/// Counters overshoot a little.
constexpr double highest_ratio = 1.05;

/// DCGM's codes start at these for 32-bit, floating-point and 64-bit fields. Memory in bytes can truly be the
/// first.
bool is_dcgm_blank(double value, const Gauge& gauge) {
  return value >= 140737488355328.0 || (gauge.mib >= 1 && value >= 2147483632.0 && value <= 2147483647.0);
}

[[noreturn]] void refuse_scale(const Gauge& gauge, double value, const Place& place) {
  const bool ratio = gauge.unit == UtilizationUnit::ratio;
  throw InputError(
      {.code = "bad-unit",
       .place = place,
       .field = gauge.name,
       .message = cat("a value of about ", std::llround(std::ceil(value)), " cannot be ",
                      ratio ? "a ratio from 0 to 1" : "one GPU's utilisation"),
       .remedy = ratio ? "if it is a percentage, say so with the option `unit`, or with `%` in its name"
                       : "give each GPU's own metric, under its name, and no sum or other quantity"});
}

}  // namespace

std::int64_t ScrapeCounter::count(const GpuSeries& series, double value) {
  Latest& latest = latest_[{series.gauge, series.who.gpu}];
  // Within a scrape a GPU comes again only if it is shared: with the same value, for another pod.
  const bool shared = latest.block == block_ && latest.value == value && !series.who.pod.name.empty() &&
                      std::ranges::none_of(latest.seen, [&](const GpuSeries* other) {
                        return other == &series || other->who.pod.name.empty();
                      });
  if (!shared) latest = {latest.number + 1, block_, value};
  latest.seen.push_back(&series);
  return latest.number;
}

GpuSeries& GpuReadings::open(Gauge gauge, const SeriesIdentity& who, bool timed) {
  if (gauge.unit == UtilizationUnit::unstated) gauge.unit = options_.unit;
  SeenGauge& seen =
      gauges_.try_emplace({gauge.name, gauge.signal, gauge.unit, gauge.mib}, SeenGauge{gauge}).first->second;
  if (!who.exporter.name.empty()) exporters_.insert(who.exporter);
  GpuSeries*& series = by_identity_[{&seen, who.gpu, who.pod, who.node, timed}];
  if (series == nullptr) series = &series_.emplace_back(GpuSeries{&seen, who, timed});
  if (series->who.model.empty()) series->who.model = who.model;
  return *series;
}

std::int32_t GpuReadings::checked_utilization(SeenGauge& gauge, double value, const Place& place) {
  if (gauge.unit == UtilizationUnit::ratio) {
    if (value > highest_ratio) refuse_scale(gauge, value, place);
  } else if (value > 100 * highest_ratio) {
    if (gauge.signal != Signal::gpu_util && gauge.unit == UtilizationUnit::unstated)
      refuse_scale(gauge, value, place);
    ++dropped_.out_of_range;
    return SampleLog::absent;
  }
  gauge.highest = std::max(gauge.highest, value);
  // The value is not negative, and lround would be a fifth of the time that a reading takes.
  return static_cast<std::int32_t>(std::min(value, 100.0) * SampleLog::one + 0.5);  // NOLINT(*-roundings)
}

void GpuReadings::add(GpuSeries& series, std::int64_t time, double value, const Place& place) {
  SeenGauge& gauge = *series.gauge;
  if (!series.timed) time = scrapes.count(series, value);
  bool valid = false;
  if (!std::isfinite(value)) {
    ++dropped_.missing;
  } else if (is_dcgm_blank(value, gauge)) {
    ++dropped_.blank;
  } else if (value < 0) {
    ++dropped_.out_of_range;
  } else {
    valid = true;
  }
  if (gauge.signal != Signal::memory_used) {
    // An absent value is kept too, as it ends the time that the one before it stands for.
    const std::int32_t kept = valid ? checked_utilization(gauge, value, place) : SampleLog::absent;
    series.samples.push(time, kept);
    valid = kept != SampleLog::absent;
    accepted += valid ? 1 : 0;
  }
  if (!valid) return;
  ++series.valid;
  series.first = std::min(series.first, time);
  series.last = std::max(series.last, time);
  series.peak = std::max(series.peak, value * gauge.mib);
}

}  // namespace poolwright
