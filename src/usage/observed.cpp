#include "usage/observed.hpp"

#include <algorithm>
#include <map>
#include <tuple>
#include <utility>

#include "support/strings.hpp"

namespace poolwright {
namespace {

using SeriesList = std::vector<const GpuSeries*>;

/// Under MIG, DCGM_FI_DEV_GPU_UTIL is absent or a false 0.
bool shows_utilization(const GpuSeries* series) {
  const Signal signal = series->gauge->signal;
  return signal != Signal::memory_used && (!series->who.gpu.is_slice() || signal != Signal::gpu_util);
}

/// Series of equal rank are merged. Metrics that we do not know may measure different things.
auto rank_of_series(const GpuSeries* series) {
  const SeenGauge& gauge = *series->gauge;
  const bool known = gauge.signal != Signal::other_utilization;
  return std::tuple(!series->timed, gauge.signal, known ? std::string_view() : gauge.name);
}

SeriesList best_series(SeriesList all) {
  std::erase_if(all, [](const GpuSeries* one) { return !shows_utilization(one); });
  SeriesList valued = all;
  std::erase_if(valued, [](const GpuSeries* one) { return one->valid == 0; });
  if (valued.empty()) return {};
  const auto best = rank_of_series(std::ranges::min(valued, {}, rank_of_series));
  std::erase_if(all, [&](const GpuSeries* one) { return rank_of_series(one) != best; });
  return all;
}

/// The latest series to give each fact decides it.
void describe_gpu(SeriesList all, ObservedGpu& gpu) {
  std::ranges::sort(all, {}, [](const GpuSeries* one) {
    return std::tie(one->last, one->who.node, one->who.index, one->who.model);
  });
  for (const GpuSeries* one : all) {
    if (!one->who.node.empty()) gpu.node = one->who.node;
    if (!one->who.index.empty()) gpu.index = one->who.index;
    if (!one->who.model.empty()) gpu.model = one->who.model;
    if (one->gauge->signal == Signal::memory_used && one->valid > 0) gpu.memory.push_back(one);
  }
}

}  // namespace

std::vector<ObservedGpu> observed_gpus(const GpuReadings& readings, std::vector<std::string>& warnings) {
  std::map<GpuName, SeriesList> by_gpu;
  std::map<std::string, SeriesList> slices;
  for (const GpuSeries& series : readings.series()) {
    by_gpu[series.who.gpu].push_back(&series);
    if (series.who.gpu.is_slice() && series.valid > 0) slices[series.who.gpu.id].push_back(&series);
  }
  std::vector<ObservedGpu> gpus;
  std::vector<std::string> silent;
  std::int64_t partly_untimed = 0;
  for (const auto& [name, all] : by_gpu) {
    ObservedGpu gpu{.name = name, .utilization = best_series(all)};
    const bool sliced = !name.is_slice() && slices.contains(name.id);
    if (gpu.utilization.empty()) {
      if (!sliced) silent.push_back(name.is_slice() ? cat(name.id, " slice ", name.mig_id) : name.id);
      continue;
    }
    describe_gpu(all, gpu);
    if (sliced) gpu.slices = slices.at(name.id);
    const auto left_out = [&](const GpuSeries* one) { return shows_utilization(one) && !one->timed; };
    if (gpu.timed() && std::ranges::any_of(all, left_out)) ++partly_untimed;
    gpus.push_back(std::move(gpu));
  }
  if (!silent.empty()) {
    warnings.push_back(cat("Left out, having no reading of utilisation: ", join(silent, 3),
                           ". A MIG slice needs DCGM_FI_PROF_GR_ENGINE_ACTIVE."));
  }
  if (partly_untimed > 0) {
    warnings.push_back(cat("Readings without timestamps are left out for ", counted(partly_untimed, "GPU"),
                           " that also had readings with them."));
  }
  std::ranges::stable_sort(gpus, {}, [](const ObservedGpu& one) {
    return std::tuple(std::string_view(one.node), one.index.size(), std::string_view(one.index));
  });
  return gpus;
}

}  // namespace poolwright
