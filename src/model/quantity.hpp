// Kubernetes resource quantities, exactly.
#pragma once

#include <poolwright/model/units.hpp>

#include <optional>
#include <string>
#include <string_view>

#include "support/wide.hpp"

namespace poolwright {

/// Thousandths of a unit: the precision that the API server keeps for a pod's resources.
using Quantity = Wide;
using Quantities = std::map<std::string, Quantity, std::less<>>;

/// Rounds away from zero to a thousandth, and saturates at 2^63 - 1 units. Unset if malformed.
/// Other `decimals` give another precision than thousandths.
std::optional<Quantity> parse_quantity(std::string_view text, int decimals = 3);

/// A decimal number with no suffix, in millionths. Unset if it is anything else.
std::optional<std::int64_t> parse_millionths(std::string_view text);

/// What to write in place of a malformed quantity.
std::string quantity_remedy(std::string_view text);

/// Rounds up to the units of Resources.
Resources to_resources(const Quantities& quantities);

/// As Kubernetes prints a quantity of so many thousandths.
std::string thousandths_text(std::int64_t value);

/// An amount from Resources as a person would write it: `1500m`, `13Gi`, `8`. Exact.
std::string format_amount(std::string_view resource, std::int64_t amount);

/// 0 for a resource that is not listed.
std::int64_t amount_of(const Resources& amounts, std::string_view resource);

/// Whether the resource is a device or other count named under a domain, such as `nvidia.com/gpu`.
bool is_extended(std::string_view resource);

/// A GPU, or a part of one, or another chip for training.
bool is_accelerator(std::string_view resource);
bool has_accelerator(const Resources& amounts);

}  // namespace poolwright
