#include "steer/exchange.hpp"

#include <algorithm>
#include <cmath>

#include "model/money.hpp"
#include "plan/knapsack.hpp"
#include "plan/parts.hpp"
#include "support/strings.hpp"

namespace poolwright::steer {
namespace {

/// An eviction troubles people too, so none is made for under a hundredth of the price.
constexpr std::int64_t least_saving_share = 100;
constexpr std::int64_t merge_work = 5'000;  ///< Of one knapsack.

/// To the cent.
std::string rounded_dollars(double dollars) { return format_dollars({std::llround(dollars * 100) * 10'000}); }

std::string rounded_time(double seconds) {
  const std::int64_t unit = seconds < 3 * 3600 ? 60 : 3600;
  return format_time(std::llround(seconds / real(unit)) * unit);
}

/// A gang's pod stays in its zone, and on its model of GPU. Unset if the nodes' gangs differ in those.
std::optional<Terms> terms_for(const Scene& scene, std::span<const PodId> pods) {
  const Snapshot& cluster = scene.cluster;
  Terms terms;
  const auto agree = [](std::size_t& kept, std::size_t own) {
    if (kept == no_domain) kept = own;
    return own == no_domain || kept == own;
  };
  for (const PodId id : pods) {
    const LivePod& pod = cluster.pod(id);
    if (!is_team(cluster.job(pod.job))) continue;
    const std::size_t option = cluster.node(pod.node).option;
    if (!agree(terms.zone, cluster.zone_of_option(option)) ||
        (uses_accelerators(cluster.shape(pod.shape).workload) &&
         !agree(terms.model, scene.models.of_option[option])))
      return std::nullopt;
  }
  return terms;
}

}  // namespace

bool Exchange::saves() const {
  return seating.left.empty() && keeps_minimums && saving > Money{} && saving * least_saving_share >= before;
}

std::string Exchange::balance() const {
  return cat(format_dollars(saving), " an hour, or ", rounded_dollars(spent_in(horizon, saving)),
             " over the ", rounded_time(horizon), " that this is expected to last, against ",
             rounded_dollars(cost), " in lost work and start-up");
}

// The saving lasts until any node that takes part would have gone anyway, so their rates of going add up.
Exchange try_exchange(Scene& scene, std::span<const NodeId> nodes, Rooms rooms) {
  Snapshot& cluster = scene.cluster;
  Exchange exchange{{nodes.begin(), nodes.end()}};
  std::vector<PodId> pods;
  double rate = 0;
  for (const NodeId node : nodes) {
    exchange.before += scene.option_of(node).price;
    exchange.cost += scene.stakes.loss(cluster, node, scene.now).dollars;
    rate += 1 / real(scene.stakes.life(cluster, node, scene.now));
    pods.insert(pods.end(), cluster.node(node).pods.begin(), cluster.node(node).pods.end());
  }
  std::optional<Terms> terms = terms_for(scene, pods);
  if (!terms) {
    exchange.seating.left = pods;
    return exchange;
  }
  terms->rooms = rooms;
  terms->least_life = static_cast<Time>(1 / rate / 2);
  for (const NodeId node : nodes) scene.set_leaving(node);
  for (const PodId pod : pods) cluster.unbind(pod);
  const Seating& seating = exchange.seating = seat(scene, pods, *terms);

  Snapshot::Trial without(cluster);
  std::set<NodeId> hosts;
  for (const PodId pod : seating.seated) {
    hosts.insert(cluster.pod(pod).node);
    cluster.unbind(pod);
  }
  for (const NodeId host : hosts) {
    if (!cluster.node(host).pods.empty() && !is_paid_anyway(scene, host))
      rate += 1 / real(scene.stakes.life(cluster, host, scene.now));
  }
  without.revert();

  exchange.horizon = 1 / rate;
  exchange.saving = exchange.before - seating.price;
  const Conditions& delays = scene.setting.conditions;
  exchange.cost += spent_in(real(delays.boot_seconds + delays.device_plugin_seconds), seating.price);
  exchange.keeps_minimums = std::ranges::all_of(
      nodes, [&](NodeId node) { return cluster.spare_in(scene.option_of(node).pool) >= 0; });
  return exchange;
}

// This is the planner's pricing, with whole nodes as items. Each is worth its price, less its loss spread
// over the horizon. That depends on how many merge, so a few sizes are tried.
std::vector<std::vector<NodeId>> promising_merges(Scene& scene, std::span<const NodeId> partners) {
  const Snapshot& cluster = scene.cluster;
  Monitor& monitor = scene.setting.workers.monitor();
  const BitSet among = scene.buyer.on_sale(cluster) & scene.buyer.holding(cluster.node(partners[0]).crew);
  std::vector<Lot> lots;
  std::vector<double> losses;
  for (const NodeId node : partners) {
    const PodCounts& crew = cluster.node(node).crew;
    // Priorities of their own keep nodes that are alike from becoming one item.
    lots.push_back({crew, 1, among & scene.buyer.holding(crew), std::ssize(lots)});
    losses.push_back(scene.stakes.loss(cluster, node, scene.now).dollars);
  }
  const std::vector<PodClass> classes = classify(cluster.rules(), lots);
  const double hours = real(scene.stakes.life(cluster, partners[0], scene.now)) / 3600;

  std::map<std::vector<NodeId>, double> gains;
  for (const Part& part : split_into_parts(cluster.rules(), classes, {}, monitor)) {
    const auto partner_of = [&](std::size_t item) { return classes[part.classes[item]].lots.front(); };
    const std::vector<std::int64_t> once(part.classes.size(), 1);
    for (const double merging : {2, 4, 8}) {
      std::vector<double> values;
      double sum = 0;
      for (std::size_t item = 0; item < once.size(); ++item) {
        const std::size_t one = partner_of(item);
        values.push_back(
            std::max(0.0, scene.option_of(partners[one]).price.dollars() - losses[one] * merging / hours));
        sum += values.back();
      }
      for (std::size_t bin = 0; bin < part.packing.bins.size(); ++bin) {
        const double price = Money{part.packing.bins[bin].price}.dollars();
        const double wanted = price * (1 + 1 / real(least_saving_share));
        if (wanted >= sum) break;
        const Knapsack::Answer answer =
            Knapsack(part.packing, bin).solve({values, once, wanted, 0, merge_work}, monitor);
        if (answer.patterns.empty() || answer.patterns.back().entries.size() < 2) continue;
        std::vector<NodeId> nodes;
        double gain = -price;
        for (const auto& [item, count] : answer.patterns.back().entries) {
          nodes.push_back(partners[partner_of(item)]);
          gain += values[item];
        }
        std::ranges::sort(nodes);
        gains[nodes] = std::max(gains[nodes], gain);
      }
    }
  }
  std::vector<std::vector<NodeId>> merges;
  merges.reserve(gains.size());
  for (const auto& [nodes, gain] : gains) merges.push_back(nodes);
  std::ranges::stable_sort(merges, std::greater<>{}, [&](const auto& nodes) { return gains.at(nodes); });
  return merges;
}

}  // namespace poolwright::steer
