#include "document/csv.hpp"

#include <poolwright/error.hpp>

#include <algorithm>
#include <array>
#include <utility>

#include "support/strings.hpp"

namespace poolwright {
namespace {

constexpr int most_lines_above_header = 100;

/// Also drops the no-break and zero-width spaces that come with text pasted from a web page.
std::string_view trim_cell(std::string_view text) {
  constexpr std::array<std::string_view, 3> spaces = {"\u00A0", "\u202F", "\u200B"};
  const auto is_visible_ascii = [](char letter) { return letter > ' ' && letter <= '~'; };
  if (text.empty() || (is_visible_ascii(text.front()) && is_visible_ascii(text.back()))) return text;
  for (std::size_t before = SIZE_MAX; text.size() != before;) {
    before = text.size();
    text = trim(text);
    for (const std::string_view space : spaces) {
      if (text.starts_with(space)) text.remove_prefix(space.size());
      if (text.ends_with(space)) text.remove_suffix(space.size());
    }
  }
  return text;
}

/// Splits text into rows. Bad quoting is noted, not thrown, because a title or a wrong delimiter may cause
/// it.
class Scanner {
 public:
  Scanner(std::string_view text, char delimiter, int line)
      : text_(text), delimiter_(delimiter), line_(line) {}

  [[nodiscard]] bool done() const { return text_.empty(); }
  [[nodiscard]] const std::optional<Diagnostic>& fault() const { return fault_; }

  /// The space tells a comment from a first cell such as `#N/A`. A code fence comes with a pasted table.
  bool skip_comment() {
    if (!text_.starts_with("# ") && !text_.starts_with("```")) return false;
    while (!done() && take() != '\n') continue;
    return true;
  }

  CsvRow next_row() {
    CsvRow row;
    row.reserve(last_width_);
    row.push_back(next_cell());
    while (!done() && take() == delimiter_) row.push_back(next_cell());
    last_width_ = row.size();
    return row;
  }

 private:
  [[nodiscard]] bool at_cell_end() const { return done() || text_[0] == delimiter_ || text_[0] == '\n'; }

  char take() {
    const char letter = text_[0];
    text_.remove_prefix(1);
    if (letter == '\n') {
      ++line_;
      column_ = 1;
    } else if ((static_cast<unsigned char>(letter) & 0xC0U) != 0x80U) {
      ++column_;
    }
    return letter;
  }

  void skip_spaces() {
    while (!at_cell_end() && (text_[0] == ' ' || text_[0] == '\t')) take();
  }

  void note_fault(const CsvCell& cell, std::string message) {
    if (fault_) return;
    fault_ = Diagnostic{.code = "bad-csv",
                        .place = {.line = cell.line, .column = cell.column},
                        .message = std::move(message),
                        .remedy = "put quotes around the whole cell, and write a quote inside it twice"};
  }

  void read_quoted(CsvCell& cell) {
    take();
    while (!done()) {
      const char letter = take();
      if (letter == '"' && !text_.starts_with('"')) {
        skip_spaces();
        if (!at_cell_end()) note_fault(cell, "there is text after this cell's closing quote");
        return;
      }
      cell.text += letter == '"' ? take() : letter;
    }
    note_fault(cell, "the quote that opens this cell is never closed");
  }

  CsvCell next_cell() {
    skip_spaces();
    CsvCell cell{.line = line_, .column = column_};
    if (text_.starts_with("=\"")) take();  // ="007" keeps Excel from taking text for a number.
    if (text_.starts_with('"')) read_quoted(cell);
    while (!at_cell_end()) cell.text += take();
    if (const std::string_view kept = trim_cell(cell.text); kept.size() < cell.text.size())
      cell.text = std::string(kept);
    return cell;
  }

