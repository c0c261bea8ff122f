#include "check/capacity.hpp"

#include "support/wide.hpp"

namespace poolwright {
namespace {

const Resources& limits_of(const NodeOptions& options, std::size_t option) {
  return options.pools()[options[option].pool]->limits;
}

}  // namespace

std::int64_t pods_per_node(const NodeOptions& options, std::size_t option, const Amounts& request) {
  std::int64_t pods = INT64_MAX;
  for (std::size_t r = 0; r < request.size(); ++r) {
    const std::int64_t room = options.room().at(option, r);
    if (room < 0) return 0;
    if (request[r] > 0) pods = std::min(pods, room / request[r]);
  }
  return pods;
}

bool within_limits(const NodeOptions& options, std::size_t option) {
  return std::ranges::all_of(limits_of(options, option), [&](const auto& limit) {
    return options.limit_use(option, limit.first) <= limit.second;
  });
}

std::optional<Ceiling> ceiling(const NodeOptions& options, const std::vector<std::size_t>& usable,
                               const std::function<std::int64_t(std::size_t)>& worth) {
  if (usable.empty()) return Ceiling{};
  std::vector<std::size_t> allowed = usable;
  std::erase_if(allowed, [&](std::size_t option) { return !within_limits(options, option); });
  std::optional<Ceiling> lowest;
  for (const auto& [name, limit] : limits_of(options, usable[0])) {
    if (allowed.empty()) {
      const std::size_t cheapest =
          std::ranges::min(usable, {}, [&](std::size_t one) { return options[one].price; });
      if (options.limit_use(cheapest, name) > limit) return Ceiling{0, name};
      continue;
    }
    // Two bounds: all of the limit spent at the best rate, and the most nodes each at the best worth.
    Wide by_rate = 0;
    std::int64_t least_use = INT64_MAX;
    std::int64_t most_worth = 0;
    for (const std::size_t option : allowed) {
      const std::int64_t use = options.limit_use(option, name);
      least_use = std::min(least_use, use);
      most_worth = std::max(most_worth, worth(option));
      if (use > 0) by_rate = std::max(by_rate, Wide{limit} * worth(option) / use);
    }
    if (least_use == 0) continue;
    const std::int64_t most = saturate(std::min(by_rate, Wide{limit / least_use} * most_worth));
    if (!lowest || most < lowest->most) lowest = {most, name};
  }
  return lowest;
}

}  // namespace poolwright
