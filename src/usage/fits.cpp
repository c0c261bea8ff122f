#include "usage/fits.hpp"

#include <algorithm>
#include <array>
#include <string_view>

#include "support/strings.hpp"
#include "support/wide.hpp"
#include "usage/slices.hpp"

namespace poolwright {
namespace {

/// Of advertised memory. Drivers and ECC keep up to a ninth, as on an H200's `1g.18gb`.
constexpr double usable_memory = 0.875;

constexpr std::int64_t most_time_shares = 8;

struct GpuSpeed {
  std::string_view model;
  double teraflops;  ///< 16-bit, on tensor cores, without sparsity.
  double gigabytes_per_second;
  bool bfloat16;  ///< Work that may use it is never moved to a GPU without it.
};

// Nominal figures, of the SXM form where there are two. A model that is not here is never swapped.
constexpr auto gpu_speeds = std::to_array<GpuSpeed>({
    {"T4", 65, 300, false},
    {"V100-16GB", 125, 900, false},
    {"V100-32GB", 125, 900, false},
    {"A10", 125, 600, true},
    {"A10G", 70, 600, true},
    {"L4", 121, 300, true},
    {"L40S", 362, 864, true},
    {"A100-40GB", 312, 1555, true},
    {"A100-80GB", 312, 2039, true},
    {"H100-80GB", 989, 3350, true},
    {"H100-94GB", 835, 3900, true},
    {"H200", 989, 4800, true},
    {"B200", 2250, 8000, true},
});

double usable_mib_of(const Accelerator& model, const Catalog& catalog) {
  std::int64_t mib = model.memory_gb * 1024;
  for (const InstanceType& type : catalog.types) {
    const Hardware& has = type.hardware;
    if (has.accelerator == model.model && has.accelerator_parts == 1 && has.accelerator_memory_mib > 0)
      mib = std::min(mib, has.accelerator_memory_mib);
  }
  return real(mib) * usable_memory;
}

void add_other_models(const GpuDemand& demand, const Catalog& catalog, std::vector<GpuFit>& fits) {
  const auto* const own = std::ranges::find(gpu_speeds, demand.model->model, &GpuSpeed::model);
  if (own == gpu_speeds.end()) return;
  for (const GpuSpeed& other : gpu_speeds) {
    if (&other == own || (own->bfloat16 && !other.bfloat16)) continue;
    const Accelerator* const model = find_accelerator(other.model);
    if (model->memory_gb > demand.model->memory_gb && other.teraflops > own->teraflops) continue;
    const double slowdown = std::max(
        {1.0, own->teraflops / other.teraflops, own->gigabytes_per_second / other.gigabytes_per_second});
    fits.push_back({Recommendation::Kind::smaller_gpu, model, "", 1, usable_mib_of(*model, catalog),
                    demand.p99 * slowdown});
  }
}

void add_parts_of_own(const GpuDemand& demand, const Catalog& catalog, std::vector<GpuFit>& fits) {
  const Accelerator* const model = demand.model;
  const double whole = usable_mib_of(*model, catalog);
  for (const MigProfile& profile : model->mig) {
    if (profile.most_per_gpu < 2) continue;
    // A slice has its part of the memory's bandwidth, as of its size.
    const double memory = real(slice_memory_gb(profile.name)) / real(model->memory_gb);
    const double speed = std::min(slice_fraction(profile.name, model, ""), memory);
    fits.push_back({Recommendation::Kind::mig, model, cat(profile.name), profile.most_per_gpu, whole * memory,
                    demand.p99 / speed});
  }
  // As if all the pods on a GPU were at their busiest together.
  for (std::int64_t shares = 2; shares <= std::min(most_time_shares, demand.pods); ++shares) {
    fits.push_back({Recommendation::Kind::time_slicing, model, "", shares, whole / real(shares),
                    demand.p99 * real(shares)});
  }
}

}  // namespace

std::vector<GpuFit> fits_for(const GpuDemand& demand, const Catalog& catalog) {
  std::vector<GpuFit> fits;
  add_other_models(demand, catalog, fits);
  if (demand.gpus_per_pod == 1) add_parts_of_own(demand, catalog, fits);
  std::erase_if(fits, [&](const GpuFit& fit) {
    return fit.p99 > busiest_fit + 1e-9 || fit.memory_mib < demand.peak_memory_mib * memory_headroom;
  });
  return fits;
}

}  // namespace poolwright
