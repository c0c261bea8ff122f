#include "usage/advice.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <utility>
#include <vector>

#include "model/names.hpp"
#include "model/quantity.hpp"
#include "support/strings.hpp"
#include "support/wide.hpp"
#include "usage/fits.hpp"
#include "usage/wording.hpp"

namespace poolwright {
namespace {

constexpr std::int64_t fewest_readings = 100;  ///< With fewer, a p99 means little.
constexpr double least_memory_cover = 0.8;     ///< Of a workload's time.
/// A pod's last readings may outlast it, and so overlap the next pod's. More than this is true sharing.
constexpr double most_shared_time = 0.1;
constexpr double least_saving = 0.05;  ///< Of the cost.

class WorkloadAdviser {
 public:
  WorkloadAdviser(const AdviceInputs& in, const std::string& name, const UsageAccount& account)
      : in_(in), name_(name), account_(account), figures_(account.tally.figures()), held_(account.spans) {
    double pod_time = 0;
    for (const auto& [pod, spans] : account.pods) pod_time += real(GpuOccupancy(spans).time_with(1));
    demand_ = {.model = sole_model_of(in.accounts, account),
               .p99 = figures_.p99_utilization,
               .peak_memory_mib = figures_.peak_memory_mib.value_or(0),
               .gpus_per_pod = std::llround(held_.total() / pod_time)};
    demand_.pods = std::max<std::int64_t>(held_.usual() / demand_.gpus_per_pod, 1);
  }

  /// Returns why it added nothing, or else empty text.
  std::string advise(std::vector<Recommendation>& found) const {
    if (std::string reason = obstacle(); !reason.empty()) return reason;
    const std::vector<GpuFit> fits = fits_for(demand_, in_.scenario.catalog);
    const std::string load = cat("p99 utilisation of ", spoken_share(demand_.p99), " and ",
                                 spoken_gib(demand_.peak_memory_mib), " of memory");
    if (fits.empty()) return cat("no smaller GPU, slice or share is known to hold its ", load);
    const std::optional<GpuOrderCost> before = in_.price(order_on(demand_.model));
    if (!before) return cat("the catalog sells no node with ", demand_.model->model, " that holds its pods");

    // Of equal prices the roomiest wins.
    std::map<Recommendation::Kind, std::pair<GpuFit, GpuOrderCost>> best;
    for (const GpuFit& fit : fits) {
      const std::optional<GpuOrderCost> after = in_.price(order_for(fit));
      if (!after || after->whole_nodes.dollars() >= before->own_part.dollars() * (1 - least_saving)) continue;
      const auto [entry, is_new] = best.try_emplace(fit.kind, fit, *after);
      auto& [held, cost] = entry->second;
      if (std::pair(after->whole_nodes, fit.p99) < std::pair(cost.whole_nodes, held.p99))
        entry->second = {fit, *after};
    }
    for (const auto& [kind, choice] : best) found.push_back(worded(choice.first, *before, choice.second));
    return best.empty() ? cat("what would hold its ", load, " saves under 5% on whole nodes") : "";
  }

 private:
  [[nodiscard]] std::string obstacle() const {
    if (std::string reason = why_too_little(in_, account_, held_.time_with(1)); !reason.empty())
      return reason;
    const auto is_slice = [&](std::size_t gpu) { return in_.accounts.gpus[gpu].usage.fraction < 1; };
    if (std::ranges::any_of(account_.gpus, is_slice)) return "it runs on MIG slices already";
    if (account_.shared_time > most_shared_time * held_.total())
      return "it shares its GPUs, so the readings are not its own";
    if (!figures_.peak_memory_mib) return "its GPU memory was not measured; add DCGM_FI_DEV_FB_USED";
    if (account_.memory_time < least_memory_cover * held_.total()) {
      return cat("its GPU memory was measured for only ", spoken_share(account_.memory_time / held_.total()),
                 " of its time");
    }
    if (demand_.model == nullptr) return "its GPUs are not all of one model that is known";
    const Workload* const manifest = account_.manifest;
    const std::int64_t asked =
        manifest == nullptr ? 0 : amount_of(manifest->pod.requests, resource::nvidia_gpu);
    if (asked > 0 && asked != demand_.gpus_per_pod)
      return cat("its manifest asks for ", counted(asked, "GPU"), " a pod, and the readings show ",
                 demand_.gpus_per_pod);
    return "";
  }

