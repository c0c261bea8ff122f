#include "tune/starts.hpp"

#include <poolwright/plan.hpp>

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "plan/planner.hpp"
#include "schedule/admission.hpp"
#include "support/strings.hpp"
#include "support/wide.hpp"
#include "tune/anneal.hpp"
#include "tune/estimate.hpp"

namespace poolwright::tuning {
namespace {

constexpr double planning_effort = 0.2;
constexpr std::size_t kinds_for_a_class = 3;

/// The plan for the mean number of pods of each class. Its workloads are named by the classes' numbers.
Plan plan_of_means(const Study& study, Workers& workers) {
  const Scenario& market = study.market;
  Scenario means{.catalog = market.catalog,
                 .pools = market.pools,
                 .daemon_sets = market.daemon_sets,
                 .overrides = market.overrides,
                 .overlays = market.overlays,
                 .spot = market.spot};
  for (NodePool& pool : means.pools) {
    pool.limits.clear();
    pool.min_nodes = 0;
  }
  for (std::size_t k = 0; k < study.classes.size(); ++k) {
    const PodSpec& pod = study.classes[k].pod;
    means.workloads.push_back(
        {.name = cat(k),
         .replicas = static_cast<std::int64_t>(std::ceil(study.classes[k].mean)),
         .pod = {pod.requests, pod.node_selector, pod.node_affinity, {}, pod.tolerations}});
  }
  const Admission admission = admit(std::move(means));
  const NodeOptions options(admission.scenario);
  return cheapest_plan(Rules(options, admission, workers.monitor()), {}, planning_effort, workers).plan;
}

/// What the planner spends on each kind; and, for each class, the kinds that hold one of its pods, or a node
/// full of them, for least. Those count for as much of the class's share of the bill as they would recover.
std::vector<std::size_t> promising_kinds(const Study& study, const Plan& plan) {
  std::map<std::size_t, double> worth;
  for (const Purchase& nodes : plan.nodes) {
    const auto found = std::ranges::find_if(study.kinds, [&](const NodeKind& kind) {
      return kind.type->name == nodes.instance_type && study.bases[kind.base].pool.name == nodes.pool;
    });
    if (found != study.kinds.end())
      worth[found - study.kinds.begin()] += (nodes.price_per_hour * nodes.count).dollars();
  }
  std::vector<double> duals(study.classes.size());
  for (const Share& share : plan.shares)
    duals[parse_integer(share.workload).value_or(0)] =
        share.cost_per_hour.dollars() / real(std::max<std::int64_t>(share.pods, 1));
  for (std::size_t c = 0; c < study.classes.size(); ++c) {
    const PodClass& pods = study.classes[c];
    for (const std::int64_t most :
         {std::int64_t{1}, static_cast<std::int64_t>(std::ceil(pods.mean)), std::ranges::max(pods.running)}) {
      std::vector<std::pair<double, std::size_t>> each;  // Dollars for a pod.
      for (std::size_t k = 0; k < study.kinds.size() && pods.mean > 0; ++k) {
        const std::int64_t copies = std::clamp<std::int64_t>(copies_in(pods, study.kinds[k].room), 1,
                                                             std::max<std::int64_t>(most, 1));
        if (pods.fits[k]) each.emplace_back(study.kinds[k].price.dollars() / real(copies), k);
      }
      std::ranges::sort(each);
      each.resize(std::min(each.size(), most > 1 ? kinds_for_a_class : 1));
      for (const auto& [price, kind] : each)
        worth[kind] += pods.mean * duals[c] * duals[c] / std::max(price, 1e-6);
    }
  }
  for (std::size_t k = 0; k < study.kinds.size(); ++k) {
    if (study.kinds[k].is_base) worth.try_emplace(k);
  }
  std::vector<std::size_t> kinds;
  kinds.reserve(worth.size());
  for (const auto& [kind, dollars] : worth) kinds.push_back(kind);
  std::ranges::stable_sort(kinds, std::greater(), [&](std::size_t kind) { return worth.at(kind); });
  return kinds;
}

void describe_nodes(Estimator& estimator, Lane& lane) {
  Estimator::Detail detail;
  estimator.cost_of(lane.kinds, lane.classes, &detail);
  std::ranges::sort(detail.nodes);
  lane.usual_nodes = detail.nodes.empty() ? 0 : detail.nodes[detail.nodes.size() / 2];
  lane.peak_nodes = detail.nodes.empty() ? 1 : std::max<std::int64_t>(detail.nodes.back(), 1);
  std::vector<std::size_t> used;
  for (std::size_t k = 0; k < lane.kinds.size(); ++k) {
    if ((detail.kinds_used >> k & 1U) != 0) used.push_back(lane.kinds[k]);
  }
  lane.kinds = std::move(used);
}

/// Where there are more lanes than new pools may be made, those that least need their smaller types share
/// their base.
void share_bases(const Study& study, Estimator& estimator, Design& design, std::int64_t free_pools) {
  std::multimap<double, Lane*> by_loss;
  for (Lane& lane : design.lanes) {
    if (!lane.own_pool) continue;
    --free_pools;
    if (study.base_of(lane.kinds[0]).form != Form::node_pool) continue;
    by_loss.emplace(estimator.cost_of(std::span(lane.kinds).first(1), lane.classes) -
                        estimator.cost_of(lane.kinds, lane.classes),
                    &lane);
  }
  for (auto at = by_loss.begin(); at != by_loss.end() && free_pools++ < 0; ++at) {
    at->second->own_pool = false;
    at->second->kinds.resize(1);
  }
}

std::vector<AnnealOrder> orders_for(const Study& study, std::int64_t free_pools) {
  const bool groups = std::ranges::any_of(study.bases, [](const Base& base) { return is_group(base.form); });
  const bool karpenter = study.autoscaler == Autoscaler::karpenter;
  const std::int64_t most = study.options.max_pools;
  std::vector<AnnealOrder> orders;
  const auto add = [&](std::int64_t lanes, double alone, bool steered) {
    if (lanes > 0)
      orders.push_back(
          {lanes, alone, steered && karpenter && alone == 0, steered, study.options.seed + orders.size()});
  };
  if (is_steady(study.scenario)) {
    for (int chain = 0; chain < 8; ++chain) add(groups || karpenter ? most : free_pools, 0, true);
    for (const std::int64_t lanes : {free_pools, most / 2}) add(lanes, 0, true);
    add(groups ? most : free_pools, 0, false);
    return orders;
  }
  for (const double alone : {1.0, 0.5, 0.1}) {
    add(groups || free_pools <= 0 ? most : free_pools, alone, false);
    add(groups || karpenter ? most : free_pools, alone, true);
  }
  add(groups ? free_pools : most, 1, false);
  return orders;
}

}  // namespace

void deal_by_price(const Study& study, Design& design) {
  for (Lane& lane : design.lanes) lane.classes.clear();
  for (std::size_t c = 0; c < study.classes.size(); ++c) {
    Lane* best = nullptr;
    for (Lane& lane : design.lanes) {
      const bool cheaper =
          best == nullptr || study.kinds[lane.kinds[0]].price < study.kinds[best->kinds[0]].price;
      if (study.classes[c].fits[lane.kinds[0]] && cheaper) best = &lane;
    }
    if (best != nullptr && study.classes[c].mean > 0) best->classes.push_back(c);
  }
  Estimator estimator(study, 0);
  for (Lane& lane : design.lanes) describe_nodes(estimator, lane);
  std::ranges::sort(design.lanes);
}

Starts starts_of(const Study& study, Workers& workers) {
  Starts starts{.promising = promising_kinds(study, plan_of_means(study, workers))};
  if (starts.promising.empty()) return starts;
  const std::int64_t free_pools = study.options.max_pools - std::ssize(study.scenario.pools);
  const std::vector<AnnealOrder> orders = orders_for(study, free_pools);
  starts.designs.resize(orders.size());
  workers.for_each(orders.size(), [&](std::size_t k) {
    Design& design = starts.designs[k];
    design = {annealed(study, starts.promising, orders[k], workers.monitor()), orders[k].steered};
    Estimator estimator(study, 0);
    for (Lane& lane : design.lanes) {
      lane.own_pool = study.base_of(lane.kinds[0]).divisible && !study.kinds[lane.kinds[0]].is_base;
      describe_nodes(estimator, lane);
    }
    share_bases(study, estimator, design, free_pools);
    std::ranges::sort(design.lanes);
  });
  return starts;
}

}  // namespace poolwright::tuning
