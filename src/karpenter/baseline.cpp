// The provisioning pass, run on a plan's own Rules. There the pods that are running are already in their
// nodes' room, and limits already allow for the nodes that exist and for pools' minimums.
#include "karpenter/baseline.hpp"

#include <algorithm>
#include <functional>

#include "karpenter/pass.hpp"

namespace poolwright::karpenter {
namespace {

/// The pods that quotas admit if they are created in order of priority, then name.
std::vector<Demand> admitted_pods(const Rules& rules) {
  std::vector<Demand> queue;
  queue.reserve(rules.pod_sets.size());
  for (std::size_t c = 0; c < rules.pod_sets.size(); ++c)
    queue.push_back({.shape = c, .count = rules.pod_sets[c].count});
  std::ranges::stable_sort(queue, std::greater<>{}, [&](const Demand& one) {
    return rules.pod_sets[one.shape].workload->pod.priority;
  });
  std::vector<QuotaRule> quotas = rules.quotas;
  for (Demand& one : queue) {
    const std::vector<QuotaCharge>& charges = rules.pod_sets[one.shape].charges;
    for (const auto& [quota, amount] : charges) one.count = std::min(one.count, quotas[quota].room / amount);
    for (const auto& [quota, amount] : charges) quotas[quota].room -= amount * one.count;
  }
  return queue;
}

void add_standing_nodes(Snapshot& cluster) {
  const NodeOptions& options = cluster.options();
  for (const std::size_t option : options.existing().members()) cluster.add_node(option, {});
  for (const Limit& limit : options.limits()) {
    if (limit.kind != Limit::Kind::minimum) continue;
    for (std::int64_t k = limit.most / options[limit.idle].hosts(); k > 0; --k)
      cluster.add_node(limit.idle, {});
  }
}

/// The claims' nodes have ids from `first_new`.
void bind_placed(Snapshot& cluster, JobId job, const Outcome& outcome, NodeId first_new) {
  for (const Seat& seat : outcome.seats()) {
    const NodeId node = seat.node == no_node ? first_new + seat.claim : seat.node;
    for (std::int64_t k = 0; k < seat.pods; ++k)
      cluster.bind(cluster.add_pod(job, outcome.demands[seat.demand].shape, 0), node);
  }
}

}  // namespace
}  // namespace poolwright::karpenter

namespace poolwright {

Provisioning provision_as_karpenter(const Rules& rules, Monitor& monitor) {
  Snapshot cluster(rules);
  karpenter::add_standing_nodes(cluster);
  const JobId job = cluster.add_job({});
  const karpenter::Menu menu(rules);
  karpenter::Census census(menu, cluster);
  const karpenter::Scene scene{cluster, menu, census, menu.for_sale(), monitor};

  Provisioning result;
  for (const PodSet& pod_set : rules.pod_sets) result.unplaced += pod_set.count;
  for (std::vector<karpenter::Demand> queue = karpenter::admitted_pods(rules); !queue.empty();) {
    census.refresh(0);
    cluster.forget_touched();
    const karpenter::Outcome outcome = run_pass(scene, std::exchange(queue, {}));
    if (outcome.landings.empty()) break;
    for (const karpenter::Demand& demand : outcome.demands) {
      result.unplaced -= demand.count - demand.left;
      if (demand.left > 0) queue.push_back({.shape = demand.shape, .count = demand.left});
    }
    const NodeId first_new = cluster.nodes().size();
    for (const karpenter::Claim& claim : outcome.claims)
      cluster.add_node(menu.launches_for(claim.options)[0], {});
    if (!queue.empty()) karpenter::bind_placed(cluster, job, outcome, first_new);
  }
  for (const NodeId node : cluster.nodes()) {
    const std::size_t option = cluster.node(node).option;
    if (rules.options[option].node == nullptr) result.launched.push_back(option);
  }
  return result;
}

}  // namespace poolwright
