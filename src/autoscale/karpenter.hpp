#pragma once

#include <cstdint>
#include <vector>

#include "schedule/node_options.hpp"
#include "support/monitor.hpp"

namespace poolwright {

struct Provisioning {
  std::vector<std::size_t> launched;  ///< The option of each node, in order of launch.
  std::int64_t unplaced = 0;          ///< Pods.
};

/// What Karpenter launches into an empty cluster when all of the scenario's pods are pending at once: its
/// provisioning pass, repeated until one places nothing. Every launch succeeds.
Provisioning provision_as_karpenter(const NodeOptions& options, Monitor& monitor);

}  // namespace poolwright
