#include "select/ranking.hpp"

#include <algorithm>
#include <map>
#include <tuple>

#include "model/labels.hpp"
#include "model/names.hpp"
#include "model/quantity.hpp"
#include "model/selectors.hpp"
#include "select/price_parts.hpp"
#include "support/strings.hpp"

namespace poolwright {
namespace {

CapacityType way_of(const NodeOption& option) {
  return option.reservation == nullptr ? option.capacity_type : CapacityType::reserved;
}

/// The most pods on one node, and the resource that stops there. Of several, a device says most.
std::pair<std::int64_t, std::size_t> pods_on(const NodeOptions& options, std::size_t option,
                                             const Amounts& request) {
  std::tuple<std::int64_t, bool, std::size_t> least{INT64_MAX, true, 0};
  for (std::size_t r = 0; r < request.size(); ++r) {
    if (request[r] == 0) continue;
    least = std::min(
        least, {options.node_room().at(option, r) / request[r], !is_extended(options.resources()[r]), r});
  }
  return {std::get<0>(least), std::get<2>(least)};
}

/// How many of the pod its ports, and its rules by host that count itself, allow on one node.
std::int64_t most_together(const PodSpec& pod) {
  const auto counts_itself = [&](const auto& rule) {
    return canonical_key(rule.topology_key) == label::hostname && selects(rule.selector, pod.labels);
  };
  if (!pod.host_ports.empty() || std::ranges::any_of(pod.pod_anti_affinity, counts_itself)) return 1;
  std::int64_t most = INT64_MAX;
  for (const TopologySpread& spread : pod.spread) {
    if (!spread.selector.empty() && counts_itself(spread))
      most = std::min<std::int64_t>(most, spread.max_skew);
  }
  return most;
}

/// The option stands for every zone that nothing tells from its own, if the catalog's price is the same
/// there.
std::vector<std::string> zones_of(const NodeOptions& options, const NodeOption& option,
                                  const ValueSet& allowed) {
  const OpenLabels& labels = options.open_labels();
  const std::vector<Offering>& offerings = option.type->offerings;
  const bool listed = std::ranges::count(offerings, option.capacity_type, &Offering::capacity_type) > 0;
  const bool named = option.zone != unnamed_value;
  std::vector<std::string> zones;
  Money least{INT64_MAX};
  for (const Offering& one :
       option.reservation == nullptr ? std::span(offerings) : std::span<const Offering>()) {
    if (one.zone.empty() || !allowed.admits(one.zone) ||
        (listed && one.capacity_type != option.capacity_type) ||
        (named && labels.zone_case(one.zone) != labels.zone_case(option.zone)))
      continue;
    const Money price = one.price_per_hour.value_or(Money{INT64_MAX});
    if (price < least) zones.clear();
    least = std::min(price, least);
    if (price == least) zones.push_back(one.zone);
  }
  if (zones.empty() && named) zones.emplace_back(option.zone);
  return zones;
}

InstanceType with_arch_only(const InstanceType& type) {
  Labels labels;
  if (const auto arch = type.labels.find(label::arch); arch != type.labels.end()) labels.insert(*arch);
  return {type.name,      std::move(labels), type.capacity,        type.allocatable,
          type.offerings, type.hardware,     type.hosts_per_slice, type.retired};
}

std::string why_unsold(const InstanceType& type, std::span<const CapacityType> wanted) {
  if (!type.retired.empty()) return cat("retired on ", type.retired);
  const bool listed = std::ranges::any_of(type.offerings, [&](const Offering& one) {
    return one.price_per_hour && std::ranges::count(wanted, one.capacity_type) > 0;
  });
  if (listed) return "unavailable where it could be bought";
  if (wanted.size() == 1 && wanted[0] == CapacityType::reserved) return "";
  return wanted.size() == 1 ? cat("no known ", to_string(wanted[0]), " price") : "no known price";
}

}  // namespace

Ranking::Ranking(const Scenario& scenario, const Catalog& catalog, const Wanted& wanted,
                 const std::vector<DaemonSet>& daemon_sets)
    : catalog_(catalog),
      wanted_(wanted),
      translator_(catalog),
      most_per_node_(most_together(wanted.workload.pod)),
      asked_{.catalog = {catalog.name, catalog.region, catalog.price_date, {}, catalog.cloud},
             .pools = {wanted.pool == nullptr ? NodePool{.name = "default", .kind = PoolKind::any}
                                              : *wanted.pool},
             .workloads = {wanted.workload},
             .daemon_sets = daemon_sets,
             .overrides = scenario.overrides,
             .overlays = &catalog == &scenario.catalog ? scenario.overlays : std::vector<NodeOverlay>(),
             .reservations = scenario.reservations,
             .spot = std::ranges::count(wanted.capacity_types, CapacityType::spot) > 0 ? Spot::allowed
                                                                                       : Spot::never} {
  asked_.pools[0].min_nodes = 0;
  zones_ = value_sets(asked_.pools[0])[cat(label::zone)];
  PodSpec& own = asked_.workloads[0].pod;
  if (wanted.pool == nullptr) {
    own = translator_.translate(own);
    own.requests.erase(cat(resource::storage));
    asked_.daemon_sets = translator_.translate(daemon_sets, {&wanted.workload, 1});
  }
  // Nodes with part of a GPU are closed to a pod that does not name one.
  if (std::ranges::any_of(wanted.models,
                          [](const std::string& one) { return one.find("-1of") != std::string::npos; }))
    require(own, {.key = cat(label::accelerator), .values = {wanted.models.begin(), wanted.models.end()}});
  own.tolerations.emplace_back();
  own.pod_affinity = own.pod_anti_affinity = {};
  own.spread.clear();
  own.requests.insert({{cat(resource::cpu), 0}, {cat(resource::memory), 0}});
}

std::vector<std::size_t> Ranking::cheapest(const NodeOptions& options, const BitSet& among) const {
  std::vector<std::size_t> found = among.members();
  std::erase_if(found, [&](std::size_t one) {
    return std::ranges::count(wanted_.capacity_types, way_of(options[one])) == 0;
  });
  const auto identity = [&](std::size_t one) {
    return std::tuple(options[one].type, way_of(options[one]), options[one].reservation);
  };
  std::ranges::sort(found, {},
                    [&](std::size_t one) { return std::tuple(identity(one), options[one].price, one); });
  found.erase(std::ranges::unique(found, {}, identity).begin(), found.end());
  return found;
}

Candidate Ranking::candidate_of(const NodeOptions& options, std::size_t option) const {
  const NodeOption& node = options[option];
  const Amounts request = options.request_of(pod());
  auto [each, tightest] = pods_on(options, option, request);
  const bool alone = each > most_per_node_;
  each = std::min(each, most_per_node_);
  const std::int64_t pods = wanted_.workload.replicas > 0 ? wanted_.workload.replicas : each * node.hosts();
  const std::int64_t bought = saturate(divide_up(pods, Wide{each} * node.hosts()));
  const Wide cost = Wide{(node.price + node.sunk).micros} * bought;
  return {.instance_type = node.type->name,
          .cloud = catalog_.cloud,
          .capacity_type = way_of(node),
          .reservation = node.reservation == nullptr ? "" : node.reservation->name,
          .zones = zones_of(options, node, zones_),
          .price_per_hour = {(node.price + node.sunk).micros / node.hosts()},
          .price_estimated = node.estimated,
          .pods_per_node = each,
          .nodes = bought * node.hosts(),
          .cost_per_pod_hour = {saturate((cost + pods / 2) / pods)},
          .limited_by = alone ? cat(resource::pods) : options.resources()[tightest],
          .price_parts = price_parts(options, option, request, real(pods) / real(bought * node.hosts())),
          .arch = cat(label_of(*node.type, label::arch).value_or("")),
          .hardware = node.type->hardware,
          .gpu_memory_gb = advertised_memory_gb(node.type->hardware)};
}

void Ranking::rank(Selection& selection) {
  std::vector<InstanceType>& types = asked_.catalog.types;
  types.clear();
  // Copying types is most of the work, so those that plainly lack a device are left out first, as are
  // labels that nothing selects on.
  const bool as_listed = wanted_.pool == nullptr && asked_.overrides.empty() && asked_.overlays.empty();
  const auto may_do = [&](const InstanceType& type) {
    const auto lacks = [&](const auto& request) {
      return is_extended(request.first) && request.second > 0 &&
             amount_of(type.allocatable, request.first) == 0;
    };
    return !(as_listed && std::ranges::any_of(pod().requests, lacks)) && wanted_.passes(type);
  };
  const auto has_rules = [](const PodSpec& one) {
    return !one.node_selector.empty() || !one.node_affinity.empty();
  };
  const bool by_labels =
      !as_listed || has_rules(pod()) || std::ranges::any_of(asked_.daemon_sets, has_rules, &DaemonSet::pod);
  for (const InstanceType& type : catalog_.types) {
    if (may_do(type)) types.push_back(by_labels ? type : with_arch_only(type));
  }
  std::vector<bool> sold(types.size());
  {
    const NodeOptions options(asked_);
    for (const std::size_t option : cheapest(options, options.fitting(pod())))
      selection.candidates.push_back(candidate_of(options, option));
    for (const std::size_t option : cheapest(options, options.all()))
      sold[options[option].type - types.data()] = true;
  }
  std::vector<InstanceType> unsold;
  for (std::size_t index = 0; index < types.size(); ++index) {
    if (!sold[index]) unsold.push_back(std::move(types[index]));
  }
  if (!unsold.empty()) list_unsold(std::move(unsold), selection);
}

// Only what is on sale is tested for fit, so these are put on sale.
void Ranking::list_unsold(std::vector<InstanceType> types, Selection& selection) {
  std::vector<std::string> reasons;
  reasons.reserve(types.size());
  for (InstanceType& type : types) {
    reasons.push_back(why_unsold(type, wanted_.capacity_types));
    type.retired.clear();
    type.offerings = {{Money{1}, CapacityType::on_demand}, {Money{1}, CapacityType::spot}};
  }
  asked_.catalog.types.clear();
  Scenario supposed = asked_;
  supposed.catalog.types = std::move(types);
  std::erase_if(supposed.overrides, [](const Override& one) { return one.unavailable; });
  const NodeOptions options(supposed);
  for (const std::size_t option : options.fitting(pod()).members()) {
    std::string reason = std::exchange(reasons[options[option].type - supposed.catalog.types.data()], "");
    if (!reason.empty())
      selection.not_on_sale.push_back({options[option].type->name, catalog_.cloud, std::move(reason)});
  }
}

std::vector<ScoredMiss> Ranking::misses() {
  asked_.catalog.types = catalog_.types;
  const NodeOptions options(asked_);
  const Amounts request = options.request_of(pod());
  const BitSet selected = options.selected_by(pod());
  const std::vector<NodeOptions::Closure> closures = options.closures(pod());
  std::map<const InstanceType*, ScoredMiss> nearest;
  for (const std::size_t option : options.all().members()) {
    const NodeOption& node = options[option];
    if (std::ranges::count(wanted_.capacity_types, way_of(node)) == 0) continue;
    Distance distance;
    wanted_.passes(*node.type, &distance);
    if (!selected.contains(option)) distance.add(1, "the pod's selectors rule it out");
    for (std::size_t r = 0; r < request.size(); ++r) {
      const std::int64_t room = options.node_room().at(option, r);
      if (room >= request[r]) continue;
      const std::string& name = options.resources()[r];
      // A GPU is what the rest is sized around, so a node that lacks one is further off.
      const double weight = is_accelerator(name) ? 2 : 1;
      distance.add(weight * real(request[r] - room) / real(std::max<std::int64_t>(request[r], 1)),
                   cat("it has room for ", format_amount(name, std::max<std::int64_t>(room, 0)), ' ', name,
                       ", not ", format_amount(name, request[r])));
    }
    for (const auto& [closed, reason] : distance.reasons.empty() ? closures : decltype(closures)()) {
      if (closed.contains(option)) distance.add(1, cat("the pod ", reason));
    }
    std::string reason;
    for (const std::string& one : distance.reasons) reason += cat(reason.empty() ? "" : "; ", one);
    ScoredMiss miss{
        {node.type->name, catalog_.cloud, std::move(reason)}, distance.total, node.price + node.sunk};
    const auto [entry, fresh] = nearest.try_emplace(node.type, miss);
    if (std::tie(miss.distance, miss.price) < std::tie(entry->second.distance, entry->second.price))
      entry->second = std::move(miss);
  }
  std::vector<ScoredMiss> found;
  found.reserve(nearest.size());
  for (auto& [type, miss] : nearest) found.push_back(std::move(miss));
  return found;
}

}  // namespace poolwright
