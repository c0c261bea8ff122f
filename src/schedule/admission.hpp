// What the API server and Kueue do to pods before any scheduler sees them.
#pragma once

#include <poolwright/model/scenario.hpp>

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "model/quantity.hpp"

namespace poolwright {

/// One key of one ResourceQuota, as it bears on pods that are yet to be created.
struct QuotaRow {
  std::string quota;  ///< `namespace/name`.
  std::string key;
  Quantity hard = 0;
  Quantity used = 0;                        ///< By pods that exist. It may be above `hard`.
  std::map<std::string, Quantity> charges;  ///< Of one new pod, by workload. Each is above 0.
};

struct Admission {
  /// With defaults, overhead, priorities, and the selectors and tolerations that admission adds.
  Scenario scenario;
  /// By workload: why none of its pods that are yet to be created will be, whatever room the quotas have.
  std::map<std::string, std::string> refused;
  std::vector<QuotaRow> quota_rows;  ///< By quota, then key.
};

/// The scenario must be valid.
Admission admit(const Scenario& scenario);

/// The API server's message for one more pod of `workload`, once this many new pods of each workload have
/// been created. Empty if every quota has room for it.
std::string why_over_quota(const Admission& admission, const std::string& workload,
                           const std::map<std::string, std::int64_t>& created);

}  // namespace poolwright
