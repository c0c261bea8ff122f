#include "karpenter/disrupter.hpp"

#include <algorithm>

#include "karpenter/provisioner.hpp"
#include "karpenter/saved.hpp"
#include "karpenter/upkeep.hpp"
#include "karpenter/words.hpp"
#include "support/strings.hpp"

namespace poolwright::karpenter {
namespace {

constexpr Time loop_seconds = 10;
constexpr Time validation_seconds = 15;
/// Upstream means 100, and takes that for the last index.
constexpr std::int64_t most_at_once = 101;

void take_prefix(std::span<const Share> shares, std::int64_t nodes, std::vector<Share>& prefix) {
  prefix.clear();
  for (auto share = shares.begin(); nodes > 0; nodes -= (share++)->nodes)
    prefix.push_back({share->peers, std::min(share->nodes, nodes)});
}

}  // namespace

Disrupter::Disrupter(const Scene& scene, Census& census)
    : scene_(scene), census_(census), candidates_(scene), screen_(scene) {}

std::optional<Command> Disrupter::step(Time now, std::uint64_t stamp) {
  if (due_ == never && (stamp_ != stamp || window_ <= now)) {
    window_ = never;
    if (census_.candidates(true).empty() && census_.candidates(false).empty()) return std::nullopt;
    due_ = next_beat(ran_, loop_seconds, now);
  }
  if (due_ > now) return std::nullopt;

  Method from = Method::emptiness;
  if (const Proposal proposal = std::exchange(proposal_, {}); proposal.method != Method::none) {
    if (std::optional<Command> command = validate(proposal, now)) return command;  // It is still due.
    from = static_cast<Method>(static_cast<int>(proposal.method) + 1);
  }
  search(from, now);
  if (proposal_.method != Method::none) {
    due_ = now + validation_seconds;
    return std::nullopt;
  }
  ran_ = now;
  stamp_ = stamp;
  due_ = from == Method::emptiness ? never : now + loop_seconds;
  if (due_ == never) window_ = candidates_.next_window(now);
  return std::nullopt;
}

void Disrupter::search(Method from, Time now) {
  const auto turn_of = [&](Method method) { return from <= method && proposal_.method == Method::none; };
  if (turn_of(Method::emptiness)) proposal_ = find_empty(now);
  if (turn_of(Method::multi_node)) proposal_ = find_several(now);
  if (turn_of(Method::single_node)) proposal_ = find_one(now);
}

Disrupter::Proposal Disrupter::find_empty(Time now) const {
  const std::vector<Share> shares = candidates_.first(true, INT64_MAX, now);
  return shares.empty() ? Proposal() : Proposal{Method::emptiness, nodes_of(shares)};
}

// It bisects for the longest prefix that passes, though a longer one may pass where a shorter one fails.
Disrupter::Proposal Disrupter::find_several(Time now) {
  const std::vector<Share> shares = candidates_.first(false, most_at_once, now);
  std::int64_t most = 0;
  for (const Share& share : shares) most += share.nodes;
  Proposal best;
  std::vector<Share> prefix;
  for (std::int64_t least = 2; least <= most;) {
    const std::int64_t middle = (least + most) / 2;
    take_prefix(shares, middle, prefix);
    if (Proposal found = test(Method::multi_node, prefix); found.method != Method::none) {
      best = std::move(found);
      least = middle + 1;
    } else {
      most = middle - 1;
    }
  }
  return best;
}

// Pools take turns, so the winner is the node that has the fewest of its own pool ahead of it.
Disrupter::Proposal Disrupter::find_one(Time now) {
  const std::vector<std::int64_t> budgets = candidates_.budgets(false, now);
  std::vector<std::size_t> ahead(budgets.size());
  Proposal best;
  std::size_t best_turn = SIZE_MAX;
  for (const EquivalenceGroup* peers : census_.candidates(false)) {
    if (best_turn == 0) break;
    const std::size_t turn = ahead[peers->pool];
    if (budgets[peers->pool] == 0 || turn >= best_turn || candidates_.protector(*peers) != nullptr) continue;
    ahead[peers->pool] += peers->nodes.size();
    const Share one{peers, 1};
    if (Proposal found = test(Method::single_node, {&one, 1}); found.method != Method::none) {
      best = std::move(found);
      best_turn = turn;
    }
  }
  return best;
}

Disrupter::Proposal Disrupter::test(Method method, std::span<const Share> shares) {
  if (!screen_.lets_through(shares)) return {};
  scene_.monitor.poll();
  std::vector<NodeId> nodes = nodes_of(shares);
  Appraisal appraisal = appraise(scene_, nodes, Naming::counts);
  if (!appraisal.passes()) return {};
  Proposal proposal{method, std::move(nodes)};
  if (appraisal.verdict == Verdict::replace) proposal.replacement = std::move(appraisal.replacement);
  return proposal;
}

bool Disrupter::keeps_types(const BitSet& proposed, const BitSet& claim) const {
  const auto is_kept = [&](std::size_t option) { return scene_.menu.of_type(option).intersects(claim); };
  return proposed.intersects(claim) && std::ranges::all_of(proposed.members(), is_kept);
}

// Empty nodes are checked one by one. A consolidation stands or falls whole, and is not priced again.
std::optional<Command> Disrupter::validate(const Proposal& proposal, Time now) {
  const bool empty = proposal.method == Method::emptiness;
  Command command{.reason = empty ? "empty" : "consolidate",
                  .removals = candidates_.still(proposal.nodes, empty, now)};
  if (command.removals.empty() || (!empty && command.removals.size() < proposal.nodes.size()))
    return std::nullopt;
  command.drain = drain_for(scene_, command.removals);
  if (!empty) {
    const Outcome outcome = run_pass(scene_, demands_of(scene_, command.removals, scene_.naming),
                                     command.removals, Extent::while_viable);
    if (verdict_of(outcome) != (proposal.replacement ? Verdict::replace : Verdict::remove))
      return std::nullopt;
    if (proposal.replacement) {
      const BitSet& claim = outcome.claims.front().options;
      if (!keeps_types(*proposal.replacement, claim)) return std::nullopt;
      command.launches.push_back({scene_.menu.launches_for(*proposal.replacement & claim)});
    }
    for (const NodeId node : outcome.nodes_used()) {
      Time& until = census_.edit_memo(node).shielded_until;
      until = std::max(until, now + shield_seconds(scene_));
    }
    if (scene_.naming == Naming::pods) command.moves = placed_pods(outcome, Demand::Source::moved);
  }
  if (scene_.naming == Naming::pods) command.message = why_disrupted(scene_, command, empty);
  return command;
}

Time Disrupter::validation_of(NodeId node) const {
  return std::ranges::find(proposal_.nodes, node) == proposal_.nodes.end() ? never : due_;
}

void Disrupter::save(AutoscalerState& state) const {
  save_time(state, "loop/due", due_ == never ? ran_ + loop_seconds : due_);
  if (proposal_.method == Method::none) return;
  state["proposal/method"] = static_cast<std::int64_t>(proposal_.method);
  state["proposal/nodes"] = std::ssize(proposal_.nodes);
  for (const NodeId node : proposal_.nodes) state[cat("proposal/node/", scene_.cluster.name_of(node))] = 1;
  if (!proposal_.replacement) return;
  state["proposal/replaces"] = 1;
  for (const std::size_t option : proposal_.replacement->members())
    state[cat("proposal/option/", option_key(scene_.cluster.options(), option))] = 1;
}

void Disrupter::load(const AutoscalerState& state) {
  due_ = saved_or(state, "loop/due", long_ago);
  const std::int64_t method = saved_or(state, "proposal/method", -1);
  if (method < 0 || method >= static_cast<std::int64_t>(Method::none)) return;
  proposal_ = {static_cast<Method>(method)};
  for (const NodeId node : scene_.cluster.nodes()) {
    if (state.contains(cat("proposal/node/", scene_.cluster.name_of(node)))) proposal_.nodes.push_back(node);
  }
  if (proposal_.method != Method::emptiness &&
      std::ssize(proposal_.nodes) != saved_or(state, "proposal/nodes", 0))
    proposal_.nodes.clear();
  if (!state.contains("proposal/replaces")) return;
  const NodeOptions& options = scene_.cluster.options();
  BitSet& replacement = proposal_.replacement.emplace(options.size());
  for (const std::size_t option : scene_.menu.managed().members()) {
    if (state.contains(cat("proposal/option/", option_key(options, option)))) replacement.insert(option);
  }
}

}  // namespace poolwright::karpenter
