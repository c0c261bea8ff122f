// azure-native's AgentPool, and the profiles of its ManagedCluster.
#include <algorithm>
#include <array>

#include "catalog/accelerators.hpp"
#include "pulumi/translator.hpp"
#include "support/strings.hpp"

namespace poolwright {
namespace {

/// AKS says `MIG1g`, and the rest of the profile's name depends on the size's GPU. Null if it is not known.
NodePtr aks_mig_profile(const std::string& size, const std::string& written) {
  constexpr auto models = std::to_array<std::pair<std::string_view, std::string_view>>({
      {"*nd96asr*", "A100-40GB"},
      {"*a100*", "A100-80GB"},
      {"*_nc*h100*", "H100-94GB"},
      {"*h100*", "H100-80GB"},
      {"*h200*", "H200"},
  });
  for (const auto& [pattern, model] : models) {
    if (!matches_glob(pattern, lowercase(size))) continue;
    for (const MigProfile& profile : find_accelerator(model)->mig) {
      if (cat("MIG", profile.name).starts_with(cat(written, '.')))
        return tree::map({{"mig", tree::text(profile.name)}});
    }
  }
  return nullptr;
}

/// Nodes' labels have `eastus-1` for zone `1`.
NodePtr aks_zones(const Field& numbers, const StackResource* cluster) {
  const NodePtr location = cluster == nullptr ? nullptr : tree::get(cluster->inputs, {"location"});
  if (!location || is_hidden(location) || !numbers.has_content()) return nullptr;
  std::string region = lowercase(location->text);
  std::erase(region, ' ');
  std::vector<std::string> zones;
  for (const Field& number : numbers.items()) zones.push_back(cat(region, '-', number.text()));
  return tree::texts(zones);
}

void check_aks_name(StackTranslator& translator, const std::string& name) {
  const bool plain = name.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789") == std::string::npos;
  if (name.empty() || (plain && !is_digit(name[0]) && name.size() <= 12)) return;
  translator.refused(cat("AKS takes no pool called ", quote(name)),
                     "use at most 12 lower-case letters and digits, with a letter first");
}

void add_aks_pool(StackTranslator& translator, const NodePtr& inputs, std::string_view path,
                  std::string_view name_key, const StackResource* cluster) {
  const bool scales = tree::text_at(inputs, {"enableAutoScaling"}) == "true";
  const std::optional<Field> seen = translator.visible(
      inputs, path, cat("vmSize enableAutoScaling scaleSetPriority ", scales ? "minCount maxCount" : "count"),
      "nodeLabels nodeTaints osDiskSizeGB maxPods availabilityZones gpuInstanceProfile");
  if (!seen) return;
  const Field& pool = *seen;
  check_aks_name(translator, pool[name_key].text());
  if (pool["osType"].text() == "Windows") {
    translator.leave_out(path, "Windows is not modelled");
    return;
  }
  if (!pool["vmSize"].has_content()) {
    translator.leave_out(path, "AKS chooses its size", "give vmSize");
    return;
  }
  for (const Field& taint : pool["nodeTaints"].items())
    translator.check_taint_effect(taint.text().substr(taint.text().rfind(':') + 1), false);
  const NodePtr sharing = aks_mig_profile(pool["vmSize"].text(), pool["gpuInstanceProfile"].text());
  if (!sharing && pool["gpuInstanceProfile"].has_content())
    translator.note("gpuInstanceProfile",
                    "this profile is not known for this size, so GPUs are planned whole");
  const std::int64_t count = pool["count"].integer(1);
  translator.add_pool(
      "NodeGroup", text_or(pool[name_key], translator.resource.name),
      tree::map({{"instanceType", pool["vmSize"].node()},
                 {"minNodes", tree::number(scales ? pool["minCount"].integer(0) : count)},
                 {"maxNodes", tree::number(scales ? pool["maxCount"].required().integer(0) : count)},
                 {"spot", tree::flag(pool["scaleSetPriority"].text() == "Spot")},
                 {"zones", aks_zones(pool["availabilityZones"], cluster)},
                 {"labels", content_of(pool["nodeLabels"])},
                 {"taints", content_of(pool["nodeTaints"])},
                 {"gpuSharing", sharing},
                 {"diskSize", gibibytes_node(pool["osDiskSizeGB"].integer(0))},
                 {"maxPods", pool["maxPods"].integer(0) > 0 ? pool["maxPods"].node() : nullptr}}));
}

}  // namespace

void translate_aks_pool(StackTranslator& translator) {
  const NodePtr& inputs = translator.resource.inputs;
  add_aks_pool(translator, inputs, "", "agentPoolName",
               translator.linked(aks_cluster_type, tree::get(inputs, {"resourceName"})));
}

void translate_aks_cluster(StackTranslator& translator) {
  const NodePtr& inputs = translator.resource.inputs;
  const NodePtr list = tree::get(inputs, {"agentPoolProfiles"});
  // The whole list, if that is hidden, so that it is reported.
  const std::vector<NodePtr> profiles = is_hidden(list) ? std::vector{list} : tree::items(list);
  for (std::size_t k = 0; k < profiles.size(); ++k)
    add_aks_pool(translator, profiles[k], cat("agentPoolProfiles[", k, ']'), "name", &translator.resource);
  const std::optional<Field> cluster = translator.visible(inputs, "", "nodeProvisioningProfile", "");
  if (!cluster) return;
  const Field automatic = (*cluster)["nodeProvisioningProfile"];
  if (automatic["mode"].text() == "Auto" && automatic["defaultNodePools"].text() != "None")
    translator.leave_out("nodeProvisioningProfile", "auto-provisioning's default pools are not modelled");
}

}  // namespace poolwright
