// A minimising linear program over variables that are at least 0. The one place that knows Clp.
#pragma once

#include <cstdint>
#include <limits>
#include <memory>
#include <span>
#include <vector>

#include "support/monitor.hpp"

class ClpSimplex;

namespace poolwright {

class LinearProgram {
 public:
  static constexpr double infinity = std::numeric_limits<double>::max();

  struct Cell {
    std::size_t index = 0;  ///< The row, in a column; the column, in a row.
    double value = 0;
  };
  struct Column {
    double cost = 0;
    std::vector<Cell> cells;
  };

  explicit LinearProgram(Monitor& monitor);
  ~LinearProgram();
  LinearProgram(const LinearProgram& other);  ///< With its basis.
  LinearProgram& operator=(const LinearProgram&) = delete;

  /// Adds rows that have no cells and no bounds yet.
  void add_rows(std::size_t count);
  void add_row(std::span<const Cell> cells);
  void add_columns(std::span<const Column> columns);
  void remove_columns(std::span<const std::size_t> columns);
  void bound_row(std::size_t row, double least, double most);
  void bound_column(std::size_t column, double most);

  /// Solves from the last basis. Returns whether it reached an optimum; throws if the call was cancelled.
  bool solve();

  [[nodiscard]] std::int64_t cells() const;

  /// Of the last solve.
  [[nodiscard]] std::int64_t pivots() const;
  [[nodiscard]] double objective() const;
  [[nodiscard]] std::span<const double> values() const;
  [[nodiscard]] std::span<const double> reduced_costs() const;
  [[nodiscard]] std::span<const double> duals() const;
  [[nodiscard]] bool is_basic(std::size_t column) const;

 private:
  Monitor& monitor_;
  std::unique_ptr<ClpSimplex> clp_;
  bool bounds_changed_ = true;
  std::int64_t pivots_ = 0;
};

}  // namespace poolwright
