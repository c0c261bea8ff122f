#pragma once

#include <poolwright/model/scenario.hpp>

namespace poolwright {

/// Puts the jobs of Scenario::unfinished in the place of its workloads.
void take_unfinished_as_jobs(Scenario& scenario);

}  // namespace poolwright
