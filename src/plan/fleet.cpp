#include "plan/fleet.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "support/wide.hpp"

namespace poolwright {

std::int64_t cost_of(const Packing& packing, const Fleet& fleet) {
  std::int64_t cost = 0;
  for (const auto& [pattern, count] : fleet) cost += packing.bins[pattern.bin].price * count;
  return cost;
}

std::int64_t pods_of(const Packing& packing) {
  std::int64_t pods = 0;
  for (const Item& item : packing.items) pods += item.demand;
  return pods;
}

std::int64_t cost_step(const Packing& packing) {
  std::int64_t step = 0;
  for (const Bin& bin : packing.bins) {
    if (!bin.takes.empty()) step = std::gcd(step, bin.price);
  }
  return std::max<std::int64_t>(step, 1);
}

std::int64_t copies_fitting(const Item& item, const std::vector<std::int64_t>& room, std::int64_t most) {
  most = std::min(most, item.per_bin);
  if (!fits_in(item.size, room)) return 0;
  for (std::size_t r = 0; r < room.size() && most > 1; ++r) {
    if (item.size[r] > 0) most = std::min(most, room[r] / item.size[r]);
  }
  return most;
}

double least_share(const Packing& packing, std::size_t item) {
  double share = HUGE_VAL;
  for (const Bin& bin : packing.bins) {
    if (bin.takes.contains(item))
      share = std::min(share,
                       real(bin.price + 1) / real(copies_fitting(packing.items[item], bin.room, INT64_MAX)));
  }
  return share < HUGE_VAL ? share : 0;
}

std::int64_t put(const Packing& packing, std::size_t bin, std::size_t item, std::int64_t most,
                 std::vector<std::int64_t>& room) {
  const std::vector<std::int64_t>& size = packing.items[item].size;
  if (copies_fitting(packing.items[item], room, most) == 0) return 0;
  std::vector<std::int64_t> left = room;
  for (const auto& [trigger, counted] : packing.gates) {
    if (size[trigger] > 0 && room[trigger] == packing.bins[bin].room[trigger]) left[counted] -= gate_weight;
  }
  const std::int64_t count = copies_fitting(packing.items[item], left, most);
  for (std::size_t r = 0; r < room.size() && count > 0; ++r) room[r] = left[r] - count * size[r];
  return count;
}

std::vector<Use> uses_of(const Packing& packing, const Pattern& pattern) {
  std::vector<Use> uses = packing.bins[pattern.bin].uses;
  if (!packing.bins[pattern.bin].real) return uses;
  for (const auto& [item, count] : pattern.entries) {
    for (const auto& [limit, amount] : packing.items[item].uses) {
      auto use = std::ranges::lower_bound(uses, limit, {}, &Use::limit);
      if (use == uses.end() || use->limit != limit) use = uses.insert(use, {limit, 0});
      use->amount = saturate(use->amount + Wide{amount} * count);
    }
  }
  return uses;
}

double share_of(const Packing& packing, const Use& use) {
  return static_cast<double>(use.amount) /
         static_cast<double>(std::max<std::int64_t>(packing.limits[use.limit], 1));
}

Remainder::Remainder(const Packing& packing) : headroom(packing.limits) {
  for (const Item& item : packing.items) demand.push_back(item.demand);
}

bool Remainder::done() const {
  return std::ranges::all_of(demand, [](std::int64_t wanted) { return wanted == 0; });
}

std::int64_t Remainder::times_afforded(std::span<const Use> uses) const {
  std::int64_t times = INT64_MAX;
  for (const auto& [limit, amount] : uses) times = std::min(times, headroom[limit] / amount);
  return times;
}

void Remainder::spend(std::span<const Use> uses, std::int64_t times) {
  for (const auto& [limit, amount] : uses) headroom[limit] -= amount * times;
}

Pattern Remainder::trimmed(Pattern pattern) const {
  for (auto& [item, count] : pattern.entries) count = std::min(count, demand[item]);
  std::erase_if(pattern.entries, [](const Pattern::Entry& entry) { return entry.count == 0; });
  return pattern;
}

std::int64_t Remainder::buy(const Packing& packing, const Pattern& pattern, std::int64_t count,
                            Fleet& fleet) {
  for (const auto& [item, each] : pattern.entries) count = std::min(count, demand[item] / each);
  const std::vector<Use> uses = uses_of(packing, pattern);
  count = std::min(count, times_afforded(uses));
  if (count == 0 || pattern.entries.empty()) return 0;
  for (const auto& [item, each] : pattern.entries) demand[item] -= each * count;
  spend(uses, count);
  fleet[pattern] += count;
  return count;
}

}  // namespace poolwright
