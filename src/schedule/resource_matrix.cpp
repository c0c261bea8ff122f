#include "schedule/resource_matrix.hpp"

#include <Eigen/Core>

namespace poolwright {
namespace {

using Table = Eigen::Array<std::int64_t, Eigen::Dynamic, Eigen::Dynamic>;
using Row = Eigen::Array<std::int64_t, 1, Eigen::Dynamic>;

Eigen::Index index_of(std::size_t value) { return static_cast<Eigen::Index>(value); }
Eigen::Map<const Row> as_row(const Amounts& amounts) { return {amounts.data(), std::ssize(amounts)}; }

}  // namespace

Amounts ResourceMatrix::row(std::size_t index) const {
  Amounts amounts(columns_);
  for (std::size_t column = 0; column < columns_; ++column) amounts[column] = at(index, column);
  return amounts;
}

void ResourceMatrix::set_row(std::size_t index, const Amounts& amounts) {
  Eigen::Map<Table>(cells_.data(), index_of(rows_), index_of(columns_)).row(index_of(index)) =
      as_row(amounts);
}

void ResourceMatrix::subtract(const BitSet& rows, const Amounts& amounts) {
  Eigen::Map<Table> table(cells_.data(), index_of(rows_), index_of(columns_));
  for (const std::size_t index : rows.members()) {
    table.row(index_of(index)) = (table.row(index_of(index)) - as_row(amounts)).max(-1);
  }
}

BitSet ResourceMatrix::covering(const Amounts& request) const {
  const Eigen::Map<const Table> table(cells_.data(), index_of(rows_), index_of(columns_));
  Eigen::Array<bool, Eigen::Dynamic, 1> enough = Eigen::Array<bool, Eigen::Dynamic, 1>::Ones(table.rows());
  for (Eigen::Index column = 0; column < table.cols(); ++column) {
    enough = enough && table.col(column) >= request[column];
  }
  BitSet found(rows_);
  for (std::size_t index = 0; index < rows_; ++index) {
    if (enough[index_of(index)]) found.insert(index);
  }
  return found;
}

}  // namespace poolwright
