// Pod autoscalers and loads, as they were read and as they ran.
#pragma once

#include <poolwright/simulate.hpp>

#include "document/json_writer.hpp"

namespace poolwright {

Json write_scaler(const PodScaler& scaler);
Json write_load(const LoadSeries& load);
Json write_service_run(const ServiceRun& run);

}  // namespace poolwright
