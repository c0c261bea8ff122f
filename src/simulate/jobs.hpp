// The life of jobs: they arrive, wait for others and for quota, run, restart from checkpoints, and end.
#pragma once

#include <functional>
#include <set>
#include <string>
#include <vector>

#include "simulate/ceiling.hpp"
#include "simulate/job_gate.hpp"
#include "simulate/pods.hpp"

namespace poolwright {

/// Borrows the world. Workloads are submitted at the start, and never end.
class JobRunner {
 public:
  /// Why a Pending pod has no node.
  using WhyPending = std::function<std::string(PodId)>;

  JobRunner(World& world, Autoscaler autoscaler);

  [[nodiscard]] PodRunner& pods() { return pods_; }

  /// Call it once the nodes that the cluster starts with are in the ledger.
  void begin();
  void arrive(JobId job);
  void end(JobId job, std::int64_t stamp);
  /// Of a workload. See PodRunner::shed for `ordered`.
  void resize(JobId job, std::size_t role, std::int64_t more, bool ordered);
  /// Creates the pods that quota now admits, and gives up jobs that restart without end.
  void admit();

  [[nodiscard]] std::string why_not_admitted(JobId job) const { return gate_.why_waiting(job); }
  [[nodiscard]] std::int64_t waiting() const { return std::ssize(waiting_); }
  [[nodiscard]] std::int64_t ended() const { return world_.result.jobs.finished + world_.result.jobs.stuck; }
  /// Since when some job has waited while none has run; or `never`.
  [[nodiscard]] Time stalled_since() const;
  /// Gives up jobs that have waited since `since`: those that hold nodes if any do, or else those that hold
  /// quota, or else all. Others may be able to run once those are gone.
  void give_up_waiting(Time since, const WhyPending& why_pending);

  /// Fills in the counts, the workloads that are stuck and the log's jobs. Returns the seconds of work that
  /// were kept, by shape.
  std::vector<Wide> report(const WhyPending& why_pending);

 private:
  enum class Stage { unsubmitted, blocked, waiting, running, finished, stuck };
  struct JobRun {
    Stage stage = Stage::unsubmitted;
    std::int64_t blockers = 0;  ///< Jobs that must still finish first.
    Time admitted = never;      ///< In its present wait.
    Time since = 0;             ///< When it entered its stage.
    Time done = 0;              ///< Seconds of work that are saved.
    std::int64_t restarts = 0;
    // Restarts in a row that saved nothing, while no job arrived or ended.
    std::int64_t ends_seen = 0;
    std::int64_t fruitless = 0;
    Time fruitless_seconds = 0;
  };

  [[nodiscard]] const Submission& submission(JobId job) const { return world_.model.submissions()[job]; }
  void link_dependencies();
  void schedule_arrival(JobId job);
  void set_stage(JobId job, Stage stage);
  std::string why_never(JobId job);
  void release(JobId job);
  void started(JobId job);
  void interrupted(JobId job, Time kept, Time lost, std::string_view cause);
  void give_up(JobId job, std::string reason);
  [[nodiscard]] std::string why_waiting(JobId job, const WhyPending& why_pending) const;
  void report_workload(JobId job, const WhyPending& why_pending);

  World& world_;
  JobGate gate_;
  Ceilings ceilings_;
  PodRunner pods_;
  std::vector<JobRun> runs_;
  std::map<JobId, std::vector<JobId>> followers_;
  std::map<JobId, std::string> doomed_;       ///< Jobs yet to arrive that follow one that is stuck, and why.
  std::map<JobId, std::string> hopeless_;     ///< With the cause of the last interruption.
  std::set<std::pair<Time, JobId>> waiting_;  ///< With the time that each began to.
  std::int64_t running_ = 0;
  Time last_moved_;  ///< When a job last ran, or was given up.
};

}  // namespace poolwright
