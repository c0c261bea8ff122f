// The planner's problem with Kubernetes taken out: multiple-choice vector bin packing with limits.
#pragma once

#include <compare>
#include <cstdint>
#include <optional>
#include <vector>

#include "support/bit_set.hpp"

namespace poolwright {

/// What something counts against one of a Packing's limits. The amount is positive.
struct Use {
  std::size_t limit = 0;
  std::int64_t amount = 0;
  friend auto operator<=>(const Use&, const Use&) = default;
};

/// Interchangeable pods.
struct Item {
  std::int64_t demand = 0;
  std::vector<std::int64_t> size;    ///< By resource. At least one is positive.
  std::int64_t per_bin = INT64_MAX;  ///< The most that one bin may hold.
  std::vector<Use> uses{};           ///< Of each one that is in a real bin.
  friend auto operator<=>(const Item&, const Item&) = default;
};

/// A kind of node, of which any number may be bought.
struct Bin {
  std::int64_t price = 0;  ///< Micro-dollars.
  std::vector<std::int64_t> room;
  BitSet takes;             ///< The items that may go in it. Each fits on its own.
  std::vector<Use> uses{};  ///< By rising limit. A bin whose own use passes a limit takes nothing.
  bool real = true;         ///< False if it stands for leaving a pod out.
  friend auto operator<=>(const Bin&, const Bin&) = default;
};

/// Two resources that state "a bin that holds any of these pods holds only so many of those": once any of
/// `trigger` is used, `gate_weight` of `counted` is used too. Whatever is no larger than a filling that fits
/// still fits, so the usual rules of dominance hold.
struct Gate {
  std::size_t trigger = 0;
  std::size_t counted = 0;
  friend auto operator<=>(const Gate&, const Gate&) = default;
};
inline constexpr std::int64_t gate_weight = std::int64_t{1} << 30;

struct Packing {
  std::vector<Item> items;
  std::vector<Bin> bins;
  std::vector<std::int64_t> limits;  ///< The most that may be used of each, by bins or else by items.
  std::vector<Gate> gates{};
  friend auto operator<=>(const Packing&, const Packing&) = default;
};

/// One filled bin.
struct Pattern {
  struct Entry {
    std::size_t item = 0;
    std::int64_t count = 0;
    friend auto operator<=>(const Entry&, const Entry&) = default;
  };
  std::size_t bin = 0;
  std::vector<Entry> entries;  ///< By rising item; counts are positive.
  friend auto operator<=>(const Pattern&, const Pattern&) = default;
};

/// A whole-number property of a fleet, to branch on: the sum over its bins of their weights, each times the
/// number of `item` in that bin if an item is named. Weights are never negative.
struct Measure {
  std::vector<std::int64_t> weights;  ///< By bin.
  std::optional<std::size_t> item;
  friend auto operator<=>(const Measure&, const Measure&) = default;
};

}  // namespace poolwright
