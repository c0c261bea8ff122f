#include "support/words.hpp"

#include <algorithm>

#include "support/strings.hpp"

namespace poolwright {

NameWords words_of_name(std::string_view name) {
  NameWords words(1);
  char before = 0;
  for (const char letter : name) {
    const bool upper = letter >= 'A' && letter <= 'Z';
    const bool kept = upper || (letter >= 'a' && letter <= 'z') || is_digit(letter) || letter == '%';
    const bool hump = upper && before >= 'a' && before <= 'z' && before != 'i';  // Not that of `MiB`.
    if ((!kept || hump || letter == '%') && !words.back().empty()) words.emplace_back();
    if (kept) words.back() += lowercase({&letter, 1});
    before = letter;
  }
  if (words.back().empty()) words.pop_back();
  return words;
}

bool has_name_word(const NameWords& words, std::initializer_list<std::string_view> wanted) {
  return std::ranges::find_first_of(words, wanted) != words.end();
}

}  // namespace poolwright
