#include "verbs/decide_pods.hpp"

#include <algorithm>
#include <set>

#include "hpa/account.hpp"
#include "hpa/controller.hpp"
#include "hpa/observer.hpp"
#include "model/kinds.hpp"
#include "model/quantity.hpp"
#include "model/scaling.hpp"
#include "schedule/admission.hpp"
#include "support/option_checks.hpp"
#include "support/strings.hpp"
#include "verbs/basis.hpp"
#include "verbs/scaler_notes.hpp"

namespace poolwright {
namespace {

/// Longer than any window or period. A cooldown is added to it.
constexpr hpa::Seconds longest_hpa_wait = 3600 + hpa::sync_seconds;

hpa::GivenValues given_values(const Scenario& scenario, const std::map<std::string, std::string>& texts) {
  std::set<std::string> names;
  std::set<std::string> requested;
  for (const PodScaler& scaler : scenario.scalers) {
    for (const ScalingMetric& metric : scaler.metrics) {
      names.insert(metric.name);
      if (is_of_resource(metric)) requested.insert(metric.name);
    }
  }
  hpa::GivenValues given;
  for (const auto& [name, text] : texts) {
    if (!names.contains(name)) {
      refuse_option("metrics", cat("no autoscaler has a metric called ", quote(name)),
                    cat("name one of ", join(std::vector(names.begin(), names.end()), 12)));
    }
    const bool percent = text.ends_with('%');
    const std::string_view number = trim(std::string_view(text).substr(0, text.size() - (percent ? 1 : 0)));
    const std::optional<Quantity> value = parse_quantity(number);
    if (!value || std::ranges::none_of(number, is_digit))
      refuse_option("metrics", cat(quote(text), " is not a value"),
                    "write one such as 120, 750m, 2Gi or 85%");
    if (percent && !requested.contains(name))
      refuse_option("metrics", cat("no pod requests ", quote(name), ", so it has no percentage"),
                    "leave out the %");
    given[name] = {saturate(*value), percent};
  }
  return given;
}

/// Every scaler that has a target, with what it remembers.
class ScalerSet {
 public:
  ScalerSet(const Scenario& scenario, const hpa::GivenValues& given, const AutoscalerState& state) {
    for (const PodScaler* scaler : by_name(scenario.scalers)) {
      Member& member =
          members_.emplace_back(Member{scaler, hpa::Observer(scenario, *scaler, given),
                                       hpa::Controller(*scaler, !rivals_of(scenario, *scaler).empty())});
      member.controller.load(state);
      if (scaler->keda)
        patience_ = std::max(patience_, longest_hpa_wait + std::max(scaler->keda->cooldown_seconds,
                                                                    scaler->keda->initial_cooldown_seconds));
    }
  }

  [[nodiscard]] hpa::Seconds patience() const {
    return std::min<hpa::Seconds>(patience_, hpa::Seconds{24} * 3600);
  }

  /// Returns whether any of them scales.
  bool step(hpa::Seconds now, hpa::Seconds later) {
    bool scales = false;
    for (Member& member : members_) {
      if (!has_scale(*member.scaler)) continue;
      const hpa::Scale& scale = member.observer.scale();
      std::vector<hpa::Observation> seen = member.observer.observe(now, later);
      member.last = member.controller.sync(scale, seen, now + later);
      scales = scales || member.last.replicas != scale.replicas;
    }
    return scales;
  }

  void tell(Decision& decision) const {
    decision.scalers.clear();
    decision.state.clear();
    for (const Member& member : members_) {
      decision.scalers.push_back(has_scale(*member.scaler)
                                     ? hpa::account_of(*member.scaler, member.observer.scale(), member.last)
                                     : hpa::account_without_target(*member.scaler));
      member.controller.save(decision.state);
    }
  }

 private:
  struct Member {
    const PodScaler* scaler;
    hpa::Observer observer;
    hpa::Controller controller;
    hpa::Sync last{};
  };

  static bool has_scale(const PodScaler& scaler) {
    return may_be_scaled(scaler.target.kind) && (scaler.target.replicas || !scaler.target.workloads.empty());
  }

  std::vector<Member> members_;
  hpa::Seconds patience_ = longest_hpa_wait;
};

Basis basis_of_scalers(const Scenario& scenario, bool has_given) {
  Basis basis{.not_modelled = scenario.not_modelled};
  describe_catalog(scenario.catalog, scenario.today, basis);
  basis.assumptions.clear();  // No price is used.
  basis.stale_prices = false;
  sort_by_place(basis.not_modelled);
  describe_scalers(scenario.scalers, basis);
  const auto lacks_pods = [](const PodScaler& one) {
    return one.target.pods.empty() && !one.target.workloads.empty();
  };
  if (std::ranges::any_of(scenario.scalers, lacks_pods))
    basis.assumptions.emplace_back(
        "Where the input has no pods, a target's replicas are Ready, unless its status says otherwise.");
  if (has_given)
    basis.assumptions.emplace_back(
        "A value that is given holds for every autoscaler with that metric, and for each pod.");
  return basis;
}

}  // namespace

Decision decide_pods(const Scenario& scenario, const DecideOptions& options, std::int64_t now,
                     Monitor& monitor) {
  if (scenario.scalers.empty()) {
    refuse_option("autoscaler", "the input has no HorizontalPodAutoscaler or ScaledObject that can be run",
                  "add one with its target; `inspect` lists what was left out");
  }
  if (!options.out_of_stock.empty()) {
    refuse_option("out_of_stock", "an HPA launches no nodes", "leave this out");
  }
  const Scenario admitted = admit(scenario).scenario;
  const hpa::GivenValues given = given_values(admitted, options.metrics);
  ScalerSet scalers(admitted, given, options.state.value_or(AutoscalerState()));
  Decision decision{.autoscaler = Autoscaler::hpa,
                    .again_in_seconds = hpa::sync_seconds,
                    .basis = basis_of_scalers(admitted, !given.empty())};
  const bool scales = scalers.step(now, 0);
  scalers.tell(decision);
  if (scales || options.state) return decision;
  for (hpa::Seconds later = hpa::sync_seconds; later <= scalers.patience(); later += hpa::sync_seconds) {
    monitor.poll();
    if (!scalers.step(now, later)) continue;
    scalers.tell(decision);
    decision.after_seconds = later;
    break;
  }
  return decision;
}

}  // namespace poolwright
