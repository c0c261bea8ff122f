// What the rules imply within a case. Bounds rest on every step here losing no plan. Each rule is also
// decided here once all of its lots must be placed and have their domains, so that splitting comes to an end.
#include <algorithm>
#include <numeric>

#include "problem/case.hpp"

namespace poolwright {
namespace {

/// A lot, and the part that one unit of it has in a rule.
struct Member {
  std::size_t lot = 0;
  Presence unit;
  std::size_t pod_set = 0;  ///< In a gang, a lot is a member once for each of its pod sets.
};
using Members = std::vector<Member>;

/// The least number from 0 to `most` for which `holds`, which stays true above it; else `most`.
std::int64_t least_where(std::int64_t most, const auto& holds) {
  std::int64_t least = 0;
  while (least < most) {
    const std::int64_t middle = std::midpoint(least, most);
    if (holds(middle)) {
      most = middle;
    } else {
      least = middle + 1;
    }
  }
  return least;
}

class Settler {
 public:
  Settler(const Rules& rules, Case& narrowed) : rules_(rules), case_(narrowed) {}

  void run() {
    do {
      changed_ = false;
      tidy();
      if (case_.left_out.impossible()) return;
      sweep();
    } while (changed_);
  }

 private:
  /// The pods of a domain rule that are sure to be in each domain, and the lots that may add to them.
  struct Standing {
    std::vector<Presence> sure;
    Members open;
  };

  /// Drops the lots that are empty or have nowhere to go, and merges those that are alike.
  void tidy() {
    std::vector<Lot> kept;
    std::map<std::tuple<PodCounts, std::int64_t, BitSet>, std::size_t> known;
    for (std::size_t k = 0; k < case_.lots.size(); ++k) {
      Lot& lot = case_.lots[k];
      if (lot.where.empty()) case_.leave_out(k, lot.count);
      if (lot.count == 0) continue;
      const auto [entry, fresh] = known.try_emplace({lot.crew, lot.priority, lot.where}, kept.size());
      if (fresh) {
        kept.push_back(std::move(lot));
      } else {
        kept[entry->second].count += lot.count;
      }
    }
    case_.lots = std::move(kept);
  }

  /// A rule is passed over if one of its lots has changed, as it may then have more than were listed.
  void sweep() {
    std::vector<Members> of_gang(rules_.gangs.size());
    std::vector<Members> of_rule(rules_.domain_rules.size());
    std::vector<Members> of_affinity(rules_.host_affinities.size());
    for (std::size_t k = 0; k < case_.lots.size(); ++k) {
      const PodCounts& crew = case_.lots[k].crew;
      for (const auto& [rule, unit] : presence_of(rules_, crew, &PodSet::domain_rules))
        of_rule[rule].push_back({k, unit});
      for (const auto& [c, pods] : crew) {
        const PodSet& pod_set = rules_.pod_sets[c];
        if (pod_set.gang) of_gang[*pod_set.gang].push_back({k, {.carriers = pods}, c});
        if (!pod_set.host_affinity) continue;
        Members& members = of_affinity[*pod_set.host_affinity];
        if (members.empty() || members.back().lot != k) members.push_back({k});
      }
    }
    touched_.assign(case_.lots.size(), false);
    const auto apply = [this](const auto& list, const std::vector<Members>& members) {
      for (std::size_t k = 0; k < list.size(); ++k) {
        const auto stale = [this](const Member& member) { return touched_[member.lot]; };
        if (!members[k].empty() && std::ranges::none_of(members[k], stale)) narrow(list[k], members[k]);
      }
    };
    apply(rules_.gangs, of_gang);
    apply(rules_.domain_rules, of_rule);
    apply(rules_.host_affinities, of_affinity);
  }

  Lot& edit(std::size_t lot) {
    changed_ = true;
    touched_[lot] = true;
    return case_.lots[lot];
  }
  [[nodiscard]] const Lot& lot_of(const Member& member) const { return case_.lots[member.lot]; }

