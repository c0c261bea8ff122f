// A workload under a load, as a run sees it: how much a replica serves, and what each metric makes of that.
#pragma once

#include <poolwright/model/scenario.hpp>

#include <optional>
#include <string>
#include <vector>

#include "autoscale/live_model.hpp"
#include "simulate/steps.hpp"

namespace poolwright {

/// The load at one moment, spread evenly over the ready replicas.
struct Flow {
  double load = 0;
  double backlog = 0;
  std::int64_t ready = 0;
};

/// Borrows the scenario.
struct ServiceModel {
  /// A workload of the target.
  struct Part {
    JobId job = 0;
    std::size_t role = 0;
    std::size_t shape = 0;
    std::int64_t pods = 1;  ///< In one replica.
  };
  /// What a metric follows. For the CPU, which no Signal names, `signal` is Signal::none.
  struct Gauge {
    LoadSeries::Signal signal = LoadSeries::Signal::none;
    std::int64_t request = 0;
    bool fails = false;
    bool summed = false;  ///< Over the replicas. If not, it is their mean.
    bool needs_pods = false;
  };

  [[nodiscard]] Time ends() const { return begins + series->length_seconds; }
  [[nodiscard]] std::int64_t pods_in_replica() const;
  [[nodiscard]] double capacity(std::int64_t ready) const {
    return ready == 0 ? 0 : per_replica * real(ready);
  }
  [[nodiscard]] double served(const Flow& flow) const;
  /// What the metric's API answers: for each ready pod, or else in all.
  [[nodiscard]] double reading(std::size_t metric, const Flow& flow) const;
  /// What a replica that is fully busy gives a gauge of utilisation. Each GPU has a series of its own.
  [[nodiscard]] double when_busy(const Gauge& gauge) const;
  /// Whether work waits that no metric allows for, or some metric is above its target and tolerance.
  [[nodiscard]] bool is_over_target(const Flow& flow) const;
  /// The load at which one replica is on target.
  [[nodiscard]] double load_on_target() const;

  std::string name;
  const LoadSeries* series = nullptr;
  Steps load;
  Time begins = 0;  ///< When the series does.
  std::vector<Part> parts;
  bool ordered = false;       ///< Whether its newest pods go first, whatever their state.
  std::int64_t replicas = 0;  ///< At the start.
  double per_replica = 0;     ///< It may be infinite.
  double requested = 0;       ///< By one replica, in the load's unit. 0 for a queue.
  double gpus = 1;            ///< In one replica, or 1.
  /// With only the metrics that follow the load or the clock. Unset if the replicas are fixed.
  std::optional<PodScaler> scaler;
  std::vector<Gauge> gauges;  ///< By metric.

  Time judged_from = never;               ///< When the held-out time of a forecast begins.
  std::vector<LoadSeries::Level> warmed;  ///< Replicas to keep in any case, from `judged_from`.
};

/// When the run begins: with the first job or dated load, or else when the cluster's newest node did.
Time start_of_run(const Scenario& scenario);

/// One for each load. What is assumed or left out goes to `basis`.
std::vector<ServiceModel> service_models(const LiveModel& model, Basis& basis);

}  // namespace poolwright
