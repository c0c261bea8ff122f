#include "model/validate.hpp"

#include <poolwright/error.hpp>

#include <algorithm>
#include <array>
#include <map>
#include <set>
#include <utility>

#include "model/checker.hpp"
#include "model/names.hpp"
#include "model/quantity.hpp"
#include "model/validate_runs.hpp"
#include "model/validate_scaling.hpp"
#include "support/calendar.hpp"
#include "support/strings.hpp"

namespace poolwright {
namespace {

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
    for (const Offering& offering : type.offerings) check.price("price_per_hour", offering.price_per_hour);
    check.positive("hosts_per_slice", type.hosts_per_slice, most_group_nodes);
    check.positive("hardware.accelerator_parts", type.hardware.accelerator_parts, INT32_MAX);
    check.range("hardware.accelerator_count", type.hardware.accelerator_count, INT32_MAX);
  }
}

void validate_gpu_sharing(const GpuSharing& sharing, const Checker& check) {
  check.positive("gpu_sharing.replicas", sharing.replicas, most_gpu_shares);
  if (sharing.strategy == GpuSharing::Strategy::none && sharing.replicas > 1) {
    check.fail("gpu_sharing.strategy", "there are replicas, but no way to share",
               "choose time slicing or MPS");
  }
  for (const auto& [profile, count] : sharing.mig) check.range(cat("gpu_sharing.mig.", profile), count, 7);
  if (sharing.mig.size() > 1 && !sharing.mig_mixed) {
    check.fail("gpu_sharing.mig", "several profiles cannot be one resource", "set mig_mixed");
  }
}

