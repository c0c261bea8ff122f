// Myers' greedy search for a shortest script of edits: for each number of them, how far each diagonal gets.
#include "export/diff.hpp"

#include <algorithm>
#include <ranges>
#include <span>
#include <vector>

#include "support/strings.hpp"

namespace poolwright {
namespace {

constexpr int most_diff_edits = 4000;  ///< The search keeps the square of this. Beyond it, all is replaced.
constexpr std::size_t diff_context = 3;

using Reach = std::vector<int>;  ///< Old lines used, on diagonals -d, -d + 2, and so on.

bool comes_by_insertion(const Reach& before, int slot) {
  return slot == 0 || (slot < std::ssize(before) && before[slot - 1] < before[slot]);
}

/// `rounds` are those before the one that reached the end.
std::string script_from(const std::vector<Reach>& rounds, int slot, int old_lines) {
  std::string script;
  for (const Reach& before : std::views::reverse(rounds)) {
    const bool inserted = comes_by_insertion(before, slot);
    slot -= inserted ? 0 : 1;
    const int from = before[slot];
    script.append(old_lines - from - (inserted ? 0 : 1), ' ').append(1, inserted ? '+' : '-');
    old_lines = from;
  }
  script.append(old_lines, ' ');
  std::ranges::reverse(script);
  return script;
}

/// A letter for each line: a space if it stays, `-` or `+`.
std::string edit_script(std::span<const std::string> a, std::span<const std::string> b) {
  std::vector<Reach> rounds;
  for (int edits = 0; edits <= most_diff_edits && !a.empty() && !b.empty(); ++edits) {
    Reach reach(edits + 1);
    for (int slot = 0; slot <= edits; ++slot) {
      int x = 0;
      if (edits > 0)
        x = comes_by_insertion(rounds.back(), slot) ? rounds.back()[slot] : rounds.back()[slot - 1] + 1;
      int y = x - (2 * slot - edits);
      for (; x < std::ssize(a) && y < std::ssize(b) && a[x] == b[y]; ++y) ++x;
      if (x == std::ssize(a) && y == std::ssize(b)) return script_from(rounds, slot, x);
      reach[slot] = x;
    }
    rounds.push_back(std::move(reach));
  }
  return std::string(a.size(), '-').append(b.size(), '+');
}

/// A last line with no end is another line than one that has it.
std::vector<std::string> compared_lines(std::string_view text) {
  std::vector<std::string> lines = lines_of(text);
  if (!lines.empty() && !text.ends_with('\n')) lines.back() += "\n\\ No newline at end of file";
  return lines;
}

/// `patch` ends a name at its first space, unless a tab follows.
std::string header_line(std::string_view sign, std::string_view name) {
  return cat(sign, ' ', name, name.find(' ') == std::string_view::npos ? "\n" : "\t\n");
}

}  // namespace

std::string unified_diff(std::string_view old_name, std::string_view old_text, std::string_view new_name,
                         std::string_view new_text) {
  const std::vector<std::string> a = compared_lines(old_text);
  const std::vector<std::string> b = compared_lines(new_text);
  const std::string script = edit_script(a, b);
  const std::string calm(2 * diff_context + 1, ' ');
  std::string hunks;
  std::size_t x = 0;
  std::size_t y = 0;
  for (std::size_t at = 0, next = script.find_first_not_of(' '); next != std::string::npos;
       next = script.find_first_not_of(' ', at)) {
    const std::size_t skipped = next - at - std::min(next - at, diff_context);
    const std::size_t last = script.find_last_not_of(' ', script.find(calm, next));
    const std::size_t old_start = x += skipped;
    const std::size_t new_start = y += skipped;
    std::string body;
    for (at += skipped; at < std::min(script.size(), last + 1 + diff_context); ++at) {
      body += cat(script[at], script[at] == '+' ? b[y] : a[x], '\n');
      x += script[at] == '+' ? 0 : 1;
      y += script[at] == '-' ? 0 : 1;
    }
    const auto range = [](std::size_t from, std::size_t to) {
      return cat(from + (to > from ? 1 : 0), ',', to - from);
    };
    hunks += cat("@@ -", range(old_start, x), " +", range(new_start, y), " @@\n", body);
  }
  return hunks.empty() ? "" : cat(header_line("---", old_name), header_line("+++", new_name), hunks);
}

}  // namespace poolwright
