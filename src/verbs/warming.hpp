// From a load's forecast to a schedule of replicas and nodes, and its trial on held-out time.
#pragma once

#include <poolwright/simulate.hpp>

#include <vector>

#include "simulate/replay.hpp"

namespace poolwright {

/// As `replay`, with a forecast for each service whose load is long enough. `period` is 0 to choose one.
Replayed replay_with_forecasts(const LiveModel& model, ReplayOrder order, Time period, Workers& workers);

}  // namespace poolwright
