#include "check/shortfall.hpp"

#include "check/doubts.hpp"
#include "model/names.hpp"
#include "schedule/pod_wishes.hpp"
#include "support/strings.hpp"

namespace poolwright {

std::optional<Ceiling> shortfall(const Survey& survey, const BitSet& homes, Wide need,
                                 const std::function<std::int64_t(std::size_t)>& worth) {
  auto found = survey.scenario.pools.empty() ? std::nullopt : ceiling(survey.options, homes, worth);
  return found && found->most < need ? found : std::nullopt;
}

bool has_only_pools(const Survey& survey, const PodSpec& pod) {
  const NodeOptions& options = survey.options;
  const BitSet if_empty = options.admitting(with_device_tolerations(pod)) &
                          options.allocatable().covering(options.request_of(pod));
  return !may_use_foreign_pool(survey, pod) &&
         std::ranges::all_of(survey.existing(if_empty),
                             [&](std::size_t option) { return options[option].pool != no_pool; });
}

std::optional<Ceiling> pods_shortfall(const Survey& survey, const Shape& shape, std::int64_t pods) {
  const Amounts request = survey.options.request_of(*shape.pod);
  auto found = shortfall(survey, shape.homes, pods,
                         [&](std::size_t option) { return pods_on(survey.options, option, request); });
  return found && has_only_pools(survey, *shape.pod) ? found : std::nullopt;
}

Claim claim_on_limits(const Survey& survey, const Ceiling& found, Severity severity,
                      const std::string& outcome) {
  std::string limits;
  for (const Limit* limit : found.limits)
    limits += cat(limits.empty() ? "" : " and ", limit->owner(), " is limited to ",
                  amount_under(*limit, limit->most));
  const Limit& last = *found.limits.back();
  Claim claim{severity, cat(limits, ", ", outcome),
              cat("raise ", setting_of(survey.options, last),
                  last.resource == resource::nodes ? "" : ", which counts whole nodes and not requests",
                  ", or run fewer pods")};
  if (!last.options.empty()) claim.cause = &survey.pool(survey.options[last.options.first()].pool).origin;
  if (const std::string doubt = doubt_about_pools(survey.scenario); !doubt.empty()) {
    claim.severity = Severity::warning;
    claim.message += cat(". But ", doubt);
  }
  return claim;
}

}  // namespace poolwright
