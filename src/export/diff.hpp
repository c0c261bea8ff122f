#pragma once

#include <string>
#include <string_view>

namespace poolwright {

/// In the unified format, with three lines of context. Empty if they have the same lines.
std::string unified_diff(std::string_view old_name, std::string_view old_text, std::string_view new_name,
                         std::string_view new_text);

}  // namespace poolwright
