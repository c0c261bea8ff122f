#include "plan/fleet.hpp"

#include <algorithm>
#include <numeric>

namespace poolwright {

std::int64_t cost_of(const Packing& packing, const Fleet& fleet) {
  std::int64_t cost = 0;
  for (const auto& [pattern, count] : fleet) cost += packing.bins[pattern.bin].price * count;
  return cost;
}

std::int64_t cost_step(const Packing& packing) {
  std::int64_t step = 0;
  for (const Bin& bin : packing.bins) {
    if (!bin.takes.empty()) step = std::gcd(step, bin.price);
  }
  return std::max<std::int64_t>(step, 1);
}

std::int64_t copies_fitting(const Item& item, const std::vector<std::int64_t>& room, std::int64_t most) {
  for (std::size_t r = 0; r < room.size(); ++r) {
    if (item.size[r] > room[r]) return 0;
  }
  for (std::size_t r = 0; r < room.size() && most > 1; ++r) {
    if (item.size[r] > 0) most = std::min(most, room[r] / item.size[r]);
  }
  return most;
}

Remainder::Remainder(const Packing& packing) {
  for (const Item& item : packing.items) demand.push_back(item.demand);
  for (const Limit& limit : packing.limits) headroom.push_back(limit.most);
}

bool Remainder::done() const {
  return std::ranges::all_of(demand, [](std::int64_t wanted) { return wanted == 0; });
}

bool Remainder::affords(const Packing& packing, std::size_t bin) const {
  for (std::size_t l = 0; l < headroom.size(); ++l) {
    if (packing.limits[l].use[bin] > headroom[l]) return false;
  }
  return true;
}

Pattern Remainder::trimmed(Pattern pattern) const {
  for (auto& [item, count] : pattern.entries) count = std::min(count, demand[item]);
  std::erase_if(pattern.entries, [](const Pattern::Entry& entry) { return entry.count == 0; });
  return pattern;
}

std::int64_t Remainder::buy(const Packing& packing, const Pattern& pattern, std::int64_t count,
                            Fleet& fleet) {
  for (const auto& [item, each] : pattern.entries) count = std::min(count, demand[item] / each);
  for (std::size_t l = 0; l < headroom.size(); ++l) {
    if (const std::int64_t use = packing.limits[l].use[pattern.bin])
      count = std::min(count, headroom[l] / use);
  }
  if (count == 0 || pattern.entries.empty()) return 0;
  for (const auto& [item, each] : pattern.entries) demand[item] -= each * count;
  for (std::size_t l = 0; l < headroom.size(); ++l) headroom[l] -= packing.limits[l].use[pattern.bin] * count;
  fleet[pattern] += count;
  return count;
}

}  // namespace poolwright
