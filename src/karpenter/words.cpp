#include "karpenter/words.hpp"

#include <algorithm>
#include <map>

#include "autoscale/reasons.hpp"
#include "model/money.hpp"
#include "model/quantity.hpp"
#include "schedule/explain.hpp"
#include "schedule/pool_words.hpp"
#include "support/strings.hpp"

namespace poolwright::karpenter {
namespace {

std::string rules_between_pods(const Rules& rules, std::size_t shape) {
  const PodSet& pod_set = rules.pod_sets[shape];
  std::vector<std::string> texts;
  texts.reserve(pod_set.host_rules.size() + pod_set.domain_rules.size() + 1);
  for (const RuleRole& role : pod_set.host_rules) texts.push_back(rules.host_rules[role.rule].text);
  if (pod_set.host_affinity) texts.push_back(rules.host_affinities[*pod_set.host_affinity].text);
  for (const RuleRole& role : pod_set.domain_rules) {
    if (!rules.domain_rules[role.rule].of_gang) texts.push_back(rules.domain_rules[role.rule].text);
  }
  return join(texts, 3);
}

std::size_t zone_held(const Outcome& outcome, const Demand& demand) {
  return demand.tie == untied ? no_domain : outcome.zones.at(demand.tie);
}

std::string node_refusal(const Scene& scene, const Outcome& outcome, const Demand& demand,
                         const EquivalenceGroup& peers) {
  if (peers.like->kind.state.leaving) return "being deleted";
  if (peers.like->kind.state.phase == Phase::failed) return "NotReady";
  if (std::string own = refusal_by_node(scene.cluster.rules(), demand.shape, peers.seen_as, peers.free);
      !own.empty())
    return own;
  if (!scene.cluster.in_zone(zone_held(outcome, demand)).contains(peers.seen_as))
    return "outside its job's zone";
  if (peers.like->resting && demand.source == Demand::Source::moved) return "within consolidateAfter";
  const std::string rules = rules_between_pods(scene.cluster.rules(), demand.shape);
  const bool prefers = scene.menu.attempts(demand.shape).size() > 1;
  return cat("filled by other pods", prefers ? ", or not preferred" : "",
             rules.empty() ? "" : ", or barred by ", rules);
}

/// Takes away the options that limits forbid, and names the limit that takes the last.
std::string limit_refusal(const Scene& scene, const Outcome& outcome, BitSet& left) {
  const NodeOptions& options = scene.cluster.options();
  const std::vector<std::int64_t> headroom = headroom_for_pass(scene, scene.census.shares_of(outcome.moved));
  for (std::size_t l = 0; l < headroom.size(); ++l) {
    const Limit& limit = options.limits()[l];
    left -= headroom[l] < 0 ? limit.options : options.over(l, headroom[l]);
    if (!left.empty()) continue;
    if (limit.kind == Limit::Kind::reservation) return cat(limit.owner(), " is full");
    return cat("the limit of ", format_amount(limit.resource, limit.most), ' ', limit.resource, " leaves ",
               format_amount(limit.resource, std::max<std::int64_t>(headroom[l], 0)),
               ", too little for any node that fits");
  }
  return "";
}

std::string pool_refusal(const Scene& scene, const Outcome& outcome, const Demand& demand, std::size_t pool) {
  const NodeOptions& options = scene.cluster.options();
  const PodSet& pod_set = scene.cluster.shape(demand.shape);
  BitSet left = options.of_pool(pool) & pod_set.alone;
  if (left.empty()) {
    const bool fits = options.fitting(pod_set.workload->pod).intersects(options.of_pool(pool));
    if (!fits) return why_unfit(options, pool, pod_set.workload->pod);
    return pod_set.barred.empty() ? rules_between_pods(scene.cluster.rules(), demand.shape) : pod_set.barred;
  }
  scene.menu.keep_holding(left, pod_set.request);
  if (left.empty())
    return "Karpenter expects no type to have room, as it cannot foresee shared GPUs and counts "
           "every DaemonSet that might run";
  const std::size_t zone = zone_held(outcome, demand);
  left &= scene.cluster.in_zone(zone);
  if (left.empty()) return cat("nothing fits in its job's zone, ", scene.cluster.zones().names[zone]);
  if (std::string limit = limit_refusal(scene, outcome, left); !limit.empty()) return limit;
  left &= scene.in_stock;
  if (left.empty()) return "every type that fits was out of stock in the last 3m";
  if (!scene.menu.meets_min_values(left, pool)) return "the types that fit are too few for its minValues";
  const bool is_limited = !options.pools()[pool]->limits.empty() || left.intersects(scene.menu.reserved());
  if (is_limited && std::ranges::count(outcome.claims, pool, &Claim::pool) > 0)
    return "this pass's new nodes may take the rest of a limit or reservation, so it waits for the next pass";
  const std::string rules = rules_between_pods(scene.cluster.rules(), demand.shape);
  return rules.empty() ? "nothing meets the last term of its node affinity" : cat("barred by ", rules);
}

}  // namespace

std::vector<Move> placed_pods(const Outcome& outcome, std::optional<Demand::Source> source) {
  std::vector<Move> moves;
  std::vector<std::size_t> taken(outcome.demands.size());
  for (const Seat& seat : outcome.seats()) {
    const Demand& demand = outcome.demands[seat.demand];
    if (source && demand.source != *source) continue;
    for (std::int64_t k = 0; k < seat.pods; ++k)
      moves.push_back(
          {demand.pods[taken[seat.demand]++], seat.node, seat.node == no_node ? seat.claim : no_launch});
  }
  return moves;
}

std::vector<PodId> pods_left(const Demand& demand) {
  return {demand.pods.end() - demand.left, demand.pods.end()};
}

std::string why_no_node(const Scene& scene, const Outcome& outcome, const Demand& demand) {
  const std::vector<Share> moved = scene.census.shares_of(outcome.moved);
  std::map<std::string, std::int64_t> refusals;
  for (const auto& [like, peers] : scene.census.groups()) {
    const auto share = std::ranges::find(moved, &peers, &Share::peers);
    const std::int64_t nodes = std::ssize(peers.nodes) - (share == moved.end() ? 0 : share->nodes);
    if (nodes > 0) refusals[node_refusal(scene, outcome, demand, peers)] += nodes;
  }
  return no_node_takes_it(refusals, !moved.empty());
}

std::string why_no_place(const Scene& scene, const Outcome& outcome, const Demand& demand) {
  constexpr std::size_t most_pools = 8;
  std::string text = why_no_node(scene, outcome, demand);
  std::size_t pools = 0;
  for (const std::size_t pool : scene.menu.pool_order()) {
    if (!scene.menu.manages(pool) || ++pools > most_pools) continue;
    text += cat("; ", title_of(*scene.cluster.options().pools()[pool]), ": ",
                pool_refusal(scene, outcome, demand, pool));
  }
  return pools > most_pools ? cat(text, "; and ", pools - most_pools, " more") : text;
}

std::string priced_name(const NodeOptions& options, std::size_t option) {
  const NodeOption& one = options[option];
  return cat(one.capacity_type == CapacityType::spot ? "spot " : "", one.type->name, " at ",
             format_dollars(one.price), "/h");
}

std::string why_disrupted(const Scene& scene, const Command& command, bool empty) {
  const std::string nodes = counted(std::ssize(command.removals), "node");
  if (empty) return cat(nodes, " with no pod that counts");
  if (command.launches.empty()) return cat("the pods of ", nodes, " fit on other nodes");
  return cat("one ", priced_name(scene.cluster.options(), command.launches.front().options.front()),
             " can take the place of ", nodes);
}

}  // namespace poolwright::karpenter
