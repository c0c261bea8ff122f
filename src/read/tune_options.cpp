#include "read/tune_options.hpp"

#include <algorithm>
#include <cmath>

#include "model/autoscalers.hpp"
#include "read/option_fields.hpp"
#include "read/saved_export.hpp"
#include "support/strings.hpp"

namespace poolwright {
namespace {

/// As text, since JSON's readers round large numbers.
std::int64_t read_long_number(const Field& field) {
  const std::optional<std::int64_t> number = parse_integer(field.required().text());
  if (!number) field.fail("bad-value", "this is not a whole number", "pass the document on unchanged");
  return *number;
}

}  // namespace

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

std::pair<tuning::Trial, tuning::TrialTerms> parse_trial(std::string_view json) {
  tuning::Trial trial;
  tuning::TrialTerms terms;
  with_options(json, "version read_options options autoscaler seeds from until middle files",
               [&](const Field& root) {
                 trial = {read_export_files(root["files"]),
                          {read_long_number(root["from"]), read_long_number(root["until"])},
                          root["autoscaler"].required().choice(autoscaler_words),
                          static_cast<int>(root["seeds"].integer(1, 1, 1000))};
                 if (root["middle"]) trial.middle = read_long_number(root["middle"]);
                 terms = {root["version"].text(), root["read_options"].text(), root["options"].text()};
               });
  return {std::move(trial), std::move(terms)};
}

std::vector<tuning::Outcome> parse_outcomes(std::string_view json) {
  std::vector<tuning::Outcome> outcomes;
  Subject subject{.file = "<outcomes>"};
  for (const NodePtr& document : parse_json(json, subject.file)) {
    for (const Field& one : Field(document, subject).items()) {
      const auto count = [&](const char* key) { return one[key].required().integer(0, 0, INT64_MAX); };
      outcomes.push_back({{read_long_number(one["micros"])},
                          count("wait"),
                          count("undone"),
                          count("dropped"),
                          {{{read_long_number(one["first"])}, {read_long_number(one["second"])}}}});
      for (const Field& name : one["stuck"].items()) outcomes.back().stuck.insert(name.text());
    }
  }
  return outcomes;
}

}  // namespace poolwright
