// Every node that a scenario's pools can launch, and which of them a pod fits. This is the one meaning of
// "fits": the planner, the autoscalers and the verifier all ask here.
#pragma once

#include <poolwright/plan.hpp>

#include <algorithm>
#include <deque>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "model/requirements.hpp"
#include "model/taints.hpp"
#include "schedule/limits.hpp"
#include "schedule/node_facts.hpp"
#include "schedule/offers.hpp"
#include "schedule/resource_matrix.hpp"
#include "support/bit_set.hpp"

namespace poolwright {

enum class Existing {
  kept,      ///< They are paid for whatever the plan.
  optional,  ///< Those that have a price are paid for only if the plan uses them.
  live,      ///< They come and go like any other. Limits do not allow for them, nor for pools' minimums.
};

/// Used when a scenario has no pools.
NodePool default_pool(const Scenario& scenario);

/// Borrows the scenario, which must be valid. It caches as it answers, so one thread uses it at a time.
class NodeOptions {
 public:
  explicit NodeOptions(const Scenario& scenario, Existing existing = Existing::kept,
                       Zones zones = Zones::merged);
  NodeOptions(const NodeOptions&) = delete;
  NodeOptions& operator=(const NodeOptions&) = delete;
  ~NodeOptions() = default;

  /// Options are ordered by the names of pool and type, so the order of the input changes nothing.
  /// The nodes of pools' minimums follow, and then the existing ones, by name.
  [[nodiscard]] std::size_t size() const { return options_.size(); }
  [[nodiscard]] const NodeOption& operator[](std::size_t option) const { return options_[option]; }

  [[nodiscard]] const Scenario& scenario() const { return scenario_; }
  [[nodiscard]] const OpenLabels& open_labels() const { return open_labels_; }
  [[nodiscard]] const std::vector<const NodePool*>& pools() const { return pools_; }
  [[nodiscard]] const BitSet& all() const { return all_; }
  [[nodiscard]] const BitSet& existing() const { return existing_; }
  /// The options that are several nodes.
  [[nodiscard]] const BitSet& slices() const { return slices_; }
  [[nodiscard]] const Market& market() const { return market_; }
  [[nodiscard]] std::optional<std::size_t> option_of_node(std::string_view name) const;
  /// The nodes that the pool can launch.
  [[nodiscard]] const BitSet& of_pool(std::size_t pool) const { return of_pool_[pool]; }
  /// For a pool with no options: the requirement that left it none.
  [[nodiscard]] const std::string& why_empty(std::size_t pool) const { return why_empty_[pool]; }

  /// As pods see it.
  [[nodiscard]] LabelValue label_of(const NodeOption& option, std::string_view key) const {
    return labels_.shown(option, key);
  }
  [[nodiscard]] const NodeLabels& labels() const { return labels_; }
  /// Its pool's or its node's own, and those that its cloud adds.
  [[nodiscard]] const std::vector<Taint>& taints_of(std::size_t option) const;
  /// What identifies a pool's option in a plan, and the whole price of one of its nodes.
  [[nodiscard]] Purchase describe(std::size_t option) const;

  [[nodiscard]] const std::vector<Limit>& limits() const { return limits_; }
  /// What using the option takes from the limit's headroom.
  [[nodiscard]] std::int64_t use(const Limit& limit, std::size_t option) const;
  /// The options that take more than `headroom` from the limit of this index.
  [[nodiscard]] const BitSet& over(std::size_t limit, std::int64_t headroom) const;
  /// What the option would count against a pool's limit on this resource.
  [[nodiscard]] std::int64_t limit_use(std::size_t option, std::string_view resource) const;
  /// What is paid whatever the plan, beyond the nodes that exist and are kept: reservations and minimums.
  [[nodiscard]] Money committed() const { return committed_; }

