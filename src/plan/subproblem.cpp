#include "plan/subproblem.hpp"

#include <algorithm>

namespace poolwright {
namespace {

Fleet renumbered(const Fleet& fleet, const auto& number_of) {
  Fleet result;
  for (const auto& [old, count] : fleet) {
    Pattern pattern = old;
    for (Pattern::Entry& entry : pattern.entries) entry.item = number_of(entry.item);
    result[pattern] = count;
  }
  return result;
}

}  // namespace

Subproblem::Subproblem(const Packing& whole, const Remainder& remainder)
    : packing_{.bins = whole.bins, .limits = remainder.headroom, .gates = whole.gates} {
  for (std::size_t item = 0; item < whole.items.size(); ++item) {
    if (remainder.demand[item] == 0) continue;
    items_.push_back(item);
    packing_.items.emplace_back(whole.items[item]).demand = remainder.demand[item];
  }
  for (std::size_t b = 0; b < whole.bins.size(); ++b) {
    packing_.bins[b].takes = BitSet(items_.size());
    if (!remainder.affords(whole.bins[b].uses)) continue;
    for (std::size_t i = 0; i < items_.size(); ++i) {
      if (whole.bins[b].takes.contains(items_[i])) packing_.bins[b].takes.insert(i);
    }
  }
}

Fleet Subproblem::inward(const Fleet& fleet) const {
  return renumbered(
      fleet, [this](std::size_t item) { return std::ranges::lower_bound(items_, item) - items_.begin(); });
}

Fleet Subproblem::outward(const Fleet& fleet) const {
  return renumbered(fleet, [this](std::size_t item) { return items_[item]; });
}

}  // namespace poolwright