void validate_pool(const NodePool& pool, const Checker& check) {
  check.term("requirements", pool.requirements);
  check.amounts("limits", pool.limits);
  check.amounts("cluster_limits", pool.cluster_limits);
  check.range("min_nodes", pool.min_nodes, most_group_nodes);
  if (const auto most = pool.limits.find(resource::nodes);
      most != pool.limits.end() && pool.min_nodes > most->second) {
    check.fail("min_nodes", cat(pool.min_nodes, " is above the limit of ", counted(most->second, "node")),
               "lower it, or raise that");
  }
  validate_gpu_sharing(pool.gpu_sharing, check);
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

void validate_pools(const std::vector<NodePool>& pools) {
  std::set<std::string_view> names;
  std::int64_t standing = 0;
  for (const NodePool& pool : pools) {
    const Checker check("NodePool", pool.name, pool.origin.place);
    check.unique(names);
    validate_pool(pool, check);
    standing += pool.min_nodes;
    if (standing > most_group_nodes) {
      check.fail("min_nodes", cat("this takes the pools' minimums past ", most_group_nodes, " nodes"),
                 "check the counts", "too-large");
    }
  }
}

void validate_overrides(const std::vector<Override>& overrides) {
  for (std::size_t i = 0; i < overrides.size(); ++i) {
    const Override& rule = overrides[i];
    const std::string number = cat(i + 1);
    const Checker check("override", number, rule.origin.place);
    check.price("price_per_hour", rule.price_per_hour);
    check.price("fee_per_hour", rule.fee_per_hour);
    check.range("discount_millionths", rule.discount_millionths.value_or(0), 1'000'000);
    if (rule.price_per_hour && rule.discount_millionths) {
      check.fail("discount_millionths", "a price is set too", "give the price after the discount");
    }
    check.amounts("allocatable", rule.allocatable, most_capacity);
  }
}

void validate_overlays(const std::vector<NodeOverlay>& overlays) {
  std::set<std::string_view> names;
  for (const NodeOverlay& overlay : overlays) {
    const Checker check("NodeOverlay", overlay.name, overlay.origin.place);
    check.unique(names);
    check.term("requirements", overlay.requirements);
    check.range("weight", overlay.weight, 10'000);
    check.price("price_per_hour", overlay.price_per_hour);
    const auto within = [&](const char* field, std::int64_t value, std::int64_t least, std::int64_t most) {
      if (value < least || value > most)
        check.fail(field, cat(value, " is not from ", least, " to ", most), "check its unit");
    };
    within("added_per_hour", overlay.added_per_hour.value_or(Money{}).micros, -highest_price.micros,
           highest_price.micros);
    within("added_millionths", overlay.added_millionths.value_or(0), -1'000'000, most_markup_millionths);
    const std::array changes = {overlay.price_per_hour.has_value(), overlay.added_per_hour.has_value(),
                                overlay.added_millionths.has_value()};
    if (std::ranges::count(changes, true) > 1) {
      check.fail("price_per_hour", "the price is changed in more than one way", "keep one");
    }
    check.amounts("capacity", overlay.capacity, most_capacity);
    for (const auto& [name, amount] : overlay.capacity) {
      if (is_extended(name) || name.starts_with("hugepages-")) continue;
      check.fail(cat("capacity.", name), "an overlay sets only extended resources and hugepages",
                 "use an Override's allocatable", "bad-resource");
    }
  }
}

void validate_reservations(const std::vector<Reservation>& reservations) {
  std::set<std::string_view> names;
  for (const Reservation& reservation : reservations) {
    const Checker check("reservation", reservation.name, reservation.origin.place);
    check.unique(names);
    if (reservation.instance_type.empty())
      check.fail("instance_type", "it is empty", "name one of the catalog");
    check.range("count", reservation.count, most_group_nodes);
    check.price("price_per_hour", reservation.price_per_hour);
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
    check.range("created_seconds", node.created_seconds.value_or(0), most_seconds);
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

void validate_min_pods_by_workload(const Gang& gang, const Replicas& workloads, const Checker& check) {
  if (gang.min_pods_by_workload.empty()) return;
  if (!gang.min_pods) {
    check.fail("min_pods_by_workload", "without min_pods the gang needs all its pods",
               "set min_pods, or leave this empty");
  }
  for (const auto& [name, least] : gang.min_pods_by_workload) {
    if (std::ranges::count(gang.workloads, name) == 0) {
      check.fail("min_pods_by_workload", cat(quote(name), " is not one of the gang's workloads"),
                 "add it, or correct the name");
    }
    check.range("min_pods_by_workload", least);
    if (least > workloads.at(name)) {
      check.fail("min_pods_by_workload",
                 cat(quote(name), " has ", counted(workloads.at(name), "pod"), ", not ", least),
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
    if (gang.min_pods) check.positive("min_pods", *gang.min_pods, most_pods);
    validate_min_pods_by_workload(gang, workloads, check);
  }
}

void validate_budgets(const std::vector<PodDisruptionBudget>& budgets) {
  for (const PodDisruptionBudget& budget : budgets) {
    const Checker check("PodDisruptionBudget", budget.name, budget.origin.place);
    check.term("selector", budget.selector);
    const auto amount = [&](const char* field, const std::optional<PodDisruptionBudget::Amount>& one) {
      if (one) check.range(field, one->value, one->percent ? 100 : INT32_MAX);
    };
    amount("min_available", budget.min_available);
    amount("max_unavailable", budget.max_unavailable);
  }
}

void validate_shape_count(const Scenario& scenario) {
  std::size_t specs = scenario.workloads.size();
  for (const Job& job : scenario.jobs) specs += job.roles.size();
  if (specs <= most_shapes) return;
  std::set<Resources> shapes;
  const auto add = [&](const PodSpec& pod, std::string_view kind, const std::string& name,
                       const Place& place) {
    if (!shapes.insert(pod.requests).second || shapes.size() <= most_shapes) return;
    Checker(kind, name, place)
        .fail("requests", cat("this takes the input past ", most_shapes, " different requests"),
              "round them, such as to whole CPUs and GiB, or give the input in parts", "too-large");
  };
  for (const Workload& one : scenario.workloads) add(one.pod, one.kind, one.name, one.origin.place);
  for (const Job& job : scenario.jobs) {
    for (const JobRole& role : job.roles) add(*role.pod, "job", job.name, job.place);
  }
}

}  // namespace

void validate(const Scenario& scenario) {
  validate_catalog(scenario.catalog);
  for (const Catalog& other : scenario.other_catalogs) validate_catalog(other);
  if (!scenario.today.empty() && !parse_iso_day(scenario.today)) {
    throw InputError({.code = "bad-value",
                      .field = "today",
                      .message = cat(quote(scenario.today), " is not a date"),
                      .remedy = "write it as YYYY-MM-DD"});
  }
  validate_overrides(scenario.overrides);
  validate_overlays(scenario.overlays);
  validate_reservations(scenario.reservations);
  validate_pools(scenario.pools);
  std::set<std::string_view> names;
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
  validate_jobs(scenario);
  validate_shape_count(scenario);
  validate_stock(scenario.stock);
  validate_controllers(scenario.controllers);
  validate_scaling(scenario);
}

}  // namespace poolwright
