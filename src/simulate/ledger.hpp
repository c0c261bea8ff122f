// What a run costs, and what its accelerators do. Sums are exact, and are rounded once, in the report.
#pragma once

#include <poolwright/simulate.hpp>

#include <array>
#include <map>
#include <string_view>
#include <vector>

#include "autoscale/snapshot.hpp"
#include "simulate/series.hpp"

namespace poolwright {

using GpuShare = std::int64_t;  ///< Millionths of a physical accelerator.

enum class GpuUse { idle, booting, held, running };

/// Borrows the snapshot. Every change is taken to happen at the time last given to `advance`.
class Ledger {
 public:
  Ledger(const Snapshot& cluster, Time start);

  /// The cluster has been as it is now since the last call.
  void advance(Time now, std::int64_t jobs_waiting);

  /// Starts to pay for a node.
  void open(NodeId node);
  /// Call it before a pod comes to the node or leaves it.
  void accrue(NodeId node);
  /// Does nothing if the node was never opened.
  void close(NodeId node);

  [[nodiscard]] GpuShare gpus_of(std::size_t option) const;
  /// A pod that has a quarter of a shared GPU has a quarter of a GPU.
  [[nodiscard]] GpuShare gpus_of(std::size_t shape, std::size_t option) const;
  void move(GpuShare gpus, GpuUse from, GpuUse to);
  /// The last so many seconds of running turn out to have been for nothing.
  void lose(GpuShare gpus, Time seconds) { lost_ += Wide{gpus} * seconds; }

  /// Closes every node, and fills in the costs, the GPU-hours, the series and the log's nodes.
  void report(Simulation& result);
  /// The share of the nodes that pods of the shape have had.
  [[nodiscard]] Money cost_of(std::size_t shape) const;

 private:
  struct Account {
    Time opened = never;
    Time accrued = 0;
    Time closed = never;
  };

  void count(const NodeOption& option, GpuShare gpus, std::int64_t sign);
  void charge_pods(const LiveNode& node, Wide amount);
  void report_costs(Simulation& result) const;

  const Snapshot& cluster_;
  const NodeOptions& options_;
  Time start_;
  Time now_;
  Time least_billed_;
  std::vector<std::size_t> accelerators_;  ///< Indices into NodeOptions::resources().
  std::vector<Account> accounts_;          ///< By node.
  std::int64_t launched_ = 0;
  std::int64_t peak_nodes_ = 0;
  Series<6> series_;

  // Levels now. Reservations are in them from the start.
  std::int64_t nodes_ = 0;
  Wide price_ = 0;
  Wide gpus_ = 0;
  std::array<Wide, 4> gpus_by_use_{};  ///< By GpuUse. Idle ones are whatever is left of `gpus_`.

  // Levels x seconds.
  Wide cost_ = 0;
  std::map<std::string_view, Wide> by_pool_;
  std::map<std::string_view, Wide> by_namespace_;
  std::vector<Wide> by_shape_;
  Wide paid_ = 0;
  std::array<Wide, 4> spent_{};
  Wide lost_ = 0;
};

}  // namespace poolwright
