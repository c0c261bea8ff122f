// Tables as programs and spreadsheets save them: rows of cells under a header.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace poolwright {

struct CsvCell {
  std::string text{};  ///< Without its quotes and the spaces around it.
  int line = 0;
  int column = 0;  ///< In characters, from 1.
};

using CsvRow = std::vector<CsvCell>;

struct CsvTable {
  std::string file{};
  char delimiter = ',';
  CsvRow header{};             ///< Empty only if the file has no cells at all.
  std::vector<CsvRow> rows{};  ///< Each as wide as the header.

  /// The column of that name, whatever its letter case, spaces and punctuation.
  /// Throws InputError if there are two.
  [[nodiscard]] std::optional<std::size_t> find_column(std::string_view name) const;
};

/// Reads RFC 4180 text, from decode_text, that is separated by commas, semicolons, tabs or bars. The header
/// is the first line with two of the `expected` column names, failing that with one, failing that the first.
/// Skips titles above it, a `sep=` line, empty rows, `# ` comments, code fences and repeats of the header.
/// Throws InputError for bad quoting and for a row of another width. A last column may hold an unquoted
/// list, if `is_list_item` knows each of its items; the cell is then the first.
CsvTable read_csv(std::string_view text, const std::string& file, std::span<const std::string> expected,
                  bool (*is_list_item)(std::string_view) = nullptr);

/// The header that read_csv would find, whatever is wrong with the rest.
CsvRow read_csv_header(std::string_view text, std::span<const std::string> expected);

/// `Instance Type`, `instanceType` and `instance_type` have the same key.
std::string column_key(std::string_view name);

/// Whether it is a word such as `Total`, which a spreadsheet puts on a row that sums the others.
bool names_a_summary(std::string_view name);

/// Whether the cell is empty, or holds a word that exporters write for that: `NA`, `N/A`, `NaN` or `null`.
bool is_blank(const CsvCell& cell);

/// Throws an InputError that points at a cell and names its column.
[[noreturn]] void reject_cell(const CsvTable& table, const CsvRow& row, std::size_t column, std::string code,
                              std::string message, std::string remedy);

}  // namespace poolwright
