#include <poolwright/verify.hpp>

#include "write/common.hpp"

namespace poolwright {

std::string to_json(const Verification& verification) {
  return Json::object(with_basis({{"schema", "poolwright.verification/v1"},
                                  {"valid", verification.valid()},
                                  {"feasible", verification.feasible},
                                  {"bound_proven", verification.bound_proven},
                                  {"cost_per_hour", verification.cost_per_hour},
                                  {"lower_bound", verification.lower_bound},
                                  {"faults", Json::array_of(verification.faults)}},
                                 verification.basis))
      .document();
}

}  // namespace poolwright
