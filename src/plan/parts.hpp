// From pod classes and node options to independent Packings.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "plan/classes.hpp"
#include "plan/packing.hpp"

namespace poolwright {

/// One entry of a pool's `limits`.
struct Cap {
  std::size_t pool = 0;
  std::string resource;
  std::int64_t most = 0;

  [[nodiscard]] std::int64_t use(const NodeOptions& options, std::size_t option) const {
    return options[option].pool == pool ? options.limit_use(option, resource) : 0;
  }
  friend auto operator<=>(const Cap&, const Cap&) = default;
};

/// Classes that share no node and no cap with any others.
struct Part {
  std::vector<std::size_t> classes;  ///< One for each item.
  std::vector<std::size_t>
      options;            ///< One for each bin, cheapest first. Any other is no better than one here.
  std::vector<Cap> caps;  ///< One for each limit.
  Packing packing;
};

/// Classes that fit no option are in no part.
std::vector<Part> split_into_parts(const NodeOptions& options, std::span<const PodClass> classes,
                                   std::span<const Cap> caps, Monitor& monitor);

}  // namespace poolwright
