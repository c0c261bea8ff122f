// What KEDA does besides making an HPA: it moves a target to and from zero, and stands in for failed
// triggers.
#pragma once

#include <poolwright/decide.hpp>

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "hpa/proposal.hpp"

namespace poolwright::hpa {

enum class Activity { active, inactive, cooling_down, failing, paused };

struct Poll {
  std::int64_t replicas = 0;
  Activity activity = Activity::inactive;
};

/// Borrows its arguments.
class Keda {
 public:
  Keda(const PodScaler& scaler, const KedaSettings& settings);

  /// Between polls it changes nothing. Triggers never go below zero, so neither does `seen` afterwards.
  Poll poll(std::int64_t replicas, std::span<Observation> seen, Seconds now);
  /// Call it whenever the HPA reads the triggers.
  void fall_back(const Scale& scale, std::span<Observation> seen);

  /// Whether it has seen what it was last shown, and waits for no time to pass.
  [[nodiscard]] bool is_at_rest() const { return at_rest_; }
  void rested_until(Seconds time);

  void save(const std::string& prefix, AutoscalerState& state) const;
  void load(const std::string& prefix, const AutoscalerState& state);

 private:
  [[nodiscard]] Activity activity_of(std::span<const Observation> seen) const;
  [[nodiscard]] Poll when_inactive(std::int64_t replicas, Seconds now) const;

  const PodScaler& scaler_;
  const KedaSettings& settings_;
  std::optional<Seconds> created_;
  std::optional<Seconds> last_active_;
  std::optional<Seconds> polled_;  ///< When the last poll was due.
  Activity activity_ = Activity::inactive;
  bool at_rest_ = false;
  std::vector<std::int64_t> failures_;  ///< In a row, by metric.
};

/// What a `cron` trigger reports, in thousandths.
std::int64_t value_of_cron(const ScalingMetric::Cron& cron, Seconds now);
/// When that may next change. Unset if it never does.
std::optional<Seconds> next_change_of_cron(const ScalingMetric::Cron& cron, Seconds now);

}  // namespace poolwright::hpa
