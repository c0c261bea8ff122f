// Which types of resource are read, and which make nodes or pods that are not.
#include "pulumi/stacks.hpp"

#include <algorithm>
#include <array>

#include "catalog/home.hpp"
#include "pulumi/translator.hpp"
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
  if (has_children(translator)) return;
  if (without_hidden(translator.resource.inputs).hidden.empty()) {
    translator.note("", "its objects are not listed, so they are left out");
  } else {
    translator.leave_out("", "its objects are secret or unknown until the update, and may be pools");
  }
}

/// pulumi-eks keeps a cluster's default nodes in one.
void cloud_formation_stack(StackTranslator& translator) {
  if (matches_glob("*eks:index:*", tree::text_at(translator.resource.state, {"parent"})))
    unread_nodes(translator);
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
    {"kubernetes:karpenter.sh/*List", unread_nodes},
    {"kubernetes:karpenter.sh/*:NodeClaim", unread_nodes},
    {"kubernetes:cloud.google.com/*:ComputeClassList", unread_nodes},
    {"kubernetes:container.cnrm.cloud.google.com/*", unread_nodes},
    {"kubernetes:cluster.x-k8s.io/*:Machine*", unread_nodes},
    {"kubernetes:*/*:*", translate_kubernetes},
    {gke_cluster_type, translate_gke_cluster},
    {gke_pool_type, translate_gke_pool},
    {"aws:eks/cluster:Cluster", translate_eks_cluster},
    {eks_group_type, translate_eks_group},
    {aks_cluster_type, translate_aks_cluster},
    {"azure-native:containerservice:AgentPool", translate_aks_pool},
    {"eks:index:NodeGroup", unread_nodes},  // Its nodes are in a CloudFormation template.
    {"eks:index:NodeGroupV2", eks_component},
    {"eks:index:ManagedNodeGroup", eks_component},
    {"eks:index:Cluster", eks_component},
    {"aws:cloudformation/stack:Stack", cloud_formation_stack},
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

GkeClusters gke_clusters_of(std::span<const StackResource> all, const Translation& made) {
  const auto is_own_cluster = [&](const StackResource& one) {
    // Mocks record neither providers nor links.
    if (one.type != gke_pool_type || !tree::get(one.state, {"provider"})) return one.type == gke_cluster_type;
    return linked_resource(all, one, gke_cluster_type, tree::get(one.inputs, {"cluster"})) == nullptr;
  };
  return {static_cast<int>(std::ranges::count_if(all, is_own_cluster)),
          std::ranges::any_of(made.manifests, [](const StackManifest& one) {
            return tree::text_at(one.node, {"kind"}) == "AutoProvisioning";
          })};
}

/// Empty for a zone, which a pool keeps.
std::string region_of_resource(const StackResource& one) {
  const bool of_aws = one.type.starts_with("aws:eks/") || one.type == "pulumi:providers:aws";
  if (!of_aws && !one.type.starts_with("gcp:container/") && one.type != aks_cluster_type) return "";
  const NodePtr given = tree::get(one.inputs, {of_aws ? "region" : "location"});
  if (!given || is_hidden(given)) return "";
  std::string region = lowercase(given->text);
  std::erase(region, ' ');
  return of_aws || region_of_zone(region).empty() ? region : "";
}

}  // namespace

Translation translate_stack(const NodePtr& document, const std::string& file, StackSide side,
                            PoolOwners& owners, IsRead is_read) {
  const StackListing listing = list_resources(document, file, side);
  Translation result;
  if (!listing.partial.empty()) {
    result.not_modelled.push_back({{file}, "", "", listing.partial});
    result.gaps.push_back(listing.partial);
    result.doubt = "the preview does not list every resource";
  }
  for (const StackResource& resource : listing.resources) reserve_pool_name(resource, owners);
  for (const StackResource& resource : listing.resources) {
    if (const std::string region = region_of_resource(resource); !region.empty())
      result.regions.try_emplace(region, resource.place);
    const auto* const reader = std::ranges::find_if(resource_readers, [&](const ResourceReader& one) {
      return matches_glob(one.pattern, resource.type);
    });
    if (reader == resource_readers.end()) continue;
    StackTranslator translator(resource, listing.resources, owners, is_read, result);
    reader->translate(translator);
  }
  result.clusters = gke_clusters_of(listing.resources, result);
  return result;
}

std::optional<std::vector<NodePtr>> with_stacks_translated(const std::vector<NodePtr>& documents,
                                                           const std::string& file, IsRead is_read) {
  PoolOwners owners;
  std::vector<NodePtr> all;
  bool found = false;
  for (const NodePtr& document : documents) {
    if (stack_document_kind(document) != StackDocument::none) {
      found = true;
      for (const StackManifest& one :
           translate_stack(document, file, StackSide::after, owners, is_read).manifests) {
        if (is_read(one.node)) all.push_back(tree::fresh_copy(one.node));
      }
      continue;
    }
    // The reader also finds a stack in an array, or among the items of a List.
    const NodePtr items = document->kind == Node::Kind::list ? document : tree::get(document, {"items"});
    const auto inner = with_stacks_translated(tree::items(items), file, is_read);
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
