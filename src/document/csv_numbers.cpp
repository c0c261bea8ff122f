#include "document/csv_numbers.hpp"

#include <algorithm>
#include <limits>
#include <string>
#include <string_view>

#include "support/strings.hpp"

namespace poolwright {
namespace {

constexpr std::int64_t largest_amount = std::numeric_limits<std::int64_t>::max();

/// digits x 10^exponent.
struct Decimal {
  bool negative = false;
  std::string digits{};
  std::int64_t exponent = 0;
};

bool all_digits(std::string_view text) { return std::ranges::all_of(text, is_digit); }

/// Lower case, with plain spaces and apostrophes in place of the typographic ones.
std::string plain(std::string_view text) {
  std::string out;
  const auto replace = [&](std::string_view from, char to) {
    if (!text.starts_with(from)) return false;
    text.remove_prefix(from.size());
    out += to;
    return true;
  };
  while (!text.empty()) {
    if (replace("\u00A0", ' ') || replace("\u202F", ' ') || replace("\u2009", ' ')) continue;
    if (replace("\u2019", '\'') || replace("\u2212", '-')) continue;
    out += text[0];
    text.remove_prefix(1);
  }
  return lowercase(out);
}

std::string without_currency(std::string_view cell) {
  std::string text = plain(cell);
  const std::size_t start = text.starts_with('-') ? 1 : 0;
  for (const std::string_view mark : {"us$", "usd", "$"}) {
    if (text.ends_with(mark)) return std::string(trim(text.erase(text.size() - mark.size())));
    const std::string_view rest = std::string_view(text).substr(start);
    if (rest.starts_with(mark)) return cat(text.substr(0, start), trim(rest.substr(mark.size())));
  }
  return text;
}

/// The digits of `1234567` or `1,234,567`. Groups must be regular, or `0,5` would pass for five.
std::optional<std::string> ungrouped(std::string_view text) {
  const std::size_t first = text.find_first_not_of("0123456789");
  if (first == std::string_view::npos) return std::string(text);
  const char separator = text[first];
  if (first == 0 || first > 3 || text[0] == '0') return std::nullopt;
  if (std::string_view(",. '").find(separator) == std::string_view::npos) return std::nullopt;
  std::string digits(text.substr(0, first));
  for (text.remove_prefix(first); !text.empty(); text.remove_prefix(4)) {
    if (text.size() < 4 || text[0] != separator || !all_digits(text.substr(1, 3))) return std::nullopt;
    digits += text.substr(1, 3);
  }
  return digits;
}

/// The number that `text` is if `mark` is its decimal mark.
std::optional<Decimal> parse(std::string_view text, char mark) {
  Decimal number{.negative = text.starts_with('-')};
  if (number.negative || text.starts_with('+')) text.remove_prefix(1);
  if (const std::size_t e = text.find('e'); e != std::string_view::npos) {
    const std::optional<std::int64_t> exponent = parse_integer(text.substr(e + 1));
    text = text.substr(0, e);
    const bool grouped = text.find(mark == '.' ? ',' : '.') != std::string_view::npos;
    if (!exponent || *exponent < -999 || *exponent > 999 || grouped) return std::nullopt;
    number.exponent = *exponent;
  }
  const std::size_t point = text.find(mark);
  const std::string_view fraction = point == std::string_view::npos ? "" : text.substr(point + 1);
  const std::optional<std::string> integer = ungrouped(text.substr(0, point));
  if (!integer || !all_digits(fraction) || (integer->empty() && fraction.empty())) return std::nullopt;
  number.digits = cat(*integer, fraction);
  number.exponent -= std::ssize(fraction);
  return number;
}

struct Scaled {
  std::int64_t value = 0;  ///< Rounded half away from zero; saturates.
  bool exact = true;
};

/// The number times 10^decimals.
Scaled scale(const Decimal& number, int decimals) {
  const std::int64_t size = std::ssize(number.digits);
  const std::int64_t kept = size + number.exponent + decimals;
  Scaled out;
  for (std::int64_t i = 0; i < std::max(size, kept); ++i) {
    const int digit = i < size ? number.digits[i] - '0' : 0;
    if (i < kept) {
      out.value = out.value > (largest_amount - digit) / 10 ? largest_amount : out.value * 10 + digit;
    } else if (digit != 0) {
      out.exact = false;
      if (i == kept && digit >= 5 && out.value < largest_amount) ++out.value;
    }
  }
  if (number.negative) out.value = -out.value;
  return out;
}

/// A cell read with each decimal mark.
struct Readings {
  std::optional<Decimal> with_point;
  std::optional<Decimal> with_comma;
  char doubtful = 0;  ///< The separator, if the two readings differ.

  explicit Readings(std::string_view text) : with_point(parse(text, '.')), with_comma(parse(text, ',')) {
    const std::size_t separator = text.find_first_of(".,");
    if (with_point && with_comma && separator != std::string_view::npos) doubtful = text[separator];
  }

