// Judging one configuration: its files are read back and simulated. A trial is whole in itself, so that
// another process can run it.
#pragma once

#include <poolwright/tune.hpp>

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "support/workers.hpp"

namespace poolwright::tuning {

/// The jobs of a trace that were submitted in a stretch of time. Jobs that wait for each other stay together.
struct Period {
  std::int64_t from = INT64_MIN;
  std::int64_t until = INT64_MAX;  ///< Not included.

  [[nodiscard]] std::vector<bool> holds(std::span<const Job> jobs) const;
};

struct Trial {
  std::vector<ExportFile> files{};
  Period period{};
  Autoscaler autoscaler = Autoscaler::karpenter;
  int seeds = 1;
  /// If set, the jobs before and from this time are run apart, so that a few huge ones cannot decide alone.
  std::optional<std::int64_t> middle{};
};

/// What goes with a trial to another process: the library's version, and the text of the call's options.
struct TrialTerms {
  std::string version{};
  std::string read_options{};
  std::string options{};
};

/// Each figure is the worst of the seeds.
struct Outcome {
  Money cost{};           ///< For the run; or, with no jobs and no loads, for an hour once it has settled.
  std::int64_t wait = 0;  ///< Seconds: the jobs' p95, or the longest mean delay of a service if that is more.
  std::int64_t undone = 0;   ///< Jobs that never finish, and pods that never run.
  std::int64_t dropped = 0;  ///< Of services' work.
  /// Two costs that a design should lower alike. Of a trial in halves, theirs. Of a steady cluster, `cost`
  /// and what Karpenter first launches. Otherwise both are `cost`.
  std::array<Money, 2> parts{};
  std::set<std::string> stuck{};  ///< The names of the jobs and workloads that are `undone`.
  std::uint64_t seed = 0;         ///< That of the cost. Set by `outcome_of` only.
};

/// Whether all that runs in `current` runs in `outcome`. Fewer pods may wait, but not others.
[[nodiscard]] inline bool keeps_work(const Outcome& outcome, const Outcome& current) {
  return outcome.undone <= current.undone && std::ranges::includes(current.stuck, outcome.stuck);
}

[[nodiscard]] inline bool is_steady(const Scenario& scenario) {
  return scenario.jobs.empty() && scenario.loads.empty();
}

/// Leaves the scenario with the jobs of the period, those that a dump shows unfinished among them.
void keep_period(Scenario& scenario, const Period& period);

/// `catalog` may be null. Throws InputError.
Scenario scenario_of(const Trial& trial, const ReadOptions& reading, const Catalog* catalog,
                     Monitor& monitor);

Outcome outcome_of(const Scenario& scenario, Autoscaler autoscaler, int seeds, const TuneOptions& options,
                   Workers& workers);

/// `catalog` may be null. Throws InputError.
Outcome run_trial(const Trial& trial, const ReadOptions& reading, const TuneOptions& options,
                  const Catalog* catalog, Workers& workers);

}  // namespace poolwright::tuning
