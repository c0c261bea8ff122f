// Trials and their outcomes, as they come back from another process.
#pragma once

#include <string_view>
#include <utility>
#include <vector>

#include "tune/trial.hpp"

namespace poolwright::tuning {

std::pair<Trial, TrialTerms> parse_trial(std::string_view json);
/// A list of what trials gave.
std::vector<Outcome> parse_outcomes(std::string_view json);

}  // namespace poolwright::tuning
