// Most limits never bind, yet each joins parts that would be independent and keeps alive types that would be
// dominated. So the planner leaves limits out, and puts in those of a pool only once a plan breaks one. A
// bound that ignores a limit is still a bound.
#include "plan/planner.hpp"

#include <algorithm>
#include <utility>

#include "plan/parts.hpp"
#include "plan/report.hpp"
#include "plan/stages.hpp"

namespace poolwright {
namespace {

/// Every limit of each pool that the parts together take past one.
std::vector<Cap> broken_caps(const NodeOptions& options, std::span<const SolvedPart> parts) {
  std::vector<Cap> broken;
  for (std::size_t pool = 0; pool < options.pools().size(); ++pool) {
    std::vector<Cap> caps;
    for (const auto& [resource, most] : options.pools()[pool]->limits) caps.push_back({pool, resource, most});
    if (std::ranges::any_of(caps, [&](const Cap& cap) { return use_of(options, parts, cap) > cap.most; })) {
      broken.insert(broken.end(), caps.begin(), caps.end());
    }
  }
  return broken;
}

}  // namespace

Plan cheapest_plan(const NodeOptions& options, std::span<const PodClass> classes, double effort,
                   Workers& workers) {
  std::vector<Cap> caps;
  std::vector<SolvedPart> solved;
  while (true) {
    const std::vector<SolvedPart> earlier = std::exchange(solved, {});
    for (Part& part : split_into_parts(options, classes, caps, workers.monitor()))
      solved.push_back({std::move(part)});
    workers.for_each(solved.size(), [&](std::size_t index) {
      auto& [part, solution] = solved[index];
      for (const SolvedPart& other : earlier) {
        if (other.part.classes != part.classes || other.part.caps != part.caps) continue;
        solution = other.solution;
        return;
      }
      std::vector<std::int32_t> priorities;
      priorities.reserve(part.classes.size());
      for (const std::size_t c : part.classes) priorities.push_back(classes[c].priority);
      solution = solve_in_stages(part.packing, priorities, effort, workers);
    });
    const std::vector<Cap> broken = broken_caps(options, solved);
    if (broken.empty()) return report(options, classes, solved);
    caps.insert(caps.end(), broken.begin(), broken.end());
  }
}

}  // namespace poolwright
