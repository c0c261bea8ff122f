// The size of a MIG slice, from its profile's name.
#pragma once

#include <algorithm>
#include <cstdint>
#include <string_view>

#include "catalog/accelerators.hpp"
#include "support/strings.hpp"
#include "support/wide.hpp"

namespace poolwright {

/// The 3 of `3g.40gb`; 0 if the name has no such number.
inline std::int64_t slice_compute(std::string_view profile) {
  profile = profile.substr(0, profile.find("g."));
  return parse_integer(profile.substr(profile.find_last_not_of("0123456789") + 1)).value_or(0);
}

/// The 40 of `3g.40gb`.
inline std::int64_t slice_memory_gb(std::string_view profile) {
  profile.remove_prefix(profile.find('.') + 1);
  return parse_integer(profile.substr(0, profile.find('g'))).value_or(0);
}

/// The slice's part of the GPU's compute. Without a profile, the smallest.
inline double slice_fraction(std::string_view profile, const Accelerator* gpu, std::string_view model) {
  std::int64_t whole = matches_glob("*A30", model) ? 4 : 7;  // No catalog sells an A30.
  if (gpu != nullptr && !gpu->mig.empty()) whole = slice_compute(gpu->mig.back().name);
  return real(std::clamp<std::int64_t>(slice_compute(profile), 1, whole)) / real(whole);
}

}  // namespace poolwright
