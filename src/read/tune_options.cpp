#include "read/tune_options.hpp"

#include <algorithm>
#include <cmath>

#include "model/autoscalers.hpp"
#include "read/option_fields.hpp"
#include "support/strings.hpp"

namespace poolwright {

TuneOptions parse_tune_options(std::string_view json) {
  TuneOptions options;
  const std::string keys =
      cat("autoscaler max_pools max_wait budget_per_month commit_discount hold_out effort seed threads ",
          "cluster ", mishap_keys, ' ', condition_keys);
  with_options(json, keys, [&](const Field& root) {
    if (root["autoscaler"]) options.autoscaler = root["autoscaler"].choice(autoscaler_words);
    options.conditions = read_conditions(root);
    options.max_pools = static_cast<int>(root["max_pools"].integer(options.max_pools, INT32_MIN));
    options.max_wait_seconds = read_time_span(root["max_wait"]);
    if (root["budget_per_month"])
      options.budget_per_month =
          Money{std::llround(std::clamp(read_number(root["budget_per_month"]), -1.0, 1e12) * 1e6)};
    if (root["commit_discount"]) options.commit_discount = read_number(root["commit_discount"]);
    if (root["hold_out"]) options.hold_out = read_number(root["hold_out"]);
    if (root["effort"]) options.effort = read_number(root["effort"]);
    options.seed = root["seed"].integer(1, 0, INT64_MAX - INT32_MAX);
    options.threads = static_cast<int>(root["threads"].integer(0, INT32_MIN));
    options.exporting.cluster = root["cluster"].text();
  });
  return options;
}

ExportRequest parse_export_options(std::string_view json) {
  ExportRequest request;
  with_options(json, "cluster write", [&](const Field& root) {
    request.options.cluster = root["cluster"].text();
    if (root["write"]) request.folder = root["write"].text();
  });
  return request;
}

}  // namespace poolwright
