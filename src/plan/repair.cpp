// Bundles and arranges the pods so that the rules hold if all are placed, and packs them again. If limits
// then leave some out, the rules may break anew. So the pods that are of no use in part are taken off, which
// gives an answer, and the next round asks for other domains or fewer pods.
#include "plan/repair.hpp"

#include <algorithm>
#include <utility>

#include "plan/arrange.hpp"
#include "plan/asking.hpp"
#include "plan/bundle.hpp"

namespace poolwright {
namespace {

constexpr int most_rounds = 12;
/// After this many, pods that no round has placed are given up too, as they could only come back in part.
constexpr int open_rounds = 3;
/// Rounds that leave pods out are many, and settle only which pods those are.
constexpr double effort_when_short = 0.1;

std::vector<std::int64_t> pods_in(const Rules& rules, std::span<const Lot> lots) {
  std::vector<std::int64_t> pods(rules.pod_sets.size());
  for (const Lot& lot : lots) {
    for (const auto& [pod_set, each] : lot.crew) pods[pod_set] += each * lot.count;
  }
  return pods;
}

/// Takes off the units that break a rule now that others are missing.
void keep_to_rules(const Rules& rules, std::vector<Lot> lots, Outcome& outcome, Monitor& monitor) {
  std::vector<std::int64_t> units = outcome.units_placed();
  for (std::size_t k = 0; k < lots.size(); ++k) lots[k].count = std::exchange(units[k], 0);
  for (const Portion& portion : arrange(rules, lots, {}, monitor)) units[portion.lot] += portion.count;
  outcome.trim(units);
}

std::vector<Lot> arranged(const Rules& rules, const std::vector<Lot>& asked, std::span<const Filled> guide,
                          Monitor& monitor) {
  std::vector<Lot> lots;
  for (Portion& portion : arrange(rules, asked, guide, monitor)) {
    const Lot& whole = asked[portion.lot];
    lots.push_back({whole.crew, portion.count, std::move(portion.where), whole.priority});
  }
  return lots;
}

void run_rounds(Packer& packer, const Case& start, Asking asking, std::vector<Filled> guide,
                Bundling bundling, Manner manner, Incumbent& incumbent) {
  const Rules& rules = packer.rules();
  const double short_effort = manner.effort * effort_when_short;
  std::vector<std::int64_t> offered = pods_in(rules, start.lots);
  for (int round = 0; round < most_rounds; ++round) {
    if (const std::vector<std::int64_t> placed = pods_placed(rules, guide); placed != offered) {
      asking.revise(offered, placed, round >= open_rounds);
      manner.effort = short_effort;
    }
    const std::vector<Lot> lots =
        arranged(rules, bundled(rules, asking.lots(start.lots), guide, bundling), guide, packer.monitor());
    Outcome outcome = packer.pack(lots, manner);
    const Placement packed = outcome.placement(rules, lots);
    const bool valid = incumbent.offer(packed).empty();
    const bool steered = asking.steer(lots, outcome.units_placed());
    if (manner.shortfall == Shortfall::no_fleet || (valid && !steered)) return;

    keep_to_rules(rules, lots, outcome, packer.monitor());
    incumbent.offer(outcome.placement(rules, lots));
    guide = packed.nodes;
    offered = pods_in(rules, lots);
    if (packer.monitor().out_of_time() || pods_placed(rules, guide) == offered) return;
  }
}

}  // namespace

void repair(Packer& packer, const Case& start, const Placement& relaxed, const Manner& manner,
            Incumbent& incumbent) {
  const Rules& rules = packer.rules();
  run_rounds(packer, start, Asking(rules), relaxed.nodes, Bundling::even, manner, incumbent);
  if (!std::ranges::all_of(rules.host_affinities, &HostAffinity::together))
    run_rounds(packer, start, Asking(rules), relaxed.nodes, Bundling::tight, manner, incumbent);

  // A gang may have been given up before others moved away and left it room.
  const Score& best = incumbent.best().score;
  for (bool gained = !rules.gangs.empty() && manner.shortfall != Shortfall::no_fleet;
       gained && std::is_gt(best.compare_pods(relaxed.score));) {
    const Score before = best;
    Asking asking(rules);
    asking.keep(incumbent.best().nodes);
    const std::vector<Lot> lots = asking.lots(start.lots);
    const Outcome loose =
        packer.pack(lots, {manner.shortfall, manner.aim, manner.effort * effort_when_short});
    run_rounds(packer, start, asking, loose.placement(rules, lots).nodes, Bundling::even, manner, incumbent);
    gained = !packer.monitor().out_of_time() && std::is_lt(best.compare_pods(before));
  }
}

}  // namespace poolwright
