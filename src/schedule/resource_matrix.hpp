#pragma once

#include <cstdint>
#include <vector>

#include "support/bit_set.hpp"

namespace poolwright {

/// One amount for each resource that a scenario's pods request, in the order of NodeOptions::resources().
using Amounts = std::vector<std::int64_t>;

/// Amounts for many nodes, a row each, so that a request is tested against a whole catalog at once.
class ResourceMatrix {
 public:
  ResourceMatrix() = default;
  ResourceMatrix(std::size_t rows, std::size_t columns)
      : rows_(rows), columns_(columns), cells_(rows * columns) {}

  [[nodiscard]] std::int64_t at(std::size_t row, std::size_t column) const {
    return cells_[column * rows_ + row];
  }
  [[nodiscard]] Amounts row(std::size_t index) const;
  void set_row(std::size_t index, const Amounts& amounts);

  /// Takes `amounts` from each of `rows`. A cell that runs short stays at -1.
  void subtract(const BitSet& rows, const Amounts& amounts);

  /// The rows with at least `request` in every column.
  [[nodiscard]] BitSet covering(const Amounts& request) const;

 private:
  std::size_t rows_ = 0;
  std::size_t columns_ = 0;
  std::vector<std::int64_t> cells_;  ///< Column by column.
};

}  // namespace poolwright
