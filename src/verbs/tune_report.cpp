// From a finished search to its result. Every figure here is of the jobs that the search did not see.
#include <poolwright/plan.hpp>

#include <algorithm>
#include <cmath>
#include <map>
#include <utility>

#include "model/money.hpp"
#include "support/strings.hpp"
#include "support/wide.hpp"
#include "tune/patch.hpp"
#include "tune/steps.hpp"
#include "verbs/tuner.hpp"

namespace poolwright {
namespace {

using tuning::Design;
using tuning::Outcome;

constexpr int steady_report_seeds = 10;
constexpr std::size_t most_frontier_points = 8;
constexpr std::size_t most_runners_up = 3;

/// Those that no other beats on both cost and wait, by cost, thinned out evenly.
std::vector<Design> frontier_among(const tuning::Outcomes& outcomes, const Outcome& current) {
  std::multimap<std::pair<Money, std::int64_t>, const Design*> sorted;
  for (const auto& [design, outcome] : outcomes) {
    if (keeps_work(outcome, current)) sorted.emplace(std::pair(outcome.cost, outcome.wait), &design);
  }
  std::vector<Design> all;
  for (std::int64_t shortest = INT64_MAX; const auto& [figures, design] : sorted) {
    if (figures.second >= shortest) continue;
    shortest = figures.second;
    all.push_back(*design);
  }
  if (all.size() <= most_frontier_points) return all;
  std::vector<Design> kept(most_frontier_points);
  for (std::size_t k = 0; k < kept.size(); ++k) kept[k] = all[k * (all.size() - 1) / (kept.size() - 1)];
  return kept;
}

std::string in_percent(double share) {
  const std::int64_t tenths = std::llround(share * 1000);
  return cat(tenths / 10, '.', std::abs(tenths % 10), '%');
}

class TuningReporter {
 public:
  TuningReporter(const tuning::Study& study, std::span<const tuning::Knob> knobs, Workers& workers,
                 const Control* control)
      : study_(study),
        knobs_(knobs),
        workers_(workers),
        control_(control),
        steady_(tuning::is_steady(study.scenario)) {}

  Tuning run(const tuning::Outcomes& known, const Design& found) {
    Scenario input = study_.original;
    keep_period(input, study_.held_out);
    const Outcome current = outcome_of(input);
    std::vector<Design> near = frontier_among(known, known.at({}));
    near.insert(near.end(), {found, Design()});
    measure(near);
    const Design best = confirmed(known, found, current);
    const std::vector<tuning::Step> steps = steps_to(study_, knobs_, best);
    std::vector<Design> on_the_way(steps.size());
    std::ranges::transform(steps, on_the_way.begin(), &tuning::Step::design);
    measure(on_the_way);

    Tuning result{.autoscaler = study_.autoscaler,
                  .improved = !steps.empty(),
                  .within_limits = tuning::Judge(study_, study_.held_out, current).allows(measured_.at(best)),
                  .hourly = steady_,
                  .cost_before = current.cost,
                  .cost_after = measured_.at(best).cost,
                  .simulations = std::ssize(known),
                  .before = simulated(input, current)};
    const Scenario tuned = scenario_of(best);
    result.after = simulated(tuned, measured_.at(best));
    result.floor = steady_ ? std::min(hourly_floor(input), hourly_floor(tuned))
                           : std::min(result.before.floor, result.after.floor);
    add_changes(steps, result);
    add_frontier(best, current, result);
    result.exported = patched_input(study_, knobs_, best, study_.held_out).exported();
    std::ranges::move(steering_rules(study_, best), std::back_inserter(result.exported.notes));
    result.searched_jobs = std::ranges::count(study_.training.holds(study_.scenario.jobs), true);
    result.held_out_jobs = std::ssize(study_.scenario.jobs) - result.searched_jobs;
    result.verdict = verdict_on(result, best == found, current.undone, measured_.at(best).undone);
    describe_method(result);
    if (const Money first = measured_.at(best).parts[1];
        first != result.cost_after || current.parts[1] != current.cost) {
      result.basis.assumptions.insert(result.basis.assumptions.begin() + 1,
                                      cat("Karpenter first launches nodes for ", format_dollars(first),
                                          " an hour, against ", format_dollars(current.parts[1]),
                                          " today. kube-scheduler then binds pods otherwise, and "
                                          "consolidation moves them. The search weighs both costs alike."));
    }
    return result;
  }

