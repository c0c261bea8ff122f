#pragma once

#include <poolwright/model/catalog.hpp>
#include <poolwright/model/node.hpp>
#include <poolwright/model/origin.hpp>
#include <poolwright/model/policies.hpp>
#include <poolwright/model/pool.hpp>
#include <poolwright/model/workload.hpp>

#include <string>
#include <vector>

namespace poolwright {

/// Everything that a verb answers about. The order within each list changes no answer.
struct Scenario {
  Catalog catalog{};
  std::vector<NodePool> pools{};  ///< With none, a default pool is used, and results describe it.
  std::vector<Workload> workloads{};
  std::vector<DaemonSet> daemon_sets{};
  std::vector<NotModelled> not_modelled{};  ///< What the reader left out; passed on to results.
  std::vector<Gang> gangs{};
  std::vector<ClusterNode> nodes{};  ///< Those that the cluster has already.
  Policies policies{};
  std::vector<DisruptionBudget> disruption_budgets{};
  std::vector<RemovedApi> removed_apis{};
};

/// What a result rests on.
struct Basis {
  std::string catalog{};
  std::string region{};
  std::string price_date{};
  std::vector<std::string> assumptions{};
  std::vector<NotModelled> not_modelled{};
};

}  // namespace poolwright