  void keep_out(const Member& member, const BitSet& options) {
    if (lot_of(member).where.intersects(options)) edit(member.lot).where -= options;
  }

  void keep_at_most(const Member& member, std::int64_t most) {
    if (lot_of(member).count > most) case_.leave_out(member.lot, edit(member.lot).count - most);
  }

  void refute() {
    case_.left_out.leave_out(must_place, 1);
    changed_ = true;
  }

  void narrow(const GangRule& gang, const Members& members) {
    const bool placed =
        std::ranges::any_of(members, [&](const Member& one) { return !lot_of(one).optional(); });
    const auto require = [&](const std::vector<std::size_t>& pod_sets, std::int64_t least) {
      const auto among = [&](const Member& one) { return std::ranges::binary_search(pod_sets, one.pod_set); };
      std::int64_t possible = 0;
      for (const Member& member : members)
        possible += among(member) ? member.unit.carriers * lot_of(member).count : 0;
      for (const Member& member : members) {
        if (possible < least) keep_at_most(member, 0);
        if (placed && possible == least && among(member) && lot_of(member).optional())
          edit(member.lot).priority = must_place;
      }
    };
    require(gang.members, gang.least);
    for (const auto& [pod_sets, least] : gang.floors) require(pod_sets, least);
  }

  void narrow(const HostAffinity& rule, const Members& members) {
    if (!rule.together) return;
    std::optional<Lot> all;
    std::int64_t units = 0;
    for (const Member& member : members) units += lot_of(member).optional() ? 0 : lot_of(member).count;
    for (const Member& member : members) {
      if (units < 2 || lot_of(member).optional()) continue;
      Lot whole = lot_of(member);
      for (auto& [pod_set, pods] : whole.crew) pods *= whole.count;
      whole.count = 1;
      whole.where = fitting(rules_, whole.crew, whole.where);
      all = all ? joined(rules_, *all, whole) : whole;
      edit(member.lot).count = 0;
    }
    if (all) case_.lots.push_back(std::move(*all));
  }

  void narrow(const DomainRule& rule, const Members& members) {
    const Domains& domains = *rule.domains;
    Standing standing;
    for (const std::int64_t running : rule.running) standing.sure.push_back({.counted = running});
    for (const Member& member : members) {
      const Lot& lot = lot_of(member);
      if (!lot.where.intersects(domains.all)) continue;
      if (const std::size_t domain = domains.holding(lot.where); domain != no_domain && !lot.optional()) {
        standing.sure[domain].add(member.unit, lot.count);
      } else {
        standing.open.push_back(member);
      }
    }
    if (standing.sure.empty()) return;
    switch (rule.kind) {
      case DomainRule::Kind::spread:
        spread(rule, standing);
        break;
      case DomainRule::Kind::apart:
        apart(domains, standing);
        break;
      case DomainRule::Kind::near:
        near(domains, standing, members);
        break;
      case DomainRule::Kind::together:
        together(domains, members);
        break;
    }
  }

  void together(const Domains& domains, const Members& members) {
    BitSet allowed = domains.all;
    for (const Member& member : members) {
      if (!lot_of(member).optional()) allowed &= domains.spanned_by(lot_of(member).where);
    }
    for (const Member& member : members) keep_out(member, domains.all - allowed);
  }

  void near(const Domains& domains, const Standing& standing, const Members& members) {
    for (std::size_t d = 0; d < domains.options.size(); ++d) {
      const auto supports = [&](const Member& member) {
        return member.unit.counted > 0 && lot_of(member).where.intersects(domains.options[d]);
      };
      if (standing.sure[d].counted > 0 || std::ranges::any_of(standing.open, supports)) continue;
      for (const Member& member : members) {
        if (member.unit.carriers > 0) keep_out(member, domains.options[d]);
      }
    }
  }

