#include "export/upgrade.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "export/tree.hpp"
#include "model/names.hpp"
#include "support/strings.hpp"

namespace poolwright {
namespace {

using tree::get;
using tree::text;
using tree::text_at;
using tree::with;

constexpr std::string_view class_file = "node-classes.yaml";

struct ClassKind {
  std::string_view group;
  std::string_view version;
  std::string_view kind;
};

ClassKind class_kind_on(Cloud cloud) {
  if (cloud == Cloud::gcp) return {"karpenter.k8s.gcp", "v1alpha1", "GCENodeClass"};
  if (cloud == Cloud::azure) return {"karpenter.azure.com", "v1beta1", "AKSNodeClass"};
  return {"karpenter.k8s.aws", "v1", "EC2NodeClass"};
}

bool is_old_class(const NodePtr& object) {
  const std::string kind = text_at(object, {"kind"});
  return kind == "AWSNodeTemplate" ||
         (kind == "EC2NodeClass" && text_at(object, {"apiVersion"}).ends_with("beta1"));
}

/// From a map of tags, in which some keys list ids or names.
NodePtr selector_terms(const NodePtr& selector) {
  if (!selector) return nullptr;
  std::vector<NodePtr> terms;
  NodePtr tags;
  for (const auto& [key, value] : selector->children) {
    if (key == "aws::owners") continue;
    if (key != "aws-ids" && key != "aws::ids" && key != "aws::name") {
      tags = with(tags, {key}, text(value->text));
      continue;
    }
    for (std::string_view rest = value->text; !rest.empty();) {
      const std::string_view one = rest.substr(0, rest.find(','));
      rest.remove_prefix(std::min(rest.size(), one.size() + 1));
      const bool named = key == "aws::name";
      terms.push_back(tree::map({{named ? "name" : "id", text(trim(one))},
                                 {"owner", named ? get(selector, {"aws::owners"}) : nullptr}}));
    }
  }
  if (terms.empty()) terms.push_back(tree::map({{"tags", tags}}));
  return tree::list(terms);
}

/// v1 takes only text for amounts.
NodePtr kubelet_for_v1(NodePtr kubelet) {
  kubelet = with(kubelet, {"containerRuntime"}, nullptr);
  for (const char* block : {"kubeReserved", "systemReserved"}) {
    const NodePtr amounts = get(kubelet, {block});
    if (!amounts) continue;
    for (const auto& [key, value] : amounts->children)
      kubelet = with(kubelet, {block, key}, text(value->text));
  }
  return kubelet;
}

/// The names that v1 gives to old labels and annotations, as keys or in requirements.
NodePtr with_new_names(const NodePtr& node) {
  const std::map<std::string_view, std::string_view> names = {
      {"karpenter.sh/provisioner-name", label::pool},
      {"karpenter.sh/do-not-evict", "karpenter.sh/do-not-disrupt"},
      {"karpenter.sh/do-not-consolidate", "karpenter.sh/do-not-disrupt"}};
  return tree::rewritten(node, [&](const NodePtr& one) -> NodePtr {
    if (one->kind == Node::Kind::string && names.contains(one->text)) return text(names.at(one->text));
    for (const auto& [key, value] : one->children) {
      if (names.contains(key)) return with_new_names(with(with(one, {key}, nullptr), {names.at(key)}, value));
    }
    return nullptr;
  });
}

class Upgrader {
 public:
  Upgrader(Bundle& bundle, Cloud cloud, const ExportOptions& options)
      : bundle_(bundle), kind_(class_kind_on(cloud)), options_(options) {}

  void run() {
    bundle_.edit_objects(
        [&](const NodePtr& object) { return is_old_class(object) ? upgraded_class(object) : object; });
    for (const NodePtr& object : bundle_.objects()) {
      const std::string name = text_at(object, {"metadata", "name"});
      if (text_at(object, {"kind"}) == kind_.kind) classes_[name] = object;
      if (text_at(object, {"kind"}) == "NodePool") pool_names_.insert(name);
    }
    bundle_.edit_objects([&](const NodePtr& object) { return upgraded_pool(object); });
    if (had_provisioner_) bundle_.edit_objects(with_new_names);
    for (const NodePtr& made : made_) bundle_.add(cat(class_file), made);
    bundle_.settle();
  }

 private:
  std::string cluster() {
    if (!options_.cluster.empty()) return options_.cluster;
    bundle_.note(
        "A node class names the cluster `my-cluster`, in a role or a tag. Correct that, or give the option "
        "`cluster`.");
    return "my-cluster";
  }

  /// With what an EC2NodeClass must have, as Karpenter's guide sets it up.
  NodePtr completed_class(NodePtr spec, std::string_view family) {
    if (!get(spec, {"amiSelectorTerms"})) {
      const std::string written = lowercase(text_at(spec, {"amiFamily"}));
      const NodePtr alias = tree::map({{"alias", text(cat(written.empty() ? family : written, "@latest"))}});
      spec = with(spec, {"amiSelectorTerms"}, tree::list({alias}));
      bundle_.note(
          "A node class takes the latest AMI, so each release of one replaces its nodes. Pin a version.");
    }
    if (!get(spec, {"role"}) && !get(spec, {"instanceProfile"}))
      spec = with(spec, {"role"}, text(cat("KarpenterNodeRole-", cluster())));
    for (const char* key : {"subnetSelectorTerms", "securityGroupSelectorTerms"}) {
      if (get(spec, {key})) continue;
      spec =
          with(spec, {key}, tree::list({with(nullptr, {"tags", "karpenter.sh/discovery"}, text(cluster()))}));
    }
    return spec;
  }

