// `tune` in steps, so that a caller can run its trials wherever it likes.
#pragma once

#include <poolwright/tune.hpp>

#include <optional>
#include <span>
#include <vector>

#include "tune/search.hpp"

namespace poolwright {

class Tuner {
 public:
  /// Throws InputError or Cancelled, as do all of these.
  Tuner(const std::vector<Source>& sources, const ReadOptions& reading, const TuneOptions& options,
        const Control* control);

  /// The trials whose outcomes it needs next. None, once it can finish.
  std::vector<tuning::Trial> propose(const Control* control);
  /// One for each trial that was last proposed, in order.
  void report(std::span<const tuning::Outcome> outcomes);
  /// Runs the trials that remain on this process's threads, and measures the best.
  Tuning finish(const Control* control);

  /// The share of the search that is done, at least.
  [[nodiscard]] double done() const;

 private:
  const tuning::SearchStep& next_step(Workers& workers);
  [[nodiscard]] tuning::Trial trial_of(const tuning::Design& design) const;

  tuning::Study study_;
  std::vector<tuning::Knob> knobs_;
  std::optional<tuning::Starts> starts_;
  tuning::Outcomes known_;
  tuning::SearchStep step_;
};

/// Throws InputError if an option is out of range.
TuneOptions validated(const TuneOptions& options);

/// In tune_report.cpp. Measures the best design, and those near it, on the jobs that were held out.
Tuning report_on(const tuning::Study& study, std::span<const tuning::Knob> knobs,
                 const tuning::Outcomes& known, const tuning::Design& best, Workers& workers,
                 const Control* control);

}  // namespace poolwright
