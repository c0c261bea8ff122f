// Documents as text.
#pragma once

#include <string>

#include "document/document.hpp"

namespace poolwright {

/// In block style, but for short lists and their items. parse_yaml reads it back as the same tree, so text
/// that looks like a number or a boolean is quoted.
std::string to_yaml(const Node& document);

std::string to_json_text(const Node& document);

}  // namespace poolwright
