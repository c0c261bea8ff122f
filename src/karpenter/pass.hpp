// One run of Karpenter's scheduler. Provisioning, each test of consolidation and a plan's baseline all use
// it.
#pragma once

#include <map>
#include <span>
#include <vector>

#include "karpenter/claims.hpp"

namespace poolwright::karpenter {

/// Pods of one demand, in a claim or on each of several nodes.
struct Landing {
  std::size_t demand = 0;
  std::int64_t each = 0;
  const EquivalenceGroup* peers = nullptr;  ///< Null for a claim.
  std::size_t first = 0;                    ///< The claim; or a position among the peers that are not moved.
  std::size_t nodes = 1;
};

/// Pods of one demand, on one node or else in one claim.
struct Seat {
  std::size_t demand = 0;
  std::int64_t pods = 0;
  NodeId node = no_node;
  std::size_t claim = 0;
};

/// It points into the census, and so lasts until that is refreshed.
struct Outcome {
  std::vector<Demand> demands{};
  std::vector<Landing> landings{};
  std::vector<Claim> claims{};
  std::vector<NodeId> moved{};
  std::map<JobId, std::size_t> zones{};  ///< Of the demands' ties; `no_domain` where none was settled.
  bool moves_to_in_flight = false;       ///< Whether a moved pod is on a node that is not initialized.

  [[nodiscard]] std::vector<Seat> seats() const;
  /// The nodes that are given pods, in rising order.
  [[nodiscard]] std::vector<NodeId> nodes_used() const;
};

enum class Extent {
  whole,
  while_viable,  ///< It stops once consolidation must fail: at a second claim, or at a node in flight.
};

/// Places the demands as if the nodes of `moved` were gone.
Outcome run_pass(const Scene& scene, std::vector<Demand> demands, std::span<const NodeId> moved = {},
                 Extent extent = Extent::whole);

}  // namespace poolwright::karpenter
