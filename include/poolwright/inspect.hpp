#pragma once

#include <poolwright/model/scenario.hpp>

#include <cstdint>
#include <string>
#include <vector>

namespace poolwright {

struct PoolSummary {
  NodePool pool{};
  std::int64_t instance_types = 0;  ///< How many it allows that have a price.
};

/// The scenario as the other verbs see it, each list sorted by name.
struct Inspection {
  std::vector<Workload> workloads{};
  std::vector<DaemonSet> daemon_sets{};
  std::vector<PoolSummary> pools{};  ///< The default pool, if the scenario has none.
  Basis basis{};
};

/// Throws InputError.
Inspection inspect(const Scenario& scenario);

/// A document with schema `poolwright.inspect/v1`.
std::string to_json(const Inspection& inspection);

}  // namespace poolwright
