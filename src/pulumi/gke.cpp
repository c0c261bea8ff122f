// pulumi-gcp's Cluster and NodePool.
#include <algorithm>

#include "catalog/accelerators.hpp"
#include "catalog/home.hpp"
#include "pulumi/translator.hpp"
#include "support/strings.hpp"

namespace poolwright {
namespace {

constexpr std::string_view gke_pool_needs =
    "autoscaling.minNodeCount autoscaling.maxNodeCount autoscaling.totalMinNodeCount "
    "autoscaling.totalMaxNodeCount nodeCount initialNodeCount placementPolicy.tpuTopology "
    "nodeConfig.machineType nodeConfig.spot nodeConfig.preemptible nodeConfig.flexStart "
    "nodeConfig.guestAccelerators.type nodeConfig.guestAccelerators.count";
constexpr std::string_view gke_pool_uses =
    "nodeLocations maxPodsPerNode management upgradeSettings nodeConfig.labels nodeConfig.taints "
    "nodeConfig.diskSizeGb nodeConfig.guestAccelerators nodeConfig.reservationAffinity";

struct GkeZones {
  std::int64_t count = 0;  ///< 0 if it is not known.
  std::vector<std::string> names{};
  bool assumed = false;
};

/// A list of zones has a known length even if some of them are hidden.
GkeZones listed_zones(const NodePtr& list) {
  GkeZones zones{.count = std::ssize(tree::items(list))};
  if (!without_hidden(list).hidden.empty()) return zones;
  for (const NodePtr& zone : tree::items(list)) zones.names.push_back(zone->text);
  return zones;
}

bool names_zones(const NodePtr& list) { return is_hidden(list) || !tree::items(list).empty(); }

/// Where a cluster at this location puts nodes, if it has these `nodeLocations`.
GkeZones zones_at(const NodePtr& location, const NodePtr& more) {
  if (!location || is_hidden(location) || is_hidden(more)) return {};
  GkeZones zones = listed_zones(more);
  if (region_of_zone(location->text).empty()) return zones.count > 0 ? zones : GkeZones{.count = 3};
  if (std::ranges::count(zones.names, location->text) > 0) return zones;
  if (std::ssize(zones.names) == zones.count++) zones.names.push_back(location->text);
  return zones;
}

GkeZones zones_of_cluster(const StackResource& cluster) {
  const auto setting = [&](std::string_view key) {
    const NodePtr given = tree::get(cluster.inputs, {key});
    return given ? given : tree::get(cluster.outputs, {key});
  };
  return zones_at(setting("location"), setting("nodeLocations"));
}

/// A change to a cluster's zones moves all its pools.
bool changes_zones(const StackResource& cluster) {
  const NodePtr given = tree::get(cluster.inputs, {"nodeLocations"});
  if (!cluster.outputs || !names_zones(given)) return false;
  const std::vector<std::string> had = listed_zones(tree::get(cluster.outputs, {"nodeLocations"})).names;
  return is_hidden(given) || !std::ranges::is_permutation(listed_zones(given).names, had);
}

GkeZones zones_of_pool(const StackTranslator& translator) {
  const StackResource& pool = translator.resource;
  if (const NodePtr own = tree::get(pool.inputs, {"nodeLocations"}); names_zones(own))
    return listed_zones(own);
  const StackResource* const cluster =
      translator.linked(gke_cluster_type, tree::get(pool.inputs, {"cluster"}));
  GkeZones made = listed_zones(tree::get(pool.outputs, {"nodeLocations"}));
  if (cluster != nullptr && (made.count == 0 || changes_zones(*cluster))) return zones_of_cluster(*cluster);
  if (made.count > 0) return made;
  GkeZones zones = zones_at(tree::get(pool.inputs, {"location"}), nullptr);
  zones.assumed = true;
  return zones;
}

struct GkeBounds {
  std::int64_t least;
  std::int64_t most;
};

std::optional<GkeBounds> gke_bounds(StackTranslator& translator, const Field& pool, const GkeZones& zones) {
  const Field scaling = pool["autoscaling"];
  const GkeBounds total{scaling["totalMinNodeCount"].integer(0), scaling["totalMaxNodeCount"].integer(0)};
  GkeBounds each{scaling["minNodeCount"].integer(0), scaling["maxNodeCount"].integer(0)};
  const bool scales = total.most + each.most > 0;
  if (total.least + total.most > 0 && each.least + each.most > 0) {
    translator.refused("its autoscaling has bounds both for each zone and in total",
                       "keep only totalMinNodeCount and totalMaxNodeCount");
  }
  const auto ignored = tree::items(tree::get(translator.resource.state, {"ignoreChanges"}));
  if (scales && pool["nodeCount"] &&
      std::ranges::none_of(ignored, [](const NodePtr& one) { return one->text.ends_with("nodeCount"); })) {
    translator.mistake("fixed-node-count", Severity::warning,
                       "it has both nodeCount and autoscaling, so an update can undo the autoscaler's work",
                       "remove nodeCount");
  }
  if (total.most > 0) return total;
  if (!scales) {
    const NodePtr resized = without_hidden(tree::get(translator.resource.outputs, {"nodeCount"})).node;
    const std::optional<std::int64_t> now = resized ? parse_integer(resized->text) : std::nullopt;
    each.least = each.most = pool["nodeCount"].integer(now.value_or(pool["initialNodeCount"].integer(0)));
  }
  if (zones.count == 0) {
    translator.leave_out("nodeLocations", "its counts are for each zone, and its zones are not known",
                         "give nodeLocations, or total counts");
    return std::nullopt;
  }
  if (zones.assumed) {
    translator.note("nodeLocations", cat("its cluster is not in the stack, so it is taken to have ",
                                         counted(zones.count, "zone"), "; give nodeLocations"));
  }
  return GkeBounds{each.least * zones.count, each.most * zones.count};
}

/// Absent if it has none.
Field gke_accelerator(StackTranslator& translator, const Field& config) {
  const Field list = config["guestAccelerators"];
  const bool wrong_list = list.is(Node::Kind::map);
  const std::vector<Field> entries = wrong_list ? std::vector{list} : list.items();
  const bool wrong_key = !entries.empty() && !entries[0]["type"];
  if (config["accelerators"] || wrong_list || wrong_key) {
    translator.refused("its GPUs are not given in the form that the provider takes",
                       "give guestAccelerators a list of {type, count}");
  }
  const bool none = entries.empty() || wrong_key || entries[0]["count"].integer(1) == 0;
  return none ? config[""] : entries[0];
}

NodePtr gke_sharing_block(const Field& gpu) {
  const Field sharing = gpu["gpuSharingConfig"];
  const std::int64_t clients = sharing["maxSharedClientsPerGpu"].integer(0);
  const NodePtr block = tree::map({{sharing["gpuSharingStrategy"].text() == "MPS" ? "mps" : "timeSlicing",
                                    clients > 1 ? tree::number(clients) : nullptr},
                                   {"mig", content_of(gpu["gpuPartitionSize"])}});
  return block->children.empty() ? nullptr : block;
}

NodePtr gke_reservation(const Field& affinity) {
  const std::vector<Field> names = affinity["values"].items();
  if (affinity["consumeReservationType"].text() != "SPECIFIC_RESERVATION" || names.empty()) return nullptr;
  const std::string name = names[0].text();  // A shared one is `projects/OWNER/reservations/NAME`.
  return tree::text(name.substr(name.rfind('/') + 1));
}

std::string why_gke_pool_is_unread(const Field& config, const Field& gpu) {
  if (config["flexStart"].boolean()) return "flex-start has no known price";
  if (lowercase(config["imageType"].text()).starts_with("windows")) return "Windows is not modelled";
  if (gpu && accelerators_named(gpu["type"].text()).empty())
    return cat(quote(gpu["type"].text()), " is not a known accelerator");
  return "";
}

void add_gke_pool(StackTranslator& translator, const NodePtr& inputs, std::string_view path,
                  const std::string& default_name, const GkeZones& zones) {
  const std::optional<Field> seen = translator.visible(inputs, path, gke_pool_needs, gke_pool_uses);
  if (!seen) return;
  const Field& pool = *seen;
  const Field config = pool["nodeConfig"];
  const Field gpu = gke_accelerator(translator, config);
  if (const std::string why = why_gke_pool_is_unread(config, gpu); !why.empty()) {
    translator.leave_out(path, why);
    return;
  }
  const std::optional<GkeBounds> bounds = gke_bounds(translator, pool, zones);
  if (!bounds) return;
  if (pool["queuedProvisioning"]["enabled"].boolean())
    translator.note("queuedProvisioning", "this is not modelled: nodes are taken to come for any pod");
  const bool spot = config["spot"].boolean() || config["preemptible"].boolean();
  const Field upgrade = pool["upgradeSettings"];
  const bool surges = upgrade["maxSurge"].integer(0) + upgrade["maxUnavailable"].integer(0) > 0;
  const bool on_ssd = config["ephemeralStorageLocalSsdConfig"]["localSsdCount"].integer(0) > 0;
  translator.add_pool(
      "NodeGroup", text_or(pool["name"], default_name),
      tree::map({
          {"instanceType", tree::text(text_or(config["machineType"], "e2-medium"))},
          {"minNodes", tree::number(bounds->least)},
          {"maxNodes", tree::number(bounds->most)},
          {"spot", tree::flag(spot)},
          {"zones", zones.names.empty() ? nullptr : tree::texts(zones.names)},
          {"accelerator", gpu ? tree::text(cat(gpu["type"].text(), ':', gpu["count"].integer(1))) : nullptr},
          {"gpuSharing", gke_sharing_block(gpu)},
          {"tpuTopology", content_of(pool["placementPolicy"]["tpuTopology"])},
          {"reservation", spot ? nullptr : gke_reservation(config["reservationAffinity"])},
          {"labels", content_of(config["labels"])},
          {"taints", taints_node(translator, config["taints"])},
          {"diskSize", gibibytes_node(config["diskSizeGb"].integer(0))},
          {"localSsd", on_ssd ? tree::flag(true) : nullptr},
          {"imageStreaming", content_of(config["gcfsConfig"]["enabled"])},
          {"maxPods", pool["maxPodsPerNode"].integer(0) > 0 ? pool["maxPodsPerNode"].node() : nullptr},
          {"autoRepair", content_of(pool["management"]["autoRepair"])},
          {"autoUpgrade", content_of(pool["management"]["autoUpgrade"])},
          {"maxSurge", surges ? tree::number(upgrade["maxSurge"].integer(0)) : nullptr},
          {"maxUnavailable", surges ? content_of(upgrade["maxUnavailable"]) : nullptr},
      }));
}

void add_gke_auto_provisioning(StackTranslator& translator, const GkeZones& zones) {
  const NodePtr block = tree::get(translator.resource.inputs, {"clusterAutoscaling"});
  const std::optional<Field> seen = translator.visible(
      block, "clusterAutoscaling", "enabled resourceLimits",
      "autoProvisioningLocations autoProvisioningDefaults.diskSize autoProvisioningDefaults.management");
  if (!seen || !(*seen)["enabled"].boolean()) return;
  NodePtr limits = tree::map({});
  for (const Field& limit : (*seen)["resourceLimits"].items()) {
    const std::string name = limit["resourceType"].required().text();
    const std::int64_t most = limit["maximum"].integer(0);
    if (name != "cpu" && name != "memory" && accelerators_named(name).empty()) {
      translator.leave_out("clusterAutoscaling", cat(quote(name), " is not a known accelerator"));
      return;
    }
    if (most > 0)
      limits = tree::with(limits, {name}, name == "memory" ? gibibytes_node(most) : tree::number(most));
    if (limit["minimum"].integer(0) > 0)
      translator.note("clusterAutoscaling",
                      cat("the minimum of ", name, " is not modelled, or in the floor"));
  }
  if (!tree::get(limits, {"cpu"}) || !tree::get(limits, {"memory"})) {
    translator.refused("auto-provisioning has no maximum for both cpu and memory",
                       "add them to clusterAutoscaling.resourceLimits");
    translator.leave_out("clusterAutoscaling", "auto-provisioning lacks its limits");
    return;
  }
  const Field defaults = (*seen)["autoProvisioningDefaults"];
  NodePtr places = content_of((*seen)["autoProvisioningLocations"]);
  if (!places && !zones.names.empty()) places = tree::texts(zones.names);
  translator.add_pool("AutoProvisioning", "auto",
                      tree::map({{"limits", limits},
                                 {"zones", places},
                                 {"diskSize", gibibytes_node(defaults["diskSize"].integer(0))},
                                 {"autoRepair", content_of(defaults["management"]["autoRepair"])},
                                 {"autoUpgrade", content_of(defaults["management"]["autoUpgrade"])}}));
}

void check_gke_cluster(StackTranslator& translator, const Field& cluster) {
  if (cluster["minMasterVersion"].text() == "latest" || cluster["nodeVersion"].text() == "latest") {
    translator.mistake("unpinned-version", Severity::warning,
                       "its version is \"latest\", which shows as a change in previews",
                       "remove the version, and set releaseChannel");
  }
  const NodePtr addons = tree::get(translator.resource.inputs, {"addonsConfig"});
  const bool lacks_addon = tree::text_at(addons, {"networkPolicyConfig", "disabled"}) != "false" &&
                           without_hidden(addons).hidden.empty();
  if (cluster["networkPolicy"]["enabled"].boolean() && lacks_addon) {
    translator.mistake("cloud-refuses", Severity::warning,
                       "networkPolicy is enabled, and the add-on that it needs is not",
                       "set addonsConfig.networkPolicyConfig.disabled to false");
  }
}

void add_gke_default_pool(StackTranslator& translator, const GkeZones& zones) {
  const NodePtr& inputs = translator.resource.inputs;
  const bool others = std::ranges::any_of(translator.all, [&](const StackResource& one) {
    return one.type == gke_pool_type &&
           linked_resource(translator.all, one, gke_cluster_type, tree::get(one.inputs, {"cluster"})) ==
               &translator.resource;
  });
  if (others) {
    translator.mistake(
        "default-pool-kept", Severity::warning,
        "its default pool stays beside its other pools: it is paid for, and a change to it can "
        "replace the cluster",
        "set removeDefaultNodePool, and add a small NodePool for system pods");
  }
  add_gke_pool(translator,
               tree::map({{"initialNodeCount", tree::get(inputs, {"initialNodeCount"})},
                          {"nodeConfig", tree::get(inputs, {"nodeConfig"})},
                          {"maxPodsPerNode", tree::get(inputs, {"defaultMaxPodsPerNode"})}}),
               "", "default-pool", zones);
}

}  // namespace

void translate_gke_pool(StackTranslator& translator) {
  add_gke_pool(translator, translator.resource.inputs, "", translator.resource.name,
               zones_of_pool(translator));
}

void translate_gke_cluster(StackTranslator& translator) {
  const NodePtr& inputs = translator.resource.inputs;
  const std::optional<Field> cluster =
      translator.visible(inputs, "", "enableAutopilot removeDefaultNodePool", "");
  if (!cluster) return;
  check_gke_cluster(translator, *cluster);
  if ((*cluster)["enableAutopilot"].boolean()) {
    translator.leave_out("enableAutopilot", "Autopilot is not modelled");
    return;
  }
  const GkeZones zones = zones_of_cluster(translator.resource);
  const bool removed = (*cluster)["removeDefaultNodePool"].boolean();
  const NodePtr list = tree::get(inputs, {"nodePools"});
  // The whole list, if that is hidden, so that it is reported.
  const std::vector<NodePtr> pools = is_hidden(list) ? std::vector{list} : tree::items(list);
  for (std::size_t k = 0; k < pools.size(); ++k) {
    if (removed && tree::text_at(pools[k], {"name"}) == "default-pool") continue;
    const NodePtr own = tree::get(pools[k], {"nodeLocations"});
    add_gke_pool(translator, pools[k], cat("nodePools[", k, ']'), cat(translator.resource.name, '-', k + 1),
                 names_zones(own) ? listed_zones(own) : zones);
  }
  if (pools.empty() && !removed) add_gke_default_pool(translator, zones);
  add_gke_auto_provisioning(translator, zones);
}

}  // namespace poolwright
