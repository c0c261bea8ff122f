#include "export/node_classes.hpp"

#include <algorithm>
#include <utility>

#include "document/tree.hpp"
#include "support/strings.hpp"

namespace poolwright {
namespace {

using tree::get;
using tree::text;
using tree::text_at;
using tree::with;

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

}  // namespace

NodeClasses::NodeClasses(Bundle& bundle, Cloud cloud, std::string cluster)
    : bundle_(bundle), kind_(class_kind_on(cloud)), cluster_(std::move(cluster)) {
  bundle_.edit_objects(
      [&](const NodePtr& object) { return is_old_class(object) ? upgraded(object) : object; });
  for (const NodePtr& object : bundle_.objects()) {
    if (text_at(object, {"kind"}) == kind_.kind) classes_[text_at(object, {"metadata", "name"})] = object;
  }
}

std::string NodeClasses::cluster() {
  if (!cluster_.empty()) return cluster_;
  bundle_.note(
      "A node class names the cluster `my-cluster`, in a role or a tag. Correct that, or give the option "
      "`cluster`.");
  return "my-cluster";
}

NodePtr NodeClasses::completed(NodePtr spec, std::string_view family) {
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

NodePtr NodeClasses::upgraded_spec(NodePtr spec) {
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
  return completed(spec, "al2");
}

NodePtr NodeClasses::upgraded(const NodePtr& object) {
  const NodePtr renamed =
      with(with(object, {"apiVersion"}, text("karpenter.k8s.aws/v1")), {"kind"}, text("EC2NodeClass"));
  return with(with(renamed, {"status"}, nullptr), {"spec"}, upgraded_spec(get(object, {"spec"})));
}

std::string NodeClasses::add(const std::string& wanted, const NodePtr& spec) {
  std::string name = wanted;
  for (int number = 2; classes_.contains(name); ++number) name = cat(wanted, '-', number);
  made_.push_back(classes_[name] =
                      tree::object(cat(kind_.group, '/', kind_.version), kind_.kind, name, spec));
  return name;
}

NodePtr NodeClasses::new_spec() {
  if (kind_.kind == "GCENodeClass")
    return tree::map(
        {{"imageSelectorTerms", tree::list({tree::map({{"alias", text("ContainerOptimizedOS@latest")}})})}});
  return kind_.kind == "EC2NodeClass" ? completed(nullptr, "al2023") : tree::map({});
}

NodePtr NodeClasses::reference(const std::string& pool, const NodePtr& old, const NodePtr& kubelet,
                               NodePtr own_spec) {
  std::string name = text_at(old, {"name"});
  if (kubelet && !own_spec) {
    own_spec = classes_.contains(name) ? tree::fresh_copy(get(classes_.at(name), {"spec"})) : new_spec();
    if (!name.empty() && !classes_.contains(name))
      bundle_.note(
          cat("The node class ", name, " is not in the input. Copy its settings to that of ", pool, '.'));
  }
  if (own_spec) {
    name = add(pool, kubelet ? with(own_spec, {"kubelet"}, kubelet_for_v1(kubelet)) : own_spec);
  } else if (name.empty()) {
    if (plain_class_.empty()) plain_class_ = add("poolwright", new_spec());
    name = plain_class_;
  }
  const std::string written = text_at(old, {"kind"});
  const bool usual = written.empty() || written == "AWSNodeTemplate" || written == kind_.kind;
  const std::string version = text_at(old, {"apiVersion"});
  return tree::map({{"group", text(usual ? kind_.group : version.substr(0, version.find('/')))},
                    {"kind", text(usual ? kind_.kind : written)},
                    {"name", text(name)}});
}

}  // namespace poolwright
