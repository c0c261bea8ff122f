// One run of the simulator: one policy, with one seed.
#pragma once

#include <poolwright/simulate.hpp>

#include <functional>
#include <vector>

#include "autoscale/live_model.hpp"
#include "simulate/services.hpp"
#include "support/workers.hpp"

namespace poolwright {

struct Replayed {
  Simulation simulation;            ///< Without its floor, comparison and basis.
  std::vector<Wide> pod_seconds;    ///< Of work that was kept, by shape.
  std::vector<Time> seconds_short;  ///< By pool: of its minimum.
  std::vector<ServiceFacts> services;
};

struct ReplayOrder {
  Autoscaler autoscaler = Autoscaler::karpenter;
  std::uint64_t seed = 1;
  const Conditions& conditions;
  std::optional<Time> until_seconds;
  bool log = false;
  std::function<void(std::int64_t)> jobs_ended;  ///< Told now and then how many more have.
  std::span<const ServiceModel> services{};
};

/// It always ends. Throws Cancelled.
Replayed replay(const LiveModel& model, const ReplayOrder& order, Workers& workers);

}  // namespace poolwright
