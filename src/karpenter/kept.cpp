#include "karpenter/kept.hpp"

#include <algorithm>

#include "karpenter/launch.hpp"
#include "karpenter/upkeep.hpp"
#include "karpenter/words.hpp"
#include "model/money.hpp"
#include "support/strings.hpp"

namespace poolwright::karpenter {
namespace {

std::string protected_workload(const Scene& scene, const EquivalenceGroup& peers) {
  const auto is_protected = [&](const auto& pods) { return scene.cluster.spec(pods.first).do_not_disrupt; };
  return quote(scene.cluster.shape(std::ranges::find_if(peers.crew(), is_protected)->first).workload->name);
}

std::string bar_words(const Scene& scene, NodeId node, Time now) {
  const EquivalenceGroup& peers = scene.census.peers_of(node);
  switch (peers.bar) {
    case Bar::no_pool:
      return "it belongs to no NodePool";
    case Bar::in_flight:
      return "it is not yet initialized";
    case Bar::node_annotation:
      return "it has the annotation karpenter.sh/do-not-disrupt";
    case Bar::pod_annotation:
      return cat("a pod of ", protected_workload(scene, peers),
                 " has the annotation karpenter.sh/do-not-disrupt");
    case Bar::turned_off:
      return "its pool's consolidateAfter is Never";
    case Bar::only_when_empty:
      return "it has pods, and its pool's consolidationPolicy is WhenEmpty";
    case Bar::unknown_type:
      return "the catalog lacks its instance type, so it has no price to beat";
    case Bar::resting:
      return cat("its pool's consolidateAfter has ", format_time(scene.census.rests_until(node) - now),
                 " to run");
    case Bar::shielded:
      return "it was lately picked for a pod";
    case Bar::none:
    case Bar::leaving:
      break;
  }
  return "";
}

std::string budget_words(const Scene& scene, const Candidates& candidates, const EquivalenceGroup& peers,
                         Time now) {
  if (const PodDisruptionBudget* budget = candidates.protector(peers))
    return cat("the PodDisruptionBudget ", quote(budget->name), " bars the eviction of one of its pods");
  if (candidates.budget(peers.pool, peers.is_empty(), now) > 0) return "";
  if (scene.cluster.spare_in(peers.pool) <= 0) return "its pool is at its minimum";
  const std::int64_t disrupted = scene.census.totals(peers.pool).disrupted;
  return cat("its pool's disruption budgets allow no more nodes to go",
             disrupted == 0 ? "" : cat(", with ", disrupted, " being deleted or NotReady"));
}

std::string repair_words(const Scene& scene, NodeId node, Time now) {
  if (!scene.census.failed().contains(node)) return "";
  if (!scene.settings().node_repair) return "it is NotReady, but the feature gate NodeRepair is off; ";
  const Time time = repair_time(scene, node);
  return time == never ? "it is NotReady, but repair is paused while over 20% of its pool is; "
                       : cat("it is NotReady, and is repaired in ", format_time(time - now), "; ");
}

std::string verdict_words(const Scene& scene, const EquivalenceGroup& peers, const Appraisal& appraisal) {
  const NodeOptions& options = scene.cluster.options();
  const std::vector<Claim>& claims = appraisal.outcome.claims;
  switch (appraisal.verdict) {
    case Verdict::remove:
    case Verdict::replace:
      return cat("it can be consolidated, to save ", format_dollars(appraisal.saving),
                 "/h, and awaits its turn");
    case Verdict::unplaced:
      return "without it, a pod would have nowhere to go";
    case Verdict::in_flight:
      return "its pods would go to a node that is not yet initialized";
    case Verdict::several_nodes:
      return cat("without it ", claims.size(), " new nodes are needed, and Karpenter launches at most one");
    case Verdict::spot_gate:
      return "its pods need a new node, which may be spot, and the feature gate SpotToSpotConsolidation is "
             "off";
    case Verdict::not_cheaper:
      break;
    case Verdict::min_values:
      return "the cheaper types that hold its pods are too few for its pool's minValues";
    case Verdict::few_spot_types:
      return cat("fewer than ", least_spot_types, " cheaper spot types hold its pods");
    case Verdict::unbalanced:
      return cat("a saving of ", format_dollars(appraisal.saving),
                 "/h is too small a share of its pool's cost for the consolidationPolicy Balanced");
  }
  const std::size_t cheapest = by_price(options, claims.front().options).front();
  return cat("its pods need a new node, and the cheapest, ", priced_name(options, cheapest),
             options[cheapest].price >= peers.price
                 ? cat(", costs no less than its ", format_dollars(peers.price), "/h")
                 : ", does not count: a type is judged by its dearest zone, and must be spot if it may be");
}

/// No node is launched, so a pod that needs one has nowhere to go.
std::vector<Move> fates_of(const Scene& scene, const Outcome& outcome) {
  std::vector<Move> moves = placed_pods(outcome, Demand::Source::moved);
  for (const Demand& demand : outcome.demands) {
    if (demand.source != Demand::Source::moved) continue;
    std::string why;
    for (Move& move : moves) {
      if (move.launch == no_launch || !std::ranges::binary_search(demand.pods, move.pod)) continue;
      if (why.empty()) why = why_no_node(scene, outcome, demand);
      const std::size_t option = scene.menu.launches_for(outcome.claims[move.launch].options).front();
      move = {.pod = move.pod,
              .why_not = cat(why, "; it needs a new ", priced_name(scene.cluster.options(), option))};
    }
    if (demand.left > 0) why = why_no_place(scene, outcome, demand);
    for (const PodId pod : pods_left(demand)) moves.push_back({.pod = pod, .why_not = why});
  }
  return moves;
}

}  // namespace

Kept why_kept(const Scene& scene, const Disrupter& disrupter, NodeId node, Time now) {
  const EquivalenceGroup& peers = scene.census.peers_of(node);
  Kept kept{node, bar_words(scene, node, now)};
  if (kept.reason.empty()) kept.reason = budget_words(scene, disrupter.candidates(), peers, now);
  const bool is_candidate = kept.reason.empty();
  if (is_candidate && peers.is_empty()) {
    kept.reason = "it is empty, and awaits its turn";
  } else if (is_candidate) {
    const Appraisal appraisal = appraise(scene, {&node, 1}, Naming::pods);
    kept.reason = verdict_words(scene, peers, appraisal);
    kept.moves = fates_of(scene, appraisal.outcome);
  }
  if (const Time due = disrupter.validation_of(node); is_candidate && due != never)
    kept.reason =
        cat("its removal is proposed, and is checked again in ", format_time(std::max<Time>(due - now, 0)));
  kept.reason.insert(0, repair_words(scene, node, now));
  return kept;
}

}  // namespace poolwright::karpenter
