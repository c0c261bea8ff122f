#include "metrics/cells.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <chrono>
#include <cmath>
#include <iterator>
#include <system_error>

#include "metrics/formats.hpp"
#include "support/calendar.hpp"
#include "support/strings.hpp"

namespace poolwright {
namespace {

constexpr std::string_view no_break_space = "\u00A0";

std::string_view without_padding(std::string_view text) {
  text = trim(text);
  if (text.starts_with(no_break_space)) return without_padding(text.substr(no_break_space.size()));
  while (text.ends_with(no_break_space)) text = trim(text.substr(0, text.size() - no_break_space.size()));
  return text;
}

/// Takes a quoted cell's content, from after its opening quote. False if the quote is never closed.
bool take_quoted_cell(std::string_view& line, std::string& cell) {
  while (true) {
    const std::size_t end = line.find('"');
    if (end == std::string_view::npos) return false;
    cell += line.substr(0, end);
    line.remove_prefix(end + 1);
    if (!line.starts_with('"')) return true;
    cell += '"';
    line.remove_prefix(1);
  }
}

/// The number as a program writes it, from `1 234,5` or `1,234.5`.
std::string in_plain_digits(std::string_view number, bool counts) {
  std::string digits;
  std::ranges::copy_if(number, std::back_inserter(digits), [](char letter) {
    return is_digit(letter) || letter == '.' || letter == ',' || letter == '-';
  });
  const std::size_t last = digits.find_last_of(".,");
  if (last == std::string::npos) return digits;
  const bool repeated = digits.find(digits[last]) != last;
  const bool alone = digits.find_first_of(".,") == last;
  const bool thousands = repeated || (alone && counts && digits.size() - last == 4 && digits[0] != '0');
  if (!thousands) digits[last] = 'd';
  std::erase_if(digits, [](char letter) { return letter == '.' || letter == ','; });
  std::ranges::replace(digits, 'd', '.');
  return digits;
}

/// `2026-01-03 15:36:53.507` or nvidia-smi's `2026/01/03 ...`, which is nearly every time, and quickly.
std::optional<std::int64_t> parse_usual_time(std::string_view cell) {
  if (cell.size() < 19 || (cell[4] != '-' && cell[4] != '/') || cell[7] != cell[4] || cell[13] != ':' ||
      cell[16] != ':')
    return std::nullopt;
  const std::size_t end =
      cell.substr(19).starts_with('.') ? std::min(cell.find_first_not_of("0123456789", 20), cell.size()) : 19;
  const std::string_view zone = cell.substr(end);
  const bool offset = zone.size() == 6 && (zone[0] == '+' || zone[0] == '-');
  const auto whole = zone.empty() || zone == "Z" || offset ? parse_instant(cell) : std::nullopt;
  if (!whole) return std::nullopt;
  const double fraction = parse_sample_value(cell.substr(19, end - 19)).value_or(0);
  return whole->time_since_epoch().count() * 1000 + std::llround(fraction * 1000);
}

/// By the size that a date since 1974 has in seconds, milli-, micro- or nanoseconds.
double unit_by_size(double number) {
  double unit = 1000;
  while (std::abs(number) * unit >= 1e14 && unit > 1e-5) unit /= 1000;
  return unit;
}

}  // namespace

bool split_cells(std::string_view line, char delimiter, CellRow& cells) {
  for (std::size_t count = 1;; ++count) {
    if (cells.size() < count) cells.emplace_back();
    std::string& cell = cells[count - 1];
    cell.clear();
    while (line.starts_with(' ')) line.remove_prefix(1);
    if (line.starts_with("=\"")) line.remove_prefix(1);  // ="007" keeps Excel from taking text for a number.
    if (line.starts_with('"')) {
      line.remove_prefix(1);
      if (!take_quoted_cell(line, cell)) return false;
      cell = cat(without_padding(cell));
    }
    const std::size_t end = line.find(delimiter);
    cell += without_padding(line.substr(0, end));
    if (end == std::string_view::npos) {
      cells.resize(count);
      return true;
    }
    line.remove_prefix(end + 1);
  }
}

bool is_absent_cell(std::string_view cell) {
  if (cell.empty() || is_digit(cell[0])) return cell.empty();
  if (cell.starts_with('[') && cell.ends_with(']')) return true;
  constexpr auto words = std::to_array<std::string_view>(
      {"na", "n/a", "#n/a", "nan", "null", "none", "undefined", "-", "<<<null>>>", "not supported", "err!"});
  return std::ranges::count(words, lowercase(cell)) > 0;
}

std::optional<CellAmount> parse_cell_amount(std::string_view cell, bool counts) {
  if (cell.starts_with('+')) cell.remove_prefix(1);
  CellAmount amount;
  const auto [end, error] = std::from_chars(cell.data(), cell.data() + cell.size(), amount.value);
  if (error != std::errc()) return std::nullopt;
  const auto plain = static_cast<std::size_t>(end - cell.data());
  const std::size_t length = cell.find_last_of("0123456789") + 1;
  if (length > plain) {
    // Only marks between digits may lie in the way: a date or a bus address is no amount.
    const std::string_view number = cell.substr(0, length);
    const bool marks = number.find_first_not_of("0123456789.,' \u00A0\u202F", 1) == std::string_view::npos;
    const auto value = marks ? parse_sample_value(in_plain_digits(number, counts)) : std::nullopt;
    if (!value) return std::nullopt;
    amount.value = *value;
  }
  amount.unit = without_padding(cell.substr(std::max(length, plain)));
  if (!std::isfinite(amount.value) && !amount.unit.empty()) return std::nullopt;  // A word such as `infer`.
  return amount;
}

bool has_thousands_point(std::string_view cell) {
  const std::string_view number = cell.substr(0, cell.find_first_not_of("0123456789."));
  const std::size_t point = number.find('.');
  return point >= 1 && point <= 3 && number.size() == point + 4 && number[0] != '0';
}

CellTime parse_cell_time(std::string_view cell, double unit) {
  if (const std::optional<std::int64_t> usual = parse_usual_time(cell)) return {usual, usual};
  const InstantReadings dated = parse_sample_value(cell) ? InstantReadings() : instant_readings(cell);
  if (dated.day_first || dated.month_first) {
    const auto in_milliseconds = [](const std::optional<std::chrono::sys_seconds>& time) {
      return time ? std::optional(time->time_since_epoch().count() * 1000) : std::nullopt;
    };
    return {in_milliseconds(dated.day_first), in_milliseconds(dated.month_first)};
  }
  const std::optional<CellAmount> number = parse_cell_amount(cell);
  if (!number || !number->unit.empty()) return {};
  const auto time = reading_time(number->value * (unit > 0 ? unit : unit_by_size(number->value)));
  return {time, time};
}

}  // namespace poolwright
