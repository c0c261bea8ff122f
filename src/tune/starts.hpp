// The designs that a search starts from. The planner's nodes and duals pick the instance types that are worth
// having; annealing on an estimate then chooses a few of them as lanes, and deals the pods among those.
#pragma once

#include <vector>

#include "tune/design.hpp"
#include "tune/study.hpp"

namespace poolwright::tuning {

struct Starts {
  std::vector<Design> designs;
  std::vector<std::size_t> promising;  ///< Kinds, the most useful first.
};

Starts starts_of(const Study& study, Workers& workers);

/// Gives each class to the cheapest lane that it fits, as the autoscaler does if pods select none.
void deal_by_price(const Study& study, Design& design);

}  // namespace poolwright::tuning
