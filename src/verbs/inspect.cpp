#include <poolwright/inspect.hpp>

#include <set>

#include "model/validate.hpp"
#include "verbs/basis.hpp"

namespace poolwright {

Inspection inspect(const Scenario& scenario) {
  validate(scenario);
  const NodeOptions options(scenario);
  Inspection inspection{.basis = basis_of(options)};
  for (const Workload* workload : by_name(scenario.workloads)) inspection.workloads.push_back(*workload);
  for (const DaemonSet* daemon : by_name(scenario.daemon_sets)) inspection.daemon_sets.push_back(*daemon);
  for (std::size_t pool = 0; pool < options.pools().size(); ++pool) {
    std::set<const InstanceType*> types;
    for (const std::size_t option : options.of_pool(pool).members()) types.insert(options[option].type);
    inspection.pools.push_back({*options.pools()[pool], std::ssize(types)});
  }
  return inspection;
}

}  // namespace poolwright
