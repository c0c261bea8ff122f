// Answers to a Packing, and what is left of the problem beside a partial one.
#pragma once

#include <map>
#include <span>

#include "problem/packing.hpp"

namespace poolwright {

/// How many of each pattern are bought.
using Fleet = std::map<Pattern, std::int64_t>;

/// Micro-dollars.
std::int64_t cost_of(const Packing& packing, const Fleet& fleet);

std::int64_t pods_of(const Packing& packing);

/// The step between one possible cost and the next, in micro-dollars; at least 1.
std::int64_t cost_step(const Packing& packing);

/// Whether `bound` is at most `gap`, as a share of `cost`, below it.
constexpr bool within_gap(std::int64_t bound, std::int64_t cost, double gap) {
  return static_cast<double>(cost - bound) <= gap * static_cast<double>(cost);
}

inline bool fits_in(std::span<const std::int64_t> size, std::span<const std::int64_t> room) {
  for (std::size_t r = 0; r < room.size(); ++r) {
    if (size[r] > room[r]) return false;
  }
  return true;
}

/// How many of an item fit in `room`, up to `most`.
std::int64_t copies_fitting(const Item& item, const std::vector<std::int64_t>& room, std::int64_t most);

/// The least that an item costs in a bin full of its like, in micro-dollars; 0 only if no bin takes it.
double least_share(const Packing& packing, std::size_t item);

/// Puts as many of an item as fit, up to `most`, in the `room` that is left in a bin. Returns how many.
std::int64_t put(const Packing& packing, std::size_t bin, std::size_t item, std::int64_t most,
                 std::vector<std::int64_t>& room);

/// What one filled bin counts against the limits, by rising limit.
std::vector<Use> uses_of(const Packing& packing, const Pattern& pattern);

/// The share of its limit that a use is. Duals price whole limits, so that all are equally well scaled.
double share_of(const Packing& packing, const Use& use);

/// The demand still to be met, and the room still free under each limit.
struct Remainder {
  std::vector<std::int64_t> demand;
  std::vector<std::int64_t> headroom;

  explicit Remainder(const Packing& packing);

  [[nodiscard]] bool done() const;
  /// How many times there is room for these uses.
  [[nodiscard]] std::int64_t times_afforded(std::span<const Use> uses) const;
  [[nodiscard]] bool affords(std::span<const Use> uses) const { return times_afforded(uses) > 0; }
  void spend(std::span<const Use> uses, std::int64_t times);

  /// The pattern without the pods that are no longer wanted.
  [[nodiscard]] Pattern trimmed(Pattern pattern) const;

  /// Adds up to `count` of the pattern to the fleet, as far as demand and limits allow. Returns how many.
  std::int64_t buy(const Packing& packing, const Pattern& pattern, std::int64_t count, Fleet& fleet);
};

}  // namespace poolwright
