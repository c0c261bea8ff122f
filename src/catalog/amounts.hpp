// Arithmetic on amounts that are not negative. It saturates, since a setting may be any 64-bit number.
#pragma once

#include <cstdint>
#include <limits>

#include "support/units.hpp"

namespace poolwright::amounts {

inline constexpr std::int64_t most = std::numeric_limits<std::int64_t>::max();
inline constexpr std::int64_t mib = std::int64_t{1} << 20U;
inline constexpr std::int64_t gib = bytes_per_gib;

constexpr std::int64_t plus(std::int64_t a, std::int64_t b) { return a > most - b ? most : a + b; }
constexpr std::int64_t minus(std::int64_t a, std::int64_t b) { return a > b ? a - b : 0; }
constexpr std::int64_t times(std::int64_t a, std::int64_t b) { return b != 0 && a > most / b ? most : a * b; }

/// So many millionths of an amount, rounded up. `millionths` is at most a million.
constexpr std::int64_t share(std::int64_t amount, std::int64_t millionths) {
  constexpr std::int64_t million = 1'000'000;
  return amount / million * millionths + (amount % million * millionths + million - 1) / million;
}

}  // namespace poolwright::amounts
