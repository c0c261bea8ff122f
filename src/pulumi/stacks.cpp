// Which types of resource are read, and which make nodes or pods that are not.
#include "pulumi/stacks.hpp"

#include <algorithm>
#include <array>

#include "pulumi/translator.hpp"
#include "read/manifests.hpp"
#include "support/strings.hpp"

namespace poolwright {
namespace {

bool has_children(const StackTranslator& translator) {
  return std::ranges::any_of(translator.all, [&](const StackResource& one) {
    return tree::text_at(one.state, {"parent"}) == translator.resource.urn;
  });
}

void unread_nodes(StackTranslator& translator) {
  translator.leave_out("", "this type is not read", "to plan with them, give them as a NodeGroup");
}

void unread_machines(StackTranslator& translator) {
  translator.note("", "machines outside a cluster are not read, and are in no cost");
}

void eks_component(StackTranslator& translator) {
  if (!has_children(translator)) {
    unread_nodes(translator);
    return;
  }
  translator.note("", "this component is not read itself; only the resources that it makes are");
}

void object_bundle(StackTranslator& translator) {
  if (!has_children(translator)) translator.note("", "its objects are not listed, so they are left out");
}

struct ResourceReader {
  std::string_view pattern;
  void (*translate)(StackTranslator&);
};

/// The first that matches a type reads it.
constexpr auto resource_readers = std::to_array<ResourceReader>({
    {"kubernetes:helm.sh/*:Release", translate_helm_release},
    {"kubernetes:helm.sh/*", object_bundle},
    {"kubernetes:yaml*", object_bundle},
    {"kubernetes:kustomize:*", object_bundle},
    {"kubernetes:kustomize/*", object_bundle},
    {"kubernetes:*/*:*", translate_kubernetes},
    {gke_cluster_type, translate_gke_cluster},
    {"gcp:container/nodePool:NodePool", translate_gke_pool},
    {"aws:eks/cluster:Cluster", translate_eks_cluster},
    {eks_group_type, translate_eks_group},
    {aks_cluster_type, translate_aks_cluster},
    {"azure-native:containerservice:AgentPool", translate_aks_pool},
    {"eks:index:NodeGroup", unread_nodes},  // Its nodes are in a CloudFormation template.
    {"eks:index:NodeGroupV2", eks_component},
    {"eks:index:ManagedNodeGroup", eks_component},
    {"eks:index:Cluster", eks_component},
    {"aws:autoscaling/group:Group", unread_nodes},
    {"aws:eks/fargateProfile:FargateProfile", unread_nodes},
    {"aws-native:eks:Nodegroup", unread_nodes},
    {"google-native:container/*", unread_nodes},
    {"azure:containerservice/*:KubernetesCluster", unread_nodes},
    {"azure:containerservice/*:KubernetesClusterNodePool", unread_nodes},
    {"aws:ec2/*:Instance", unread_machines},
    {"aws:ec2/*:*Fleet*", unread_machines},
    {"aws:ec2/*:SpotInstanceRequest", unread_machines},
    {"gcp:compute/*:Instance", unread_machines},
    {"gcp:compute/*:*InstanceGroupManager", unread_machines},
    {"gcp:tpu/*", unread_machines},
    {"azure-native:compute:VirtualMachine", unread_machines},
    {"azure-native:compute:VirtualMachineScaleSet", unread_machines},
});

/// One model has one cluster, where a limit on auto-provisioning caps every pool.
void note_several_clusters(std::span<const StackResource> all, Translation& into) {
  const auto provisions = [](const StackManifest& one) {
    return tree::text_at(one.node, {"kind"}) == "AutoProvisioning";
  };
  if (std::ranges::count(all, gke_cluster_type, &StackResource::type) > 1 &&
      std::ranges::any_of(into.manifests, provisions)) {
    into.gaps.emplace_back(
        "the stack has several clusters, and auto-provisioning's limits are read as one's");
  }
}

}  // namespace

Translation translate_stack(const NodePtr& document, const std::string& file, StackSide side,
                            PoolOwners& owners) {
  const StackListing listing = list_resources(document, file, side);
  Translation result;
  if (!listing.partial.empty()) {
    result.not_modelled.push_back({{file}, "", "", listing.partial});
    result.gaps.push_back(listing.partial);
    result.doubt = "the preview does not list every resource";
  }
  for (const StackResource& resource : listing.resources) {
    const auto* const reader = std::ranges::find_if(resource_readers, [&](const ResourceReader& one) {
      return matches_glob(one.pattern, resource.type);
    });
    if (reader == resource_readers.end()) continue;
    StackTranslator translator(resource, listing.resources, owners, result);
    reader->translate(translator);
  }
  note_several_clusters(listing.resources, result);
  return result;
}

std::optional<std::vector<NodePtr>> with_stacks_translated(const std::vector<NodePtr>& documents,
                                                           const std::string& file) {
  PoolOwners owners;
  std::vector<NodePtr> all;
  bool found = false;
  for (const NodePtr& document : documents) {
    if (stack_document_kind(document) != StackDocument::none) {
      found = true;
      for (const StackManifest& one : translate_stack(document, file, StackSide::after, owners).manifests) {
        if (is_read_object(one.node)) all.push_back(tree::fresh_copy(one.node));
      }
      continue;
    }
    // The reader also finds a stack in an array, or among the items of a List.
    const NodePtr items = document->kind == Node::Kind::list ? document : tree::get(document, {"items"});
    const auto inner = with_stacks_translated(tree::items(items), file);
    found = found || inner;
    std::ranges::copy(inner.value_or(std::vector{document}), std::back_inserter(all));
  }
  return found ? std::optional(all) : std::nullopt;
}

std::string with_resource_name(const std::string& object, const NodePtr& manifest) {
  const std::string name = tree::text_at(manifest, {"metadata", "annotations", resource_annotation});
  const bool same = name.empty() || name == tree::text_at(manifest, {"metadata", "name"});
  return same ? object : cat(object, " (resource ", quote(name), ')');
}

}  // namespace poolwright
