#include "model/quantity.hpp"

#include <poolwright/error.hpp>

#include <algorithm>
#include <array>
#include <ranges>

#include "model/names.hpp"
#include "support/strings.hpp"

namespace poolwright {
namespace {

constexpr Quantity largest = Quantity{INT64_MAX} * 1000;
constexpr std::string_view binary_prefixes = "KMGTPE";

/// A multiplier of 10^decimal x 1024^binary.
struct Scale {
  std::int64_t decimal = 0;
  std::size_t binary = 0;
};

std::optional<Scale> parse_suffix(std::string_view suffix) {
  if (suffix.empty()) return Scale{};
  if (suffix.size() == 1) {
    const std::size_t index = std::string_view("num kMGTPE").find(suffix[0]);
    if (index == std::string_view::npos) return std::nullopt;
    return Scale{.decimal = 3 * (static_cast<std::int64_t>(index) - 3)};
  }
  if (const std::size_t index = binary_prefixes.find(suffix[0]);
      index != std::string_view::npos && suffix.substr(1) == "i") {
    return Scale{.binary = index + 1};
  }
  if (suffix[0] != 'e' && suffix[0] != 'E') return std::nullopt;
  const auto exponent = parse_integer(suffix.substr(1));
  if (!exponent) return std::nullopt;
  return Scale{.decimal = std::clamp<std::int64_t>(*exponent, INT32_MIN, INT32_MAX)};
}

void multiply_by_1024(std::string& digits) {
  int carry = 0;
  for (char& digit : std::views::reverse(digits)) {
    carry += (digit - '0') * 1024;
    digit = static_cast<char>('0' + carry % 10);
    carry /= 10;
  }
  digits.insert(0, std::to_string(carry));
}

/// digits x 10^shift, rounded up.
Quantity shifted(std::string_view digits, std::int64_t shift) {
  const std::int64_t whole_digits = std::ssize(digits) + shift;
  Quantity value = 0;
  bool fraction = false;
  for (std::int64_t i = 0; i < std::ssize(digits); ++i) {
    if (i < whole_digits) {
      value = std::min(largest, value * 10 + (digits[i] - '0'));
    } else {
      fraction = fraction || digits[i] != '0';
    }
  }
  for (; shift > 0 && value > 0 && value < largest; --shift) value *= 10;
  return std::min(largest, value + (fraction ? 1 : 0));
}

bool is_bytes(std::string_view name) {
  return name == resource::memory || name == resource::storage || name.starts_with("hugepages-");
}

}  // namespace

std::optional<Quantity> parse_quantity(std::string_view text, int decimals) {
  text = trim(text);
  if (text.empty()) return std::nullopt;
  const bool negative = text.starts_with('-');
  if (negative || text.starts_with('+')) text.remove_prefix(1);

  std::string digits;
  std::int64_t after_point = 0;
  for (bool point = false; !text.empty(); text.remove_prefix(1)) {
    if (is_digit(text[0])) {
      digits += text[0];
      after_point += point ? 1 : 0;
    } else if (text[0] == '.' && !point) {
      point = true;
    } else {
      break;
    }
  }
  const auto scale = parse_suffix(text);
  if (!scale) return std::nullopt;
  for (std::size_t i = 0; i < scale->binary; ++i) multiply_by_1024(digits);
  const Quantity value = shifted(digits, decimals + scale->decimal - after_point);
  return negative ? -value : value;
}

std::string quantity_remedy(std::string_view text) {
  text = trim(text);
  const std::string_view number = text.substr(0, text.find_first_not_of("0123456789."));
  const std::string unit = lowercase(trim(text.substr(number.size())));
  const std::size_t index = unit.empty() ? std::string::npos : std::string_view("kmgtpe").find(unit[0]);
  if (!number.empty() && index != std::string::npos) {
    const std::string binary = quote(cat(number, binary_prefixes[index], 'i'));
    const std::string decimal = quote(cat(number, std::string_view("kMGTPE")[index]));
    const std::string rest = unit.substr(1);
    if (rest == "i" || rest == "ib") return cat("write ", binary);
    if (text.ends_with(" m")) return cat("write ", quote(cat(number, 'm')));
    if (rest.empty() || rest == "b") return cat("write ", decimal, " (decimal) or ", binary, " (binary)");
  }
  return R"(write a number with at most one suffix, such as "2", "500m" or "16Gi")";
}

Resources to_resources(const Quantities& quantities) {
  Resources amounts;
  for (const auto& [name, quantity] : quantities) {
    amounts[name] = saturate(name == resource::cpu ? quantity : divide_up(quantity, 1000));
  }
  return amounts;
}

Resources resources(const std::map<std::string, std::string>& quantities) {
  Quantities parsed;
  for (const auto& [name, text] : quantities) {
    const auto quantity = parse_quantity(text);
    if (!quantity || *quantity < 0) {
      throw InputError({.code = "bad-quantity",
                        .field = name,
                        .message = cat(quote(text), " is not a Kubernetes quantity of zero or more"),
                        .remedy = quantity_remedy(text)});
    }
    parsed[name] = *quantity;
  }
  return to_resources(parsed);
}

std::string thousandths_text(std::int64_t value) {
  return value % 1000 == 0 ? cat(value / 1000) : cat(value, 'm');
}

std::string format_amount(std::string_view resource, std::int64_t amount) {
  if (resource == resource::cpu) return thousandths_text(amount);
  if (!is_bytes(resource) || amount == 0) return cat(amount);
  const auto with_suffix = [amount](std::int64_t base, std::string_view prefixes, std::string_view ending) {
    std::int64_t value = amount;
    std::size_t steps = 0;
    for (; value % base == 0 && steps < prefixes.size(); ++steps) value /= base;
    return steps == 0 ? cat(value) : cat(value, prefixes[steps - 1], ending);
  };
  const std::string binary = with_suffix(1024, binary_prefixes, "i");
  const std::string decimal = with_suffix(1000, "kMGTPE", "");
  return decimal.size() < binary.size() ? decimal : binary;
}

std::int64_t amount_of(const Resources& amounts, std::string_view resource) {
  const auto found = amounts.find(resource);
  return found == amounts.end() ? 0 : found->second;
}

bool is_extended(std::string_view resource) {
  return resource.find('/') != std::string_view::npos &&
         resource.find("kubernetes.io/") == std::string_view::npos;
}

bool is_accelerator(std::string_view resource) {
  return resource.starts_with("nvidia.com/") || resource.starts_with(resource::neuron) ||
         resource == resource::amd_gpu || resource == resource::tpu || resource == "habana.ai/gaudi";
}

bool has_accelerator(const Resources& amounts) {
  return std::ranges::any_of(
      amounts, [](const auto& entry) { return entry.second > 0 && is_accelerator(entry.first); });
}

std::optional<std::int64_t> parse_millionths(std::string_view text) {
  text = trim(text);
  const bool unsigned_number = text.find_first_not_of("0123456789.e+-") == std::string_view::npos &&
                               text.find_first_of("0123456789") < text.find_first_of("e+-");
  if (!unsigned_number) return std::nullopt;
  // With one more decimal, to round to the nearest: a float may be written 0.30000000000000004.
  const auto value = parse_quantity(text, 7);
  return value ? std::optional(saturate((*value + 5) / 10)) : std::nullopt;
}

}  // namespace poolwright
