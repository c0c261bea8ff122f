// From what the metrics ask for to what an HPA does: its windows, its rates and its bounds.
//
// A real clock has always moved on a little, so a record that is exactly one window old is outside it.
#pragma once

#include <poolwright/decide.hpp>

#include <string>
#include <string_view>
#include <vector>

#include "hpa/proposal.hpp"

namespace poolwright::hpa {

struct Damped {
  std::int64_t replicas = 0;
  std::string_view able_to_scale;
  std::string_view limited;
};

/// Borrows the scaler.
class Damper {
 public:
  explicit Damper(const PodScaler& scaler);

  [[nodiscard]] std::int64_t least() const { return least_; }

  /// Remembers the proposal.
  Damped damp(std::int64_t proposal, std::int64_t current, Seconds now);
  void remember_proposal(std::int64_t replicas, Seconds now);
  void remember_change(std::int64_t from, std::int64_t to, Seconds now);
  /// Whether every proposal that it remembers is the same.
  [[nodiscard]] bool is_unanimous() const { return proposals_.size() <= 1; }

  void save(const std::string& prefix, AutoscalerState& state) const;
  void load(const std::string& prefix, const AutoscalerState& state);

 private:
  struct Record {
    Seconds time = 0;
    std::int64_t replicas = 0;
  };

  [[nodiscard]] Damped damp_by_default(std::int64_t proposal, std::int64_t current, Seconds now) const;
  [[nodiscard]] Damped damp_by_behavior(const ScalingBehavior& behavior, std::int64_t proposal,
                                        std::int64_t current, Seconds now) const;
  [[nodiscard]] std::int64_t furthest(const ScalingRules& rules, bool up, std::int64_t current,
                                      Seconds now) const;

  const PodScaler& scaler_;
  std::int64_t least_;
  std::vector<Record> proposals_;  ///< The last time that each count was proposed.
  std::vector<Record> added_;
  std::vector<Record> removed_;
};

}  // namespace poolwright::hpa
