// What a report of usage says about its own readings and method.
#pragma once

#include <poolwright/usage.hpp>

#include <string>
#include <vector>

#include "metrics/readings.hpp"
#include "usage/accounts.hpp"

namespace poolwright {

std::vector<std::string> warnings_on_readings(const GpuReadings& readings, const UsageAccounts& accounts);

/// Only those that bear on this result.
std::vector<std::string> assumptions_of_usage(const GpuReadings& readings, const UsageAccounts& accounts,
                                              const UsageOptions& options, const Usage& result);

}  // namespace poolwright
