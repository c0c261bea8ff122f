#include "verify/audit.hpp"

#include "model/labels.hpp"
#include "support/strings.hpp"

namespace poolwright {

Audit::Audit(const Rules& scenario_rules, const Plan& audited, Monitor& call_monitor)
    : rules(scenario_rules), plan(audited), monitor(call_monitor), placed(rules.pod_sets.size()) {
  for (const std::size_t option : (rules.options.all() - rules.options.existing()).members())
    by_identity_[identity_of(rules.options.describe(option))] = option;
}

Audit::Identity Audit::identity_of(const Purchase& node) {
  return {node.pool,   node.instance_type, node.zone,   node.capacity_type,
          node.labels, node.reservation,   node.minimum};
}

std::size_t Audit::option_of(const NodeUse& node) const {
  const auto option = rules.options.option_of_node(node.name);
  if (!option) throw Refuted{cat("the input has no node ", quote(node.name))};
  return *option;
}

std::size_t Audit::option_of(const Purchase& node) const {
  const auto found = by_identity_.find(identity_of(node));
  if (found != by_identity_.end()) return found->second;
  throw Refuted{cat("pool ", quote(node.pool), " offers no ", to_string(node.capacity_type), ' ',
                    quote(node.instance_type), node.zone.empty() ? "" : cat(" in zone ", quote(node.zone)),
                    node.labels.empty() ? "" : " with those labels",
                    node.reservation.empty() ? "" : cat(" from reservation ", quote(node.reservation)),
                    node.minimum ? " as part of its minimum" : "")};
}

}  // namespace poolwright
