// Dates as programs and spreadsheets write them.
#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace poolwright {

/// The ways in which a date can be read. Only one like `01/02/2026` has two that differ.
struct DateReadings {
  std::optional<std::chrono::sys_days> day_first;
  std::optional<std::chrono::sys_days> month_first;
};

/// Reads `2026-07-20`, `20260720`, `20.07.2026`, `7/20/26`, `20 Jul 2026`, `July 20, 2026` and a
/// spreadsheet's count of days. A time of day may follow.
DateReadings date_readings(std::string_view text);

struct InstantReadings {
  std::optional<std::chrono::sys_seconds> day_first;
  std::optional<std::chrono::sys_seconds> month_first;
};

/// A date in three parts, perhaps with a time such as `9:30 PM` or `21:30:00.5+02:00`, to the nearest second.
/// Without an offset it is UTC. Unlike date_readings, it reads nothing if any of the text is left over.
InstantReadings instant_readings(std::string_view text);

/// Seconds, to the nearest, from `90m`, `1h30m`, `1.5 hours`, `PT90M`, `1:30:00`, Slurm's `2-01:30:00` or
/// pandas's `2 days 01:30:00`. Not from a bare number or `1:30`, whose units are unknown.
std::optional<std::int64_t> parse_span(std::string_view text);

/// The milliseconds in a unit such as `s`, `min` or `hours`, in lower case.
std::optional<std::int64_t> milliseconds_in(std::string_view unit);

/// An ISO 8601 date and time, with or without an offset from UTC.
std::optional<std::chrono::sys_seconds> parse_instant(std::string_view text);

/// `YYYY-MM-DD`.
std::string iso_day(std::chrono::sys_days day);

/// Unset unless the text is a date as `YYYY-MM-DD`.
std::optional<std::chrono::sys_days> parse_iso_day(const std::string& text);

/// The option `today`, or if it is empty the system's date. Throws InputError if it is no date.
std::chrono::sys_days today_or_clock(const std::string& today);

}  // namespace poolwright
