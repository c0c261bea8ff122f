#pragma once

#include "schedule/admission.hpp"

namespace poolwright {

/// Takes Kueue's decisions for the workloads that name a queue. Each gains its flavors' labels and
/// tolerations, or is refused, or gets a quota row that caps its pods.
void apply_queues(Admission& admission);

}  // namespace poolwright
