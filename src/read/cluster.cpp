// The kinds that describe a running cluster: its nodes, pods, namespaces and disruption budgets.
#include <algorithm>
#include <array>

#include "model/labels.hpp"
#include "model/names.hpp"
#include "read/constraints.hpp"
#include "read/objects.hpp"
#include "read/pod.hpp"
#include "read/times.hpp"
#include "support/strings.hpp"

namespace poolwright {
namespace {

Resources read_amounts(const Field& field) {
  Resources amounts = to_resources(field.quantities());
  std::erase_if(amounts, [](const auto& amount) { return amount.second == 0; });
  return amounts;
}

/// The node controller adds these taints too, but a moment later, and not to a manifest written by hand.
void add_state_taints(const Field& root, std::vector<Taint>& taints) {
  const auto add = [&](const char* key) {
    const auto same = [&](const Taint& taint) {
      return taint.key == key && taint.effect == Effect::no_schedule;
    };
    if (std::ranges::none_of(taints, same)) taints.push_back({key, "", Effect::no_schedule});
  };
  if (root["spec"]["unschedulable"].boolean()) add("node.kubernetes.io/unschedulable");
  for (const Field& condition : root["status"]["conditions"].items()) {
    if (condition["type"].text() != "Ready") continue;
    const std::string ready = lowercase(condition["status"].text());
    if (ready == "false") add("node.kubernetes.io/not-ready");
    if (ready == "unknown") add("node.kubernetes.io/unreachable");
  }
}

void read_node_state(const Field& root, ClusterNode& node) {
  constexpr auto marks_of_removal = std::to_array<std::string_view>(
      {"karpenter.sh/disrupted", "karpenter.sh/disruption", "ToBeDeletedByClusterAutoscaler"});
  const Field metadata = root["metadata"];
  const auto is_set = [&](const char* key) { return metadata["annotations"][key].text() == "true"; };
  node.created_seconds = read_instant(metadata["creationTimestamp"]);
  node.ready = std::ranges::none_of(root["status"]["conditions"].items(), [](const Field& condition) {
    return condition["type"].text() == "Ready" && lowercase(condition["status"].text()) != "true";
  });
  node.deleting = metadata["deletionTimestamp"].has_content() ||
                  std::ranges::any_of(node.taints, [&](const Taint& taint) {
                    return std::ranges::count(marks_of_removal, taint.key) > 0;
                  });
  node.do_not_disrupt = is_set("karpenter.sh/do-not-disrupt");
  node.scale_down_disabled = is_set("cluster-autoscaler.kubernetes.io/scale-down-disabled");
}

void read_node(const Object& object, Objects& into) {
  const Field status = object.root["status"];
  const Field allocatable = status[status["allocatable"].has_content() ? "allocatable" : "capacity"];
  if (!allocatable.has_content()) {
    status["allocatable"].not_modelled("the node's size is not given, so it is left out");
    return;
  }
  ClusterNode node{.name = object.name, .labels = object.root["metadata"]["labels"].labels()};
  for (const auto& [key, value] : Labels(node.labels)) node.labels.try_emplace(canonical_key(key), value);
  const Field spec = object.root["spec"];
  spec.note_unknown_keys("taints unschedulable providerID podCIDR podCIDRs configSource externalID");
  for (const Field& taint : spec["taints"].items()) node.taints.push_back(read_taint(taint));
  add_state_taints(object.root, node.taints);
  read_node_state(object.root, node);
  node.allocatable = read_amounts(allocatable);
  if (!allocatable[resource::pods]) {
    allocatable[resource::pods].not_modelled(
        "the node's most pods are not given, so the kubelet's default of 110 is used");
    node.allocatable[std::string(resource::pods)] = 110;
  }
  node.capacity = status["capacity"].has_content() ? read_amounts(status["capacity"]) : node.allocatable;
  node.origin = object.root.origin();
  into.nodes.push_back(std::move(node));
}

void read_pod_object(const Object& object, Objects& into) {
  const Field& root = object.root;
  const std::string phase = root["status"]["phase"].text();
  const std::string node = root["spec"]["nodeName"].word();
  const Ancestry ancestry = ancestry_of(object, into.index);
  if (phase.empty() && node.empty() && !ancestry.named && !root["metadata"]["uid"].has_content()) {
    into.drafts.push_back(draft_of(object, {"", root, root}, into.index));
    return;
  }
  // What is left out of it is listed later, once for all the pods like it.
  into.live_pods.push_back({&object, read_pod(object, {"", root.muted(), root}, into.index), ancestry, node,
                            phase == "Succeeded" || phase == "Failed"});
}

/// Selectors look its labels up in the index.
void read_namespace(const Object& /*object*/, Objects& /*into*/) {}

std::optional<PodDisruptionBudget::Amount> read_amount(const Field& field) {
  if (!field) return std::nullopt;
  const std::string text = field.word();
  if (!text.ends_with('%')) return PodDisruptionBudget::Amount{field.integer(0), false};
  const auto percent = parse_integer(std::string_view(text).substr(0, text.size() - 1));
  if (!percent || *percent < 0 || *percent > 100) {
    field.fail("bad-value", cat(quote(text), " is not a percentage"), "write a whole one from 0% to 100%");
  }
  return PodDisruptionBudget::Amount{*percent, true};
}

void read_disruption_budget(const Object& object, Objects& into) {
  const Field spec = object.root["spec"].required();
  spec.note_unknown_keys("selector minAvailable maxUnavailable unhealthyPodEvictionPolicy");
  if (spec["minAvailable"] && spec["maxUnavailable"]) {
    spec["maxUnavailable"].fail("bad-value", "a budget cannot have both minAvailable and maxUnavailable",
                                "remove one");
  }
  PodDisruptionBudget budget{object.name,
                             namespace_in(object.name),
                             read_label_selector(spec["selector"]),
                             read_amount(spec["minAvailable"]),
                             read_amount(spec["maxUnavailable"]),
                             object.root.origin()};
  // An empty selector picks every pod only since policy/v1.
  if (!spec["selector"] ||
      (budget.selector.empty() && object.root["apiVersion"].text() == "policy/v1beta1")) {
    spec["selector"].not_modelled("without a selector this budget covers no pod, so it is left out");
    return;
  }
  into.disruption_budgets.push_back(std::move(budget));
}

}  // namespace

std::span<const KindReader> cluster_kinds() {
  static constexpr auto kinds = std::to_array<KindReader>({
      {"v1", "Pod", true, read_pod_object},
      {"v1", "Node", false, read_node},
      {"v1", "Namespace", false, read_namespace},
      {"policy/v1", "PodDisruptionBudget", true, read_disruption_budget},
  });
  return kinds;
}

}  // namespace poolwright
