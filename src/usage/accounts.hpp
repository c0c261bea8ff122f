// Goes through each GPU's time, and charges it to the GPU, its node, and the workloads and namespaces on it.
#pragma once

#include <poolwright/usage.hpp>

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "metrics/readings.hpp"
#include "support/monitor.hpp"
#include "usage/gpu_prices.hpp"
#include "usage/tally.hpp"

namespace poolwright {

struct UsageAccount {
  UsageTally tally{};
  std::vector<GpuSpan> spans{};  ///< For each pod that held a GPU; or, for a node, for each GPU.
  std::set<std::size_t> gpus{};

  // The rest is for workloads.
  const Workload* manifest = nullptr;
  std::map<PodName, std::vector<GpuSpan>> pods{};
  double shared_time = 0;  ///< The part of the spans' time in which another pod was on the GPU too.
  double memory_time = 0;  ///< The part in which memory was measured.
};

struct AccountedGpu {
  GpuUsage usage{};
  GpuPrice price{};  ///< Of a whole GPU.
  bool is_group = false;
  bool has_hours = false;
};

struct UsageAccounts {
  std::vector<AccountedGpu> gpus{};
  UsageAccount total{};
  std::map<std::string, UsageAccount> workloads{};
  std::map<std::string, UsageAccount> namespaces{};
  std::map<std::string, UsageAccount> nodes{};
  std::vector<UsagePoint> series{};
  std::optional<std::int64_t> start{};  ///< Milliseconds since 1970.
  std::optional<std::int64_t> end{};
  std::vector<std::string> warnings{};
};

/// Borrows the scenario's workloads.
UsageAccounts account_for_gpus(const Scenario& scenario, const GpuReadings& readings,
                               const UsageOptions& options, Monitor& monitor);

}  // namespace poolwright
