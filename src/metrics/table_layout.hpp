// What the columns of a table of metrics mean, worked out from its first rows.
#pragma once

#include <poolwright/error.hpp>
#include <poolwright/usage.hpp>

#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "metrics/cells.hpp"
#include "metrics/formats.hpp"
#include "metrics/gauges.hpp"

namespace poolwright {

struct ValueColumn {
  std::size_t at = 0;
  Gauge gauge{};
  Labels labels{};  ///< Those of its own, in a table that has a column for each GPU.
};

struct MetricsLayout {
  char delimiter = ',';
  CellRow header{};    ///< As written, or `column 1` and so on.
  int first_line = 0;  ///< Of the rows.
  std::optional<std::size_t> time{};
  double time_unit = 0;  ///< As parse_cell_time takes it.
  std::optional<bool> day_first{};
  bool counts_days = false;   ///< Whether its times are a spreadsheet's numbers.
  bool points_group = false;  ///< Whether a point in an amount of memory marks thousands.
  /// Columns, each with the label that it stands for. `__name__` names the row's metric, and `series` may be
  /// a whole `name{labels}`.
  std::vector<std::pair<std::size_t, std::string>> labels{};
  std::vector<ValueColumn> values{};
  bool from_nvidia_smi = false;
  std::size_t gpus_in_turn = 1;  ///< Above 1 if rows name no GPU, but list this many again and again.
  std::vector<std::string> assumptions{};

  [[nodiscard]] std::optional<std::size_t> column_of(std::string_view label) const;
  [[nodiscard]] bool has_utilization() const;
};

/// Unset if the text is no table of metrics. Throws InputError for a mapping that cannot hold.
std::optional<MetricsLayout> find_metrics_layout(const StreamHead& head, const MetricsOptions& options);

/// Whether it is a comment, a code fence or blank.
bool is_table_aside(std::string_view line);

// In table_columns.cpp.

/// The label that a column of this name holds, or `time` or `value`. Empty for any other.
std::string_view role_of_column(std::string_view name);
/// The same for the name by which the option `columns` calls it; or `utilization` or `memory`.
std::string_view role_of_option(std::string_view name);
/// Throws InputError unless each key of that option is such a name.
void check_metrics_columns(const MetricsOptions& options);

}  // namespace poolwright
