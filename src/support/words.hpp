// The words of a metric's or a column's name.
#pragma once

#include <initializer_list>
#include <string>
#include <string_view>
#include <vector>

namespace poolwright {

using NameWords = std::vector<std::string>;

/// In lower case, parted by marks and by humps. `%` is a word.
NameWords words_of_name(std::string_view name);

bool has_name_word(const NameWords& words, std::initializer_list<std::string_view> wanted);

}  // namespace poolwright
