#include "check/explanation.hpp"

#include <array>

#include "check/capacity.hpp"
#include "check/fixes.hpp"
#include "check/supply.hpp"
#include "model/labels.hpp"
#include "model/money.hpp"
#include "model/names.hpp"
#include "schedule/explain.hpp"
#include "support/option_checks.hpp"
#include "support/strings.hpp"

namespace poolwright {
namespace {

std::vector<const Workload*> named(const Scenario& scenario, const std::string& name) {
  std::vector<const Workload*> exact;
  std::vector<const Workload*> without_namespace;
  std::vector<std::string> names;
  std::vector<std::string> spellings;
  for (const Workload* workload : by_name(scenario.workloads)) {
    if (workload->name == name) return {workload};
    const std::string bare = short_name_in(workload->name);
    if (name.find('/') != std::string::npos && workload->name.starts_with(name + '/'))
      exact.push_back(workload);
    if (bare == name || bare.starts_with(name + '/')) without_namespace.push_back(workload);
    names.push_back(workload->name);
    spellings.insert(spellings.end(), {workload->name, bare, bare.substr(0, bare.find('/'))});
  }
  if (!exact.empty()) return exact;
  if (!without_namespace.empty()) return without_namespace;
  std::string remedy = names.empty() ? "give its manifest too" : cat("use one of ", join(names, 8));
  if (const auto meant = closest(name, spellings)) remedy = cat("write ", quote(*meant));
  refuse_option("explain", cat("there is no workload ", quote(name)), remedy);
}

/// A workload's part of a plan.
struct Placement {
  Placement(const Plan& plan, const std::string& workload) {
    for (const Purchase& node : plan.nodes) {
      const auto pods = node.pods.find(workload);
      if (pods == node.pods.end()) continue;
      nodes[{node.instance_type, node.pool}] += node.count;
      pods_by_type[node.instance_type] += node.count * pods->second;
    }
    for (const Unplaced& one : plan.unplaced) {
      unplaced_in_all += one.count;
      if (one.workload != workload) continue;
      unplaced += one.count;
      reason += cat(reason.empty() ? "" : "; ", one.reason);
    }
  }

