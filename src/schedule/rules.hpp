// The pods that need a node, and every rule that ties one's place to another's, with selectors resolved.
//
// kube-scheduler tests a rule as each pod arrives. A plan cannot choose that order, so each rule is stated
// here as a condition on the finished placement under which it lets every pod bind, whichever comes first.
// Only two spreads across domains, on pods that one of them counts, can still hold each other up.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "schedule/admission.hpp"
#include "schedule/domains.hpp"
#include "support/monitor.hpp"

namespace poolwright {

/// A pod's part in a rule: it may carry the rule, be counted by it, or both.
struct RuleRole {
  std::size_t rule = 0;
  bool carries = false;
  bool counted = false;
};

struct QuotaCharge {
  std::size_t quota = 0;
  std::int64_t amount = 0;
};

/// A workload's pods that exist and wait for a node, or else those that are yet to be created.
struct PodSet {
  const Workload* workload = nullptr;
  std::int64_t count = 0;
  bool exists = false;
  Amounts request;
  BitSet alone;             ///< The options that it fits, given the pods that are running.
  BitSet fits;              ///< Those of them that its gang leaves it.
  std::string barred;       ///< What took away its last option, if a rule or admission did.
  bool over_quota = false;  ///< Whether that was a quota with no room for even one pod.
  std::vector<RuleRole> host_rules;
  std::vector<RuleRole> domain_rules;
  std::optional<std::size_t> host_affinity;
  std::optional<std::size_t> gang;
  std::vector<QuotaCharge> charges;  ///< Of each pod.

  void keep_to(const BitSet& options, const std::string& reason);
};

/// A node that holds a carrier holds at most so many counted pods. Host ports, anti-affinity and spread by
/// host all come to this.
struct HostRule {
  std::string text;
  std::int64_t most = 0;
  std::map<std::size_t, std::int64_t> running;  ///< Counted pods, by option.
  bool by_slice = false;                        ///< Whether it takes a TPU slice for one node.
  const BitSet* slices = nullptr;               ///< On these each pod has a node to itself.

  [[nodiscard]] std::int64_t room_on(std::size_t option) const;
};

/// Each carrier shares its node with a supporter, or is on a node that is `served` by a running one.
struct HostAffinity {
  std::string text;
  std::vector<std::size_t> carriers;    ///< Pod sets.
  std::vector<std::size_t> supporters;  ///< Pod sets, none of which waits for these carriers.
  BitSet served;
  bool together = false;  ///< Instead, the carriers have only each other, and all go on one node.
};

struct DomainRule {
  enum class Kind {
    spread,    ///< A domain with a carrier has at most `max_skew` more counted pods than the emptiest.
    apart,     ///< No carrier shares a domain with a counted pod, other than itself.
    near,      ///< A domain with a carrier has a counted pod. No carrier is counted.
    together,  ///< All carriers are in one domain.
  };
  Kind kind = Kind::spread;
  std::string text;
  DomainMaker::Shared domains;
  std::vector<std::int64_t> running;  ///< Counted pods, by domain.
  std::int64_t max_skew = 0;
  bool too_few_domains = false;  ///< Then the emptiest is taken to hold none.
  bool of_gang = false;
};

/// None of the members' pods are placed, or at least `least` and every floor.
struct GangRule {
  struct Floor {
    std::vector<std::size_t> pod_sets;  ///< Of one workload.
    std::int64_t least = 0;
  };
  const Gang* gang = nullptr;
  std::vector<std::size_t> members;  ///< Pod sets.
  std::int64_t least = 0;
  std::vector<Floor> floors;

  /// Whether so many pods, by pod set, are enough.
  [[nodiscard]] bool met_by(const std::function<std::int64_t(std::size_t)>& pods_of) const;
};

/// A quota that has no room for all the pods that it charges. Amounts are in a unit of its own.
struct QuotaRule {
  const QuotaRow* row = nullptr;
  std::int64_t room = 0;
};

/// Borrows its arguments. The options are those of the admitted scenario.
struct Rules {
  Rules(const NodeOptions& node_options, const Admission& admitted, Monitor& monitor);

  /// A workload's pod sets are adjacent, with the one that exists first. Empty if it has none.
  [[nodiscard]] std::vector<std::size_t> pod_sets_of(std::string_view workload) const;

  /// `running` is filled with zeros if it is empty.
  void add(DomainRule rule, std::span<const std::size_t> carriers, std::span<const std::size_t> counted);
  void add(HostRule rule, std::span<const std::size_t> carriers, std::span<const std::size_t> counted);

  [[nodiscard]] std::int64_t pods_in(std::span<const std::size_t> some) const;

  const NodeOptions& options;
  const Admission& admission;
  std::vector<PodSet> pod_sets;  ///< By workload name.
  std::vector<HostRule> host_rules;
  std::vector<HostAffinity> host_affinities;  ///< Supporters' own come first.
  std::vector<DomainRule> domain_rules;
  std::vector<GangRule> gangs;
  std::vector<QuotaRule> quotas;
  std::vector<const Gang*> across_zones;  ///< Undeclared gangs that their own pods keep from one zone.
};

/// Whether a gang's rule of one GPU model covers the workload.
bool uses_accelerators(const Workload* workload);

// The steps of the constructor that have files of their own.
void add_separations(Rules& rules, DomainMaker& domains, Monitor& monitor);
void add_affinities(Rules& rules, DomainMaker& domains, Monitor& monitor);
void add_gangs(Rules& rules, DomainMaker& domains);

}  // namespace poolwright
