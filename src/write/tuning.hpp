// The documents by which trials leave a process, and their outcomes come back.
#pragma once

#include <span>
#include <string>

#include "tune/trial.hpp"

namespace poolwright {

/// `{"schema": "poolwright.trials/v1", "done": ..., "trials": [...]}`. Each trial is a string.
std::string to_json(std::span<const tuning::Trial> trials, double done, const tuning::TrialTerms& terms);

std::string to_json(const tuning::Outcome& outcome);

}  // namespace poolwright
