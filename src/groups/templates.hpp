// The nodes that Cluster Autoscaler expects its groups to launch. On EKS it supposes one from the instance
// type and the group's tags, until a real node of the group has been Ready for a minute.
#pragma once

#include <map>
#include <vector>

#include "autoscale/snapshot.hpp"

namespace poolwright::groups {

/// Borrows the rules.
class NodeTemplates {
 public:
  explicit NodeTemplates(const Rules& rules);

  void see_ready(std::size_t pool, Time since);
  /// Takes up the real nodes that have been Ready for long enough.
  void learn(Time now);
  /// When `learn` will next change something.
  [[nodiscard]] Time next_lesson() const;
  void set_known(std::size_t pool);
  [[nodiscard]] bool is_supposed(std::size_t pool) const { return supposed_.contains(pool); }

  /// The options that it takes a pod of the shape to fit, other pods aside.
  [[nodiscard]] const BitSet& fitting(std::size_t shape) const;
  /// After DaemonSets.
  [[nodiscard]] Amounts room(std::size_t option) const;
  /// Of `cpu` or `memory`.
  [[nodiscard]] std::int64_t capacity(std::size_t option, std::string_view resource) const;

 private:
  [[nodiscard]] bool seems_to_fit(std::size_t option, const PodSet& pod_set) const;

  const Rules& rules_;
  std::map<std::size_t, Time> supposed_;  ///< By pool: when it will know better.
  mutable std::map<std::size_t, BitSet> fitting_;
};

}  // namespace poolwright::groups
