#include "read/usage_options.hpp"

#include <array>
#include <utility>

#include "read/option_fields.hpp"

namespace poolwright {

MetricsOptions parse_metrics_options(std::string_view json) {
  constexpr auto units = std::to_array<std::pair<std::string_view, UtilizationUnit>>(
      {{"percent", UtilizationUnit::percent}, {"ratio", UtilizationUnit::ratio}});
  MetricsOptions options;
  with_options(json, "unit columns", [&](const Field& root) {
    if (root["unit"]) options.unit = root["unit"].choice(units);
    for (const auto& [name, theirs] : root["columns"].entries()) options.columns[name] = theirs.text();
  });
  return options;
}

UsageOptions parse_usage_options(std::string_view json) {
  UsageOptions options;
  with_options(json, "idle_below interval gpu_model min_history", [&](const Field& root) {
    options.interval_seconds = read_time_span(root["interval"]);
    options.gpu_model = root["gpu_model"].text();
    if (root["idle_below"]) options.idle_below = read_number(root["idle_below"]);
    options.min_history_seconds = read_time_span(root["min_history"]).value_or(options.min_history_seconds);
  });
  return options;
}

}  // namespace poolwright