 private:
  [[nodiscard]] Scenario scenario_of(const Design& design) const {
    const tuning::Trial trial{patched_input(study_, knobs_, design, study_.held_out).files(),
                              study_.held_out};
    return tuning::scenario_of(trial, study_.reading, &study_.original.catalog, workers_.monitor());
  }

  [[nodiscard]] Outcome outcome_of(const Scenario& scenario) const {
    return tuning::outcome_of(scenario, study_.autoscaler, steady_ ? steady_report_seeds : 1, study_.options,
                              workers_);
  }

  void measure(std::vector<Design> designs) {
    std::erase_if(designs, [&](const Design& design) { return !measured_.try_emplace(design).second; });
    workers_.for_each(designs.size(),
                      [&](std::size_t k) { measured_.at(designs[k]) = outcome_of(scenario_of(designs[k])); });
  }

  [[nodiscard]] Simulation simulated(const Scenario& scenario, const Outcome& outcome) const {
    return simulate(scenario,
                    {.autoscalers = {study_.autoscaler},
                     .conditions = study_.options.conditions,
                     .seed = outcome.seed,
                     .threads = study_.options.threads},
                    control_);
  }

  [[nodiscard]] Money hourly_floor(const Scenario& scenario) const {
    const Plan fleet = plan(scenario, {.threads = study_.options.threads}, control_);
    return fleet.cluster ? fleet.cluster->repacked->lower_bound : fleet.lower_bound;
  }

  /// The held-out jobs choose nothing, but they can veto: then the next best is tried, and at last no change.
  Design confirmed(const tuning::Outcomes& known, const Design& found, const Outcome& current) {
    const tuning::Judge judge(study_, study_.held_out, current);
    const auto holds_up = [&](const Design& design) {
      measure({design});
      return judge.rank(design, measured_.at(design)) < judge.rank({}, current);
    };
    if (study_.scenario.pools.empty() || holds_up(found)) return found;
    const tuning::Judge of_search(study_, study_.training, known.at({}));
    std::multimap<std::array<double, 5>, const Design*> ranked;
    for (const auto& [design, outcome] : known) ranked.emplace(of_search.rank(design, outcome), &design);
    std::vector<Design> runners_up;
    for (const auto& [rank, design] : ranked) {
      if (*design == Design()) break;
      // The best of those without new pools is the most cautious, so it has a place however far down it is.
      const bool is_first_plain =
          design->lanes.empty() &&
          std::ranges::none_of(runners_up, [](const Design& one) { return one.lanes.empty(); });
      if (runners_up.size() <= most_runners_up || is_first_plain) runners_up.push_back(*design);
    }
    if (const auto next = std::ranges::find_if(runners_up, holds_up); next != runners_up.end()) return *next;
    return {};
  }

  void add_changes(std::span<const tuning::Step> steps, Tuning& result) const {
    Simulation last = result.before;
    Money cost = result.cost_before;
    for (const tuning::Step& step : steps) {
      const Outcome& outcome = measured_.at(step.design);
      Simulation run = &step == &steps.back() ? result.after : simulated(scenario_of(step.design), outcome);
      Change& change = result.changes.emplace_back(step.change);
      change.saving = std::exchange(cost, outcome.cost) - outcome.cost;
      if (const std::string evidence = tuning::evidence_between(last, run); !evidence.empty())
        change.reason += ' ' + evidence;
      last = std::move(run);
    }
  }

