// The options of `tune` and `export` in the C ABI, under the rules of options.hpp, and the documents of
// trials.
#pragma once

#include <poolwright/tune.hpp>

#include <optional>
#include <string_view>
#include <utility>
#include <vector>

#include "tune/trial.hpp"

namespace poolwright {

TuneOptions parse_tune_options(std::string_view json);

struct ExportRequest {
  ExportOptions options;
  std::optional<std::string> folder;
};
ExportRequest parse_export_options(std::string_view json);

std::pair<tuning::Trial, tuning::TrialTerms> parse_trial(std::string_view json);
/// A list of what trials gave.
std::vector<tuning::Outcome> parse_outcomes(std::string_view json);

}  // namespace poolwright
