#include <poolwright/error.hpp>
#include <poolwright/plan.hpp>
#include <poolwright/usage.hpp>

#include <algorithm>
#include <map>
#include <set>
#include <tuple>
#include <utility>

#include "metrics/intake.hpp"
#include "model/names.hpp"
#include "model/quantity.hpp"
#include "model/validate.hpp"
#include "support/monitor.hpp"
#include "support/option_checks.hpp"
#include "support/strings.hpp"
#include "support/wide.hpp"
#include "usage/accounts.hpp"
#include "usage/advice.hpp"
#include "usage/notes.hpp"
#include "verbs/basis.hpp"
#include "verbs/job_summary.hpp"

namespace poolwright {
namespace {

/// Plans each order once, as a cluster has many workloads and few shapes.
class OrderPlanner {
 public:
  explicit OrderPlanner(const Scenario& scenario) : market_(market_of_gpus(scenario)) {}

  std::optional<GpuOrderCost> operator()(const GpuOrder& order) {
    const Resources requests = requests_of(order);
    const auto [entry, is_new] =
        known_.try_emplace({order.model, order.pods, requests, order.sharing.replicas, order.sharing.mig});
    if (is_new) entry->second = planned(order, requests);
    return entry->second;
  }

 private:
  static Resources requests_of(const GpuOrder& order) {
    Resources requests = {{cat(resource::cpu), order.gpus_per_pod * assumed_cpus_per_gpu * 1000},
                          {cat(resource::memory), (order.gpus_per_pod * assumed_gib_per_gpu) << 30U}};
    for (auto& [name, amount] : requests) {
      const std::int64_t asked =
          order.manifest == nullptr ? 0 : amount_of(order.manifest->pod.requests, name);
      if (asked > 0) amount = asked;
    }
    requests[cat(order.model->resource)] = order.gpus_per_pod;
    return requests;
  }

  [[nodiscard]] std::optional<GpuOrderCost> planned(const GpuOrder& order, const Resources& requests) const {
    Scenario scenario = market_;
    std::erase_if(scenario.catalog.types,
                  [&](const InstanceType& type) { return type.hardware.accelerator != order.model->model; });
    if (scenario.catalog.types.empty() || order.pods > most_pods) return std::nullopt;
    scenario.pools = {pool_of_model(scenario, *order.model)};
    scenario.pools[0].gpu_sharing = order.sharing;
    scenario.workloads = {
        {.name = "pods", .replicas = order.pods, .pod = {.requests = requests, .tolerations = {{}}}}};
    const Plan fleet = plan(scenario, {.threads = 1});
    if (!fleet.unplaced.empty()) return std::nullopt;

    std::int64_t bought = 0;
    std::map<std::string, std::int64_t> counts;
    for (const Purchase& node : fleet.nodes) {
      bought += node.count * node.accelerator_count;
      counts[node.instance_type] += node.count;
    }
    std::vector<std::string> nodes;
    nodes.reserve(counts.size());
    for (const auto& [type, count] : counts) nodes.push_back(cat(count, " x ", type));
    const std::int64_t own = std::min(order.pods * order.gpus_per_pod, bought);
    return GpuOrderCost{
        fleet.cost_per_hour, {saturate(Wide{fleet.cost_per_hour.micros} * own / bought)}, join(nodes)};
  }

