#include "plan/outcome.hpp"

#include <algorithm>

namespace poolwright {

std::vector<std::int64_t> Outcome::units_placed() const {
  std::vector<std::int64_t> placed(margins.size());
  for (const Batch& batch : batches) {
    for (const auto& [lot, units] : batch.units) placed[lot] += units * batch.count;
  }
  return placed;
}

void Outcome::trim(std::span<const std::int64_t> most) {
  std::vector<std::int64_t> excess = units_placed();
  for (std::size_t lot = 0; lot < excess.size(); ++lot) excess[lot] -= most[lot];
  for (std::size_t b = 0; b < batches.size(); ++b) {
    for (const auto& [lot, units] : std::map(batches[b].units)) {
      if (excess[lot] <= 0) continue;
      // The nodes that lose as many stay in this batch. The others get their turn later.
      const std::int64_t lost = std::min(units, excess[lot]);
      const std::int64_t nodes = std::min(batches[b].count, excess[lot] / lost);
      if (nodes < batches[b].count) {
        batches.push_back(batches[b]);
        batches.back().count -= nodes;
      }
      batches[b].count = nodes;
      batches[b].units[lot] -= lost;
      excess[lot] -= lost * nodes;
    }
    std::erase_if(batches[b].units, [](const auto& entry) { return entry.second == 0; });
  }
  std::erase_if(batches, [](const Batch& batch) { return batch.units.empty(); });
}

Placement Outcome::placement(const Rules& rules, std::span<const Lot> lots) const {
  Placement made{.margins = std::vector<std::int64_t>(rules.pod_sets.size())};
  std::int64_t cost = 0;
  for (const Batch& batch : batches) {
    Filled& node = made.nodes.emplace_back(Filled{batch.option, batch.count});
    made.parts.push_back(batch.part);
    cost += rules.options[batch.option].price.micros * batch.count;
    for (const auto& [lot, units] : batch.units) {
      std::int64_t crew = 0;
      for (const auto& [pod_set, pods] : lots[lot].crew) crew += pods;
      for (const auto& [pod_set, pods] : lots[lot].crew) {
        node.pods[pod_set] += pods * units;
        made.margins[pod_set] =
            std::max(made.margins[pod_set], margins[lot] / std::max<std::int64_t>(crew, 1));
      }
    }
  }
  made.score = score_of(rules, pods_placed(rules, made.nodes), cost);
  return made;
}

std::vector<Breach> Incumbent::offer(const Placement& placement) {
  std::vector<Breach> broken = breaches(rules_, placement.nodes);
  if (broken.empty() && placement.score < best_.score) best_ = placement;
  return broken;
}

}  // namespace poolwright
