// Which smaller GPUs, MIG slices and time-shares would hold a workload.
//
// Utilisation is a share of time, so a GPU that is k times slower is busy k times as long. The slowdown is
// taken as the worse of the ratios of arithmetic and of memory bandwidth, as if the work had used all of the
// present GPU whenever it ran. Most work uses less, and so slows less.
#pragma once

#include <poolwright/usage.hpp>

#include <cstdint>
#include <string>
#include <vector>

#include "catalog/accelerators.hpp"

namespace poolwright {

inline constexpr double busiest_fit = 0.8;      ///< Utilisation that p99 may rise to.
inline constexpr double memory_headroom = 1.1;  ///< Times the peak.

struct GpuDemand {
  const Accelerator* model = nullptr;
  double p99 = 0;
  double peak_memory_mib = 0;
  std::int64_t pods = 1;
  std::int64_t gpus_per_pod = 1;
};

struct GpuFit {
  Recommendation::Kind kind = Recommendation::Kind::smaller_gpu;
  const Accelerator* model = nullptr;
  std::string mig_profile{};
  std::int64_t pods_per_gpu = 1;
  double memory_mib = 0;  ///< For each pod.
  double p99 = 0;         ///< What the GPU or slice would then show.
};

/// Whatever their price. The catalog may give a model less memory than its maker does.
std::vector<GpuFit> fits_for(const GpuDemand& demand, const Catalog& catalog);

}  // namespace poolwright
