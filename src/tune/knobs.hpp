// The settings that a search may change, apart from lanes.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "tune/study.hpp"

namespace poolwright::tuning {

struct Knob {
  std::string key;
  std::string kind;  ///< As Change::kind.
  std::vector<std::string> values;
  bool thrifty = false;  ///< Whether its first value usually saves, and so is tried with every start.
  std::function<void(Bundle&, const std::string&)> apply;
  std::function<std::string(const std::string&)> action;
  std::string cause;
};

/// They borrow the study.
std::vector<Knob> knobs_of(const Study& study);

}  // namespace poolwright::tuning
