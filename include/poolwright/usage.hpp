#pragma once

#include <poolwright/control.hpp>
#include <poolwright/model/scenario.hpp>
#include <poolwright/read.hpp>

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace poolwright {

namespace detail {
struct MetricsState;
}

enum class UtilizationUnit { unstated, percent, ratio };

struct MetricsOptions {
  /// For utilisation whose name does not give its unit. If unstated the values decide, and results say so.
  UtilizationUnit unit = UtilizationUnit::unstated;
  /// A table's own name for a column, or its number from 1, by the documented name. Empty leaves it unread.
  std::map<std::string, std::string> columns{};
};

/// GPU metrics, read as they stream past and kept at about a byte a reading. Formats are known by content,
/// and the order of files does not matter. Adding throws InputError or Cancelled, and spoils the object.
class Metrics {
 public:
  explicit Metrics(const MetricsOptions& options = {});
  Metrics(Metrics&& other) noexcept;
  Metrics& operator=(Metrics&& other) noexcept;
  ~Metrics();

  /// Reads a file or a folder now.
  void add_path(const std::string& path, const Control* control = nullptr);
  /// Takes the next bytes, cut anywhere, of a stream that messages call `name`. `last` ends the stream.
  void feed(const std::string& name, std::string_view bytes, bool last, const Control* control = nullptr);

  /// What was added and is not metrics, such as manifests: give it to read_scenario.
  [[nodiscard]] const std::vector<Source>& other_sources() const;
  /// Opaque.
  [[nodiscard]] const detail::MetricsState& state() const { return *state_; }

 private:
  std::unique_ptr<detail::MetricsState> state_;
};

struct UsageOptions {
  double idle_below = 0.05;  ///< An allocated GPU is idle while its utilisation is under this.
  /// The time between readings that have no timestamps, and what a lone reading stands for.
  std::optional<std::int64_t> interval_seconds{};
  std::string gpu_model{};                    ///< Of GPUs whose metrics name none.
  std::int64_t min_history_seconds = 86'400;  ///< Nothing is recommended from less.
};

/// Utilisation is from 0 to 1, weighted by time. Hours are unset if the readings span no known time, and
/// dollars also if none of those hours has a price.
struct UsageFigures {
  std::int64_t readings = 0;
  double mean_utilization = 0;
  double p50_utilization = 0;  ///< Percentiles are to the nearest 0.001.
  double p95_utilization = 0;
  double p99_utilization = 0;
  double max_utilization = 0;
  std::optional<double> peak_memory_mib{};  ///< On one GPU.
  std::optional<double> gpu_hours{};        ///< Those that readings cover.
  std::optional<double> busy_gpu_hours{};   ///< The same, times utilisation.
  std::optional<double> idle_gpu_hours{};   ///< Held by a pod, and under UsageOptions::idle_below.
  std::optional<double> unallocated_gpu_hours{};
  std::optional<double> unpriced_gpu_hours{};  ///< They are in none of the costs.
  std::optional<Money> cost{};                 ///< Totals, not rates.
  std::optional<Money> idle_cost{};
  std::optional<Money> unallocated_cost{};
};

/// A GPU, or one MIG slice of it.
struct GpuUsage {
  std::string uuid{};   ///< Where the input has none, whatever else tells the GPU apart.
  std::string model{};  ///< As the input names it.
  std::string node{};
  std::string index{};
  std::string mig_profile{};
  std::string mig_id{};
  double fraction = 1;                   ///< Of a whole GPU.
  std::string metric{};                  ///< The one that utilisation is taken from.
  std::vector<std::string> workloads{};  ///< Those that held it, the longest first.
  std::optional<Money> price_per_hour{};
  std::string priced_as{};  ///< The instance type.
  UsageFigures figures{};
};

/// A workload, a namespace or a node.
struct UsageGroup {
  std::string name{};
  std::vector<std::string> models{};
  std::int64_t peak_gpus = 0;  ///< The most at once. A slice or a share counts as one, as in a quota.
  UsageFigures figures{};
};

/// One GPU key of one ResourceQuota. Use is unset if no reading names the namespace.
struct QuotaUsage {
  std::string quota{};  ///< `namespace/name`.
  std::string key{};
  std::int64_t hard = 0;
  std::optional<std::int64_t> peak_held{};
  std::optional<double> mean_held{};
  std::optional<double> share_at_limit{};  ///< Of the time.
};

/// Mean numbers of whole GPUs, from this moment to the next point's.
struct UsagePoint {
  double time_seconds = 0;  ///< Since 1970.
  double observed = 0;
  double allocated = 0;
  double busy = 0;
  double idle = 0;
};

struct Recommendation {
  enum class Kind { smaller_gpu, mig, time_slicing, quota };
  Kind kind = Kind::smaller_gpu;
  std::string subject{};  ///< A workload or a quota. Those for one workload are alternatives.
  std::string action{};
  std::string evidence{};
  std::string accelerator{};
  std::string mig_profile{};
  std::int64_t count = 0;                  ///< Pods to a GPU; or the new quota.
  std::optional<double> memory_mib{};      ///< What each pod would have on each GPU.
  std::optional<Money> before_per_hour{};  ///< For a quota, what it costs when full: a ceiling, not a bill.
  std::optional<Money> after_per_hour{};
};

/// Why a workload or a quota has no recommendation.
struct NoRecommendation {
  std::string subject{};
  std::string reason{};
};

struct Usage {
  std::optional<double> start_seconds{};  ///< Since 1970. Unset if no reading has a timestamp.
  std::optional<double> end_seconds{};
  UsageFigures total{};
  std::vector<GpuUsage> gpus{};
  std::vector<UsageGroup> workloads{};
  std::vector<UsageGroup> namespaces{};
  std::vector<UsageGroup> nodes{};
  std::vector<QuotaUsage> quotas{};
  std::vector<UsagePoint> series{};  ///< At most 256, evenly spaced.
  std::vector<Recommendation> recommendations{};
  std::vector<NoRecommendation> not_recommended{};
  std::vector<std::string> warnings{};  ///< The servers' own, and what was dropped from the readings.
  Basis basis{};
};

/// Says how busy the GPUs were, what the idle ones cost, and what to request instead. The scenario gives
/// prices, and any workloads, nodes and quotas. Throws InputError or Cancelled. Calls may share both.
Usage usage(const Scenario& scenario, const Metrics& metrics, const UsageOptions& options = {},
            const Control* control = nullptr);

/// The result as a document with schema `poolwright.usage/v1`.
std::string to_json(const Usage& usage);

}  // namespace poolwright