  std::string_view text_;  ///< What is left to read.
  char delimiter_;
  int line_;
  int column_ = 1;
  std::size_t last_width_ = 0;
  std::optional<Diagnostic> fault_;
};

bool is_filled(const CsvCell& cell) { return !cell.text.empty(); }

/// The delimiter that Excel's `sep=;` line declares.
std::optional<char> declared_delimiter(std::string_view line) {
  if (line.starts_with('"')) line.remove_prefix(1);
  if (line.size() < 5 || lowercase(line.substr(0, 4)) != "sep=") return std::nullopt;
  return line[4];
}

struct HeaderPlace {
  std::size_t offset = 0;
  int line = 0;  ///< 0 if there is no header.
  char delimiter = ',';
};

HeaderPlace find_header(std::string_view text, std::span<const std::string> expected) {
  std::vector<std::string> keys;
  for (const std::string& name : expected) keys.push_back(column_key(name));
  const auto is_expected = [&](const CsvCell& cell) {
    return std::ranges::find(keys, column_key(cell.text)) != keys.end();
  };

  std::string delimiters = ",;\t|";
  HeaderPlace best;
  std::pair<std::ptrdiff_t, std::size_t> best_score;  // Expected names, then cells.
  int lines_tried = 0;
  for (HeaderPlace at{.line = 1}; at.offset < text.size() && best_score.first < 2; ++at.line) {
    const std::string_view line = text.substr(at.offset, text.find('\n', at.offset) - at.offset);
    if (const std::optional<char> declared = declared_delimiter(line); declared && best.line == 0) {
      delimiters = *declared;
    } else if (line.find_first_not_of(" \t,;|\"") != std::string_view::npos) {
      if (++lines_tried > most_lines_above_header) break;
      for (const char delimiter : delimiters) {
        const CsvRow row = Scanner(text.substr(at.offset), delimiter, at.line).next_row();
        const std::pair score(std::ranges::count_if(row, is_expected), row.size());
        if (best.line == 0 || score.first > best_score.first ||
            (best.line == at.line && score > best_score)) {
          best = {at.offset, at.line, delimiter};
          best_score = score;
        }
      }
    }
    at.offset += line.size() + 1;
  }
  return best;
}

/// Sorting a sheet can move its header down among the rows, and those above it must not pass for titles.
void refuse_rows_above_header(std::string_view above, const CsvTable& table) {
  const auto starts_with_digit = [](const CsvCell& cell) {
    return is_filled(cell) && is_digit(cell.text[0]);
  };
  for (Scanner scanner(above, table.delimiter, 1); !scanner.done();) {
    if (scanner.skip_comment()) continue;
    const CsvRow row = scanner.next_row();
    if (row.size() == table.header.size() && std::ranges::count_if(row, starts_with_digit) > 2) {
      throw InputError({.code = "bad-csv",
                        .place = {table.file, row[0].line, row[0].column},
                        .message = cat("this row is above the header, on line ", table.header[0].line),
                        .remedy = "move the header above all the rows"});
    }
  }
}

CsvRow next_checked_row(Scanner& scanner, const std::string& file) {
  CsvRow row = scanner.next_row();
  if (std::optional<Diagnostic> fault = scanner.fault()) {
    fault->place.file = file;
    throw InputError(*std::move(fault));
  }
  return row;
}

[[noreturn]] void reject_width(const CsvTable& table, const CsvRow& row) {
  const std::size_t width = table.header.size();
  const bool is_short = row.size() < width;
  const CsvCell& cell = is_short ? row.back() : row[width];
  throw InputError(
      {.code = "ragged-row",
       .place = {table.file, cell.line, cell.column},
       .field = is_short ? table.header[row.size()].text : "",
       .message = cat("this row has ", counted(std::ssize(row), "cell"), " and the header has ", width),
       .remedy = is_short ? "give it a cell for every column, even an empty one, or remove it"
                          : cat("put quotes around any cell that holds ", quote({&table.delimiter, 1}))});
}

/// Delimiters at the ends of lines are harmless if every row has as many. An extra cell on only some rows
/// suggests an unquoted delimiter, which has shifted the cells after it.
void even_out(CsvTable& table) {
  const std::size_t written_width = table.header.size();
  while (table.header.size() > 1 && !is_filled(table.header.back())) table.header.pop_back();
  const std::size_t width = table.header.size();
  const bool uniform =
      std::ranges::all_of(table.rows, [&](const CsvRow& row) { return row.size() == table.rows[0].size(); });
  for (CsvRow& row : table.rows) {
    if (row.size() < width) reject_width(table, row);
    if (row.size() > written_width) {
      const bool extras_filled = std::ranges::any_of(std::span(row).subspan(written_width), is_filled);
      if (extras_filled || !uniform) reject_width(table, row);
    }
    row.resize(width);
  }
}

}  // namespace

std::string column_key(std::string_view name) {
  std::string key = lowercase(name);
  std::erase_if(key, [](char letter) { return !is_digit(letter) && (letter < 'a' || letter > 'z'); });
  return key;
}

std::optional<std::size_t> CsvTable::find_column(std::string_view name) const {
  const std::string key = column_key(name);
  std::optional<std::size_t> found;
  for (std::size_t i = 0; i < header.size(); ++i) {
    if (column_key(header[i].text) != key) continue;
    if (found) {
      reject_cell(*this, header, i, "duplicate-column", "the header names this column twice",
                  "remove or rename one of them");
    }
    found = i;
  }
  return found;
}

CsvRow read_csv_header(std::string_view text, std::span<const std::string> expected) {
  const HeaderPlace start = find_header(text, expected);
  if (start.line == 0) return {};
  return Scanner(text.substr(start.offset), start.delimiter, start.line).next_row();
}

CsvTable read_csv(std::string_view text, const std::string& file, std::span<const std::string> expected,
                  bool (*is_list_item)(std::string_view)) {
  const HeaderPlace start = find_header(text, expected);
  CsvTable table{.file = file, .delimiter = start.delimiter};
  if (start.line == 0) return table;

  Scanner scanner(text.substr(start.offset), start.delimiter, start.line);
  table.header = next_checked_row(scanner, file);
  refuse_rows_above_header(text.substr(0, start.offset), table);
  while (!scanner.done()) {
    if (scanner.skip_comment()) continue;
    CsvRow row = next_checked_row(scanner, file);
    if (const std::size_t width = table.header.size(); is_list_item != nullptr && row.size() > width) {
      if (std::ranges::all_of(std::span(row).subspan(width - 1), is_list_item, &CsvCell::text))
        row.resize(width);
    }
    const bool repeats_header = std::ranges::equal(row, table.header, {}, &CsvCell::text, &CsvCell::text);
    if (!repeats_header && std::ranges::any_of(row, is_filled)) table.rows.push_back(std::move(row));
  }
  even_out(table);
  return table;
}

bool is_blank(const CsvCell& cell) {
  if (cell.text.empty()) return true;
  if (cell.text.size() > 4 || is_digit(cell.text[0])) return false;
  const std::string word = lowercase(cell.text);
  return word == "na" || word == "n/a" || word == "nan" || word == "null";
}

bool names_a_summary(std::string_view name) {
  constexpr auto words = std::to_array<std::string_view>(
      {"total", "totals", "subtotal", "grand total", "total:", "sum", "average"});
  return std::ranges::find(words, lowercase(name)) != words.end();
}

void reject_cell(const CsvTable& table, const CsvRow& row, std::size_t column, std::string code,
                 std::string message, std::string remedy) {
  throw InputError({.code = std::move(code),
                    .place = {table.file, row[column].line, row[column].column},
                    .field = table.header[column].text,
                    .message = std::move(message),
                    .remedy = std::move(remedy)});
}

}  // namespace poolwright
