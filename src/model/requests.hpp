// From a pod's containers to the one request that the scheduler sees.
#pragma once

#include <vector>

#include "model/quantity.hpp"

namespace poolwright {

/// A `resources` block as written.
struct ResourceSpec {
  Quantities requests;
  Quantities limits;
};

struct InitContainer {
  ResourceSpec resources;
  bool sidecar = false;  ///< Keeps running beside everything that starts after it.
};

struct PodResources {
  std::vector<ResourceSpec> containers;
  std::vector<InitContainer> init_containers;  ///< In starting order.
  ResourceSpec pod_level;
  Quantities overhead;
};

/// The most that the containers request at any one time. A limit stands in for a missing request.
Quantities container_requests(const PodResources& pod);

/// The containers' requests, replaced by any pod-level ones, plus overhead. Zero amounts are left out.
Resources effective_requests(const PodResources& pod);

}  // namespace poolwright
