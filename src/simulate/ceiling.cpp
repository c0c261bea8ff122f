#include "simulate/ceiling.hpp"

#include <algorithm>

#include "model/names.hpp"
#include "model/quantity.hpp"
#include "simulate/stock.hpp"
#include "support/strings.hpp"

namespace poolwright {

std::int64_t pods_per_option(const NodeOptions& options, const Amounts& request, std::size_t option) {
  std::int64_t pods = INT64_MAX;
  for (std::size_t r = 0; r < request.size(); ++r) {
    if (request[r] > 0) pods = std::min(pods, options.room().at(option, r) / request[r]);
  }
  return pods;
}

Ceilings::Ceilings(const Rules& rules, Autoscaler autoscaler) : rules_(rules) {
  for (const Limit& limit : rules.options.limits()) {
    // One batch of Karpenter's can overshoot a limit on nodes.
    if (limit.is_prepaid() || (autoscaler == Autoscaler::karpenter && limit.resource == resource::nodes))
      continue;
    const Limit whole{
        .kind = limit.kind, .resource = limit.resource, .most = limit.most, .options = limit.options};
    caps_.push_back({whole, cat("the limit of ", format_amount(limit.resource, limit.most), ' ',
                                limit.resource, " of ", limit.owner())});
  }
  for (const Stock& stock : rules.options.scenario().stock) {
    const std::int64_t most = std::ranges::max(stock.levels, {}, &Stock::Level::nodes).nodes;
    caps_.push_back(
        {{.resource = cat(resource::nodes), .most = most, .options = covered_by(rules.options, stock)},
         cat("the cloud's stock of at most ", counted(most, "node"))});
  }
}

/// The tightest of the caps that all of the options count against, if it were all spent on the best of them.
Ceilings::Ceiling Ceilings::under_one_cap(std::size_t shape, const BitSet& options) const {
  if (options.empty()) return {0};
  Ceiling least;
  for (const auto& [limit, words] : caps_) {
    if (!(options - limit.options).empty()) continue;
    std::int64_t pods = 0;
    for (const std::size_t option : options.members()) {
      const std::int64_t use = rules_.options.use(limit, option);
      if (use > limit.most) continue;
      const Wide each = pods_per_option(rules_.options, rules_.pod_sets[shape].request, option);
      pods = std::max(pods, use <= 0 ? INT64_MAX : saturate(each * limit.most / use));
    }
    if (pods < least.pods) least = {pods, {words}};
  }
  return least;
}

Ceilings::Ceiling Ceilings::ceiling_of(std::size_t shape) const {
  const NodeOptions& options = rules_.options;
  const PodSet& pod_set = rules_.pod_sets[shape];
  const BitSet launchable = pod_set.alone - options.existing();
  Ceiling by_pool{0};
  for (std::size_t pool = 0; pool < options.pools().size(); ++pool) {
    const Ceiling own = under_one_cap(shape, launchable & options.of_pool(pool));
    by_pool.pods = saturate(Wide{by_pool.pods} + own.pods);
    by_pool.causes.insert(by_pool.causes.end(), own.causes.begin(), own.causes.end());
  }
  Ceiling least = std::ranges::min(under_one_cap(shape, launchable), by_pool, {}, &Ceiling::pods);
  const std::vector<std::size_t> existing = (pod_set.alone & options.existing()).members();
  for (const std::size_t option : existing)
    least.pods = saturate(Wide{least.pods} + pods_per_option(options, pod_set.request, option));
  if (!existing.empty()) least.causes.emplace_back("the cluster's own nodes");
  return least;
}

std::string Ceilings::why_too_many(std::size_t shape, std::int64_t pods) {
  if (!known_.contains(shape)) known_[shape] = ceiling_of(shape);
  const Ceiling& ceiling = known_.at(shape);
  if (pods <= ceiling.pods) return "";
  return cat("it needs ", counted(pods, "pod"), " at once, and there is never room for more than ",
             ceiling.pods, ", given ", join(ceiling.causes, 4));
}

}  // namespace poolwright
