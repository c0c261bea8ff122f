// Works as a scheduler would, but on domains instead of nodes: lots take turns to add units wherever every
// rule still holds, and a gang tries each domain as a whole.
#include "plan/arrange.hpp"

#include <algorithm>
#include <tuple>
#include <utility>

namespace poolwright {
namespace {

/// Options that a lot's rules cannot tell apart.
struct Cell {
  BitSet where;
  std::size_t cheapest = 0;
  std::int64_t guided = 0;  ///< The guide's pods here.
  std::int64_t taken = 0;
};

struct Entrant {
  const Lot* lot = nullptr;
  std::vector<Cell> cells;  ///< The best first.
  std::int64_t left = 0;
  std::int64_t tail = INT64_MAX;  ///< Until so few are left, a spread gives it little choice.
};

class Arranger {
 public:
  Arranger(const Rules& rules, std::span<const Filled> guide, Monitor& monitor)
      : rules_(rules), monitor_(monitor), tally_(rules), guided_(rules.pod_sets.size()) {
    for (const Filled& node : guide) {
      for (const auto& [pod_set, pods] : node.pods) guided_[pod_set][node.option] += pods * node.count;
    }
  }

  std::vector<Portion> run(std::span<const Lot> lots) {
    std::vector<Entrant> entrants;
    entrants.reserve(lots.size());
    std::map<std::size_t, Team> gangs;
    std::map<std::int64_t, Level, std::greater<>> levels;
    for (const Lot& lot : lots) {
      Entrant& entrant = entrants.emplace_back(enter(lot));
      const auto in_gang = std::ranges::find_if(
          lot.crew, [&](const auto& member) { return rules_.pod_sets[member.first].gang.has_value(); });
      if (in_gang != lot.crew.end()) {
        gangs[rules_.pod_sets[in_gang->first].gang.value()].push_back(&entrant);
      } else {
        levels[lot.priority].singles.push_back(&entrant);
      }
    }
    for (const auto& [gang, team] : gangs) {
      const auto priority = [](const Entrant* one) { return one->lot->priority; };
      levels[priority(std::ranges::max(team, {}, priority))].gangs.emplace_back(gang, team);
    }
    Level waiting;  // What is blocked may be freed by pods of a lower priority.
    for (auto& [priority, level] : levels) {
      std::ranges::stable_sort(level.singles, {}, [](const Entrant* one) { return one->cells.size(); });
      waiting.singles.insert(waiting.singles.end(), level.singles.begin(), level.singles.end());
      waiting.gangs.insert(waiting.gangs.end(), level.gangs.begin(), level.gangs.end());
      place(waiting);
    }

    std::vector<Portion> portions;
    for (std::size_t k = 0; k < entrants.size(); ++k) {
      for (Cell& cell : entrants[k].cells) {
        if (cell.taken > 0) portions.push_back({k, cell.taken, std::move(cell.where)});
      }
    }
    return portions;
  }

 private:
  using Team = std::vector<Entrant*>;
  struct Level {
    Team singles;
    std::vector<std::pair<std::size_t, Team>> gangs;
  };

  [[nodiscard]] Entrant enter(const Lot& lot) const {
    monitor_.poll();
    const auto price = [&](std::size_t option) { return rules_.options[option].price; };
    const auto& [lead, pods] = *lot.crew.begin();
    Entrant entrant{&lot, {}, lot.count};
    for (BitSet& where : cells_of(rules_, lot.crew, lot.where)) {
      Cell cell{.cheapest = std::ranges::min(where.members(), {}, price)};
      for (const auto& [option, count] : guided_[lead]) cell.guided += where.contains(option) ? count : 0;
      cell.guided /= pods;
      cell.where = std::move(where);
      entrant.cells.push_back(std::move(cell));
    }
    // Where the guide is silent, a cell that can grow comes before one with only existing nodes.
    std::ranges::stable_sort(entrant.cells, {}, [&](const Cell& cell) {
      return std::tuple(-cell.guided, rules_.options.existing().includes(cell.where), price(cell.cheapest));
    });
    for (const RuleRole& role : rules_.pod_sets[lead].domain_rules) {
      const DomainRule& rule = rules_.domain_rules[role.rule];
      if (rule.kind == DomainRule::Kind::spread)
        entrant.tail = std::min(entrant.tail, rule.max_skew * std::ssize(entrant.cells));
    }
    return entrant;
  }

