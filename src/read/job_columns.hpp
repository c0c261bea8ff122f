// Which column of a job table holds what, and in which unit.
#pragma once

#include <poolwright/read.hpp>

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "document/csv.hpp"

namespace poolwright {

enum class JobFact {
  name,
  submit,
  duration,
  start,
  end,
  replicas,
  cpu,
  memory,
  gpus,
  namespace_name,
  gpu_model,
  priority,
  checkpoint,
  after,
  queue,
  tpus,
  node_selector,
  tolerations,
  gpus_per_pod,
};
inline constexpr std::size_t job_fact_count = 19;

struct JobColumn {
  std::size_t at = 0;
  /// What a bare 1 stands for, if the header or the mapping says: milliseconds, thousandths of a CPU or
  /// bytes.
  std::optional<std::int64_t> unit{};
};

/// A mapping comes first, then the documented name, then names that schedulers and public traces use.
class JobColumns {
 public:
  JobColumns(const CsvRow& header, const TableOptions& options);

  [[nodiscard]] const std::optional<JobColumn>& operator[](JobFact fact) const {
    return columns_.at(static_cast<std::size_t>(fact));
  }
  [[nodiscard]] std::int64_t count() const;
  [[nodiscard]] bool reads(std::size_t position) const;
  /// Whether it says when jobs come and how long they run.
  [[nodiscard]] bool has_times() const;

  /// Throws InputError if a column that is needed is missing, or is there twice.
  void check(const CsvTable& table, const TableOptions& options) const;

 private:
  std::array<std::optional<JobColumn>, job_fact_count> columns_{};
};

/// The documented name.
std::string_view name_of(JobFact fact);

/// The names by which a header is told from a title.
std::vector<std::string> job_column_names(const TableOptions& options);

/// Throws InputError for a mapping from a name that is not documented.
void check_column_mapping(const TableOptions& options);

}  // namespace poolwright
