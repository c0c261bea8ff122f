// The relaxation has one row for each resource, usually three, and is solved some 100,000 times for a plan.
// Setting up Clp would take far longer than these few pivots on a dense inverse.
#include "plan/resource_prices.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

namespace poolwright {
namespace {

/// A dual simplex with bound flipping. It starts with every item at its most and raises prices until the
/// resources suffice. Variables are the items, then a slack for each resource; rows are scaled to a room of 1.
class DualAscent {
 public:
  DualAscent(std::span<const double> room, std::span<const double> sizes, std::span<const double> values,
             std::span<const double> copies)
      : rows_(room.size()), items_(values.size()), copies_(copies), width_(items_ + rows_),
        tableau_(rows_ * width_), profit_(values.begin(), values.end()), level_(rows_, 1), basis_(rows_),
        at_most_(width_) {
    profit_.resize(width_);
    for (std::size_t r = 0; r < rows_; ++r) {
      const double scale = 1 / room[r];
      for (std::size_t i = 0; i < items_; ++i) {
        cell(r, i) = sizes[i * rows_ + r] * scale;
        level_[r] -= cell(r, i) * copies[i];
      }
      cell(r, items_ + r) = 1;
      basis_[r] = items_ + r;
    }
    std::fill_n(at_most_.begin(), items_, 1);
  }

  /// Mends the row that is furthest outside its bounds. False if none is.
  bool step() {
    std::size_t row = 0;
    double worst = 0;
    for (std::size_t r = 0; r < rows_; ++r) {
      const double outside = std::max(-level_[r], level_[r] - most(basis_[r]));
      if (outside > worst) {
        worst = outside;
        row = r;
      }
    }
    if (worst < 1e-9) return false;

    const bool too_high = level_[row] > 0;
    crossings_.clear();
    for (std::size_t j = 0; j < width_; ++j) {
      const double help = cell(row, j) * (too_high == (at_most_[j] != 0) ? -1 : 1);
      if (help > 1e-10 && j != basis_[row]) crossings_.emplace_back(std::abs(profit_[j]) / help, j);
    }
    std::ranges::make_heap(crossings_, std::greater<>{});
    for (; !crossings_.empty(); crossings_.pop_back()) {
      std::ranges::pop_heap(crossings_, std::greater<>{});
      const std::size_t j = crossings_.back().second;
      worst -= std::abs(cell(row, j)) * most(j);
      if (worst <= 0) {
        pivot(row, j, too_high);
        return true;
      }
      move(j, at_most_[j] != 0 ? -most(j) : most(j));
      at_most_[j] ^= 1;
    }
    return false;
  }

  [[nodiscard]] double price(std::size_t row) const { return std::max(0.0, -profit_[items_ + row]); }

 private:
  double& cell(std::size_t row, std::size_t column) { return tableau_[row * width_ + column]; }

  [[nodiscard]] double most(std::size_t column) const {
    return column < items_ ? copies_[column] : std::numeric_limits<double>::infinity();
  }

  void move(std::size_t column, double by) {
    for (std::size_t r = 0; r < rows_; ++r) level_[r] -= cell(r, column) * by;
  }

  void pivot(std::size_t row, std::size_t column, bool leaves_at_most) {
    const double inverse = 1 / cell(row, column);
    const double by = (level_[row] - (leaves_at_most ? most(basis_[row]) : 0)) * inverse;
    move(column, by);
    level_[row] = (at_most_[column] != 0 ? most(column) : 0) + by;
    at_most_[basis_[row]] = leaves_at_most ? 1 : 0;
    basis_[row] = column;

    for (std::size_t j = 0; j < width_; ++j) cell(row, j) *= inverse;
    const auto eliminate = [&](double* target) {
      const double factor = target[column];
      for (std::size_t j = 0; j < width_; ++j) target[j] -= factor * cell(row, j);
      target[column] = 0;
    };
    for (std::size_t r = 0; r < rows_; ++r) {
      if (r != row) eliminate(&cell(r, 0));
    }
    eliminate(profit_.data());
  }

  std::size_t rows_;
  std::size_t items_;
  std::span<const double> copies_;
  std::size_t width_;
  std::vector<double> tableau_;
  std::vector<double> profit_;  ///< Reduced, by variable.
  std::vector<double> level_;   ///< Of each row's basic variable.
  std::vector<std::size_t> basis_;
  std::vector<unsigned char> at_most_;
  std::vector<std::pair<double, std::size_t>> crossings_;
};

}  // namespace

std::vector<double> resource_prices(std::span<const double> room, std::span<const double> sizes,
                                    std::span<const double> values, std::span<const double> copies) {
  constexpr int most_steps = 40;
  DualAscent ascent(room, sizes, values, copies);
  for (int steps = 0; steps < most_steps && ascent.step(); ++steps) {
  }
  std::vector<double> prices(room.size());
  for (std::size_t r = 0; r < room.size(); ++r) prices[r] = ascent.price(r) / room[r];
  return prices;
}

}  // namespace poolwright
