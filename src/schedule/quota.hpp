// Which pods a ResourceQuota covers, and what it charges them.
#pragma once

#include "schedule/admission.hpp"

namespace poolwright {

/// Adds a row for each key that pods are charged for, and refuses the pods that lack a value which a quota
/// needs.
void apply_quotas(Admission& admission);

}  // namespace poolwright
