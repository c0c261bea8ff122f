#include "model/cron.hpp"

#include <algorithm>
#include <chrono>
#include <string>
#include <vector>

#include "support/strings.hpp"

namespace poolwright {
namespace {

struct CronField {
  std::int64_t least;
  std::int64_t most;
  std::string_view names{};  ///< Of three letters each.

  [[nodiscard]] std::uint64_t every() const {
    return (std::uint64_t{2} << most) - (std::uint64_t{1} << least);
  }
};

constexpr std::size_t cron_minute = 0;
constexpr std::size_t cron_hour = 1;
constexpr std::size_t cron_day = 2;
constexpr std::size_t cron_month = 3;
constexpr std::size_t cron_weekday = 4;
constexpr auto cron_fields = std::to_array<CronField>({{0, 59},
                                                       {0, 23},
                                                       {1, 31},
                                                       {1, 12, "janfebmaraprmayjunjulaugsepoctnovdec"},
                                                       {0, 6, "sunmontuewedthufrisat"}});

constexpr auto cron_words = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"@yearly", "0 0 1 1 *"},
    {"@annually", "0 0 1 1 *"},
    {"@monthly", "0 0 1 * *"},
    {"@weekly", "0 0 * * 0"},
    {"@daily", "0 0 * * *"},
    {"@midnight", "0 0 * * *"},
    {"@hourly", "0 * * * *"},
});

constexpr std::int64_t cron_day_minutes = 1440;
/// Leap days can be eight years apart.
constexpr std::int64_t cron_longest_days = 3300;

/// -1 if it is neither a number nor a name.
std::int64_t cron_value(const CronField& field, std::string_view text) {
  const std::string word = lowercase(text);
  for (std::size_t at = 0; at < field.names.size(); at += 3) {
    if (field.names.substr(at, 3) == word) return field.least + static_cast<std::int64_t>(at / 3);
  }
  return parse_integer(text).value_or(-1);
}

bool is_cron_star(std::string_view text) { return text == "*" || text == "?" || text == "*/1"; }

/// `*`, `3` or `1-5`, any of them with a step such as `/2`. 0 if it is malformed.
std::uint64_t cron_range(const CronField& field, std::string_view text) {
  const std::size_t slash = text.find('/');
  const bool stepped = slash != std::string_view::npos;
  const std::int64_t step = stepped ? parse_integer(text.substr(slash + 1)).value_or(0) : 1;
  text = text.substr(0, slash);
  std::int64_t first = field.least;
  std::int64_t last = field.most;
  if (!is_cron_star(text)) {
    const std::size_t dash = text.find('-');
    first = cron_value(field, text.substr(0, dash));
    if (dash != std::string_view::npos) {
      last = cron_value(field, text.substr(dash + 1));
    } else if (!stepped) {
      last = first;
    }
  }
  if (step < 1 || first < field.least || last > field.most) return 0;
  std::uint64_t bits = 0;
  for (std::int64_t value = first; value <= last; value += std::min(step, field.most + 1))
    bits |= std::uint64_t{1} << value;
  return bits;
}

bool cron_has(std::uint64_t bits, std::int64_t value) { return ((bits >> value) & 1U) != 0; }

}  // namespace

std::optional<Cron> Cron::parse(std::string_view text) {
  for (const auto& [word, meaning] : cron_words) {
    if (text == word) text = meaning;
  }
  const std::vector<std::string_view> fields = split_at(text, " \t");
  if (fields.size() != cron_fields.size()) return std::nullopt;
  Cron cron;
  for (std::size_t f = 0; f < fields.size(); ++f) {
    for (const std::string_view range : split_at(fields[f], ",")) {
      const std::uint64_t bits = cron_range(cron_fields[f], range);
      if (bits == 0) return std::nullopt;
      cron.fields_[f] |= bits;
    }
    if (cron.fields_[f] == 0) return std::nullopt;
  }
  cron.either_day_ = !is_cron_star(fields[cron_day]) && !is_cron_star(fields[cron_weekday]);
  return cron;
}

bool Cron::hits_on(std::int64_t day) const {
  const std::chrono::sys_days when{std::chrono::days(day)};
  const std::chrono::year_month_day date(when);
  const bool by_month = cron_has(fields_[cron_day], static_cast<unsigned>(date.day()));
  const bool by_week = cron_has(fields_[cron_weekday], std::chrono::weekday(when).c_encoding());
  return cron_has(fields_[cron_month], static_cast<unsigned>(date.month())) &&
         (either_day_ ? by_month || by_week : by_month && by_week);
}

std::optional<std::int64_t> Cron::next(std::int64_t time) const {
  const auto from =
      std::chrono::floor<std::chrono::minutes>(std::chrono::seconds(time)) + std::chrono::minutes(1);
  const std::int64_t today = std::chrono::floor<std::chrono::days>(from).count();
  for (std::int64_t day = today; day < today + cron_longest_days; ++day) {
    if (!hits_on(day)) continue;
    const std::int64_t midnight = day * cron_day_minutes;
    for (std::int64_t minute = std::max<std::int64_t>(from.count() - midnight, 0); minute < cron_day_minutes;
         ++minute) {
      if (cron_has(fields_[cron_hour], minute / 60) && cron_has(fields_[cron_minute], minute % 60))
        return (midnight + minute) * 60;
    }
  }
  return std::nullopt;
}

std::int64_t Cron::cycle_seconds() const {
  const bool weekly = fields_[cron_day] == cron_fields[cron_day].every() &&
                      fields_[cron_month] == cron_fields[cron_month].every();
  return (weekly ? 15 : cron_longest_days) * cron_day_minutes * 60;
}

}  // namespace poolwright
