// Every node that a scenario's pools can launch, and which of them a pod fits. This is the one meaning of
// "fits": the planner, the autoscalers and the verifier all ask here.
#pragma once

#include <poolwright/plan.hpp>

#include <algorithm>
#include <deque>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "model/requirements.hpp"
#include "model/taints.hpp"
#include "schedule/open_labels.hpp"
#include "schedule/resource_matrix.hpp"
#include "support/bit_set.hpp"

namespace poolwright {

/// A pool, an instance type, a priced offering and a value for every open label.
struct NodeOption {
  std::size_t pool = 0;  ///< An index into NodeOptions::pools().
  const InstanceType* type = nullptr;
  CapacityType capacity_type = CapacityType::on_demand;
  Money price;
  std::string_view zone;            ///< May be `unnamed_value`.
  const Labels* settled = nullptr;  ///< The other open labels.
};

/// Used when a scenario has no pools.
const NodePool& default_pool();

/// Borrows the scenario, which must be valid. It caches as it answers, so one thread uses it at a time.
class NodeOptions {
 public:
  explicit NodeOptions(const Scenario& scenario);
  NodeOptions(const NodeOptions&) = delete;
  NodeOptions& operator=(const NodeOptions&) = delete;
  ~NodeOptions() = default;

  /// Options are ordered by the names of pool and type, so the order of the input changes nothing.
  [[nodiscard]] std::size_t size() const { return options_.size(); }
  [[nodiscard]] const NodeOption& operator[](std::size_t option) const { return options_[option]; }

  [[nodiscard]] const Scenario& scenario() const { return scenario_; }
  [[nodiscard]] const OpenLabels& open_labels() const { return open_labels_; }
  [[nodiscard]] const std::vector<const NodePool*>& pools() const { return pools_; }
  [[nodiscard]] const BitSet& of_pool(std::size_t pool) const { return of_pool_[pool]; }
  /// For a pool with no options: the requirement that left it none.
  [[nodiscard]] const std::string& why_empty(std::size_t pool) const { return why_empty_[pool]; }

  [[nodiscard]] LabelValue label_of(const NodeOption& option, std::string_view key) const;
  /// What identifies the option in a plan, and its price.
  [[nodiscard]] Purchase describe(std::size_t option) const;
  /// What one node counts against its pool's limit on `resource`.
  [[nodiscard]] std::int64_t limit_use(std::size_t option, std::string_view resource) const;

  /// `pods`, and whatever a pod or DaemonSet requests, by name.
  [[nodiscard]] const std::vector<std::string>& resources() const { return resources_; }
  /// The pod's requests, with its one `pods` slot.
  [[nodiscard]] Amounts request_of(const PodSpec& pod) const;
  [[nodiscard]] const ResourceMatrix& allocatable() const { return allocatable_; }
  /// Allocatable, less the DaemonSets that run there.
  [[nodiscard]] const ResourceMatrix& room() const { return room_; }

  [[nodiscard]] const BitSet& matching(const Requirement& requirement) const;
  [[nodiscard]] BitSet matching(const Term& term) const;
  [[nodiscard]] BitSet matching(const Labels& selector) const;
  [[nodiscard]] BitSet tolerated_by(const PodSpec& pod, SoftTaints soft = SoftTaints::ignore) const;
  /// The options that meet the pod's node selector and required affinity.
  [[nodiscard]] BitSet selected_by(const PodSpec& pod) const;
  /// The options whose taints and labels let the pod on, whatever their size.
  [[nodiscard]] BitSet admitting(const PodSpec& pod) const { return selected_by(pod) & tolerated_by(pod); }
  /// The options that can run the pod.
  [[nodiscard]] BitSet fitting(const PodSpec& pod) const {
    return admitting(pod) & room_.covering(request_of(pod));
  }

 private:
  void add_pool(std::size_t pool, const std::vector<const InstanceType*>& types);
  std::vector<NodeOption> fixed_choices(std::size_t pool, const std::vector<const InstanceType*>& types,
                                        const ValueSets& allowed);
  std::vector<const Labels*> settlements(std::size_t pool, const ValueSets& allowed,
                                         std::size_t per_settlement);
  void measure();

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
