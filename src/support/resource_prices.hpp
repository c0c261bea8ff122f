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
    const double* size = nullptr;  ///< By resource. Its address tells offers apart.
    double value = 0;
    double copies = 0;
    double surplus = 0;  ///< Its value, less what its size is worth at the basis' prices.
  };

  /// Where one solve ended. The next may start there if no offer's value has changed.
  struct Basis {
    struct Member {
      const double* size = nullptr;  ///< Null for the slack of `resource`.
      std::size_t resource = 0;
    };
    std::vector<Member> members;
    std::vector<double> inverse;  ///< Row by row.
    std::vector<double> prices;

    /// With no offer in it, and prices of zero.
    explicit Basis(std::size_t resources = 0);
  };

  /// Moves the basis to the best prices. The offers' surpluses must be right for it, and are afterwards.
  /// Returns the pivots taken.
  int solve(std::span<const double> room, std::span<Offer> offers, Basis& basis);

 private:
  template <std::size_t Rows>
  class Simplex;

  // Kept to spare allocations. Variables are the offers, then a slack for each resource.
  std::vector<double> side_;  ///< 1 for a variable at its most, -1 for one at zero, 0 for a basic one.
  std::vector<double> row_;   ///< Of the tableau, for the member that leaves.
  std::vector<double> left_;  ///< The room that the variables at their most leave.
  std::vector<double> column_;
  std::vector<std::size_t> variables_;  ///< Of each member; past the last if its offer has gone.
  std::vector<std::pair<double, std::size_t>> crossings_;
};

}  // namespace poolwright
