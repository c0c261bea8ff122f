#include "read/job_cells.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "model/quantity.hpp"
#include "model/validate.hpp"
#include "support/calendar.hpp"
#include "support/strings.hpp"
#include "support/wide.hpp"

namespace poolwright {
namespace {

constexpr std::array instant_facts = {JobFact::submit, JobFact::start, JobFact::end};

// Spreadsheets count days from the end of 1899.
constexpr std::int64_t serial_day_of_1970 = 25'569;
constexpr std::int64_t serial_day_of_2015 = 42'005;
constexpr std::int64_t serial_day_of_2040 = 51'136;

std::vector<std::size_t> numeric_job_columns(const JobColumns& columns) {
  std::vector<std::size_t> positions;
  for (const JobFact fact :
       {JobFact::submit, JobFact::duration, JobFact::start, JobFact::end, JobFact::replicas, JobFact::cpu,
        JobFact::memory, JobFact::gpus, JobFact::tpus, JobFact::priority, JobFact::checkpoint}) {
    if (const std::optional<JobColumn>& column = columns[fact]) positions.push_back(column->at);
  }
  return positions;
}

/// What Slurm and pandas write for a time that never came.
bool is_no_time(std::string_view text) {
  return text.empty() || text == "None" || text == "Unknown" || text == "NaT";
}

/// `1,5 GiB` as Kubernetes would have it. The comma of `1,024Mi` may mark thousands, so it stays.
std::string as_quantity(std::string_view cell) {
  const std::string_view number = cell.substr(0, cell.find_first_not_of("0123456789.,"));
  std::string_view suffix = cell.substr(number.size());
  suffix.remove_prefix(std::min(suffix.size(), suffix.find_first_not_of(" \u00A0")));
  if (suffix.ends_with("iB")) suffix.remove_suffix(1);
  std::string text = cat(number, suffix);
  if (const std::size_t comma = number.find(','); comma != std::string::npos && number.size() != comma + 4)
    text[comma] = '.';
  return text;
}

}  // namespace

JobCells::JobCells(const CsvTable& table, const JobColumns& columns, std::string_view other_name)
    : table_(&table),
      columns_(&columns),
      other_name_(other_name),
      numbers_(table, numeric_job_columns(columns)) {
  survey_dates();
  if (line_of_a_date_ == 0 && !column(JobFact::submit).unit) survey_numbers();
}

void JobCells::survey_dates() {
  for (const CsvRow& row : table_->rows) {
    for (const JobFact fact : instant_facts) {
      const std::string_view cell = text(row, fact);
      if (is_no_time(cell) || is_bare_number(cell) || parse_span(cell)) continue;
      const auto [day_first, month_first] = instant_readings(cell);
      if (!day_first && !month_first) {
        reject(row, fact, "bad-time", cat(quote(cell), " is neither a number of seconds nor a date and time"),
               "write it like 2026-07-20 14:30:00, with an offset such as +02:00 unless it is UTC");
      }
      if (line_of_a_date_ == 0) line_of_a_date_ = row[0].line;
      days_first_ = days_first_ || !month_first;
      months_first_ = months_first_ || !day_first;
      if (days_first_ && months_first_) {
        reject(row, fact, "ambiguous-date",
               cat(quote(cell), " starts with the ", day_first ? "day" : "month",
                   ", but an earlier date does not"),
               "write every date as YYYY-MM-DD");
      }
    }
  }
}

// A date that lost its format is a number too, and would put a month of jobs into half a minute.
void JobCells::survey_numbers() {
  const CsvRow* first = nullptr;
  bool serial = true;
  bool compact = true;
  bool fractions = false;
  for (const CsvRow& row : table_->rows) {
    const std::string_view cell = text(row, JobFact::submit);
    if (is_no_time(cell)) continue;
    if (!is_bare_number(cell)) return;
    if (first == nullptr) first = &row;
    const std::int64_t value = numbers_.scaled(row, column(JobFact::submit).at, 3).value_or(0);
    serial = serial && value / 1000 >= serial_day_of_2015 && value / 1000 < serial_day_of_2040;
    compact = compact && cell.size() == 8 && cell.starts_with("20") && date_readings(cell).day_first;
    fractions = fractions || value % 1000 != 0;
    if (!serial && !compact) return;
  }
  if (first == nullptr) return;
  const std::string example = quote(text(*first, JobFact::submit));
  if (compact) {
    reject(*first, JobFact::submit, "ambiguous-date", cat(example, " and the rest could be seconds or dates"),
           cat("write dates as YYYY-MM-DD, or ", how_to_give_unit(JobFact::submit, "seconds")));
  }
  if (fractions) {
    reject(*first, JobFact::submit, "ambiguous-date",
           cat(example, " and the rest could be seconds, or dates as a spreadsheet counts them"),
           cat(how_to_give_unit(JobFact::submit, "days"), ", or likewise `seconds`"));
  }
  may_count_days_ = table_->rows.size() > 1;
}

std::string JobCells::how_to_give_unit(JobFact fact, std::string_view unit) const {
  if (!other_name_.empty()) return cat("name the column ", other_name_, '_', unit);
  return cat("name the column ", name_of(fact), '_', unit, " or give `--column ", name_of(fact), '=',
             table_->header[column(fact).at].text, ':', unit, '`');
}

std::string_view JobCells::text(const CsvRow& row, JobFact fact) const {
  const std::optional<JobColumn>& found = (*columns_)[fact];
  if (!found) return {};
  const CsvCell& cell = row[found->at];
  // A job or a namespace may well be called `na`.
  const bool is_name = fact == JobFact::name || (fact == JobFact::namespace_name && cell.text == "na");
  return !is_name && is_blank(cell) ? std::string_view() : cell.text;
}

std::optional<std::int64_t> JobCells::whole(const CsvRow& row, JobFact fact, std::int64_t least,
                                            std::int64_t most) const {
  return (*columns_)[fact] ? numbers_.whole(row, column(fact).at, least, most) : std::nullopt;
}

std::optional<std::int64_t> JobCells::gpu_thousandths(const CsvRow& row) const {
  if (!(*columns_)[JobFact::gpus]) return std::nullopt;
  return numbers_.thousandths(row, column(JobFact::gpus).at, most_pods);
}

std::optional<std::int64_t> JobCells::amount(const CsvRow& row, JobFact fact) const {
  const std::string_view cell = text(row, fact);
  if (cell.empty()) return std::nullopt;
  const bool is_cpu = fact == JobFact::cpu;
  const bool bare = is_bare_number(cell);
  const JobColumn own = column(fact);
  Wide value = 0;
  if (bare) {
    const Wide thousandths = numbers_.scaled(row, own.at, 3).value_or(0);
    value = thousandths < 0 ? -1 : (thousandths * own.unit.value_or(is_cpu ? 1000 : 1) + 999) / 1000;
  } else {
    const std::optional<Quantity> parsed = parse_quantity(as_quantity(cell), is_cpu ? 3 : 0);
    if (!parsed || std::ranges::none_of(cell, is_digit))
      reject(row, fact, "bad-quantity", cat(quote(cell), " is not a Kubernetes quantity"),
             quantity_remedy(cell));
    value = *parsed;
  }
  if (value < 0 || value > most_capacity) {
    reject(row, fact, "out-of-range", cat(quote(cell), value < 0 ? " is negative" : " is too large"),
           "check the number and its unit");
  }
  if (!is_cpu && value > 0 && value < least_plausible_bytes && !(bare && own.unit)) {
    reject(row, fact, "bad-quantity",
           cat(quote(cell), " is ", counted(saturate(value), "byte"), ", too little for any pod"),
           cat("write a unit, as in 13Gi, or ", how_to_give_unit(fact, "gib"), ", or likewise `mib`"));
  }
  return saturate(value);
}

std::int64_t JobCells::seconds(const CsvRow& row, JobFact fact) const {
  const std::string_view cell = text(row, fact);
  std::optional<Wide> value;
  if (is_bare_number(cell)) {
    const std::int64_t unit = column(fact).unit.value_or(1000);
    const int decimals = unit > 1000 ? 6 : 3;
    const Wide divisor = unit > 1000 ? 1'000'000'000 : 1'000'000;
    const Wide product = Wide{numbers_.scaled(row, column(fact).at, decimals).value_or(0)} * unit;
    value = (product + (product < 0 ? -divisor : divisor) / 2) / divisor;
  } else {
    value = parse_span(cell);
  }
  if (!value && parse_span(cat(cell, ":00")) && std::ranges::count(cell, ':') == 1) {
    reject(row, fact, "ambiguous-duration",
           cat(quote(cell), " could be hours and minutes, or minutes and seconds"),
           cat("write ", cell, ":00 or 0:", cell.size() == 4 ? "0" : "", cell));
  }
  if (!value) {
    reject(row, fact, "bad-duration", cat(quote(cell), " is not a length of time"),
           "write a number of seconds, or like 90m, 1h30m, 2d or 1:30:00");
  }
  if (*value > most_seconds || *value < -most_seconds) {
    reject(row, fact, "out-of-range", cat(quote(cell), " is more than 30,000 years"),
           cat("if these are milliseconds, ", how_to_give_unit(fact, "ms")));
  }
  return saturate(*value);
}

std::optional<std::int64_t> JobCells::span(const CsvRow& row, JobFact fact) const {
  if (is_no_time(text(row, fact))) return std::nullopt;
  const std::int64_t value = seconds(row, fact);
  if (value < 0)
    reject(row, fact, "out-of-range", cat(quote(text(row, fact)), " is negative"), "use zero or more");
  return value;
}

std::int64_t JobCells::timestamp(const CsvRow& row, JobFact fact) const {
  const std::string_view cell = text(row, fact);
  const auto [day_first, month_first] = instant_readings(cell);
  if (day_first && month_first && day_first != month_first && !days_first_ && !months_first_) {
    const auto day = [](std::chrono::sys_seconds time) {
      return iso_day(std::chrono::floor<std::chrono::days>(time));
    };
    reject(row, fact, "ambiguous-date",
           cat(quote(cell), " could start with the day or the month, and no other date tells which"),
           cat("write dates as YYYY-MM-DD: ", day(*day_first), " or ", day(*month_first)));
  }
  const std::optional<std::chrono::sys_seconds> time = days_first_ ? day_first : month_first;
  if (!time) {
    reject(row, fact, "bad-time", cat(quote(cell), " is not a date, but line ", line_of_a_date_, " has one"),
           "give every time as a date, or every one in seconds");
  }
  return time->time_since_epoch().count();
}

std::optional<std::int64_t> JobCells::instant(const CsvRow& row, JobFact fact) const {
  if (is_no_time(text(row, fact))) return std::nullopt;
  if (line_of_a_date_ > 0) return timestamp(row, fact);
  constexpr std::int64_t day = 86'400;
  const std::int64_t value = seconds(row, fact);
  if (value < 0) {
    reject(row, fact, "out-of-range", cat(quote(text(row, fact)), " is negative"),
           "count from the first job or earlier, or leave the cell empty if the time never came");
  }
  const bool serial = column(fact).unit == day * 1000 && value >= serial_day_of_1970 * day;
  return serial ? value - serial_day_of_1970 * day : value;
}

bool JobCells::ends_in_sum(JobFact fact) const {
  Wide excess = 0;
  for (const CsvRow& row : table_->rows) {
    const std::string_view cell = text(row, fact);
    if (is_no_time(cell)) continue;
    if (!is_bare_number(cell)) return false;
    const Wide thousandths = numbers_.scaled(row, column(fact).at, 3).value_or(0);
    excess += &row == &table_->rows.back() ? -thousandths : thousandths;
  }
  // Each cell may have been rounded.
  return std::max(excess, -excess) <= std::ssize(table_->rows);
}

void JobCells::reject(const CsvRow& row, JobFact fact, std::string code, std::string message,
                      std::string remedy) const {
  reject_cell(*table_, row, column(fact).at, std::move(code), std::move(message), std::move(remedy));
}

}  // namespace poolwright