  /// `pods`, and whatever a pod or DaemonSet requests, by name.
  [[nodiscard]] const std::vector<std::string>& resources() const { return resources_; }
  /// Its place in those, or their number if it has none.
  [[nodiscard]] std::size_t column_of(std::string_view name) const;
  /// Of one node. 0 for a resource that is not among them.
  [[nodiscard]] std::int64_t allocatable_of(std::size_t option, std::string_view name) const;
  /// The pod's requests, with its one `pods` slot.
  [[nodiscard]] Amounts request_of(const PodSpec& pod) const;
  /// Of one node, as are the next two.
  [[nodiscard]] const ResourceMatrix& allocatable() const { return allocatable_; }
  /// What an autoscaler expects before launch: it does not know that a device plugin will share the GPUs.
  [[nodiscard]] const ResourceMatrix& foreseen() const { return foreseen_; }
  /// Allocatable, less the DaemonSets and any other pods that run there.
  [[nodiscard]] const ResourceMatrix& node_room() const { return node_room_; }
  /// That of a whole option. A pod that fits a slice takes a whole node of it, so the sum loses nothing.
  [[nodiscard]] const ResourceMatrix& room() const { return room_; }
  [[nodiscard]] ResourceMatrix summed_over_slices(ResourceMatrix of_nodes) const;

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
  [[nodiscard]] BitSet fitting(const PodSpec& pod) const;

  /// Nodes that are closed to a pod for a reason other than their labels, taints and room.
  struct Closure {
    BitSet options;
    std::string reason;
  };
  [[nodiscard]] std::vector<Closure> closures(const PodSpec& pod) const;
  /// The options on which a pod can have only one share of a GPU.
  [[nodiscard]] const BitSet& one_share_only() const { return closable_.one_share; }

 private:
  struct Tainted {
    std::vector<Taint> taints;
    BitSet options;
  };

  void add_pool(std::size_t pool);
  std::vector<const Labels*> settlements(std::size_t pool, const ValueSets& allowed,
                                         std::size_t per_settlement);
  void add_variants(std::size_t first);
  void add_node(NodeFacts facts, Existing existing);
  void sort_by_taints();
  // In node_sizes.cpp.
  void measure();
  void measure_use();
  // In limits.cpp.
  void add_minimums(const std::vector<NodeFacts>& nodes, Existing existing);
  void join_minimum(NodeOption& node) const;
  void add_minimum(const NodeOption& floor, std::int64_t count, std::span<const std::size_t> own);
  void add_limit(Limit limit, const std::function<bool(const NodeOption&)>& counts);
  void list_limits();
  [[nodiscard]] std::int64_t weight(const Limit& limit, std::size_t option) const;
  // In closures.cpp.
  void list_closable();

  const Scenario& scenario_;
  OpenLabels open_labels_;
  NodePool default_pool_;
  std::vector<const NodePool*> pools_;
  NodeLabels labels_;
  Market market_;
  Offers offers_;
  std::vector<std::string> why_empty_;
  std::vector<NodeOption> options_;
  std::deque<Labels> settlements_;  ///< Deques, because options point into them.
  std::deque<Resources> capacities_;
  std::vector<const Resources*> capacity_of_;
  std::vector<BitSet> of_pool_;
  BitSet all_;
  BitSet existing_;
  std::map<std::string_view, std::size_t> by_node_name_;
  BitSet kept_;  ///< Existing nodes that are paid for whatever the plan.
  BitSet slices_;
  std::vector<Tainted> tainted_;  ///< Of the pools' options.
  std::vector<Limit> limits_;
  Money committed_;
  std::vector<std::string> resources_;
  ResourceMatrix allocatable_;
  ResourceMatrix foreseen_;
  ResourceMatrix node_room_;
  ResourceMatrix room_;
  /// The options that `closures` chooses among.
  struct {
    BitSet spot;
    BitSet arm;
    BitSet fractions;
    BitSet one_share;
    std::map<Labels, BitSet> by_variant;
    std::map<std::int64_t, BitSet> by_chips;
  } closable_;
  mutable std::map<std::pair<std::string, ValueSet>, BitSet> matching_;
  /// By limit: the options that take at least each amount.
  mutable std::map<std::size_t, std::map<std::int64_t, BitSet>> taking_;
};

}  // namespace poolwright
