// What an hour of one GPU costs: the whole price of its node, divided among the node's GPUs.
#pragma once

#include <poolwright/model/scenario.hpp>

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "catalog/accelerators.hpp"

namespace poolwright {

struct GpuPrice {
  const Accelerator* model = nullptr;  ///< Null if unknown.
  std::optional<Money> per_hour{};
  std::string instance_type{};
};

/// The scenario's prices and node overheads, with only the types that have accelerators, and no pools or
/// pods.
Scenario market_of_gpus(const Scenario& scenario);

/// A pool that buys only this model, and spot nodes only if the scenario allows them for any pod.
NodePool pool_of_model(const Scenario& scenario, const Accelerator& model);

/// Borrows the scenario.
class GpuPrices {
 public:
  explicit GpuPrices(const Scenario& scenario);

  /// By the node itself if the scenario has it. Otherwise the least for each GPU of any type with that model
  /// that a pool can launch, or failing that, that the catalog sells.
  GpuPrice of(const std::string& model, const std::string& node);

 private:
  using ByModel = std::map<const Accelerator*, GpuPrice>;
  [[nodiscard]] ByModel cheapest_in(std::vector<NodePool> pools) const;

  const Scenario& scenario_;
  std::map<std::string, GpuPrice> by_node_;
  ByModel in_pools_;
  std::map<std::string, GpuPrice> by_name_;
};

}  // namespace poolwright
