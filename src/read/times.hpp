// Times in manifests.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "document/field.hpp"

namespace poolwright {

/// Seconds since 1970, from a timestamp that a cluster wrote. Unset if it is absent or malformed, or is the
/// zero that stands for a time that never came.
std::optional<std::int64_t> read_instant(const Field& field);

/// Seconds, from `90s`, `1h30m` or `0`. Any other bare number has no known unit.
std::optional<std::int64_t> parse_setting_span(std::string_view text);
/// The same, from a field that must have one.
std::int64_t read_setting_span(const Field& field);

/// Seconds, for the level that follows `earlier`.
std::int64_t read_level_start(const Field& field, const auto& earlier) {
  const std::int64_t from = read_setting_span(field);
  if (earlier.empty() ? from != 0 : from <= earlier.back().from_seconds)
    field.fail("bad-value", "levels start at 0 and go forward in time", "add one from 0, or reorder them");
  return from;
}

}  // namespace poolwright
