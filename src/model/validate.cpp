#include "model/validate.hpp"

#include <poolwright/error.hpp>

#include <algorithm>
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
  }

 private:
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
  }
}

}  // namespace poolwright
