// pulumi-aws's managed node groups, with their launch templates and the tags of their Auto Scaling groups.
#include <algorithm>

#include "model/names.hpp"
#include "pulumi/translator.hpp"
#include "support/strings.hpp"

namespace poolwright {
namespace {

struct EksTemplate {
  bool found = false;
  std::string instance_type{};
  std::int64_t disk_gib = 0;
};

/// Only a template's latest version is in a stack.
bool is_older_version(const NodePtr& version, const StackResource& launch) {
  if (!version || is_hidden(version) || version->text == "$Latest" || !launch.outputs) return false;
  const NodePtr made = without_hidden(launch.outputs).node;
  const std::string latest = tree::text_at(made, {"latestVersion"});
  const std::string used =
      version->text == "$Default" ? tree::text_at(made, {"defaultVersion"}) : version->text;
  const std::string had = tree::text_at(made, {"instanceType"});
  return (!latest.empty() && used != latest) ||
         (!had.empty() && had != tree::text_at(launch.inputs, {"instanceType"}));
}

EksTemplate eks_launch_template(StackTranslator& translator) {
  const NodePtr block = tree::get(translator.resource.inputs, {"launchTemplate"});
  if (!block) return {.found = true};
  const NodePtr reference =
      is_hidden(block) ? block : tree::get(block, {tree::get(block, {"id"}) ? "id" : "name"});
  const StackResource* other = translator.linked("aws:ec2/launchTemplate:LaunchTemplate", reference);
  if (other == nullptr || is_older_version(tree::get(block, {"version"}), *other)) {
    translator.note("launchTemplate",
                    "this, or its version, is not in the stack, so the default disk and kubelet are used");
    translator.doubt("launchTemplate");
    return {};
  }
  const std::optional<Field> seen = translator.visible(other->inputs, "launchTemplate", "",
                                                       "instanceType blockDeviceMappings.ebs.volumeSize");
  if (!seen) return {};
  if (tree::get(other->inputs, {"userData"}))
    translator.note("launchTemplate.userData", "this is not read: settings made there change no node's size");
  EksTemplate launch{!is_hidden(tree::get(other->inputs, {"instanceType"})), (*seen)["instanceType"].text()};
  // Bottlerocket keeps pods' storage on its second and larger volume.
  for (const Field& device : (*seen)["blockDeviceMappings"].items())
    launch.disk_gib = std::max(launch.disk_gib, device["ebs"]["volumeSize"].integer(0));
  return launch;
}

/// A group's own tags are not on its Auto Scaling group, and from EKS the autoscaler takes only resources.
NodePtr eks_template_tags(StackTranslator& translator, const Field& own) {
  NodePtr tags;
  for (const auto& [key, value] : own.entries()) {
    if (key.starts_with(cat(template_tag_prefix, "resources/"))) tags = tree::with(tags, {key}, value.node());
  }
  for (const StackResource& one : translator.all) {
    if (one.type != "aws:autoscaling/tag:Tag") continue;
    const std::string key = tree::text_at(one.inputs, {"tag", "key"});
    const NodePtr group = tree::get(one.inputs, {"autoscalingGroupName"});
    if (!key.starts_with(template_tag_prefix) ||
        linked_resource(translator.all, one, eks_group_type, group) != &translator.resource)
      continue;
    const Visible value = without_hidden(tree::get(one.inputs, {"tag", "value"}));
    if (!value.hidden.empty())
      translator.note(
          "tags", cat("the tag ", quote(one.name), " is ", value.hidden[0].what(), ", so it is not checked"));
    tags = tree::with(tags, {key}, value.node);
  }
  return tags;
}

}  // namespace

void translate_eks_cluster(StackTranslator& translator) {
  const std::optional<Field> cluster =
      translator.visible(translator.resource.inputs, "", "computeConfig.enabled", "");
  if (cluster && (*cluster)["computeConfig"]["enabled"].boolean() &&
      (*cluster)["computeConfig"]["nodePools"].has_content())
    translator.leave_out("computeConfig", "Auto Mode's built-in pools are not modelled");
}

void translate_eks_group(StackTranslator& translator) {
  const std::optional<Field> seen =
      translator.visible(translator.resource.inputs, "",
                         "instanceTypes capacityType scalingConfig.minSize scalingConfig.maxSize",
                         "labels taints diskSize amiType");
  if (!seen) return;
  const Field& group = *seen;
  const std::string image = group["amiType"].text();
  if (image.starts_with("WINDOWS")) {
    translator.leave_out("amiType", "Windows is not modelled");
    return;
  }
  if (group["capacityType"].text() == "CAPACITY_BLOCK") {
    translator.leave_out("capacityType", "Capacity Blocks have no known price");
    return;
  }
  if (image.starts_with("BOTTLEROCKET"))
    translator.note("amiType", "Bottlerocket is not modelled here: nodes are sized as AL2023's");
  const EksTemplate launch = eks_launch_template(translator);
  NodePtr types = content_of(group["instanceTypes"]);
  if (!types && !launch.found) {
    translator.leave_out("launchTemplate", "its instance type is not known", "give instanceTypes");
    return;
  }
  if (!types)
    types = tree::list({tree::text(launch.instance_type.empty() ? "t3.medium" : launch.instance_type)});
  const Field scaling = group["scalingConfig"].required();
  translator.add_pool(
      "NodeGroup", text_or(group["nodeGroupName"], translator.resource.name),
      tree::map({{"instanceTypes", types},
                 {"minNodes", content_of(scaling["minSize"])},
                 {"maxNodes", scaling["maxSize"].required().node()},
                 {"spot", tree::flag(group["capacityType"].text() == "SPOT")},
                 {"labels", content_of(group["labels"])},
                 {"taints", taints_node(translator, group["taints"])},
                 {"tags", eks_template_tags(translator, group["tags"])},
                 {"diskSize",
                  gibibytes_node(launch.disk_gib > 0 ? launch.disk_gib : group["diskSize"].integer(20))},
                 {"autoRepair", tree::flag(group["nodeRepairConfig"]["enabled"].boolean())},
                 {"autoUpgrade", tree::flag(false)}}));
}

}  // namespace poolwright
