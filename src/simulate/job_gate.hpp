// What lets pods be created as jobs come and go: the API server's admission and ResourceQuotas, which take
// pods one by one, and Kueue, which takes a job whole.
#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "autoscale/live_model.hpp"
#include "schedule/queues.hpp"
#include "simulate/quota_gate.hpp"

namespace poolwright {

/// Borrows the model. A JobId is an index into its submissions. An evicted pod is made again at once, and so
/// keeps its quota.
class JobGate {
 public:
  struct Admitted {
    JobId job = 0;
    std::size_t shape = 0;  ///< Its role's; or under Kueue, that shape with its flavors' labels.
    std::int64_t pods = 0;
  };

  explicit JobGate(const LiveModel& model);

  /// Why it could not be admitted whole even if nothing else held quota; empty if it could.
  [[nodiscard]] std::string why_never(JobId job) const;

  /// The pods of a workload that exist already are charged at once, and are never in `admit`.
  void submit(JobId job);
  /// Gives back what it holds, and withdraws what it still waits for.
  void release(JobId job);

  /// Changes the pods of a role that passes no queue. Those that are yet to be admitted go first. Returns how
  /// many that exist must go too, and gives back their quota.
  std::int64_t resize(JobId job, std::size_t role, std::int64_t more);

  /// The pods that may now be created. Quick if nothing has changed.
  std::vector<Admitted> admit();

  /// What holds back the rest of a submitted job's pods; empty if all are admitted.
  [[nodiscard]] std::string why_waiting(JobId job) const;

 private:
  /// A job's pods in one ClusterQueue.
  struct InQueue {
    JobId job = 0;
    std::vector<std::size_t> roles;  ///< Of each member.
    std::size_t grants_seen = 0;
  };
  /// A submitted job.
  struct Held {
    std::size_t turn = 0;
    std::vector<std::size_t> units{};   ///< In `queues_`.
    std::vector<std::size_t> claims{};  ///< In `quotas_`.
  };
  struct Sorted {
    std::vector<std::pair<QueuedUnit, std::vector<std::size_t>>> units;  ///< With their members' roles.
    std::vector<std::size_t> unqueued;                                   ///< Roles.
  };

  [[nodiscard]] Sorted sort_roles(JobId job, Queues& queues) const;
  void claim(JobId job, std::size_t role, std::size_t shape, std::int64_t pods);
  void pass_on(std::size_t unit);

  const LiveModel& model_;
  QuotaGate quotas_;
  std::unique_ptr<Queues> queues_;
  std::unique_ptr<Queues> idle_queues_;  ///< Empty between calls of `why_never`.
  std::vector<InQueue> in_queue_;        ///< By unit.
  std::map<JobId, Held> held_;
  std::size_t turns_ = 0;
};

}  // namespace poolwright
