// Changes a YAML file as a person would: only the entries that differ, so that comments and layout stay.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "document/document.hpp"

namespace poolwright {

/// `text` parses as `before`. Returns text that parses as `after`, which has a document, or null, for each of
/// those. A document that cannot be changed in part, such as one with aliases, is written again whole.
std::string spliced(const std::string& text, std::span<const NodePtr> before, std::span<const NodePtr> after);

}  // namespace poolwright
