#include "prices/price_table.hpp"

#include <poolwright/error.hpp>

#include <algorithm>
#include <utility>
#include <vector>

#include "model/labels.hpp"
#include "support/strings.hpp"

namespace poolwright {
namespace {

using Positions = std::unordered_map<std::string_view, std::size_t>;

Positions find_positions(const CsvTable& csv, std::span<const PriceColumn> columns) {
  Positions positions;
  for (const PriceColumn& column : columns) {
    for (const std::string_view name : {column.name, column.aliases[0], column.aliases[1]}) {
      if (name.empty()) break;
      if (const auto found = csv.find_column(name)) positions.emplace(column.name, *found);
    }
  }
  return positions;
}

std::vector<std::size_t> number_positions(const Positions& positions, std::span<const PriceColumn> columns) {
  std::vector<std::size_t> found;
  for (const PriceColumn& column : columns) {
    if (column.kind == PriceColumn::number && positions.contains(column.name))
      found.push_back(positions.at(column.name));
  }
  return found;
}

bool is_label_value(std::string_view text) {
  const auto alphanumeric = [](char letter) {
    return is_digit(letter) || (letter >= 'a' && letter <= 'z') || (letter >= 'A' && letter <= 'Z');
  };
  const auto allowed = [&](char letter) {
    return alphanumeric(letter) || letter == '-' || letter == '_' || letter == '.';
  };
  return !text.empty() && text.size() <= 63 && alphanumeric(text.front()) && alphanumeric(text.back()) &&
         std::ranges::all_of(text, allowed);
}

}  // namespace

PriceTable::PriceTable(const CsvTable& csv, std::span<const PriceColumn> columns)
    : csv_(&csv),
      positions_(find_positions(csv, columns)),
      numbers_(csv, number_positions(positions_, columns)) {}

std::optional<std::size_t> PriceTable::position(std::string_view column) const {
  const auto found = positions_.find(column);
  return found == positions_.end() ? std::nullopt : std::optional(found->second);
}

bool PriceTable::knows(std::size_t position) const {
  return std::ranges::any_of(positions_, [&](const auto& column) { return column.second == position; });
}

void PriceTable::require(std::string_view column, std::string_view alternative) const {
  if (has(column) || has(alternative)) return;
  std::vector<std::string> present;
  present.reserve(csv_->header.size());
  for (const CsvCell& cell : csv_->header) present.push_back(quote(cell.text));
  throw InputError({.code = "missing-column",
                    .place = {csv_->file, csv_->header[0].line, csv_->header[0].column},
                    .field = std::string(column),
                    .message = cat("the header has no such column, only ", join(present, 6)),
                    .remedy = cat("add a column named ", column, alternative.empty() ? "" : " or ",
                                  alternative, "; from a cloud's own tool, export JSON")});
}

std::string_view PriceRow::text(std::string_view column) const {
  const auto at = table_->position(column);
  return !at || is_blank((*cells_)[*at]) ? std::string_view() : (*cells_)[*at].text;
}

std::string PriceRow::label(std::string_view column) const {
  std::string value = label_spelling(text(column));
  if (!value.empty()) check_label(column, value);
  return value;
}

std::vector<std::string> PriceRow::labels(std::string_view column) const {
  const std::string list = lowercase(text(column));
  std::vector<std::string> values;
  for (std::size_t start = 0, end = 0; start < list.size(); start = end + 1) {
    end = std::min(list.find_first_of(" \u00A0\t\n,;|", start), list.size());
    if (end > start) check_label(column, values.emplace_back(list, start, end - start));
  }
  return values;
}

std::string_view PriceRow::type_name(std::string_view column) const {
  const std::string_view name = text(column);
  if (name.empty())
    reject(column, "missing-value", "every row needs a name", "fill it in, or remove the row");
  if (names_a_summary(name)) {
    reject(column, "bad-value", cat(quote(name), " is a summary of other rows, not an instance type"),
           "remove the row");
  }
  check_label(column, name);
  return name;
}

std::string PriceRow::arch(std::string_view column) const {
  const std::string_view written = text(column);
  std::string arch = kubernetes_arch(written);
  if (arch.empty() && !written.empty())
    reject(column, "bad-value", cat(quote(written), " is not a node's architecture"), "write amd64 or arm64");
  return arch;
}

std::optional<std::int64_t> PriceRow::count(std::string_view column, std::int64_t least,
                                            std::int64_t most) const {
  const auto at = table_->position(column);
  return at ? table_->numbers().whole(*cells_, *at, least, most) : std::nullopt;
}

std::int64_t PriceRow::mib_from_gib(std::string_view column) const {
  const std::optional<std::int64_t> gib = thousandths(column);
  if (gib == 0)
    reject(column, "out-of-range", "a node needs memory", "give it in GiB, or leave the cell empty");
  return (gib.value_or(0) * 1024 + 500) / 1000;
}

std::optional<Money> PriceRow::price(std::string_view column) const {
  const auto at = table_->position(column);
  const auto micros = at ? table_->numbers().micro_dollars(*cells_, *at) : std::nullopt;
  if (!micros) return std::nullopt;
  if (*micros < 0) {
    reject(column, "bad-price", cat(quote(text(column)), " is negative"),
           "give a price above zero, or leave the cell empty if it is unknown");
  }
  if (Money{*micros} > highest_listed_price) {
    reject(column, "out-of-range", cat(quote(text(column)), " is more than $100,000"),
           "give the price of one node for one hour, in US dollars");
  }
  return Money{*micros};
}

void PriceRow::read_gpu_count(std::string_view column, Machine& machine) const {
  if (set_gpu_count(machine, thousandths(column).value_or(0))) return;
  reject(column, "bad-number",
         cat(quote(text(column)), " is neither a whole number nor an equal part of one"),
         "write a number such as 2, 0.5 or 0.167");
}

void PriceRow::reject(std::string_view column, std::string code, std::string message,
                      std::string remedy) const {
  reject_cell(table_->csv(), *cells_, table_->position(column).value_or(0), std::move(code),
              std::move(message), std::move(remedy));
}

std::optional<std::int64_t> PriceRow::thousandths(std::string_view column) const {
  const auto at = table_->position(column);
  return at ? table_->numbers().thousandths(*cells_, *at, highest_listed_count) : std::nullopt;
}

void PriceRow::check_label(std::string_view column, std::string_view value) const {
  if (is_label_value(value)) return;
  reject(column, "bad-value", cat(quote(text(column)), " cannot be a Kubernetes label value"),
         "use up to 63 letters, digits, dots, hyphens and underscores, with a letter or digit at each end");
}

}  // namespace poolwright
