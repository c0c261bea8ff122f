// What could give a pod a node although the model finds none. A finding with a doubt is never an error.
#pragma once

#include <string>

#include "check/survey.hpp"

namespace poolwright {

/// Why the pod may fit after all, as a clause. Empty if nothing outside the input is likely to help it.
std::string doubt_about(const Survey& survey, const PodSpec& pod);

/// Why the input may describe nodes that the model lacks, as a clause. Empty if it does not.
std::string doubt_about_pools(const Scenario& scenario);
/// The same, leaving aside what a Pulumi stack does not show.
std::string doubt_about_manifests(const Scenario& scenario);

/// Of a pool with no options: whether it would have none in a fuller catalog too.
bool is_surely_empty(const Survey& survey, std::size_t pool);

/// Whether a pool that the catalog cannot describe would let the pod on.
bool may_use_foreign_pool(const Survey& survey, const PodSpec& pod);

/// The pod without its rules on labels that a node gains after launch.
PodSpec without_late_labels(PodSpec pod);

}  // namespace poolwright
