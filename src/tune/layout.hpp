// The pools that a design stands for.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "tune/design.hpp"
#include "tune/study.hpp"

namespace poolwright::tuning {

struct LanePool {
  std::string name{};
  std::int64_t weight = 0;     ///< Of a NodePool.
  std::int64_t max_nodes = 0;  ///< Of a group.
  Labels selector{};           ///< What sends a pod to it.
};

struct BasePool {
  std::int64_t weight = 0;
  std::optional<std::int64_t> max_nodes{};  ///< What its lanes leave a group.
  bool removed = false;
  std::vector<std::string> only_types{};  ///< If a Karpenter pool is narrowed.
};

struct Layout {
  std::vector<LanePool> lanes;
  std::vector<BasePool> bases;
};

/// Unset if the design breaks a constraint: too many pools, a maximum that cannot be shared out, or a pod
/// that no longer fits any pool.
std::optional<Layout> layout_of(const Study& study, const Design& design);

}  // namespace poolwright::tuning
