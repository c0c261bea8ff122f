// The documents by which trials leave a process, and their outcomes come back.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "tune/trial.hpp"

namespace poolwright {

/// `{"schema": "poolwright.trials/v1", "done": ..., "trials": [...]}`. Each trial is a string, and holds the
/// text of both options, so that it can be run alone.
std::string to_json(std::span<const tuning::Trial> trials, double done, std::string_view read_options,
                    std::string_view tune_options);

std::string to_json(const tuning::Outcome& outcome);

}  // namespace poolwright
