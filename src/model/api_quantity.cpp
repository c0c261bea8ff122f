#include "model/api_quantity.hpp"

#include "support/strings.hpp"

namespace poolwright {
namespace {

/// Sums of quantities can pass 64 bits.
std::string digits_of(Wide value) {
  return cat(value < 10 ? "" : digits_of(value / 10), static_cast<int>(value % 10));
}

/// Divides by `base` while that is exact, at most `most` times, and says how often.
std::size_t strip(Wide& value, Wide base, std::size_t most) {
  std::size_t steps = 0;
  for (; steps < most && value % base == 0; ++steps) value /= base;
  return steps;
}

}  // namespace

Notation notation_of(std::string_view text) {
  text = trim(text);
  if (text.ends_with('i')) return Notation::binary;
  const std::size_t letter = text.find_first_of("eE");
  return letter != std::string_view::npos && letter + 1 < text.size() ? Notation::exponent
                                                                      : Notation::decimal;
}

std::string to_string(const ApiQuantity& quantity) {
  Wide value = quantity.value;
  if (value == 0) return "0";
  if (quantity.notation == Notation::binary && value % 1000 == 0 && value / 1000 >= 1024) {
    value /= 1000;
    const std::size_t steps = strip(value, 1024, 6);
    return steps == 0 ? digits_of(value) : cat(digits_of(value), "KMGTPE"[steps - 1], 'i');
  }
  const std::size_t steps = strip(value, 1000, 7);
  if (steps == 1) return digits_of(value);
  if (quantity.notation == Notation::exponent)
    return cat(digits_of(value), 'e', 3 * static_cast<int>(steps) - 3);
  return cat(digits_of(value), "m kMGTPE"[steps]);
}

ApiQuantities parse_quantities(const QuantityTexts& texts) {
  ApiQuantities parsed;
  for (const auto& [name, text] : texts) parsed[name] = {parse_quantity(text).value(), notation_of(text)};
  return parsed;
}

QuantityTexts to_texts(const ApiQuantities& quantities) {
  QuantityTexts texts;
  for (const auto& [name, quantity] : quantities) texts[name] = to_string(quantity);
  return texts;
}

Resources to_resources(const ApiQuantities& quantities) {
  Quantities values;
  for (const auto& [name, quantity] : quantities) {
    if (quantity.value != 0) values[name] = quantity.value;
  }
  return to_resources(values);
}

}  // namespace poolwright
