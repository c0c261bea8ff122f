#pragma once

#include <poolwright/control.hpp>
#include <poolwright/model/scenario.hpp>
#include <poolwright/plan.hpp>

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace poolwright {

enum class Autoscaler {
  karpenter,
  cluster_autoscaler,
  gke,           ///< An approximation: Google does not publish the settings that it runs with.
  poolwright,    ///< Our own. It also binds pods, as a controller with scheduling gates can.
  node_per_pod,  ///< A yardstick: each pod gets its cheapest node, for just as long as it runs.
  hpa,           ///< Every HPA and KEDA ScaledObject. It scales pods, so only `decide` takes it.
};

/// What no manifest says: how the cloud and the jobs behave. No autoscaler knows the two rates, so `decide`
/// ignores them.
struct Conditions {
  std::int64_t boot_seconds = 120;         ///< From launch until a node is Ready.
  std::int64_t device_plugin_seconds = 0;  ///< From then until it reports its GPUs.
  std::int64_t pull_seconds = 60;          ///< For each image that is new to a node.
  /// How often a job saves its work, unless it says so itself; 0 is never.
  std::int64_t checkpoint_seconds = 24 * std::int64_t{3600};
  double spot_interruptions_per_hour = 0;  ///< Of each spot node.
  double node_failures_per_hour = 0;       ///< Of each node.
  /// How often GKE upgrades the pools that have auto-upgrade. If unset, it never does.
  std::optional<std::int64_t> upgrade_every_seconds{};
};

/// What an autoscaler remembers from one step to the next. Opaque.
using AutoscalerState = std::map<std::string, std::int64_t>;

/// Nodes that are launched, or that could not be.
struct NewNodes {
  std::string instance_type{};
  std::string pool{};
  std::string zone{};  ///< Empty for any.
  CapacityType capacity_type = CapacityType::on_demand;
  std::int64_t count = 1;
  Money price_per_hour{};  ///< Of one node.
};

struct DecideOptions {
  /// If unset, the one that the pools are written for. It is Autoscaler::hpa if `metrics` are given, or if
  /// the scenario has pod autoscalers and no pool or node.
  std::optional<Autoscaler> autoscaler{};
  /// Seconds since 1970, UTC. If unset, the system's time.
  std::optional<std::int64_t> now_seconds{};
  /// From the last Decision. With it, the call is one step. Without, the autoscaler has just started, and is
  /// followed until it first acts.
  std::optional<AutoscalerState> state{};
  std::vector<NewNodes> out_of_stock{};  ///< Launches of the last Decision that the cloud refused.
  Conditions conditions{};
  std::uint64_t seed = 1;  ///< Breaks the ties that upstream leaves to chance.
  /// For Autoscaler::hpa, by a metric's name, in place of the scenario's readings: a quantity, which is of
  /// each pod if pods have their own; or for a resource a share of the request, such as `85%`.
  std::map<std::string, std::string> metrics{};
};

/// Pods of one workload, and where they are expected to go.
struct PodMove {
  std::string workload{};
  std::int64_t count = 0;
  std::string source{};  ///< A node; empty for pods that are Pending.
  /// A node, or `new` and an instance type; empty if they have nowhere to go.
  std::string destination{};
  std::string why_not{};
};

struct Action {
  std::string kind{};  ///< A stable word, such as `provision` or `consolidate`.
  std::string message{};
  std::vector<NewNodes> launch{};
  std::vector<std::string> remove{};  ///< Nodes.
  std::vector<PodMove> pods{};
  Money change_per_hour{};
};

/// A node that the autoscaler leaves in place.
struct KeptNode {
  std::string node{};
  std::string reason{};
  std::vector<PodMove> pods{};  ///< If its removal was tried.
  Money price_per_hour{};
};

/// One metric in a sync. The values are those of the HPA's status, in the metric's own unit.
struct MetricProposal {
  std::string name{};
  std::string source{};  ///< As the HPA's `type`.
  std::string target{};  ///< Such as `50%` or `500m`.
  std::optional<double> value{};
  std::optional<double> average_value{};
  std::optional<std::int64_t> average_utilization{};  ///< Percent of the requests.
  std::optional<std::int64_t> replicas{};             ///< What it asks for. Unset if it failed.
  std::string failure{};
};

/// A sync of one HPA or ScaledObject.
struct ScalerStep {
  std::string name{};
  std::string kind{};
  std::string target{};
  // Both are unset if there is no target to scale.
  std::optional<std::int64_t> current_replicas{};
  std::optional<std::int64_t> replicas{};
  std::string message{};
  std::map<std::string, std::string> conditions{};  ///< The reasons that this sync sets, by type.
  std::vector<MetricProposal> metrics{};            ///< Empty if it read none.
};

struct Decision {
  Autoscaler autoscaler = Autoscaler::karpenter;
  std::int64_t after_seconds = 0;  ///< How long it waits before these actions, if nothing else changes.
  std::vector<Action> actions{};
  Money change_per_hour{};  ///< Of all the actions.
  std::vector<KeptNode> kept{};
  std::vector<Unplaced> unserved{};  ///< Pending pods for which it buys nothing.
  /// When to step again, from the time of the actions, if nothing changes before. If unset, there is no need.
  std::optional<std::int64_t> again_in_seconds{};
  AutoscalerState state{};
  Basis basis{};
  std::vector<ScalerStep> scalers{};  ///< For Autoscaler::hpa, which has no actions on nodes.
};

/// What the autoscaler does next in the scenario's cluster. Throws InputError or Cancelled.
Decision decide(const Scenario& scenario, const DecideOptions& options = {},
                const Control* control = nullptr);

/// The decision as a document with schema `poolwright.decision/v1`.
std::string to_json(const Decision& decision);

}  // namespace poolwright
