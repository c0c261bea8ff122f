// How much a node, or a pool within its limits, can hold.
#pragma once

#include <functional>
#include <optional>
#include <string>

#include "schedule/node_options.hpp"

namespace poolwright {

/// `request` includes the pod's one `pods` slot.
std::int64_t pods_per_node(const NodeOptions& options, std::size_t option, const Amounts& request);

/// Whether its pool's limits allow even one node of this option, which is not an existing node.
bool within_limits(const NodeOptions& options, std::size_t option);

struct Ceiling {
  std::int64_t most = 0;
  std::string limit;  ///< The resource whose limit sets it.
};

/// An upper bound on the summed `worth` of nodes among `usable`, which are of one pool, within that pool's
/// limits. Unset if they are unlimited.
std::optional<Ceiling> ceiling(const NodeOptions& options, const std::vector<std::size_t>& usable,
                               const std::function<std::int64_t(std::size_t)>& worth);

}  // namespace poolwright
