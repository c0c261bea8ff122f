// What each workload could request instead, and each quota allow, with the saving.
#pragma once

#include <poolwright/usage.hpp>

#include <cstdint>
#include <functional>
#include <optional>
#include <string>

#include "support/monitor.hpp"
#include "usage/accounts.hpp"

namespace poolwright {

/// What a pod is given for each of its GPUs where no manifest says.
inline constexpr std::int64_t assumed_cpus_per_gpu = 2;
inline constexpr std::int64_t assumed_gib_per_gpu = 8;

/// Identical pods on one model of GPU.
struct GpuOrder {
  const Accelerator* model = nullptr;
  std::int64_t pods = 1;
  std::int64_t gpus_per_pod = 1;
  const Workload* manifest = nullptr;  ///< For its CPU and memory.
  GpuSharing sharing{};
};

struct GpuOrderCost {
  Money whole_nodes{};
  Money own_part{};  ///< Without the nodes' GPUs that the pods leave to others.
  std::string nodes{};
};

/// Plans an order. Unset if some pod has no node.
using GpuOrderPricer = std::function<std::optional<GpuOrderCost>(const GpuOrder&)>;

struct AdviceInputs {
  const Scenario& scenario;
  const UsageAccounts& accounts;
  const UsageOptions& options;
  GpuOrderPricer price;
  Monitor& monitor;
};

/// Each workload gets recommendations or a reason, and so does each GPU key of a quota.
void advise_workloads(const AdviceInputs& in, Usage& result);
void advise_quotas(const AdviceInputs& in, Usage& result);

/// Empty if the account's readings, over this many milliseconds, are enough to recommend from.
std::string why_too_little(const AdviceInputs& in, const UsageAccount& account, std::int64_t time);

/// Null unless all of the account's GPUs are whole, and of one model that is known.
const Accelerator* sole_model_of(const UsageAccounts& accounts, const UsageAccount& account);

}  // namespace poolwright