  void add_frontier(const Design& best, const Outcome& current, Tuning& result) {
    measured_[{}] = current;
    std::vector<Design> shown = frontier_among(measured_, current);
    std::erase_if(
        shown, [&](const Design& design) {  // Those that differ from the best only by what it need not have.
          const Outcome& own = measured_.at(design);
          return own.wait >= measured_.at(best).wait &&
                 own.cost.dollars() > measured_.at(best).cost.dollars() * 0.995;
        });
    for (const Design& design : {Design(), best}) {
      if (std::ranges::count(shown, design) == 0) shown.push_back(design);
    }
    for (const Design& design : shown) {
      std::string summary;
      for (const tuning::Step& step : steps_to(study_, knobs_, design)) {
        const std::string& action = step.change.action;
        summary += cat(
            summary.empty() ? "" : "; ",
            action.starts_with("add ") ? action.substr(0, action.find(':')) : action,
            step.change.kind == "steering" && action.starts_with("add ") ? ", and steer pods to them" : "");
      }
      const Outcome& outcome = measured_.at(design);
      result.frontier.push_back({outcome.cost, outcome.wait, summary.empty() ? "no change" : summary,
                                 design == Design(), design == best});
    }
    std::ranges::stable_sort(result.frontier, {}, &FrontierPoint::cost);
  }

  [[nodiscard]] std::string verdict_on(const Tuning& result, bool is_first_choice, std::int64_t undone_before,
                                       std::int64_t undone) const {
    const Money saving = result.cost_before - result.cost_after;
    const Money distance = result.cost_before - result.floor;
    std::string text;
    if (!result.improved) {
      text =
          is_first_choice
              ? "No configuration that was tried is better than the input's."
              : "What was best on the earlier jobs was no better on the later ones, so nothing is changed.";
    } else if (saving > Money{}) {
      text = cat("These changes save ", in_percent(saving.dollars() / result.cost_before.dollars()));
      if (distance >= saving)
        text += cat(", which is ", in_percent(saving.dollars() / distance.dollars()),
                    " of the distance to the floor");
      text += '.';
    } else if (study_.scenario.pools.empty()) {
      text = "These are the best pools that were found.";
    } else {
      text = cat("These changes ", saving == Money{} ? "save nothing" : "cost more",
                 ", but do more of the work or do it sooner.");
    }
    if (study_.original.pools.empty())
      text += " The input has no pool that can grow, so today's cost is that of a default one.";
    if (undone < undone_before)
      text += cat(" They also run ", undone_before - undone,
                  " more of the jobs or pods, so the costs are not for the same work.");
    if (undone > 0)
      text +=
          cat(" The costs leave out ", undone, " of the jobs or pods, which never run; `simulate` says why.");
    if (result.improved && !is_first_choice)
      text += " They are a runner-up: the first choice failed on the later jobs.";
    if (!result.within_limits)
      text += " Nothing that was tried keeps to the limit on the wait or the budget; this comes nearest.";
    return text;
  }

  void describe_method(Tuning& result) const {
    result.basis = result.before.basis;  // Its places are the input's.
    std::vector<std::string>& said = result.basis.assumptions = result.after.basis.assumptions;
    std::string method;
    if (steady_) {
      method = cat("A cost is the hourly rate after a day, in the dearest of ", steady_report_seeds,
                   " seeds for kube-scheduler's ties.");
    } else if (result.held_out_jobs > 0) {
      method = cat("The search saw the first ", result.searched_jobs, " jobs. Every figure is of the other ",
                   result.held_out_jobs, ", on an empty cluster.");
    } else {
      method =
          "Nothing was held out, so the saving is measured on the very work that it was tuned for, and may "
          "be less on other work.";
    }
    said.insert(said.begin(), std::move(method));
    for (const tuning::Base& base : study_.bases) {
      if (!base.used || base.form == tuning::Form::fixed || (base.divisible && !base.keeps_types)) continue;
      const char* lost = "its limits, or what is tied to its name or type";
      if (base.keeps_types) lost = "its minValues";
      if (base.form == tuning::Form::auto_provisioning)
        lost = "its node settings, or a DaemonSet that does not tolerate a ComputeClass's taint";
      said.push_back(cat("No pool is split from ", base.pool.name, ": a new one would escape ", lost, '.'));
    }
    result.exported.basis = result.after.basis;
  }

  const tuning::Study& study_;
  std::span<const tuning::Knob> knobs_;
  Workers& workers_;
  const Control* control_;
  bool steady_;
  tuning::Outcomes measured_;
};

}  // namespace

Tuning report_on(const tuning::Study& study, std::span<const tuning::Knob> knobs,
                 const tuning::Outcomes& known, const Design& best, Workers& workers,
                 const Control* control) {
  return TuningReporter(study, knobs, workers, control).run(known, best);
}

}  // namespace poolwright
