// What the metrics APIs would tell one HPA, from a dump's pods and readings.
#pragma once

#include <poolwright/model/scenario.hpp>

#include <map>
#include <string>
#include <vector>

#include "hpa/proposal.hpp"

namespace poolwright::hpa {

/// A value that the caller gives for a metric, in place of any reading: that of each pod, or the total.
struct GivenValue {
  std::int64_t thousandths = 0;
  bool percent = false;  ///< Of the pod's request.
};
using GivenValues = std::map<std::string, GivenValue>;

/// Borrows its arguments. The scenario is as admission leaves it, so that its pods have their defaults.
class Observer {
 public:
  Observer(const Scenario& scenario, const PodScaler& scaler, const GivenValues& given);

  [[nodiscard]] const Scale& scale() const { return scale_; }
  /// An entry for each metric, `later` seconds after `now`. The readings stay as fresh as they were.
  [[nodiscard]] std::vector<Observation> observe(Seconds now, Seconds later) const;

 private:
  struct Sampled {
    std::optional<std::int64_t> value{};
    SampleTime time{};
    std::string failure{};
  };

  [[nodiscard]] Sampled sample_of(const detail::ScaledPod& pod, const ScalingMetric& metric,
                                  Seconds now) const;
  [[nodiscard]] Observation of_pods(const ScalingMetric& metric, Seconds now, Seconds later) const;
  [[nodiscard]] Observation of_whole(const ScalingMetric& metric, Seconds now) const;

  const detail::ScalerReadings& readings_;
  const PodScaler& scaler_;
  const GivenValues& given_;
  std::string namespace_;
  std::vector<std::pair<detail::ScaledPod, std::int64_t>> pods_;  ///< Each stands for so many.
  std::map<std::pair<std::string_view, std::string_view>, std::int64_t> custom_;  ///< By metric and object.
  Scale scale_;
};

}  // namespace poolwright::hpa
