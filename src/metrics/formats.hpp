// The formats of metrics. Each is known by the head of a stream, and then takes it in pieces, cut anywhere.
#pragma once

#include <poolwright/error.hpp>
#include <poolwright/model/units.hpp>

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "metrics/readings.hpp"

namespace poolwright {

class MetricsFormat {
 public:
  virtual ~MetricsFormat() = default;
  /// Both throw InputError.
  virtual void take(std::string_view bytes) = 0;
  virtual void finish() = 0;
  /// The cause and remedy, if the stream turns out to have no utilisation.
  [[nodiscard]] virtual Diagnostic why_barren() const = 0;
};

struct StreamHead {
  std::string_view text;  ///< From decode_text, in whole lines unless it has only one.
  std::string file;
  bool in_folder = false;  ///< Then it may be anything, and was not asked for by name.
};

// Each is null if the stream is not in its format.
std::unique_ptr<MetricsFormat> open_reply(const StreamHead& head, GpuReadings& readings);
std::unique_ptr<MetricsFormat> open_scrape(const StreamHead& head, GpuReadings& readings);
std::unique_ptr<MetricsFormat> open_metrics_table(const StreamHead& head, GpuReadings& readings);

/// Takes `name{label="value",...}` from the front of `text`, with the name as the label `__name__`.
/// Unset if it is malformed.
std::optional<Labels> take_series_name(std::string_view& text);

/// The whole of `text` as a number, such as `1e3`, `NaN` or `+Inf`.
std::optional<double> parse_sample_value(std::string_view text);

/// Unset if it is beyond `latest_reading`.
std::optional<std::int64_t> reading_time(double milliseconds);

/// What a stream of named metrics held, to say why it had no utilisation.
class MetricNames {
 public:
  /// Null if the series is of no use.
  GpuSeries* open(const Labels& labels, bool timed, GpuReadings& readings);
  /// Whether series of this name are of use.
  bool wanted(std::string_view name);
  [[nodiscard]] bool empty() const { return gauges_.empty(); }
  [[nodiscard]] Diagnostic why_barren() const;

 private:
  const std::optional<Gauge>& gauge_of(std::string_view name);

  std::map<std::string, std::optional<Gauge>, std::less<>> gauges_;
};

}  // namespace poolwright
