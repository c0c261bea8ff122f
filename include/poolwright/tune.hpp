#pragma once

#include <poolwright/export.hpp>
#include <poolwright/simulate.hpp>

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace poolwright {

struct TuneOptions {
  /// Karpenter, Cluster Autoscaler or GKE. If unset, the one that the pools, or else the cloud, are for.
  std::optional<Autoscaler> autoscaler{};
  Conditions conditions{};
  int max_pools = 10;  ///< The input's own count towards it.
  /// The most that the p95 wait may be. If unset, what it is today; or, with a budget, any.
  std::optional<std::int64_t> max_wait_seconds{};
  std::optional<Money> budget_per_month{};  ///< If set, the aim is the least wait within it.
  /// What a commitment takes off the price of a node, from 0 to 1. If 0, none is proposed.
  double commit_discount = 0;
  double hold_out = 0.3;  ///< The share of the jobs, the latest, that the search does not see.
  double effort = 1;      ///< Scales the number of simulations, from 0.1 to 100.
  std::uint64_t seed = 1;
  int threads = 0;  ///< 0 means one for each core, up to 16. The result does not depend on it.
  ExportOptions exporting{};
};

/// One step from the input towards the recommendation.
struct Change {
  std::string kind{};  ///< A stable word, such as `pools` or `consolidation`.
  std::string action{};
  std::string reason{};  ///< Why it helps, and what the simulation showed.
  Money saving{};        ///< Given the changes before it. They sum to the whole saving.
};

/// A configuration that no other beats on both cost and wait; or the current one.
struct FrontierPoint {
  Money cost{};
  std::int64_t wait_p95_seconds = 0;
  std::string summary{};
  bool current = false;
  bool recommended = false;
};

/// Figures are of the jobs that were held out, if any were.
struct Tuning {
  Autoscaler autoscaler = Autoscaler::karpenter;
  bool improved = false;       ///< If not, the files are the input's own configuration.
  bool within_limits = false;  ///< Whether the recommendation keeps to the wait and the budget.
  std::string verdict{};
  /// Whether costs are rates, once the cluster has settled. If not, they are totals for the run.
  bool hourly = false;
  Money cost_before{};
  Money cost_after{};
  Money floor{};  ///< Proven: no autoscaler pays less, with the pools before or those after.
  std::vector<Change> changes{};
  std::vector<FrontierPoint> frontier{};  ///< By cost.
  std::int64_t simulations = 0;           ///< Configurations that the search tried.
  std::int64_t searched_jobs = 0;
  std::int64_t held_out_jobs = 0;
  Simulation before{};
  Simulation after{};  ///< Of the exported files, read back.
  Export exported{};
  Basis basis{};
};

/// Searches configurations of a stock autoscaler by simulating them. It takes sources, not a Scenario, as
/// its answer is a patch to them. Throws InputError or Cancelled.
Tuning tune(const std::vector<Source>& sources, const ReadOptions& reading = {},
            const TuneOptions& options = {}, const Control* control = nullptr);

/// The result as a document with schema `poolwright.tuning/v1`.
std::string to_json(const Tuning& tuning);

}  // namespace poolwright
