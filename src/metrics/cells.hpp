// The cells of a table of metrics. `read/csv.hpp` holds a whole table with each cell's place, which a log of
// millions of rows cannot afford.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace poolwright {

using CellRow = std::vector<std::string>;

/// Replaces `cells`, reusing their storage. False if the line ends inside quotes.
bool split_cells(std::string_view line, char delimiter, CellRow& cells);

/// Whether it is empty, or says that there is no value: `NaN`, `null`, `[N/A]`, `[Not Supported]`.
bool is_absent_cell(std::string_view cell);

struct CellAmount {
  double value = 0;
  std::string_view unit{};  ///< What follows the number, such as `%` or `MiB`.
};

/// A number with either decimal mark. If `counts` it is usually whole, so `16,384` is taken for thousands.
std::optional<CellAmount> parse_cell_amount(std::string_view cell, bool counts = false);

/// Whether it begins as `7.140` does.
bool has_thousands_point(std::string_view cell);

struct CellTime {
  std::optional<std::int64_t> day_first{};  ///< In milliseconds. They differ only for such as `01/02/2026`.
  std::optional<std::int64_t> month_first{};
};

/// A date and time, or a number. `unit` is the milliseconds in 1; with 0 the number's size decides.
CellTime parse_cell_time(std::string_view cell, double unit = 0);

}  // namespace poolwright
