#include "autoscale/reasons.hpp"

#include <algorithm>

#include "model/labels.hpp"
#include "schedule/explain.hpp"
#include "support/strings.hpp"

namespace poolwright {
namespace {

/// The first of the pod's own wishes that the option fails.
std::string unmet_wish(const NodeOptions& options, std::size_t option, const PodSpec& pod) {
  if (const Taint* taint = untolerated(options.taints_of(option), pod.tolerations))
    return cat("with the taint ", to_string(*taint));
  for (const auto& [key, value] : pod.node_selector) {
    if (!options.matching(Requirement{.key = key, .values = {value}}).contains(option))
      return cat("without the label ", key, '=', value);
  }
  return options.selected_by(pod).contains(option) ? "" : "outside its node affinity";
}

}  // namespace

std::string why_fits_nothing(const Rules& rules, std::size_t shape) {
  const PodSet& pod_set = rules.pod_sets[shape];
  if (!pod_set.barred.empty()) return pod_set.barred;
  const NodeOptions& options = rules.options;
  const BitSet fitting = options.fitting(pod_set.workload->pod);
  std::string reason;
  for (std::size_t pool = 0; pool < options.pools().size(); ++pool) {
    reason +=
        cat(reason.empty() ? "" : "; ", "pool ", quote(options.pools()[pool]->name), ": ",
            fitting.intersects(options.of_pool(pool)) ? "its ports or its rules leave it no node"
                                                      : why_unfit(options, pool, pod_set.workload->pod));
  }
  return reason;
}

std::string refusal_by_node(const Rules& rules, std::size_t shape, std::size_t option, const Amounts& free) {
  const PodSet& pod_set = rules.pod_sets[shape];
  const bool fits = pod_set.alone.contains(option);
  if (std::string wish = fits ? "" : unmet_wish(rules.options, option, pod_set.workload->pod); !wish.empty())
    return wish;
  for (std::size_t r = 0; r < pod_set.request.size(); ++r) {
    if (pod_set.request[r] > std::max<std::int64_t>(free[r], 0))
      return cat("with too little ", rules.options.resources()[r], " free");
  }
  if (fits) return "";
  return pod_set.barred.empty() ? "closed to it" : cat("closed to it: ", pod_set.barred);
}

std::string no_node_takes_it(const std::map<std::string, std::int64_t>& refusals, bool other) {
  const char* const node = other ? "other node" : "node";
  if (refusals.empty()) return cat("there is no ", node);
  std::vector<std::string> parts;
  parts.reserve(refusals.size());
  for (const auto& [refusal, nodes] : refusals) parts.push_back(cat(nodes, ' ', refusal));
  return cat("no ", node, " takes it (", join(parts, 6), ')');
}

void append(std::string& out, const OptionWords& words) {
  const Purchase node = words.options.describe(words.option);
  if (node.capacity_type != CapacityType::on_demand) out += cat(to_string(node.capacity_type), ' ');
  out += node.instance_type;
  if (!node.zone.empty()) out += cat(" in ", node.zone);
}

}  // namespace poolwright
