// The cloud and region that an input was written for.
#pragma once

#include <poolwright/model/scenario.hpp>

#include <optional>
#include <string>
#include <string_view>

namespace poolwright {

struct Home {
  std::optional<Cloud> cloud;  ///< Unset if nothing in the input tells.
  std::string region;          ///< Empty if nothing tells.
};

/// Asks the pools, then the nodes, then overrides and reservations, then the pods. The first of these to name
/// a cloud decides, by a majority. The catalog is not looked at.
Home home_of(const Scenario& scenario);

/// Empty if no cloud names its zones like this.
std::string region_of_zone(std::string_view zone);

}  // namespace poolwright
