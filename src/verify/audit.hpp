// What the checks of one plan share. Nothing in this folder calls the planner: it uses the meaning of "fits"
// from schedule/, and from plan/ only the plain types of the certificate.
#pragma once

#include <poolwright/plan.hpp>

#include <map>
#include <string>
#include <tuple>
#include <vector>

#include "schedule/node_options.hpp"
#include "support/monitor.hpp"

namespace poolwright {

/// A claim of the plan that does not hold.
struct Refuted {
  std::string reason;
};

class Audit {
 public:
  Audit(const NodeOptions& node_options, const Plan& audited, Monitor& call_monitor);

  struct Pods {
    const Workload* workload = nullptr;
    Amounts request;
    BitSet admitted_by;
    BitSet fits;
    std::int64_t placed = 0;  ///< Set by check_fleet.
  };

  /// These throw Refuted for a name or a node that the scenario does not have.
  [[nodiscard]] Pods& pods_of(const std::string& workload);
  [[nodiscard]] std::size_t option_of(const Purchase& node) const;

  const NodeOptions& options;
  const Plan& plan;
  Monitor& monitor;
  std::map<std::string, Pods> workloads;

 private:
  using Identity = std::tuple<std::string, std::string, std::string, CapacityType, Labels>;
  static Identity identity_of(const Purchase& node);

  std::map<Identity, std::size_t> by_identity_;
};

/// Adds a fault for each way in which the nodes cannot be bought or hold their pods. Returns their cost.
Money check_fleet(Audit& audit, std::vector<std::string>& faults);

struct Proven {
  Money lower_bound;
  bool most_placed = true;  ///< No plan places more pods, highest priority first.
};

/// What the certificate proves. Throws Refuted if any step of it is wrong. Call it after check_fleet.
Proven check_certificate(Audit& audit);

}  // namespace poolwright