  std::map<std::pair<std::string, std::string>, std::int64_t> nodes;  ///< New ones, by type and pool.
  std::map<std::string, std::int64_t> pods_by_type;
  std::int64_t unplaced = 0;
  std::int64_t unplaced_in_all = 0;
  std::string reason;
};

std::string outcome_of(const Workload& workload, const Placement& placement) {
  std::vector<std::string> nodes;
  nodes.reserve(placement.nodes.size());
  for (const auto& [key, count] : placement.nodes)
    nodes.push_back(cat(count, " x ", key.first, " of pool ", quote(key.second)));
  std::int64_t on_new = 0;
  for (const auto& [type, pods] : placement.pods_by_type) on_new += pods;
  const std::int64_t on_spare = unbound_pods(workload) - on_new - placement.unplaced;

  std::string text;
  const auto say = [&](std::int64_t pods, const std::string& what) {
    if (pods > 0) text += cat(text.empty() ? "" : "; ", counted(pods, "pod"), what);
  };
  say(workload.replicas - unbound_pods(workload), " already bound");
  say(on_spare, " planned on existing nodes");
  say(on_new, cat(" planned on ", join(nodes, 6)));
  say(placement.unplaced, cat(" unplaced: ", placement.reason));
  return text.empty() ? "it has no pods now" : text;
}

std::string limit_passed(const NodeOptions& options, std::size_t option) {
  const Limit& limit = *limit_against(options, option);
  return cat("one ", options[option].type->name, " counts ", amount_under(limit, options.use(limit, option)),
             " against a limit of ", format_amount(limit.resource, limit.most),
             limit.kind == Limit::Kind::pool ? "" : cat(" for ", limit.owner()));
}

BitSet allowed_by_limits(const NodeOptions& options, BitSet some) {
  for (const std::size_t option : some.members()) {
    if (limit_against(options, option) != nullptr) some.erase(option);
  }
  return some;
}

std::string raise_limits(const NodeOptions& options, std::size_t option) {
  std::string text;
  for (const Limit& limit : options.limits()) {
    if (const std::int64_t use = options.use(limit, option); use > limit.most)
      text += cat(text.empty() ? "raise " : " and ", setting_of(options, limit), " to ",
                  format_amount(limit.resource, use));
  }
  return text;
}

/// Why a plan buys none of `some`, which are of `survey.options`.
std::string why_not_bought(const Survey& survey, const BitSet& some) {
  if (const auto lack = why_withheld(survey, some)) return lack->reason;
  const auto is_spot = [&](std::size_t one) {
    return survey.options[one].capacity_type == CapacityType::spot;
  };
  if (survey.scenario.spot == Spot::never && std::ranges::all_of(some.members(), is_spot))
    return "only spot nodes would do, and spot is turned off";
  return "the catalog has no price for it in a zone and capacity type that the pool and pod allow";
}

std::string describe_cheapest(const NodeOptions& priced, std::size_t option, const PodSpec& pod) {
  const NodeOption& node = priced[option];
  const bool prepaid = node.minimum || node.reservation != nullptr;
  return cat("the cheapest ", node.hosts() > 1 ? "slice" : "node", " for one pod is ", node.type->name,
             ", which holds ", pods_on(priced, option, priced.request_of(pod)), " at ",
             format_dollars(node.price + node.sunk), " an hour",
             prepaid ? ", paid whether it is used or not" : "");
}

PoolVerdict pool_verdict(const Survey& survey, Editor& editor, std::size_t pool, const PodSpec& pod) {
  const NodeOptions& options = survey.options;
  PoolVerdict verdict{.pool = survey.pool(pool).name};
  const BitSet fits = options.fitting(pod) & options.of_pool(pool);
  const BitSet priced =
      allowed_by_limits(survey.priced, survey.priced.fitting(pod) & survey.priced.of_pool(pool));
  if (fits.empty()) {
    verdict.reason = why_unfit(options, pool, pod);
    verdict.fix = to_string(fixes(survey, editor, pool, pod));
  } else if (allowed_by_limits(options, fits).empty()) {
    verdict.reason = limit_passed(options, cheapest(options, fits));
    verdict.fix = raise_limits(options, cheapest(options, fits));
  } else if (priced.empty()) {
    verdict.fits = true;
    verdict.reason =
        cat("it fits ", options[cheapest(options, fits)].type->name, ", but ", why_not_bought(survey, fits));
  } else {
    verdict.fits = true;
    verdict.reason = describe_cheapest(survey.priced, cheapest(survey.priced, priced), pod);
  }
  if (survey.is_foreign(survey.pool(pool)))
    verdict.reason += " (the catalog does not describe this pool's own types)";
  return verdict;
}

/// How far a type gets with one pool. A later stage is nearer to being chosen.
enum class Stage { ruled_out, does_not_fit, no_price, limit, usable };

BitSet of_type(const NodeOptions& options, std::size_t pool, const InstanceType& type) {
  BitSet found = options.of_pool(pool);
  for (const std::size_t option : found.members()) {
    if (options[option].type->name != type.name) found.erase(option);
  }
  return found;
}

/// The selectors that leave only this type. On GCP, one machine type has several in the catalog.
Labels selecting_only(const InstanceType& type) {
  Labels labels;
  for (const std::string_view key : {label::instance_type, label::gke_accelerator, label::gke_tpu_topology}) {
    if (const LabelValue value = label_of(type, key)) labels.emplace(key, *value);
  }
  if (labels.size() > 1) labels.emplace(label::accelerator_count, cat(type.hardware.accelerator_count));
  return labels;
}

std::pair<Stage, std::string> stage_in(const Survey& survey, std::size_t pool, const InstanceType& type,
                                       const PodSpec& pod) {
  const NodeOptions& options = survey.options;
  const BitSet nodes = of_type(options, pool, type);
  if (nodes.empty()) {
    std::string rules;
    const NodePool flat{.requirements = label_rules(survey.pool(pool))};
    for (const Requirement* rule : ruling_out(options, flat, type)) {
      rules += cat(rules.empty() ? "it requires " : ", and ", to_string(*rule), " but the type has ",
                   label_of_type(options, type, rule->key).value_or("no such label"));
    }
    if (rules.empty()) rules = options.why_empty(pool);
    return {Stage::ruled_out, rules.empty()
                                  ? "its accelerator limits, reservations or MIG profiles leave the type out"
                                  : rules};
  }
  if (!nodes.intersects(options.fitting(pod)))
    return {Stage::does_not_fit, cat("the pod ", why_unfit_among(options, nodes, pod))};
  const BitSet priced = of_type(survey.priced, pool, type) & survey.priced.fitting(pod);
  if (priced.empty()) return {Stage::no_price, why_not_bought(survey, nodes & options.fitting(pod))};
  if (allowed_by_limits(survey.priced, priced).empty())
    return {Stage::limit, limit_passed(survey.priced, priced.first())};
  return {Stage::usable, ""};
}

/// Plans again with the workload held to the type.
void compare_plans(Scenario held, const Plan& free, const std::string& workload, const Planner& planner,
                   TypeVerdict& verdict) {
  Labels selector =
      selecting_only(*std::ranges::find(held.catalog.types, verdict.instance_type, &InstanceType::name));
  Labels& own = std::ranges::find(held.workloads, workload, &Workload::name)->pod.node_selector;
  selector.merge(own);
  own = std::move(selector);
  const Plan forced = planner(held);
  const Placement before(free, workload);
  const Placement after(forced, workload);
  if (after.unplaced > 0 || after.unplaced_in_all > before.unplaced_in_all) {
    verdict.kind = "unplaced";
    verdict.reason =
        after.unplaced > 0
            ? cat("held to it, the workload has ", counted(after.unplaced, "pod"),
                  " unplaced: ", after.reason)
            : cat("held to it, the workload leaves ",
                  counted(after.unplaced_in_all - before.unplaced_in_all, "other pod"), " unplaced");
    return;
  }
  const Money extra = forced.cost_per_hour - free.cost_per_hour;
  verdict.extra_cost_per_hour = extra;
  verdict.kind = extra > Money{} ? "dearer" : "as-cheap";
  verdict.reason = cat(
      "with the workload held to it, the plan costs ", format_dollars(forced.cost_per_hour), " an hour",
      extra == Money{} ? ", as it does without" : cat(" in place of ", format_dollars(free.cost_per_hour)),
      extra > Money{} ? cat(": ", format_dollars(extra), " more") : "",
      free.optimal && forced.optimal ? "" : " (the best plans found, not proven the cheapest)");
}

/// The kind is empty if only the price can tell.
TypeVerdict type_verdict(const Survey& survey, const Workload& workload, const std::string& name) {
  const std::vector<InstanceType>& types = survey.scenario.catalog.types;
  const auto type = std::ranges::find(types, name, &InstanceType::name);
  if (type == types.end()) {
    std::vector<std::string> names;
    names.reserve(types.size());
    for (const InstanceType& one : types) names.push_back(one.name);
    const auto meant = closest(name, names);
    return {name, "not-in-catalog",
            cat("the catalog has no such type", meant ? cat("; did you mean ", *meant, '?') : "")};
  }
  std::map<Stage, std::string> reasons;
  for (std::size_t pool = 0; pool < survey.options.pools().size(); ++pool) {
    const auto [stage, reason] = stage_in(survey, pool, *type, workload.pod);
    reasons[stage] +=
        cat(reasons[stage].empty() ? "in pool " : "; in pool ", quote(survey.pool(pool).name), ' ', reason);
  }
  if (reasons.empty()) return {name, "ruled-out", "there is no pool"};
  constexpr std::array<std::pair<std::string_view, Stage>, 4> kinds = {{{"ruled-out", Stage::ruled_out},
                                                                        {"does-not-fit", Stage::does_not_fit},
                                                                        {"no-price", Stage::no_price},
                                                                        {"limit", Stage::limit}}};
  return {name, cat(name_in(kinds, reasons.rbegin()->first)), reasons.rbegin()->second};
}

}  // namespace

std::vector<Explanation> explain(const Survey& survey, const CheckOptions& options, const Planner& planner) {
  const std::vector<const Workload*> workloads = named(survey.scenario, options.explain);
  Scenario given = survey.given;
  given.other_catalogs.clear();
  const Plan free = planner(given);
  Editor editor(survey.options);
  std::vector<Explanation> found;
  for (const Workload* workload : workloads) {
    const Placement placement(free, workload->name);
    Explanation& one = found.emplace_back(Explanation{workload->name, outcome_of(*workload, placement)});
    if (!survey.scenario.nodes.empty()) one.existing_nodes = why_not_existing(survey.options, workload->pod);
    for (std::size_t pool = 0; pool < survey.options.pools().size(); ++pool)
      one.pools.push_back(pool_verdict(survey, editor, pool, workload->pod));
    if (options.instance_type.empty()) continue;

    TypeVerdict& verdict = one.instance_type.emplace(type_verdict(survey, *workload, options.instance_type));
    if (!verdict.kind.empty()) continue;
    if (const auto pods = placement.pods_by_type.find(options.instance_type);
        pods != placement.pods_by_type.end()) {
      verdict = {options.instance_type, "chosen",
                 cat("the plan puts ", counted(pods->second, "pod"), " on it")};
    } else if (unbound_pods(*workload) == 0) {
      verdict = {options.instance_type, "no-pods", "a pod would fit it, but none needs a node"};
    } else {
      compare_plans(given, free, workload->name, planner, verdict);
    }
  }
  return found;
}

}  // namespace poolwright
