#include "tune/trial_documents.hpp"

#include "model/autoscalers.hpp"
#include "read/option_fields.hpp"
#include "read/saved_export.hpp"
#include "support/strings.hpp"

namespace poolwright::tuning {
namespace {

/// As text, since JSON's readers round large numbers.
std::int64_t read_long_number(const Field& field) {
  const std::optional<std::int64_t> number = parse_integer(field.required().text());
  if (!number) field.fail("bad-value", "this is not a whole number", "pass the document on unchanged");
  return *number;
}

}  // namespace

std::pair<Trial, TrialTerms> parse_trial(std::string_view json) {
  Trial trial;
  TrialTerms terms;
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

std::vector<Outcome> parse_outcomes(std::string_view json) {
  std::vector<Outcome> outcomes;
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

}  // namespace poolwright::tuning
