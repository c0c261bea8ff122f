// A scenario made ready for snapshots: nothing in its Rules is running, and each shape of pod is one pod set.
// Nor do they hold any quota or refusal. Those bear on creating a pod, and are kept here for a JobGate.
#pragma once

#include <poolwright/decide.hpp>

#include <map>
#include <set>
#include <string>
#include <vector>

#include "autoscale/snapshot.hpp"
#include "model/scaling.hpp"
#include "schedule/flavors.hpp"

namespace poolwright {

/// What is admitted and run as one: a job, a gang of workloads, or a workload.
struct Submission {
  struct Role {
    /// Under Kueue its new pods get other shapes, and this one fits wherever any of those does.
    std::size_t shape = 0;
    std::int64_t pods = 0;
    const Workload* workload =
        nullptr;  ///< As the scenario gave it, with the pods that exist. Null in a job.
    std::size_t entrant = 0;
  };
  std::string_view name;
  std::vector<Role> roles;
  const Job* job = nullptr;  ///< Null if it has no end.
  bool gang = false;
  const Gang* of_gang = nullptr;  ///< If it is a gang of workloads, even one that can run short-handed.
  bool scales = false;            ///< Whether an autoscaler may change its size.
};

/// A workload, or all the roles of jobs that are alike, as the API server leaves them.
struct Entrant {
  Workload workload;
  std::string refusal{};  ///< Why no new pod is created, whatever room the quotas have.
};

/// Borrows the scenario, which must be valid. One thread uses it at a time.
class LiveModel {
 public:
  /// The workloads of `loaded` are there even with no replicas, and have quota charges for more.
  LiveModel(const Scenario& scenario, Monitor& monitor, std::vector<LoadedTarget> loaded = {});

  [[nodiscard]] const Scenario& scenario() const { return scenario_; }
  [[nodiscard]] const std::vector<LoadedTarget>& loaded() const { return loaded_; }
  [[nodiscard]] const Rules& rules() const { return rules_; }
  /// Workloads by name, then jobs by time and name. An index is the JobId in a snapshot.
  [[nodiscard]] const std::vector<Submission>& submissions() const { return submissions_; }

  [[nodiscard]] const std::vector<Entrant>& entrants() const { return entrants_; }
  /// They charge entrants, by name. `used` counts the pods that exist.
  [[nodiscard]] const std::vector<QuotaRow>& quota_rows() const { return quota_rows_; }
  /// That of the role's pods, once Kueue has given them these flavors.
  [[nodiscard]] std::size_t shape_under(const Submission::Role& role, const FlavorChoice& flavors) const;

  /// The scenario's nodes, and those pods of its workloads that exist. Each submission is a job of it.
  [[nodiscard]] Snapshot snapshot(const Conditions& conditions, Time now) const;

 private:
  using FlavorNames = std::vector<std::string>;

  static FlavorNames names_of(const FlavorChoice& flavors);
  /// Null if the workload has no load.
  [[nodiscard]] const LoadedTarget* load_on(const std::string& workload) const;
  void make_room_to_scale(Scenario& shapes) const;
  std::string unused_name(const std::string& wanted);
  void add_job_shapes(std::vector<Workload>& workloads, Monitor& monitor);
  void add_flavored_shapes(Scenario& shapes, Monitor& monitor);
  Admission admit_shapes(Monitor& monitor);
  [[nodiscard]] std::size_t shape_named(std::string_view name) const;
  void list_submissions();

  const Scenario& scenario_;
  std::vector<LoadedTarget> loaded_;
  std::set<std::string> names_;  ///< Of shapes.
  std::map<const JobRole*, std::size_t> entrant_of_;
  std::vector<Entrant> entrants_;
  std::vector<QuotaRow> quota_rows_;
  std::map<std::pair<std::size_t, FlavorNames>, std::string> flavored_;  ///< Shapes, by entrant and flavors.
  Admission admission_;
  NodeOptions options_;
  Rules rules_;
  std::vector<Submission> submissions_;
};

}  // namespace poolwright
