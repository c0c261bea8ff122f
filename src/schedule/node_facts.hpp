// What an existing node's labels say about it.
#pragma once

#include <poolwright/model/catalog.hpp>
#include <poolwright/model/node.hpp>

#include <optional>
#include <string>

namespace poolwright {

struct NodeFacts {
  Labels labels;  ///< By canonical key, with its name and host name.
  std::string pool;
  const InstanceType* type = nullptr;  ///< Null if the catalog lacks it.
  CapacityType capacity_type = CapacityType::on_demand;
  std::optional<Money> price;
};

NodeFacts facts_of(const ClusterNode& node, const Catalog& catalog);

}  // namespace poolwright
