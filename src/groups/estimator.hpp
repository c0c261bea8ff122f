// Cluster Autoscaler's bin-packing estimator: how many nodes of one group the Pending pods would take.
#pragma once

#include <span>
#include <vector>

#include "groups/demand.hpp"

namespace poolwright::groups {

/// What one loop chooses a scale-up from.
struct Round {
  Snapshot& cluster;
  const GroupRegistry& registry;
  std::span<const Lot> lots;
  std::int64_t most_nodes;  ///< What `max-nodes-total` leaves.
  Time now;

  /// Whether the lot's pods seem to fit an empty node of the option.
  [[nodiscard]] bool suits(const Lot& lot, std::size_t option) const;
  /// The options of `among` for which that is so.
  [[nodiscard]] BitSet suiting(const Lot& lot, const BitSet& among) const;
};

/// One way to scale up.
struct Expansion {
  std::size_t option = 0;
  std::int64_t nodes = 0;  ///< A slice counts once.
  std::int64_t pods = 0;
  std::vector<std::int64_t> helped{};  ///< By lot: so many of its first pods.

  /// What the helped pods ask for, in all.
  [[nodiscard]] double requested(const Round& round, std::string_view resource) const;
};

/// If `moves` is given, it gets each helped pod, with the number of its new node.
Expansion estimate(const Round& round, std::size_t option, std::vector<Move>* moves = nullptr);

/// One for each of the options that would help a pod.
std::vector<Expansion> expansions_among(const Round& round, const BitSet& options);

}  // namespace poolwright::groups