  void place(Level& level) {
    for (bool progress = true; progress;) {
      progress =
          std::erase_if(level.gangs, [&](const auto& one) { return place(one.first, one.second); }) > 0;
      progress = take_turns(level.singles) > 0 || progress;
      std::erase_if(level.singles, [](const Entrant* one) { return one->left == 0; });
    }
  }

  bool add(Entrant& entrant, Cell& cell) {
    if (entrant.left == 0 || !tally_.try_add(entrant.lot->crew, cell.cheapest)) return false;
    ++cell.taken;
    --entrant.left;
    return true;
  }

  /// A lot that is spread adds to each of its cells in one turn, so that every zone gets the same mix to
  /// pack.
  bool take_turn(Entrant& entrant) {
    if (entrant.left > entrant.tail)
      return std::ranges::count_if(entrant.cells, [&](Cell& cell) { return add(entrant, cell); }) > 0;
    for (const bool guided : {true, false}) {
      for (Cell& cell : entrant.cells) {
        if ((cell.taken < cell.guided) == guided && add(entrant, cell)) return true;
      }
    }
    return false;
  }

  /// Until none can add a unit. Returns how many turns added any.
  std::int64_t take_turns(const Team& team) {
    std::int64_t added = 0;
    for (Team turn = team; !turn.empty();) {
      monitor_.poll();
      const std::int64_t before = added;
      for (Entrant* entrant : turn) added += take_turn(*entrant) ? 1 : 0;
      std::erase_if(turn, [&](const Entrant* one) { return one->left == 0 || added == before; });
    }
    return added;
  }

  void withdraw(const Team& team) {
    for (Entrant* entrant : team) {
      for (Cell& cell : entrant->cells)
        tally_.add(entrant->lot->crew, cell.cheapest, -std::exchange(cell.taken, 0));
      entrant->left = entrant->lot->count;
    }
  }

  /// The gang's first unit settles its domains, so each cell of its chief lot is tried as the start.
  bool place(std::size_t gang, const Team& team) {
    Entrant& chief = *std::ranges::max(
        team, {}, [](const Entrant* one) { return std::pair(one->cells.size(), one->lot->count); });
    const auto start_in = [&](Cell& cell) {
      add(chief, cell);
      take_turns(team);
      PodCounts placed;
      for (const Entrant* entrant : team) {
        for (const auto& [pod_set, each] : entrant->lot->crew)
          placed[pod_set] += each * (entrant->lot->count - entrant->left);
      }
      const GangRule& rule = rules_.gangs[gang];
      std::int64_t pods = 0;
      for (const std::size_t pod_set : rule.members) pods += placed[pod_set];
      return rule.met_by([&](std::size_t pod_set) { return placed[pod_set]; }) ? pods : 0;
    };
    Cell* best = nullptr;
    std::int64_t most = 0;
    for (Cell& cell : chief.cells) {
      const std::int64_t placed = start_in(cell);
      const bool all = std::ranges::all_of(team, [](const Entrant* one) { return one->left == 0; });
      if (all && placed > most) return true;
      withdraw(team);
      if (placed <= most) continue;
      best = &cell;
      most = placed;
    }
    return best != nullptr && start_in(*best) > 0;
  }

  const Rules& rules_;
  Monitor& monitor_;
  Tally tally_;
  std::vector<std::map<std::size_t, std::int64_t>> guided_;  ///< Pods, by pod set and option.
};

}  // namespace

std::vector<Portion> arrange(const Rules& rules, std::span<const Lot> lots, std::span<const Filled> guide,
                             Monitor& monitor) {
  return Arranger(rules, guide, monitor).run(lots);
}

}  // namespace poolwright
