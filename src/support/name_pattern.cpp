#include "support/name_pattern.hpp"

#include <algorithm>
#include <regex>

#include "support/strings.hpp"

namespace poolwright {
namespace {

/// The library recurses once for each state of its automaton.
constexpr std::int64_t longest_pattern = 1000;

/// At least the length with each `{m,n}` spelled out, or anything past the limit.
std::int64_t spelled_length(std::string_view pattern) {
  std::int64_t length = 0;
  std::int64_t repeated = 1;  // After a group it is all that came before, which errs on the safe side.
  for (std::size_t at = 0; at < pattern.size() && length <= longest_pattern; ++at) {
    if (pattern[at] != '{') {
      ++length;
      if (pattern[at] == ')') {
        repeated = length;
      } else if (pattern[at] != '*' && pattern[at] != '+' && pattern[at] != '?') {
        repeated = 1;
      }
      continue;
    }
    std::int64_t count = 0;
    std::int64_t most = 1;
    for (; at + 1 < pattern.size() && (is_digit(pattern[at + 1]) || pattern[at + 1] == ','); ++at) {
      count =
          pattern[at + 1] == ',' ? 0 : std::min(10 * count + (pattern[at + 1] - '0'), longest_pattern + 1);
      most = std::max(most, count);
    }
    at += pattern.substr(at + 1).starts_with('}') ? 1 : 0;
    length += repeated * most;
    repeated *= most;
  }
  return length;
}

}  // namespace

std::optional<NamePattern> compile_name_pattern(const std::string& pattern) {
  const auto has = [&](const char* part) { return pattern.find(part) != std::string::npos; };
  if (spelled_length(pattern) > longest_pattern || has("(?=") || has("(?!")) return std::nullopt;
  auto flags = std::regex::ECMAScript | std::regex::nosubs;
#ifdef __GLIBCXX__
  flags |= std::regex_constants::__polynomial;  // It would backtrack otherwise, which Go's does not.
#endif
  try {
    static_cast<void>(std::regex(pattern, flags));  // Alone, as `a)(b` is well formed below.
    // One pass over the name, where a search would start again at each character.
    return [whole = std::regex(cat(".*(?:", pattern, ").*"), flags)](const std::string& name) {
      return std::regex_match(name, whole);
    };
  } catch (const std::regex_error&) {
    return std::nullopt;
  }
}

}  // namespace poolwright
