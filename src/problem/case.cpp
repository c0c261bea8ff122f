#include "problem/case.hpp"

#include <algorithm>

namespace poolwright {
namespace {

Lot lot_of(const Rules& rules, std::size_t pod_set, std::int64_t count, std::int64_t priority) {
  const PodCounts crew{{pod_set, 1}};
  return {crew, count, fitting(rules, crew, rules.pod_sets[pod_set].fits), priority};
}

std::vector<Case> split_by_host(const Rules& rules, const Case& whole, const Choice& choice) {
  const HostAffinity& rule = rules.host_affinities[choice.rule];
  std::vector<Case> parts(1, whole);
  parts[0].pin(choice.lot, 1, rule.served);
  for (std::size_t other = 0; other < whole.lots.size(); ++other) {
    if (!has_any(whole.lots[other].crew, rule.supporters)) continue;
    Case& part = parts.emplace_back(whole);
    part.lots.push_back(joined(rules, whole.lots[choice.lot], whole.lots[other]));
    part.lots.back().priority = must_place;
    --part.lots[choice.lot].count;
    --part.lots[other].count;
  }
  return parts;
}

}  // namespace

void Score::leave_out(std::int64_t priority, std::int64_t pods) {
  if (pods > 0) left_out_[priority] += pods;
}

Score& Score::operator+=(const Score& other) {
  for (const auto& [priority, pods] : other.left_out_) left_out_[priority] += pods;
  cost = saturate(Wide{cost} + other.cost);
  return *this;
}

std::strong_ordering Score::compare_pods(const Score& other) const { return left_out_ <=> other.left_out_; }

std::strong_ordering Score::operator<=>(const Score& other) const {
  const std::strong_ordering pods = compare_pods(other);
  return std::is_neq(pods) ? pods : cost <=> other.cost;
}

Case Case::of_all(const Rules& rules) {
  Case all;
  for (std::size_t c = 0; c < rules.pod_sets.size(); ++c)
    all.lots.push_back(lot_of(rules, c, rules.pod_sets[c].count, rules.pod_sets[c].workload->pod.priority));
  settle(rules, all);
  return all;
}

Case Case::placing(const Rules& rules, std::span<const std::int64_t> pods) {
  Case some{.left_out = score_of(rules, pods, 0)};
  for (std::size_t c = 0; c < pods.size(); ++c) some.lots.push_back(lot_of(rules, c, pods[c], must_place));
  // A plan does not say which of a workload's pods it places. Those that exist need no quota, so they go
  // first.
  for (std::size_t c = 1; c < pods.size(); ++c) {
    if (rules.pod_sets[c].workload != rules.pod_sets[c - 1].workload) continue;
    const std::int64_t moved = std::min(pods[c], rules.pod_sets[c - 1].count - pods[c - 1]);
    some.lots[c - 1].count += moved;
    some.lots[c].count -= moved;
  }
  settle(rules, some);
  return some;
}

std::optional<std::vector<Case>> Case::split(const Rules& rules, const Choice& choice) const {
  if (choice.lot >= lots.size()) return std::nullopt;
  const Lot& lot = lots[choice.lot];
  std::vector<Case> parts(2, *this);
  if (choice.kind == Choice::Kind::placed) {
    parts[0].lots[choice.lot].priority = must_place;
    parts[1].leave_out(choice.lot, 1);
  } else if (choice.kind == Choice::Kind::domain) {
    if (choice.rule >= rules.domain_rules.size()) return std::nullopt;
    const std::vector<BitSet>& domains = rules.domain_rules[choice.rule].domains->options;
    if (choice.domain >= domains.size()) return std::nullopt;
    parts[0].pin(choice.lot, 1, domains[choice.domain]);
    parts[1].lots[choice.lot].where -= domains[choice.domain];
  } else {
    if (choice.rule >= rules.host_affinities.size() || lot.optional()) return std::nullopt;
    if (!lacks_support(rules.host_affinities[choice.rule], lot)) return std::nullopt;
    parts = split_by_host(rules, *this, choice);
  }
  for (Case& part : parts) settle(rules, part);
  std::erase_if(parts, [](const Case& part) { return part.left_out.impossible(); });
  return parts;
}

void Case::pin(std::size_t lot, std::int64_t count, const BitSet& where) {
  Lot pinned{lots[lot].crew, count, lots[lot].where & where, must_place};
  lots[lot].count -= count;
  lots.push_back(std::move(pinned));
}

void Case::leave_out(std::size_t lot, std::int64_t count) {
  left_out.leave_out(lots[lot].priority, count);
  lots[lot].count -= count;
}

Score score_of(const Rules& rules, std::span<const std::int64_t> placed, std::int64_t cost) {
  Score score;
  score.cost = cost;
  for (std::size_t c = 0; c < placed.size(); ++c)
    score.leave_out(rules.pod_sets[c].workload->pod.priority, rules.pod_sets[c].count - placed[c]);
  return score;
}

Lot joined(const Rules& rules, const Lot& a, const Lot& b) {
  Lot both{a.crew, 1, {}, std::max(a.priority, b.priority)};
  for (const auto& [pod_set, pods] : b.crew) both.crew[pod_set] += pods;
  both.where = fitting(rules, both.crew, a.where & b.where);
  return both;
}

bool lacks_support(const HostAffinity& rule, const Lot& lot) {
  return !rule.together && has_any(lot.crew, rule.carriers) && !has_any(lot.crew, rule.supporters) &&
         !rule.served.includes(lot.where);
}

}  // namespace poolwright
