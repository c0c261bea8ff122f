// What the rules share: the scenario after admission, and which nodes each kind of pod can have.
#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "check/cost_range.hpp"
#include "check/spelling.hpp"
#include "model/quantity.hpp"
#include "schedule/admission.hpp"
#include "schedule/node_options.hpp"
#include "support/monitor.hpp"

namespace poolwright {

/// Workloads whose pods fit the same nodes for the same reasons.
struct Shape {
  const PodSpec* pod;
  std::vector<const Workload*> workloads;  ///< By name.
  BitSet fits;                             ///< Of Survey::options.
  BitSet homes;  ///< Those that it fits if the cluster gives it tolerations for its devices.
};

/// One thread uses it at a time.
class Survey {
 public:
  Survey(const Scenario& input, Monitor& call);

  [[nodiscard]] const Shape& shape_of(const Workload& workload) const {
    return shapes[shape_of_.at(workload.name)];
  }
  /// Null if there is none of that name.
  [[nodiscard]] const Workload* workload(const std::string& name) const;
  /// The largest first: it stands for the gang in findings.
  [[nodiscard]] std::vector<const Workload*> members_of(const Gang& gang) const;
  [[nodiscard]] bool in_gang(const Workload& workload) const { return in_gang_.contains(workload.name); }
  /// The pools of the input: none where `options` falls back on the default one.
  [[nodiscard]] std::vector<std::size_t> pools() const;
  [[nodiscard]] const NodePool& pool(std::size_t index) const { return *options.pools()[index]; }
  /// The same pool as the input has it, with its minimum and every requirement.
  [[nodiscard]] const NodePool& written_pool(std::size_t index) const { return *priced.pools()[index]; }
  [[nodiscard]] Cloud cloud() const { return scenario.catalog.cloud; }
  /// Whether the catalog cannot say what the pool launches: it is another cloud's, or for Windows.
  [[nodiscard]] bool is_foreign(const NodePool& pool) const { return foreign_.contains(pool.name); }
  /// Whether each of the pool's types has a GPU or the like. Autoscalers pass over such types in a mixed pool
  /// unless a pod needs one.
  [[nodiscard]] bool is_gpu_pool(std::size_t index) const;
  /// The type of a pool's option, with the offerings that the catalog really has.
  [[nodiscard]] const InstanceType& listed_type(std::size_t option) const;
  /// On one node. 0 for a resource that `options` does not measure.
  [[nodiscard]] std::int64_t allocatable(std::size_t option, std::string_view resource) const;
  /// Whether one of `some` options has any of the resource.
  [[nodiscard]] bool offers(const BitSet& some, std::string_view resource) const;
  /// The existing nodes among `some` options.
  [[nodiscard]] std::vector<std::size_t> existing(const BitSet& some) const;

  Monitor& monitor;
  const Scenario& given;  ///< Before admission.
  Admission admission;
  const Scenario& scenario;  ///< The admission's.
  Spelling spelling;
  NodeOptions priced;  ///< The nodes that a plan may buy.
  /// The scenario with every type on sale in every way and place, and no minimums. A missing price keeps no
  /// pod Pending, and what is retired or unavailable has rules of its own.
  Scenario launchable;
  NodeOptions options;             ///< Of `launchable`. Their prices only order them.
  std::vector<Shape> shapes;       ///< Their pods are those of `launchable`.
  BitSet retired;                  ///< The pools' options whose type is retired.
  std::optional<Money> budget;     ///< For an hour.
  std::optional<CostSurvey> cost;  ///< Set if there is a budget or a Pulumi stack.

 private:
  std::set<std::string> foreign_;
  std::map<std::string, std::size_t> shape_of_;
  std::map<std::string, const Workload*> workloads_;
  std::set<std::string> in_gang_;
};

/// The price by which `Survey::options` orders a type.
Money ordering_price(const InstanceType& type);

/// There must be at least one.
std::size_t cheapest(const NodeOptions& options, const BitSet& some);

/// Whether its least and greatest numbers of nodes are the same.
bool has_fixed_size(const NodePool& pool);

/// Whether the input says how large the pool's disks are.
bool disk_is_known(const NodePool& pool);

/// The pods of a workload that have no node yet.
std::int64_t unbound_pods(const Workload& workload);

/// Whether the workload has ended, or has a node for every pod.
bool is_settled(const Workload& workload);

}  // namespace poolwright
