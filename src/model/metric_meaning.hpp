// What a custom or external metric measures, as far as its name and its query show.
#pragma once

#include <poolwright/model/scaling.hpp>

namespace poolwright {

struct MetricMeaning {
  /// How the query makes one number of the pods' series. Under an even load, the maximum is the mean.
  enum class Fold { unsaid, sum, mean };

  LoadSeries::Signal signal = LoadSeries::Signal::none;  ///< Signal::backlog if nothing else fits.
  Fold fold = Fold::unsaid;
  bool needs_pods = false;  ///< Whether only running pods give it, so that it is 0 without them.
};

MetricMeaning meaning_of(const ScalingMetric& metric);

inline bool shows_busy_share(LoadSeries::Signal signal) {
  return signal == LoadSeries::Signal::percent || signal == LoadSeries::Signal::ratio;
}

}  // namespace poolwright
