// The options of `usage` and of its metrics in the C ABI, under the rules of options.hpp.
#pragma once

#include <poolwright/usage.hpp>

#include <string_view>

namespace poolwright {

MetricsOptions parse_metrics_options(std::string_view json);
UsageOptions parse_usage_options(std::string_view json);

}  // namespace poolwright
