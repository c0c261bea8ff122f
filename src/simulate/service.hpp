// One workload under its load and its autoscaler. It knows of the cluster only which replicas are up.
//
// Work is a fluid: what the ready replicas cannot serve waits, and is served as soon as they have room.
#pragma once

#include <poolwright/simulate.hpp>

#include <optional>
#include <string>
#include <vector>

#include "hpa/controller.hpp"
#include "simulate/series.hpp"
#include "simulate/service_model.hpp"

namespace poolwright {

struct Roster {
  struct Lot {
    Time up = 0;  ///< When they had their images.
    std::int64_t replicas = 0;
  };

  std::int64_t existing = 0;
  std::vector<Lot> running{};  ///< Oldest first.
};

/// Borrows the model. Time only goes forward.
class Service {
 public:
  Service(const ServiceModel& model, Time start, Time longest_start);
  Service(const Service&) = delete;
  Service& operator=(const Service&) = delete;
  ~Service() = default;

  [[nodiscard]] const ServiceModel& model() const { return model_; }
  [[nodiscard]] std::int64_t replicas() const { return replicas_; }

  void advance(Time to);
  void set_roster(Roster roster);
  /// Why replicas that are wanted cannot come; empty if they can.
  void set_held_back(std::string reason);

  /// Syncs that could change nothing are passed over.
  [[nodiscard]] Time next_sync() const { return next_sync_; }
  /// Returns why it scaled, if it did.
  std::optional<std::string> sync();

  [[nodiscard]] ServiceRun report() const;
  /// Seconds over target and with a backlog, since the model's `judged_from`.
  [[nodiscard]] std::pair<double, double> judged() const { return judged_; }

 private:
  [[nodiscard]] Time beat_from(Time time) const;
  [[nodiscard]] Time ready_at(const Roster::Lot& lot) const {
    return lot.up + model_.series->startup_seconds;
  }
  [[nodiscard]] Flow flow() const;
  [[nodiscard]] Time next_change() const;
  void pass(Time seconds);
  void observe(const Flow& flow);
  [[nodiscard]] bool is_still(const Flow& flow) const;

  const ServiceModel& model_;
  std::optional<PodScaler> scaler_;  ///< The model's, with a last metric for the replicas that are warmed.
  std::optional<hpa::Controller> controller_;
  Steps warmed_;
  Time start_;
  Time now_;
  Time opens_;  ///< The load and the autoscaler wait for the replicas that the run starts with.
  Time synced_ = never;
  Time next_sync_ = never;
  hpa::Sync last_;
  std::vector<hpa::Observation> seen_;
  detail::ScaledPod pod_;  ///< Stands for each lot in turn.
  Roster roster_;
  std::int64_t replicas_;
  double backlog_ = 0;
  bool held_back_ = false;

  ServiceRun run_;
  double replica_seconds_ = 0;
  double work_ = 0;
  double backlog_seconds_ = 0;  ///< Backlog x seconds.
  std::pair<double, double> judged_;
  Series<4> series_;
};

}  // namespace poolwright
