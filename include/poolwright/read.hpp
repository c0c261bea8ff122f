#pragma once

#include <poolwright/control.hpp>
#include <poolwright/model/scenario.hpp>
#include <poolwright/plan.hpp>

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace poolwright {

/// Manifests, a job table or a trace of spot capacity.
struct Source {
  std::string name{};                 ///< A file or folder; with `text`, only what messages call it.
  std::optional<std::string> text{};  ///< The bytes themselves: UTF-8 or UTF-16.
  std::vector<std::string> except{};  ///< Opaque: files of the folder that are read as metrics.
};

/// How to read job tables that are not in the documented form.
struct TableOptions {
  /// The table's own name for a column, by the documented one. A unit may follow, as in `elapsed:minutes`.
  /// An empty name leaves the column unread.
  std::map<std::string, std::string> columns{};
  // For a table that gives no `cpu` or no `memory`, as quantities: `3` and `13Gi`.
  std::string cpu_per_gpu{};
  std::string memory_per_gpu{};
  /// If set, `gpus` counts those of the whole job, which is cut into pods of at most this many.
  std::optional<std::int64_t> gpus_per_pod{};
};

struct ReadOptions {
  /// Built-in catalogs (`aws`, `gcp`, `azure`, `all`) and the paths of price files. Those of one cloud make
  /// one catalog, the later over the earlier. With none, the input decides the cloud, or else it is AWS.
  std::vector<std::string> catalogs{};
  std::string region{};  ///< Which to take from price files that hold several.
  Spot spot = Spot::as_pools_say;
  std::string today{};  ///< As Scenario::today.
  /// Opaque: leaves out the types that have no accelerator, for `select` with a bare GPU pod.
  bool accelerated_only = false;
  TableOptions table{};
};

/// Reads the sources into a scenario. Throws InputError, with a diagnostic for each object at fault.
Scenario read_scenario(const std::vector<Source>& sources, const ReadOptions& options = {},
                       const Control* control = nullptr);

/// Reads a plan that to_json wrote. Throws InputError.
Plan read_plan(const Source& source);

}  // namespace poolwright
