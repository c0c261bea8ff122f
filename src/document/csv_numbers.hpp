// The numbers in a table's cells, however a spreadsheet's locale spelled them.
#pragma once

#include <cstdint>
#include <optional>
#include <span>

#include "document/csv.hpp"

namespace poolwright {

/// Whether the text is a number and nothing else, with either decimal mark.
bool is_bare_number(std::string_view text);

/// Reads the numbers of one table exactly, with a decimal point or comma, separators between thousands and
/// exponents. `1,234` and `1.234` can each be read two ways: the table's other numbers decide, or it is an
/// error. The readers give nothing for a blank cell, and throw InputError for one that is not a number.
class CsvNumbers {
 public:
  /// `columns` are those that hold numbers. The table must outlive this object.
  CsvNumbers(const CsvTable& table, std::span<const std::size_t> columns);

  /// A whole number from `least` to `most`, such as `8`, `8.0` or `16,384`.
  [[nodiscard]] std::optional<std::int64_t> whole(const CsvRow& row, std::size_t column, std::int64_t least,
                                                  std::int64_t most) const;

  /// A number from 0 to `most` that may have a fraction, such as `3.75`, to the nearest thousandth.
  [[nodiscard]] std::optional<std::int64_t> thousandths(const CsvRow& row, std::size_t column,
                                                        std::int64_t most) const;

  /// Any number, times 10^decimals and rounded. One too large to hold comes back as the largest that fits.
  [[nodiscard]] std::optional<std::int64_t> scaled(const CsvRow& row, std::size_t column, int decimals) const;

  /// US dollars, perhaps marked `$` or `USD`, to the nearest millionth. The caller checks the range: an
  /// amount too large to hold comes back as the largest that fits.
  [[nodiscard]] std::optional<std::int64_t> micro_dollars(const CsvRow& row, std::size_t column) const;

 private:
  const CsvTable* table_;
  char decimal_mark_ = 0;  ///< 0 if the table does not settle it.
};

}  // namespace poolwright
