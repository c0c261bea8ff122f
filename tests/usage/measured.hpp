// Short ways to write metrics, and to read a report of them.
#pragma once

#include <poolwright/usage.hpp>

#include <algorithm>
#include <string>
#include <vector>

#include "support/containing.hpp"
#include "support/scenarios.hpp"

namespace poolwright::test::measured {

/// Each text is a stream of its own. Those that are not metrics are read as manifests.
inline Usage usage_of(const std::vector<std::string>& texts, const UsageOptions& options = {},
                      const MetricsOptions& reading = {}) {
  Metrics metrics(reading);
  for (int number = 1; const std::string& text : texts) metrics.feed(cat('f', number++), text, true);
  return usage(read_scenario(metrics.other_sources(), {.catalogs = {"aws"}}), metrics, options);
}

inline std::string fault_in(const std::string& text, const MetricsOptions& reading = {}) {
  return refusal_of([&] { usage_of({text}, {}, reading); });
}

/// `uuid workload percent` of each GPU.
inline std::string gpus_in(const Usage& report) {
  std::vector<std::string> found;
  found.reserve(report.gpus.size());
  for (const GpuUsage& gpu : report.gpus) {
    found.push_back(cat(gpu.uuid, ' ', gpu.workloads.empty() ? "-" : gpu.workloads[0], ' ',
                        std::llround(gpu.figures.mean_utilization * 100)));
  }
  return join(found);
}

inline std::string gpus_in(const std::string& text, const MetricsOptions& reading = {}) {
  return gpus_in(usage_of({text}, {}, reading));
}

inline const UsageFigures& figures_of(const std::vector<UsageGroup>& groups, const std::string& name) {
  const auto found = std::ranges::find(groups, name, &UsageGroup::name);
  REQUIRE(found != groups.end());
  return found->figures;
}

}  // namespace poolwright::test::measured
