#pragma once

#include <poolwright/control.hpp>
#include <poolwright/model/scenario.hpp>

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace poolwright {

struct PoolSummary {
  NodePool pool{};
  std::int64_t instance_types = 0;  ///< How many it allows that have a price.
};

/// A `resources` block as the API server stores it, defaults included.
struct StoredResources {
  QuantityTexts requests{};
  QuantityTexts limits{};
};

/// What admission makes of one workload, when all are created in order of priority, then name.
struct AdmissionSummary {
  std::int64_t admitted = 0;  ///< Pods that are let in, those that exist included.
  std::string refusal{};      ///< Why the next is not. Empty if all are.
  int refusal_code = 0;       ///< The API server's HTTP status for it; 0 if it is Kueue that holds it back.
  std::string qos_class{};
  Resources limits{};  ///< Of the whole pod.
  std::map<std::string, StoredResources> containers{};
  StoredResources pod_resources{};  ///< Those set for the pod as a whole.
};

struct QuotaSummary {
  std::string name{};  ///< `namespace/name`.
  QuantityTexts hard{};
  QuantityTexts used{};        ///< By pods that exist. It has only the keys that pods are charged for.
  QuantityTexts used_after{};  ///< Once every admitted pod exists.
  Place place{};
};

/// The jobs' pods that have the same requests.
struct JobShape {
  Resources requests{};
  std::int64_t jobs = 0;  ///< That have such a pod.
  std::int64_t pods = 0;
  double pod_hours = 0;
};

/// The jobs as they were given: `simulate` admits each when it arrives.
struct JobsSummary {
  std::int64_t count = 0;
  std::int64_t pods = 0;
  std::int64_t first_submit_seconds = 0;
  std::int64_t last_submit_seconds = 0;
  std::int64_t longest_seconds = 0;
  double gpu_hours = 0;            ///< Of GPUs and other accelerators.
  std::vector<JobShape> shapes{};  ///< Most pod-hours first.
};

/// What a node's labels lead to.
struct NodeBilling {
  std::string pool{};                     ///< Empty if no label names one.
  std::optional<Money> price_per_hour{};  ///< Unset if the catalog has none for it.
};

/// The scenario as the other verbs see it, after admission. Each list is sorted by name.
struct Inspection {
  std::vector<Workload> workloads{};
  std::vector<DaemonSet> daemon_sets{};
  std::vector<PoolSummary> pools{};  ///< The default pool, if the scenario has none.
  Basis basis{};
  std::map<std::string, AdmissionSummary> admission{};  ///< By workload.
  std::vector<QuotaSummary> quotas{};
  std::vector<Gang> gangs{};
  std::vector<ClusterNode> nodes{};
  std::vector<Reservation> reservations{};
  std::map<std::string, NodeBilling> billing{};  ///< By node.
  std::optional<JobsSummary> jobs{};
  std::vector<Stock> stock{};  ///< As given.
  Controllers controllers{};
  std::vector<PodScaler> scalers{};
  std::vector<LoadSeries> loads{};  ///< Each names its workload in full.
};

/// Throws InputError or Cancelled.
Inspection inspect(const Scenario& scenario, const Control* control = nullptr);

/// A document with schema `poolwright.inspection/v1`.
std::string to_json(const Inspection& inspection);

}  // namespace poolwright
