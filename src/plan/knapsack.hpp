// Pricing: the most valuable way to fill one bin.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "plan/packing.hpp"
#include "support/monitor.hpp"

namespace poolwright {

class Knapsack {
 public:
  struct Query {
    std::span<const double> values;        ///< Of one of each item.
    std::span<const std::int64_t> demand;  ///< The most of each item to take.
    double wanted = 0;                     ///< Fillings worth more than this are returned.
    double tolerance = 0;                  ///< One worth under `wanted + tolerance` may be missed.
    std::int64_t steps = 0;                ///< The search gives up after this many.
  };

  struct Answer {
    std::vector<Pattern> patterns;  ///< The best last.
    double ceiling = 0;             ///< No filling is worth more, whether or not the search finished.
    bool finished = true;
    std::int64_t work = 0;
  };

  Knapsack(const Packing& packing, std::size_t bin);

  Answer solve(const Query& query, Monitor& monitor);

 private:
  std::size_t bin_;
  std::vector<std::size_t> items_;   ///< Those that the bin takes.
  std::vector<std::int64_t> copies_;  ///< The most of each that fits.
  // Only the resources that can run out. Amounts are at most 2^53, so doubles hold them exactly.
  std::vector<double> room_;
  std::vector<double> sizes_;   ///< Item by item.
  std::vector<double> prices_;  ///< Of the resources, from the last query.
};

}  // namespace poolwright
