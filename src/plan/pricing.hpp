// One round of pricing over every bin, and the lower bound that it proves.
#pragma once

#include <vector>

#include "plan/knapsack.hpp"
#include "plan/master.hpp"
#include "support/wide.hpp"

namespace poolwright {

/// A lower bound with its proof. The default one, 0, needs none.
struct Bound {
  Wide picos = 0;
  Duals duals;
};

class Pricing {
 public:
  struct Round {
    std::vector<Pattern> patterns;  ///< Worth more than they are charged.
    Bound bound;
    bool finished = true;  ///< Whether every bin's search did.
  };

  Pricing(const Packing& packing, Budget& budget);

  /// Prices the master's present problem at any `prices` of the right signs. Each bin's search gets
  /// `bin_work`, and may miss gains so small that they lower the bound by about `loss` dollars in all.
  Round run(const Master& master, const Prices& prices, double loss, std::int64_t bin_work);

 private:
  const Packing& packing_;
  Budget& budget_;
  std::vector<Knapsack> knapsacks_;
  std::int64_t last_work_ = 0;
};

/// What a pattern is worth at `prices`, less what its bin is charged. Dollars.
double gain_of(const Packing& packing, const Master& master, const Prices& prices, const Pattern& pattern);

}  // namespace poolwright
