#pragma once

#include <poolwright/control.hpp>
#include <poolwright/model/scenario.hpp>

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace poolwright {

namespace detail {
struct Certificate;
}

struct PlanOptions {
  /// Scales the work that the search may do, from 0.001 to 1000. Equal effort gives an equal plan.
  double effort = 1;
  /// 0 means one for each core, up to 16. The plan does not depend on it.
  int threads = 0;
  /// Ends the search early with the best plan so far, which may then differ from run to run.
  std::optional<double> time_limit_seconds{};
  /// Lets another cloud give a pod any GPU with at least as much memory, in place of the same model.
  bool swap_gpus = false;
};

/// Identical nodes that hold the same pods.
struct Purchase {
  std::string instance_type{};
  std::string pool{};
  std::string zone{};  ///< Empty for any zone that sells it and that the input does not name.
  CapacityType capacity_type = CapacityType::on_demand;
  /// Values chosen for labels that the pool leaves open; `*` is any value that the input does not name.
  Labels labels{};
  Money price_per_hour{};  ///< Of one node.
  std::int64_t count = 0;
  std::map<std::string, std::int64_t> pods{};  ///< By workload, on each node.
  Resources requested{};                       ///< On each node, DaemonSets included.
  Resources allocatable{};                     ///< Of the same resources.
  std::string limited_by{};                    ///< The resource of which the largest share is requested.
  bool price_estimated = false;
  std::string reservation{};
  bool minimum = false;  ///< Whether its pool keeps it in any case. Then it may have no pods.
  std::int64_t hosts_per_slice =
      1;                      ///< Nodes of a TPU slice come in multiples of this, with pods or without.
  std::string accelerator{};  ///< The model of its GPUs or other chips.
  std::int64_t accelerator_count = 0;
};

/// Nodes of a reservation that are paid for and not launched.
struct UnusedReservation {
  std::string name{};
  std::string instance_type{};
  std::int64_t count = 0;
  Money price_per_hour{};  ///< Of one node.
};

/// Pods that go on a node that the cluster has already.
struct NodeUse {
  std::string name{};
  Money price_per_hour{};  ///< What it adds to the plan's cost: 0, but in a repacking.
  std::map<std::string, std::int64_t>
      pods{};  ///< By workload. Those that stay where they run are not listed.
};

struct Unplaced {
  std::string workload{};
  std::int64_t count = 0;
  std::string reason{};
};

/// A workload's part of the bill, in proportion to what its pods cost at the margin.
struct Share {
  std::string workload{};
  std::int64_t pods = 0;  ///< Those placed.
  Money cost_per_hour{};
};

struct NodeCount {
  std::string instance_type{};
  std::string pool{};
  CapacityType capacity_type = CapacityType::on_demand;
  std::int64_t count = 0;
};

/// What another way of buying nodes would pay for the same pods.
struct Baseline {
  Money cost_per_hour{};
  std::int64_t unplaced = 0;  ///< Pods.
  std::vector<NodeCount> nodes{};
};

/// What a plan is compared with.
struct Baselines {
  Baseline karpenter{};     ///< Its provisioning passes, with every pod pending at once.
  Baseline node_per_pod{};  ///< Each pod alone on its cheapest node, whatever the pools' limits.
};

struct Plan;

/// A cluster that has nodes already.
struct RunningCluster {
  std::int64_t nodes = 0;
  Money cost_per_hour{};  ///< Of those that have a price.
  /// Nodes that the catalog has no price for. They are in no cost, and a repacking leaves their pods in
  /// place.
  std::vector<std::string> unpriced_nodes{};
  /// The whole fleet, if pods may move and nodes be given up. It has no baselines, cluster or basis.
  std::shared_ptr<const Plan> repacked{};
};

/// A workload that runs on other models than in the main plan.
struct GpuSwap {
  std::string workload{};
  std::vector<std::string> before{};
  std::vector<std::string> after{};
};

/// The same pods on one cloud, on any nodes that it sells.
struct CloudPlan {
  std::shared_ptr<const Plan> plan{};  ///< It has a basis, but no baselines, cluster or certificate.
  std::vector<GpuSwap> swaps{};
};

/// What to add, so that the pods that have no node get one.
struct Plan {
  Money cost_per_hour{};
  Money lower_bound{};       ///< Proven: no fleet holds the placed pods for less.
  bool most_placed = false;  ///< Proven: no plan places more pods, highest priority first.
  bool optimal = false;      ///< Proven: that, and no plan that places as many costs less.
  bool time_limit_hit = false;
  std::vector<Purchase> nodes{};
  std::vector<NodeUse> existing_nodes{};
  std::vector<Unplaced> unplaced{};
  std::vector<Share> shares{};  ///< They sum exactly to the cost, less `idle_per_hour`.
  Baselines baselines{};
  std::optional<RunningCluster> cluster{};
  Basis basis{};
  std::shared_ptr<const detail::Certificate> certificate{};  ///< Opaque: what `verify` checks the proofs by.
  std::vector<UnusedReservation> unused_reservations{};      ///< They are part of the cost.
  Money idle_per_hour{};            ///< What those cost, with the nodes that a minimum keeps and no pod uses.
  std::vector<CloudPlan> clouds{};  ///< One for each catalog, if the scenario has several.

  /// At 730 hours a month.
  [[nodiscard]] Money cost_per_month() const { return cost_per_hour * 730; }
  /// The most by which the cost can be above the cheapest possible, as a share of the cost.
  [[nodiscard]] double gap() const {
    return cost_per_hour > Money{} ? (cost_per_hour - lower_bound).dollars() / cost_per_hour.dollars() : 0;
  }
};

/// Chooses the cheapest nodes for the scenario's pods. Throws InputError or Cancelled.
/// Calls may share a scenario.
Plan plan(const Scenario& scenario, const PlanOptions& options = {}, const Control* control = nullptr);

/// The plan as a document with schema `poolwright.plan/v1`, which read_plan reads back.
std::string to_json(const Plan& plan);

}  // namespace poolwright
