#include "verify/audit.hpp"

#include "model/labels.hpp"
#include "support/strings.hpp"

namespace poolwright {

Audit::Audit(const NodeOptions& node_options, const Plan& audited, Monitor& call_monitor)
    : options(node_options), plan(audited), monitor(call_monitor) {
  for (const Workload& workload : options.scenario().workloads) {
    monitor.poll();
    const PodSpec& pod = workload.pod;
    workloads[workload.name] = {&workload, options.request_of(pod), options.admitting(pod),
                                options.fitting(pod)};
  }
  for (std::size_t option = 0; option < options.size(); ++option) {
    by_identity_[identity_of(options.describe(option))] = option;
  }
}

Audit::Identity Audit::identity_of(const Purchase& node) {
  return {node.pool, node.instance_type, node.zone, node.capacity_type, node.labels};
}

Audit::Pods& Audit::pods_of(const std::string& workload) {
  const auto found = workloads.find(workload);
  if (found == workloads.end()) throw Refuted{cat("the input has no workload ", quote(workload))};
  return found->second;
}

std::size_t Audit::option_of(const Purchase& node) const {
  const auto found = by_identity_.find(identity_of(node));
  if (found != by_identity_.end()) return found->second;
  throw Refuted{cat("pool ", quote(node.pool), " offers no ", to_string(node.capacity_type), ' ',
                    quote(node.instance_type), node.zone.empty() ? "" : cat(" in zone ", quote(node.zone)),
                    node.labels.empty() ? "" : " with those labels")};
}

}  // namespace poolwright
