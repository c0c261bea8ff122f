#pragma once

#include <poolwright/control.hpp>
#include <poolwright/decide.hpp>
#include <poolwright/model/scenario.hpp>

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace poolwright {

struct SimulateOptions {
  /// The result is of the first, and compares it with the rest. With none, the one that the pools are for.
  std::vector<Autoscaler> autoscalers{};
  Conditions conditions{};
  std::uint64_t seed = 1;
  int seeds = 1;  ///< Each autoscaler is run with this many seeds, counting up from `seed`.
  /// How long the run lasts. If unset, until the jobs have ended and their nodes are gone, and the loads have
  /// ended; with neither, a day.
  std::optional<std::int64_t> until_seconds{};
  bool log = false;  ///< Whether the result lists every event, job and node.
  int threads = 0;   ///< 0 means one for each core, up to 16. The result does not depend on it.
  /// If set, each load gets a Forecast that repeats with this period. 0 is a week, or a day if there is
  /// little.
  std::optional<std::int64_t> forecast_period_seconds{};
};

/// Of GPUs and other accelerators. `paid` is the sum of the rest.
struct GpuHours {
  double paid = 0;
  double used = 0;     ///< For work that was kept.
  double idle = 0;     ///< With no pod, or reserved and not launched.
  double booting = 0;  ///< While a node boots or a pod's image is pulled.
  double lost = 0;     ///< For work since the last checkpoint, when a job was interrupted.
  double held = 0;     ///< By pods whose gang could not run.
};

struct JobCounts {
  std::int64_t submitted = 0;
  std::int64_t finished = 0;
  std::int64_t running = 0;  ///< Or still waiting, when `until_seconds` ended the run.
  std::int64_t stuck = 0;
};

/// Seconds, over the jobs that started. Percentiles are by nearest rank.
struct WaitSeconds {
  std::int64_t p50 = 0;
  std::int64_t p95 = 0;
  std::int64_t max = 0;
  double mean = 0;
};

/// A job's wait is the sum of these.
struct WaitCauses {
  WaitSeconds quota{};  ///< For a ResourceQuota or Kueue.
  WaitSeconds limit{};  ///< While pools were at their limits.
  WaitSeconds stock{};  ///< While the cloud refused launches.
  WaitSeconds boot{};   ///< For the autoscaler to act, nodes to boot and images to be pulled.
};

/// A job that cannot finish, or a workload with pods that never run.
struct StuckJob {
  std::string name{};
  std::string reason{};
};

/// Means over one stretch of a run.
struct Sample {
  std::int64_t seconds = 0;  ///< When the stretch begins, since the start of the run.
  double nodes = 0;
  double gpus = 0;
  double gpus_running = 0;
  double pods_pending = 0;
  double jobs_waiting = 0;
  Money cost_per_hour{};
};

struct Event {
  std::int64_t seconds = 0;  ///< Since the start of the run, as are all times in the log.
  std::string kind{};
  std::string subject{};  ///< A job, a workload, a node or a pool.
  std::string message{};
};

struct JobRecord {
  std::string name{};
  std::int64_t submit_seconds = 0;
  std::optional<std::int64_t> wait_seconds{};  ///< From when it could first have run. Unset if it never did.
  std::optional<std::int64_t> finish_seconds{};
  std::int64_t restarts = 0;
};

struct NodeRecord {
  std::string name{};
  std::string instance_type{};
  std::string pool{};
  std::string zone{};
  CapacityType capacity_type = CapacityType::on_demand;
  std::int64_t count = 1;  ///< Above 1 for a TPU slice.
  Money price_per_hour{};  ///< Of them all. A reservation's own price is not in it.
  std::int64_t launch_seconds = 0;
  std::int64_t end_seconds = 0;
};

struct SimulationLog {
  std::vector<Event> events{};
  std::vector<JobRecord> jobs{};
  std::vector<NodeRecord> nodes{};
};

/// Means over one stretch of a run.
struct ServiceSample {
  std::int64_t seconds = 0;
  double load = 0;
  double replicas = 0;  ///< That are asked for.
  double ready = 0;
  double backlog = 0;
};

/// From this time until the next step's, keep at least so many replicas.
struct WarmStep {
  std::int64_t seconds = 0;  ///< Since the start of the run.
  std::int64_t replicas = 0;
  std::optional<std::int64_t>
      nodes{};  ///< Of the forecast's type, if they hold nothing else. Unset if no pod ran.
};

/// The held-out time, without and with the schedules that the time before it gave.
struct WarmTrial {
  Money extra_cost{};
  double seconds_over_target = 0;
  double seconds_over_target_warmed = 0;
  double seconds_backlogged = 0;
  double seconds_backlogged_warmed = 0;
};

struct Forecast {
  std::int64_t period_seconds = 0;
  std::int64_t held_out_seconds = 0;  ///< The end of the load, on which the next three are measured.
  double mean_load = 0;
  double error = 0;                  ///< Mean and absolute, in the load's unit.
  double naive_error = 0;            ///< That of "the same as one period ago".
  std::int64_t lead_seconds = 0;     ///< How far ahead of demand the schedule rises.
  std::string instance_type{};       ///< That which ran the pods the longest.
  std::vector<WarmStep> schedule{};  ///< For the period after the load ends.
  std::optional<WarmTrial> trial{};  ///< Unset if no autoscaler could follow the schedule.
};

/// A workload under a load. Amounts of work are load x seconds: for a queue, items.
struct ServiceRun {
  std::string name{};
  LoadSeries::Kind load = LoadSeries::Kind::cpu;
  std::string scaler{};  ///< Empty if its replicas are fixed.
  std::int64_t min_replicas = 0;
  double mean_replicas = 0;
  std::int64_t max_replicas = 0;
  std::int64_t scale_ups = 0;
  std::int64_t scale_downs = 0;
  /// While the ready replicas were beyond a metric's target and tolerance, or work waited that no metric
  /// allows for.
  double seconds_over_target = 0;
  std::int64_t seconds_at_maximum = 0;
  std::int64_t seconds_held_back = 0;  ///< By a quota, a pool's limit or the cloud's stock.
  std::string held_back_by{};          ///< The last time.
  double seconds_backlogged = 0;
  double peak_backlog = 0;
  double final_backlog = 0;
  double dropped = 0;
  double mean_delay_seconds = 0;  ///< How long work waited.
  Money cost{};                   ///< Its pods' share of their nodes.
  std::optional<Forecast> forecast{};
  std::vector<ServiceSample> series{};
};

/// Over the seeds.
template <class Value>
struct SeedRange {
  Value min{};
  Value median{};
  Value max{};
};

struct AutoscalerRuns {
  Autoscaler autoscaler = Autoscaler::karpenter;
  SeedRange<Money> cost{};
  SeedRange<std::int64_t> wait_p95_seconds{};
  SeedRange<std::int64_t> evictions{};
  SeedRange<std::int64_t> finished{};  ///< Jobs. Costs compare only where these are equal.
  SeedRange<double> lost_gpu_hours{};
  SeedRange<double> seconds_over_target{};  ///< Summed over the services.
};

/// One run. Its costs are totals, not rates.
struct Simulation {
  Autoscaler autoscaler = Autoscaler::karpenter;
  std::uint64_t seed = 1;
  std::int64_t start_seconds = 0;  ///< The first submission, on the jobs' own clock.
  std::int64_t duration_seconds = 0;
  Money cost{};
  Money floor{};  ///< Proven: no policy does the work that was done here for less.
  GpuHours gpu_hours{};
  JobCounts jobs{};
  WaitSeconds wait_seconds{};
  WaitCauses wait_causes{};
  std::int64_t evictions = 0;  ///< Pods that lost their node.
  std::map<std::string, std::int64_t> evictions_by_cause{};
  std::int64_t nodes_launched = 0;
  std::int64_t peak_nodes = 0;
  std::map<std::string, Money> cost_by_pool{};  ///< With `unused_reservation_cost`, they sum to the cost.
  std::map<std::string, Money> cost_by_namespace{};  ///< With `idle_cost`, they sum to the cost.
  Money unused_reservation_cost{};
  Money idle_cost{};  ///< Of nodes while they had no pods, and of unused reservations.
  std::vector<StuckJob> stuck{};
  std::vector<Sample> series{};
  std::optional<SimulationLog> log{};
  /// Each autoscaler that was asked for, and Autoscaler::node_per_pod.
  std::vector<AutoscalerRuns> comparison{};
  Basis basis{};
  std::vector<ServiceRun> services{};  ///< One for each load, by name.
};

/// Replays the scenario's jobs. Its workloads run throughout, and scale with their loads. Throws InputError
/// or Cancelled.
Simulation simulate(const Scenario& scenario, const SimulateOptions& options = {},
                    const Control* control = nullptr);

/// The simulation as a document with schema `poolwright.simulation/v1`.
std::string to_json(const Simulation& simulation);

}  // namespace poolwright
