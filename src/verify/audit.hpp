// What the checks of one plan share. Nothing in this folder calls the planner: it takes the meaning of "fits"
// from schedule/, and the statement of the problem from problem/.
#pragma once

#include <poolwright/plan.hpp>

#include <map>
#include <string>
#include <tuple>
#include <vector>

#include "schedule/placement.hpp"
#include "support/monitor.hpp"

namespace poolwright {

/// A claim of the plan that does not hold.
struct Refuted {
  std::string reason;
};

class Audit {
 public:
  Audit(const Rules& scenario_rules, const Plan& audited, Monitor& call_monitor);

  /// These throw Refuted for a node that the scenario does not have.
  [[nodiscard]] std::size_t option_of(const Purchase& node) const;
  [[nodiscard]] std::size_t option_of(const NodeUse& node) const;

  const Rules& rules;
  const Plan& plan;
  Monitor& monitor;
  std::vector<std::int64_t> placed;  ///< By pod set. Set by check_fleet.

 private:
  using Identity = std::tuple<std::string, std::string, std::string, CapacityType, Labels, std::string, bool>;
  static Identity identity_of(const Purchase& node);

  std::map<Identity, std::size_t> by_identity_;
};

/// Adds a fault for each way in which the nodes cannot be bought or hold their pods. Returns their cost.
Money check_fleet(Audit& audit, std::vector<std::string>& faults);

struct Proven {
  Money lower_bound{};       ///< On the cost of the pods that the plan places.
  bool most_placed = false;  ///< No plan places more pods, highest priority first.
  Money for_as_many{};       ///< On the cost of any plan that places as many.
};

/// What the certificate proves. Throws Refuted if any step of it is wrong. Call it after check_fleet.
Proven check_certificate(const Audit& audit);

}  // namespace poolwright
