#include "usage/gpu_prices.hpp"

#include <poolwright/plan.hpp>

#include <algorithm>
#include <iterator>
#include <utility>

#include "model/names.hpp"
#include "schedule/node_facts.hpp"
#include "schedule/node_options.hpp"
#include "support/strings.hpp"

namespace poolwright {
namespace {

GpuPrice price_of_one_gpu(const InstanceType& type, std::optional<Money> node) {
  const std::int64_t count = type.hardware.accelerator_count;
  GpuPrice price{find_accelerator(type.hardware.accelerator), std::nullopt, type.name};
  if (node) price.per_hour = Money{(node->micros + count / 2) / count};
  return price;
}

}  // namespace

Scenario market_of_gpus(const Scenario& scenario) {
  const Catalog& catalog = scenario.catalog;
  Scenario market{.catalog = {catalog.name, catalog.region, catalog.price_date, {}, catalog.cloud},
                  .daemon_sets = scenario.daemon_sets,
                  .overrides = scenario.overrides,
                  .overlays = scenario.overlays,
                  .spot = scenario.spot,
                  .today = scenario.today};
  std::ranges::copy_if(catalog.types, std::back_inserter(market.catalog.types), [](const InstanceType& type) {
    return type.hardware.accelerator_count > 0 && type.hardware.accelerator_parts == 1;
  });
  return market;
}

NodePool pool_of_model(const Scenario& scenario, const Accelerator& model) {
  NodePool pool{.name = "default",
                .requirements = {{.key = cat(label::capacity_type), .values = {"on-demand"}},
                                 {.key = cat(label::accelerator), .values = {cat(model.model)}}},
                .kind = PoolKind::any};
  if (scenario.spot == Spot::allowed) pool.requirements[0].values.emplace_back("spot");
  return pool;
}

GpuPrices::GpuPrices(const Scenario& scenario) : scenario_(scenario) {
  for (const NodeFacts& facts : facts_of_nodes(scenario)) {
    if (facts.type == nullptr || facts.type->hardware.accelerator_count == 0) continue;
    const GpuPrice price = price_of_one_gpu(*facts.type, facts.price);
    by_node_[facts.node->name] = price;
    by_node_.emplace(facts.labels.at(cat(label::hostname)), price);
  }
  if (!scenario.pools.empty()) in_pools_ = cheapest_in(scenario.pools);
}

GpuPrices::ByModel GpuPrices::cheapest_in(std::vector<NodePool> pools) const {
  Scenario market = market_of_gpus(scenario_);
  market.pools = std::move(pools);
  const NodeOptions options(market, Existing::live);
  ByModel cheapest;
  std::map<const Accelerator*, std::pair<bool, Money>> best;
  for (std::size_t option = 0; option < options.size(); ++option) {
    const GpuPrice price = price_of_one_gpu(*options[option].type, options.describe(option).price_per_hour);
    // That a pool may buy spot nodes does not show that it got them.
    const bool doubtful = options[option].capacity_type == CapacityType::spot && market.spot != Spot::allowed;
    const std::pair rank(doubtful, *price.per_hour);
    if (const auto [entry, is_new] = best.emplace(price.model, rank); is_new || rank < entry->second) {
      entry->second = rank;
      cheapest[price.model] = price;
    }
  }
  return cheapest;
}

GpuPrice GpuPrices::of(const std::string& model, const std::string& node) {
  if (const auto found = by_node_.find(node); found != by_node_.end()) return found->second;
  const auto [entry, is_new] = by_name_.try_emplace(model);
  GpuPrice& price = entry->second;
  const Accelerator* const known = is_new && !model.empty() ? find_accelerator(model) : nullptr;
  if (known == nullptr) return price;
  price = in_pools_.contains(known) ? in_pools_.at(known)
                                    : cheapest_in({pool_of_model(scenario_, *known)})[known];
  price.model = known;
  return price;
}

}  // namespace poolwright
