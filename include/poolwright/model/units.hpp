#pragma once

#include <compare>
#include <cstdint>
#include <map>
#include <string>

namespace poolwright {

/// US dollars, in millionths. Prices and costs are per hour unless their name says otherwise.
struct Money {
  std::int64_t micros = 0;

  [[nodiscard]] constexpr double dollars() const { return static_cast<double>(micros) / 1e6; }

  constexpr Money& operator+=(Money other) {
    micros += other.micros;
    return *this;
  }
  friend constexpr Money operator+(Money a, Money b) { return {a.micros + b.micros}; }
  friend constexpr Money operator-(Money a, Money b) { return {a.micros - b.micros}; }
  friend constexpr Money operator*(Money a, std::int64_t count) { return {a.micros * count}; }
  friend constexpr auto operator<=>(Money, Money) = default;
};

/// Amounts by Kubernetes resource name: `cpu` in thousandths, all others in whole units (memory in bytes).
using Resources = std::map<std::string, std::int64_t, std::less<>>;

using Labels = std::map<std::string, std::string, std::less<>>;

/// Converts quantities as a manifest writes them: `resources({{"cpu", "2"}, {"memory", "13Gi"}})`.
/// Throws InputError if one is malformed or negative.
Resources resources(const std::map<std::string, std::string>& quantities);

}  // namespace poolwright
