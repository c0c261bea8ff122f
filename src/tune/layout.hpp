// The pools that a design stands for, and writing them into the input's files.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "tune/design.hpp"
#include "tune/knobs.hpp"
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

/// In patch.cpp. The input with the design applied, and a table of the period's jobs.
Bundle patched_input(const Study& study, std::span<const Knob> knobs, const Design& design,
                     const Period& period);

}  // namespace poolwright::tuning
