#include "tune/edits.hpp"

#include <algorithm>
#include <array>

#include "document/tree.hpp"
#include "model/labels.hpp"
#include "model/names.hpp"
#include "model/quantity.hpp"
#include "model/settings.hpp"
#include "read/controllers.hpp"
#include "support/strings.hpp"

namespace poolwright::tuning {
namespace {

using tree::get;
using tree::text;
using tree::with;

bool runs_autoscaler(const NodePtr& container) {
  const std::vector<NodePtr> command = tree::items(get(container, {"command"}));
  return is_cluster_autoscaler(tree::text_at(container, {"image"}), command.empty() ? "" : command[0]->text);
}

/// Whether a word that follows this one may fail to reach the program as a flag: a shell takes it as `$0`.
bool may_end_flags(const NodePtr& word) {
  constexpr auto endings = std::to_array<std::string_view>({"sh", "ash", "bash", "dash", "zsh", "--"});
  const std::string& written = word->text;
  return written.find_first_of(" \t\r\n") != std::string::npos ||
         std::ranges::count(endings, written.substr(written.rfind('/') + 1)) > 0;
}

/// The container itself if it has no list of words that a flag is sure to count in.
NodePtr with_flag(const NodePtr& container, const std::string& flag, const std::string& value) {
  for (const char* key : {"command", "args"}) {
    if (std::ranges::any_of(tree::items(get(container, {key})), may_end_flags)) return container;
  }
  const std::string prefix = cat("--", flag, '=');
  for (const char* key : {"args", "command"}) {
    std::vector<NodePtr> words = tree::items(get(container, {key}));
    if (words.empty()) continue;
    // The last counts, so one that is written in two words is overruled.
    std::erase_if(words, [&](const NodePtr& word) { return word->text.starts_with(prefix); });
    words.push_back(text(prefix + value));
    return with(container, {key}, tree::with_items(get(container, {key}), words));
  }
  return container;
}

/// A template tag's value for another type. Null for what Cluster Autoscaler knows of any type.
NodePtr template_tag(std::string_view key, const NodePtr& old, const Base& base, const NodeKind& kind) {
  if (key.starts_with("label/"))
    return canonical_key(key.substr(key.find('/') + 1)) == label::instance_type ? text(kind.machine()) : old;
  if (!key.starts_with("resources/")) return old;
  const std::string name(key.substr(key.find('/') + 1));
  if (name == resource::cpu || name == resource::memory || name == resource::pods) return nullptr;
  if (name.starts_with("nvidia.com/")) {  // They may be shares.
    const std::int64_t count = std::clamp<std::int64_t>(parse_integer(old->text).value_or(0), 0, INT32_MAX);
    return text(cat(count * kind.units() / base.units));
  }
  const std::int64_t amount = amount_of(kind.type->allocatable, name);
  if (amount == 0 && name == resource::efa) return nullptr;
  return amount == 0 || name == resource::storage ? old : text(format_amount(name, amount));
}

}  // namespace

NodePtr with_only_types(const NodePtr& pool, const std::vector<std::string>& types) {
  const NodePtr old = get(pool, {"spec", "template", "spec", "requirements"});
  std::vector<NodePtr> all = tree::items(old);
  std::erase_if(all, [](const NodePtr& one) { return tree::text_at(one, {"key"}) == label::instance_type; });
  all.push_back(tree::requirement(label::instance_type, "In", types));
  return with(pool, {"spec", "template", "spec", "requirements"}, tree::with_items(old, all));
}

NodePtr fitted_to(const NodePtr& group, const Base& base, const NodeKind& kind) {
  const bool eksctl = base.form == Form::eksctl_group;
  NodePtr spec = eksctl ? group : get(group, {"spec"});
  spec = with(with(spec, {"instanceTypes"}, nullptr), {"instanceType"}, text(kind.machine()));
  if (amount_of(kind.type->allocatable, resource::efa) == 0) spec = with(spec, {"efaEnabled"}, nullptr);
  if (get(spec, {"desiredCapacity"})) spec = with(spec, {"desiredCapacity"}, tree::number(0));
  if (const NodePtr tags = get(spec, {"tags"})) {
    for (const auto& [key, value] : tags->children) {
      if (key.starts_with(template_tag_prefix))
        spec = with(spec, {"tags", key},
                    template_tag(key.substr(template_tag_prefix.size()), value, base, kind));
    }
  }
  return eksctl ? spec : with(group, {"spec"}, spec);
}

NodePtr with_target(const NodePtr& hpa, std::size_t index, const NodePtr& amount) {
  if (!get(hpa, {"spec", "metrics"})) {
    const bool first = tree::text_at(hpa, {"apiVersion"}) == "autoscaling/v1" &&
                       !get(hpa, {"metadata", "annotations", "autoscaling.alpha.kubernetes.io/metrics"});
    return first ? with(hpa, {"spec", "targetCPUUtilizationPercentage"}, amount) : hpa;
  }
  std::vector<NodePtr> metrics = tree::items(get(hpa, {"spec", "metrics"}));
  if (index >= metrics.size()) return hpa;
  metrics[index] = tree::rewritten(metrics[index], [&](const NodePtr& node) -> NodePtr {
    for (const char* key : {"averageUtilization", "averageValue"}) {
      if (get(node, {key})) return with(node, {key}, amount);
    }
    return nullptr;
  });
  return with(hpa, {"spec", "metrics"}, tree::with_items(get(hpa, {"spec", "metrics"}), metrics));
}

NodePtr with_purchasing(const NodePtr& pool, Form form, Purchasing purchasing) {
  if (purchasing == Purchasing::as_base) return pool;
  const bool spot = purchasing == Purchasing::spot;
  if (form == Form::eksctl_group) return with(pool, {"spot"}, spot ? tree::flag(true) : nullptr);
  if (form != Form::node_pool) return with(pool, {"spec", "spot"}, spot ? tree::flag(true) : nullptr);
  const NodePtr old = get(pool, {"spec", "template", "spec", "requirements"});
  std::vector<NodePtr> all = tree::items(old);
  std::vector<std::string> values = {"on-demand"};
  if (spot) values.emplace_back("spot");
  std::erase_if(all, [&](const NodePtr& one) {
    if (tree::text_at(one, {"key"}) != label::capacity_type) return false;
    for (const NodePtr& value : tree::items(get(one, {"values"}))) {
      if (value->text == "reserved" && tree::text_at(one, {"operator"}) == "In")
        values.push_back(value->text);
    }
    return true;
  });
  all.push_back(tree::requirement(label::capacity_type, "In", values));
  return with(pool, {"spec", "template", "spec", "requirements"}, tree::with_items(old, all));
}

NodePtr with_sizes(NodePtr group, const Base& base, std::int64_t least, std::int64_t most) {
  if (base.form != Form::eksctl_group) {
    if (least >= 0) group = with(group, {"spec", "minNodes"}, least == 0 ? nullptr : tree::number(least));
    return most < 0 ? group : with(group, {"spec", "maxNodes"}, tree::number(most));
  }
  // eksctl takes a bound that is absent from the other sizes.
  const auto settled = [&](std::int64_t given, const char* key, std::int64_t usual) {
    return given >= 0 ? given : parse_integer(tree::text_at(group, {key})).value_or(usual);
  };
  least = settled(least, "minSize", base.pool.min_nodes);
  most = settled(most, "maxSize", amount_of(base.pool.limits, resource::nodes));
  if (const auto desired = parse_integer(tree::text_at(group, {"desiredCapacity"})))
    group = with(group, {"desiredCapacity"}, tree::number(std::min(std::max(*desired, least), most)));
  return with(with(group, {"minSize"}, tree::number(least)), {"maxSize"}, tree::number(most));
}

void set_autoscaler_flag(Bundle& bundle, const std::string& flag, const std::string& value) {
  NodePtr amount =
      is_digit(value.back()) ? std::make_shared<Node>(Node{Node::Kind::number, value, value}) : text(value);
  if (const std::size_t comma = value.find(','); comma != std::string::npos)
    amount = tree::list({text(value.substr(0, comma)), text(value.substr(comma + 1))});
  bool found = false;
  bundle.edit_objects([&](const NodePtr& object) {
    const std::string kind = tree::text_at(object, {"kind"});
    if (kind == "Controllers") {
      found = true;
      return with(object, {"spec", "clusterAutoscaler", key_of_flag(flag)}, amount);
    }
    if (kind != "Deployment") return object;
    const NodePtr old = get(object, {"spec", "template", "spec", "containers"});
    std::vector<NodePtr> containers = tree::items(old);
    const auto own = std::ranges::find_if(containers, runs_autoscaler);
    if (own == containers.end()) return object;
    const NodePtr patched = with_flag(*own, flag, value);
    if (patched == *own) return object;
    *own = patched;
    found = true;
    return with(object, {"spec", "template", "spec", "containers"}, tree::with_items(old, containers));
  });
  if (found) return;
  bundle.add("cluster-autoscaler.yaml",
             tree::object(own_api_version, "Controllers", "tuned",
                          with(nullptr, {"clusterAutoscaler", key_of_flag(flag)}, amount)));
  bundle.note("Give Cluster Autoscaler the flags that the Controllers manifest lists.");
}

std::string autoscaler_namespace(const Bundle& bundle) {
  for (const std::string_view kind : {"Deployment", "Pod"}) {
    for (const NodePtr& object : bundle.objects()) {
      if (tree::text_at(object, {"kind"}) != kind) continue;
      const std::string name = tree::text_at(object, {"metadata", "namespace"});
      const NodePtr pod = kind == "Pod" ? object : get(object, {"spec", "template"});
      const std::vector<NodePtr> containers = tree::items(get(pod, {"spec", "containers"}));
      if (!name.empty() && std::ranges::any_of(containers, runs_autoscaler)) return name;
    }
  }
  return "kube-system";
}

}  // namespace poolwright::tuning