  NodePtr upgraded_class_spec(NodePtr spec) {
    for (const std::string_view key : {"subnetSelector", "securityGroupSelector", "amiSelector"}) {
      if (const NodePtr terms = selector_terms(get(spec, {key})))
        spec = with(with(spec, {key}, nullptr), {cat(key, "Terms")}, terms);
    }
    if (get(spec, {"launchTemplate"}) || text_at(spec, {"amiFamily"}) == "Ubuntu")
      bundle_.note(
          "v1 has no launch templates and no Ubuntu family. Give that node class its AMI and user data.");
    if (text_at(spec, {"amiFamily"}) == "Ubuntu") spec = with(spec, {"amiFamily"}, text("AL2"));
    for (const char* key : {"launchTemplate", "apiVersion", "kind"}) spec = with(spec, {key}, nullptr);
    if (!get(spec, {"amiFamily"})) spec = with(spec, {"amiFamily"}, text("AL2"));
    return completed_class(spec, "al2");
  }

  NodePtr upgraded_class(const NodePtr& object) {
    const NodePtr renamed =
        with(with(object, {"apiVersion"}, text("karpenter.k8s.aws/v1")), {"kind"}, text("EC2NodeClass"));
    return with(with(renamed, {"status"}, nullptr), {"spec"}, upgraded_class_spec(get(object, {"spec"})));
  }

  /// Returns its name.
  std::string add_class(const std::string& wanted, const NodePtr& spec) {
    std::string name = wanted;
    for (int number = 2; classes_.contains(name); ++number) name = cat(wanted, '-', number);
    made_.push_back(classes_[name] =
                        tree::object(cat(kind_.group, '/', kind_.version), kind_.kind, name, spec));
    return name;
  }

  NodePtr new_class_spec() {
    if (kind_.kind == "GCENodeClass")
      return tree::map({{"imageSelectorTerms",
                         tree::list({tree::map({{"alias", text("ContainerOptimizedOS@latest")}})})}});
    return kind_.kind == "EC2NodeClass" ? completed_class(nullptr, "al2023") : tree::map({});
  }

  /// In v1 the kubelet's settings belong to the class, so a pool that has some gets a class of its own.
  NodePtr class_reference(const std::string& pool, const NodePtr& old, const NodePtr& kubelet,
                          NodePtr own_spec) {
    std::string name = text_at(old, {"name"});
    if (kubelet && !own_spec) {
      own_spec =
          classes_.contains(name) ? tree::fresh_copy(get(classes_.at(name), {"spec"})) : new_class_spec();
      if (!name.empty() && !classes_.contains(name))
        bundle_.note(
            cat("The node class ", name, " is not in the input. Copy its settings to that of ", pool, '.'));
    }
    if (own_spec) {
      name = add_class(pool, kubelet ? with(own_spec, {"kubelet"}, kubelet_for_v1(kubelet)) : own_spec);
    } else if (name.empty()) {
      if (plain_class_.empty()) plain_class_ = add_class("poolwright", new_class_spec());
      name = plain_class_;
    }
    const std::string written = text_at(old, {"kind"});
    const bool usual = written.empty() || written == "AWSNodeTemplate" || written == kind_.kind;
    const std::string version = text_at(old, {"apiVersion"});
    return tree::map({{"group", text(usual ? kind_.group : version.substr(0, version.find('/')))},
                      {"kind", text(usual ? kind_.kind : written)},
                      {"name", text(name)}});
  }

  /// Only a Provisioner filled in requirements.
  NodePtr requirements_of_provisioner(const NodePtr& spec, const std::string& name) {
    std::vector<NodePtr> all = tree::items(get(spec, {"requirements"}));
    const auto has = [&](std::string_view key) {
      return get(spec, {"labels", key}) ||
             std::ranges::any_of(all, [&](const NodePtr& one) { return text_at(one, {"key"}) == key; });
    };
    for (const auto& [key, value] :
         {std::pair(label::os, "linux"), {label::arch, "amd64"}, {label::capacity_type, "on-demand"}}) {
      if (!has(key)) all.push_back(tree::requirement(key, "In", {value}));
    }
    constexpr std::string_view generation = "karpenter.k8s.aws/instance-generation";
    if (!has(label::instance_type) && !has("karpenter.k8s.aws/instance-family") && !has(label::category) &&
        !has(generation)) {
      all.push_back(tree::requirement(label::category, "In", {"c", "m", "r"}));
      all.push_back(tree::requirement(generation, "Gt", {"2"}));
      bundle_.note(cat(
          "The NodePool ", name,
          " spells out the Provisioner's defaults, so it launches no GPU node. For GPUs, add g and p to its ",
          label::category, '.'));
    }
    return tree::list(all);
  }

