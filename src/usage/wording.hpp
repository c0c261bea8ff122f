// Figures as sentences give them.
#pragma once

#include <cmath>
#include <cstdint>
#include <string>

#include "support/strings.hpp"

namespace poolwright {

/// `12.5`, or `12`.
inline std::string spoken_tenths(double number) {
  const std::int64_t tenths = std::llround(number * 10);
  return cat(tenths / 10, tenths % 10 == 0 ? "" : cat('.', tenths % 10));
}

inline std::string spoken_share(double ratio) { return spoken_tenths(ratio * 100) + '%'; }
inline std::string spoken_gib(double mib) { return spoken_tenths(mib / 1024) + " GiB"; }

/// Rounded down, so that too short a time never reads as enough.
inline std::string spoken_time(double milliseconds) {
  const bool hours = milliseconds >= 3.6e6;
  const bool minutes = milliseconds >= 6e4;
  const double unit = (hours ? 60 : 1) * (minutes ? 60 : 1) * 1000;
  const char* const below_hours = minutes ? " min" : " s";
  return spoken_tenths(std::floor(milliseconds / unit * 10) / 10) + (hours ? " h" : below_hours);
}

}  // namespace poolwright
