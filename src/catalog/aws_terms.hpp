// The values in which the AWS tables are written.
#pragma once

#include <cstdint>
#include <string_view>

namespace poolwright::aws {

/// Lets a table give a price as AWS publishes it. The compiler makes it an exact integer.
struct Dollars {
  // NOLINTNEXTLINE(bugprone-incorrect-roundings)
  consteval Dollars(double dollars) : nanos(static_cast<std::int64_t>(dollars * 1e9 + 0.5)) {}

  std::int64_t nanos;  ///< Billionths, because some rates per vCPU have more than six decimals.
};

struct Processor {
  std::string_view manufacturer;
  std::string_view arch;
};

inline constexpr Processor intel{"intel", "amd64"};
inline constexpr Processor amd{"amd", "amd64"};
inline constexpr Processor graviton{"aws", "arm64"};

}  // namespace poolwright::aws
