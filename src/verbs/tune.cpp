#include <poolwright/tune.hpp>

#include <algorithm>

#include "support/option_checks.hpp"
#include "support/strings.hpp"
#include "support/wide.hpp"
#include "tune/patch.hpp"
#include "verbs/conditions.hpp"
#include "verbs/tuner.hpp"

namespace poolwright {
namespace {

constexpr int steady_search_seeds = 2;  ///< kube-scheduler's ties decide what such a cluster settles at.

}  // namespace

TuneOptions validated(const TuneOptions& options) {
  validate(options.conditions);
  require_threads(options.threads);
  require_option(options.max_pools >= 1 && options.max_pools <= 50, "max_pools", "use 1 to 50");
  require_option(options.max_wait_seconds.value_or(0) >= 0, "max_wait", "use zero or more");
  require_option(options.budget_per_month.value_or(Money{1}) > Money{}, "budget_per_month",
                 "use dollars a month, above zero");
  require_option(options.commit_discount >= 0 && options.commit_discount < 1, "commit_discount",
                 "use a share from 0 to 1, such as 0.4");
  require_option(options.hold_out >= 0 && options.hold_out <= 0.9, "hold_out", "use a share from 0 to 0.9");
  require_option(options.effort >= 0.1 && options.effort <= 100, "effort",
                 "use 0.1 to 100; the default is 1");
  const Autoscaler autoscaler = options.autoscaler.value_or(Autoscaler::karpenter);
  if (autoscaler != Autoscaler::karpenter && autoscaler != Autoscaler::cluster_autoscaler &&
      autoscaler != Autoscaler::gke) {
    refuse_option("autoscaler", "only a stock node autoscaler has a configuration to tune",
                  "use karpenter, cluster-autoscaler or gke");
  }
  return options;
}

Tuner::Tuner(const std::vector<Source>& sources, const ReadOptions& reading, const TuneOptions& options,
             const Control* control)
    : study_(rereadable(sources), reading, validated(options), control), knobs_(knobs_of(study_)) {}

const tuning::SearchStep& Tuner::next_step(Workers& workers) {
  if (!starts_) {
    workers.monitor().set_stage("choosing instance types");
    starts_ = starts_of(study_, workers);
  }
  return step_ = search(study_, knobs_, *starts_, known_);
}

tuning::Trial Tuner::trial_of(const tuning::Design& design) const {
  return {patched_input(study_, knobs_, design, study_.training).files(), study_.training, study_.autoscaler,
          tuning::is_steady(study_.scenario) ? steady_search_seeds : 1, study_.middle};
}

std::vector<tuning::Trial> Tuner::propose(const Control* control) {
  Monitor monitor(control);
  Workers workers(study_.options.threads, monitor);
  std::vector<tuning::Trial> trials(next_step(workers).wanted.size());
  workers.for_each(trials.size(), [&](std::size_t k) { trials[k] = trial_of(step_.wanted[k]); });
  return trials;
}

void Tuner::report(std::span<const tuning::Outcome> outcomes) {
  if (outcomes.size() != step_.wanted.size()) {
    refuse_option(
        "outcomes",
        cat(counted(std::ssize(step_.wanted), "trial"), " went out, and ", outcomes.size(), " came back"),
        "give one outcome for each trial, in order");
  }
  for (std::size_t k = 0; k < outcomes.size(); ++k) known_[step_.wanted[k]] = outcomes[k];
  step_.wanted.clear();
}

double Tuner::done() const { return std::min(real(std::ssize(known_)) / real(search_budget(study_)), 1.0); }

Tuning Tuner::finish(const Control* control) {
  Monitor monitor(control);
  Workers workers(study_.options.threads, monitor);
  while (!next_step(workers).wanted.empty()) {
    monitor.set_stage("simulating configurations");
    monitor.set_done(done());
    std::vector<tuning::Outcome> outcomes(step_.wanted.size());
    workers.for_each(outcomes.size(), [&](std::size_t k) {
      outcomes[k] = run_trial(trial_of(step_.wanted[k]), study_.reading, study_.options,
                              &study_.original.catalog, workers);
    });
    report(outcomes);
  }
  monitor.set_stage("measuring the best");
  monitor.set_done(-1);
  return report_on(study_, knobs_, known_, step_.best, workers, control);
}

Tuning tune(const std::vector<Source>& sources, const ReadOptions& reading, const TuneOptions& options,
            const Control* control) {
  return Tuner(sources, reading, options, control).finish(control);
}

}  // namespace poolwright
