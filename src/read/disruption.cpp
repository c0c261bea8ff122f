#include "read/disruption.hpp"

#include <algorithm>

#include "support/strings.hpp"

namespace poolwright {
namespace {

using Seconds = std::optional<std::int64_t>;  ///< Unset is never.

constexpr std::int64_t hour = 3600;

/// One or more parts such as `1h30m`.
Seconds parse_duration(std::string_view text) {
  Seconds total;
  while (!text.empty()) {
    const std::size_t unit = text.find_first_not_of("0123456789");
    if (unit == 0 || unit > 9) return std::nullopt;
    const std::size_t power = std::string_view("smh").find(text[unit]);
    if (power == std::string_view::npos) return std::nullopt;
    std::int64_t part = parse_integer(text.substr(0, unit)).value_or(0);
    for (std::size_t i = 0; i < power; ++i) part *= 60;
    total = total.value_or(0) + part;
    if (*total > INT64_MAX / 2) return std::nullopt;
    text.remove_prefix(unit + 1);
  }
  return total;
}

Seconds read_duration(const Field& field, Seconds by_default) {
  if (!field) return by_default;
  const Seconds seconds = parse_duration(field.text());
  if (!seconds && field.text() != "Never") {
    field.not_modelled(cat("Karpenter refuses ", quote(field.text()),
                           R"(, which is taken as never; write hours, minutes or seconds, such as "168h")"));
  }
  return seconds;
}

Seconds read_seconds(const Field& field) {
  if (!field) return std::nullopt;
  const Seconds seconds = parse_duration(field.text() + 's');
  if (!seconds)
    field.not_modelled(cat(quote(field.text()), " is not a number of seconds, and is taken as never"));
  return seconds;
}

/// A budget with no schedule, or with one that starts every day and lasts until the next.
bool is_standing(const Field& budget) {
  const std::string schedule = budget["schedule"].text();
  const bool daily = schedule == "@daily" || schedule == "@midnight" || schedule.ends_with(" * * *");
  return schedule.empty() || (daily && parse_duration(budget["duration"].text()) >= 24 * hour);
}

bool bars_consolidation(const Field& budget) {
  budget.note_unknown_keys("nodes reasons schedule duration");
  const std::vector<Field> reasons = budget["reasons"].items();
  const bool applies = reasons.empty() || std::ranges::count(reasons, "Underutilized", &Field::text) > 0;
  const std::string nodes = budget["nodes"].text();
  return applies && (nodes == "0" || nodes == "0%") && is_standing(budget);
}

/// `underutilized` is this version's name for the default policy.
Disruption read_consolidation(const Field& spec, std::string_view underutilized) {
  const Field block = spec["disruption"];
  const Field policy = block["consolidationPolicy"];
  Disruption disruption;
  if (policy && policy.text() != underutilized && policy.text() != "Balanced") {
    disruption.consolidation = Consolidation::when_empty;
    if (policy.text() != "WhenEmpty") {
      policy.not_modelled(cat("this version of Karpenter refuses ", quote(policy.text()),
                              ", which is taken as WhenEmpty; write that, or ", underutilized));
    }
  }
  disruption.consolidate_after_seconds = read_duration(block["consolidateAfter"], 0);
  if (spec["template"]["metadata"]["annotations"]["karpenter.sh/do-not-disrupt"].text() == "true") {
    disruption.consolidate_after_seconds.reset();
  }
  disruption.budget_allows_consolidation =
      std::ranges::count_if(block["budgets"].items(), bars_consolidation) == 0;
  return disruption;
}

}  // namespace

Disruption read_v1_disruption(const Field& spec) {
  spec["disruption"].note_unknown_keys("consolidationPolicy consolidateAfter budgets");
  Disruption disruption = read_consolidation(spec, "WhenEmptyOrUnderutilized");
  const Field node = spec["template"]["spec"];
  disruption.expire_after_seconds = read_duration(node["expireAfter"], disruption.expire_after_seconds);
  disruption.termination_grace_seconds = read_duration(node["terminationGracePeriod"], std::nullopt);
  return disruption;
}

Disruption read_v1beta1_disruption(const Field& spec) {
  spec["disruption"].note_unknown_keys("consolidationPolicy consolidateAfter budgets expireAfter");
  Disruption disruption = read_consolidation(spec, "WhenUnderutilized");
  disruption.expire_after_seconds =
      read_duration(spec["disruption"]["expireAfter"], disruption.expire_after_seconds);
  // In this version, expiry too respected the node's annotation.
  if (spec["template"]["metadata"]["annotations"]["karpenter.sh/do-not-disrupt"].text() == "true") {
    disruption.expire_after_seconds.reset();
  }
  return disruption;
}

Disruption read_v1alpha5_disruption(const Field& spec) {
  spec["consolidation"].note_unknown_keys("enabled");
  Disruption disruption{.expire_after_seconds = read_seconds(spec["ttlSecondsUntilExpired"])};
  if (!spec["consolidation"]["enabled"].boolean()) {
    disruption.consolidation = Consolidation::when_empty;
    disruption.consolidate_after_seconds = read_seconds(spec["ttlSecondsAfterEmpty"]);
  } else if (spec["annotations"]["karpenter.sh/do-not-consolidate"].text() == "true") {
    disruption.consolidate_after_seconds.reset();
  }
  return disruption;
}

}  // namespace poolwright
