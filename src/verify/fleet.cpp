// Whether the plan's nodes can be bought, and hold what the plan puts on them.
#include "model/money.hpp"
#include "model/quantity.hpp"
#include "model/validate.hpp"
#include "support/strings.hpp"
#include "verify/audit.hpp"

namespace poolwright {
namespace {

/// Counts the node's pods as placed, and adds a fault for each rule that they break.
void check_node(Audit& audit, const Purchase& node, std::size_t option, const std::string& name,
                std::vector<std::string>& faults) {
  const NodeOptions& options = audit.options;
  std::vector<Wide> load(options.resources().size());
  for (const auto& [workload, count] : node.pods) {
    if (count < 1 || count > most_pods) throw Refuted{cat("it holds ", count, " pods of ", workload)};
    Audit::Pods& pods = audit.pods_of(workload);
    pods.placed = saturate(Wide{pods.placed} + Wide{count} * node.count);
    if (!pods.admitted_by.contains(option))
      faults.push_back(cat(name, "its taints or labels keep off ", workload));
    for (std::size_t r = 0; r < load.size(); ++r) load[r] += Wide{pods.request[r]} * count;
  }
  for (std::size_t r = 0; r < load.size(); ++r) {
    const std::string& resource = options.resources()[r];
    const std::int64_t room = options.room().at(option, r);
    if (load[r] <= room) continue;
    faults.push_back(cat(name, "its pods need ", format_amount(resource, saturate(load[r])), ' ', resource,
                         ", but it has room for ", format_amount(resource, std::max<std::int64_t>(room, 0))));
  }
  if (node.price_per_hour != options[option].price) {
    faults.push_back(cat(name, "the plan prices it at ", format_dollars(node.price_per_hour),
                         ", the catalog at ", format_dollars(options[option].price)));
  }
}

void check_limits(const NodeOptions& options, const std::map<std::size_t, Wide>& bought,
                  std::vector<std::string>& faults) {
  for (std::size_t pool = 0; pool < options.pools().size(); ++pool) {
    for (const auto& [resource, most] : options.pools()[pool]->limits) {
      Wide used = 0;
      for (const auto& [option, count] : bought) {
        if (options[option].pool == pool) used += count * options.limit_use(option, resource);
      }
      if (used <= most) continue;
      faults.push_back(cat("pool ", quote(options.pools()[pool]->name), " has ",
                           format_amount(resource, saturate(used)), ' ', resource, ", over its limit of ",
                           format_amount(resource, most)));
    }
  }
}

void check_counts(const Audit& audit, std::vector<std::string>& faults) {
  std::map<std::string, Wide> unplaced;
  for (const Unplaced& entry : audit.plan.unplaced) {
    unplaced[entry.workload] += entry.count;
    if (!audit.workloads.contains(entry.workload) || entry.count < 1) {
      faults.push_back(
          cat("the input does not have the ", entry.count, " unplaced pods of ", quote(entry.workload)));
    }
  }
  for (const auto& [name, pods] : audit.workloads) {
    if (pods.placed + unplaced[name] == pods.workload->replicas) continue;
    faults.push_back(cat(name, " has ", counted(pods.workload->replicas, "pod"), ", but the plan places ",
                         pods.placed, " and lists ", saturate(unplaced[name]), " as unplaced"));
  }
}

}  // namespace

Money check_fleet(Audit& audit, std::vector<std::string>& faults) {
  std::map<std::size_t, Wide> bought;
  Wide cost = 0;
  for (std::size_t index = 0; index < audit.plan.nodes.size(); ++index) {
    audit.monitor.poll();
    const Purchase& node = audit.plan.nodes[index];
    const std::string name = cat("nodes[", index, "], ", node.instance_type, ": ");
    try {
      if (node.count < 1 || node.count > most_pods) throw Refuted{cat("its count is ", node.count)};
      const std::size_t option = audit.option_of(node);
      bought[option] += node.count;
      cost += Wide{audit.options[option].price.micros} * node.count;
      check_node(audit, node, option, name, faults);
    } catch (const Refuted& refuted) {
      faults.push_back(name + refuted.reason);
    }
  }
  check_limits(audit.options, bought, faults);
  check_counts(audit, faults);
  const Money total{saturate(cost)};
  if (total != audit.plan.cost_per_hour) {
    faults.push_back(cat("the plan says that it costs ", format_dollars(audit.plan.cost_per_hour),
                         " an hour, but its nodes come to ", format_dollars(total)));
  }
  return total;
}

}  // namespace poolwright
