#include "schedule/placement.hpp"

#include <algorithm>

#include "support/strings.hpp"

namespace poolwright {
namespace {

Presence presence_in(const RuleRole& role) {
  return {role.carries ? 1 : 0, role.counted ? 1 : 0, role.carries && role.counted ? 1 : 0};
}

using Found = std::map<std::pair<Breach::Kind, std::size_t>, std::size_t>;

void find_on_hosts(const Rules& rules, std::span<const Filled> nodes, Found& found) {
  std::vector<std::int64_t> hosts(rules.host_affinities.size());
  for (const Filled& node : nodes) {
    const auto presence = presence_of(rules, node.pods, &PodSet::host_rules);
    std::map<std::size_t, std::size_t> affinities;
    for (const auto& [c, pods] : node.pods) {
      const PodSet& pod_set = rules.pod_sets[c];
      if (pod_set.host_affinity) affinities[*pod_set.host_affinity] = c;
      for (const RuleRole& role : pod_set.host_rules) {
        if (role.carries && presence.at(role.rule).counted > rules.host_rules[role.rule].room_on(node.option))
          found.try_emplace({Breach::Kind::host_rule, role.rule}, c);
      }
    }
    for (const auto& [index, pod_set] : affinities) {
      const HostAffinity& rule = rules.host_affinities[index];
      hosts[index] += node.count;
      if (rule.together ? hosts[index] > 1
                        : !rule.served.contains(node.option) && !has_any(node.pods, rule.supporters)) {
        found.try_emplace({Breach::Kind::host_affinity, index}, pod_set);
      }
    }
  }
}

}  // namespace

void Presence::add(const Presence& other, std::int64_t times) {
  carriers += other.carriers * times;
  counted += other.counted * times;
  both += other.both * times;
}

std::map<std::size_t, Presence> presence_of(const Rules& rules, const PodCounts& crew,
                                            std::vector<RuleRole> PodSet::* list) {
  std::map<std::size_t, Presence> found;
  for (const auto& [pod_set, pods] : crew) {
    for (const RuleRole& role : rules.pod_sets[pod_set].*list) found[role.rule].add(presence_in(role), pods);
  }
  return found;
}

BitSet fitting(const Rules& rules, const PodCounts& crew, BitSet among) {
  if (crew.size() > 1 || crew.begin()->second > 1) {
    Amounts request(rules.options.resources().size());
    for (const auto& [pod_set, pods] : crew) {
      for (std::size_t r = 0; r < request.size(); ++r)
        request[r] = saturate(request[r] + Wide{rules.pod_sets[pod_set].request[r]} * pods);
    }
    among &= rules.options.room().covering(request);
  }
  for (const auto& [index, presence] : presence_of(rules, crew, &PodSet::host_rules)) {
    const HostRule& rule = rules.host_rules[index];
    if (presence.carriers == 0) continue;
    if (presence.counted > rule.most) return BitSet(rules.options.size());
    for (const auto& [option, pods] : rule.running) {
      if (presence.counted > rule.most - pods) among.erase(option);
    }
  }
  return among;
}

bool keeps_host_rules(const Rules& rules, const PodCounts& crew, std::size_t option) {
  return std::ranges::all_of(presence_of(rules, crew, &PodSet::host_rules), [&](const auto& entry) {
    const auto& [rule, presence] = entry;
    return presence.carriers == 0 || presence.counted <= rules.host_rules[rule].room_on(option);
  });
}

bool has_any(const PodCounts& crew, std::span<const std::size_t> pod_sets) {
  return std::ranges::any_of(
      crew, [&](const auto& one) { return std::ranges::binary_search(pod_sets, one.first); });
}

std::vector<BitSet> cells_of(const Rules& rules, const PodCounts& crew, const BitSet& where, Gangs gangs) {
  std::vector<BitSet> cells = {where};
  for (const auto& [rule, presence] : presence_of(rules, crew, &PodSet::domain_rules)) {
    if (rules.domain_rules[rule].of_gang && gangs == Gangs::ignore) continue;
    const Domains& domains = *rules.domain_rules[rule].domains;
    std::vector<BitSet> finer;
    for (const BitSet& cell : cells) {
      for (const BitSet& domain : domains.options) {
        if (cell.intersects(domain)) finer.push_back(cell & domain);
      }
      if (!domains.all.includes(cell)) finer.push_back(cell - domains.all);
    }
    cells = std::move(finer);
  }
  return cells;
}

Tally::Tally(const Rules& rules, Gangs gangs) : rules_(rules), gangs_(gangs) {
  for (const DomainRule& rule : rules.domain_rules) {
    auto& counts = counts_.emplace_back();
    for (const std::int64_t running : rule.running) counts.push_back({.counted = running});
  }
}

void Tally::add(const PodCounts& crew, std::size_t option, std::int64_t count) {
  for (const auto& [pod_set, pods] : crew) {
    for (const RuleRole& role : rules_.pod_sets[pod_set].domain_rules) {
      const std::size_t domain = rules_.domain_rules[role.rule].domains->of_option[option];
      if (domain != no_domain) counts_[role.rule][domain].add(presence_in(role), pods * count);
    }
  }
}

bool Tally::try_add(const PodCounts& crew, std::size_t option) {
  add(crew, option, 1);
  for (const auto& [pod_set, pods] : crew) {
    for (const RuleRole& role : rules_.pod_sets[pod_set].domain_rules) {
      if (holds(role.rule)) continue;
      add(crew, option, -1);
      return false;
    }
  }
  return true;
}

bool Tally::admits(std::size_t pod_set, std::size_t option) const {
  return std::ranges::all_of(rules_.pod_sets[pod_set].domain_rules, [&](const RuleRole& role) {
    const DomainRule& rule = rules_.domain_rules[role.rule];
    const std::size_t domain = rule.domains->of_option[option];
    if (domain == no_domain || (rule.of_gang && gangs_ == Gangs::ignore)) return true;
    const std::vector<Presence>& counts = counts_[role.rule];
    const Presence& here = counts[domain];
    if (rule.kind == DomainRule::Kind::apart)
      return (!role.carries || here.counted <= 0) && (!role.counted || here.carriers <= 0);
    if (!role.carries) return true;
    if (rule.kind == DomainRule::Kind::near) return here.counted > 0;
    if (rule.kind == DomainRule::Kind::together)
      return here.carriers > 0 || std::ranges::max(counts, {}, &Presence::carriers).carriers == 0;
    const std::int64_t least =
        rule.too_few_domains ? 0 : std::ranges::min(counts, {}, &Presence::counted).counted;
    return here.counted + (role.counted ? 1 : 0) - least <= rule.max_skew;
  });
}

bool Tally::holds(std::size_t rule) const {
  const DomainRule& stated = rules_.domain_rules[rule];
  const std::vector<Presence>& counts = counts_[rule];
  if (counts.empty() || (stated.of_gang && gangs_ == Gangs::ignore)) return true;
  switch (stated.kind) {
    case DomainRule::Kind::spread: {
      const std::int64_t least =
          stated.too_few_domains ? 0 : std::ranges::min(counts, {}, &Presence::counted).counted;
      return std::ranges::none_of(counts, [&](const Presence& here) {
        return here.carriers > 0 && here.counted - least > stated.max_skew;
      });
    }
    case DomainRule::Kind::apart:
      return std::ranges::none_of(counts, &Presence::meets);
    case DomainRule::Kind::near:
      return std::ranges::none_of(
          counts, [](const Presence& here) { return here.carriers > 0 && here.counted == 0; });
    case DomainRule::Kind::together:
      break;
  }
  return std::ranges::count_if(counts, [](const Presence& here) { return here.carriers > 0; }) <= 1;
}

std::int64_t Tally::spread_count(std::size_t pod_set, std::size_t option) const {
  std::int64_t pods = 0;
  for (const RuleRole& role : rules_.pod_sets[pod_set].domain_rules) {
    const DomainRule& rule = rules_.domain_rules[role.rule];
    if (role.carries && rule.kind == DomainRule::Kind::spread)
      pods += counts_[role.rule][rule.domains->of_option[option]].counted;
  }
  return pods;
}

std::string Tally::describe(std::size_t rule) const {
  const DomainRule& stated = rules_.domain_rules[rule];
  std::vector<std::string> domains;
  for (const Presence& here : counts_[rule]) {
    std::int64_t pods = stated.kind == DomainRule::Kind::together ? here.carriers : here.counted;
    if (stated.kind == DomainRule::Kind::apart) pods += here.carriers - here.both;
    domains.push_back(cat(stated.domains->names[domains.size()], " has ", pods));
  }
  return join(domains, 6) + (stated.too_few_domains ? ", and there are fewer than minDomains" : "");
}

Wide use_of(const NodeOptions& options, const Limit& limit, std::span<const Filled> nodes) {
  Wide used = 0;
  for (const Filled& node : nodes) used += Wide{options.use(limit, node.option)} * node.count;
  return used;
}

std::vector<std::int64_t> pods_placed(const Rules& rules, std::span<const Filled> nodes) {
  std::vector<std::int64_t> placed(rules.pod_sets.size());
  for (const Filled& node : nodes) {
    for (const auto& [pod_set, pods] : node.pods) placed[pod_set] += pods * node.count;
  }
  return placed;
}

std::vector<Breach> breaches(const Rules& rules, std::span<const Filled> nodes) {
  Found found;
  const std::vector<std::int64_t> placed = pods_placed(rules, nodes);
  for (std::size_t g = 0; g < rules.gangs.size(); ++g) {
    const GangRule& gang = rules.gangs[g];
    const auto pods_of = [&](std::size_t pod_set) { return placed[pod_set]; };
    const std::size_t largest = std::ranges::max(gang.members, {}, pods_of);
    if (placed[largest] > 0 && !gang.met_by(pods_of)) found[{Breach::Kind::gang, g}] = largest;
  }
  Tally tally(rules);
  for (const Filled& node : nodes) tally.add(node.pods, node.option, node.count);
  for (std::size_t c = 0; c < placed.size(); ++c) {
    for (const RuleRole& role : rules.pod_sets[c].domain_rules) {
      if (role.carries && placed[c] > 0 && !tally.holds(role.rule))
        found.try_emplace({Breach::Kind::domain_rule, role.rule}, c);
    }
  }
  find_on_hosts(rules, nodes, found);

  std::vector<Breach> listed;
  listed.reserve(found.size());
  for (const auto& [key, pod_set] : found) listed.push_back({key.first, key.second, pod_set});
  return listed;
}

}  // namespace poolwright
