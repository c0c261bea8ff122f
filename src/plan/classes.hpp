#pragma once

#include <vector>

#include "schedule/node_options.hpp"
#include "support/monitor.hpp"

namespace poolwright {

/// Pods that are interchangeable: the same requests, priority and choice of nodes.
struct PodClass {
  Amounts request;
  std::int32_t priority = 0;
  BitSet fits;                             ///< Node options.
  std::vector<const Workload*> workloads;  ///< By name.
  std::int64_t count = 0;
};

/// In an order that does not depend on the input's. Workloads without pods are left out.
std::vector<PodClass> classify(const NodeOptions& options, Monitor& monitor);

}  // namespace poolwright
