// Quantities that remember their notation, so that they print as in Kubernetes' own messages.
#pragma once

#include <poolwright/model/policies.hpp>

#include <map>
#include <string>
#include <string_view>

#include "model/quantity.hpp"

namespace poolwright {

/// `1500M`, `1536Mi` or `15e8`.
enum class Notation { decimal, binary, exponent };

struct ApiQuantity {
  Quantity value = 0;
  Notation notation = Notation::decimal;

  /// A sum takes the notation of its first term that is not zero.
  ApiQuantity& operator+=(const ApiQuantity& other) {
    if (value == 0) notation = other.notation;
    value += other.value;
    return *this;
  }
  friend ApiQuantity operator*(ApiQuantity one, std::int64_t count) {
    return {one.value * count, one.notation};
  }
};

using ApiQuantities = std::map<std::string, ApiQuantity, std::less<>>;

Notation notation_of(std::string_view text);

/// With the largest suffix of its notation that leaves a whole number. It must not be negative.
std::string to_string(const ApiQuantity& quantity);

/// Each text must be a quantity.
ApiQuantities parse_quantities(const QuantityTexts& texts);
QuantityTexts to_texts(const ApiQuantities& quantities);

/// Rounds up to the units of Resources, and leaves out zeros.
Resources to_resources(const ApiQuantities& quantities);

}  // namespace poolwright
