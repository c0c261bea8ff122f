// The part of validate(Scenario) for pod autoscalers and loads. It throws InputError.
#pragma once

#include <poolwright/model/scenario.hpp>

namespace poolwright {

void validate_scaling(const Scenario& scenario);

}  // namespace poolwright
