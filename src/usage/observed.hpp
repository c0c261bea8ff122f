// The series of each GPU, and which of them says how busy it was.
#pragma once

#include <string>
#include <vector>

#include "metrics/readings.hpp"

namespace poolwright {

struct ObservedGpu {
  GpuName name{};
  std::string node{};
  std::string index{};
  std::string model{};
  /// Never empty. All are of one signal, and all or none are timed.
  std::vector<const GpuSeries*> utilization{};
  std::vector<const GpuSeries*> memory{};
  /// Series of its own MIG slices. While they report, it is counted through them.
  std::vector<const GpuSeries*> slices{};

  [[nodiscard]] bool timed() const { return utilization[0]->timed; }
};

/// Those that have a reading of utilisation, by node and index. Says in `warnings` what it leaves out.
std::vector<ObservedGpu> observed_gpus(const GpuReadings& readings, std::vector<std::string>& warnings);

}  // namespace poolwright
