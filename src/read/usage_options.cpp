#include "read/usage_options.hpp"

#include <array>
#include <utility>
#include <vector>

#include "prices/calendar.hpp"
#include "read/field.hpp"
#include "support/strings.hpp"
#include "support/wide.hpp"

namespace poolwright {
namespace {

Field root_of_options(std::string_view json, std::string_view known, Subject& subject) {
  const std::vector<NodePtr> documents = parse_json(trim(json).empty() ? "{}" : json, subject.file);
  Field root(documents.back(), subject);
  if (documents.size() > 1) root.fail("bad-json", "there is more than one value", "give a single object");
  root.refuse_unknown_keys(known);
  return root;
}

std::optional<std::int64_t> seconds_in_option(const Field& field) {
  if (!field) return std::nullopt;
  if (const auto seconds = parse_integer(field.text())) return seconds;
  if (const auto seconds = parse_span(field.text())) return seconds;
  field.fail("bad-value", cat(quote(field.text()), " is not a length of time"),
             "write whole seconds, or one such as 30s, 5m or 7d");
}

}  // namespace

MetricsOptions parse_metrics_options(std::string_view json) {
  constexpr auto units = std::to_array<std::pair<std::string_view, UtilizationUnit>>(
      {{"percent", UtilizationUnit::percent}, {"ratio", UtilizationUnit::ratio}});
  Subject subject{.file = "<options>"};
  const Field root = root_of_options(json, "unit columns", subject);
  MetricsOptions options;
  if (root["unit"]) options.unit = root["unit"].choice(units);
  for (const auto& [name, theirs] : root["columns"].entries()) options.columns[name] = theirs.text();
  return options;
}

UsageOptions parse_usage_options(std::string_view json) {
  Subject subject{.file = "<options>"};
  const Field root = root_of_options(json, "idle_below interval gpu_model min_history", subject);
  UsageOptions options{.interval_seconds = seconds_in_option(root["interval"]),
                       .gpu_model = root["gpu_model"].text()};
  if (root["idle_below"]) options.idle_below = real(saturate(root["idle_below"].quantity())) / 1000;
  options.min_history_seconds = seconds_in_option(root["min_history"]).value_or(options.min_history_seconds);
  return options;
}

}  // namespace poolwright
