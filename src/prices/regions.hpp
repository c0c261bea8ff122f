// How the clouds name their regions and zones, and which region a catalog is made for.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "prices/price_file.hpp"

namespace poolwright {

/// `us-east-1` for `us-east-1a`, `us-central1` for `us-central1-a`, `eastus` for `eastus-2`. Empty for any
/// other kind of name, such as a Local Zone's or a zone ID.
std::string region_of_plain_zone(Cloud cloud, std::string_view zone);

/// The cloud whose regions have names of this shape.
Cloud cloud_of_region(std::string_view region);

struct RegionChoice {
  std::string region{};  ///< Empty if no file names one.
  std::string note{};
};

/// One in which every file that has prices for `cloud`, and says where, has some: `wanted`, the input's, the
/// only one or the built-in table's. Throws InputError if there is none, or no telling which.
RegionChoice choose_region(Cloud cloud, std::span<const PriceFile* const> files, const std::string& wanted,
                           const std::string& of_input);

}  // namespace poolwright
