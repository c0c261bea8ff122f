// From a pod's containers to the totals that the scheduler and the quotas see.
#pragma once

#include <poolwright/model/workload.hpp>

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "model/api_quantity.hpp"

namespace poolwright {

/// A `resources` block.
struct ResourceSpec {
  ApiQuantities requests{};
  ApiQuantities limits{};
};

struct DeclaredContainer {
  std::string name{};
  ResourceSpec resources{};
  bool sidecar = false;  ///< An init container that keeps running beside everything that starts after it.
};

/// What admission needs of a pod beyond PodSpec.
struct detail::DeclaredPod {
  std::vector<DeclaredContainer> containers{};
  std::vector<DeclaredContainer> init_containers{};  ///< In starting order.
  ResourceSpec pod_level{};
  ApiQuantities overhead{};
  bool has_priority = false;  ///< Whether it gives a number, as every pod that was admitted does.
  bool has_deadline = false;
  bool crosses_namespaces = false;  ///< Whether a pod affinity term, if only a preferred one, names any.
};
using detail::DeclaredPod;

/// Fills in missing requests, as the API server does before admission: a container's from its limit, and the
/// pod's, if it has any limit, from the containers' total or else from that limit.
void default_requests(DeclaredPod& pod);

/// The most that the containers request at any one time.
ApiQuantities container_requests(const DeclaredPod& pod);

/// The containers' totals, replaced by any pod-level values.
ResourceSpec totals_before_overhead(const DeclaredPod& pod);

/// Those, plus overhead, which joins only limits that exist.
ResourceSpec totals(const DeclaredPod& pod);

/// The total requests in the scheduler's units. Zero amounts are left out.
Resources effective_requests(const DeclaredPod& pod);

/// `Guaranteed`, `Burstable` or `BestEffort`.
std::string_view qos_class(const DeclaredPod& pod);

/// Never null. A pod built or resized in code is one container, `main`, whose limits equal its requests.
std::shared_ptr<const DeclaredPod> declared_of(const PodSpec& pod);

/// Whether a container's request may be below its limit. That of a device or of huge pages may not.
bool may_overcommit(std::string_view resource);

}  // namespace poolwright
