// Pool limits that leave a workload short even when it has the pools to itself.
#include <array>

#include "check/capacity.hpp"
#include "check/rules.hpp"
#include "check/shortfall.hpp"
#include "model/names.hpp"
#include "support/strings.hpp"

namespace poolwright {
namespace {

/// Roles of one shape are counted together. Then each resource is, over the roles that request it.
std::optional<Claim> gang_claim(const Survey& survey, const Gang& gang,
                                const std::vector<const Workload*>& members) {
  std::map<const Shape*, std::int64_t> pods;  // In the order of Survey::shapes.
  std::int64_t total = 0;
  for (const Workload* member : members) {
    pods[&survey.shape_of(*member)] += member->replicas;
    total += member->replicas;
  }
  const std::int64_t spare = std::max<std::int64_t>(total - gang.min_pods.value_or(total), 0);
  for (const auto& [shape, count] : pods) {
    if (const auto found = pods_shortfall(survey, *shape, count - spare)) {
      return claim_on_limits(
          survey, *found, Severity::error,
          cat("which holds at most ", found->most, " of the ", counted(count - spare, "pod"),
              " that the gang needs at once, so it never starts"));
    }
  }
  for (std::size_t r = 0; spare == 0 && pods.size() > 1 && r < survey.options.resources().size(); ++r) {
    const std::string& name = survey.options.resources()[r];
    BitSet homes(survey.options.size());
    Wide need = 0;
    for (const auto& [shape, count] : pods) {
      const std::int64_t amount = amount_of(shape->pod->requests, name);
      if (amount == 0 || shape->homes.empty() || !has_only_pools(survey, *shape->pod)) continue;
      homes |= shape->homes;
      need += Wide{amount} * count;
    }
    if (const auto found = shortfall(
            survey, homes, need, [&](std::size_t option) { return survey.options.room().at(option, r); })) {
      return claim_on_limits(survey, *found, Severity::error,
                             cat("which gives pods at most ", format_amount(name, found->most), " of the ",
                                 format_amount(name, saturate(need)), ' ', name,
                                 " that the gang needs at once, so it never starts"));
    }
  }
  return std::nullopt;
}

void limit_splits_gang(const Survey& survey, const Reporter& report) {
  for (const Gang& gang : survey.scenario.gangs) {
    survey.monitor.poll();
    const std::vector<const Workload*> members = survey.members_of(gang);
    if (std::ranges::all_of(members, [](const Workload* one) { return unbound_pods(*one) == 0; })) continue;
    if (auto claim = gang_claim(survey, gang, members)) {
      claim->trails = count_trails();
      report(*members[0], *claim);
    }
  }
}

void over_limit(const Survey& survey, const Reporter& report) {
  for (const Shape& shape : survey.shapes) {
    survey.monitor.poll();
    const auto bound = pods_shortfall(survey, shape, INT64_MAX);
    for (const Workload* workload : shape.workloads) {
      if (!bound || bound->most >= workload->replicas || is_settled(*workload) || survey.in_gang(*workload))
        continue;
      // A limit of 0 is how a pool is paused.
      const bool paused =
          std::ranges::any_of(bound->limits, [](const Limit* limit) { return limit->most == 0; });
      Claim claim = claim_on_limits(
          survey, *bound, bound->most == 0 && !paused ? Severity::error : Severity::warning,
          bound->most == 0
              ? "which allows no node that the pod fits"
              : cat("which holds at most ", bound->most, " of its ", workload->replicas, " pods at once"));
      claim.trails = count_trails();
      report(*workload, claim);
    }
  }
}

void unenforced_limit(const Survey& survey, const Reporter& report) {
  for (const NodePool& pool : survey.scenario.pools) {
    for (const auto& [name, limit] : pool.limits) {
      std::string meant;
      if (name.starts_with("requests.") || name.starts_with("limits."))
        meant = name.substr(name.find('.') + 1);
      if (lowercase(name) == "gpu" || lowercase(name) == "gpus") meant = resource::nvidia_gpu;
      if (meant.empty()) continue;
      report(pool, {Severity::warning,
                    cat("no node has a resource ", quote(name), ", so its limit of ",
                        format_amount(name, limit), " limits nothing"),
                    cat("write ", quote(meant)),
                    {{"limits", name}}});
    }
  }
}

}  // namespace

std::span<const Rule> limit_rules() {
  static constexpr auto rules = std::to_array<Rule>({
      {"limit-splits-gang", "Pool limits hold only part of a gang, or none of it", limit_splits_gang},
      {"over-limit", "Pool limits hold only some of a workload's pods, or none", over_limit},
      {"unenforced-limit", "A key of a pool's limits names no resource", unenforced_limit},
  });
  return rules;
}

}  // namespace poolwright
