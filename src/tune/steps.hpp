// A design as a series of changes, in words.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "tune/design.hpp"
#include "tune/knobs.hpp"

namespace poolwright::tuning {

struct Step {
  Design design;  ///< With this change and those before it.
  Change change;  ///< Without its saving.
};

/// The last step's design is the one given. Each is valid.
std::vector<Step> steps_to(const Study& study, std::span<const Knob> knobs, const Design& design);

/// Which pods a design sends to each of its pools: a sentence for each.
std::vector<std::string> steering_rules(const Study& study, const Design& design);

/// What the second run does otherwise than the first, as a sentence. Empty if little differs.
std::string evidence_between(const Simulation& before, const Simulation& after);

}  // namespace poolwright::tuning
