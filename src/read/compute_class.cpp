// GKE's ComputeClass. Each priority rule is a pool that GKE creates node pools from.
#include <algorithm>
#include <array>

#include "catalog/accelerators.hpp"
#include "model/names.hpp"
#include "model/validate.hpp"
#include "read/objects.hpp"
#include "read/pool_fields.hpp"
#include "support/strings.hpp"
#include "support/units.hpp"

namespace poolwright {
namespace {

constexpr std::string_view priority_rule_keys =
    "acceleratorNetworkProfile allocationStrategy capacityCheckWaitTimeSeconds enableNestedVirtualization "
    "flexStart gpu gpuDirect hostMaintenancePolicy instanceMetadata location machineFamily machineType "
    "maxPodsPerNode maxRunDurationSeconds minCores minCpuPlatform minMemoryGb minimumCapacity nodeLabels "
    "nodeSystemConfig nodepools performanceMonitoringUnit placement podFamily priorityScore reservations "
    "spot storage taints tpu";

/// Of a rule or of `priorityDefaults`, which share these fields.
void note_rule_extras(const Field& rule) {
  rule["location"].note_unknown_keys("zones locationPolicy zoneTypes");
  note_if_given(rule["location"]["zoneTypes"], "kinds of zone are not modelled: this rules out no zone");
  note_if_given(rule["nodeSystemConfig"]["linuxNodeConfig"]["hugepageConfig"],
                "huge pages are not modelled: nodes offer none, and keep that memory");
}

GroupSettings read_class_settings(const Field& spec) {
  const Field config = spec["nodePoolConfig"];
  const Field policy = spec["autoscalingPolicy"];
  const Field migration = spec["activeMigration"];
  policy.note_unknown_keys("consolidationDelayMinutes consolidationThreshold gpuConsolidationThreshold");
  migration.note_unknown_keys("optimizeRulePriority ensureAllDaemonSetPodsRunning");
  if (migration["ensureAllDaemonSetPodsRunning"].boolean())
    migration["ensureAllDaemonSetPodsRunning"].not_modelled("no pod is moved to make room for a DaemonSet's");
  const auto share = [](const Field& percent) {
    return percent ? std::optional(static_cast<double>(percent.integer(0, 0, 100)) / 100) : std::nullopt;
  };
  const Field delay = policy["consolidationDelayMinutes"];
  return {.auto_repair = !config["autoRepair"] || config["autoRepair"].boolean(),
          .auto_upgrade = !config["autoUpgrade"] || config["autoUpgrade"].boolean(),
          .scale_down_utilization_threshold = share(policy["consolidationThreshold"]),
          .scale_down_gpu_utilization_threshold = share(policy["gpuConsolidationThreshold"]),
          .scale_down_unneeded_seconds = delay ? std::optional(delay.integer(0, 1, 1440) * 60) : std::nullopt,
          .active_migration = migration["optimizeRulePriority"].boolean()};
}

/// What every pool of a class starts from.
NodeGroup read_class_defaults(const Field& spec) {
  const Field config = spec["nodePoolConfig"];
  config.note_unknown_keys(
      "autoRepair autoUpgrade confidentialNodeType containerdConfig customImageConfig dra gvnic "
      "imageStreaming imageType instanceMetadata ipType loggingConfig maintenanceExclusion networkTags "
      "nodeDrainConfig nodeLabels nodeVersion resourceManagerTags sandbox serviceAccount taintConfig taints "
      "tpu workloadMetadata workloadType");
  note_if_given(config["confidentialNodeType"],
                "confidential nodes are not modelled: their surcharge is left out");
  note_if_given(config["sandbox"],
                "sandboxes are not modelled: nodes get neither their label nor their taint");
  note_if_given(config["taintConfig"], "this is not modelled: Arm nodes keep their taint");
  const Field defaults = spec["priorityDefaults"];
  defaults.note_unknown_keys("enableNestedVirtualization hostMaintenancePolicy location nodeSystemConfig");
  note_rule_extras(defaults);
  return {.zones = read_names(defaults["location"]["zones"]),
          .labels = config["nodeLabels"].labels(),
          .taints = read_group_taints(config["taints"]),
          .node_class = {.image_streaming = config["imageStreaming"]["enabled"].boolean()},
          .settings = read_class_settings(spec)};
}

GpuSharing read_class_sharing(const Field& field) {
  using enum GpuSharing::Strategy;
  constexpr std::array<std::pair<std::string_view, GpuSharing::Strategy>, 2> strategies = {
      {{"TIME_SHARING", time_slicing}, {"MPS", mps}}};
  field.note_unknown_keys("sharingStrategy maxSharedClientsPerGPU gpuPartitionSize");
  const Field strategy = field["sharingStrategy"];
  return gke_sharing(strategy ? strategy.choice(strategies) : none,
                     field["maxSharedClientsPerGPU"].integer(0, 0, most_gpu_shares),
                     field["gpuPartitionSize"].word());
}

void read_rule_settings(const Field& rule, NodeGroup& group) {
  group.spot = rule["spot"].boolean();
  note_rule_extras(rule);
  if (rule["location"]) group.zones = read_names(rule["location"]["zones"]);
  for (const auto& [key, value] : rule["nodeLabels"].labels()) group.labels[key] = value;
  std::ranges::move(read_group_taints(rule["taints"]), std::back_inserter(group.taints));
  NodeClass& node_class = group.node_class;
  if (rule["maxPodsPerNode"]) node_class.max_pods = rule["maxPodsPerNode"].integer(0, 8, 256);
  const Field storage = rule["storage"];
  storage.note_unknown_keys(
      "bootDiskKMSKey bootDiskProvisionedIops bootDiskProvisionedThroughput bootDiskSize "
      "bootDiskStoragePools bootDiskType localSSDCount localSsdEncryptionMode secondaryBootDisks");
  if (storage["bootDiskSize"])
    node_class.disk_bytes = storage["bootDiskSize"].integer(0, 10, 65'536) * bytes_per_gib;
  node_class.instance_store_raid0 = storage["localSSDCount"].integer(0) > 0;
  note_if_given(storage["localSSDCount"], "only the local SSDs that come with a type are counted and priced");
  note_if_given(rule["minCpuPlatform"], "CPU platforms are not modelled: this rules out no type");
  note_if_given(rule["minimumCapacity"], "a minimum of nodes is not modelled here: its cost is left out");
}

/// Why a rule makes no pool. Notes it, if there is a reason.
bool is_left_out(const Field& rule) {
  const auto leave_out = [](const Field& field, std::string_view reason) {
    field.not_modelled(cat(reason, ", so this rule is left out"));
    return true;
  };
  if (rule["flexStart"]["enabled"].boolean())
    return leave_out(rule["flexStart"], "flex-start has no known price");
  if (rule["podFamily"]) return leave_out(rule["podFamily"], "billing by the pod is not modelled");
  for (const char* key : {"gpu", "tpu"}) {
    const Field type = rule[key]["type"];
    if (type && accelerators_named(type.word()).empty())
      return leave_out(type, "this accelerator is not known");
  }
  return false;
}

void read_rule_reservations(const Field& field, PoolDraft& draft) {
  enum class Affinity { specific, best_effort, any, none };
  constexpr auto affinities =
      std::to_array<std::pair<std::string_view, Affinity>>({{"Specific", Affinity::specific},
                                                            {"AnyBestEffort", Affinity::best_effort},
                                                            {"AnyThenFail", Affinity::any},
                                                            {"None", Affinity::none}});
  if (!field) return;
  field.note_unknown_keys("affinity specific");
  const Affinity affinity = field["affinity"].required().choice(affinities);
  if (affinity == Affinity::specific) {
    for (const Field& item : field["specific"].required().items())
      draft.reservations.push_back(item["name"].required());
  } else if (affinity != Affinity::best_effort) {
    draft.pool.requirements.push_back(
        {cat(label::reservation), affinity == Affinity::any ? Operator::exists : Operator::does_not_exist});
  }
}

/// What a group, with its one machine type, cannot say.
void require_rule_machines(const Field& rule, NodePool& pool) {
  const auto require = [&](std::string_view key, Operator op, std::string value) {
    pool.requirements.push_back({cat(key), op, {std::move(value)}});
  };
  // Two of GKE's names may be one model on different machines.
  if (rule["gpu"]["type"]) require(label::gke_accelerator, Operator::in, rule["gpu"]["type"].word());
  if (rule["machineType"]) return;
  std::erase_if(pool.requirements, [](const Requirement& one) { return one.key == label::instance_type; });
  const bool accelerated = rule["gpu"].has_content() || rule["tpu"].has_content();
  std::string family = lowercase(rule["machineFamily"].word());
  if (family.empty() && !accelerated && !rule["reservations"]["specific"]) family = "e2";  // GKE's default.
  if (!family.empty()) require(label::gke_family, Operator::in, family);
  if (family == "n1" && !accelerated)
    pool.requirements.push_back({cat(label::accelerator), Operator::does_not_exist});
  if (const std::int64_t cores = rule["minCores"].integer(0); cores > 0) {
    require("karpenter.k8s.gcp/instance-cpu", Operator::gte, cat(cores));
  }
  if (const std::int64_t gigabytes = rule["minMemoryGb"].integer(0); gigabytes > 0) {
    require("karpenter.k8s.gcp/instance-memory", Operator::gte, cat(gigabytes * 1024));
  }
}

/// An absent `rule` gives GKE's default nodes.
PoolDraft draft_of_rule(const Field& rule, NodeGroup group, const std::string& compute_class) {
  if (rule["machineType"] && rule["machineFamily"]) {
    rule["machineFamily"].fail("bad-value", "a rule cannot have both machineType and machineFamily",
                               "remove one");
  }
  rule["gpu"].note_unknown_keys("type count driverVersion topology gpuSharing");
  rule["tpu"].note_unknown_keys("type count topology");
  const Field accelerator = rule[rule["tpu"] ? "tpu" : "gpu"];
  group.instance_types = read_names(rule["machineType"]);
  group.accelerator = accelerator["type"].word();
  group.accelerator_count = accelerator["count"].integer(0);
  group.tpu_topology = read_tpu_topology(rule["tpu"]["topology"]);
  group.gpu_sharing = read_class_sharing(rule["gpu"]["gpuSharing"]);
  read_rule_settings(rule, group);
  if (rule) group.origin = rule.origin();
  group.node_class.origin = group.origin;

  PoolDraft draft{.pool = pool_of(group)};
  draft.pool.kind = PoolKind::auto_provisioned;
  draft.pool.limits.clear();
  require_rule_machines(rule, draft.pool);
  read_rule_reservations(rule["reservations"], draft);
  dedicate_to_class(draft.pool, compute_class);
  return draft;
}

void read_compute_class(const Object& object, Objects& into) {
  constexpr std::array<std::pair<std::string_view, bool>, 2> scales_anyway = {
      {{"DoNotScaleUp", false}, {"ScaleUpAnyway", true}}};
  const Field spec = object.root["spec"].required();
  spec.note_unknown_keys(
      "activeMigration allocationStrategyDefaults autopilot autoscalingPolicy description minimumCapacity "
      "nodePoolAutoCreation nodePoolConfig nodePoolGroup priorities priorityDefaults whenUnsatisfiable");
  note_if_given(spec["minimumCapacity"], "a minimum of nodes is not modelled here: its cost is left out");
  const bool autopilot = spec["autopilot"]["enabled"].boolean();
  if (autopilot)
    spec["autopilot"].not_modelled(
        "Autopilot's premium is left out; give it as a `fee` in an Overrides manifest");
  const bool creates = autopilot || spec["nodePoolAutoCreation"]["enabled"].boolean();
  NodeGroup group = read_class_defaults(spec);
  group.origin = object.root.origin();

  int choices = 0;
  const auto add_pool = [&](const Field& rule, const std::string& suffix, int weight) {
    group.name = cat(object.name, '/', suffix);
    into.pools.drafts.push_back(draft_of_rule(rule, group, object.name));
    into.pools.drafts.back().pool.weight = weight;
    ++choices;
  };
  bool wants_creation = false;
  const std::vector<Field> rules = spec["priorities"].items();
  for (std::size_t i = 0; i < rules.size(); ++i) {
    const Field& rule = rules[i];
    rule.required().note_unknown_keys(priority_rule_keys);
    const auto weight =
        static_cast<int>(rule["priorityScore"].integer(std::ssize(rules) - static_cast<int>(i), 1, 1000));
    if (rule["nodepools"]) {
      for (const Field& name : rule["nodepools"].items())
        into.pools.class_members.push_back({name, object.name, weight, group.settings});
      ++choices;
    } else if (!creates) {
      wants_creation = true;
    } else if (!is_left_out(rule)) {
      add_pool(rule, cat(i + 1), weight);
    }
  }
  const bool anyway = spec["whenUnsatisfiable"] && spec["whenUnsatisfiable"].choice(scales_anyway);
  if (creates && (anyway || rules.empty()))
    add_pool(spec["priorities"].holding(std::make_shared<Node>()), "any", 0);
  if (wants_creation) {
    spec["nodePoolAutoCreation"].not_modelled(
        "this is not enabled, so the rules make no pool, and only groups with the class's label are used; "
        "enable it, also to stand for an Autopilot cluster");
  }
  if (choices > 1) {
    spec["priorities"].not_modelled("GKE takes the first rule that has stock, but a plan takes the cheapest");
  }
}

}  // namespace

std::span<const KindReader> compute_class_kinds() {
  static constexpr auto kinds =
      std::to_array<KindReader>({{"cloud.google.com/v1", "ComputeClass", false, read_compute_class}});
  return kinds;
}

}  // namespace poolwright
