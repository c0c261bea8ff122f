#include "check/doubts.hpp"

#include <array>

#include "model/labels.hpp"
#include "model/names.hpp"
#include "schedule/explain.hpp"
#include "schedule/node_facts.hpp"
#include "support/strings.hpp"

namespace poolwright {
namespace {

/// Labels by which pods pick nodes that no Karpenter pool of ours launches.
constexpr std::array<std::string_view, 10> outside_prefixes = {
    "eks.amazonaws.com/",       "alpha.eksctl.io/",  "k8s.amazonaws.com/", "sagemaker.amazonaws.com/",
    "node-role.kubernetes.io/", "cloud.google.com/", "karpenter.k8s.gcp/", "kubernetes.azure.com/",
    "karpenter.azure.com/",     "agentpool"};

/// Kinds that add nodes, or add to what a node offers, and that are not read.
constexpr std::array<std::string_view, 7> node_kinds = {
    "ClusterConfig ",     "ComputeClass ",  "NodeOverlay ", "MachinePool ",
    "MachineDeployment ", "InstanceGroup ", "NodeGroup "};

bool starts_with_any(std::string_view text, std::span<const std::string_view> prefixes) {
  return std::ranges::any_of(prefixes, [&](std::string_view prefix) { return text.starts_with(prefix); });
}

PodSpec without_rules(PodSpec pod, const auto& drop) {
  std::erase_if(pod.node_selector, [&](const auto& entry) {
    return drop(Requirement{.key = entry.first, .values = {entry.second}});
  });
  bool unconditional = false;
  for (Term& term : pod.node_affinity) unconditional |= std::erase_if(term, drop) > 0 && term.empty();
  if (unconditional) pod.node_affinity.clear();
  return pod;
}

bool names_unknown_pool(const Survey& survey, const Requirement& rule) {
  std::vector<std::string> names;
  names.reserve(survey.scenario.pools.size());
  for (const NodePool& pool : survey.scenario.pools) names.push_back(pool.name);
  return rule.op != Operator::in ||
         std::ranges::any_of(rule.values, [&](const std::string& value) { return !closest(value, names); });
}

std::string doubt_about_rule(const Survey& survey, const PodSpec& pod, const Requirement& rule) {
  const std::string key = canonical_key(rule.key);
  const bool declared = survey.spelling.is_declared(rule.key);
  if (is_added_after_launch(key) && !declared)
    return cat("a running node may gain ", key, " after launch, though Karpenter launches none for it");
  if (names_reservation(key) ||
      (key == label::capacity_type && std::ranges::count(rule.values, "reserved") > 0))
    return "capacity reservations and placement groups are not modelled";
  const auto lacking = std::ranges::find_if(
      rule.values, [&](const std::string& value) { return survey.spelling.lacks(key, value); });
  if (rule.op == Operator::in && lacking != rule.values.end())
    return cat("there may be a node with ", quote(*lacking), ", which the catalog lacks");
  // Every cluster has nodes that Karpenter does not manage, but they seldom have GPUs.
  const bool unmanaged = !is_well_known(key) && !declared && !has_accelerator(pod.requests);
  const bool outside = key == label::hostname || key == label::node_name ||
                       starts_with_any(key, outside_prefixes) ||
                       (key == label::pool && names_unknown_pool(survey, rule));
  return unmanaged || outside ? cat("a node outside the input may match its rule on ", key) : "";
}

/// Whether a name that the catalog lacks could be that of an accelerated type or family.
bool sounds_accelerated(std::string_view value) {
  constexpr std::array<std::string_view, 6> categories = {"g", "p", "inf", "trn", "dl", "vt"};
  return starts_with_any(value, categories);
}

std::string doubt_about_pool(const Survey& survey, std::size_t index, const PodSpec& pod) {
  const NodePool& pool = survey.pool(index);
  if (untolerated(pool.taints, pod.tolerations) != nullptr) return "";
  for (const Requirement& rule : label_rules(pool)) {
    for (const Slip& slip : survey.spelling.slips(rule, Spelling::Of::pool)) {
      const bool of_device = slip.key.ends_with("-name") || slip.key.ends_with("gpu-manufacturer");
      if (slip.kind == Slip::Kind::not_in_catalog &&
          (of_device || sounds_accelerated(*slip.value) || !has_accelerator(pod.requests)))
        return cat("pool ", quote(pool.name), " also allows ", quote(*slip.value),
                   ", which the catalog lacks");
    }
  }
  if (survey.options.of_pool(index).empty() && !is_surely_empty(survey, index))
    return cat("pool ", quote(pool.name), " may allow types that the catalog lacks");
  return "";
}

/// Whether it would fit a node with as many hugepages as it and the DaemonSets ask for.
bool fits_given_hugepages(const NodeOptions& options, const PodSpec& pod) {
  Amounts request = options.request_of(pod);
  for (std::size_t r = 0; r < request.size(); ++r) {
    if (is_set_up_at_boot(options.resources()[r])) request[r] = INT64_MIN;
  }
  return options.admitting(pod).intersects(options.room().covering(request));
}

std::string doubt_about_own_rules(const Survey& survey, const PodSpec& pod) {
  std::string first;
  const auto note = [&](std::string doubt) {
    const bool doubtful = !doubt.empty();
    if (first.empty()) first = std::move(doubt);
    return doubtful;
  };
  PodSpec eased = without_rules(pod, [&](const Requirement& rule) {
    // A rule that some node meets explains no failure, but is eased with the rest.
    const std::string doubt = doubt_about_rule(survey, pod, rule);
    return survey.options.matching(rule).empty() ? note(doubt) : !doubt.empty();
  });
  std::erase_if(eased.requests, [&](const auto& request) {
    const std::string& name = request.first;
    if (name == resource::storage) return !std::ranges::all_of(survey.scenario.pools, disk_is_known);
    if (is_set_up_at_boot(name)) return false;
    const bool listed = std::ranges::any_of(survey.scenario.catalog.types, [&](const InstanceType& type) {
      return type.allocatable.contains(name);
    });
    return !listed &&
           note(cat("a node may offer ", name, " once it runs, though no type in the catalog does"));
  });
  if (survey.options.fitting(eased).empty()) {
    if (!fits_given_hugepages(survey.options, eased)) return "";
    note("its nodes may set up hugepages, which the input does not show");
  }
  return first.empty() ? "a node outside the input may suit it" : first;
}

}  // namespace

std::string doubt_about(const Survey& survey, const PodSpec& pod) {
  const PodSpec tolerant = with_device_tolerations(pod);
  const NodeOptions& options = survey.options;
  const BitSet if_empty =
      options.admitting(tolerant) & options.allocatable().covering(options.request_of(pod));
  if (const auto nodes = survey.existing(if_empty); !nodes.empty())
    return cat("node ", quote(options[nodes[0]].node->name), " would hold it if other pods ended");
  if (survey.scenario.pools.empty()) return "the input has no pool, so another autoscaler may add a node";
  if (std::string doubt = doubt_about_own_rules(survey, tolerant); !doubt.empty()) return doubt;
  for (const std::size_t pool : survey.pools()) {
    if (std::string doubt = doubt_about_pool(survey, pool, tolerant); !doubt.empty()) return doubt;
  }
  return doubt_about_pools(survey.scenario);
}

std::string doubt_about_pools(const Scenario& scenario) {
  for (const NotModelled& one : scenario.not_modelled) {
    const bool unread_pool =
        one.object.starts_with("NodePool ") && (one.field.empty() || one.field == "spec.replicas");
    if (unread_pool || (one.field.empty() && starts_with_any(one.object, node_kinds)))
      return cat("the input has a ", one.object, " that is left out");
  }
  return "";
}

bool is_surely_empty(const Survey& survey, std::size_t pool) {
  const Term rules = label_rules(survey.pool(pool));
  for (const auto& [key, values] : value_sets(survey.pool(pool))) {
    const auto admitted = [&, &allowed = values](const std::string& value) { return allowed.admits(value); };
    if (!values.admits(std::nullopt) && !admitted(cat(unnamed_value)) &&
        std::ranges::none_of(values.landmarks(), admitted))
      return true;
  }
  // With its types listed one by one, and all in the catalog, there are no others to hope for.
  return std::ranges::any_of(rules, [&](const Requirement& rule) {
    const std::string key = canonical_key(rule.key);
    return rule.op == Operator::in && (key == label::instance_type || key.ends_with("/instance-family")) &&
           std::ranges::none_of(rule.values,
                                [&](const std::string& value) { return survey.spelling.lacks(key, value); });
  });
}

bool may_use_foreign_pool(const Survey& survey, const PodSpec& pod) {
  const PodSpec tolerant = with_device_tolerations(pod);
  return std::ranges::any_of(survey.scenario.pools, [&](const NodePool& pool) {
    return untolerated(pool.taints, tolerant.tolerations) == nullptr && is_foreign(pool);
  });
}

PodSpec without_late_labels(PodSpec pod) {
  return without_rules(std::move(pod),
                       [](const Requirement& rule) { return is_added_after_launch(rule.key); });
}

}  // namespace poolwright
