// Which pods a selector picks: those that need a node, those that are running, and DaemonSets.
#pragma once

#include <map>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "schedule/rules.hpp"

namespace poolwright {

struct Picked {
  std::vector<std::size_t> pod_sets;            ///< Rising.
  std::map<std::size_t, std::int64_t> running;  ///< Workloads' pods, by option.
  BitSet daemons;                               ///< The options on which a picked DaemonSet runs.

  [[nodiscard]] bool has(std::size_t pod_set) const { return std::ranges::binary_search(pod_sets, pod_set); }
  /// The options with a running pod or a DaemonSet.
  [[nodiscard]] BitSet occupied() const;
  friend auto operator<=>(const Picked&, const Picked&) = default;
};

/// Equal picks come back as one object, so an address identifies them. It lasts as long as the Picker.
class Picker {
 public:
  explicit Picker(const Rules& rules) : rules_(rules) {}

  /// The pods that every one of the terms picks.
  const Picked& pick(std::span<const PodAffinityTerm> terms, const PodSpec& owner);
  const Picked& pick(const TopologySpread& spread, const PodSpec& owner);

  /// The options on which the workload has pods running.
  [[nodiscard]] BitSet hosts_of(const Workload& workload) const;

 private:
  template <class Test>
  const Picked& pick(const std::string& identity, std::span<const Requirement> selector, const Test& picks);
  std::vector<const Workload*> candidates(std::span<const Requirement> selector);

  const Rules& rules_;
  std::map<std::pair<std::string_view, std::string_view>, std::vector<const Workload*>> by_label_;
  std::map<std::string, const Picked*> by_identity_;
  std::set<Picked> picks_;
};

}  // namespace poolwright
