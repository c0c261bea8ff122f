// The values in a job table's cells: times, amounts and counts, however they are spelled.
#pragma once

#include <poolwright/model/origin.hpp>

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "document/csv_numbers.hpp"
#include "read/job_columns.hpp"

namespace poolwright {

/// A blank cell and an absent column read alike; a bad value throws InputError.
class JobCells {
 public:
  /// Both must outlive it. Throws InputError if the times as a whole can be read in two ways.
  /// A table that is not of jobs has no `--column`, and another name for its `submit`.
  JobCells(const CsvTable& table, const JobColumns& columns, std::string_view other_name = "");

  [[nodiscard]] std::string_view text(const CsvRow& row, JobFact fact) const;
  [[nodiscard]] std::optional<std::int64_t> whole(const CsvRow& row, JobFact fact, std::int64_t least,
                                                  std::int64_t most) const;
  [[nodiscard]] std::optional<std::int64_t> gpu_thousandths(const CsvRow& row) const;
  /// CPU or memory, in the units of Resources.
  [[nodiscard]] std::optional<std::int64_t> amount(const CsvRow& row, JobFact fact) const;
  /// A length of time, in seconds.
  [[nodiscard]] std::optional<std::int64_t> span(const CsvRow& row, JobFact fact) const;
  /// A point in time, in seconds.
  [[nodiscard]] std::optional<std::int64_t> instant(const CsvRow& row, JobFact fact) const;

  /// Whether the column holds bare numbers, of which the last is the sum of the others.
  [[nodiscard]] bool ends_in_sum(JobFact fact) const;

  /// Whether every `submit` is a whole number that a spreadsheet might have written for a recent day.
  [[nodiscard]] bool may_count_days() const { return may_count_days_; }

  [[noreturn]] void reject(const CsvRow& row, JobFact fact, std::string code, std::string message,
                           std::string remedy) const;

 private:
  [[nodiscard]] JobColumn column(JobFact fact) const { return (*columns_)[fact].value_or(JobColumn{}); }
  [[nodiscard]] std::string how_to_give_unit(JobFact fact, std::string_view unit) const;
  [[nodiscard]] std::int64_t seconds(const CsvRow& row, JobFact fact) const;
  [[nodiscard]] std::int64_t timestamp(const CsvRow& row, JobFact fact) const;
  void survey_dates();
  void survey_numbers();

  const CsvTable* table_;
  const JobColumns* columns_;
  std::string_view other_name_;
  CsvNumbers numbers_;
  int line_of_a_date_ = 0;  ///< 0 if the times are all counts.
  bool days_first_ = false;
  bool months_first_ = false;
  bool may_count_days_ = false;
};

/// Less memory than this is a number whose unit was left out.
inline constexpr std::int64_t least_plausible_bytes = 4'000'000;

}  // namespace poolwright
