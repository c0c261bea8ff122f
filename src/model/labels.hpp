// What Karpenter knows about node labels.
#pragma once

#include <poolwright/model/catalog.hpp>

#include <array>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace poolwright {

/// Empty if it is absent.
std::string_view label_in(const Labels& labels, std::string_view key);

/// The current name of a label that has older or equivalent ones.
std::string canonical_key(std::string_view key);

/// The labels that the cloud sets, as opposed to those that a pool makes up.
const std::vector<std::string>& well_known_labels();
bool is_well_known(std::string_view key);

/// A well-known label that every real node has, but that a catalog may not record.
bool may_be_unrecorded(std::string_view key);

/// `amd64` or `arm64`, from any of their usual names. Empty for any other.
std::string kubernetes_arch(std::string_view name);

/// The values of `karpenter.sh/capacity-type`.
inline constexpr std::array<std::pair<std::string_view, CapacityType>, 3> capacity_type_names = {
    {{"on-demand", CapacityType::on_demand},
     {"spot", CapacityType::spot},
     {"reserved", CapacityType::reserved}}};
std::string_view to_string(CapacityType type);

inline constexpr std::array<std::pair<std::string_view, Cloud>, 3> cloud_names = {
    {{"aws", Cloud::aws}, {"gcp", Cloud::gcp}, {"azure", Cloud::azure}}};
std::string_view to_string(Cloud cloud);

}  // namespace poolwright
