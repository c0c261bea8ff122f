#pragma once

#include <poolwright/decide.hpp>

#include <algorithm>
#include <optional>
#include <string>

#include "model/validate.hpp"

namespace poolwright::hpa {

/// A state comes from outside, so each value is held to a size at which no sum overflows.
inline std::optional<std::int64_t> saved(const AutoscalerState& state, const std::string& key) {
  const auto found = state.find(key);
  if (found == state.end()) return std::nullopt;
  return std::clamp(found->second, -most_seconds, most_seconds);
}

}  // namespace poolwright::hpa
