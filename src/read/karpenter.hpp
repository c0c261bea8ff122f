#pragma once

#include <poolwright/model/scenario.hpp>

#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

namespace poolwright {

/// A pool before its node class is looked up.
struct PoolDraft {
  NodePool pool;
  std::string node_class;  ///< Empty if it names none that is read.
  NotModelled if_class_absent;
  std::optional<NodeClass> kubelet;  ///< Before v1, the kubelet's settings were the pool's.
};

struct PoolObjects {
  std::vector<PoolDraft> drafts;
  std::map<std::pair<std::string, std::string>, NodeClass> node_classes;  ///< By kind and name.
};

/// Joins each pool to its node class, and adds it to the scenario.
void add_pools(PoolObjects objects, Scenario& scenario);

}  // namespace poolwright
