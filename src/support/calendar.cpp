#include "support/calendar.hpp"

#include <poolwright/error.hpp>

#include <algorithm>
#include <array>
#include <vector>

#include "support/strings.hpp"

namespace poolwright {
namespace {

using Day = std::optional<std::chrono::sys_days>;

/// The runs of digits and of letters, in lower case.
std::vector<std::string> date_words(std::string_view text) {
  std::vector<std::string> words;
  char before = ' ';
  for (const char letter : lowercase(text)) {
    const bool usable = is_digit(letter) || (letter >= 'a' && letter <= 'z');
    if (usable && (before == ' ' || is_digit(before) != is_digit(letter))) words.emplace_back();
    if (usable) words.back() += letter;
    before = usable ? letter : ' ';
  }
  return words;
}

std::int64_t month_named(std::string_view word) {
  constexpr auto months = std::to_array<std::string_view>(
      {"jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"});
  const auto* const found = std::ranges::find(months, word.substr(0, 3));
  return found == months.end() ? 0 : found - months.begin() + 1;
}

Day make_day(std::int64_t year, std::int64_t month, std::int64_t day) {
  if (year >= 0 && year < 100) year += 2000;
  if (year < 1970 || year > 9999 || month < 1 || month > 12 || day < 1 || day > 31) return std::nullopt;
  const auto date =
      std::chrono::year(static_cast<int>(year)) / static_cast<int>(month) / static_cast<int>(day);
  return date.ok() ? Day(date) : std::nullopt;
}

Day day_of_number(std::int64_t number) {
  // Spreadsheets count days from the end of 1899. These are the years 2000 to 2099.
  if (number >= 36'526 && number <= 73'050) return *make_day(2000, 1, 1) + std::chrono::days(number - 36'526);
  return number > 19'700'000 ? make_day(number / 10'000, number / 100 % 100, number % 100) : std::nullopt;
}

/// Weekdays, and the `th` of `20th`.
bool is_date_filler(const std::string& word) { return !is_digit(word[0]) && month_named(word) == 0; }

/// Takes things off the front of a text in lower case.
struct TimeCursor {
  std::string_view rest;

  bool take(std::string_view word) {
    if (!rest.starts_with(word)) return false;
    rest.remove_prefix(word.size());
    return true;
  }

  std::string_view take_any(std::string_view letters) {
    const std::string_view run = rest.substr(0, rest.find_first_not_of(letters));
    rest.remove_prefix(run.size());
    return run;
  }

  std::string_view digits() { return take_any("0123456789"); }

  /// The millionths in `.25` or `,25`, or 0. Three digits after a comma may be thousands, and are left.
  std::int64_t fraction(bool may_be_thousands) {
    TimeCursor after = *this;
    const bool comma = after.take(",");
    if (!comma && !after.take(".")) return 0;
    std::string places(after.digits());
    if (places.empty() || (comma && may_be_thousands && places.size() == 3)) return 0;
    *this = after;
    places.resize(6, '0');
    return parse_integer(places).value_or(0);
  }

  /// The `:30` of a clock.
  std::optional<std::int64_t> sixtieths() {
    TimeCursor after = *this;
    const std::string_view two = after.take(":") ? after.digits() : "";
    if (two.size() != 2 || two[0] > '5') return std::nullopt;
    *this = after;
    return parse_integer(two);
  }
};

/// The seconds ahead of UTC, from `Z`, `UTC`, `+02:00`, `GMT-5` or Go's `+0200 CEST`.
std::optional<std::int64_t> take_utc_offset(TimeCursor& at) {
  at.take_any(" ");
  if (!at.take("z") && !at.take("utc")) at.take("gmt");
  const bool west = at.take("-");
  if (!west && !at.take("+")) return 0;
  const std::string_view digits = at.digits();
  const std::int64_t number = parse_integer(digits).value_or(-1);
  if (number < 0 || digits.size() > 4) return std::nullopt;
  const std::int64_t minutes =
      digits.size() > 2 ? number / 100 * 60 + number % 100 : number * 60 + at.sixtieths().value_or(0);
  at.take_any(" abcdefghijklmnopqrstuvwxyz");
  if (minutes > 840) return std::nullopt;
  return (west ? -minutes : minutes) * 60;
}

/// The seconds after midnight, UTC.
std::optional<std::int64_t> take_time_of_day(TimeCursor& at) {
  std::int64_t hour = parse_integer(at.digits()).value_or(-1);
  const std::optional<std::int64_t> minute = at.sixtieths();
  const std::optional<std::int64_t> second = at.sixtieths();
  const std::int64_t rounding = second && at.fraction(false) >= 500'000 ? 1 : 0;
  at.take_any(" \u00A0\u202F");
  const bool afternoon = at.take("pm") || at.take("p.m.");
  if (afternoon || at.take("am") || at.take("a.m.")) {
    if (hour < 1 || hour > 12) return std::nullopt;
    hour = hour % 12 + (afternoon ? 12 : 0);
  }
  const std::optional<std::int64_t> offset = take_utc_offset(at);
  if (hour < 0 || hour > 23 || !minute || !offset) return std::nullopt;
  return hour * 3600 + *minute * 60 + second.value_or(0) + rounding - *offset;
}

/// The milliseconds in one part of a span: `90m`, `2-` or `01:30:00`.
std::optional<std::int64_t> take_span_part(TimeCursor& at, bool iso_date) {
  const std::string_view digits = at.digits();
  if (digits.empty() || digits.size() > 9) return std::nullopt;
  const std::int64_t number = parse_integer(digits).value_or(0);
  if (const std::optional<std::int64_t> minutes = at.sixtieths()) {
    const std::optional<std::int64_t> seconds = at.sixtieths();
    const std::int64_t millionths = at.fraction(false);
    if (!seconds || !at.rest.empty()) return std::nullopt;
    return (number * 3600 + *minutes * 60 + *seconds) * 1000 + millionths / 1000;
  }
  if (at.rest.find(':') != std::string_view::npos && at.take("-")) return number * 86'400'000;
  const std::int64_t millionths = at.fraction(true);
  at.take_any(" \u00A0");
  const std::string_view word = at.take_any(iso_date ? "dw" : "abcdefghijklmnopqrstuvwxyz");
  const std::optional<std::int64_t> unit = milliseconds_in(word);
  if (!unit) return std::nullopt;
  return number * *unit + millionths * *unit / 1'000'000;
}

}  // namespace

InstantReadings instant_readings(std::string_view text) {
  std::string date = lowercase(text);
  std::optional<std::int64_t> time = 0;
  if (const std::size_t colon = date.find(':'); colon != std::string::npos && colon > 0) {
    const std::size_t start = date.find_last_not_of("0123456789", colon - 1) + 1;
    TimeCursor at{std::string_view(date).substr(start)};
    time = take_time_of_day(at);
    // `date` prints the year last.
    const std::string_view year = trim(at.rest);
    if (!std::ranges::all_of(year, is_digit)) return {};
    date = cat(date.substr(0, start), ' ', year);
  }
  std::vector<std::string> words = date_words(date);
  std::erase_if(words, is_date_filler);
  if (!time || words.size() != 3 || (words[0].size() > 4 && is_digit(words[0][0]))) return {};
  const auto at_time = [&](const Day& day) {
    return day ? std::optional(*day + std::chrono::seconds(*time)) : std::nullopt;
  };
  const DateReadings days = date_readings(date);
  return {at_time(days.day_first), at_time(days.month_first)};
}

std::optional<std::int64_t> milliseconds_in(std::string_view unit) {
  struct Unit {
    std::array<std::string_view, 5> names;
    std::int64_t milliseconds;
  };
  static constexpr auto units = std::to_array<Unit>({
      {{"s", "sec", "secs", "second", "seconds"}, 1000},
      {{"m", "min", "mins", "minute", "minutes"}, 60'000},
      {{"h", "hr", "hrs", "hour", "hours"}, 3'600'000},
      {{"d", "day", "days"}, 86'400'000},
      {{"w", "week", "weeks"}, 604'800'000},
      {{"ms", "millis", "milliseconds"}, 1},
  });
  for (const Unit& one : units) {
    if (!unit.empty() && std::ranges::count(one.names, unit) > 0) return one.milliseconds;
  }
  return std::nullopt;
}

std::optional<std::int64_t> parse_span(std::string_view text) {
  const std::string lower = lowercase(trim(text));
  TimeCursor at{lower};
  bool iso_date = at.take("p");  // Before its `T`, an `M` is a month.
  std::int64_t total = 0;
  do {
    if (iso_date && at.take("t")) iso_date = false;
    const std::optional<std::int64_t> part = take_span_part(at, iso_date);
    if (!part || total > INT64_MAX / 2) return std::nullopt;
    total += *part;
    if (!at.take(", ")) at.take_any(" ");
  } while (!at.rest.empty());
  return (total + 500) / 1000;
}

DateReadings date_readings(std::string_view text) {
  std::vector<std::string> words = date_words(text);
  std::erase_if(words, is_date_filler);
  const auto number = [&](std::size_t at) { return parse_integer(words[at]).value_or(-1); };
  const auto only = [](Day day) { return DateReadings{day, day}; };
  if (words.empty()) return {};
  if (words[0].size() > 4 && is_digit(words[0][0])) return only(day_of_number(number(0)));
  if (words.size() < 3) return {};

  if (const std::int64_t month = month_named(words[0])) return only(make_day(number(2), month, number(1)));
  const std::int64_t named = month_named(words[1]);
  const std::int64_t middle = named > 0 ? named : number(1);
  if (words[0].size() == 4) return only(make_day(number(0), middle, number(2)));
  const Day day_first = make_day(number(2), middle, number(0));
  // No country writes the month first between dots.
  if (named > 0 || text.substr(words[0].size()).starts_with('.')) return only(day_first);
  return {day_first, make_day(number(2), number(0), middle)};
}

std::optional<std::chrono::sys_seconds> parse_instant(std::string_view text) {
  const auto number = [&](std::size_t at, std::size_t size) {
    return at + size <= text.size() ? parse_integer(text.substr(at, size)).value_or(-1) : -1;
  };
  const Day day = make_day(number(0, 4), number(5, 2), number(8, 2));
  if (!day || std::min({number(11, 2), number(14, 2), number(17, 2)}) < 0) return std::nullopt;
  std::int64_t minutes = number(11, 2) * 60 + number(14, 2);
  if (const std::size_t sign = text.find_first_of("+-", 19); sign != std::string_view::npos) {
    if (text.size() < sign + 5) return std::nullopt;
    const std::int64_t offset = number(sign + 1, 2) * 60 + number(text.size() - 2, 2);
    minutes += text[sign] == '-' ? offset : -offset;
  }
  return *day + std::chrono::seconds(minutes * 60 + number(17, 2));
}

std::string iso_day(std::chrono::sys_days day) {
  const std::chrono::year_month_day date(day);
  const auto two_digits = [](unsigned number) { return cat(number < 10 ? "0" : "", number); };
  return cat(int{date.year()}, '-', two_digits(unsigned{date.month()}), '-',
             two_digits(unsigned{date.day()}));
}

std::optional<std::chrono::sys_days> parse_iso_day(const std::string& text) {
  const auto day = date_readings(text).day_first;
  return day && iso_day(*day) == text ? day : std::nullopt;
}

std::chrono::sys_days today_or_clock(const std::string& today) {
  if (today.empty()) return std::chrono::floor<std::chrono::days>(std::chrono::system_clock::now());
  if (const auto day = parse_iso_day(today)) return *day;
  throw InputError({.code = "bad-value",
                    .field = "today",
                    .message = cat(quote(today), " is not a date"),
                    .remedy = "write it as YYYY-MM-DD"});
}

}  // namespace poolwright
