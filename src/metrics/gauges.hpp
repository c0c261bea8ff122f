// What a metric or a column measures, going by its name.
#pragma once

#include <poolwright/usage.hpp>

#include <optional>
#include <string>
#include <string_view>

namespace poolwright {

/// Those of utilisation are in order of preference, for a GPU that has several.
enum class Signal { gpu_util, engine_active, other_utilization, memory_used };

struct Gauge {
  std::string name{};
  Signal signal = Signal::other_utilization;
  UtilizationUnit unit = UtilizationUnit::unstated;
  double mib = 1;  ///< In one unit of memory.
};

/// Unset for a name that is of neither utilisation nor memory in use. A query's result may have no name, and
/// is then taken for utilisation.
std::optional<Gauge> gauge_named(std::string_view name);

/// The unit that the name gives, as in `busy [%]` or `busy_ratio`.
UtilizationUnit unit_in_name(std::string_view name);

/// The MiB in `GiB`, `bytes` and the like, or in the one that a name ends with.
std::optional<double> mib_in_unit(std::string_view text);

/// Whether the name speaks of temperature, power, memory or the like.
bool names_other_quantity(std::string_view name);

}  // namespace poolwright
