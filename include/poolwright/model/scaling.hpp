// Pod autoscalers, and the metrics that they read. Values are in thousandths, as the controller has them.
#pragma once

#include <poolwright/model/constraints.hpp>
#include <poolwright/model/origin.hpp>
#include <poolwright/model/workload.hpp>

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace poolwright {

/// An entry of an HPA's `metrics`, or a KEDA trigger.
struct ScalingMetric {
  enum class Source { resource, container_resource, pods, object, external };
  enum class TargetType { utilization, average_value, value };
  /// KEDA's `cron` trigger, which asks for replicas from each `start` to the next `end`.
  struct Cron {
    std::string start{};
    std::string end{};
    std::int64_t replicas = 1;
  };

  Source source = Source::resource;
  std::string name = "cpu";
  TargetType target_type = TargetType::utilization;
  std::int64_t target = 80;  ///< Whole percent for TargetType::utilization.
  std::string of{};  ///< The container, the object as `Kind/name`, or how a trigger's served name begins.
  std::vector<Requirement> selector{};
  std::int64_t activation = 0;  ///< A trigger is active above this.
  std::string query{};          ///< A trigger's `query` or `mode`, which may say what it measures.
  std::optional<Cron> cron{};
  Place place{};
};

/// One direction of an HPA's `behavior`.
struct ScalingRules {
  enum class Select { max, min, disabled };
  struct Policy {
    std::int64_t value = 0;
    bool percent = false;
    std::int64_t period_seconds = 15;
  };

  std::int64_t stabilization_window_seconds = 0;
  std::vector<Policy> policies{};
  Select select = Select::max;
  std::int64_t tolerance = 100;
};

/// The defaults are what the API server fills in.
struct ScalingBehavior {
  ScalingRules up{0, {{4}, {100, true}}};
  ScalingRules down{300, {{100, true}}};
};

/// What a ScaledObject has beyond the HPA that it makes.
struct KedaSettings {
  /// The replicas to ask for once a trigger has failed more than `failures` times in a row.
  struct Fallback {
    enum class Mode { fixed, current, current_if_higher, current_if_lower };
    std::int64_t failures = 0;
    std::int64_t replicas = 0;
    Mode mode = Mode::fixed;
  };

  std::int64_t polling_seconds = 30;
  std::int64_t cooldown_seconds = 300;
  std::int64_t initial_cooldown_seconds = 0;
  std::optional<std::int64_t> idle_replicas{};
  std::optional<Fallback> fallback{};
  bool paused = false;
  std::optional<std::int64_t> paused_replicas{};
  // From a dump, in seconds since 1970.
  std::optional<std::int64_t> created_seconds{};
  std::optional<std::int64_t> last_active_seconds{};
};

namespace detail {

/// A pod that a target's selector picks. Times are seconds since 1970.
struct ScaledPod {
  enum class Phase { pending, running, succeeded, failed };
  enum class Ready { yes, no, unknown, unreported };  ///< Its condition; the last if it has none.
  static constexpr std::int64_t long_ago = -86'400;

  std::string name{};
  PodSpec spec{};
  Phase phase = Phase::running;
  bool deleting = false;
  Ready ready = Ready::yes;
  std::optional<std::int64_t> started_seconds = long_ago;
  std::int64_t ready_changed_seconds = long_ago;
};

}  // namespace detail

/// The object that is scaled.
struct ScaleTarget {
  std::string kind = "Deployment";
  std::string name{};  ///< `namespace/name`.
  /// Its workloads, and how many pods of each make one replica. Empty if it is not in the input.
  std::map<std::string, std::int64_t> workloads{};
  std::optional<std::int64_t> replicas{};  ///< As a cluster shows them. If unset, the workloads' own.
  // Opaque: the rest of what the reader saw. Where it is unset, the replicas all exist and are Ready.
  std::optional<std::int64_t> status_replicas{};
  std::optional<std::int64_t> ready_replicas{};  ///< They stand in for `pods`, if there are none.
  std::vector<detail::ScaledPod> pods{};
  std::optional<Place> fixed_at{};  ///< Where a manifest, as opposed to a dump, sets its replicas.
};

/// A HorizontalPodAutoscaler, or with `keda` a ScaledObject.
struct PodScaler {
  std::string name{};  ///< `namespace/name`.
  ScaleTarget target{};
  std::int64_t min_replicas = 1;
  std::int64_t max_replicas = 1;
  std::vector<ScalingMetric> metrics{{}};
  std::optional<ScalingBehavior> behavior{};  ///< Absent, it scales by other rules than with the defaults.
  std::optional<KedaSettings> keda{};
  Origin origin{};
};

namespace detail {

/// What the metrics APIs answer. Only `decide` reads them.
struct ScalerReadings {
  /// A PodMetrics.
  struct OfPod {
    std::map<std::string, std::map<std::string, std::int64_t>> containers{};  ///< By name, then by resource.
    std::optional<std::int64_t> seconds{};  ///< When it was taken. If unset, just now.
    std::int64_t window_seconds = 30;
  };
  /// A custom or an external metric.
  struct Value {
    std::string metric{};
    std::string object{};  ///< `namespace/Kind/name`; empty for an external one.
    Labels labels{};
    std::int64_t value = 0;
  };

  std::map<std::string, OfPod> pods{};  ///< By `namespace/name`.
  std::vector<Value> values{};
};

}  // namespace detail

/// The work that comes to one workload over time. Only `simulate` uses it.
struct LoadSeries {
  enum class Kind {
    cpu,    ///< In busy cores.
    gpu,    ///< In busy GPUs.
    queue,  ///< In items a second.
  };
  /// What a custom or external metric shows.
  enum class Signal {
    none,
    percent,  ///< How busy replicas are, from 0 to 100.
    ratio,    ///< The same, from 0 to 1.
    rate,     ///< The load itself.
    backlog,  ///< Work that waits, or is being done.
  };
  struct Level {
    std::int64_t from_seconds = 0;
    double value = 0;
  };

  std::string workload{};  ///< `namespace/name`. If empty, the only one that is autoscaled.
  Kind kind = Kind::cpu;
  std::vector<Level> levels{};  ///< From 0, in order of time. Empty if its series was not given.
  std::int64_t length_seconds = std::int64_t{24} * 3600;
  bool repeats = false;                         ///< If not, the last level holds after its length.
  std::optional<std::int64_t> start_seconds{};  ///< Since 1970. If unset, it begins with the run.
  /// The most load that a replica serves. If unset, its CPU limit, or its GPUs; a queue must set it.
  std::optional<double> per_replica{};
  std::int64_t startup_seconds = 0;         ///< From when a pod has its images until it is Ready.
  std::optional<double> max_backlog{};      ///< In load x seconds. Work beyond it is dropped.
  std::map<std::string, Signal> signals{};  ///< By metric. Those not listed are judged by their names.
  Place place{};
};

}  // namespace poolwright
