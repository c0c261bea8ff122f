#pragma once

#include <optional>

#include "schedule/node_options.hpp"

namespace poolwright {

struct NearMiss {
  Resources requests;  ///< Those to lower, at their new amounts.
  std::size_t option = 0;
  std::int64_t pods_per_node = 0;  ///< On that option, afterwards.
  Money before;                    ///< The cheapest nodes for these pods alone.
  Money after;
};

/// A cut of at most 15% in CPU or memory that saves at least 15%, and more than it cuts, both for `count`
/// pods alone and for each pod of a full node. The second test passes over pods that would share a node with
/// others.
std::optional<NearMiss> find_near_miss(const NodeOptions& options, const PodSpec& pod, std::int64_t count);

}  // namespace poolwright
