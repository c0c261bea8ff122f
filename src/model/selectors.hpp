// Which pods a selector or a disruption budget picks, and what evicting them means.
#pragma once

#include <poolwright/model/workload.hpp>

#include <span>

namespace poolwright {

/// Whether every requirement holds, which is so if there are none.
bool selects(std::span<const Requirement> selector, const Labels& labels);

/// Whether a term of `owner` picks `pod`.
bool selects(const PodAffinityTerm& term, const PodSpec& owner, const PodSpec& pod);
bool selects(const TopologySpread& spread, const PodSpec& owner, const PodSpec& pod);

bool covers(const PodDisruptionBudget& budget, const PodSpec& pod);

/// Of `expected` pods under the budget, `healthy` are running. Percentages round up, as in Kubernetes.
std::int64_t evictions_allowed(const PodDisruptionBudget& budget, std::int64_t expected,
                               std::int64_t healthy);

}  // namespace poolwright
