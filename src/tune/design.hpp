// A candidate configuration, as a difference from the input.
//
// The input's pools are its hard constraints, so the search invents none. It carves lanes from them: a lane
// has all of its base pool's settings, and only a few instance types.
#pragma once

#include <compare>
#include <cstdint>
#include <map>
#include <string>
#include <vector>

namespace poolwright::tuning {

enum class Purchasing { as_base, on_demand, spot };

/// A few instance types of one base pool, set aside for some classes of pod. It is written out as a NodePool,
/// a node group or a ComputeClass.
struct Lane {
  /// Into Study::kinds, all of one base. The first is the largest, and the rest are for part-filled nodes.
  std::vector<std::size_t> kinds{};
  /// If not, it is no pool of its own: pods select its type within a Karpenter pool, or it is its base group.
  bool own_pool = true;
  std::vector<std::size_t> classes{};  ///< Those that it is meant for, into Study::classes.
  std::int64_t usual_nodes = 0;        ///< Estimates, as is the next.
  std::int64_t peak_nodes = 1;
  Purchasing purchasing = Purchasing::as_base;
  std::int64_t min_nodes = 0;
  std::int64_t reserved = 0;

  friend auto operator<=>(const Lane&, const Lane&) = default;
};

struct Design {
  std::vector<Lane> lanes{};  ///< Sorted.
  bool steered = false;       ///< Whether pods select their lanes. If not, they take the cheapest that fits.
  /// Whether bases keep only their lanes' types: a Karpenter pool is narrowed, and a group is removed.
  bool narrowed = false;
  std::map<std::string, std::string> settings{};  ///< By Knob::key.

  friend auto operator<=>(const Design&, const Design&) = default;
};

}  // namespace poolwright::tuning
