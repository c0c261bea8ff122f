// Small helpers for building messages, and reading words and numbers. None depends on the locale.
#pragma once

#include <concepts>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace poolwright {

inline void append(std::string& out, std::string_view text) { out += text; }
inline void append(std::string& out, char letter) { out += letter; }
void append(std::string& out, std::integral auto number) { out += std::to_string(number); }

/// Concatenates strings, characters and integers.
template <class... Parts>
std::string cat(const Parts&... parts) {
  std::string out;
  (append(out, parts), ...);
  return out;
}

/// `text` in double quotes, with control characters escaped, and cut short if it is long.
std::string quote(std::string_view text);

/// `a, b, c`, ending in `and 4 more` after `most` of them.
std::string join(std::span<const std::string> words, std::size_t most = SIZE_MAX);

/// `1 pod`, `2 pods`.
std::string counted(std::int64_t count, std::string_view noun);

/// `90s`, `10m`, `720h`.
std::string format_time(std::int64_t seconds);

/// In the pattern, `*` stands for any text.
bool matches_glob(std::string_view pattern, std::string_view text);

std::string_view trim(std::string_view text);
std::string lowercase(std::string_view text);
constexpr bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }

/// Removes and returns the text before the first `separator`, and removes that too.
std::string_view take_until(std::string_view& text, char separator);

/// The parts between any of the `separators`, less those that are empty.
std::vector<std::string_view> split_at(std::string_view text, std::string_view separators);

/// Without their line ends.
std::vector<std::string> lines_of(std::string_view text);

/// The 64-bit FNV-1a hash. It guards against accidents only.
std::uint64_t fnv1a(std::string_view bytes);

/// The word for `value` in a list of (word, value) pairs.
constexpr std::string_view name_in(const auto& names, auto value) {
  for (const auto& [name, named] : names) {
    if (named == value) return name;
  }
  return "";
}

/// The whole of `text` as an optionally signed integer, if it is one that fits.
std::optional<std::int64_t> parse_integer(std::string_view text, int base = 10);

/// The choice that `word` is most likely a typing mistake for, if any is close.
std::optional<std::string> closest(std::string_view word, std::span<const std::string> choices);

}  // namespace poolwright
