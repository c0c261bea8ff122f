// What is written wrongly, or for a release that is gone.
#include <array>

#include "check/doubts.hpp"
#include "check/rules.hpp"
#include "model/labels.hpp"
#include "model/names.hpp"
#include "support/strings.hpp"

namespace poolwright {
namespace {

using Of = Spelling::Of;

struct Found {
  const Target& target;
  const Requirement& rule;
  Of owner;
  const Slip& slip;
  bool is_void;  ///< No known node meets the rule.
  bool binds;    ///< The object is of use only if some node does.
};

std::vector<Trail> trails_to(const Found& found) {
  const std::string_view word = found.slip.value ? *found.slip.value : found.slip.key;
  if (found.owner == Of::pod) return selector_trails(word);
  return {{"requirements", "values", word}, {"requirements", word}, {"labels", word}, {word}};
}

void for_each_slip(const Survey& survey, const auto& visit) {
  const auto in_rules = [&](const Target& target, const Term& rules, Of owner, bool binds) {
    for (const Requirement& rule : rules) {
      for (const Slip& slip : survey.spelling.slips(rule, owner))
        visit(Found{target, rule, owner, slip, survey.spelling.is_void(rule, owner), binds});
    }
  };
  const auto in_pod = [&](const Target& target, const PodSpec& pod, bool binds) {
    in_rules(target, label_rules(PodSpec{.node_selector = pod.node_selector}), Of::pod, binds);
    for (const Term& term : pod.node_affinity)
      in_rules(target, term, Of::pod, binds && pod.node_affinity.size() == 1);
    for (const PreferredTerm& one : pod.preferred_node_affinity) in_rules(target, one.term, Of::pod, false);
  };
  for (const Workload& workload : survey.scenario.workloads) {
    if (!is_settled(workload)) in_pod(workload, workload.pod, workload.replicas > 0);
  }
  for (const DaemonSet& daemon : survey.scenario.daemon_sets) in_pod(daemon, daemon.pod, false);
  for (const NodePool& pool : survey.scenario.pools) {
    if (!survey.is_foreign(pool)) in_rules(pool, label_rules(pool), Of::pool, true);
  }
}

std::string consequence(const Found& found) {
  if (found.owner == Of::pool && !found.slip.value)
    return "so the pool takes it for a label of your own, which rules out no type";
  if (found.is_void)
    return found.owner == Of::pool ? "so the pool launches nothing" : "so no node meets this rule";
  return found.rule.op == Operator::in ? "so it matches nothing" : "so it rules out nothing";
}

void mistyped_label(const Survey& survey, const Reporter& report) {
  for_each_slip(survey, [&](const Found& found) {
    const Slip& slip = found.slip;
    if (slip.kind == Slip::Kind::not_in_catalog) return;
    const bool fatal = slip.kind == Slip::Kind::mistyped && found.is_void && found.binds;
    const std::string what = slip.value ? cat(" is not a value of ", slip.key) : " is not a known label";
    report(found.target,
           {fatal ? Severity::error : Severity::warning,
            cat(quote(slip.value.value_or(slip.key)), what, ", ", consequence(found)),
            slip.meant.empty() ? "check its spelling" : cat("write ", quote(slip.meant)), trails_to(found)});
  });
}

void not_in_catalog(const Survey& survey, const Reporter& report) {
  const std::string remedy = "if its cloud sells it, give a catalog that has it";
  for_each_slip(survey, [&](const Found& found) {
    const Slip& slip = found.slip;
    // A DaemonSet lists the types that it serves, whether or not any pool launches them.
    if (slip.kind != Slip::Kind::not_in_catalog || found.target.object.starts_with("DaemonSet ")) return;
    report(found.target,
           {found.is_void || !slip.meant.empty() ? Severity::warning : Severity::note,
            cat("no type in the catalog has ", slip.key, ' ', quote(*slip.value), ", so no plan uses it"),
            slip.meant.empty() ? cat("check its spelling; ", remedy)
                               : cat("write ", quote(slip.meant), " if you meant that; ", remedy),
            trails_to(found)});
  });
}

/// Less than this is no amount of memory or disk that anyone means.
constexpr Quantity least_sensible = Quantity{1000} << 20U;

std::optional<Claim> tiny_claim(std::string_view block, std::string_view name, const Written& written) {
  const Quantity amount = parse_quantity(written.text).value_or(0);
  const bool milli = written.text.ends_with('m');
  if (amount <= 0 || amount >= least_sensible || !(milli || is_digit(written.text.back())))
    return std::nullopt;
  const bool fatal = block == "limits" && name == resource::memory;
  const std::string digits = written.text.substr(0, written.text.size() - (milli ? 1 : 0));
  return Claim{.severity = fatal ? Severity::error : Severity::warning,
               .message = cat(block, '.', name, ' ', quote(written.text), " is ", digits,
                              milli ? " thousandths of a byte" : " bytes",
                              fatal ? ", in which no container can start" : ", which is next to nothing"),
               .fix = cat("write ", quote(digits + "Mi"), milli ? "" : cat(" or ", quote(digits + "Gi"))),
               .place = written.place};
}

void report_tiny_amounts(const Target& target, const Reporter& report) {
  const Origin part = target.part();
  for (const std::string_view name : {resource::memory, resource::storage}) {
    for (const std::string_view block : {"requests", "limits"}) {
      for (const Written& written : find_written(part, {block, name})) {
        if (const auto claim = tiny_claim(block, name, written)) report(target, *claim);
      }
    }
  }
}

void tiny_quantity(const Survey& survey, const Reporter& report) {
  for (const Workload& workload : survey.scenario.workloads) report_tiny_amounts(workload, report);
  for (const DaemonSet& daemon : survey.scenario.daemon_sets) report_tiny_amounts(daemon, report);
}

// Never an error, as the cluster may still run a release that serves it.
void removed_api(const Survey& survey, const Reporter& report) {
  for (const detail::RemovedApi& one : survey.scenario.removed_apis) {
    Target target("", "", one.origin);
    target.object = one.object;
    report(target,
           {.severity = Severity::warning,
            .message = cat(one.api_version, " was removed in ", one.removed_in),
            .fix = one.replacement.empty() ? "remove the object" : cat("migrate to ", one.replacement),
            .place = locate_top(one.origin, "apiVersion")});
  }
}

}  // namespace

std::span<const Rule> spelling_rules() {
  static constexpr auto rules = std::to_array<Rule>({
      {"mistyped-label", "A node label, or its value, is mistyped", mistyped_label},
      {"not-in-catalog", "An instance type, family or GPU model is not in the catalog", not_in_catalog},
      {"tiny-quantity", "An amount of memory or disk has the wrong suffix, or none", tiny_quantity},
      {"removed-api", "An object uses an API version that current releases do not serve", removed_api},
  });
  return rules;
}

}  // namespace poolwright
