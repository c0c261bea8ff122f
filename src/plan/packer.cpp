// Most limits never bind, yet each joins parts that would be independent and keeps alive types that would be
// dominated. So limits are left out, and those of a pool are put in only once a fleet breaks one. A bound
// that ignores a limit is still a bound.
#include "plan/packer.hpp"

#include <algorithm>
#include <set>

#include "plan/deal.hpp"

namespace poolwright {
namespace {

/// What setting up costs, in the units of Budget.
constexpr std::int64_t work_per_option = 300;
constexpr std::int64_t work_per_fit = 5;

/// A part that is little of the bill gets less of the effort, as its gap is little of the plan's. The steps
/// are few, so that a part is seldom solved again only because another has changed.
std::vector<Manner> manners_for(std::span<const Part> parts, const Manner& manner) {
  std::vector<Manner> manners(parts.size(), manner);
  if (manner.aim == Aim::exact || parts.size() < 2) return manners;
  std::vector<double> costs(parts.size());
  for (std::size_t p = 0; p < parts.size(); ++p) {
    const Packing& packing = parts[p].packing;
    for (std::size_t i = 0; i < packing.items.size(); ++i)
      costs[p] += least_share(packing, i) * real(packing.items[i].demand);
  }
  const double dearest = std::ranges::max(costs);
  for (std::size_t p = 0; p < parts.size(); ++p) {
    if (!parts[p].packing.limits.empty()) continue;  // Effort may decide whether all its pods are placed.
    for (const double times : {2, 6}) manners[p].weight /= times * costs[p] < dearest ? 2 : 1;
  }
  return manners;
}

CertifiedPart certify(const Rules& rules, std::span<const PodClass> classes, const Part& part,
                      const Solution& solution) {
  const NodeOptions& options = rules.options;
  CertifiedPart certified{.proofs = solution.proofs};
  for (const std::size_t c : part.classes) certified.groups.push_back(classes[c].lots);
  for (const std::vector<std::size_t>& alike : part.options) {
    CertifiedBin& bin = certified.nodes.emplace_back();
    for (const std::size_t option : alike) {
      if (options[option].node == nullptr) {
        bin.launched = options.describe(option);
      } else {
        bin.existing.push_back(options[option].node->name);
      }
    }
  }
  for (const std::size_t quota : part.quotas)
    certified.quotas.push_back({rules.quotas[quota].row->quota, rules.quotas[quota].row->key});
  for (const Limit* cap : part.caps) certified.limits.push_back({cap->id(), cap->resource});
  return certified;
}

}  // namespace

Packer::Packer(const Rules& rules, std::span<const Limit> limits, Workers& workers)
    : rules_(rules), limits_(limits), workers_(workers) {
  for (const Limit& limit : limits) {
    if (limit.is_prepaid()) caps_.push_back(&limit);
  }
}

Outcome Packer::pack(std::span<const Lot> lots, const Manner& manner) {
  const std::vector<PodClass> classes = classify(rules_, lots);
  while (true) {
    work_ += static_cast<std::int64_t>(rules_.options.size()) *
             (work_per_option + work_per_fit * std::ssize(lots));
    const std::vector<Part> parts = split_into_parts(rules_, classes, caps_, monitor());
    const std::vector<const Solution*> solutions = solve(classes, parts, manner);
    Outcome outcome{.margins = std::vector<std::int64_t>(lots.size())};
    outcome.work.resize(lots.size());
    for (std::size_t p = 0; p < parts.size(); ++p) {
      const Solution& solution = *solutions[p];
      for (Outcome::Batch& batch : deal(rules_, lots, classes, parts[p], solution.fleet))
        outcome.batches.emplace_back(std::move(batch)).part = p;
      for (std::size_t item = 0; item < solution.marginal_costs.size(); ++item) {
        for (const std::size_t lot : classes[parts[p].classes[item]].lots)
          outcome.margins[lot] = solution.marginal_costs[item] / picos_per_micro;
      }
      for (const std::size_t c : parts[p].classes) {
        for (const std::size_t lot : classes[c].lots) outcome.work[lot] = solution.work;
      }
      outcome.bound += solution.bound;
      outcome.proof.push_back(certify(rules_, classes, parts[p], solution));
    }
    if (!add_broken_caps(outcome)) return outcome;
  }
}

std::vector<const Solution*> Packer::solve(std::span<const PodClass> classes, std::span<const Part> parts,
                                           const Manner& manner) {
  std::vector<const Solution*> solutions;
  std::vector<decltype(solved_)::iterator> unsolved;
  const std::vector<Manner> manners = manners_for(parts, manner);
  for (std::size_t p = 0; p < parts.size(); ++p) {
    const Part& part = parts[p];
    std::vector<std::int64_t> priorities;
    priorities.reserve(part.classes.size());
    for (const std::size_t c : part.classes) priorities.push_back(classes[c].priority);
    const auto [entry, fresh] = solved_.try_emplace({part.packing, std::move(priorities), manners[p]});
    if (fresh) unsolved.push_back(entry);
    solutions.push_back(&entry->second);
  }
  workers_.for_each(unsolved.size(), [&](std::size_t index) {
    auto& [problem, solution] = *unsolved[index];
    solution = solve_in_stages(std::get<0>(problem), std::get<1>(problem), std::get<2>(problem), workers_);
  });
  for (const auto& entry : unsolved) work_ += entry->second.work;
  return solutions;
}

bool Packer::add_broken_caps(const Outcome& outcome) {
  const NodeOptions& options = rules_.options;
  std::set<std::string> broken;
  for (const Limit& limit : limits_) {
    Wide used = 0;
    for (const Outcome::Batch& batch : outcome.batches)
      used += Wide{options.use(limit, batch.option)} * batch.count;
    if (used > limit.headroom) broken.insert(limit.id());
  }
  const std::size_t before = caps_.size();
  for (const Limit& limit : limits_) {
    if (broken.contains(limit.id())) caps_.push_back(&limit);
  }
  return caps_.size() > before;
}

}  // namespace poolwright
