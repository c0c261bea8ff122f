// Local search over designs, judged by simulation.
//
// It asks for outcomes a batch at a time, and what it asks for depends only on those that it has. So the
// batches may be run anywhere and in any order, and the answer is the same.
#pragma once

#include <array>
#include <cmath>
#include <map>
#include <span>
#include <vector>

#include "tune/knobs.hpp"
#include "tune/starts.hpp"
#include "tune/trial.hpp"

namespace poolwright::tuning {

using Outcomes = std::map<Design, Outcome>;

/// Ranks outcomes of one period, beside that of the input's own configuration.
class Judge {
 public:
  Judge(const Study& study, const Period& period, const Outcome& current);

  /// Whether it does all the work that is done today, within the limits on wait and cost.
  [[nodiscard]] bool allows(const Outcome& outcome) const;
  /// Lower is better. Each change must earn its place, so of two that cost about the same, the simpler wins.
  [[nodiscard]] std::array<double, 5> rank(const Design& design, const Outcome& outcome) const;

 private:
  const Study& study_;
  Outcome current_;
  std::int64_t most_wait_;
  double most_dollars_ = HUGE_VAL;
};

struct SearchStep {
  std::vector<Design> wanted;  ///< Empty once the search has ended.
  Design best;
};

/// The most designs that it tries.
std::int64_t search_budget(const Study& study);

SearchStep search(const Study& study, std::span<const Knob> knobs, const Starts& starts,
                  const Outcomes& known);

}  // namespace poolwright::tuning
