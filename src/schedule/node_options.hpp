// Every node that a scenario's pools can launch, and which of them a pod fits. This is the one meaning of
// "fits": the planner, the autoscalers and the verifier all ask here.
#pragma once

#include <poolwright/plan.hpp>

#include <algorithm>
#include <deque>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "model/requirements.hpp"
#include "model/taints.hpp"
#include "schedule/open_labels.hpp"
#include "schedule/resource_matrix.hpp"
#include "support/bit_set.hpp"

namespace poolwright {

inline constexpr std::size_t no_pool = SIZE_MAX;

/// A pool, an instance type, a priced offering and a value for every open label; or else one existing node.
struct NodeOption {
  std::size_t pool = 0;  ///< An index into NodeOptions::pools(); for a node, it may be `no_pool`.
  const InstanceType* type = nullptr;  ///< Null for a node of a type that the catalog lacks.
  CapacityType capacity_type = CapacityType::on_demand;
  Money price;                      ///< What using it adds to the bill.
  std::string_view zone;            ///< May be `unnamed_value`.
  const Labels* settled = nullptr;  ///< The other open labels; for a node, all of its labels.
  const ClusterNode* node = nullptr;
};

/// Whether existing nodes are paid for whatever the plan, or those that have a price only if it uses them.
enum class Existing { kept, optional };

/// Used when a scenario has no pools.
const NodePool& default_pool();

/// Borrows the scenario, which must be valid. It caches as it answers, so one thread uses it at a time.
class NodeOptions {
 public:
  explicit NodeOptions(const Scenario& scenario, Existing existing = Existing::kept);
  NodeOptions(const NodeOptions&) = delete;
  NodeOptions& operator=(const NodeOptions&) = delete;
  ~NodeOptions() = default;

  /// Options are ordered by the names of pool and type, so the order of the input changes nothing.
  /// Existing nodes follow, by name.
  [[nodiscard]] std::size_t size() const { return options_.size(); }
  [[nodiscard]] const NodeOption& operator[](std::size_t option) const { return options_[option]; }

  [[nodiscard]] const Scenario& scenario() const { return scenario_; }
  [[nodiscard]] const OpenLabels& open_labels() const { return open_labels_; }
  [[nodiscard]] const std::vector<const NodePool*>& pools() const { return pools_; }
  [[nodiscard]] const BitSet& all() const { return all_; }
  [[nodiscard]] const BitSet& existing() const { return existing_; }
  [[nodiscard]] std::optional<std::size_t> option_of_node(std::string_view name) const;
  /// The nodes that the pool can launch.
  [[nodiscard]] const BitSet& of_pool(std::size_t pool) const { return of_pool_[pool]; }
  /// For a pool with no options: the requirement that left it none.
  [[nodiscard]] const std::string& why_empty(std::size_t pool) const { return why_empty_[pool]; }

  [[nodiscard]] LabelValue label_of(const NodeOption& option, std::string_view key) const;
  /// What identifies a pool's option in a plan, and its price.
  [[nodiscard]] Purchase describe(std::size_t option) const;
  /// One of a pool's limits, less what the nodes that are kept count against it. Never negative.
  [[nodiscard]] std::int64_t headroom(std::size_t pool, std::string_view resource) const;
  /// What using the option counts against that.
  [[nodiscard]] std::int64_t limit_use(std::size_t option, std::string_view resource) const;

  /// `pods`, and whatever a pod or DaemonSet requests, by name.
  [[nodiscard]] const std::vector<std::string>& resources() const { return resources_; }
  /// The pod's requests, with its one `pods` slot.
  [[nodiscard]] Amounts request_of(const PodSpec& pod) const;
  [[nodiscard]] const ResourceMatrix& allocatable() const { return allocatable_; }
  /// Allocatable, less the DaemonSets and any other pods that run there.
  [[nodiscard]] const ResourceMatrix& room() const { return room_; }

  [[nodiscard]] const BitSet& matching(const Requirement& requirement) const;
  [[nodiscard]] BitSet matching(const Term& term) const;
  [[nodiscard]] BitSet matching(const Labels& selector) const;
  [[nodiscard]] BitSet tolerated_by(const PodSpec& pod, SoftTaints soft = SoftTaints::ignore) const;
  /// The options that meet the pod's node selector and required affinity.
  [[nodiscard]] BitSet selected_by(const PodSpec& pod) const;
  /// The options whose taints and labels let the pod on, whatever their size.
  [[nodiscard]] BitSet admitting(const PodSpec& pod) const { return selected_by(pod) & tolerated_by(pod); }
  [[nodiscard]] BitSet running(const DaemonSet& daemon) const;
  /// The options that can run the pod, other pods aside.
  [[nodiscard]] BitSet fitting(const PodSpec& pod) const {
    return admitting(pod) & room_.covering(request_of(pod));
  }

 private:
  void add_pool(std::size_t pool, const std::vector<const InstanceType*>& types);
  std::vector<NodeOption> fixed_choices(std::size_t pool, const std::vector<const InstanceType*>& types,
                                        const ValueSets& allowed);
  std::vector<const Labels*> settlements(std::size_t pool, const ValueSets& allowed,
                                         std::size_t per_settlement);
  void add_node(const ClusterNode& node, Existing existing);
  void measure();
  void measure_use();

  const Scenario& scenario_;
  OpenLabels open_labels_;
  std::vector<const NodePool*> pools_;
  std::vector<std::string> why_empty_;
  std::vector<NodeOption> options_;
  std::deque<std::string> zones_;  ///< Deques, because options point into them.
  std::deque<Labels> settlements_;
  std::deque<Resources> capacities_;
  std::vector<const Resources*> capacity_of_;
  std::vector<BitSet> of_pool_;
  BitSet all_;
  BitSet existing_;
  std::map<std::string_view, std::size_t> by_node_name_;
  BitSet kept_;                      ///< Existing nodes that are paid for whatever the plan.
  std::vector<Resources> headroom_;  ///< By pool.
  std::vector<std::string> resources_;
  ResourceMatrix allocatable_;
  ResourceMatrix room_;
  mutable std::map<std::pair<std::string, ValueSet>, BitSet> matching_;
};

/// Pointers to `objects`, sorted by name.
template <class Named>
std::vector<const Named*> by_name(const std::vector<Named>& objects) {
  std::vector<const Named*> sorted;
  sorted.reserve(objects.size());
  for (const Named& object : objects) sorted.push_back(&object);
  std::ranges::sort(sorted, {}, &Named::name);
  return sorted;
}

}  // namespace poolwright
