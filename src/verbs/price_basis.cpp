// What a result says about its prices: where they are from, how old they are, and which overrides did
// nothing.
#include <algorithm>
#include <set>

#include "catalog/price_list.hpp"
#include "model/labels.hpp"
#include "model/names.hpp"
#include "schedule/market.hpp"
#include "support/calendar.hpp"
#include "support/strings.hpp"
#include "verbs/basis.hpp"

namespace poolwright {
namespace {

/// Whether the names could be of a cloud that the scenario has no catalog for.
bool is_for_elsewhere(const Scenario& scenario, const std::vector<std::string>& types) {
  return std::ranges::any_of(types, [&](const std::string& type) {
    const std::optional<Cloud> cloud = cloud_of_type(type);
    return cloud && cloud != scenario.catalog.cloud;
  });
}

/// Empty if some type may be sold in a zone that nothing names.
std::set<std::string> zones_known(const Scenario& scenario) {
  std::set<std::string> zones;
  for (const InstanceType& type : scenario.catalog.types) {
    for (const Offering& offering : type.offerings) zones.insert(offering.zone);
  }
  zones.erase("");
  if (zones.empty() || !scenario.other_catalogs.empty()) return {};
  for (const NodePool& pool : scenario.pools) zones.merge(value_sets(pool)[cat(label::zone)].landmarks());
  for (const ClusterNode& node : scenario.nodes) {
    if (const auto found = node.labels.find(label::zone); found != node.labels.end())
      zones.insert(found->second);
  }
  return zones;
}

void note_unknown_zones(const Scenario& scenario, Basis& basis) {
  const std::set<std::string> known =
      scenario.overrides.empty() ? std::set<std::string>() : zones_known(scenario);
  for (const Override& one : scenario.overrides) {
    if (known.empty() || one.cloud.value_or(scenario.catalog.cloud) != scenario.catalog.cloud) continue;
    for (const std::string& zone : one.zones) {
      if (known.contains(zone)) continue;
      basis.not_modelled.push_back(
          {one.origin.place, "", "zones",
           cat("there is no zone ", quote(zone), " in the catalog or the pools, only ",
               join(std::vector(known.begin(), known.end()), 8))});
    }
  }
}

}  // namespace

void describe_catalog(const Catalog& catalog, const std::string& today, Basis& basis) {
  basis.catalog = catalog.name;
  basis.cloud = catalog.cloud;
  basis.region = catalog.region;
  basis.price_date = catalog.price_date;
  const auto priced = parse_iso_day(catalog.price_date);
  basis.stale_prices = priced && today_or_clock(today) - *priced > fresh_for;
  if (basis.stale_prices) {
    basis.assumptions.push_back(cat("The prices of ", catalog.name, " date from ", catalog.price_date,
                                    ", over 90 days ago. A price file given as the catalog refreshes them."));
  }
  basis.assumptions.insert(basis.assumptions.end(), catalog.notes.begin(), catalog.notes.end());
}

void note_idle_overrides(const Scenario& scenario, Basis& basis) {
  note_unknown_zones(scenario, basis);
  const Market market(scenario);
  for (const Override* one : market.idle_overrides()) {
    // One that names no cloud may be meant for any of them.
    if (!one->cloud && (!scenario.other_catalogs.empty() || is_for_elsewhere(scenario, one->instance_types)))
      continue;
    basis.not_modelled.push_back(
        {one->origin.place, "", "", "this override matches no instance type of the catalog"});
  }
  for (const NodeOverlay* one : market.dropped_overlays()) {
    basis.not_modelled.push_back({one->origin.place, cat("NodeOverlay ", quote(one->name)), "",
                                  "it clashes with another overlay of its weight, so Karpenter drops it"});
  }
  for (const Reservation& one : scenario.reservations) {
    const auto has_type = [&](const Catalog& catalog) {
      return std::ranges::count(catalog.types, one.instance_type, &InstanceType::name) > 0;
    };
    if (has_type(scenario.catalog) || std::ranges::any_of(scenario.other_catalogs, has_type)) continue;
    basis.not_modelled.push_back(
        {one.origin.place, cat("reservation ", quote(one.name)), "",
         cat("the catalog has no type ", quote(one.instance_type), ", so it is neither used nor paid for")});
  }
}

}  // namespace poolwright
