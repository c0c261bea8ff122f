// One HorizontalPodAutoscaler from sync to sync; or one ScaledObject, which is an HPA and KEDA's own loop.
#pragma once

#include <poolwright/decide.hpp>

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "hpa/damper.hpp"
#include "hpa/keda.hpp"

namespace poolwright::hpa {

/// The reasons are those of the HPA's conditions. One that the sync does not set is empty.
struct Sync {
  std::int64_t replicas = 0;
  std::optional<std::int64_t> proposal{};  ///< The highest of `metrics`, unless nothing is done on it.
  std::vector<Proposal> metrics{};         ///< Empty if they were not read.
  std::string_view able_to_scale{};
  std::string_view active{};
  std::string_view limited{};
  std::optional<Poll> poll{};  ///< KEDA's latest, under a ScaledObject.
};

/// Borrows the scaler.
class Controller {
 public:
  /// An `ambiguous` one shares its pods with another, and so does nothing.
  explicit Controller(const PodScaler& scaler, bool ambiguous = false);

  /// `seen` has an entry for each metric, which KEDA may replace.
  Sync sync(const Scale& scale, std::span<Observation> seen, Seconds now);

  /// Whether later syncs that see the same will all do as this one did, which was nothing.
  [[nodiscard]] bool is_at_rest(const Sync& last, const Scale& scale) const;
  /// Stands for those syncs, of which the last was at this time.
  void rested_until(const Sync& last, Seconds time);

  void save(AutoscalerState& state) const;
  void load(const AutoscalerState& state);

 private:
  [[nodiscard]] std::string prefix() const;
  void follow_metrics(Sync& sync, const Scale& scale, std::span<const Observation> seen, Seconds now);

  const PodScaler& scaler_;
  bool ambiguous_;
  Damper damper_;
  std::optional<Keda> keda_;
  bool met_ = false;
};

}  // namespace poolwright::hpa
