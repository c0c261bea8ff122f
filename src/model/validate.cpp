#include "model/validate.hpp"

#include <poolwright/error.hpp>

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "model/names.hpp"
#include "model/requirements.hpp"
#include "support/strings.hpp"

namespace poolwright {
namespace {

/// Checks the fields of one object.
class Checker {
 public:
  Checker(std::string_view kind, const std::string& name, Place place)
      : kind_(kind), name_(name), place_(std::move(place)) {}

  [[noreturn]] void fail(std::string field, std::string message, std::string remedy,
                         std::string code = "bad-value") const {
    throw InputError({std::move(code), place_, cat(kind_, ' ', quote(name_)), std::move(field),
                      std::move(message), std::move(remedy)});
  }

  void unique(std::set<std::string_view>& taken) const {
    if (name_.empty()) fail("name", "it is empty", "give each a name of its own");
    if (!taken.insert(name_).second) fail("name", "another has this name", "rename one", "duplicate-name");
  }

  void range(std::string_view field, std::int64_t value, std::int64_t most = INT64_MAX) const {
    if (value < 0) fail(std::string(field), cat(value, " is negative"), "use zero or more");
    if (value > most) fail(std::string(field), cat(value, " is above ", most), "check its unit");
  }

  void amounts(std::string_view field, const Resources& resources, std::int64_t most = INT64_MAX) const {
    for (const auto& [name, amount] : resources) {
      if (amount < 0 || amount > most) range(cat(field, '.', name), amount, most);
    }
  }

  void term(std::string_view field, const Term& requirements) const {
    for (const Requirement& requirement : requirements) {
      if (const auto fault = requirement_fault(requirement)) {
        fail(cat(field, '.', requirement.key), *fault, "change the values or the operator");
      }
    }
  }

  void pod(const PodSpec& spec) const {
    amounts("requests", spec.requests);
    for (const Term& required : spec.node_affinity) term("node_affinity", required);
    for (const PreferredTerm& one : spec.preferred_node_affinity) term("preferred_node_affinity", one.term);
    affinity("pod_affinity", spec.pod_affinity);
    affinity("pod_anti_affinity", spec.pod_anti_affinity);
    for (const TopologySpread& one : spec.spread) {
      topology_key("spread", one.topology_key);
      term("spread", one.selector);
      positive("spread.max_skew", one.max_skew, INT32_MAX);
      positive("spread.min_domains", one.min_domains, INT32_MAX);
    }
    for (const HostPort& port : spec.host_ports) {
      positive("host_ports.port", port.port, UINT16_MAX);
      if (port.protocol != "TCP" && port.protocol != "UDP" && port.protocol != "SCTP") {
        fail("host_ports.protocol", cat(quote(port.protocol), " is not a protocol"), "use TCP, UDP or SCTP");
      }
    }
    range("scratch_bytes", spec.scratch_bytes);
  }

  void positive(std::string_view field, std::int64_t value, std::int64_t most) const {
    if (value < 1) fail(std::string(field), cat(value, " is below 1"), "use one or more");
    range(field, value, most);
  }

 private:
  void topology_key(std::string_view field, const std::string& key) const {
    if (key.empty())
      fail(cat(field, ".topology_key"), "it is empty", cat("name a node label, such as ", label::zone));
  }

  void affinity(std::string_view field, const std::vector<PodAffinityTerm>& terms) const {
    for (const PodAffinityTerm& one : terms) {
      topology_key(field, one.topology_key);
      term(field, one.selector);
      if (one.namespaces) term(cat(field, ".namespaces"), *one.namespaces);
    }
  }

