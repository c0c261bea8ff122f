#include "read/pod_topology.hpp"

#include <algorithm>
#include <set>

#include "model/names.hpp"
#include "model/selectors.hpp"
#include "read/constraints.hpp"
#include "support/strings.hpp"

namespace poolwright {
namespace {

/// Labels that a controller varies among the pods of one template, which the model takes to be alike.
constexpr auto index_labels = std::to_array<std::string_view>(
    {"job-name", "batch.kubernetes.io/job-name", "batch.kubernetes.io/job-completion-index",
     "apps.kubernetes.io/pod-index", "statefulset.kubernetes.io/pod-name", "jobset.sigs.k8s.io/job-index",
     "jobset.sigs.k8s.io/job-key", "leaderworkerset.sigs.k8s.io/group-index",
     "leaderworkerset.sigs.k8s.io/group-key", "leaderworkerset.sigs.k8s.io/worker-index",
     "training.kubeflow.org/replica-index", "ray.io/worker-group-replica-name", "volcano.sh/task-index"});

/// A valid label value that no other template has: a hash of its names.
std::string revision_of(const Object& object, const Role& role) {
  return cat("own-", fnv1a(cat(object.kind, '/', object.name, '/', role.name)));
}

class TopologyReader {
 public:
  TopologyReader(const Object& object, const Role& role, const ObjectIndex& index, PodSpec& pod)
      : object_(object), role_(role), index_(index), pod_(pod) {}

  std::vector<PodAffinityTerm> terms(const Field& affinity) {
    constexpr std::string_view required = "requiredDuringSchedulingIgnoredDuringExecution";
    constexpr std::string_view preferred = "preferredDuringSchedulingIgnoredDuringExecution";
    affinity.note_unknown_keys(cat(required, ' ', preferred));
    if (!affinity[preferred].items().empty()) note_preference(affinity[preferred]);
    std::vector<PodAffinityTerm> found;
    for (const Field& item : affinity[required].items()) {
      item.note_unknown_keys(
          "labelSelector topologyKey namespaces namespaceSelector matchLabelKeys mismatchLabelKeys");
      PodAffinityTerm term{selector(item), item["topologyKey"].required().word(), namespaces(item)};
      // No pod has this label, as it is no valid key.
      if (!item["labelSelector"]) term.selector = {{"(no labelSelector)", Operator::exists}};
      found.push_back(std::move(term));
    }
    return found;
  }

  std::vector<TopologySpread> spread(const Field& constraints) {
    using Choice = std::array<std::pair<std::string_view, bool>, 2>;
    constexpr Choice binds = {{{"DoNotSchedule", true}, {"ScheduleAnyway", false}}};
    constexpr Choice honors = {{{"Honor", true}, {"Ignore", false}}};
    std::vector<TopologySpread> found;
    for (const Field& item : constraints.items()) {
      item.note_unknown_keys(
          "labelSelector topologyKey maxSkew minDomains whenUnsatisfiable matchLabelKeys nodeAffinityPolicy "
          "nodeTaintsPolicy");
      if (item["whenUnsatisfiable"] && !item["whenUnsatisfiable"].choice(binds)) {
        note_preference(item["whenUnsatisfiable"]);
        continue;
      }
      found.push_back({selector(item), item["topologyKey"].required().word(),
                       item["maxSkew"].required().integer(1, 1), item["minDomains"].integer(1, 1),
                       !item["nodeAffinityPolicy"] || item["nodeAffinityPolicy"].choice(honors),
                       item["nodeTaintsPolicy"] && item["nodeTaintsPolicy"].choice(honors)});
    }
    return found;
  }

 private:
  static void note_preference(const Field& rule) {
    rule.not_modelled("this preference is left out; Karpenter buys more nodes to meet one");
  }

  std::vector<Requirement> selector(const Field& rule) {
    if (!rule["labelSelector"]) {
      rule.not_modelled(
          "without a labelSelector this rule selects no pod, not even those of its own workload");
      return {};
    }
    std::vector<Requirement> found = read_label_selector(rule["labelSelector"]);
    for (const Requirement& requirement : found) note_if_varied(rule["labelSelector"], requirement.key);
    add_own_values(rule["matchLabelKeys"], Operator::in, found);
    add_own_values(rule["mismatchLabelKeys"], Operator::not_in, found);
    return found;
  }

  /// As in Kubernetes, a key that the pod lacks is passed over.
  void add_own_values(const Field& keys, Operator op, std::vector<Requirement>& selector) {
    for (const Field& item : keys.items()) {
      const std::string key = item.word();
      if (object_.kind != "Pod" && std::ranges::count(revision_labels, key) > 0) {
        pod_.labels.try_emplace(key, revision_of(object_, role_));
      }
      note_if_varied(item, key);
      if (const auto own = pod_.labels.find(key); own != pod_.labels.end()) {
        selector.push_back({key, op, {own->second}});
      }
    }
  }

  void note_if_varied(const Field& field, const std::string& key) const {
    if (object_.kind == "Pod" || pod_.labels.contains(key) || std::ranges::count(index_labels, key) == 0)
      return;
    if (field.is(Node::Kind::map) && key.ends_with("job-name")) return;  // It names another Job.
    field.not_modelled(
        cat("the label ", quote(key), " differs from pod to pod, which is not modelled: none has it"));
  }

  /// Those listed, and those whose labels are selected.
  [[nodiscard]] std::optional<std::vector<Requirement>> namespaces(const Field& term) const {
    std::set<std::string> names;
    for (const Field& name : term["namespaces"].items()) names.insert(name.word());
    const Field field = term["namespaceSelector"];
    if (!field && names.empty()) return std::nullopt;
    if (field) {
      std::vector<Requirement> selector = read_label_selector(field);
      const bool by_name = std::ranges::all_of(
          selector, [](const Requirement& one) { return one.key == label::namespace_name; });
      if (selector.empty() || (by_name && names.empty())) return selector;
      std::vector<std::string> unknown;
      for (const std::string& name : index_.namespaces()) {
        const Object* const found = index_.find({"", "Namespace", name});
        Labels labels = found == nullptr ? Labels{} : found->root["metadata"]["labels"].labels();
        labels[cat(label::namespace_name)] = name;
        if (selects(selector, labels)) names.insert(name);
        if (found == nullptr && !by_name) unknown.push_back(name);
      }
      if (!unknown.empty()) {
        field.not_modelled(
            cat("no Namespace object gives the labels of ", join(unknown, 3), ", so none are assumed"));
      }
    }
    if (names.empty()) return Term{Requirement{cat(label::namespace_name), Operator::does_not_exist}};
    return Term{Requirement{cat(label::namespace_name), Operator::in, {names.begin(), names.end()}}};
  }

  const Object& object_;
  const Role& role_;
  const ObjectIndex& index_;
  PodSpec& pod_;
};

}  // namespace

void read_pod_topology(const Object& object, const Role& role, const ObjectIndex& index, PodSpec& pod) {
  const Field spec = role.pod["spec"];
  TopologyReader reader(object, role, index, pod);
  pod.pod_affinity = reader.terms(spec["affinity"]["podAffinity"]);
  pod.pod_anti_affinity = reader.terms(spec["affinity"]["podAntiAffinity"]);
  pod.spread = reader.spread(spec["topologySpreadConstraints"]);
}

}  // namespace poolwright
