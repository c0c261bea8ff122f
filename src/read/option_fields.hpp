// What the readers of the C ABI's options share.
#pragma once

#include <poolwright/decide.hpp>

#include <functional>
#include <optional>
#include <string_view>

#include "document/field.hpp"

namespace poolwright {

/// Gives `read` the one object in `json`, if there is one. `known` has its keys, with spaces between.
void with_options(std::string_view json, std::string_view known,
                  const std::function<void(const Field&)>& read);

double read_number(const Field& field);

/// Seconds, or text such as `90m`.
std::optional<std::int64_t> read_time_span(const Field& field);

inline constexpr std::string_view condition_keys = "boot device_plugin pull checkpoint upgrade_every";
inline constexpr std::string_view mishap_keys = "spot_interruptions_per_hour node_failures_per_hour";
Conditions read_conditions(const Field& root);

}  // namespace poolwright
