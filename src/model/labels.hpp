// What Karpenter knows about node labels.
#pragma once

#include <poolwright/model/catalog.hpp>

#include <string>
#include <string_view>
#include <vector>

namespace poolwright {

/// The current name of a label that has older or equivalent ones.
std::string canonical_key(std::string_view key);

/// The labels that the cloud sets, as opposed to those that a pool makes up.
const std::vector<std::string>& well_known_labels();
bool is_well_known(std::string_view key);

/// A well-known label that every real node has, but that a catalog may not record.
bool may_be_unrecorded(std::string_view key);

/// The value of `karpenter.sh/capacity-type`.
std::string_view to_string(CapacityType type);

}  // namespace poolwright