  NodePtr from_provisioner(const NodePtr& object) {
    had_provisioner_ = true;
    const NodePtr spec = get(object, {"spec"});
    std::string name = text_at(object, {"metadata", "name"});
    if (!pool_names_.insert(name).second) name += "-provisioner";
    const auto seconds = [&](const char* key) {
      return text(get(spec, {key}) ? text_at(spec, {key}) + 's' : "Never");
    };
    const NodePtr enabled = get(spec, {"consolidation", "enabled"});
    const bool consolidates = enabled && enabled->value == "true";
    const NodePtr provider = get(spec, {"providerRef"}) ? nullptr : get(spec, {"provider"});
    const NodePtr node =
        tree::map({{"nodeClassRef",
                    class_reference(name, get(spec, {"providerRef"}), get(spec, {"kubeletConfiguration"}),
                                    provider ? upgraded_class_spec(provider) : nullptr)},
                   {"requirements", requirements_of_provisioner(spec, name)},
                   {"taints", get(spec, {"taints"})},
                   {"startupTaints", get(spec, {"startupTaints"})},
                   {"expireAfter", seconds("ttlSecondsUntilExpired")}});
    const NodePtr metadata =
        tree::map({{"labels", get(spec, {"labels"})}, {"annotations", get(spec, {"annotations"})}});
    const NodePtr disruption =
        tree::map({{"consolidationPolicy", text(consolidates ? "WhenEmptyOrUnderutilized" : "WhenEmpty")},
                   {"consolidateAfter", consolidates ? text("0s") : seconds("ttlSecondsAfterEmpty")}});
    const NodePtr pool = tree::map(
        {{"template",
          tree::map({{"metadata", metadata->children.empty() ? nullptr : metadata}, {"spec", node}})},
         {"disruption", disruption},
         {"limits", get(spec, {"limits", "resources"})},
         {"weight", get(spec, {"weight"})}});
    NodePtr result = with(with(tree::fresh_copy(object), {"apiVersion"}, text("karpenter.sh/v1")), {"kind"},
                          text("NodePool"));
    return with(with(result, {"metadata", "name"}, text(name)), {"spec"}, pool);
  }

  static NodePtr from_beta(NodePtr pool) {
    if (const NodePtr expiry = get(pool, {"spec", "disruption", "expireAfter"}))
      pool = with(with(pool, {"spec", "disruption", "expireAfter"}, nullptr),
                  {"spec", "template", "spec", "expireAfter"}, expiry);
    if (text_at(pool, {"spec", "disruption", "consolidationPolicy"}) == "WhenUnderutilized")
      pool = with(pool, {"spec", "disruption", "consolidationPolicy"}, text("WhenEmptyOrUnderutilized"));
    for (const char* key : {"kubelet", "resources"})
      pool = with(pool, {"spec", "template", "spec", key}, nullptr);
    return with(pool, {"apiVersion"}, text("karpenter.sh/v1"));
  }

  NodePtr upgraded_pool(const NodePtr& object) {
    const std::string kind = text_at(object, {"kind"});
    const std::string version = text_at(object, {"apiVersion"});
    if (!version.empty() && !version.starts_with("karpenter.sh/")) return object;
    if (kind != "NodePool" && kind != "Provisioner") return object;
    const bool beta = version.ends_with("beta1");
    if (beta || kind == "Provisioner")
      bundle_.note("In v1, a node that expires is drained at once, and waits for no replacement.");
    NodePtr pool = kind == "Provisioner" ? from_provisioner(object) : object;
    const NodePtr node = get(pool, {"spec", "template", "spec"});
    const NodePtr reference = get(node, {"nodeClassRef"});
    if (beta || version.empty()) pool = from_beta(pool);
    if (beta || !get(reference, {"group"}) || !get(reference, {"kind"})) {
      pool = with(
          pool, {"spec", "template", "spec", "nodeClassRef"},
          class_reference(text_at(pool, {"metadata", "name"}), reference, get(node, {"kubelet"}), nullptr));
    }
    if (!get(node, {"requirements"}))
      pool = with(pool, {"spec", "template", "spec", "requirements"}, tree::list({}));
    if (get(pool, {"spec", "disruption"}) && !get(pool, {"spec", "disruption", "consolidateAfter"}))
      pool = with(pool, {"spec", "disruption", "consolidateAfter"}, text("0s"));
    return text_at(pool, {"spec", "weight"}) == "0" ? with(pool, {"spec", "weight"}, nullptr) : pool;
  }

  Bundle& bundle_;
  ClassKind kind_;
  const ExportOptions& options_;
  std::map<std::string, NodePtr> classes_;
  std::set<std::string> pool_names_;
  std::vector<NodePtr> made_;
  std::string plain_class_;  ///< The one that is made for pools that name none.
  bool had_provisioner_ = false;
};

}  // namespace

void upgrade(Bundle& bundle, Cloud cloud, const ExportOptions& options) {
  complete_workloads(bundle);
  Upgrader(bundle, cloud, options).run();
}

}  // namespace poolwright
