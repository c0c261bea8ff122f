// The settings that a search may change, apart from lanes.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "tune/design.hpp"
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

/// A pool's document, buying nodes in that way.
NodePtr with_purchasing(const NodePtr& pool, Form form, Purchasing purchasing);

/// A group's document with these bounds. A negative one is left as it is.
NodePtr with_sizes(NodePtr group, const Base& base, std::int64_t least, std::int64_t most);

/// Sets a flag of Cluster Autoscaler's, such as `scale-down-unneeded-time`, in its Deployment if the input
/// has that, and otherwise in a Controllers manifest.
void set_autoscaler_flag(Bundle& bundle, const std::string& flag, const std::string& value);

}  // namespace poolwright::tuning
