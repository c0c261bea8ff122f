#pragma once

#include <poolwright/model/scenario.hpp>

#include <map>
#include <string>
#include <vector>

namespace poolwright {

/// A pool before its node class is looked up.
struct PoolDraft {
  NodePool pool;
  std::string node_class;  ///< Empty if it names no EC2NodeClass.
  NotModelled if_class_absent;
};

struct PoolObjects {
  std::vector<PoolDraft> drafts;
  std::map<std::string, NodeClass> node_classes;
};

/// Joins each pool to its node class, and adds it to the scenario.
void add_pools(PoolObjects objects, Scenario& scenario);

}  // namespace poolwright
