#pragma once

#include <algorithm>
#include <cstdint>

namespace poolwright {

/// Holds any product of two 64-bit integers.
__extension__ using Wide = __int128;

constexpr std::int64_t saturate(Wide value) {
  return static_cast<std::int64_t>(std::clamp<Wide>(value, -INT64_MAX, INT64_MAX));
}

/// Division that rounds up. `divisor` is positive.
constexpr Wide divide_up(Wide value, Wide divisor) { return value / divisor + (value % divisor > 0 ? 1 : 0); }

constexpr double real(std::int64_t value) { return static_cast<double>(value); }

}  // namespace poolwright
