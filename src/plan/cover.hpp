// The master's rows that say "meet the demand".
#pragma once

#include <vector>

#include "problem/packing.hpp"
#include "support/linear_program.hpp"

namespace poolwright {

/// Each row is a sum, with weights of zero or more, of items' own demand constraints, so any cover gives a
/// true bound. An item's dual is the same sum of its rows' duals.
struct Cover {
  std::size_t rows = 0;
  std::vector<std::vector<LinearProgram::Cell>> cells;  ///< By item: its rows, and its weight in each.
  bool exact = false;                                   ///< Whether meeting the rows meets the demand.
};

/// With no more items than this, a master with a row for each is always quick.
inline constexpr std::size_t most_exact_items = 80;

/// One row for each item.
Cover exact_cover(const Packing& packing);

/// Items in up to `groups` groups of like size. A group has a row for its pods and one for each resource,
/// which makes duals linear in size within it. The master is then small, and settles in few rounds.
Cover coarse_cover(const Packing& packing, std::size_t groups);

}  // namespace poolwright
