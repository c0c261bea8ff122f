// Why a workload goes where it does.
#pragma once

#include <poolwright/check.hpp>
#include <poolwright/plan.hpp>

#include <functional>

#include "check/survey.hpp"

namespace poolwright {

using Planner = std::function<Plan(const Scenario&)>;

/// Throws InputError if no workload has the name.
std::vector<Explanation> explain(const Survey& survey, const CheckOptions& options, const Planner& planner);

}  // namespace poolwright
