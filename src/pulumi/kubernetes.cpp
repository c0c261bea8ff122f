// The Kubernetes provider's resources, whose inputs are manifests already.
#include <algorithm>

#include "pulumi/translator.hpp"
#include "support/strings.hpp"

namespace poolwright {
namespace {

/// Without a value under one of these keys, a pod has the same size, and a pool the same cost.
constexpr std::string_view incidental_keys =
    "annotations labels args command env envFrom image imagePullSecrets serviceAccountName volumes "
    "volumeMounts "
    "workingDir lifecycle livenessProbe readinessProbe startupProbe securityContext role instanceProfile "
    "subnetSelectorTerms securityGroupSelectorTerms amiSelectorTerms tags userData kmsKeyID serverAddress "
    "authenticationRef entrypoint runtimeEnvYAML status";

/// A key in one of these may be spelled like one of those.
constexpr std::string_view maps_of_users_keys = "nodeSelector matchLabels limits requests";

bool makes_nodes(const std::string& kind) {
  return kind == "NodePool" || kind == "Provisioner" || kind == "ComputeClass";
}

std::string object_name(const StackResource& one) {
  const NodePtr name = tree::get(one.inputs, {"metadata", "name"});
  return name && !is_hidden(name) ? name->text : one.name;
}

/// A name that is another resource's output is unknown in a preview, but is that resource's name all the
/// same.
NodePtr with_link(const StackTranslator& translator, const NodePtr& object, tree::Path path,
                  const std::string& kind) {
  const NodePtr reference = tree::get(object, path);
  if (!is_hidden(reference)) return object;
  const auto like = std::ranges::find_if(translator.all, [&](const StackResource& one) {
    return matches_glob(cat("kubernetes:*:", kind), one.type);
  });
  const StackResource* other =
      like == translator.all.end() ? nullptr : translator.linked(like->type, reference);
  return other == nullptr ? object : tree::with(object, path, tree::text(object_name(*other)));
}

NodePtr completed_object(const StackTranslator& translator) {
  const std::string& type = translator.resource.type;
  const std::size_t first = type.find(':') + 1;
  std::string version = type.substr(first, type.rfind(':') - first);
  if (version.starts_with("core/")) version.erase(0, version.find('/') + 1);
  NodePtr object = tree::with(translator.resource.inputs, {"apiVersion"}, tree::text(version));
  object = tree::with(object, {"kind"}, tree::text(type.substr(type.rfind(':') + 1)));
  if (is_hidden(tree::get(object, {"metadata"}))) return object;
  object = tree::with(object, {"metadata", "name"}, tree::text(object_name(translator.resource)));
  object = with_link(translator, object, {"metadata", "namespace"}, "Namespace");
  object = with_link(translator, object, {"spec", "template", "spec", "nodeClassRef", "name"},
                     tree::text_at(object, {"spec", "template", "spec", "nodeClassRef", "kind"}));
  return with_link(translator, object, {"spec", "scaleTargetRef", "name"},
                   tree::text_at(object, {"spec", "scaleTargetRef", "kind"}));
}

bool has_default_provider(const StackResource& one) {
  return matches_glob("*:pulumi:providers:kubernetes::default*", tree::text_at(one.state, {"provider"}));
}

void check_provider(StackTranslator& translator) {
  if (!has_default_provider(translator.resource)) return;
  const bool mixed = std::ranges::any_of(translator.all, [](const StackResource& one) {
    return one.type.starts_with("kubernetes:") && tree::get(one.state, {"provider"}) &&
           !has_default_provider(one);
  });
  if (!mixed) return;
  translator.mistake(
      "ambient-provider", Severity::warning,
      "other resources name a Kubernetes provider and this one does not, so it goes to whatever "
      "cluster the kubeconfig points at",
      "give it the provider, or a parent that has it");
}

void check_image_alias(StackTranslator& translator, const NodePtr& object) {
  for (const NodePtr& term : tree::items(tree::get(object, {"spec", "amiSelectorTerms"}))) {
    if (!tree::text_at(term, {"alias"}).ends_with("@latest")) continue;
    translator.mistake("unpinned-version", Severity::warning,
                       "its AMI alias is `latest`, so each new AMI makes Karpenter replace the nodes",
                       "name a dated release in the alias");
  }
}

/// Only one object of a name is read, so two clusters' pools would count as one.
bool has_namesake(const StackTranslator& translator) {
  const StackResource& own = translator.resource;
  return std::ranges::any_of(translator.all.data(), &own, [&](const StackResource& one) {
    return one.type == own.type && object_name(one) == object_name(own);
  });
}

void check_karpenter_chart(StackTranslator& translator, const NodePtr& inputs) {
  const auto given = [&](tree::Path path) {
    NodePtr node = inputs;
    for (const std::string_view key : path) node = is_hidden(node) ? node : tree::get(node, {key});
    return node != nullptr;
  };
  const auto report = [&](const char* message, const char* fix) {
    translator.mistake("karpenter-chart", Severity::warning, message, fix);
  };
  const std::string version = tree::text_at(inputs, {"version"});
  if (version.starts_with("0.") || version.starts_with("v0.")) {
    report("this Karpenter is older than 1.0, and has no v1 API", "install a 1.x release of the OCI chart");
    return;
  }
  if (tree::get(inputs, {"values", "clusterName"}) || tree::get(inputs, {"values", "clusterEndpoint"})) {
    report("the chart ignores clusterName and clusterEndpoint at the top of its values",
           "move them under `settings`");
  }
  const bool of_aws = tree::text_at(inputs, {"chart"}).ends_with("/karpenter/karpenter");
  if (of_aws && !given({"values", "settings", "interruptionQueue"}) && !given({"valueYamlFiles"})) {
    report("Karpenter has no interruption queue, so it gets no warning before a spot node is taken",
           "create the queue, and set settings.interruptionQueue");
  }
}

}  // namespace

void reserve_pool_name(const StackResource& one, PoolOwners& owners) {
  if (one.type.starts_with("kubernetes:") && makes_nodes(one.type.substr(one.type.rfind(':') + 1)))
    owners.try_emplace(object_name(one), one.urn);
}

void translate_kubernetes(StackTranslator& translator) {
  check_provider(translator);
  const Visible seen = without_hidden(completed_object(translator));
  if (!seen.node) {
    translator.leave_out("", "its inputs are secret and not checked");
    return;
  }
  const std::string kind = tree::text_at(seen.node, {"kind"});
  if (kind.ends_with("Patch")) {
    if (makes_nodes(kind.substr(0, kind.size() - 5))) {
      translator.leave_out("", "a patch is not applied");
      return;
    }
    translator.note("", "a patch is not applied");
    return;
  }
  if (!translator.is_read(seen.node)) {  // The reader says so, if it could matter.
    translator.add(tree::object(tree::text_at(seen.node, {"apiVersion"}), kind,
                                object_name(translator.resource), nullptr));
    return;
  }
  if (makes_nodes(kind) && has_namesake(translator)) {
    translator.leave_out("", "another pool has its name, and all are read as one cluster's");
    return;
  }
  for (const HiddenValue& one : seen.hidden) {
    if (one.is_under(incidental_keys) && !one.is_under(maps_of_users_keys)) continue;
    const std::string cause = cat(one.path, " is ", one.what(), " and not checked");
    if (makes_nodes(kind)) {
      translator.leave_out(one.path, cause, "give a plain value");
      return;
    }
    translator.note(one.path, cat(cause, ", so the object is left out; give a plain value"));
    return;
  }
  for (const HiddenValue& one : seen.hidden) {
    translator.note(one.path, cat("this is ", one.what(), ", so it is not checked"));
    if (makes_nodes(kind)) translator.doubt(one.path);
  }
  check_image_alias(translator, seen.node);
  // It repeats the object, with its secrets in the clear.
  translator.add(tree::with(
      seen.node, {"metadata", "annotations", "kubectl.kubernetes.io/last-applied-configuration"}, nullptr));
}

void translate_helm_release(StackTranslator& translator) {
  check_provider(translator);
  translator.note("",
                  "a Helm release does not list its objects, so its pods and any pools are left out; "
                  "add the output of `helm template`");
  if (cat('/', tree::text_at(translator.resource.inputs, {"chart"})).ends_with("/karpenter"))
    check_karpenter_chart(translator, translator.resource.inputs);
}

}  // namespace poolwright
