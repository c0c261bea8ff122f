// From pod classes and node options to independent Packings.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "problem/classes.hpp"
#include "problem/packing.hpp"

namespace poolwright {

/// One entry of a pool's `limits`, less what its existing nodes use.
struct Cap {
  std::size_t pool = 0;
  std::string resource;
  std::int64_t most = 0;

  [[nodiscard]] std::int64_t use(const NodeOptions& options, std::size_t option) const {
    return options[option].pool == pool ? options.limit_use(option, resource) : 0;
  }
  friend auto operator<=>(const Cap&, const Cap&) = default;
};

/// Classes that share no node, cap or quota with any others. The packing's limits are the quotas, the caps,
/// then the number of nodes in each bin of existing ones.
struct Part {
  std::vector<std::size_t> classes;  ///< One for each item.
  /// For each bin, cheapest first: a pool's option, or existing nodes that are alike. Any other option is no
  /// better than one here.
  std::vector<std::vector<std::size_t>> options;
  std::vector<std::size_t> quotas;
  std::vector<Cap> caps;
  Packing packing;
};

/// Classes that fit no option are in no part.
std::vector<Part> split_into_parts(const Rules& rules, std::span<const PodClass> classes,
                                   std::span<const Cap> caps, Monitor& monitor);

}  // namespace poolwright
