#include "groups/gke_price.hpp"

#include <array>
#include <cmath>

#include "groups/expanders.hpp"
#include "model/names.hpp"

namespace poolwright::groups {
namespace {

constexpr std::array reclaimed_resources = {resource::cpu, resource::memory, resource::storage};

/// Of one node, with each share of a GPU counted.
std::int64_t accelerators_on(const NodeOptions& options, std::size_t option) {
  std::int64_t count = 0;
  for (const std::string_view name : {resource::nvidia_gpu, resource::tpu}) {
    count += std::max(options.allocatable_of(option, name),
                      options.limit_use(option, name) / options[option].hosts());
  }
  return count;
}

/// The taints that set a node aside for some pods: those that are also its labels. Empty if it has none.
std::string separation_of(const NodeOptions& options, std::size_t option) {
  std::string text;
  for (const Taint& taint : options.taints_of(option)) {
    if (options.label_of(options[option], taint.key) == taint.value) text += to_string(taint);
  }
  return text;
}

}  // namespace

double GkePrice::score(const Expansion& expansion) {
  const std::int64_t accelerators = accelerators_on(round_.cluster.options(), expansion.option);
  const double worth = pod_price(round_, expansion) + (accelerators > 0 ? 0 : reclaimable(expansion));
  return (accelerators > 0 ? 1000 * static_cast<double>(accelerators) : unfitness(expansion)) *
         price_ratio(node_cost(expansion), worth) * creation_penalty(expansion.option);
}

GkePrice::EquivalenceGroup& GkePrice::peers_of(std::size_t option) {
  const Snapshot& cluster = round_.cluster;
  const NodeOptions& options = cluster.options();
  if (peers_.empty()) {
    std::size_t last = options.size();
    EquivalenceGroup* peers = nullptr;
    for (const auto& [kind, nodes] : cluster.kinds()) {
      if (std::exchange(last, kind.option) != kind.option) peers = &peers_[separation_of(options, last)];
      const auto count = static_cast<double>(nodes.size());
      peers->millicores += count * static_cast<double>(options.limit_use(kind.option, resource::cpu));
      for (const std::string_view name : reclaimed_resources) {
        const std::size_t r = options.column_of(name);
        if (r == options.resources().size()) continue;
        const double whole = static_cast<double>(options.allocatable().at(kind.option, r)) *
                             static_cast<double>(options[kind.option].hosts());
        peers->requested[name] += count * (whole - static_cast<double>(cluster.node(*nodes.begin()).free[r]));
      }
    }
  }
  return peers_[separation_of(options, option)];
}

// The larger the cluster, the larger the nodes that it prefers.
double GkePrice::unfitness(const Expansion& expansion) {
  constexpr auto cpus_up_to = std::to_array<std::pair<double, double>>(
      {{3, 1}, {12, 2}, {60, 4}, {380, 8}, {2300, 16}, {18'300, 32}, {107'900, 64}});
  const double pending = std::max(expansion.requested(round_, resource::cpu) / 1000,
                                  expansion.requested(round_, resource::memory) * 0x1p-30 / 6.5);
  const double cpus = (peers_of(expansion.option).millicores / 1000) + pending;
  const auto* const step =
      std::ranges::find_if(cpus_up_to, [&](const auto& one) { return cpus <= one.first; });
  const double mismatch =
      cpu_mismatch(round_, expansion.option, step == cpus_up_to.end() ? 96 : step->second);
  return damped(std::pow(1.65, std::log2(mismatch)), expansion.nodes);
}

// The worth of half the spare room that later pods could use, if they ask for resources in the proportions of
// today's. Each resource is measured by the CPU that would go with it.
double GkePrice::reclaimable(const Expansion& expansion) {
  const NodeOptions& options = round_.cluster.options();
  EquivalenceGroup& peers = peers_of(expansion.option);
  const auto weighted = [&](std::string_view name) {
    return peers.requested[name] + (2 * expansion.requested(round_, name));
  };
  const auto per_millicore = [&](std::string_view name) {
    return name == resource::cpu ? 1 : weighted(name) / (weighted(resource::cpu) + 1);
  };
  const auto nodes = static_cast<double>(expansion.nodes);
  double spare = HUGE_VAL;
  double pending = 0;
  for (const std::string_view name : reclaimed_resources) {
    const std::size_t r = options.column_of(name);
    if (r == options.resources().size() || per_millicore(name) <= 0) continue;
    const double asked = expansion.requested(round_, name);
    const double room = nodes * static_cast<double>(options.room().at(expansion.option, r));
    spare = std::min(spare, std::max(room - asked, 0.0) / per_millicore(name));
    pending = std::max(pending, asked / per_millicore(name));
  }
  if (std::isinf(spare)) return 0;
  if (expansion.nodes > 1) spare = std::min(spare, pending * nodes / (nodes - 1));
  return pod_price(spare / 2, spare / 2 * per_millicore(resource::memory), 0);
}

double GkePrice::node_cost(const Expansion& expansion) const {
  const ScalingGroups& groups = round_.registry.groups();
  std::int64_t reserved = 0;
  for (const std::size_t option : groups[groups.of_option(expansion.option)].options) {
    if (round_.cluster.options()[option].reservation != nullptr)
      reserved += round_.cluster.launchable(option);
  }
  return list_price(round_, expansion.option) *
         (static_cast<double>(expansion.nodes) -
          (0.98 * static_cast<double>(std::min(expansion.nodes, reserved))));
}

double GkePrice::creation_penalty(std::size_t option) {
  const GroupRegistry& registry = round_.registry;
  const std::vector<GroupFamily>& families = registry.groups().families();
  const auto exists = [&](std::size_t family) {
    return !families[family].created || registry.family_size(family) > 0;
  };
  if (exists(registry.groups()[registry.groups().of_option(option)].family)) return 1;
  if (crowding_ == 0) {
    std::size_t pools = 0;
    std::size_t instance_groups = 0;
    for (std::size_t family = 0; family < families.size(); ++family) {
      if (!exists(family)) continue;
      ++pools;
      instance_groups += families[family].groups.size();
    }
    const auto groups = static_cast<double>(std::max(instance_groups, pools * 7 / 4));
    crowding_ = 1 + (0.0004 * (1 + (groups * groups)));
  }
  return crowding_ * (round_.cluster.options().limit_use(option, resource::nvidia_gpu) > 0 ? 1.1 : 1.5);
}

}  // namespace poolwright::groups
