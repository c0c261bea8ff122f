// From job tables to a scenario's jobs.
#pragma once

#include <poolwright/read.hpp>

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "support/monitor.hpp"

namespace poolwright {

enum class TableKind {
  none,     ///< Not a table.
  jobs,     ///< It says when jobs come and how long they run.
  prices,   ///< It belongs in the catalog.
  unknown,  ///< Perhaps a job table whose columns need mapping.
};

/// All that tells one row's pods from another's.
struct TablePod {
  std::int64_t cpu = 0;
  std::int64_t memory = 0;
  std::int64_t gpus = 0;
  std::int64_t priority = 0;
  std::string namespace_name{};
  std::string models{};  ///< As written, like the next two.
  std::string node_selector{};
  std::string tolerations{};
  std::int64_t tpus = 0;

  friend auto operator<=>(const TablePod&, const TablePod&) = default;
};

/// Gathers the rows of any number of tables.
class JobTableReader {
 public:
  /// Both must outlive it. Throws InputError for a bad option.
  JobTableReader(const TableOptions& options, Monitor& monitor);

  /// Judges by the start of the file.
  [[nodiscard]] TableKind kind_of(std::string_view bytes, const std::string& file) const;

  /// Throws InputError at the first fault.
  void add(std::string_view bytes, const std::string& file);

  [[nodiscard]] bool empty() const { return jobs_.empty(); }

  /// Adds the jobs and the notes. Names that repeat, or that the scenario has already, are numbered.
  void finish(Scenario& scenario);

 private:
  class Rows;

  const TableOptions* options_;
  Monitor* monitor_;
  std::optional<std::int64_t> cpu_per_gpu_;
  std::optional<std::int64_t> memory_per_gpu_;
  std::map<TablePod, std::shared_ptr<const PodSpec>> pods_;
  std::vector<Job> jobs_;
  std::vector<NotModelled> notes_;
};

}  // namespace poolwright
