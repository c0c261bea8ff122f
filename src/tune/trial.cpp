#include "tune/trial.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <numeric>
#include <tuple>

#include "karpenter/baseline.hpp"
#include "model/unfinished.hpp"
#include "read/scenario.hpp"
#include "simulate/replay.hpp"

namespace poolwright::tuning {
namespace {

Outcome judged(const Simulation& run, bool steady) {
  Outcome outcome{.cost = run.cost,
                  .wait = run.wait_seconds.p95,
                  .undone = run.jobs.submitted - run.jobs.finished,
                  .seed = run.seed};
  if (steady && !run.series.empty()) {
    outcome.cost = run.series.back().cost_per_hour;
    outcome.undone = static_cast<std::int64_t>(std::ceil(run.series.back().pods_pending));
  }
  outcome.undone = std::max(outcome.undone, std::ssize(run.stuck));
  for (const StuckJob& job : run.stuck) outcome.stuck.insert(job.name);
  for (const ServiceRun& service : run.services) {
    outcome.wait = std::max(outcome.wait, static_cast<std::int64_t>(std::ceil(service.mean_delay_seconds)));
    outcome.dropped += std::llround(service.dropped);
  }
  return outcome;
}

Money first_launches(const Scenario& scenario, Monitor& monitor) {
  const Admission admission = admit(scenario);
  const NodeOptions nodes(admission.scenario);
  Money cost = nodes.committed();
  for (const std::size_t option : provision_as_karpenter(Rules(nodes, admission, monitor), monitor).launched)
    cost += nodes[option].price;
  return cost;
}

}  // namespace

std::vector<bool> Period::holds(std::span<const Job> jobs) const {
  std::map<std::string_view, std::size_t> by_name;
  if (std::ranges::any_of(jobs, [](const Job& job) { return !job.after.empty(); })) {
    for (std::size_t k = 0; k < jobs.size(); ++k) by_name[jobs[k].name] = k;
  }
  // Each chain of jobs is led by its earliest.
  std::vector<std::size_t> leader(jobs.size());
  std::iota(leader.begin(), leader.end(), 0);
  const auto leader_of = [&](std::size_t job) {
    while (leader[job] != job) job = leader[job] = leader[leader[job]];
    return job;
  };
  for (std::size_t k = 0; k < jobs.size(); ++k) {
    for (const std::string& name : jobs[k].after) {
      if (!by_name.contains(name)) continue;
      std::size_t early = leader_of(by_name.at(name));
      std::size_t late = leader_of(k);
      if (jobs[late].submit_seconds < jobs[early].submit_seconds) std::swap(early, late);
      leader[late] = early;
    }
  }
  std::vector<bool> held(jobs.size());
  for (std::size_t k = 0; k < jobs.size(); ++k) {
    const std::int64_t time = jobs[leader_of(k)].submit_seconds;
    held[k] = time >= from && time < until;
  }
  return held;
}

void keep_period(Scenario& scenario, const Period& period) {
  take_unfinished_as_jobs(scenario);
  const std::vector<bool> held = period.holds(scenario.jobs);
  std::vector<Job> kept;
  for (std::size_t k = 0; k < held.size(); ++k) {
    if (held[k]) kept.push_back(std::move(scenario.jobs[k]));
  }
  scenario.jobs = std::move(kept);
}

Scenario scenario_of(const Trial& trial, const ReadOptions& reading, const Catalog* catalog,
                     Monitor& monitor) {
  Scenario scenario = read_exported(trial.files, reading, catalog, monitor);
  keep_period(scenario, trial.period);
  return scenario;
}

Outcome outcome_of(const Scenario& scenario, Autoscaler autoscaler, int seeds, const TuneOptions& options,
                   Workers& workers) {
  const LiveModel model(scenario, workers.monitor(), loaded_targets(scenario));
  Basis unused;
  const std::vector<ServiceModel> services = service_models(model, unused);
  Outcome worst{.cost = {-1}};
  for (int k = 0; k < seeds; ++k) {
    const ReplayOrder order{autoscaler,          options.seed + k, options.conditions, {}, false,
                            [](std::int64_t) {}, services};
    const Outcome one = judged(replay(model, order, workers).simulation, is_steady(scenario));
    if (one.cost > worst.cost) std::tie(worst.cost, worst.seed) = std::pair(one.cost, one.seed);
    worst.wait = std::max(worst.wait, one.wait);
    worst.undone = std::max(worst.undone, one.undone);
    worst.dropped = std::max(worst.dropped, one.dropped);
    worst.stuck.insert(one.stuck.begin(), one.stuck.end());
  }
  const bool at_once = is_steady(scenario) && autoscaler == Autoscaler::karpenter && scenario.nodes.empty();
  worst.parts = {worst.cost, at_once ? first_launches(scenario, workers.monitor()) : worst.cost};
  return worst;
}

Outcome run_trial(const Trial& trial, const ReadOptions& reading, const TuneOptions& options,
                  const Catalog* catalog, Workers& workers) {
  Scenario scenario = scenario_of(trial, reading, catalog, workers.monitor());
  if (!trial.middle) return outcome_of(scenario, trial.autoscaler, trial.seeds, options, workers);
  std::array<Scenario, 2> halves{scenario};
  halves[1] = std::move(scenario);
  std::array<Outcome, 2> outcomes;
  workers.for_each(halves.size(), [&](std::size_t k) {
    keep_period(halves.at(k), k == 0 ? Period{.until = *trial.middle} : Period{.from = *trial.middle});
    outcomes.at(k) = outcome_of(halves.at(k), trial.autoscaler, trial.seeds, options, workers);
  });
  auto& [early, late] = outcomes;
  early.stuck.insert(late.stuck.begin(), late.stuck.end());
  return {early.cost + late.cost,       std::max(early.wait, late.wait), early.undone + late.undone,
          early.dropped + late.dropped, {early.cost, late.cost},         std::move(early.stuck)};
}

}  // namespace poolwright::tuning