  void apart(const Domains& domains, const Standing& standing) {
    if (std::ranges::any_of(standing.sure, &Presence::meets)) {
      refute();
      return;
    }
    for (const Member& member : standing.open) {
      std::int64_t reached = 0;
      for (std::size_t d = 0; d < domains.options.size(); ++d) {
        Presence with = standing.sure[d];
        with.add(member.unit, 1);
        if (with.meets()) keep_out(member, domains.options[d]);
        reached += lot_of(member).where.intersects(domains.options[d]) ? 1 : 0;
      }
      const bool repels_itself = member.unit.carriers > 0 && member.unit.counted > 0;
      if (repels_itself && domains.all.includes(lot_of(member).where)) keep_at_most(member, reached);
    }
  }

  /// The most that the emptiest domain can come to hold.
  [[nodiscard]] std::int64_t highest_floor(const DomainRule& rule, const Standing& standing) const {
    if (rule.too_few_domains) return 0;
    std::int64_t free = 0;
    for (const Member& member : standing.open) free += member.unit.counted * lot_of(member).count;
    std::int64_t floor = INT64_MAX;
    for (std::size_t d = 0; d < standing.sure.size(); ++d) {
      std::int64_t most = standing.sure[d].counted;
      for (const Member& member : standing.open) {
        if (lot_of(member).where.intersects(rule.domains->options[d]))
          most += member.unit.counted * lot_of(member).count;
      }
      floor = std::min(floor, most);
    }
    return least_where(floor, [&](std::int64_t level) {
      std::int64_t needed = 0;
      for (const Presence& here : standing.sure)
        needed += std::max<std::int64_t>(level + 1 - here.counted, 0);
      return needed > free;
    });
  }

  void spread(const DomainRule& rule, const Standing& standing) {
    const std::vector<BitSet>& domains = rule.domains->options;
    const std::int64_t floor = highest_floor(rule, standing);
    for (std::size_t d = 0; d < domains.size(); ++d) {
      const auto too_many = [&](const Presence& more) {
        const Presence& sure = standing.sure[d];
        return sure.carriers + more.carriers > 0 && sure.counted + more.counted - floor > rule.max_skew;
      };
      if (too_many({})) {
        refute();
        return;
      }
      for (const Member& member : standing.open) {
        if (too_many(member.unit)) keep_out(member, domains[d]);
      }
    }
    if (standing.open.size() == 1 && standing.open[0].unit == Presence{1, 1, 1} &&
        !touched_[standing.open[0].lot])
      share_out(rule, standing, floor);
  }

  /// The last open lot has only so much room, and to find that room it must fill the emptier domains.
  void share_out(const DomainRule& rule, const Standing& standing, std::int64_t floor) {
    const Member& member = standing.open[0];
    const std::vector<BitSet>& domains = rule.domains->options;
    const auto room_at = [&](std::int64_t level) {
      std::int64_t room = 0;
      for (std::size_t d = 0; d < domains.size(); ++d) {
        if (lot_of(member).where.intersects(domains[d]))
          room += std::max<std::int64_t>(level + rule.max_skew - standing.sure[d].counted, 0);
      }
      return room;
    };
    keep_at_most(member, room_at(floor));
    if (lot_of(member).optional() || touched_[member.lot]) return;
    const std::int64_t count = lot_of(member).count;
    const std::int64_t level = least_where(floor, [&](std::int64_t one) { return room_at(one) >= count; });
    for (std::size_t d = 0; d < domains.size(); ++d) {
      if (level <= standing.sure[d].counted) continue;
      edit(member.lot);
      case_.pin(member.lot, level - standing.sure[d].counted, domains[d]);
    }
  }

  const Rules& rules_;
  Case& case_;
  std::vector<bool> touched_;  ///< By lot, in this sweep.
  bool changed_ = false;
};

}  // namespace

void settle(const Rules& rules, Case& narrowed) { Settler(rules, narrowed).run(); }

}  // namespace poolwright
