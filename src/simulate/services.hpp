// Closes the loop between the services and the cluster: their syncs resize workloads, and the pods that come
// up are their replicas.
#pragma once

#include <deque>
#include <map>
#include <span>
#include <vector>

#include "simulate/jobs.hpp"
#include "simulate/service.hpp"

namespace poolwright {

/// What a forecast needs to know of a service's run.
struct ServiceFacts {
  double judged_over_target = 0;  ///< Seconds, in the held-out time.
  double judged_backlogged = 0;
  std::optional<std::size_t> usual_option{};  ///< That of the nodes which ran its pods the longest.
};

/// Borrows its arguments.
class ServiceRunner {
 public:
  ServiceRunner(World& world, JobRunner& jobs, std::span<const ServiceModel> models);

  /// When the last load ends; the start, if there is none.
  [[nodiscard]] Time end_of_loads() const;

  /// Resizes the workloads whose replicas have changed.
  void scale();
  /// Call it once the cluster is at rest.
  void look();
  /// Runs the syncs before `horizon`, in which time the cluster is left alone. It stops at the first that
  /// scales, and returns the time that it has reached.
  Time advance(Time horizon, Monitor& monitor);

  /// Call it after the ledger's report.
  std::vector<ServiceFacts> report();

 private:
  struct Tracked {
    Tracked(const ServiceModel& model, Time start, Time longest_start)
        : service(model, start, longest_start) {}

    Service service;
    std::string why_scaled;
    std::vector<std::int64_t> pods;  ///< Asked for, by part.
    std::int64_t changes_seen = -1;
    Time looked = 0;
    std::map<std::size_t, std::int64_t> hosted;  ///< Running pods, by option.
    std::map<std::size_t, Wide> hosted_seconds;
  };

  void count_hosts(Tracked& one) const;
  Roster roster_of(Tracked& one) const;
  [[nodiscard]] std::string obstacle_of(const Tracked& one) const;

  World& world_;
  JobRunner& jobs_;
  std::deque<Tracked> tracked_;
  std::int64_t created_ = 0;
};

}  // namespace poolwright
