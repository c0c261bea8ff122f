// Whether a label selector picks a pod.
#pragma once

#include <poolwright/model/workload.hpp>

#include <span>

namespace poolwright {

/// Whether every requirement holds, which is so if there are none.
bool selects(std::span<const Requirement> selector, const Labels& labels);

/// Whether a term of `owner` picks `pod`.
bool selects(const PodAffinityTerm& term, const PodSpec& owner, const PodSpec& pod);
bool selects(const TopologySpread& spread, const PodSpec& owner, const PodSpec& pod);

}  // namespace poolwright
