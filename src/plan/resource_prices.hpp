#pragma once

#include <span>
#include <vector>

namespace poolwright {

/// Prices each resource of one bin, so that the bound
///   sum of price[r] x room[r]  +  sum of copies[i] x max(0, value[i] - price . size[i])
/// on the most valuable filling is as low as it can be: the dual of the knapsack's linear relaxation. Any
/// prices of zero or more give a true bound, so nothing rests on their being the best.
///
/// `sizes` holds the items' sizes end to end; `room` is positive.
std::vector<double> resource_prices(std::span<const double> room, std::span<const double> sizes,
                                    std::span<const double> values, std::span<const double> copies);

}  // namespace poolwright
