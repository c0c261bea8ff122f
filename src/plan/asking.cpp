#include "plan/asking.hpp"

#include <algorithm>
#include <set>
#include <tuple>

#include "model/names.hpp"
#include "model/quantity.hpp"

namespace poolwright {

/// A rough measure of what pods take from a limit: devices, or else CPU. Each is a budget of its own.
struct Asking::Weight {
  std::int64_t devices = 0;
  std::int64_t cpu = 0;

  void add(const PodSet& pod_set, std::int64_t pods) {
    std::int64_t each = 0;
    for (const auto& [name, amount] : pod_set.workload->pod.requests) each += is_extended(name) ? amount : 0;
    devices = saturate(devices + Wide{each} * pods);
    if (each == 0)
      cpu = saturate(cpu + Wide{amount_of(pod_set.workload->pod.requests, resource::cpu)} * pods);
  }
  [[nodiscard]] bool within(const Weight& budget) const {
    return devices > 0 ? devices <= budget.devices : cpu <= budget.cpu;
  }
  void take(const Weight& other) {
    devices -= other.devices;
    cpu -= other.cpu;
  }
};

Asking::Asking(const Rules& rules) : rules_(rules) {
  for (const PodSet& pod_set : rules.pod_sets)
    wishes_.push_back({.most = pod_set.count, .where = pod_set.fits});
  for (const GangRule& gang : rules.gangs) {
    for (const GangRule::Floor& floor : gang.floors) {
      std::int64_t left = floor.least;
      for (const std::size_t c : floor.pod_sets) {
        wishes_[c].needed = std::min(left, wishes_[c].most);
        left -= wishes_[c].needed;
      }
    }
  }
}

std::vector<Lot> Asking::lots(const std::vector<Lot>& all) const {
  std::vector<Wish> left = wishes_;
  std::vector<Lot> asked;
  for (const Lot& lot : all) {
    if (!lot.optional()) {
      asked.push_back(lot);
      continue;
    }
    Wish& wish = left[lot.crew.begin()->first];
    const std::int64_t count = std::min(lot.count, wish.most);
    const std::int64_t needed = std::min(count, wish.needed);
    wish.most -= count;
    wish.needed -= needed;
    const std::int64_t priority = 2 * (lot.priority * favours + wish.favour);
    asked.push_back({lot.crew, needed, lot.where & wish.where, priority + 1});
    asked.push_back({lot.crew, count - needed, lot.where & wish.where, priority});
  }
  std::erase_if(asked, [](const Lot& lot) { return lot.count == 0 || lot.where.empty(); });
  return asked;
}

void Asking::keep(std::span<const Filled> nodes) {
  for (const Filled& node : nodes) {
    for (const auto& [c, pods] : node.pods) {
      const PodSet& pod_set = rules_.pod_sets[c];
      if (pod_set.gang) decide(rules_.gangs[*pod_set.gang], true);
      for (const RuleRole& role : pod_set.domain_rules) {
        const DomainRule& rule = rules_.domain_rules[role.rule];
        if (rule.of_gang) wishes_[c].where &= rule.domains->options[rule.domains->of_option[node.option]];
      }
    }
  }
}

/// What is left to a lot's pods without the options that failed it. A limit is on all of a pool's zones.
BitSet Asking::elsewhere(const Lot& lot) const {
  const NodeOptions& options = rules_.options;
  BitSet where = wishes_[lot.crew.begin()->first].where - lot.where;
  for (std::size_t pool = 0; pool < options.pools().size(); ++pool) {
    if (lot.where.intersects(options.of_pool(pool))) where -= options.of_pool(pool);
  }
  return where;
}

// If all that fell short moved at once, they would fall short together elsewhere. So only enough move to
// leave room for the others.
bool Asking::steer(std::span<const Lot> lots, std::span<const std::int64_t> units) {
  const auto chooses = [&](const RuleRole& role) {
    return role.carries && rules_.domain_rules[role.rule].kind != DomainRule::Kind::spread;
  };
  std::vector<std::size_t> movable;
  std::map<std::size_t, std::int64_t> missing;  // By the first option of where they were held.
  for (std::size_t k = 0; k < lots.size(); ++k) {
    const PodSet& pod_set = rules_.pod_sets[lots[k].crew.begin()->first];
    if (units[k] == lots[k].count || std::ranges::none_of(pod_set.domain_rules, chooses) ||
        elsewhere(lots[k]).empty())
      continue;
    movable.push_back(k);
    missing[lots[k].where.first()] += lots[k].count - units[k];
  }
  std::ranges::stable_sort(movable, {}, [&](std::size_t k) { return units[k] - lots[k].count; });
  for (Wish& wish : wishes_) wish.steered = false;
  std::set<std::size_t> moved;  // Gangs, which one role takes along whole.
  for (const std::size_t k : movable) {
    const std::size_t c = lots[k].crew.begin()->first;
    const std::optional<std::size_t> gang = rules_.pod_sets[c].gang;
    std::int64_t& wanted = missing[lots[k].where.first()];
    BitSet where = elsewhere(lots[k]);
    wishes_[c].steered = true;
    if (wanted <= 0 || where.empty() || (gang && !moved.insert(*gang).second)) continue;
    wishes_[c].where = std::move(where);
    wanted -= gang ? rules_.pods_in(rules_.gangs[*gang].members) : lots[k].count;
  }
  return !movable.empty();
}

void Asking::revise(std::span<const std::int64_t> offered, std::span<const std::int64_t> placed,
                    bool closing) {
  Weight spare;  // Of pods that could make way for a gang.
  for (std::size_t c = 0; c < placed.size(); ++c) {
    const PodSet& pod_set = rules_.pod_sets[c];
    if (pod_set.gang) continue;
    spare.add(pod_set, placed[c]);
    if (pod_set.domain_rules.empty() || wishes_[c].steered || (placed[c] == 0 && !closing)) continue;
    if (placed[c] < offered[c]) wishes_[c].most = placed[c];
    wishes_[c].favour = tied;
  }
  revise_gangs(placed, spare, closing);
}

void Asking::decide(const GangRule& gang, bool wanted) {
  for (const std::size_t pod_set : gang.members) {
    wishes_[pod_set].favour = wanted ? whole_gang : none;
    if (!wanted) wishes_[pod_set].most = 0;
  }
}

void Asking::revise_gangs(std::span<const std::int64_t> placed, Weight spare, bool closing) {
  struct Candidate {
    const GangRule* gang;
    double filled;
    Weight weight;
  };
  Weight freed;
  std::vector<Candidate> candidates;
  for (const GangRule& gang : rules_.gangs) {
    if (std::ranges::any_of(gang.members, [&](std::size_t c) { return wishes_[c].steered; })) continue;
    std::int64_t pods = 0;
    std::int64_t asked = 0;
    Weight weight;
    for (const std::size_t c : gang.members) {
      pods += placed[c];
      asked += wishes_[c].most;
      weight.add(rules_.pod_sets[c], gang.floors.empty() ? wishes_[c].most : wishes_[c].needed);
    }
    if (gang.met_by([&](std::size_t c) { return placed[c]; })) {
      if (pods > 0 && pods == asked) decide(gang, true);
      continue;
    }
    for (const std::size_t c : gang.members) {
      freed.add(rules_.pod_sets[c], placed[c]);
      spare.add(rules_.pod_sets[c], placed[c]);
    }
    if (wishes_[gang.members.front()].favour == whole_gang) {
      decide(gang, false);
    } else if (asked > 0) {
      candidates.push_back({&gang, static_cast<double>(pods) / static_cast<double>(asked), weight});
    }
  }
  std::ranges::stable_sort(candidates, std::greater<>{}, [&](const Candidate& one) {
    return std::tuple(rules_.pod_sets[one.gang->members.front()].workload->pod.priority, one.filled,
                      one.weight.devices, one.weight.cpu);
  });
  for (const auto& [gang, filled, weight] : candidates) {
    const bool wanted = weight.within(filled > 0 ? spare : freed);
    if (wanted || filled > 0 || closing) decide(*gang, wanted);
    if (!wanted) continue;
    spare.take(weight);
    freed.take(weight);
  }
}

}  // namespace poolwright
