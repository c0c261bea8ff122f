#include "model/metric_meaning.hpp"

#include <algorithm>
#include <string>
#include <vector>

#include "support/strings.hpp"
#include "support/words.hpp"

namespace poolwright {
namespace {

/// Labels are named by users, and say nothing of what is measured.
std::string without_selectors(std::string_view query) {
  std::string rest;
  int depth = 0;
  for (const char letter : query) {
    depth += letter == '{' ? 1 : 0;
    rest += depth == 0 ? letter : ' ';
    depth -= letter == '}' && depth > 0 ? 1 : 0;
  }
  return rest;
}

/// Empty unless the query has exactly one, as `sum(a) / count(a)` could be anything.
std::string sole_aggregation(const std::string& query) {
  const auto in_name = [](char letter) {
    return (letter >= 'a' && letter <= 'z') || is_digit(letter) || letter == '_' || letter == ':';
  };
  std::vector<std::string> found;
  for (auto at = query.begin(); at != query.end();) {
    const auto end = std::find_if_not(at, query.end(), in_name);
    const std::string name(at, end);
    if (has_name_word({name}, {"sum", "avg", "max", "min", "count"})) found.push_back(name);
    at = std::find_if(end, query.end(), in_name);
  }
  return found.size() == 1 ? found[0] : "";
}

LoadSeries::Signal signal_of_text(const std::string& text, std::int64_t target) {
  using Signal = LoadSeries::Signal;
  const NameWords words = words_of_name(text);
  const auto has = [&](std::initializer_list<std::string_view> any) { return has_name_word(words, any); };
  const bool counts_calls =
      matches_glob("*_count*", text) && !matches_glob("*_sum*", text);  // As in `duration_seconds_count`.
  if (has({"fb", "mem", "memory", "cache", "power", "temp", "temperature"}) ||
      (has({"latency", "duration"}) && !counts_calls))
    return Signal::none;
  if (has({"dcgm", "util", "utilization", "duty"}))
    return (has({"prof"}) && !has({"100"})) || target <= 1000 ? Signal::ratio : Signal::percent;
  return has({"rate", "irate", "rps", "qps"}) || (has({"per"}) && has({"second"})) ? Signal::rate
                                                                                   : Signal::backlog;
}

}  // namespace

MetricMeaning meaning_of(const ScalingMetric& metric) {
  const std::string query = without_selectors(metric.query);
  MetricMeaning meaning{.signal = signal_of_text(cat(metric.name, ' ', query), metric.target),
                        .needs_pods = has_name_word(words_of_name(query), {"dcgm", "vllm", "sglang", "tgi"})};
  const std::string fold = sole_aggregation(lowercase(query));
  if (fold == "sum") meaning.fold = MetricMeaning::Fold::sum;
  // A queue has one series, whose mean is its whole length.
  if ((fold == "avg" || fold == "max") && (meaning.needs_pods || shows_busy_share(meaning.signal)))
    meaning.fold = MetricMeaning::Fold::mean;
  return meaning;
}

}  // namespace poolwright
