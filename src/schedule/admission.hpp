// What the API server and Kueue do to pods before any scheduler sees them.
#pragma once

#include <poolwright/model/scenario.hpp>

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "model/api_quantity.hpp"
#include "schedule/refusal.hpp"

namespace poolwright {

/// One key of one ResourceQuota, as it bears on pods that are yet to be created.
struct QuotaRow {
  std::string quota;  ///< `namespace/name`.
  std::string key;
  Quantity hard = 0;
  Quantity used = 0;                        ///< By pods that exist. It may be above `hard`.
  std::map<std::string, Quantity> charges;  ///< Of one new pod, by workload. Each is above 0.
  Notation hard_notation{};
  Notation used_notation{};
  std::map<std::string, Notation> charge_notations{};
  /// Set if the row is no ResourceQuota's, but caps the pods of one workload at those that Kueue admits. Then
  /// `quota` is the ClusterQueue's name, and this says why it takes no more.
  std::string kueue_message{};
  std::map<std::string, Quantity>
      held{};  ///< The part of `used` that is a workload's pods', ended ones aside.
};

/// A row that charges some workload, and how much of it is used.
struct QuotaUse {
  const QuotaRow* row;
  ApiQuantity used;
};

/// Why one more pod is refused; empty if it is not. Kueue decides first; of several quotas, the first by name
/// is reported.
Refusal first_excess(const std::string& workload, const std::vector<QuotaUse>& accounts);

struct Admission {
  /// With defaults, overhead, priorities, and the selectors and tolerations that admission adds.
  Scenario scenario;
  /// By workload: why none of its pods that are yet to be created will be, whatever room the quotas have.
  std::map<std::string, std::string> refused;
  std::vector<QuotaRow> quota_rows;  ///< By quota, then key.
  /// The API server's HTTP status for each of `refused`. Those that Kueue holds back have none.
  std::map<std::string, int> refusal_codes{};
  /// By DaemonSet: why the API server refuses its pods. It stays in the scenario, and keeps its room.
  std::map<std::string, std::string> refused_daemon_sets{};
};

/// The scenario must be valid. Throws InputError if its policies are not.
Admission admit(Scenario scenario);

/// The API server's message for one more pod of `workload`, once this many new pods of each workload have
/// been created. Empty if every quota has room for it.
std::string why_over_quota(const Admission& admission, const std::string& workload,
                           const std::map<std::string, std::int64_t>& created);

/// The pods of a workload that are yet to be created.
std::int64_t new_pods(const Workload& workload);

/// How many of a workload's pods are let in.
struct Intake {
  std::int64_t admitted = 0;  ///< Those that exist included.
  std::string refusal;        ///< The message for the next one. Empty if all are in.
  int code = 0;               ///< Its HTTP status; 0 if there is none, as from Kueue.
};

struct Creation {
  std::map<std::string, Intake> workloads;
  std::vector<ApiQuantity> used;  ///< Of each quota row, afterwards.
};

/// Creates as many pods as the quotas admit, workload by workload in order of priority, then name. To see
/// what the quotas leave one gang when nothing else is new, give its workloads alone.
Creation create_pods(const Admission& admission, std::vector<const Workload*> workloads);
Creation create_pods(const Admission& admission);

}  // namespace poolwright
