// Files that hold a load over time: tables, and Prometheus range replies.
#pragma once

#include <poolwright/model/scaling.hpp>

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "document/csv.hpp"
#include "document/field.hpp"

namespace poolwright {

/// By time, in seconds. A moment with no value is absent.
using LoadPoints = std::map<std::int64_t, double>;

/// A table or a reply. Its numbers are not read until a load takes them.
struct SeriesFile {
  Place place{};
  std::optional<CsvTable> table{};
  NodePtr reply{};
  bool named = false;  ///< Whether it was given by name, and not found in a folder.
  bool used = false;   ///< Whether a Load manifest takes it.
};

/// Whether the start of the file is a table with a column for the time, and others.
bool looks_like_load_table(std::string_view bytes, const std::string& file);
SeriesFile read_load_table(std::string_view bytes, const std::string& file);

bool is_prometheus_reply(const Field& root);

/// The sum of a reply's series, or a table's column. If the table has a column `workload`, only this one's
/// rows are taken. `column` may be absent if there is one for this kind, or only one.
LoadPoints points_of(const SeriesFile& file, const Field& column, LoadSeries::Kind kind,
                     const std::string& workload);

/// The loads of a table that says what they are: one for each value in its column `workload`. Empty if no
/// column's name gives a kind.
std::vector<std::pair<LoadSeries, LoadPoints>> loads_in(const CsvTable& table);

/// Gives the load its levels, start and length. A gap keeps the value before it, and is noted.
void fill_levels(const LoadPoints& points, LoadSeries& load, std::vector<NotModelled>& notes);

}  // namespace poolwright
