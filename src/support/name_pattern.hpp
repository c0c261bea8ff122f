#pragma once

#include <functional>
#include <optional>
#include <string>

namespace poolwright {

/// Whether a regular expression matches some part of a name, in time that is linear in the name.
using NamePattern = std::function<bool(const std::string&)>;

/// Unset if it is malformed, looks ahead or back, or is over 1,000 characters with its repeats spelled out.
std::optional<NamePattern> compile_name_pattern(const std::string& pattern);

}  // namespace poolwright
