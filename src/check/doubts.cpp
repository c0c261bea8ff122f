#include "check/doubts.hpp"

#include <array>

#include "model/labels.hpp"
#include "model/names.hpp"
#include "pulumi/stacks.hpp"
#include "schedule/explain.hpp"
#include "schedule/gpu_sharing.hpp"
#include "schedule/node_facts.hpp"
#include "schedule/pod_wishes.hpp"
#include "support/strings.hpp"

namespace poolwright {
namespace {

/// Labels by which pods pick nodes that may come from outside the input.
constexpr std::array<std::string_view, 10> outside_prefixes = {
    "eks.amazonaws.com/",       "alpha.eksctl.io/",  "k8s.amazonaws.com/", "sagemaker.amazonaws.com/",
    "node-role.kubernetes.io/", "cloud.google.com/", "karpenter.k8s.gcp/", "kubernetes.azure.com/",
    "karpenter.azure.com/",     "agentpool"};

/// Kinds that add nodes, or add to what a node offers, where they are not read.
constexpr std::array<std::string_view, 7> node_kinds = {
    "ClusterConfig ",     "ComputeClass ",  "NodeOverlay ", "MachinePool ",
    "MachineDeployment ", "InstanceGroup ", "NodeGroup "};

/// Parts of a ClusterConfig or a ComputeClass that make nodes which are left out.
constexpr auto node_fields = std::to_array<std::string_view>(
    {"autoModeConfig", "fargateProfiles", "launchTemplate", "amiFamily", "flexStart", "podFamily", "gpu.type",
     "tpu.type", "nodepools", "nodePoolAutoCreation"});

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

/// Whether the model says which of this cloud's nodes have the label.
bool is_decided(const Survey& survey, const std::string& key) {
  const bool of_gke = key == label::gke_spot || key == label::gke_provisioning || is_gke_sharing_label(key);
  return survey.spelling.is_recorded(key) || (of_gke && survey.cloud() == Cloud::gcp);
}

bool has_karpenter_pool(const Survey& survey) {
  return std::ranges::count(survey.scenario.pools, PoolKind::karpenter, &NodePool::kind) > 0;
}

std::string doubt_about_rule(const Survey& survey, const PodSpec& pod, const Requirement& rule) {
  const std::string key = canonical_key(rule.key);
  const bool declared = survey.spelling.is_declared(rule.key);
  if (is_added_after_launch(key) && !declared)
    return cat("a running node may gain ", key, " after launch",
               has_karpenter_pool(survey) ? ", though Karpenter launches none for it" : "");
  if (key.starts_with("karpenter.") && !has_karpenter_pool(survey))
    return "the cluster may also run Karpenter, whose pools are not in the input";
  if (names_reservation(key) ||
      (key == label::capacity_type && std::ranges::count(rule.values, "reserved") > 0))
    return "there may be a reservation or a placement group that the input does not give";
  const auto lacking = std::ranges::find_if(
      rule.values, [&](const std::string& value) { return survey.spelling.lacks(key, value); });
  if (rule.op == Operator::in && lacking != rule.values.end())
    return cat("there may be a node with ", quote(*lacking), ", which the catalog lacks");
  // Every cluster has nodes that the input leaves out, but they seldom have GPUs.
  const bool unmanaged =
      !is_well_known(key) && !is_own_label(key) && !declared && !has_accelerator(pod.requests);
  if (is_decided(survey, key)) return "";
  const bool outside = key == label::hostname || key == label::node_name ||
                       starts_with_any(key, outside_prefixes) ||
                       (key == label::pool && names_unknown_pool(survey, rule));
  return unmanaged || outside ? cat("a node outside the input may match its rule on ", key) : "";
}

/// Whether a name that the catalog lacks could be that of an accelerated type or family.
bool sounds_accelerated(std::string_view value) {
  constexpr auto categories = std::to_array<std::string_view>(
      {"g", "p", "inf", "trn", "dl", "vt", "a2", "a3", "a4", "a5", "ct", "tpu", "Standard_N", "N"});
  return starts_with_any(value, categories);
}

std::string doubt_about_pool(const Survey& survey, std::size_t index, const PodSpec& pod) {
  const NodePool& pool = survey.pool(index);
  if (untolerated(pool.taints, pod.tolerations) != nullptr) return "";
  for (const Requirement& rule : label_rules(pool)) {
    for (const Slip& slip : survey.spelling.slips(rule, Spelling::Of::pool)) {
      const bool of_device = names_model(slip.key) || slip.key.ends_with("gpu-manufacturer") ||
                             slip.key == label::gke_tpu_topology;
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
bool fits_given_hugepages(const Survey& survey, const PodSpec& pod) {
  const NodeOptions& options = survey.options;
  const BitSet fresh = options.all() - options.existing();
  Amounts request = options.request_of(pod);
  bool eased = false;
  for (std::size_t r = 0; r < request.size(); ++r) {
    const std::string& name = options.resources()[r];
    if (!is_set_up_at_boot(name) || survey.offers(fresh & options.admitting(pod), name)) continue;
    request[r] = INT64_MIN;
    eased = true;
  }
  return eased && options.admitting(pod).intersects(options.node_room().covering(request));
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
    return !listed && !survey.offers(survey.options.all() - survey.options.existing(), name) &&
           note(cat("a node may offer ", name, " once it runs, though no type in the catalog does"));
  });
  if (survey.options.fitting(eased).empty()) {
    if (!fits_given_hugepages(survey, eased)) return "";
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
  const auto is_class = [](const NodePool& pool) { return pool.labels.contains(label::gke_compute_class); };
  if (std::ranges::all_of(survey.scenario.pools, is_class) &&
      std::ranges::count(label_rules(pod), label::gke_compute_class, &Requirement::key) == 0)
    return "it selects no compute class, and a cluster has other pools than those of its classes";
  return doubt_about_pools(survey.scenario);
}

std::string doubt_about_pools(const Scenario& scenario) {
  return scenario.stacks && !scenario.stacks->doubt.empty() ? scenario.stacks->doubt
                                                            : doubt_about_manifests(scenario);
}

std::string doubt_about_manifests(const Scenario& scenario) {
  for (const NotModelled& one : scenario.not_modelled) {
    const bool unread_pool =
        one.object.starts_with("NodePool ") && (one.field.empty() || one.field == "spec.replicas");
    if (unread_pool || (one.field.empty() && starts_with_any(one.object, node_kinds)))
      return cat("the input has a ", one.object, " that is left out");
    const auto is_in_field = [&](std::string_view word) { return one.field.find(word) != std::string::npos; };
    if (starts_with_any(one.object, node_kinds) && std::ranges::any_of(node_fields, is_in_field))
      return cat(one.object, " may have nodes that are left out");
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
    return rule.op == Operator::in &&
           (key == label::instance_type || key.ends_with("/instance-family") || key == label::gke_family ||
            key.ends_with("/sku-name")) &&
           std::ranges::none_of(rule.values,
                                [&](const std::string& value) { return survey.spelling.lacks(key, value); });
  });
}

bool may_use_foreign_pool(const Survey& survey, const PodSpec& pod) {
  const PodSpec tolerant = with_device_tolerations(pod);
  return std::ranges::any_of(survey.scenario.pools, [&](const NodePool& pool) {
    return untolerated(pool.taints, tolerant.tolerations) == nullptr && survey.is_foreign(pool);
  });
}

PodSpec without_late_labels(PodSpec pod) {
  return without_rules(std::move(pod),
                       [](const Requirement& rule) { return is_added_after_launch(rule.key); });
}

}  // namespace poolwright
