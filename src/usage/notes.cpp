#include "usage/notes.hpp"

#include <algorithm>
#include <set>

#include "support/strings.hpp"
#include "usage/advice.hpp"
#include "usage/fits.hpp"
#include "usage/wording.hpp"

namespace poolwright {
namespace {

std::set<std::string> assumed_units(const GpuReadings& readings) {
  std::set<std::string> said;
  for (const GpuSeries& series : readings.series()) {
    const SeenGauge& gauge = *series.gauge;
    if (gauge.highest == 0 || gauge.unit != UtilizationUnit::unstated) continue;
    said.insert(cat(gauge.name.empty() ? "A series with no name" : quote(gauge.name),
                    " is taken for GPU utilisation ",
                    gauge.is_percent() ? "in percent, as it has values above 1"
                                       : "as a ratio from 0 to 1, as it has no value above 1",
                    ". The option `unit` can say otherwise."));
  }
  return said;
}

void state_pricing(const UsageAccounts& accounts, std::vector<std::string>& said) {
  std::set<std::string> unpriced;
  for (const AccountedGpu& gpu : accounts.gpus) {
    if (!gpu.price.per_hour) unpriced.insert(gpu.usage.model);
  }
  if (std::ranges::any_of(accounts.gpus,
                          [](const AccountedGpu& gpu) { return gpu.price.per_hour.has_value(); })) {
    said.emplace_back(
        "A GPU costs its node's whole price, divided by the node's GPUs. Unless the node is in the input, "
        "that "
        "is the type with the cheapest such GPU, from the pools or else the catalog.");
  }
  if (unpriced.erase("") > 0)
    said.emplace_back("GPUs whose model is not named have no price. The option `gpu_model` names it.");
  if (!unpriced.empty()) {
    said.push_back(cat("The catalog has no price for ",
                       join(std::vector(unpriced.begin(), unpriced.end()), 6),
                       ", so those hours are in no cost."));
  }
}

void state_advice(const Usage& result, std::vector<std::string>& said) {
  const auto of_quota = [](const Recommendation& one) { return one.kind == Recommendation::Kind::quota; };
  if (!result.quotas.empty())
    said.emplace_back("Use of a quota counts only running pods on the GPUs in the readings.");
  if (std::ranges::all_of(result.recommendations, of_quota)) return;
  said.push_back(cat(
      "Utilisation is a share of time, so on a slower GPU or slice it grows by the worse ratio of nominal "
      "arithmetic and memory bandwidth. A recommendation keeps p99 within ",
      spoken_share(busiest_fit), " and ", spoken_share(memory_headroom - 1),
      " of memory spare. Each request will take longer, so test latency first."));
  said.push_back(
      cat("A saving is the workload's part of the cheapest plan before, less all of the cheapest plan "
          "after, at its usual number of pods and whatever the pools allow. Where no manifest says, a "
          "pod has ",
          assumed_cpus_per_gpu, " CPUs and ", assumed_gib_per_gpu, "Gi for each GPU."));
}

}  // namespace

std::vector<std::string> warnings_on_readings(const GpuReadings& readings, const UsageAccounts& accounts) {
  std::vector<std::string> said(readings.warnings.begin(), readings.warnings.end());
  const auto dropped = [&](std::int64_t count, const char* why) {
    if (count > 0)
      said.push_back(cat("Left out, not counted as zero: ", counted(count, "reading"), ' ', why, '.'));
  };
  dropped(readings.dropped().missing, "with no value (NaN, infinite or N/A)");
  dropped(readings.dropped().blank, "with a DCGM blank");
  dropped(readings.dropped().out_of_range, "out of range");
  said.insert(said.end(), accounts.warnings.begin(), accounts.warnings.end());
  return said;
}

std::vector<std::string> assumptions_of_usage(const GpuReadings& readings, const UsageAccounts& accounts,
                                              const UsageOptions& options, const Usage& result) {
  std::set<std::string> of_input = assumed_units(readings);
  of_input.insert(readings.assumptions.begin(), readings.assumptions.end());
  std::vector<std::string> said(of_input.begin(), of_input.end());
  const auto state_if = [&](const auto& holds, const char* sentence) {
    if (std::ranges::any_of(accounts.gpus, holds)) said.emplace_back(sentence);
  };
  said.push_back(
      accounts.workloads.empty()
          ? "No reading names a pod, so all hours count as unallocated, and nothing is recommended."
          : cat("A GPU is idle while a pod holds it and it is under ", spoken_share(options.idle_below),
                " busy. While no pod holds it, it is unallocated."));
  state_if(
      [](const AccountedGpu& gpu) { return !gpu.has_hours; },
      "Readings with no timestamps, or of a single moment, give no hours or dollars. The option `interval` "
      "says how long each stands for.");
  state_if([](const AccountedGpu& gpu) { return gpu.is_group; },
           "A series that names no GPU is taken to be one GPU's.");
  state_if(
      [](const AccountedGpu& gpu) { return gpu.usage.fraction < 1; },
      "A MIG slice counts as its part of the GPU's compute, such as 3/7 for 3g. What is in no slice is not "
      "counted.");
  if (std::ranges::any_of(accounts.workloads, [](const auto& one) { return one.second.shared_time > 0; }))
    said.emplace_back(
        "Pods that share a GPU each show its whole utilisation and memory, and split its hours equally.");
  state_pricing(accounts, said);
  state_advice(result, said);
  return said;
}

}  // namespace poolwright
