// The parts of validate(Scenario) for what only a run over time uses. Each throws InputError.
#pragma once

#include <poolwright/model/scenario.hpp>

#include <vector>

namespace poolwright {

void validate_jobs(const Scenario& scenario);
/// For a run that lasts until its jobs have ended.
void validate_run_length(const std::vector<Job>& jobs);
void validate_stock(const std::vector<Stock>& stock);
void validate_controllers(const Controllers& controllers);

}  // namespace poolwright
