// Whether the pools' limits hold less than is needed, even if nothing else counts against them.
#pragma once

#include <functional>
#include <optional>
#include <string>

#include "check/capacity.hpp"
#include "check/rules.hpp"
#include "check/survey.hpp"

namespace poolwright {

/// The ceiling over `homes`, if it is below `need`.
std::optional<Ceiling> shortfall(const Survey& survey, const BitSet& homes, Wide need,
                                 const std::function<std::int64_t(std::size_t)>& worth);

/// Whether nothing but the input's pools, as the catalog knows them, could take the pod.
bool has_only_pools(const Survey& survey, const PodSpec& pod);

std::optional<Ceiling> pods_shortfall(const Survey& survey, const Shape& shape, std::int64_t pods);

/// Names the limits, and then says `outcome`.
Claim claim_on_limits(const Survey& survey, const Ceiling& found, Severity severity,
                      const std::string& outcome);

}  // namespace poolwright