  using Key = std::tuple<const Accelerator*, std::int64_t, Resources, std::int64_t,
                         std::map<std::string, std::int64_t>>;
  Scenario market_;
  std::map<Key, std::optional<GpuOrderCost>> known_;
};

void validate_usage_options(const Scenario& scenario, const UsageOptions& options) {
  require_option(options.idle_below >= 0 && options.idle_below <= 1, "idle_below",
                 "use a ratio from 0 to 1; the default is 0.05");
  const std::int64_t interval = options.interval_seconds.value_or(1);
  require_option(interval >= 1 && interval <= std::int64_t{31} * 86400, "interval", "use 1s to 31d");
  require_option(options.min_history_seconds >= 0 && options.min_history_seconds <= most_seconds,
                 "min_history", "use zero or more; the default is 24h");
  if (!options.gpu_model.empty() && accelerators_named(options.gpu_model).size() != 1) {
    std::vector<std::string> models;
    for (const Accelerator& one : accelerators()) {
      if (one.maker == "nvidia") models.emplace_back(one.model);
    }
    refuse_option("gpu_model", cat(quote(options.gpu_model), " is not the name of one model"),
                  cat("use one of ", join(models)));
  }
  if (!scenario.other_catalogs.empty()) {
    refuse_option("catalog", "these catalogs are of several clouds, and the GPUs ran on one",
                  "give that one");
  }
}

[[noreturn]] void refuse_no_utilization(const GpuReadings& readings) {
  constexpr std::size_t most_shown = 10;
  std::vector<Diagnostic> causes = readings.barren;
  causes.resize(std::min(causes.size(), most_shown));
  if (!causes.empty()) throw InputError(std::move(causes));
  if (readings.accepted > 0) {
    throw InputError({.code = "no-utilization",
                      .message = "these are MIG slices, for which DCGM_FI_DEV_GPU_UTIL means nothing",
                      .remedy = "add DCGM_FI_PROF_GR_ENGINE_ACTIVE"});
  }
  throw InputError(
      {.code = "no-metrics",
       .message = "none of the input is GPU metrics",
       .remedy = "give a dcgm-exporter scrape, a Prometheus reply, an nvidia-smi log or a CSV series"});
}

std::vector<UsageGroup> groups_of_accounts(const std::map<std::string, UsageAccount>& named,
                                           const UsageAccounts& all) {
  std::vector<UsageGroup> groups;
  groups.reserve(named.size());
  for (const auto& [name, account] : named) {
    std::set<std::string> models;
    for (const std::size_t gpu : account.gpus) models.insert(all.gpus[gpu].usage.model);
    models.erase("");
    groups.push_back(
        {name, {models.begin(), models.end()}, GpuOccupancy(account.spans).peak(), account.tally.figures()});
  }
  return groups;
}

}  // namespace

Usage usage(const Scenario& scenario, const Metrics& metrics, const UsageOptions& options,
            const Control* control) {
  validate_usage_options(scenario, options);
  validate(scenario);
  metrics.state().require_whole();
  const GpuReadings& readings = metrics.state().readings;
  Monitor monitor(control);
  const UsageAccounts accounts = account_for_gpus(scenario, readings, options, monitor);
  if (accounts.gpus.empty()) refuse_no_utilization(readings);

  Usage result{.total = accounts.total.tally.figures(),
               .workloads = groups_of_accounts(accounts.workloads, accounts),
               .namespaces = groups_of_accounts(accounts.namespaces, accounts),
               .nodes = groups_of_accounts(accounts.nodes, accounts),
               .series = accounts.series,
               .warnings = warnings_on_readings(readings, accounts)};
  if (accounts.start) result.start_seconds = real(*accounts.start) / 1000;
  if (accounts.end) result.end_seconds = real(*accounts.end) / 1000;
  for (const AccountedGpu& gpu : accounts.gpus) result.gpus.push_back(gpu.usage);

  monitor.set_stage("pricing alternatives");
  const AdviceInputs inputs{scenario, accounts, options, OrderPlanner(scenario), monitor};
  advise_workloads(inputs, result);
  advise_quotas(inputs, result);

  result.basis.assumptions = assumptions_of_usage(readings, accounts, options, result);
  result.basis.not_modelled = scenario.not_modelled;
  for (const Diagnostic& why : readings.barren) {
    // Files of other metrics could change no answer, and a failed reply is among the warnings.
    if (why.code != "no-utilization" && why.code != "prometheus-error")
      result.basis.not_modelled.push_back({why.place, "", why.field, cat(why.message, "; ", why.remedy)});
  }
  describe_catalog(scenario.catalog, scenario.today, result.basis);
  note_idle_overrides(scenario, result.basis);
  note_left_to_simulate(scenario, result.basis);
  return result;
}

}  // namespace poolwright
