#pragma once

#include <string_view>

namespace poolwright {

/// Kinds that an API version no longer serves.
struct Removal {
  std::string_view api_version;
  std::string_view kinds;  ///< Space-separated.
  std::string_view removed_in;
  std::string_view replacement;  ///< Empty if there is none.
  bool same_fields = true;       ///< Whether the replacement's reader suits the old version too.
};

/// Null if the kind is still served in this version, or never was.
const Removal* find_removal(std::string_view api_version, std::string_view kind);

}  // namespace poolwright
