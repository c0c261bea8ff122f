// Karpenter's pools, in each of their three versions, and how they find their node classes.
#include <algorithm>
#include <array>

#include "model/labels.hpp"
#include "model/names.hpp"
#include "model/requirements.hpp"
#include "read/constraints.hpp"
#include "read/disruption.hpp"
#include "read/node_class.hpp"
#include "read/objects.hpp"
#include "support/strings.hpp"

namespace poolwright {
namespace {

/// Karpenter refuses these keys in a pool. Taking one for a custom label would let every type through.
void check_pool_key(const std::string& written, const Field& field) {
  const std::string key = canonical_key(written);
  const bool reserved = key.starts_with("karpenter.sh/") || key.starts_with("karpenter.k8s.aws/");
  if (key == label::hostname || (reserved && !is_well_known(key))) {
    const auto meant = closest(key, well_known_labels());
    field.fail("bad-label", cat("Karpenter does not allow the label ", quote(written), " in a pool"),
               meant ? cat("write ", quote(*meant)) : "remove it, or use a domain of your own");
  }
}

/// `node` holds the requirements and taints.
void read_constraints(const Field& node, const Field& labels, NodePool& pool) {
  for (const Field& item : node["requirements"].items()) {
    Requirement requirement = read_requirement(item);
    if (requirement.key == "karpenter.k8s.aws/instance-pods") {
      item.not_modelled("this label of older releases is not modelled, so it rules out no instance type");
      continue;
    }
    check_pool_key(requirement.key, item["key"]);
    pool.requirements.push_back(std::move(requirement));
  }
  pool.labels = labels.labels();
  for (const auto& [key, value] : labels.entries()) check_pool_key(key, value);
  for (const Field& item : node["taints"].items()) pool.taints.push_back(read_taint(item));
}

/// `kind` is the one that this version of the pool uses on AWS.
void read_class_reference(const Object& object, const Field& reference, std::string_view path,
                          std::string_view kind, PoolDraft& draft) {
  if (!reference) return;
  const std::string written = reference["kind"].text();
  draft.pool.node_class.kind = written.empty() ? kind : written;
  const bool on_aws = draft.pool.node_class.kind == kind;
  if (!on_aws && written != "AKSNodeClass" && written != "GCENodeClass") {
    reference.not_modelled(
        cat(written, " is not read: a default EC2NodeClass is used, with no management fee"));
    return;
  }
  draft.node_class = reference["name"].text();
  const std::string_view disk = on_aws ? "a 20Gi disk" : "the default disk";
  draft.if_class_absent = {
      reference.place(), cat(object.kind, ' ', quote(object.name)), cat(path),
      cat(draft.pool.node_class.kind, ' ', quote(draft.node_class), " is not in the input, so ",
          draft.kubelet ? cat(disk, " is") : cat("default kubelet settings and ", disk, " are"), " used")};
}

Resources read_limits(const Field& field) {
  const std::array<std::string, 5> standard = {cat(resource::cpu), cat(resource::memory),
                                               cat(resource::storage), cat(resource::pods),
                                               cat(resource::nodes)};
  Quantities limits;
  for (const auto& [name, limit] : field.entries()) {
    // A limit rounds down: 2.5 GPUs allows two.
    limits[name] = limit.quantity() - (name == resource::cpu ? 0 : limit.quantity() % 1000);
    // A quota's way of writing a key is accepted here too, and names no resource.
    const bool prefixed = name.starts_with("requests.") || name.starts_with("limits.");
    const bool named = name.find('/') != std::string::npos || name.starts_with("hugepages-") ||
                       std::ranges::count(standard, name) > 0;
    if (named && !prefixed) continue;
    auto meant = prefixed ? name.substr(name.find('.') + 1) : closest(name, standard);
    if (lowercase(name).starts_with("gpu")) meant = resource::nvidia_gpu;
    limit.not_modelled(cat("no node has a resource of this name, so it limits nothing",
                           meant ? cat("; did you mean ", quote(*meant), '?') : ""));
  }
  return to_resources(limits);
}

PoolDraft start_pool(const Object& object, const Field& limits) {
  PoolDraft draft{.pool = {.name = object.name, .limits = read_limits(limits)}};
  draft.pool.weight = static_cast<int>(object.root["spec"]["weight"].integer(0, 0, 100));
  draft.pool.origin = object.root.origin();
  return draft;
}

void read_node_pool(const Object& object, Objects& into) {
  const bool beta = object.root["apiVersion"].text().ends_with("/v1beta1");
  const Field spec = object.root["spec"].required();
  spec.note_unknown_keys("template disruption limits weight replicas");
  if (spec["replicas"]) {
    spec["replicas"].not_modelled("a static pool is never grown for pods: it is left out, with its cost");
    return;
  }
  spec["template"].required().note_unknown_keys("metadata spec");
  const Field metadata = spec["template"]["metadata"];
  const Field node = spec["template"]["spec"];
  metadata.note_unknown_keys(metadata_keys);
  node.note_unknown_keys(cat("requirements taints startupTaints nodeClassRef ",
                             beta ? "kubelet resources" : "expireAfter terminationGracePeriod"));

  PoolDraft draft = start_pool(object, spec["limits"]);
  if (beta && node["kubelet"]) read_kubelet(node["kubelet"], draft.kubelet.emplace());
  read_constraints(node, metadata["labels"], draft.pool);
  draft.pool.disruption = beta ? read_v1beta1_disruption(spec) : read_v1_disruption(spec);
  read_class_reference(object, node["nodeClassRef"], "spec.template.spec.nodeClassRef", "EC2NodeClass",
                       draft);
  into.pools.drafts.push_back(std::move(draft));
}

/// Only this version filled in requirements. Left to them, it launches no GPU node.
void add_provisioner_defaults(NodePool& pool) {
  const ValueSets written = value_sets(pool);
  const auto add = [&](std::string_view key, std::vector<std::string> values) {
    if (!written.contains(key)) pool.requirements.push_back({.key = cat(key), .values = std::move(values)});
  };
  add(label::os, {"linux"});
  add(label::arch, {"amd64"});
  add(label::capacity_type, {"on-demand"});
  constexpr std::string_view generation = "karpenter.k8s.aws/instance-generation";
  constexpr std::array<std::string_view, 4> naming_types = {
      label::instance_type, "karpenter.k8s.aws/instance-family", label::category, generation};
  if (std::ranges::none_of(naming_types, [&](std::string_view key) { return written.contains(key); })) {
    add(label::category, {"c", "m", "r"});
    pool.requirements.push_back({cat(generation), Operator::gt, {"2"}});
  }
}

void read_provisioner(const Object& object, Objects& into) {
  const Field spec = object.root["spec"];
  spec.note_unknown_keys(
      "annotations consolidation kubeletConfiguration labels limits provider providerRef requirements "
      "startupTaints taints ttlSecondsAfterEmpty ttlSecondsUntilExpired weight");
  spec["limits"].note_unknown_keys("resources");
  PoolDraft draft = start_pool(object, spec["limits"]["resources"]);
  if (const Field kubelet = spec["kubeletConfiguration"]) read_kubelet(kubelet, draft.kubelet.emplace());
  NodePool& pool = draft.pool;
  read_constraints(spec, spec["labels"], pool);
  add_provisioner_defaults(pool);
  pool.labels.emplace(label::provisioner, object.name);
  // During a migration, a Provisioner runs beside the NodePool that takes its name.
  draft.alias = cat(object.name, "/provisioner");
  pool.disruption = read_v1alpha5_disruption(spec);
  if (spec["provider"] && !spec["providerRef"]) {
    pool.node_class = read_aws_node_template(spec["provider"]);
    pool.node_class.origin = pool.origin;
    draft.boot_sharing = read_user_data(spec["provider"]["userData"]);
  }
  read_class_reference(object, spec["providerRef"], "spec.providerRef", "AWSNodeTemplate", draft);
  into.pools.drafts.push_back(std::move(draft));
}

template <NodeClass (*read)(const Field&)>
void read_node_class(const Object& object, Objects& into) {
  const Field spec = object.root["spec"];
  NodeClassDraft draft{.node_class = read(spec),
                       .reservation_terms = spec["capacityReservationSelectorTerms"].items()};
  draft.node_class.name = object.name;
  draft.node_class.origin = object.root.origin();
  draft.boot_sharing = read_user_data(spec["userData"]);
  into.pools.node_classes[{object.kind, object.name}] = std::move(draft);
}

}  // namespace

std::span<const KindReader> karpenter_kinds() {
  static constexpr auto kinds = std::to_array<KindReader>({
      {"karpenter.sh/v1", "NodePool", false, read_node_pool},
      {"karpenter.sh/v1beta1", "NodePool", false, read_node_pool},
      {"karpenter.sh/v1alpha5", "Provisioner", false, read_provisioner},
      {"karpenter.k8s.aws/v1", "EC2NodeClass", false, read_node_class<read_ec2_node_class>},
      {"karpenter.k8s.aws/v1beta1", "EC2NodeClass", false, read_node_class<read_ec2_node_class>},
      {"karpenter.k8s.aws/v1alpha1", "AWSNodeTemplate", false, read_node_class<read_aws_node_template>},
      {"karpenter.azure.com/v1beta1", "AKSNodeClass", false, read_node_class<read_aks_node_class>},
      {"karpenter.azure.com/v1alpha2", "AKSNodeClass", false, read_node_class<read_aks_node_class>},
      {"karpenter.k8s.gcp/v1alpha1", "GCENodeClass", false, read_node_class<read_gce_node_class>},
  });
  return kinds;
}

}  // namespace poolwright
