// The least and the most that the input's pools can cost, whatever its pods.
#pragma once

#include <poolwright/check.hpp>

namespace poolwright {

struct CostSurvey {
  CostRange range;
  std::optional<Money> known_ceiling;  ///< Of `range.pools` together, even if they are not all.
};

CostSurvey survey_cost(const Scenario& scenario);

}  // namespace poolwright
