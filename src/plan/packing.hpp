// The planner's problem with Kubernetes taken out: multiple-choice vector bin packing with limits.
#pragma once

#include <compare>
#include <cstdint>
#include <optional>
#include <vector>

#include "support/bit_set.hpp"

namespace poolwright {

/// Interchangeable pods.
struct Item {
  std::int64_t demand = 0;
  std::vector<std::int64_t> size;  ///< By resource. At least one is positive.
};

/// A kind of node, of which any number may be bought.
struct Bin {
  std::int64_t price = 0;  ///< Micro-dollars.
  std::vector<std::int64_t> room;
  BitSet takes;  ///< The items that may go in it. Each fits on its own.
};

/// The sum of `use` over the bins bought may not pass `most`. A bin whose own use passes it takes nothing.
struct Limit {
  std::vector<std::int64_t> use;  ///< By bin.
  std::int64_t most = 0;
};

struct Packing {
  std::vector<Item> items;
  std::vector<Bin> bins;
  std::vector<Limit> limits;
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