  std::string_view kind_;
  std::string_view name_;
  Place place_;
};

void validate_catalog(const Catalog& catalog) {
  if (catalog.types.empty()) {
    throw InputError({.code = "empty-catalog",
                      .message = "the catalog has no instance types",
                      .remedy = R"(add some, or use builtin_catalog("aws"))"});
  }
  std::set<std::string_view> names;
  for (const InstanceType& type : catalog.types) {
    const Checker check("instance type", type.name, {});
    check.unique(names);
    check.amounts("capacity", type.capacity, most_capacity);
    check.amounts("allocatable", type.allocatable, most_capacity);
    if (!type.allocatable.contains(resource::pods)) {
      check.fail("allocatable", "it does not say how many pods a node takes", R"(add "pods", such as 110)");
    }
    for (const Offering& offering : type.offerings) {
      check.range("price_per_hour", offering.price_per_hour.value_or(Money{}).micros, highest_price.micros);
    }
  }
}

void validate_pool(const NodePool& pool, const Checker& check) {
  check.term("requirements", pool.requirements);
  check.amounts("limits", pool.limits);
  const NodeClass& node_class = pool.node_class;
  check.amounts("node_class.kube_reserved", node_class.kube_reserved);
  check.amounts("node_class.system_reserved", node_class.system_reserved);
  check.range("node_class.max_pods", node_class.max_pods.value_or(0), INT32_MAX);
  check.range("node_class.pods_per_core", node_class.pods_per_core.value_or(0), INT32_MAX);
  check.range("node_class.disk_bytes", node_class.disk_bytes.value_or(0), most_capacity);
  for (const auto& threshold : {node_class.memory_eviction, node_class.storage_eviction}) {
    if (!threshold) continue;
    check.range("node_class eviction bytes", threshold->bytes);
    check.range("node_class eviction millionths", threshold->millionths, 1'000'000);
  }
}

/// Returns their names.
std::set<std::string_view> validate_nodes(const std::vector<ClusterNode>& nodes) {
  std::set<std::string_view> names;
  for (const ClusterNode& node : nodes) {
    const Checker check("Node", node.name, node.origin.place);
    check.unique(names);
    check.amounts("capacity", node.capacity, most_capacity);
    check.amounts("allocatable", node.allocatable, most_capacity);
    check.amounts("overhead", node.overhead, most_capacity);
  }
  return names;
}

void validate_existing_pods(const Workload& workload, const std::set<std::string_view>& nodes,
                            const Checker& check) {
  check.range("waiting", workload.waiting, most_pods);
  check.range("finished", workload.finished, INT32_MAX);
  std::int64_t existing = workload.waiting;
  for (const auto& [node, pods] : workload.running) {
    if (!nodes.contains(node)) {
      check.fail("running", cat("there is no node called ", quote(node)),
                 "add it, or count its pods as waiting");
    }
    check.range("running", pods, most_pods);
    existing += pods;
  }
  if (existing > workload.replicas) {
    check.fail("replicas",
               cat(workload.replicas, " is less than the ", existing, " that are running or waiting"),
               "count those in it too");
  }
}

using Replicas = std::map<std::string_view, std::int64_t>;

void validate_least_of(const Gang& gang, const Replicas& workloads, const Checker& check) {
  if (gang.least_of.empty()) return;
  if (!gang.least_pods) {
    check.fail("least_of", "without least_pods the gang needs all its pods",
               "set least_pods, or leave this empty");
  }
  for (const auto& [name, least] : gang.least_of) {
    if (std::ranges::count(gang.workloads, name) == 0) {
      check.fail("least_of", cat(quote(name), " is not one of the gang's workloads"),
                 "add it, or correct the name");
    }
    check.range("least_of", least);
    if (least > workloads.at(name)) {
      check.fail("least_of", cat(quote(name), " has ", counted(workloads.at(name), "pod"), ", not ", least),
                 "ask for no more than its replicas");
    }
  }
}

void validate_gangs(const Scenario& scenario) {
  Replicas workloads;
  for (const Workload& workload : scenario.workloads) workloads[workload.name] = workload.replicas;
  std::set<std::string_view> names;
  std::set<std::string_view> members;
  for (const Gang& gang : scenario.gangs) {
    const Checker check("gang", gang.name, gang.origin.place);
    check.unique(names);
    if (gang.workloads.empty())
      check.fail("workloads", "it is empty", "name its workloads, or remove the gang");
    for (const std::string& name : gang.workloads) {
      if (!workloads.contains(name)) {
        check.fail("workloads", cat("there is no workload called ", quote(name)),
                   "add it, or correct the name");
      }
      if (!members.insert(name).second) {
        check.fail("workloads", cat(quote(name), " is in a gang already"), "list it once, in one gang");
      }
    }
    if (gang.least_pods) check.positive("least_pods", *gang.least_pods, most_pods);
    validate_least_of(gang, workloads, check);
  }
}

void validate_budgets(const std::vector<DisruptionBudget>& budgets) {
  for (const DisruptionBudget& budget : budgets) {
    const Checker check("PodDisruptionBudget", budget.name, budget.origin.place);
    check.term("selector", budget.selector);
    const auto amount = [&](const char* field, const std::optional<DisruptionBudget::Amount>& one) {
      if (one) check.range(field, one->value, one->percent ? 100 : INT32_MAX);
    };
    amount("min_available", budget.min_available);
    amount("max_unavailable", budget.max_unavailable);
  }
}

}  // namespace

void validate(const Scenario& scenario) {
  validate_catalog(scenario.catalog);
  std::set<std::string_view> names;
  for (const NodePool& pool : scenario.pools) {
    const Checker check("NodePool", pool.name, pool.origin.place);
    check.unique(names);
    validate_pool(pool, check);
  }
  names.clear();
  for (const DaemonSet& daemon : scenario.daemon_sets) {
    const Checker check("DaemonSet", daemon.name, daemon.origin.place);
    check.unique(names);
    check.pod(daemon.pod);
  }
  names.clear();
  const std::set<std::string_view> nodes = validate_nodes(scenario.nodes);
  std::int64_t pods = 0;
  for (const Workload& workload : scenario.workloads) {
    const Checker check(workload.kind, workload.name, workload.origin.place);
    check.unique(names);
    check.pod(workload.pod);
    check.range("replicas", workload.replicas);
    if (workload.replicas > most_pods - pods) {
      check.fail("replicas", cat(workload.replicas, " takes the input past ", most_pods, " pods"),
                 "check the count, or plan the workloads in parts", "too-large");
    }
    pods += workload.replicas;
    validate_existing_pods(workload, nodes, check);
  }
  validate_gangs(scenario);
  validate_budgets(scenario.disruption_budgets);
}

}  // namespace poolwright
