// A controller's flags, from its container to its settings.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "document/field.hpp"
#include "model/settings.hpp"

namespace poolwright {

struct GivenFlag {
  std::string name;                  ///< Without its dashes.
  std::optional<std::string> value;  ///< What follows `=`.
  std::string next;                  ///< The word after it, unless that is a flag too.
  Field field;

  [[nodiscard]] std::string text() const { return value.value_or(next); }
};

/// Those of its `command` and `args`, in order, also where a shell is given them as one string.
std::vector<GivenFlag> flags_of(const Field& container);

/// Returns what to write instead if the text is no value for the slot, which then stays as it was.
std::optional<std::string> fill_slot(const FlagSlot& slot, std::string_view text);

/// Whether the slots have the flag. A bad value is noted, not refused, as no plan depends on it.
bool apply_flag(const GivenFlag& flag, std::span<const FlagSlot> slots);

/// Whether the flag has this value, however it is spelled: `10s` is `0m10s`.
bool flag_says(const GivenFlag& flag, std::string_view value);

}  // namespace poolwright
