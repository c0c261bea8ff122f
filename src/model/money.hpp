#pragma once

#include <poolwright/model/units.hpp>

#include <string>

namespace poolwright {

/// `$17.624`: exact, with at least two decimals.
inline std::string format_dollars(Money money) {
  std::string digits = std::to_string(money.micros < 0 ? -money.micros : money.micros);
  if (digits.size() < 7) digits.insert(0, 7 - digits.size(), '0');
  digits.insert(digits.size() - 6, ".");
  for (int spare = 4; spare > 0 && digits.back() == '0'; --spare) digits.pop_back();
  return (money.micros < 0 ? "-$" : "$") + digits;
}

}  // namespace poolwright
