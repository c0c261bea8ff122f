#include "karpenter/candidates.hpp"

#include <algorithm>
#include <iterator>

namespace poolwright::karpenter {

Candidates::Candidates(const Scene& scene) : scene_(scene) {
  for (const NodePool* pool : scene.cluster.options().pools())
    budgets_.emplace_back(pool->disruption.budgets);
}

std::int64_t Candidates::budget(std::size_t pool, bool empty, Time now) const {
  const PoolTotals& totals = scene_.census.totals(pool);
  const auto reason = empty ? NodeBudgets::Reason::empty : NodeBudgets::Reason::underutilized;
  const std::int64_t left = budgets_[pool].allowed(reason, totals.initialized, now) - totals.disrupted;
  return std::max<std::int64_t>(std::min(left, scene_.cluster.spare_in(pool)), 0);
}

std::vector<std::int64_t> Candidates::budgets(bool empty, Time now) const {
  std::vector<std::int64_t> left(budgets_.size());
  for (std::size_t pool = 0; pool < left.size(); ++pool) left[pool] = budget(pool, empty, now);
  return left;
}

Time Candidates::next_window(Time now) const {
  Time first = never;
  for (std::size_t pool = 0; pool < budgets_.size(); ++pool) {
    if (scene_.census.totals(pool).nodes > 0) first = std::min(first, budgets_[pool].next_change(now));
  }
  return first;
}

const PodDisruptionBudget* Candidates::protector(const EquivalenceGroup& peers) const {
  if (scene_.cluster.options().scenario().disruption_budgets.empty()) return nullptr;
  for (const auto& [shape, pods] : peers.crew()) {
    if (const PodDisruptionBudget* budget = scene_.menu.pod_budgets().barring(scene_.cluster, shape))
      return budget;
  }
  return nullptr;
}

std::vector<Share> Candidates::first(bool empty, std::int64_t most, Time now) const {
  std::vector<Share> shares;
  if (scene_.census.candidates(empty).empty()) return shares;
  std::vector<std::int64_t> left = budgets(empty, now);
  auto pools = std::ranges::count_if(left, [](std::int64_t nodes) { return nodes > 0; });
  for (const EquivalenceGroup* peers : scene_.census.candidates(empty)) {
    if (most == 0 || pools == 0) break;
    const auto nodes = std::min<std::int64_t>({std::ssize(peers->nodes), left[peers->pool], most});
    if (nodes == 0 || protector(*peers) != nullptr) continue;
    shares.push_back({peers, nodes});
    most -= nodes;
    left[peers->pool] -= nodes;
    if (left[peers->pool] == 0) --pools;
  }
  return shares;
}

std::vector<NodeId> Candidates::still(std::vector<NodeId> nodes, bool empty, Time now) const {
  std::vector<std::int64_t> left = budgets(empty, now);
  std::erase_if(nodes, [&](NodeId node) {
    if (scene_.cluster.node(node).gone) return true;
    const EquivalenceGroup& peers = scene_.census.peers_of(node);
    return peers.bar != Bar::none || peers.is_empty() != empty || protector(peers) != nullptr ||
           left[peers.pool]-- <= 0;
  });
  return nodes;
}

std::vector<NodeId> nodes_of(std::span<const Share> shares) {
  std::vector<NodeId> nodes;
  for (const Share& share : shares)
    std::copy_n(share.peers->nodes.begin(), share.nodes, std::back_inserter(nodes));
  return nodes;
}

}  // namespace poolwright::karpenter
