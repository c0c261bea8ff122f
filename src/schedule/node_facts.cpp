#include "schedule/node_facts.hpp"

#include <algorithm>
#include <array>

#include "model/labels.hpp"
#include "model/names.hpp"
#include "model/quantity.hpp"
#include "schedule/offers.hpp"
#include "schedule/pod_wishes.hpp"
#include "support/strings.hpp"

namespace poolwright {
namespace {

constexpr auto pool_labels =
    std::to_array<std::string_view>({label::pool, label::provisioner, label::eks_group, label::eksctl_group,
                                     label::gke_pool, label::aks_pool, "agentpool"});

/// Its physical GPUs. Sharing multiplies its capacity, so labels come first.
std::int64_t gpus_of(const NodeFacts& facts) {
  for (const char* key : {"cloud.google.com/gke-accelerator-count", "nvidia.com/gpu.count"}) {
    if (const auto count = parse_integer(label_in(facts.labels, key))) return *count;
  }
  const auto clients = parse_integer(label_in(facts.labels, label::gke_gpu_clients));
  return amount_of(facts.node->capacity, resource::nvidia_gpu) /
         std::max<std::int64_t>(clients.value_or(1), 1);
}

/// On GCP one machine type is many in the catalog, told apart by what is attached. A node whose GPUs the
/// catalog lacks has no type, as the bare machine's price would be far too low.
const InstanceType* type_of(const NodeFacts& facts, const Catalog& catalog) {
  const std::string_view machine = label_in(facts.labels, label::instance_type);
  const std::string_view gpu = label_in(facts.labels, label::gke_accelerator);
  const std::string_view topology = label_in(facts.labels, label::gke_tpu_topology);
  const InstanceType* plain = nullptr;
  for (const InstanceType& type : catalog.types) {
    if (!type.name.starts_with(machine)) continue;
    if (type.name == machine) plain = &type;
    if (type.name == machine || label_of(type, label::instance_type) != machine) continue;
    if (type.hosts_per_slice > 1 ? label_in(type.labels, label::gke_tpu_topology) == topology
                                 : label_in(type.labels, label::gke_accelerator) == gpu &&
                                       type.hardware.accelerator_count == gpus_of(facts))
      return &type;
  }
  const bool lacks_gpu =
      plain != nullptr && !gpu.empty() && !plain->allocatable.contains(resource::nvidia_gpu);
  return lacks_gpu ? nullptr : plain;
}

Sale sale_of_node(const NodeFacts& facts) {
  Sale sale{*facts.type, facts.pool, label_in(facts.labels, label::zone), facts.capacity_type};
  if (facts.reservation != nullptr) sale.capacity_type = CapacityType::reserved;
  if (!facts.labels.contains(label::pool)) return sale;
  sale.label_of = [&facts](std::string_view key) {
    return facts.labels.contains(key) ? label_in(facts.labels, key) : label_of(*facts.type, key);
  };
  return sale;
}

/// A node shows that its type is sold in its zone, so if the catalog does not say so, another zone stands in.
std::optional<Money> price_of(const NodeFacts& facts, const Market& market, const Catalog& catalog) {
  const Sale sale = sale_of_node(facts);
  if (facts.reservation != nullptr) return facts.reservation->price_per_hour + market.fee(sale);
  std::optional<std::pair<bool, Money>> best;
  for (const Offering& offering : market.offerings(*facts.type)) {
    const bool elsewhere = !offering.zone.empty() && offering.zone != sale.zone;
    if (offering.capacity_type != facts.capacity_type || (elsewhere && catalog.region.empty())) continue;
    if (const std::optional<Money> price = market.priced(sale, offering).price_per_hour)
      best = std::min(std::pair(elsewhere, *price), best.value_or(std::pair(elsewhere, *price)));
  }
  return best ? std::optional(best->second + market.fee(sale)) : std::nullopt;
}

NodeFacts read_labels(const ClusterNode& node) {
  NodeFacts facts{.node = &node, .labels = node.labels};
  for (const auto& [key, value] : node.labels) {
    facts.labels.try_emplace(canonical_key(key), value);
    if (marks_spot(key, value)) facts.capacity_type = CapacityType::spot;
  }
  facts.labels.try_emplace(cat(label::hostname), node.name);
  facts.labels[cat(label::node_name)] = node.name;
  for (const std::string_view key : pool_labels) {
    if (facts.pool.empty()) facts.pool = label_in(facts.labels, key);
  }
  return facts;
}

}  // namespace

std::vector<NodeFacts> facts_of_nodes(const Scenario& scenario) {
  if (scenario.nodes.empty()) return {};
  const Market market(scenario);
  const std::vector<const Reservation*> reservations = by_name(scenario.reservations);
  std::map<const Reservation*, std::int64_t> taken;
  std::vector<NodeFacts> all;
  all.reserve(scenario.nodes.size());
  for (const ClusterNode* node : by_name(scenario.nodes)) {
    NodeFacts& facts = all.emplace_back(read_labels(*node));
    facts.type = type_of(facts, scenario.catalog);
    if (facts.type == nullptr) continue;
    const auto suited = std::ranges::find_if(reservations, [&](const Reservation* one) {
      return facts.capacity_type != CapacityType::spot && one->instance_type == facts.type->name &&
             (one->zone.empty() || one->zone == label_in(facts.labels, label::zone)) &&
             taken[one] < one->count;
    });
    if (suited != reservations.end()) ++taken[facts.reservation = *suited];
    facts.price = price_of(facts, market, scenario.catalog);
  }
  return all;
}

}  // namespace poolwright