  [[nodiscard]] GpuOrder order_on(const Accelerator* model) const {
    return {model, demand_.pods, demand_.gpus_per_pod, account_.manifest};
  }

  [[nodiscard]] GpuOrder order_for(const GpuFit& fit) const {
    GpuOrder order = order_on(fit.model);
    if (fit.kind == Recommendation::Kind::mig) order.sharing.mig[fit.mig_profile] = 0;
    if (fit.kind == Recommendation::Kind::time_slicing)
      order.sharing = {GpuSharing::Strategy::time_slicing, fit.pods_per_gpu};
    return order;
  }

  [[nodiscard]] std::string action_of(const GpuFit& fit) const {
    const std::string_view model = fit.model->model;
    if (fit.kind == Recommendation::Kind::smaller_gpu)
      return cat("use ", model, " in place of ", demand_.model->model);
    if (fit.kind == Recommendation::Kind::mig) return cat("use ", fit.mig_profile, " MIG slices of ", model);
    return cat("time-slice each ", model, " among ", fit.pods_per_gpu, " of its pods");
  }

  [[nodiscard]] Recommendation worded(const GpuFit& fit, const GpuOrderCost& before,
                                      const GpuOrderCost& after) const {
    std::string evidence = cat(
        "Over ", spoken_time(real(held_.time_with(1))), ", p99 utilisation was ", spoken_share(demand_.p99),
        ", which would become about ", spoken_share(fit.p99), ". Memory peaked at ",
        spoken_gib(demand_.peak_memory_mib), ", and it would have ", spoken_gib(fit.memory_mib), ". For ",
        counted(demand_.pods, "pod"), ": ", before.own_part < before.whole_nodes ? "a part of " : "",
        before.nodes, " before, ", after.nodes, " after.");
    if (figures_.max_utilization == 0) evidence += " It did no work at all, so it may need no GPU.";
    return {fit.kind,
            name_,
            action_of(fit),
            std::move(evidence),
            cat(fit.model->model),
            fit.mig_profile,
            fit.pods_per_gpu,
            fit.memory_mib,
            before.own_part,
            after.whole_nodes};
  }

  const AdviceInputs& in_;
  const std::string& name_;
  const UsageAccount& account_;
  UsageFigures figures_;
  GpuOccupancy held_;
  GpuDemand demand_;
};

}  // namespace

std::string why_too_little(const AdviceInputs& in, const UsageAccount& account, std::int64_t time) {
  if (std::ranges::any_of(account.gpus, [&](std::size_t gpu) { return !in.accounts.gpus[gpu].has_hours; }))
    return "too little data: the readings span no known time";
  const double needed = real(in.options.min_history_seconds) * 1000;
  if (real(time) < needed)
    return cat("too little data: ", spoken_time(real(time)), " of the ", spoken_time(needed), " needed");
  const std::int64_t readings = account.tally.figures().readings;
  if (readings >= fewest_readings) return "";
  return cat("too little data: ", counted(readings, "reading"), " of the ", fewest_readings, " needed");
}

const Accelerator* sole_model_of(const UsageAccounts& accounts, const UsageAccount& account) {
  const Accelerator* const model = accounts.gpus[*account.gpus.begin()].price.model;
  const bool alike = std::ranges::all_of(account.gpus, [&](std::size_t gpu) {
    return accounts.gpus[gpu].price.model == model && accounts.gpus[gpu].usage.fraction == 1;
  });
  return alike ? model : nullptr;
}

void advise_workloads(const AdviceInputs& in, Usage& result) {
  for (std::int64_t done = 0; const auto& [name, account] : in.accounts.workloads) {
    in.monitor.set_done(real(done++) / real(std::ssize(in.accounts.workloads)));
    in.monitor.poll();
    std::string reason = WorkloadAdviser(in, name, account).advise(result.recommendations);
    if (!reason.empty()) result.not_recommended.push_back({name, std::move(reason)});
  }
  std::ranges::stable_sort(result.recommendations, {}, [](const Recommendation& one) {
    return *one.after_per_hour - *one.before_per_hour;
  });
}

}  // namespace poolwright
