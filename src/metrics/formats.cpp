// What the formats share: Prometheus's way of writing names and numbers.
#include "metrics/formats.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <system_error>
#include <vector>

#include "support/strings.hpp"

namespace poolwright {
namespace {

bool take_mark(std::string_view& text, char mark) {
  const std::size_t at = text.find_first_not_of(" \t");
  if (at == std::string_view::npos || text[at] != mark) return false;
  text.remove_prefix(at + 1);
  return true;
}

std::string take_bare_name(std::string_view& text) {
  text.remove_prefix(std::min(text.size(), text.find_first_not_of(" \t")));
  const std::string_view name = text.substr(0, text.find_first_of(" \t{}=,\";|"));
  text.remove_prefix(name.size());
  return cat(name);
}

/// After the opening quote.
std::optional<std::string> take_quoted_text(std::string_view& text) {
  std::string value;
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (text[at] == '"') {
      text.remove_prefix(at + 1);
      return value;
    }
    const bool escaped = text[at] == '\\' && at + 1 < text.size();
    if (escaped) ++at;
    value += escaped && text[at] == 'n' ? '\n' : text[at];
  }
  return std::nullopt;
}

}  // namespace

std::optional<Labels> take_series_name(std::string_view& text) {
  Labels labels{{"__name__", take_bare_name(text)}};
  if (!take_mark(text, '{')) return labels;
  while (!take_mark(text, '}')) {
    const bool quoted = take_mark(text, '"');
    const std::optional<std::string> key = quoted ? take_quoted_text(text) : take_bare_name(text);
    if (!key || key->empty()) return std::nullopt;
    if (take_mark(text, '=')) {
      const std::optional<std::string> value = take_mark(text, '"') ? take_quoted_text(text) : std::nullopt;
      if (!value) return std::nullopt;
      labels[*key] = *value;
    } else if (quoted) {
      labels["__name__"] = *key;  // Prometheus 3 puts a name that needs quotes inside the braces.
    } else {
      return std::nullopt;
    }
    take_mark(text, ',');
  }
  return labels;
}

std::optional<double> parse_sample_value(std::string_view text) {
  if (text.starts_with('+')) text.remove_prefix(1);
  double value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  return error == std::errc() && end == text.data() + text.size() ? std::optional(value) : std::nullopt;
}

std::optional<std::int64_t> reading_time(double milliseconds) {
  const bool in_range = std::abs(milliseconds) < static_cast<double>(latest_reading);
  return in_range ? std::optional<std::int64_t>(std::llround(milliseconds)) : std::nullopt;
}

const std::optional<Gauge>& MetricNames::gauge_of(std::string_view name) {
  const auto found = gauges_.find(name);
  return (found != gauges_.end() ? found : gauges_.emplace(name, gauge_named(name)).first)->second;
}

bool MetricNames::wanted(std::string_view name) { return gauge_of(name).has_value(); }

GpuSeries* MetricNames::open(const Labels& labels, bool timed, GpuReadings& readings) {
  const auto name = labels.find("__name__");
  const std::optional<Gauge>& gauge = gauge_of(name == labels.end() ? std::string_view() : name->second);
  return gauge ? &readings.open(*gauge, identify_series(labels, false), timed) : nullptr;
}

Diagnostic MetricNames::why_barren() const {
  std::vector<std::string> names;
  for (const auto& [name, gauge] : gauges_) {
    if (gauge && gauge->signal != Signal::memory_used) {
      return {
          .code = "no-readings",
          .field = name,
          .message = "no value here is a utilisation: each is NaN, infinite, out of range or a DCGM blank",
          .remedy = "check the query, and that the exporter can read these GPUs"};
    }
    names.push_back(name);
  }
  return {.code = "no-utilization",
          .message = names.empty() ? "this holds no samples"
                                   : cat("this holds no utilisation, only ", join(names, 4)),
          .remedy = "add DCGM_FI_DEV_GPU_UTIL, or for MIG slices DCGM_FI_PROF_GR_ENGINE_ACTIVE"};
}

}  // namespace poolwright
