#pragma once

#include <poolwright/decide.hpp>

#include "support/monitor.hpp"

namespace poolwright {

/// `decide` for Autoscaler::hpa: a step of every HPA and ScaledObject. The scenario is valid.
Decision decide_pods(const Scenario& scenario, const DecideOptions& options, std::int64_t now,
                     Monitor& monitor);

}  // namespace poolwright
