// Units of size and time.
#pragma once

#include <cstdint>

#include "support/wide.hpp"

namespace poolwright {

inline constexpr std::int64_t bytes_per_gib = std::int64_t{1} << 30U;
inline constexpr std::int64_t hours_per_month = 730;  ///< A twelfth of a year, as the clouds reckon it.

constexpr double in_hours(Wide seconds) { return static_cast<double>(seconds) / 3600; }

}  // namespace poolwright
