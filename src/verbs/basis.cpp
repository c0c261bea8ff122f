#include "verbs/basis.hpp"

#include <algorithm>
#include <set>
#include <tuple>

#include "model/labels.hpp"
#include "model/names.hpp"
#include "model/quantity.hpp"
#include "pulumi/stacks.hpp"
#include "schedule/gpu_sharing.hpp"
#include "support/strings.hpp"

namespace poolwright {
namespace {

bool any_offering(const Catalog& catalog, bool (*test)(const Offering&)) {
  return std::ranges::any_of(
      catalog.types, [&](const InstanceType& type) { return std::ranges::any_of(type.offerings, test); });
}

void describe_capacity(const NodeOptions& options, std::size_t index, Basis& basis) {
  const NodePool& pool = *options.pools()[index];
  const Scenario& scenario = options.scenario();
  const std::string name = cat("Pool ", quote(pool.name));
  ValueSets allowed = value_sets(pool);
  const bool written = allowed.contains(label::capacity_type);
  const auto is_spot = [&](std::size_t option) {
    return options[option].capacity_type == CapacityType::spot;
  };
  const bool has_spot = std::ranges::any_of(options.of_pool(index).members(), is_spot);
  if (!allowed[cat(label::capacity_type)].admits("spot")) {
    if (scenario.spot == Spot::allowed)
      basis.assumptions.push_back(cat(name, " rules out spot, so it buys none."));
  } else if (!has_spot && scenario.spot != Spot::never) {
    basis.assumptions.push_back(
        cat(name, " allows spot, but the catalog has no spot prices for it: it buys on demand."));
  } else if (has_spot && !written && pool.kind == PoolKind::karpenter) {
    basis.assumptions.push_back(cat(name, " names no capacity type, which to Karpenter allows spot."));
  }
  if (is_shared(pool.gpu_sharing) && pool.gpu_sharing.strategy != GpuSharing::Strategy::none) {
    basis.assumptions.push_back(cat(name, " offers each GPU ", pool.gpu_sharing.replicas,
                                    " times. Pods that share one are taken to fit in its memory."));
  }
}

void describe_minimum(const NodeOptions& options, std::size_t index, Basis& basis) {
  const NodePool& pool = *options.pools()[index];
  if (pool.min_nodes == 0) return;
  std::int64_t lacking = pool.min_nodes;
  for (const std::size_t node : options.existing().members()) lacking -= options[node].pool == index ? 1 : 0;
  for (const Limit& limit : options.limits()) {
    if (limit.kind == Limit::Kind::minimum && limit.name == pool.name) lacking -= limit.most;
  }
  if (lacking <= 0) return;
  basis.not_modelled.push_back({pool.origin.place, cat("pool ", quote(pool.name)), "",
                                cat(lacking, " of its minimum of ", counted(pool.min_nodes, "node"),
                                    " cannot be bought, so they are in no cost")});
}

void describe_labels(const NodeOptions& options, const NodePool& pool, Basis& basis) {
  for (const std::string& key : options.open_labels().keys_of(value_sets(pool))) {
    const bool of_provider = key.starts_with("karpenter.azure.com/") || key.starts_with("karpenter.k8s.gcp/");
    if (!may_be_unrecorded(key) && !of_provider) continue;
    basis.not_modelled.push_back(
        {pool.origin.place, cat("NodePool ", quote(pool.name)), key,
         "the catalog does not record this label, so it rules out no instance type"});
  }
}

void describe_pool(const NodeOptions& options, std::size_t index, Basis& basis) {
  const NodePool& pool = *options.pools()[index];
  const std::string name = cat("Pool ", quote(pool.name));
  if (options.of_pool(index).empty()) {
    basis.assumptions.push_back(cat(name, " can launch nothing: ", options.why_empty(index), '.'));
    return;
  }
  describe_capacity(options, index, basis);
  describe_labels(options, pool, basis);
  const std::string& region = options.scenario().catalog.region;
  std::set<std::string> foreign;
  for (const std::size_t option : options.of_pool(index).members()) {
    const std::string_view zone = options[option].zone;
    if (zone != unnamed_value && !zone.starts_with(region)) foreign.emplace(zone);
  }
  if (!foreign.empty()) {
    basis.not_modelled.push_back(
        {pool.origin.place, cat("NodePool ", quote(pool.name)), cat(label::zone),
         cat("nodes in ", join(std::vector(foreign.begin(), foreign.end())), " are priced as in ", region,
             "; give a catalog for their own region")});
  }
}

void note_regions_of_stacks(const Scenario& scenario, Basis& basis) {
  const std::string& priced = scenario.catalog.region;
  if (!scenario.stacks || priced.empty()) return;
  for (const auto& [region, place] : scenario.stacks->regions) {
    if (region == priced) continue;
    basis.not_modelled.push_back(
        {place, "", "",
         cat("nodes in ", region, " are priced as in ", priced, "; give a catalog for their own region")});
  }
}

void describe_default_pool(const Scenario& scenario, Basis& basis) {
  const char* spot = "on demand unless a pod selects spot";
  if (scenario.spot != Spot::as_pools_say)
    spot = scenario.spot == Spot::allowed ? "on demand or spot" : "on demand";
  basis.assumptions.push_back(
      cat("No usable pool was given, so pool \"default\" is used: any amd64 type but the burstable ones, ",
          spot, ", with no limits and ",
          scenario.catalog.cloud == Cloud::aws ? "a 20Gi disk." : "its cloud's own taints and disk."));
}

void describe_rules(const NodeOptions& options, Basis& basis) {
  const Scenario& scenario = options.scenario();
  const auto wants_tpus = [](const Workload& one) { return amount_of(one.pod.requests, resource::tpu) > 0; };
  if (!options.slices().empty() && std::ranges::any_of(scenario.workloads, wants_tpus))
    basis.assumptions.emplace_back("A TPU slice is bought whole, and each of its pods takes a whole node.");
  if (const auto& zones = options.open_labels().assumed_zones(); !zones.empty()) {
    basis.assumptions.push_back(cat("Rules here depend on zones, and no pool lists its own, so ", join(zones),
                                    zones.size() == 1 ? " is" : " are", " taken to exist."));
  }
  if (std::ranges::any_of(scenario.workloads, [](const Workload& one) { return !one.pod.spread.empty(); })) {
    basis.assumptions.emplace_back(
        "As in Karpenter, a spread counts every zone that a pool could use, and by host one empty node.");
  }
}

/// Where a plan differs from what an autoscaler would do.
void describe_placement(const NodeOptions& options, Basis& basis) {
  const Scenario& scenario = options.scenario();
  for (std::size_t index = 0; index < options.pools().size(); ++index) {
    const NodePool& pool = *options.pools()[index];
    describe_minimum(options, index, basis);
    if (std::ranges::any_of(pool.requirements, [](const Requirement& one) { return one.min_values > 1; })) {
      basis.assumptions.push_back(
          cat("Pool ", quote(pool.name),
              " sets minValues, which binds the Karpenter baseline but not the plan."));
    }
  }
  const auto is_rule = [](const NodePool* pool) {
    return pool->kind == PoolKind::auto_provisioned && !is_cluster_wide(*pool);
  };
  if (std::ranges::count_if(options.pools(), is_rule) > 1) {
    basis.assumptions.emplace_back(
        "GKE tries a ComputeClass's priorities in order. The plan takes the cheapest of them; the Karpenter "
        "baseline keeps their order.");
  }
  if (!scenario.gangs.empty()) {
    basis.assumptions.emplace_back(
        "A gang is planned whole, in one zone and on one GPU model. Karpenter does not see to that.");
  }
  if (!scenario.nodes.empty()) {
    basis.assumptions.emplace_back(
        "Running pods stay where they are, and none is preempted. A repacking may move any, whatever its "
        "disruption budget.");
  }
}

bool may_stall(const Rules& rules, const PodSet& pod_set) {
  std::vector<RuleRole> spreads = pod_set.domain_rules;
  std::erase_if(spreads, [&](const RuleRole& role) {
    return rules.domain_rules[role.rule].kind != DomainRule::Kind::spread;
  });
  return spreads.size() > 1 && std::ranges::any_of(spreads, &RuleRole::carries) &&
         std::ranges::any_of(spreads, &RuleRole::counted);
}

}  // namespace

void sort_by_place(std::vector<NotModelled>& notes) {
  std::ranges::sort(notes, {}, [](const NotModelled& one) {
    return std::tie(one.place.file, one.place.line, one.place.column, one.object, one.field, one.message);
  });
}

Basis basis_of(const NodeOptions& options, Outlook outlook) {
  const Scenario& scenario = options.scenario();
  const Catalog& catalog = scenario.catalog;
  Basis basis{.not_modelled = scenario.not_modelled};
  basis.assumptions.push_back(
      cat(outlook == Outlook::at_once ? "All pods run at once, and new nodes are in stock. " : "",
          "Disks, traffic and the control plane are not priced."));
  describe_catalog(catalog, scenario.today, basis);
  note_idle_overrides(scenario, basis);
  note_regions_of_stacks(scenario, basis);
  if (scenario.pools.empty()) describe_default_pool(scenario, basis);
  if (scenario.daemon_sets.empty()) {
    basis.assumptions.emplace_back("No DaemonSet was given, so no room is kept for any.");
  }
  const bool zones_named = options.open_labels().is_selected(label::zone) ||
                           std::ranges::any_of(scenario.pools, [](const NodePool& pool) {
                             return value_sets(pool).contains(label::zone);
                           });
  if (zones_named && any_offering(catalog, [](const Offering& offering) { return offering.zone.empty(); })) {
    basis.assumptions.emplace_back(
        "Where the catalog names no zones, a type is taken to be sold in every zone named.");
  }
  for (std::size_t pool = 0; pool < options.pools().size(); ++pool) describe_pool(options, pool, basis);
  describe_rules(options, basis);
  if (outlook == Outlook::at_once) describe_placement(options, basis);
  for (const DaemonSet& daemon : scenario.daemon_sets) {
    if (!options.selected_by(daemon.pod).empty()) continue;
    basis.not_modelled.push_back({daemon.origin.place, cat("DaemonSet ", quote(daemon.name)), "",
                                  "it selects no pool's nodes, so it takes no room; labels that are added "
                                  "after launch are not known"});
  }
  sort_by_place(basis.not_modelled);
  return basis;
}

Basis basis_of(const Rules& rules) {
  Basis basis = basis_of(rules.options);
  std::set<const Workload*> noted;
  for (const PodSet& pod_set : rules.pod_sets) {
    if (!may_stall(rules, pod_set) || !noted.insert(pod_set.workload).second) continue;
    basis.not_modelled.push_back({pod_set.workload->origin.place,
                                  cat(pod_set.workload->kind, ' ', quote(pod_set.workload->name)), "",
                                  "one spread counts these pods and another holds them back: both are kept "
                                  "in the end, but in some orders of scheduling pods wait for each other"});
  }
  for (const Gang* gang : rules.across_zones) {
    basis.not_modelled.push_back(
        {gang->origin.place, cat("gang ", quote(gang->name)), "",
         "its pods are not held to one zone: they ask to be spread, or no zone has nodes for every role"});
  }
  sort_by_place(basis.not_modelled);
  return basis;
}

}  // namespace poolwright
