#include "export/upgrade.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "document/tree.hpp"
#include "export/node_classes.hpp"
#include "model/names.hpp"
#include "support/strings.hpp"

namespace poolwright {
namespace {

using tree::get;
using tree::text;
using tree::text_at;
using tree::with;

/// The names that v1 gives to old labels and annotations, as keys or in requirements.
NodePtr with_new_names(const NodePtr& node) {
  const std::map<std::string_view, std::string_view> names = {
      {label::provisioner, label::pool},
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
      : bundle_(bundle), classes_(bundle, cloud, options.cluster) {}

  void run() {
    for (const NodePtr& object : bundle_.objects()) {
      if (text_at(object, {"kind"}) == "NodePool") pool_names_.insert(text_at(object, {"metadata", "name"}));
    }
    bundle_.edit_objects([&](const NodePtr& object) { return upgraded_pool(object); });
    if (had_provisioner_) bundle_.edit_objects(with_new_names);
    for (const NodePtr& made : classes_.made()) bundle_.add("node-classes.yaml", made);
    bundle_.settle();
  }

 private:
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
                    classes_.reference(name, get(spec, {"providerRef"}), get(spec, {"kubeletConfiguration"}),
                                       provider ? classes_.upgraded_spec(provider) : nullptr)},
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
    const NodePtr result = with(with(tree::fresh_copy(object), {"apiVersion"}, text("karpenter.sh/v1")),
                                {"kind"}, text("NodePool"));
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
      pool = with(pool, {"spec", "template", "spec", "nodeClassRef"},
                  classes_.reference(text_at(pool, {"metadata", "name"}), reference, get(node, {"kubelet"}),
                                     nullptr));
    }
    if (!get(node, {"requirements"}))
      pool = with(pool, {"spec", "template", "spec", "requirements"}, tree::list({}));
    if (get(pool, {"spec", "disruption"}) && !get(pool, {"spec", "disruption", "consolidateAfter"}))
      pool = with(pool, {"spec", "disruption", "consolidateAfter"}, text("0s"));
    return text_at(pool, {"spec", "weight"}) == "0" ? with(pool, {"spec", "weight"}, nullptr) : pool;
  }

  Bundle& bundle_;
  NodeClasses classes_;
  std::set<std::string> pool_names_;
  bool had_provisioner_ = false;
};

}  // namespace

void upgrade(Bundle& bundle, Cloud cloud, const ExportOptions& options) {
  complete_workloads(bundle);
  Upgrader(bundle, cloud, options).run();
}

}  // namespace poolwright
