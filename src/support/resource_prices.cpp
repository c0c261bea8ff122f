// A dual simplex with bound flipping: it starts with every offer taken in full, and raises prices until the
// resources suffice. The program has one row for each resource, usually three, and is solved at every node of
// every pricing search. Setting up Clp would take a hundred times longer than these few dense pivots.
#include "support/resource_prices.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

namespace poolwright {

int ResourcePricer::solve(std::span<const double> room, std::span<const Offer> offers,
                          std::span<double> prices) {
  constexpr int most_pivots = 40;
  const std::size_t count = offers.size();
  rows_ = room.size();
  width_ = count + rows_;
  tableau_.assign((rows_ + 1) * width_, 0);
  most_.assign(width_, std::numeric_limits<double>::infinity());
  side_.assign(width_, -1);
  level_.assign(rows_, 1);
  basis_.resize(rows_);
  crossings_.resize(width_);
  for (std::size_t i = 0; i < count; ++i) {
    cell(rows_, i) = offers[i].value;
    most_[i] = offers[i].copies;
    side_[i] = 1;
  }
  for (std::size_t r = 0; r < rows_; ++r) {
    const double scale = 1 / std::max(room[r], 1.0);
    double used = 0;
    for (std::size_t i = 0; i < count; ++i) {
      cell(r, i) = offers[i].size[r] * scale;
      used += cell(r, i) * most_[i];
    }
    level_[r] -= used;
    cell(r, count + r) = 1;
    basis_[r] = count + r;
  }
  int pivots = 0;
  while (pivots < most_pivots && step()) ++pivots;
  for (std::size_t r = 0; r < rows_; ++r)
    prices[r] = std::max(0.0, -cell(rows_, count + r)) / std::max(room[r], 1.0);
  return pivots;
}

/// Mends the row that is furthest outside its bounds. False if none is.
bool ResourcePricer::step() {
  std::size_t row = 0;
  double worst = 0;
  for (std::size_t r = 0; r < rows_; ++r) {
    const double outside = std::max(-level_[r], level_[r] - most_[basis_[r]]);
    if (outside > worst) {
      worst = outside;
      row = r;
    }
  }
  if (worst < 1e-9) return false;

  const bool too_high = level_[row] > 0;
  auto first = crossings_.begin();
  auto last = first;
  for (std::size_t j = 0; j < width_; ++j) {
    const double help = cell(row, j) * (too_high ? -side_[j] : side_[j]);
    *last = {std::abs(cell(rows_, j)) / std::max(help, 1e-10), j};
    last += help > 1e-10 && j != basis_[row] ? 1 : 0;
  }
  // Variables flip in order of crossing until the row is mended. A weighted selection finds the last of them.
  const auto relief = [&](std::size_t j) { return std::abs(cell(row, j)) * most_[j]; };
  while (first != last) {
    std::iter_swap(first + (last - first) / 2, last - 1);
    const auto chosen = *(last - 1);
    auto middle = first;
    double before = 0;
    for (auto one = first; one != last - 1; ++one) {
      if (*one >= chosen) continue;
      before += relief(one->second);
      std::iter_swap(one, middle++);
    }
    std::iter_swap(middle, last - 1);
    if (before >= worst) {
      last = middle;
      continue;
    }
    worst -= before + relief(chosen.second);
    for (const auto end = worst <= 0 ? middle : middle + 1; first != end; ++first) {
      move(first->second, -side_[first->second] * most_[first->second]);
      side_[first->second] *= -1;
    }
    if (worst <= 0) {
      pivot(row, chosen.second, too_high);
      return true;
    }
  }
  return false;
}

void ResourcePricer::move(std::size_t column, double by) {
  for (std::size_t r = 0; r < rows_; ++r) level_[r] -= cell(r, column) * by;
}

void ResourcePricer::pivot(std::size_t row, std::size_t column, bool leaves_at_most) {
  const double inverse = 1 / cell(row, column);
  const double by = (level_[row] - (leaves_at_most ? most_[basis_[row]] : 0)) * inverse;
  move(column, by);
  level_[row] = (side_[column] > 0 ? most_[column] : 0) + by;
  side_[basis_[row]] = leaves_at_most ? 1 : -1;
  basis_[row] = column;

  double* const source = &cell(row, 0);
  for (std::size_t j = 0; j < width_; ++j) source[j] *= inverse;
  for (std::size_t r = 0; r <= rows_; ++r) {
    if (r == row) continue;
    double* const target = &cell(r, 0);
    const double factor = target[column];
    for (std::size_t j = 0; j < width_; ++j) target[j] -= factor * source[j];
    target[column] = 0;
  }
}

}  // namespace poolwright
