#include "check/cost_range.hpp"

#include <algorithm>
#include <set>

#include "check/capacity.hpp"
#include "check/doubts.hpp"
#include "model/labels.hpp"
#include "model/names.hpp"
#include "pulumi/stacks.hpp"
#include "schedule/pool_words.hpp"
#include "support/strings.hpp"

namespace poolwright {
namespace {

/// Empty if the pool has a price for each type that it names.
std::string why_unpriced(const NodeOptions& options, std::size_t index) {
  const NodePool& pool = *options.pools()[index];
  const auto nodes = pool.limits.find(resource::nodes);
  if (nodes != pool.limits.end() && nodes->second == 0) return "";
  if (options.of_pool(index).empty()) return cat(title_of(pool), " has no node with a price in this catalog");
  std::set<std::string> priced;
  for (const std::size_t option : options.of_pool(index).members()) {
    const std::string& name = options[option].type->name;
    priced.insert(name.substr(0, name.find('+')));
  }
  for (const Requirement& rule : pool.requirements) {
    if (canonical_key(rule.key) != label::instance_type || rule.op != Operator::in) continue;
    for (const std::string& type : rule.values) {
      if (!priced.contains(type)) return cat(title_of(pool), " has no price for ", quote(type));
    }
  }
  return "";
}

Money minimum_cost(const NodeOptions& options, const std::string& pool) {
  Money sum;
  for (const Limit& limit : options.limits()) {
    if (limit.kind != Limit::Kind::minimum || limit.name != pool) continue;
    sum += options[limit.idle].sunk * (limit.most / options[limit.idle].hosts());
  }
  return sum;
}

/// A pool's own ceiling counts the reserved nodes that it uses. The total counts each reservation once.
std::optional<Money> most_cost(const NodeOptions& options, const BitSet& usable, bool with_reserved) {
  if (usable.empty()) return Money{};
  const auto most = ceiling(options, usable, [&](std::size_t one) {
    return (with_reserved ? options[one].price + options[one].sunk : options[one].price).micros;
  });
  return most && most->most < INT64_MAX / 2 ? std::optional(Money{most->most}) : std::nullopt;
}

/// Its range has both totals, whether or not there are reasons against them.
CostRange range_of_pools(const Scenario& input, const std::vector<NodePool>& pools) {
  CostRange range{.floor_per_hour = Money{}, .ceiling_per_hour = Money{}};
  if (pools.empty()) return range;
  const Scenario least{.catalog = input.catalog,
                       .pools = pools,
                       .overrides = input.overrides,
                       .overlays = input.overlays,
                       .reservations = input.reservations,
                       .spot = input.spot};
  Scenario most = least;
  for (NodePool& pool : most.pools) pool.min_nodes = 0;
  const NodeOptions kept(least);
  const NodeOptions free(most, Existing::kept, Zones::apart);
  for (std::size_t index = 0; index < free.pools().size(); ++index) {
    if (std::string why = why_unpriced(free, index); !why.empty()) {
      range.not_totalled.push_back(std::move(why));
      continue;
    }
    const std::string& name = free.pools()[index]->name;
    const Money floor = minimum_cost(kept, name);
    const std::optional<Money> top = most_cost(free, free.of_pool(index), true);
    range.pools.push_back({name, floor, top ? std::max(*top, floor) : top});
  }
  const std::optional<Money> top = most_cost(free, free.all(), false);
  range.floor_per_hour = kept.committed();
  range.ceiling_per_hour = top ? std::max(*top + free.committed(), kept.committed()) : top;
  return range;
}

}  // namespace

CostSurvey survey_cost(const Scenario& scenario) {
  CostSurvey survey{.range = range_of_pools(scenario, scenario.pools)};
  CostRange& range = survey.range;
  survey.known_ceiling = range.ceiling_per_hour;
  const detail::Stacks* const stacks = scenario.stacks.get();
  if (stacks != nullptr) std::ranges::copy(stacks->gaps, std::back_inserter(range.not_totalled));
  if (stacks == nullptr && scenario.pools.empty()) range.not_totalled.emplace_back("the input has no pool");
  if (std::string why = doubt_about_manifests(scenario); !why.empty())
    range.not_totalled.push_back(std::move(why));
  if (!range.not_totalled.empty()) {
    range.floor_per_hour = range.ceiling_per_hour = std::nullopt;
  } else if (stacks != nullptr && stacks->previous_pools) {
    const CostRange before = range_of_pools(scenario, *stacks->previous_pools);
    const auto change = [&](const std::optional<Money>& now, const std::optional<Money>& then) {
      return now && then && before.not_totalled.empty() ? std::optional(*now - *then) : std::nullopt;
    };
    range.floor_change_per_hour = change(range.floor_per_hour, before.floor_per_hour);
    range.ceiling_change_per_hour = change(range.ceiling_per_hour, before.ceiling_per_hour);
  }
  return survey;
}

}  // namespace poolwright
