// The node groups of eksctl's ClusterConfig, with the defaults that eksctl gives them.
#include <algorithm>
#include <array>

#include "catalog/home.hpp"
#include "model/names.hpp"
#include "model/quantity.hpp"
#include "model/validate.hpp"
#include "read/node_class.hpp"
#include "read/objects.hpp"
#include "read/option_tags.hpp"
#include "read/pool_fields.hpp"
#include "support/strings.hpp"
#include "support/units.hpp"

namespace poolwright {
namespace {

constexpr std::string_view subnets_note = "subnets are not modelled: they rule out no zone";

constexpr std::string_view eksctl_group_keys =
    "additionalVolumes ami amiFamily asgSuspendProcesses availabilityZones bottlerocket capacityReservation "
    "desiredCapacity disableASGTagPropagation disableIMDSv1 disablePodIMDS ebsOptimized efaEnabled "
    "enableDetailedMonitoring iam instanceMarketOptions instanceName instancePrefix instanceSelector "
    "instanceType labels maxPodsPerNode maxSize minSize name outpostARN overrideBootstrapCommand placement "
    "preBootstrapCommands privateNetworking propagateASGTags securityGroups ssh subnets tags taints "
    "updateConfig volumeEncrypted volumeIOPS volumeKmsKeyID volumeName volumeSize volumeThroughput "
    "volumeType ";
constexpr std::string_view eksctl_managed_keys =
    "instanceTypes launchTemplate nodeRepairConfig releaseVersion spot";
constexpr std::string_view eksctl_self_managed_keys =
    "asgMetricsCollection classicLoadBalancerNames clusterDNS containerRuntime cpuCredits enclaveEnabled "
    "instancesDistribution kubeletExtraConfig localZones maxInstanceLifetime targetGroupARNs";

/// What the groups of one file share.
struct EksCluster {
  std::string name;
  std::string region;
  std::vector<std::string> zones;
  Labels tags;
};

/// Samples hold words such as `PLACEHOLDER_AZ_1` here, which would leave a group with no zone to use.
std::vector<std::string> read_eks_zones(const Field& field) {
  std::vector<std::string> zones;
  for (const Field& item : field.items()) {
    if (region_of_zone(item.text()).empty()) {
      item.not_modelled(cat(quote(item.text()), " is not the name of a zone, so this list rules out none"));
      return {};
    }
    zones.push_back(item.text());
  }
  return zones;
}

void read_eks_sizes(const Field& spec, bool managed, NodeGroup& group) {
  const auto size = [&](const char* key, std::int64_t fallback) {
    return spec[key].integer(fallback, 0, most_group_nodes);
  };
  group.min_nodes = size("minSize", size("desiredCapacity", 2));
  group.max_nodes =
      size("maxSize", std::max<std::int64_t>(size("desiredCapacity", group.min_nodes), managed ? 1 : 0));
  if (group.min_nodes > group.max_nodes) {
    spec[spec["maxSize"] ? "maxSize" : "desiredCapacity"].fail(
        "bad-value",
        cat("this is below minSize, which is ", group.min_nodes, spec["minSize"] ? "" : " by default"),
        "raise it, or set a lower minSize");
  }
}

/// Whether all the nodes of a self-managed group are spot.
bool is_all_spot(const Field& distribution, std::int64_t max_nodes) {
  distribution.note_unknown_keys(
      "capacityRebalance instanceTypes maxPrice onDemandAllocationStrategy onDemandBaseCapacity "
      "onDemandPercentageAboveBaseCapacity spotAllocationStrategy spotInstancePools");
  const std::int64_t base = distribution["onDemandBaseCapacity"].integer(0);
  const std::int64_t percent = distribution["onDemandPercentageAboveBaseCapacity"].integer(100, 0, 100);
  if (base == 0 && percent == 0) {
    note_if_given(distribution["maxPrice"], "a cap on the spot price is not modelled: it rules out no type");
    return true;
  }
  if (percent < 100 && base < max_nodes) {
    distribution.not_modelled("a mix of spot and on demand is not modelled: every node is priced on demand");
  }
  return false;
}

/// `4`, `4GiB` or `512 MiB`, in MiB. The selector takes GB for GiB.
std::int64_t read_selector_memory(const Field& field) {
  const std::string text = lowercase(field.word());
  const std::size_t letters = std::min(text.find_first_of("mgt"), text.size());
  const auto millionths = parse_millionths(text.substr(0, letters));
  const std::string unit = letters < text.size() ? text.substr(letters) : "g";
  const std::string ending = unit.substr(1);
  if (!millionths || !(ending.empty() || ending == "i" || ending == "b" || ending == "ib")) {
    field.fail("bad-value", cat(quote(field.text()), " is not an amount of memory"),
               R"(write one such as "16GiB")");
  }
  const auto steps = static_cast<unsigned>(std::string_view("mgt").find(unit[0]));
  return saturate((Wide{*millionths} << (10 * steps)) / 1'000'000);
}

std::vector<Requirement> read_instance_selector(const Field& selector) {
  constexpr auto architectures = std::to_array<std::pair<std::string_view, std::string_view>>(
      {{"x86_64", "amd64"}, {"amd64", "amd64"}, {"arm64", "arm64"}});
  selector.note_unknown_keys("vCPUs memory gpus neuron_devices cpuArchitecture allow deny");
  const Field arch = selector["cpuArchitecture"];
  std::vector<Requirement> rules = {
      {cat(label::arch), Operator::in, {cat(arch ? arch.choice(architectures) : "amd64")}}};
  const auto exactly = [&](std::string_view name, std::int64_t value) {
    rules.push_back({cat("karpenter.k8s.aws/instance-", name), Operator::in, {cat(value)}});
  };
  const auto devices = [&](const char* key, std::string_view name) {
    if (!selector[key]) return;
    if (const std::int64_t count = selector[key].integer(0); count > 0) {
      exactly(cat(name, "-count"), count);
    } else {
      rules.push_back({cat("karpenter.k8s.aws/instance-", name, "-name"), Operator::does_not_exist});
    }
  };
  if (selector["vCPUs"].integer(0) > 0) exactly("cpu", selector["vCPUs"].integer(0));
  if (selector["memory"]) exactly("memory", read_selector_memory(selector["memory"]));
  devices("gpus", "gpu");
  devices("neuron_devices", "accelerator");
  for (const char* key : {"allow", "deny"}) {
    note_if_given(selector[key], "a pattern of type names is not modelled: it rules out no type");
  }
  return rules;
}

AmiFamily read_eks_image(const Field& field) {
  const std::string family = lowercase(field.word());
  if (family == "bottlerocket") return AmiFamily::bottlerocket;
  if (family == "amazonlinux2") return AmiFamily::al2;
  if (!family.empty() && family != "amazonlinux2023") {
    field.not_modelled(
        "this AMI family is not modelled: nodes are sized, labelled and priced as AL2023 Linux");
  }
  return AmiFamily::al2023;
}

/// On AL2023 the command is a NodeConfig for nodeadm.
void read_bootstrap(const Field& command, NodeClass& node_class) {
  const Field config = embedded_yaml(command);
  if (!config["kind"].is(Node::Kind::string) || config["kind"].text() != "NodeConfig") {
    note_if_given(command, "a script is not read: kubelet settings made there do not change a node's size");
    return;
  }
  const Field kubelet = config["spec"]["kubelet"];
  if (kubelet["config"]) read_kubelet(kubelet["config"].muted(), node_class);
  note_if_given(kubelet["flags"],
                "the kubelet's flags are not read: they change no node's size, labels or taints");
  node_class.instance_store_raid0 = config["spec"]["instance"]["localStorage"]["strategy"].text() == "RAID0";
}

NodeClass read_eks_node_class(const Field& spec) {
  NodeClass node_class{.ami_family = read_eks_image(spec["amiFamily"]), .origin = spec.origin()};
  if (spec["ami"].text().starts_with("ami-") && node_class.ami_family != AmiFamily::bottlerocket)
    node_class.ami_family = AmiFamily::custom;
  node_class.disk_bytes = spec["volumeSize"].integer(80, 1, 65'536) * bytes_per_gib;
  node_class.efa = spec["efaEnabled"].boolean() || spec["launchTemplate"];
  read_kubelet(spec["kubeletExtraConfig"].muted(), node_class);
  read_bootstrap(spec["overrideBootstrapCommand"], node_class);
  if (spec["maxPodsPerNode"].integer(0) > 0) node_class.max_pods = spec["maxPodsPerNode"].integer(0);
  note_if_given(spec["launchTemplate"],
                "a launch template is not read: default kubelet settings and an 80Gi disk are used");
  note_if_given(spec["bottlerocket"]["settings"]["kubernetes"],
                "these settings are not read: they change no node's size, labels or taints");
  const auto sizes_node = [](const Field& line) {
    const std::string text = lowercase(line.text());
    return std::ranges::any_of(std::array{"kubelet", "max-pods", "max_pods", "local-disks", "nodeconfig"},
                               [&](const char* word) { return text.find(word) != std::string::npos; });
  };
  if (std::ranges::any_of(spec["preBootstrapCommands"].items(), sizes_node)) {
    spec["preBootstrapCommands"].not_modelled(
        "a script is not read: settings made there do not change a node's size");
  }
  return node_class;
}

/// The template tags that Cluster Autoscaler will find.
Labels template_tags(const Field& spec, bool managed, const NodeGroup& group, const EksCluster& cluster) {
  Labels tags = cluster.tags;
  for (const auto& [key, value] : spec["tags"].entries()) tags[key] = value.text();
  const bool propagated = spec["propagateASGTags"].boolean();
  // A managed group's tags are not on its Auto Scaling group, and from EKS only resources are taken.
  const std::string seen = cat(template_tag_prefix, managed && !propagated ? "resources/" : "");
  std::erase_if(tags, [&](const auto& tag) { return !tag.first.starts_with(seen); });
  if (propagated) {
    for (const auto& [key, value] : group.labels)
      tags.emplace(cat(template_tag_prefix, "label/", key), value);
    // eksctl leaves out the effect.
    for (const Taint& taint : group.taints)
      tags.emplace(cat(template_tag_prefix, "taint/", taint.key), taint.value);
  }
  return tags;
}

void read_eks_reservation(const Field& field, PoolDraft& draft) {
  field.note_unknown_keys("capacityReservationPreference capacityReservationTarget");
  const Field target = field["capacityReservationTarget"];
  target.note_unknown_keys("capacityReservationID capacityReservationResourceGroupARN");
  for (const auto& [key, name] : target.entries()) draft.reservations.push_back(name);
  if (field["capacityReservationPreference"].text() == "none") {
    draft.pool.requirements.push_back({cat(label::reservation), Operator::does_not_exist});
  }
}

/// Unset, with a note, if its nodes are not known.
std::optional<std::vector<std::string>> read_eks_types(const Field& spec, bool managed) {
  if (lowercase(spec["amiFamily"].text()).starts_with("windows")) {
    spec["amiFamily"].not_modelled("Windows is not modelled, so this group is left out, with its cost");
    return std::nullopt;
  }
  const Field several = managed ? spec["instanceTypes"] : spec["instancesDistribution"]["instanceTypes"];
  std::vector<std::string> types = read_names(several.has_content() ? several : spec["instanceType"]);
  std::erase(types, "mixed");
  if (!types.empty() || spec["instanceSelector"].has_content()) return types;
  if (!spec["launchTemplate"]) return std::vector<std::string>{"m5.large"};
  spec["launchTemplate"].not_modelled(
      "the instance type is in this template, so the group is left out, with its cost; give it as a "
      "NodeGroup");
  return std::nullopt;
}

void read_eks_group(const Field& spec, bool managed, const EksCluster& cluster, PoolObjects& into) {
  spec.required().note_unknown_keys(
      cat(eksctl_group_keys, managed ? eksctl_managed_keys : eksctl_self_managed_keys));
  const auto types = read_eks_types(spec, managed);
  if (!types) return;
  // eksctl makes up a name for a group without one.
  const std::string name =
      spec["name"].has_content() ? spec["name"].text() : cat("ng-line-", spec.place().line);
  NodeGroup group{.name = name, .instance_types = *types, .origin = spec.origin()};
  read_eks_sizes(spec, managed, group);
  group.spot = managed ? spec["spot"].boolean() : is_all_spot(spec["instancesDistribution"], group.max_nodes);
  const Field zones = spec[spec["localZones"] ? "localZones" : "availabilityZones"];
  group.zones = zones.has_content() ? read_eks_zones(zones) : cluster.zones;
  note_if_given(spec["subnets"], subnets_note);
  note_if_given(
      spec["instanceMarketOptions"],
      "Capacity Blocks have no known price: nodes are priced on demand, or as their reservation is");
  note_if_given(spec["outpostARN"], "Outposts are not modelled: the region's prices are used");
  for (const auto& [key, value] : spec["labels"].entries()) group.labels[key] = value.text();
  group.labels["alpha.eksctl.io/cluster-name"] = cluster.name;
  group.labels[cat(label::eksctl_group)] = name;
  group.taints = read_group_taints(spec["taints"]);
  group.node_class = read_eks_node_class(spec);
  group.settings = {.tags = template_tags(spec, managed, group, cluster),
                    .auto_repair = spec["nodeRepairConfig"]["enabled"].boolean(),
                    .auto_upgrade = false,
                    .region = cluster.region};
  read_option_tags(spec["tags"], group.settings);

  PoolDraft draft{.pool = pool_of(group), .alias = cat(cluster.name, '/', name)};
  NodePool& pool = draft.pool;
  if (!managed) pool.kind = PoolKind::self_managed_group;
  // Its boot script adds this one, so no tag is made for it.
  if (!managed && pool.node_class.ami_family != AmiFamily::bottlerocket) {
    pool.labels.emplace("node-lifecycle", group.spot ? "spot" : "on-demand");
  }
  if (types->empty()) {
    std::erase_if(pool.requirements, [](const Requirement& one) { return one.key == label::instance_type; });
    std::ranges::move(read_instance_selector(spec["instanceSelector"]),
                      std::back_inserter(pool.requirements));
  }
  read_eks_reservation(spec["capacityReservation"], draft);
  draft.boot_sharing = read_boot_sharing(spec["bottlerocket"]["settings"]);

  const auto earlier = std::ranges::find(into.drafts, draft.alias, &PoolDraft::alias);
  if (earlier != into.drafts.end()) {
    const Place& place = earlier->pool.origin.place;
    spec.not_modelled(cat("this group replaces the one of its name at ", place.file, ':', place.line));
    into.drafts.erase(earlier);
  }
  into.drafts.push_back(std::move(draft));
}

void read_cluster_config(const Object& object, Objects& into) {
  const Field& root = object.root;
  root.note_unknown_keys(
      "accessConfig addons addonsConfig apiVersion autoModeConfig availabilityZones capabilities cloudWatch "
      "controlPlaneScalingConfig deletionProtection fargateProfiles git gitops iam iamIdentityMappings "
      "identityProviders karpenter kind kubernetesNetworkConfig localZones managedNodeGroups metadata "
      "nodeGroups outpost privateCluster remoteNetworkConfig secretsEncryption status upgradePolicy vpc "
      "zonalShiftConfig");
  const Field metadata = root["metadata"];
  metadata.note_unknown_keys("name region version tags annotations forceUpdateVersion");
  EksCluster cluster{.name = metadata["name"].text(),
                     .region = region_of_zone(cat(metadata["region"].text(), 'a')),
                     .zones = read_eks_zones(root["availabilityZones"])};
  for (const auto& [key, value] : metadata["tags"].entries()) cluster.tags[key] = value.text();
  if (cluster.zones.empty()) note_if_given(root["vpc"]["subnets"], subnets_note);
  note_if_given(root["fargateProfiles"],
                "Fargate is not modelled: the pods that it would run are planned on nodes");
  if (root["autoModeConfig"]["enabled"].boolean()) {
    root["autoModeConfig"].not_modelled(
        "Auto Mode's built-in pools and its fee are left out; give its NodePools, and a `fee` in an "
        "Overrides manifest");
  }
  for (const Field& group : root["nodeGroups"].items()) read_eks_group(group, false, cluster, into.pools);
  for (const Field& group : root["managedNodeGroups"].items())
    read_eks_group(group, true, cluster, into.pools);
}

}  // namespace

std::span<const KindReader> eksctl_kinds() {
  static constexpr auto kinds =
      std::to_array<KindReader>({{"eksctl.io/v1alpha5", "ClusterConfig", false, read_cluster_config}});
  return kinds;
}

}  // namespace poolwright
