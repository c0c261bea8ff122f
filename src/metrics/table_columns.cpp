// The names that tables of metrics give their columns.
#include <algorithm>
#include <array>
#include <string>
#include <string_view>
#include <vector>

#include "document/csv.hpp"
#include "metrics/table_layout.hpp"
#include "support/option_checks.hpp"
#include "support/strings.hpp"

namespace poolwright {
namespace {

struct KnownColumn {
  std::string_view option;  ///< Empty if it cannot be mapped.
  std::string_view role;
  std::string_view keys;  ///< As column_key gives them, each between spaces.
};

constexpr auto known_columns = std::to_array<KnownColumn>({
    {"time", "time",
     " time ts t date datetime epoch unixtime elapsed times timems seconds elapseds timeutc "},
    {"utilization", "utilization", ""},
    {"memory", "memory", ""},
    {"", "value", " value val "},
    {"uuid", "UUID", " uuid gpuuuid acceleratorid "},
    {"gpu", "gpu", " gpu index gpuindex gpuid gpuidx device deviceid minornumber "},
    {"", "pci_bus_id", " pcibusid gpubusid busid "},
    {"model", "modelName", " modelname model gpumodel gputype gpuname "},
    {"node", "node", " node nodename kubernetesnode host hostname machine server "},
    {"", "instance", " instance "},
    {"namespace", "namespace", " namespace ns "},
    {"pod", "pod", " pod podid workload containerip containerid "},
    {"", "pod_name", " podname "},
    {"", "pod_namespace", " podnamespace "},
    {"", "exported_pod", " exportedpod "},
    {"", "exported_namespace", " exportednamespace "},
    {"", "container", " container "},
    {"mig_profile", "GPU_I_PROFILE", " gpuiprofile migprofile "},
    {"mig_id", "GPU_I_ID", " gpuiid migid "},
    {"", "mig_mode", " migmodecurrent "},
    {"metric", "__name__", " metric metricname "},
    {"", "series", " series "},
    {"", "name", " name "},
});

std::vector<std::string> column_option_names() {
  std::vector<std::string> names;
  for (const KnownColumn& one : known_columns) {
    if (!one.option.empty()) names.emplace_back(one.option);
  }
  return names;
}

}  // namespace

std::string_view role_of_column(std::string_view name) {
  if (name == "__name__") return "__name__";
  const std::string key = column_key(name);
  if (key.starts_with("timestamp")) return "time";
  if (unit_in_name(name) != UtilizationUnit::unstated) return key.starts_with("value") ? "value" : "";
  const auto* const found = std::ranges::find_if(known_columns, [&](const KnownColumn& one) {
    return one.keys.find(cat(' ', key, ' ')) != std::string_view::npos;
  });
  return found == known_columns.end() ? "" : found->role;
}

std::string_view role_of_option(std::string_view name) {
  const auto* const found = std::ranges::find(known_columns, name, &KnownColumn::option);
  return name.empty() || found == known_columns.end() ? "" : found->role;
}

void check_metrics_columns(const MetricsOptions& options) {
  for (const auto& [ours, theirs] : options.columns) {
    if (!role_of_option(ours).empty()) continue;
    refuse_option("columns", cat("tables of metrics have no column ", quote(ours)),
                  cat("use one of ", join(column_option_names())));
  }
}

}  // namespace poolwright
