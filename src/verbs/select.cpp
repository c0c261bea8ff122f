#include <poolwright/select.hpp>

#include <algorithm>
#include <tuple>

#include "model/names.hpp"
#include "model/quantity.hpp"
#include "model/validate.hpp"
#include "schedule/admission.hpp"
#include "select/ranking.hpp"
#include "support/monitor.hpp"
#include "support/strings.hpp"
#include "verbs/basis.hpp"
#include "verbs/job_summary.hpp"

namespace poolwright {
namespace {

constexpr std::size_t most_misses = 5;

/// The pods as the API server would store them. The catalogs are left out, as they are slow to copy.
Scenario admitted_scenario(const Scenario& scenario) {
  return admit({.catalog = {.cloud = scenario.catalog.cloud},
                .workloads = scenario.workloads,
                .daemon_sets = scenario.daemon_sets,
                .not_modelled = scenario.not_modelled,
                .gangs = scenario.gangs,
                .nodes = scenario.nodes,
                .policies = scenario.policies})
      .scenario;
}

void describe_selection(const Scenario& scenario, const Wanted& wanted, Basis& basis) {
  note_left_to_simulate(scenario, basis);
  std::vector<std::string>& said = basis.assumptions;
  said.emplace_back(
      "Each node holds only these pods, and is in stock. Disks, traffic and the control plane are not "
      "priced.");
  if (scenario.daemon_sets.empty()) said.emplace_back("No DaemonSet was given, so no room is kept for any.");
  if (wanted.pool != nullptr) return;
  if (!scenario.pools.empty())
    said.emplace_back("No pool was named, so every type is ranked, with default node settings.");
  if (amount_of(wanted.workload.pod.requests, resource::storage) > 0)
    said.emplace_back("The disk is taken to be made large enough for the pods.");
}

std::vector<Miss> nearest_of(std::vector<ScoredMiss> misses) {
  std::ranges::sort(misses, {}, [](const ScoredMiss& one) {
    return std::tie(one.distance, one.price, one.miss.instance_type);
  });
  std::vector<Miss> nearest;
  nearest.reserve(most_misses);
  for (ScoredMiss& one : std::span(misses).first(std::min(most_misses, misses.size())))
    nearest.push_back(std::move(one.miss));
  return nearest;
}

}  // namespace

Selection select(const Scenario& scenario, const SelectOptions& options, const Control* control) {
  validate(scenario);
  Monitor monitor(control);
  monitor.set_stage("ranking");
  const Scenario admitted = admitted_scenario(scenario);
  const Wanted wanted(scenario, admitted.workloads, options);

  std::vector<const Catalog*> catalogs = {&scenario.catalog};
  for (const Catalog& other :
       wanted.pool == nullptr ? std::span(scenario.other_catalogs) : std::span<const Catalog>())
    catalogs.push_back(&other);
  Selection selection{wanted.workload.pod.requests, wanted.workload.replicas};
  std::vector<Ranking> rankings;
  rankings.reserve(catalogs.size());
  for (const Catalog* catalog : catalogs) {
    monitor.poll();
    Ranking& ranking = rankings.emplace_back(scenario, *catalog, wanted, admitted.daemon_sets);
    ranking.rank(selection);
    Basis& basis = selection.bases.emplace_back();
    if (catalog == catalogs.front()) describe_selection(scenario, wanted, basis);
    describe_catalog(*catalog, scenario.today, basis);
    const auto has_bandwidth = [](const InstanceType& type) { return type.hardware.network_mbps > 0; };
    if (options.network_gbps > 0 && std::ranges::none_of(catalog->types, has_bandwidth))
      basis.assumptions.push_back(
          cat("The catalog ", catalog->name, " gives no bandwidths, so none of its types is listed."));
    for (std::string& note : ranking.notes()) {
      if (std::ranges::count(selection.bases[0].assumptions, note) == 0)
        basis.assumptions.push_back(std::move(note));
    }
  }
  selection.bases[0].not_modelled = admitted.not_modelled;
  note_idle_overrides(scenario, selection.bases[0]);

  std::ranges::sort(selection.candidates, {}, [](const Candidate& one) {
    return std::tie(one.cost_per_pod_hour, one.nodes, one.price_per_hour, one.instance_type,
                    one.capacity_type, one.reservation);
  });
  if (!selection.candidates.empty()) return selection;
  std::vector<ScoredMiss> misses;
  for (Ranking& ranking : rankings) std::ranges::move(ranking.misses(), std::back_inserter(misses));
  selection.nearest_misses = nearest_of(std::move(misses));
  return selection;
}

}  // namespace poolwright
