#include "schedule/node_facts.hpp"

#include <algorithm>

#include "model/labels.hpp"
#include "model/names.hpp"
#include "support/strings.hpp"

namespace poolwright {

NodeFacts facts_of(const ClusterNode& node, const Catalog& catalog) {
  NodeFacts facts{.labels = node.labels};
  for (const auto& [key, value] : node.labels) facts.labels.try_emplace(canonical_key(key), value);
  facts.labels.try_emplace(cat(label::hostname), node.name);
  facts.labels[cat(label::node_name)] = node.name;
  const auto value_of = [&](std::string_view key) {
    const auto found = facts.labels.find(key);
    return found == facts.labels.end() ? std::string() : found->second;
  };

  facts.pool = value_of(label::pool);
  if (facts.pool.empty()) facts.pool = value_of("karpenter.sh/provisioner-name");
  if (value_of(label::capacity_type) == "spot" || value_of("eks.amazonaws.com/capacityType") == "SPOT")
    facts.capacity_type = CapacityType::spot;
  const auto type = std::ranges::find(catalog.types, value_of(label::instance_type), &InstanceType::name);
  if (type == catalog.types.end()) return facts;
  facts.type = &*type;
  for (const Offering& offering : type->offerings) {
    if (offering.capacity_type != facts.capacity_type || !offering.price_per_hour) continue;
    if (offering.zone.empty() || offering.zone == value_of(label::zone))
      facts.price = std::min(*offering.price_per_hour, facts.price.value_or(*offering.price_per_hour));
  }
  return facts;
}

}  // namespace poolwright