  [[nodiscard]] const std::optional<Decimal>& with(char mark) const {
    if (doubtful == 0) return with_point ? with_point : with_comma;
    return mark == '.' ? with_point : with_comma;
  }
};

char other_mark(char mark) { return mark == '.' ? ',' : '.'; }

[[noreturn]] void reject_doubtful(const CsvTable& table, const CsvRow& row, std::size_t column,
                                  char separator) {
  const std::string text = without_currency(row[column].text);
  std::string digits = text;
  std::erase(digits, separator);
  reject_cell(table, row, column, "ambiguous-number",
              cat("the ", separator == '.' ? "point" : "comma", " in ", quote(row[column].text),
                  " could mark decimals or thousands"),
              cat("write ", quote(text + '0'), " for decimals or ", quote(digits), " for thousands"));
}

}  // namespace

bool is_bare_number(std::string_view text) {
  if (text.empty() || !is_digit(text.back())) return false;
  if (all_digits(text)) return true;
  const Readings readings(plain(text));
  return readings.with_point || readings.with_comma;
}

CsvNumbers::CsvNumbers(const CsvTable& table, std::span<const std::size_t> columns) : table_(&table) {
  bool points = false;
  bool commas = false;
  for (const CsvRow& row : table.rows) {
    for (const std::size_t column : columns) {
      if (row[column].text.find_first_of(".,") == std::string::npos) continue;
      const Readings readings(without_currency(row[column].text));
      points = points || (readings.with_point && !readings.with_comma);
      commas = commas || (readings.with_comma && !readings.with_point);
    }
  }
  if (commas && !points) decimal_mark_ = ',';
  if (!commas && (points || table.delimiter == ',')) decimal_mark_ = '.';
}

std::optional<std::int64_t> CsvNumbers::whole(const CsvRow& row, std::size_t column, std::int64_t least,
                                              std::int64_t most) const {
  const CsvCell& cell = row[column];
  if (is_blank(cell)) return std::nullopt;
  if (const auto usual = parse_integer(cell.text); usual && *usual >= least && *usual <= most) return usual;
  const Readings readings(plain(cell.text));
  char mark = decimal_mark_;
  if (readings.doubtful != 0 && mark == 0) {
    // 16.384 is whole only as thousands, but 8.000 is whole either way.
    if (cell.text.ends_with("000")) reject_doubtful(*table_, row, column, readings.doubtful);
    mark = other_mark(readings.doubtful);
  }
  const std::optional<Decimal>& number = readings.with(mark);
  const Scaled scaled = number ? scale(*number, 0) : Scaled{.exact = false};
  if (!scaled.exact) {
    reject_cell(*table_, row, column, "bad-number", cat(quote(cell.text), " is not a whole number"),
                "write digits alone, with no unit or fraction");
  }
  if (scaled.value < least || scaled.value > most) {
    reject_cell(*table_, row, column, "out-of-range",
                cat(quote(cell.text), " is not between ", least, " and ", most),
                "check the number and the column's unit");
  }
  return scaled.value;
}

std::optional<std::int64_t> CsvNumbers::scaled(const CsvRow& row, std::size_t column, int decimals) const {
  const CsvCell& cell = row[column];
  if (is_blank(cell)) return std::nullopt;
  const Readings readings(plain(cell.text));
  if (readings.doubtful != 0 && decimal_mark_ == 0) reject_doubtful(*table_, row, column, readings.doubtful);
  const std::optional<Decimal>& number = readings.with(decimal_mark_);
  if (!number) {
    reject_cell(*table_, row, column, "bad-number", cat(quote(cell.text), " is not a number"),
                "write digits alone, with no unit");
  }
  return scale(*number, decimals).value;
}

std::optional<std::int64_t> CsvNumbers::thousandths(const CsvRow& row, std::size_t column,
                                                    std::int64_t most) const {
  const std::optional<std::int64_t> value = scaled(row, column, 3);
  if (value && (*value < 0 || *value > most * 1000)) {
    reject_cell(*table_, row, column, "out-of-range",
                cat(quote(row[column].text), " is not between 0 and ", most),
                "check the number and the column's unit");
  }
  return value;
}

std::optional<std::int64_t> CsvNumbers::micro_dollars(const CsvRow& row, std::size_t column) const {
  const CsvCell& cell = row[column];
  if (is_blank(cell)) return std::nullopt;
  const Readings readings(without_currency(cell.text));
  // Even among decimal points, 1,006 is as likely a slip for 1.006 as it is a thousand dollars.
  if (readings.doubtful != 0 && readings.doubtful != decimal_mark_) {
    reject_doubtful(*table_, row, column, readings.doubtful);
  }
  const std::optional<Decimal>& number = readings.with(decimal_mark_);
  if (!number) {
    reject_cell(*table_, row, column, "bad-number", cat(quote(cell.text), " is not an amount of US dollars"),
                "write a number such as 0.096, or leave the cell empty if it is unknown");
  }
  return scale(*number, 6).value;
}

}  // namespace poolwright
