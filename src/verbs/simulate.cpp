#include <poolwright/simulate.hpp>

#include <algorithm>
#include <atomic>

#include "autoscale/policy.hpp"
#include "model/kinds.hpp"
#include "model/validate.hpp"
#include "simulate/floor.hpp"
#include "simulate/replay.hpp"
#include "simulate/stock.hpp"
#include "support/option_checks.hpp"
#include "support/strings.hpp"
#include "verbs/conditions.hpp"
#include "verbs/scaler_notes.hpp"
#include "verbs/unfinished.hpp"
#include "verbs/warming.hpp"

namespace poolwright {
namespace {

void validate_run_options(const Scenario& scenario, const SimulateOptions& options) {
  validate(options.conditions);
  require_option(options.seeds >= 1 && options.seeds <= 1000, "seeds", "use 1 to 1000");
  require_threads(options.threads);
  const std::int64_t until = options.until_seconds.value_or(1);
  require_option(until >= 1 && until <= longest_run, "until_seconds", "use a second to ten years");
  const std::int64_t period = options.forecast_period_seconds.value_or(0);
  require_option(period == 0 || (period >= 600 && period <= std::int64_t{31} * 24 * 3600),
                 "forecast_period_seconds", "use ten minutes to 31 days");
  if (options.forecast_period_seconds && scenario.loads.empty()) {
    refuse_option("forecast_period_seconds", "the input has no load to forecast",
                  "add a table of one over time, or a Load manifest");
  }
  if (std::ranges::count(options.autoscalers, Autoscaler::hpa) > 0) {
    refuse_option("autoscaler", "an HPA buys no nodes",
                  "name a node autoscaler, or none; each HPA runs beside it if its target has a load");
  }
}

std::vector<Autoscaler> autoscalers_to_run(const Scenario& scenario, std::vector<Autoscaler> asked) {
  if (asked.empty()) asked.push_back(usual_autoscaler(scenario));
  asked.push_back(Autoscaler::node_per_pod);
  std::vector<Autoscaler> distinct;
  for (const Autoscaler one : asked) {
    if (std::ranges::count(distinct, one) == 0) distinct.push_back(one);
  }
  return distinct;
}

/// The median of an even number is the lower of the middle two, so that it is a figure that a run gave.
auto range_over(std::span<const Simulation> runs, auto figure) {
  std::vector<std::decay_t<std::invoke_result_t<decltype(figure), const Simulation&>>> values;
  for (const Simulation& run : runs) values.push_back(std::invoke(figure, run));
  std::ranges::sort(values);
  return SeedRange<typename decltype(values)::value_type>{values.front(), values[(values.size() - 1) / 2],
                                                          values.back()};
}

AutoscalerRuns summarise_runs(std::span<const Simulation> runs) {
  return {runs.front().autoscaler,
          range_over(runs, &Simulation::cost),
          range_over(runs, [](const Simulation& run) { return run.wait_seconds.p95; }),
          range_over(runs, &Simulation::evictions),
          range_over(runs, [](const Simulation& run) { return run.jobs.finished; }),
          range_over(runs, [](const Simulation& run) { return run.gpu_hours.lost; }),
          range_over(runs, [](const Simulation& run) {
            double seconds = 0;
            for (const ServiceRun& service : run.services) seconds += service.seconds_over_target;
            return seconds;
          })};
}

void describe_conditions(const LiveModel& model, const Conditions& conditions, Basis& basis) {
  const Scenario& scenario = model.scenario();
  const NodeOptions& options = model.rules().options;
  const Time checkpoint = conditions.checkpoint_seconds;
  basis.assumptions.push_back(
      cat("A node boots in ", format_time(conditions.boot_seconds), ", and pulls a new image in ",
          format_time(conditions.pull_seconds), ". A job that does not say otherwise ",
          checkpoint == 0 ? "never saves its work."
                          : cat("saves its work every ", format_time(checkpoint), '.')));
  if (conditions.upgrade_every_seconds)
    basis.assumptions.emplace_back(
        "Only the autoscaler gke upgrades nodes, so only its costs include upgrades.");
  if (conditions.boot_seconds >= longest_boot) {
    basis.assumptions.push_back(cat("Cluster Autoscaler and GKE give up on a node that is not Ready within ",
                                    format_time(longest_boot), '.'));
  }
  if (scenario.loads.empty() &&
      std::ranges::any_of(scenario.workloads, [](const Workload& one) { return one.replicas > 0; })) {
    basis.assumptions.push_back(cat("Workloads have no duration, so they run throughout",
                                    scenario.jobs.empty() ? "; a job table gives jobs that end." : "."));
  }
  const auto is_spot = [&](std::size_t option) {
    return options[option].capacity_type == CapacityType::spot;
  };
  if (scenario.stock.empty()) {
    const bool unbroken =
        conditions.spot_interruptions_per_hour == 0 && std::ranges::any_of(options.all().members(), is_spot);
    basis.assumptions.push_back(
        cat("New nodes are always in stock", unbroken ? ", and spot nodes are never interrupted." : "."));
  }
  for (const Stock& stock : scenario.stock) {
    if (!covered_by(options, stock).empty()) continue;
    basis.not_modelled.push_back(
        {stock.origin.place, "Stock", "",
         "no pool has nodes of its types, zones and capacity type, so it limits nothing"});
  }
}

void describe_services(const LiveModel& model, std::span<const ServiceModel> services, Simulation& result) {
  Basis& basis = result.basis;
  std::vector<PodScaler> running;
  for (const ServiceModel& service : services) {
    if (service.scaler) running.push_back(*service.scaler);
    if (!service.series->repeats && (service.begins > result.start_seconds ||
                                     service.ends() < result.start_seconds + result.duration_seconds))
      basis.assumptions.push_back(cat("The load of ", service.name,
                                      " does not span the run, so it keeps its first value before it begins "
                                      "and its last after it ends."));
  }
  describe_scalers(running, basis);
  if (!services.empty())
    basis.assumptions.emplace_back(
        "A load is spread evenly over the ready replicas. It is held off until those that the run starts "
        "with are Ready.");
  for (const PodScaler* scaler : by_name(model.scenario().scalers)) {
    if (scaler->target.workloads.empty() ||
        std::ranges::count(model.loaded(), scaler, &LoadedTarget::scaler) > 0)
      continue;
    const bool broken = !may_be_scaled(scaler->target.kind) || !rivals_of(model.scenario(), *scaler).empty();
    basis.not_modelled.push_back({scaler->origin.place, object_of(*scaler), "",
                                  cat(broken ? "it cannot act (see `check`)" : "its target has no load",
                                      ", so ", scaler->target.name, " keeps its replicas")});
  }
}

/// Adds what only the first run reports.
void complete(Replayed& run, const LiveModel& model, const SimulateOptions& options,
              std::span<const ServiceModel> services, const Basis& of_services, Workers& workers) {
  Simulation& result = run.simulation;
  result.floor =
      proven_floor(model.rules(), run.pod_seconds, result.duration_seconds, workers, run.seconds_short);
  const Basis of_run =
      std::exchange(result.basis, basis_of(model, autoscalers_to_run(model.scenario(), options.autoscalers)));
  describe_conditions(model, options.conditions, result.basis);
  describe_services(model, services, result);
  for (const Basis* more : {&of_services, &of_run}) {
    std::ranges::copy(more->assumptions, std::back_inserter(result.basis.assumptions));
    std::ranges::copy(more->not_modelled, std::back_inserter(result.basis.not_modelled));
  }
}

}  // namespace

Simulation simulate(const Scenario& scenario, const SimulateOptions& options, const Control* control) {
  if (has_unfinished_work(scenario)) return simulate_so_far(scenario, options, control);
  validate_run_options(scenario, options);
  validate(scenario);
  Monitor monitor(control);
  monitor.set_stage("simulating");
  monitor.poll();
  Workers workers(options.threads, monitor);

  const std::vector<Autoscaler> autoscalers = autoscalers_to_run(scenario, options.autoscalers);
  const std::vector<LoadedTarget> loaded = loaded_targets(scenario);
  const std::size_t seeds = options.seeds;
  std::vector<Simulation> runs(autoscalers.size() * seeds);
  std::atomic<std::int64_t> ended = 0;
  const auto jobs_ended = [&](std::int64_t more) {
    if (more > 0) monitor.set_done(real(ended += more) / real(std::ssize(runs) * std::ssize(scenario.jobs)));
  };
  workers.for_each(runs.size(), [&](std::size_t index) {
    const LiveModel model(scenario, monitor, loaded);
    Basis of_services;
    const std::vector<ServiceModel> services = service_models(model, of_services);
    const ReplayOrder order{autoscalers[index / seeds],
                            options.seed + index % seeds,
                            options.conditions,
                            options.until_seconds,
                            options.log && index == 0,
                            jobs_ended,
                            services};
    const std::optional<Time>& period = options.forecast_period_seconds;
    Replayed run = index == 0 && period ? replay_with_forecasts(model, order, *period, workers)
                                        : replay(model, order, workers);
    if (index == 0) complete(run, model, options, services, of_services, workers);
    runs[index] = std::move(run.simulation);
  });

  std::vector<AutoscalerRuns> comparison;
  for (std::size_t first = 0; first < runs.size(); first += seeds)
    comparison.push_back(summarise_runs(std::span(runs).subspan(first, seeds)));
  runs.front().comparison = std::move(comparison);
  return std::move(runs.front());
}

}  // namespace poolwright
