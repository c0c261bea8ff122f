#pragma once

#include <cstddef>
#include <span>
#include <utility>
#include <vector>

namespace poolwright {

/// Prices the resources of a knapsack, so that the bound
///   sum of price[r] x room[r]  +  sum of copies[i] x max(0, value[i] - price . size[i])
/// on its most valuable filling is as low as it can be: the dual of its linear relaxation. Any prices of zero
/// or more give a true bound, so nothing rests on these being the best.
class ResourcePricer {
 public:
  struct Offer {
    const double* size = nullptr;  ///< By resource.
    double value = 0;
    double copies = 0;
  };

  /// Fills `prices`, one for each resource. Returns the pivots taken.
  int solve(std::span<const double> room, std::span<const Offer> offers, std::span<double> prices);

 private:
  bool step();
  void move(std::size_t column, double by);
  void pivot(std::size_t row, std::size_t column, bool leaves_at_most);
  double& cell(std::size_t row, std::size_t column) { return tableau_[row * width_ + column]; }

  // Variables are the offers, then a slack for each resource. Rows are scaled to a room of 1.
  std::size_t rows_ = 0;
  std::size_t width_ = 0;
  std::vector<double> tableau_;  ///< The last row holds reduced profits.
  std::vector<double> most_;
  std::vector<double> side_;   ///< 1 for a variable at its most, -1 for one at zero.
  std::vector<double> level_;  ///< Of each row's basic variable.
  std::vector<std::size_t> basis_;
  std::vector<std::pair<double, std::size_t>> crossings_;
};

}  // namespace poolwright
