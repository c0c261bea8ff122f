// The cells of a price table, by the names of its columns.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "document/csv.hpp"
#include "document/csv_numbers.hpp"
#include "prices/price_file.hpp"

namespace poolwright {

struct PriceColumn {
  enum Kind { text, number };

  std::string_view name;
  Kind kind = text;
  std::array<std::string_view, 2> aliases{};
};

/// A table under one format's names for its columns. Both arguments must outlive it.
class PriceTable {
 public:
  PriceTable(const CsvTable& csv, std::span<const PriceColumn> columns);

  [[nodiscard]] const CsvTable& csv() const { return *csv_; }
  [[nodiscard]] const CsvNumbers& numbers() const { return numbers_; }
  [[nodiscard]] std::optional<std::size_t> position(std::string_view column) const;
  [[nodiscard]] bool has(std::string_view column) const { return positions_.contains(column); }
  [[nodiscard]] bool knows(std::size_t position) const;

  /// Throws InputError unless it has one of the two.
  void require(std::string_view column, std::string_view alternative = {}) const;

 private:
  const CsvTable* csv_;
  std::unordered_map<std::string_view, std::size_t> positions_;
  CsvNumbers numbers_;
};

/// One row. A blank cell and an absent column read alike; a bad value throws InputError.
class PriceRow {
 public:
  PriceRow(const PriceTable& table, const CsvRow& cells) : table_(&table), cells_(&cells) {}

  [[nodiscard]] int line() const { return cells_->front().line; }
  [[nodiscard]] std::string_view text(std::string_view column) const;
  /// In the spelling of a label's value.
  [[nodiscard]] std::string label(std::string_view column) const;
  /// A list of such values, separated by spaces or punctuation.
  [[nodiscard]] std::vector<std::string> labels(std::string_view column) const;
  /// The name of an instance type, which must be there.
  [[nodiscard]] std::string_view type_name(std::string_view column) const;
  [[nodiscard]] std::string arch(std::string_view column) const;
  [[nodiscard]] std::optional<std::int64_t> count(std::string_view column, std::int64_t least,
                                                  std::int64_t most = highest_listed_count) const;
  /// MiB from a column of GiB, or 0.
  [[nodiscard]] std::int64_t mib_from_gib(std::string_view column) const;
  /// It may be zero, but not negative.
  [[nodiscard]] std::optional<Money> price(std::string_view column) const;
  /// Sets the count of GPUs, or the fraction of one.
  void read_gpu_count(std::string_view column, Machine& machine) const;

  [[noreturn]] void reject(std::string_view column, std::string code, std::string message,
                           std::string remedy) const;

 private:
  [[nodiscard]] std::optional<std::int64_t> thousandths(std::string_view column) const;
  void check_label(std::string_view column, std::string_view value) const;

  const PriceTable* table_;
  const CsvRow* cells_;
};

}  // namespace poolwright
