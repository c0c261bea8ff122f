#include "verbs/conditions.hpp"

#include <algorithm>

#include "autoscale/policy.hpp"
#include "model/autoscalers.hpp"
#include "model/validate.hpp"
#include "support/option_checks.hpp"
#include "support/strings.hpp"
#include "verbs/basis.hpp"

namespace poolwright {
namespace {

bool is_written_for(const NodePool& pool, Autoscaler autoscaler) {
  if (pool.kind == PoolKind::any) return true;
  if (autoscaler == Autoscaler::karpenter) return pool.kind == PoolKind::karpenter;
  if (autoscaler == Autoscaler::cluster_autoscaler)
    return pool.kind != PoolKind::karpenter && pool.kind != PoolKind::auto_provisioned;
  return autoscaler != Autoscaler::gke || pool.kind != PoolKind::karpenter;
}

void describe_autoscaler(const NodeOptions& options, Autoscaler autoscaler, Basis& basis) {
  if (autoscaler == Autoscaler::gke) {
    basis.assumptions.emplace_back(
        "GKE is an approximation: Google does not publish the settings that its autoscaler runs with.");
  }
  std::vector<std::string> foreign;
  for (const NodePool* pool : options.pools()) {
    if (!is_written_for(*pool, autoscaler)) foreign.push_back(quote(pool->name));
  }
  if (!foreign.empty()) {
    basis.assumptions.push_back(cat("The autoscaler ", to_string(autoscaler), " buys from ", join(foreign, 4),
                                    foreign.size() == 1 ? ", a pool" : ", pools",
                                    " written for another, as if they were its own."));
  }
}

}  // namespace

void validate(const Conditions& conditions) {
  constexpr std::int64_t day = std::int64_t{24} * 3600;
  const auto require_delay = [](std::int64_t seconds, const char* field) {
    require_option(seconds >= 0 && seconds <= day, field, "use 0 to 86400 seconds");
  };
  require_delay(conditions.boot_seconds, "boot_seconds");
  require_delay(conditions.device_plugin_seconds, "device_plugin_seconds");
  require_delay(conditions.pull_seconds, "pull_seconds");
  require_option(conditions.checkpoint_seconds >= 0 && conditions.checkpoint_seconds <= longest_run,
                 "checkpoint_seconds", "use up to ten years, or 0 for never");
  const auto require_rate = [](double rate, const char* field) {
    require_option(rate >= 0 && rate <= 60, field, "use 0 to 60; once in 20 hours is 0.05");
  };
  require_rate(conditions.spot_interruptions_per_hour, "spot_interruptions_per_hour");
  require_rate(conditions.node_failures_per_hour, "node_failures_per_hour");
  const std::int64_t upgrades = conditions.upgrade_every_seconds.value_or(day);
  require_option(upgrades >= 600 && upgrades <= longest_run, "upgrade_every_seconds",
                 "use ten minutes to ten years, or leave it out for never");
}

Basis basis_of(const LiveModel& model, std::span<const Autoscaler> autoscalers) {
  Basis basis = basis_of(model.rules().options, Outlook::over_time);
  for (const Autoscaler autoscaler : autoscalers)
    describe_autoscaler(model.rules().options, autoscaler, basis);
  return basis;
}

}  // namespace poolwright
