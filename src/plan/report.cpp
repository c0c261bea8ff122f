#include "plan/report.hpp"

#include <algorithm>
#include <map>
#include <tuple>

#include "model/quantity.hpp"
#include "plan/unplaced.hpp"
#include "support/wide.hpp"

namespace poolwright {
namespace {

using ByWorkload = std::map<std::string, std::int64_t>;

ByWorkload by_workload(const Rules& rules, const PodCounts& crew) {
  ByWorkload found;
  for (const auto& [pod_set, pods] : crew) found[rules.pod_sets[pod_set].workload->name] += pods;
  return found;
}

/// With what the node's pods and DaemonSets request, and which resource is nearest to full.
Purchase purchase_of(const Rules& rules, const Filled& filled) {
  const NodeOptions& options = rules.options;
  Purchase node = options.describe(filled.option);
  node.pods = by_workload(rules, filled.pods);
  std::pair<double, bool> fullest{-1, false};
  for (std::size_t r = 0; r < options.resources().size(); ++r) {
    const std::string& name = options.resources()[r];
    const std::int64_t allocatable = options.allocatable().at(filled.option, r);
    std::int64_t requested = allocatable - options.node_room().at(filled.option, r);
    for (const auto& [pod_set, pods] : filled.pods) requested += rules.pod_sets[pod_set].request[r] * pods;
    if (allocatable == 0) continue;
    node.requested[name] = requested;
    node.allocatable[name] = allocatable;
    const std::pair fill(static_cast<double>(requested) / static_cast<double>(allocatable),
                         is_extended(name));
    if (fill > fullest && !filled.pods.empty()) {
      fullest = fill;
      node.limited_by = name;
    }
  }
  return node;
}

/// Splits each part's cost by marginal cost x pods, among the pods on nodes that add to it. A node that is
/// paid for in any case has no margin, so its pods split its price among themselves.
std::vector<Share> shares_of(const Rules& rules, const Placement& placement) {
  struct Bill {
    std::int64_t cost = 0;
    Wide total = 0;
    std::map<std::string_view, Wide> weights;
  };
  std::map<std::pair<std::size_t, std::size_t>, Bill> bills;
  std::map<std::string_view, Share> shares;
  for (std::size_t k = 0; k < placement.nodes.size(); ++k) {
    const Filled& node = placement.nodes[k];
    const NodeOption& option = rules.options[node.option];
    const std::int64_t price = (option.price + option.sunk).micros;
    Bill& bill = bills[{placement.parts[k], option.sunk > Money{} ? k + 1 : 0}];
    bill.cost += price * node.count;
    for (const auto& [pod_set, pods] : node.pods) {
      const std::string& name = rules.pod_sets[pod_set].workload->name;
      shares.try_emplace(name, Share{name}).first->second.pods += pods * node.count;
      if (price == 0) continue;
      const Wide weight = Wide{pods} * node.count * (placement.margins[pod_set] + 1);
      bill.weights[name] += weight;
      bill.total += weight;
    }
  }
  for (const auto& [part, bill] : bills) {
    Wide running = 0;  // Rounding the running total makes the shares sum exactly.
    std::int64_t charged = 0;
    for (const auto& [name, weight] : bill.weights) {
      running += weight;
      const std::int64_t due = saturate((running * bill.cost + bill.total / 2) / bill.total);
      shares[name].cost_per_hour += Money{due - std::exchange(charged, due)};
    }
  }
  std::vector<Share> listed;
  listed.reserve(shares.size());
  for (auto& [name, share] : shares) listed.push_back(std::move(share));
  return listed;
}

/// A slice's nodes one by one. Each has one pod, or none.
std::vector<Filled> by_node(const NodeOptions& options, const Filled& filled) {
  std::int64_t left = options[filled.option].hosts();
  if (left == 1) return {filled};
  std::vector<Filled> nodes;
  for (const auto& [pod_set, pods] : filled.pods) {
    nodes.push_back({filled.option, filled.count * pods, {{pod_set, 1}}});
    left -= pods;
  }
  if (left > 0) nodes.push_back({filled.option, filled.count * left});
  return nodes;
}

/// The placement, and what is paid for though it has no pods.
std::vector<Filled> with_idle(const NodeOptions& options, const std::vector<Filled>& used, Plan& plan) {
  std::vector<Filled> nodes = used;
  for (const Limit& limit : options.limits()) {
    const std::int64_t spare = saturate(limit.headroom - use_of(options, limit, used));
    if (!limit.is_prepaid() || spare == 0) continue;
    if (const Reservation* reservation = limit.reservation) {
      plan.unused_reservations.push_back(
          {reservation->name, reservation->instance_type, spare, reservation->price_per_hour});
      plan.idle_per_hour += reservation->price_per_hour * spare;
    } else {
      nodes.push_back({limit.idle, spare / options[limit.idle].hosts()});
    }
  }
  BitSet idle = options.existing();
  for (const Filled& node : used) idle.erase(node.option);
  for (const std::size_t option : idle.members()) {
    if (options[option].sunk > Money{} && !options[option].minimum) nodes.push_back({option, 1});
  }
  for (const Filled& node : std::span(nodes).subspan(used.size()))
    plan.idle_per_hour += options[node.option].sunk * node.count;
  return nodes;
}

}  // namespace

Plan report(const Rules& rules, const Placement& placement) {
  Plan plan{.cost_per_hour = Money{placement.score.cost} + rules.options.committed()};
  std::map<std::pair<std::size_t, ByWorkload>, std::size_t> known;
  for (const Filled& whole : with_idle(rules.options, placement.nodes, plan)) {
    const NodeOption& option = rules.options[whole.option];
    if (option.node != nullptr) {
      plan.existing_nodes.push_back(
          {option.node->name, option.price + option.sunk, by_workload(rules, whole.pods)});
      continue;
    }
    for (const Filled& filled : by_node(rules.options, whole)) {
      const auto [entry, fresh] =
          known.try_emplace({filled.option, by_workload(rules, filled.pods)}, plan.nodes.size());
      if (fresh) plan.nodes.push_back(purchase_of(rules, filled));
      plan.nodes[entry->second].count += filled.count;
    }
  }
  std::ranges::stable_sort(plan.nodes, [](const Purchase& a, const Purchase& b) {
    return std::tie(a.pool, b.price_per_hour, a.instance_type, b.count, a.zone) <
           std::tie(b.pool, a.price_per_hour, b.instance_type, a.count, b.zone);
  });
  std::ranges::sort(plan.existing_nodes, {}, &NodeUse::name);
  plan.shares = shares_of(rules, placement);
  plan.unplaced = unplaced_of(rules, placement.nodes);
  return plan;
}

}  // namespace poolwright
