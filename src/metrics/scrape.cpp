// An exporter's own page, in Prometheus's text format or OpenMetrics: one scrape, or many appended.
#include <cmath>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "document/text.hpp"
#include "metrics/formats.hpp"
#include "metrics/line_format.hpp"
#include "support/strings.hpp"

namespace poolwright {
namespace {

struct SampleText {
  double value = 0;
  std::optional<std::int64_t> time{};
};

/// What follows a series' name: a value, perhaps a timestamp, perhaps an exemplar.
std::optional<SampleText> parse_sample_text(std::string_view text) {
  text = trim(text.substr(0, text.find('#')));
  const std::size_t space = text.find_first_of(" \t");
  const std::optional<double> value = parse_sample_value(text.substr(0, space));
  if (!value) return std::nullopt;
  if (space == std::string_view::npos) return SampleText{*value};
  const std::optional<double> stamp = parse_sample_value(trim(text.substr(space)));
  if (!stamp) return std::nullopt;
  // OpenMetrics counts seconds and the older format milliseconds, but only the last line tells them apart.
  // As milliseconds, any smaller number would be before 1974.
  const std::optional<std::int64_t> time = reading_time(std::abs(*stamp) < 1e11 ? *stamp * 1000 : *stamp);
  return time ? std::optional(SampleText{*value, time}) : std::nullopt;
}

/// The length of the series' name with its labels, found without reading them.
std::size_t series_name_length(std::string_view line, std::size_t bare) {
  const std::size_t brace = line.find_first_not_of(" \t", bare);
  if (brace == std::string_view::npos || line[brace] != '{') return bare;
  bool quoted = false;
  for (std::size_t at = brace; at < line.size(); ++at) {
    if (line[at] == '\\') {
      ++at;
    } else if (line[at] == '"') {
      quoted = !quoted;
    } else if (line[at] == '}' && !quoted) {
      return at + 1;
    }
  }
  return line.size();
}

bool is_sample_line(std::string_view line) {
  const std::optional<Labels> labels = take_series_name(line);
  if (!labels || !parse_sample_text(line)) return false;
  const std::string& name = labels->at("__name__");
  return labels->size() > 1 || (name.find('_') != std::string::npos && !name.ends_with(':'));
}

class ScrapeFormat final : public LineFormat {
 public:
  ScrapeFormat(const std::string& file, GpuReadings& readings) : LineFormat(file), readings_(readings) {}

  [[nodiscard]] Diagnostic why_barren() const override { return names_.why_barren(); }

 private:
  void take_line(std::string_view line, bool ended) override {
    line = trim(line);
    if (line.empty()) return;
    const std::string_view name = line.substr(0, line.find_first_of("{ \t"));
    // A scrape has each metric's lines together.
    if (name != last_name_) {
      readings_.scrapes.separate();
      last_name_ = name;
      // What is no metric's name is a comment, or a date that a script wrote between scrapes.
      const bool plausible = !name.starts_with('#') && name.find('_') != std::string_view::npos;
      wanted_ = name.empty() || (plausible && names_.wanted(name));
    }
    if (!wanted_) return;
    const std::size_t length = series_name_length(line, name.size());
    const std::optional<SampleText> sample = parse_sample_text(line.substr(length));
    if (sample) {
      if (GpuSeries* const series = series_named(line.substr(0, length), sample->time.has_value()))
        readings_.add(*series, sample->time.value_or(0), sample->value, place());
    } else if (ended) {
      refuse_line();
    } else {
      readings_.warnings.insert(cat(place().file, ": the last line is cut short, and is left out."));
    }
  }

  GpuSeries* series_named(std::string_view text, bool timed) {
    auto& known = timed ? timed_ : untimed_;
    if (const auto found = known.find(text); found != known.end()) return found->second;
    std::string_view rest = text;
    const std::optional<Labels> labels = take_series_name(rest);
    if (!labels) refuse_line();
    return known[cat(text)] = names_.open(*labels, timed, readings_);
  }

  [[noreturn]] void refuse_line() const {
    refuse("bad-sample", "this line is not `name{label=\"value\",...} number [timestamp]`",
           "remove the line, or save the scrape again", last_name_);
  }

  GpuReadings& readings_;
  MetricNames names_;
  std::map<std::string, GpuSeries*, std::less<>> timed_;
  std::map<std::string, GpuSeries*, std::less<>> untimed_;
  std::string last_name_ = "#";
  bool wanted_ = false;
};

}  // namespace

std::unique_ptr<MetricsFormat> open_scrape(const StreamHead& head, GpuReadings& readings) {
  // Other lines may come first, such as the command that fetched it. But a manifest may quote a scrape.
  bool first = true;
  for (std::string_view text = head.text; !text.empty();) {
    const std::string_view line = trim(take_until(text, '\n'));
    if (line.empty() || line.starts_with('#')) continue;
    if ((first && is_sample_line(line)) || matches_glob("DCGM_FI_*{*=\"*} *", line))
      return std::make_unique<ScrapeFormat>(head.file, readings);
    if (std::exchange(first, false) && looks_like_manifest(head.text)) break;
  }
  return nullptr;
}

}  // namespace poolwright
