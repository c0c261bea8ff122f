// Pods on nodes, and whether they keep to the Rules.
#pragma once

#include <map>
#include <span>
#include <vector>

#include "schedule/rules.hpp"
#include "support/wide.hpp"

namespace poolwright {

/// Pods by pod set.
using PodCounts = std::map<std::size_t, std::int64_t>;

/// Identical nodes that hold the same pods.
struct Filled {
  std::size_t option = 0;
  std::int64_t count = 0;
  PodCounts pods;
};

/// Some pods' parts in one rule, summed.
struct Presence {
  std::int64_t carriers = 0;
  std::int64_t counted = 0;
  std::int64_t both = 0;

  void add(const Presence& other, std::int64_t times);
  /// Whether a carrier is here with a counted pod other than itself.
  [[nodiscard]] bool meets() const { return carriers * counted > both; }
  friend auto operator<=>(const Presence&, const Presence&) = default;
};

/// By rule, of the list given.
std::map<std::size_t, Presence> presence_of(const Rules& rules, const PodCounts& crew,
                                            std::vector<RuleRole> PodSet::* list);

/// The options of `among` that can hold the crew on one node, host affinity aside.
BitSet fitting(const Rules& rules, const PodCounts& crew, BitSet among);

bool keeps_host_rules(const Rules& rules, const PodCounts& crew, std::size_t option);

bool has_any(const PodCounts& crew, std::span<const std::size_t> pod_sets);

/// Only a plan keeps a gang to one zone and model. Stock schedulers and autoscalers do not.
enum class Gangs { keep, ignore };

/// Splits `where` into the sets of options that the crew's domain rules cannot tell apart.
std::vector<BitSet> cells_of(const Rules& rules, const PodCounts& crew, const BitSet& where,
                             Gangs gangs = Gangs::keep);

/// Counts pods by domain, for the domain rules.
class Tally {
 public:
  explicit Tally(const Rules& rules, Gangs gangs = Gangs::keep);

  /// A negative count takes pods away.
  void add(const PodCounts& crew, std::size_t option, std::int64_t count);
  /// Adds the crew unless that breaks one of its rules.
  bool try_add(const PodCounts& crew, std::size_t option);

  /// kube-scheduler's test of one more pod, which looks only at the domains that the pod would be in.
  [[nodiscard]] bool admits(std::size_t pod_set, std::size_t option) const;

  [[nodiscard]] bool holds(std::size_t rule) const;

  /// The pods in each domain: `a has 2, b has 0`.
  [[nodiscard]] std::string describe(std::size_t rule) const;

  /// The pods that the pod set's spread rules count in the option's domains.
  [[nodiscard]] std::int64_t spread_count(std::size_t pod_set, std::size_t option) const;

 private:
  const Rules& rules_;
  std::vector<std::vector<Presence>> counts_;  ///< By rule and domain.
  Gangs gangs_;
};

struct Breach {
  enum class Kind { gang, domain_rule, host_affinity, host_rule };
  Kind kind = Kind::gang;
  std::size_t rule = 0;     ///< An index into that list of the Rules.
  std::size_t pod_set = 0;  ///< One that carries it.
};

/// Each rule that the nodes break, once, in order of kind. Resources, limits and quotas are not tested.
std::vector<Breach> breaches(const Rules& rules, std::span<const Filled> nodes);

/// What the nodes take from the limit's headroom.
Wide use_of(const NodeOptions& options, const Limit& limit, std::span<const Filled> nodes);

/// By pod set.
std::vector<std::int64_t> pods_placed(const Rules& rules, std::span<const Filled> nodes);

}  // namespace poolwright
