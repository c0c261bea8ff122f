#include "schedule/admission.hpp"

namespace poolwright {

Admission admit(const Scenario& scenario) { return {scenario, {}, {}}; }

std::string why_over_quota(const Admission&, const std::string&, const std::map<std::string, std::int64_t>&) {
  return "";
}

}  // namespace poolwright
