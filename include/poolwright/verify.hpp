#pragma once

#include <poolwright/plan.hpp>

#include <string>
#include <vector>

namespace poolwright {

struct Verification {
  bool feasible = false;  ///< The nodes exist, hold their pods, keep to limits and cost what the plan says.
  bool bound_proven =
      false;              ///< The certificate proves the plan's lower bound, and `optimal` if it is claimed.
  Money cost_per_hour{};  ///< Recomputed at the scenario's prices.
  Money lower_bound{};    ///< What the certificate was found to prove.
  std::vector<std::string> faults{};
  Basis basis{};

  [[nodiscard]] bool valid() const { return feasible && bound_proven; }
};

/// Rechecks a plan against a scenario, in exact arithmetic and without the planner's search. A wrong plan
/// is a result, not an error. Throws InputError or Cancelled.
Verification verify(const Scenario& scenario, const Plan& plan, const Control* control = nullptr);

/// A document with schema `poolwright.verification/v1`.
std::string to_json(const Verification& verification);

}  // namespace poolwright
