// Bundles and arranges the pods so that the rules hold if all are placed, and packs them again. If limits
// then leave some out, the rules may break anew. So the pods that matter only in part are taken off, which
// gives an answer, and the next round asks for fewer: each half-placed gang is either put first or given up.
#include "plan/repair.hpp"

#include <algorithm>
#include <tuple>
#include <utility>

#include "model/names.hpp"
#include "model/quantity.hpp"
#include "plan/arrange.hpp"
#include "plan/bundle.hpp"

namespace poolwright {
namespace {

constexpr int most_rounds = 8;
/// After this many, pods that no round has placed are given up too, as they could only come back in part.
constexpr int open_rounds = 3;
/// Rounds that leave pods out are many, and settle only which pods those are.
constexpr double effort_when_short = 0.1;

/// Among pods of one priority, those with more favour are placed first.
enum Favour : std::int64_t { none, tied, whole_gang, favours };

/// A rough measure of what pods take from a limit: devices, or else CPU. Each is a budget of its own.
struct Weight {
  std::int64_t devices = 0;
  std::int64_t cpu = 0;

  void add(const Cohort& cohort, std::int64_t pods) {
    std::int64_t each = 0;
    for (const auto& [name, amount] : cohort.workload->pod.requests) each += is_extended(name) ? amount : 0;
    devices = saturate(devices + Wide{each} * pods);
    if (each == 0) cpu = saturate(cpu + Wide{amount_of(cohort.workload->pod.requests, resource::cpu)} * pods);
  }
  [[nodiscard]] bool within(const Weight& budget) const {
    return devices > 0 ? devices <= budget.devices : cpu <= budget.cpu;
  }
  void take(const Weight& other) {
    devices -= other.devices;
    cpu -= other.cpu;
  }
};

/// How many of each cohort's pods to ask for, and with what favour.
class Asking {
 public:
  explicit Asking(const Rules& rules) : rules_(rules), favour_(rules.cohorts.size(), none) {
    for (const Cohort& cohort : rules.cohorts) most_.push_back(cohort.count);
  }

  [[nodiscard]] std::vector<Lot> lots(std::vector<Lot> asked) const {
    std::vector<std::int64_t> left = most_;
    for (Lot& lot : asked) {
      if (!lot.optional()) continue;
      const std::size_t cohort = lot.crew.begin()->first;
      lot.count = std::min(lot.count, left[cohort]);
      left[cohort] -= lot.count;
      lot.priority = lot.priority * favours + favour_[cohort];
    }
    std::erase_if(asked, [](const Lot& lot) { return lot.count == 0; });
    return asked;
  }

  /// Learns from a packing that placed fewer pods than it was offered. Both are by cohort.
  void revise(std::span<const std::int64_t> offered, std::span<const std::int64_t> placed, bool closing) {
    Weight spare;  // Of pods that could make way for a gang.
    for (std::size_t c = 0; c < placed.size(); ++c) {
      const Cohort& cohort = rules_.cohorts[c];
      if (cohort.gang) continue;
      spare.add(cohort, placed[c]);
      if (cohort.domain_rules.empty() || (placed[c] == 0 && !closing)) continue;
      if (placed[c] < offered[c]) most_[c] = placed[c];
      favour_[c] = tied;
    }
    revise_gangs(placed, spare, closing);
  }

 private:
  struct Candidate {
    const GangRule* gang;
    double filled;
    Weight weight;
  };

  void decide(const GangRule& gang, bool wanted) {
    for (const std::size_t cohort : gang.members) {
      favour_[cohort] = wanted ? whole_gang : none;
      if (!wanted) most_[cohort] = 0;
    }
  }

  void revise_gangs(std::span<const std::int64_t> placed, Weight spare, bool closing) {
    Weight freed;
    std::vector<Candidate> candidates;
    for (const GangRule& gang : rules_.gangs) {
      std::int64_t pods = 0;
      std::int64_t asked = 0;
      Weight weight;
      for (const std::size_t c : gang.members) {
        pods += placed[c];
        asked += most_[c];
        weight.add(rules_.cohorts[c], most_[c]);
      }
      if (pods >= gang.least) {
        if (pods > 0 && pods == asked) decide(gang, true);
        continue;
      }
      for (const std::size_t c : gang.members) {
        freed.add(rules_.cohorts[c], placed[c]);
        spare.add(rules_.cohorts[c], placed[c]);
      }
      if (favour_[gang.members.front()] == whole_gang) {
        decide(gang, false);
      } else if (asked > 0) {
        candidates.push_back({&gang, static_cast<double>(pods) / static_cast<double>(asked), weight});
      }
    }
    std::ranges::stable_sort(candidates, std::greater<>{}, [&](const Candidate& one) {
      return std::tuple(rules_.cohorts[one.gang->members.front()].workload->pod.priority, one.filled,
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

  const Rules& rules_;
  std::vector<std::int64_t> most_;
  std::vector<Favour> favour_;
};

std::vector<std::int64_t> pods_in(const Rules& rules, std::span<const Lot> lots) {
  std::vector<std::int64_t> pods(rules.cohorts.size());
  for (const Lot& lot : lots) {
    for (const auto& [cohort, each] : lot.crew) pods[cohort] += each * lot.count;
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

}  // namespace

void repair(Packer& packer, const Case& start, const Placement& relaxed, const Manner& manner,
            Incumbent& incumbent) {
  const Rules& rules = packer.rules();
  const Manner when_short{manner.shortfall, manner.aim, manner.effort * effort_when_short};
  for (const Bundling bundling : {Bundling::even, Bundling::tight}) {
    Asking asking(rules);
    std::vector<Filled> guide = relaxed.nodes;
    std::vector<std::int64_t> offered = pods_in(rules, start.lots);
    for (int round = 0; round < most_rounds; ++round) {
      const std::vector<std::int64_t> placed = pods_placed(rules, guide);
      const bool limited = round > 0 || placed != offered;
      if (placed != offered) asking.revise(offered, placed, round >= open_rounds);

      const std::vector<Lot> asked = bundled(rules, asking.lots(start.lots), guide, bundling);
      std::vector<Lot> lots;
      for (Portion& portion : arrange(rules, asked, guide, packer.monitor()))
        lots.push_back(
            {asked[portion.lot].crew, portion.count, std::move(portion.where), asked[portion.lot].priority});
      Outcome outcome = packer.pack(lots, limited ? when_short : manner);
      const Placement packed = outcome.placement(rules, lots);
      if (incumbent.offer(packed).empty()) break;

      keep_to_rules(rules, lots, outcome, packer.monitor());
      incumbent.offer(outcome.placement(rules, lots));
      guide = packed.nodes;
      offered = pods_in(rules, lots);
      if (packer.monitor().out_of_time() || pods_placed(rules, guide) == offered) break;
    }
    if (std::ranges::all_of(rules.host_affinities, &HostAffinity::together)) return;
  }
}

}  // namespace poolwright
