// What results say about pod autoscalers, whether they run them or not.
#pragma once

#include <poolwright/model/scenario.hpp>

#include <span>

namespace poolwright {

/// For a verb that runs them.
void describe_scalers(std::span<const PodScaler> scalers, Basis& basis);

/// For one that takes each workload at its replicas.
void note_scalers_left_out(const Scenario& scenario, Basis& basis);

}  // namespace poolwright
