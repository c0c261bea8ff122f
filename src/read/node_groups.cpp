// Our own manifests for the pools that have no Kubernetes object: NodeGroup and AutoProvisioning.
#include <algorithm>
#include <array>

#include "catalog/accelerators.hpp"
#include "catalog/price_list.hpp"
#include "model/names.hpp"
#include "model/validate.hpp"
#include "pulumi/stacks.hpp"
#include "read/node_class.hpp"
#include "read/objects.hpp"
#include "read/option_tags.hpp"
#include "read/pool_fields.hpp"
#include "support/strings.hpp"

namespace poolwright {
namespace {

constexpr std::string_view node_setting_keys =
    "zones diskSize maxPods kubelet kubernetesVersion imageStreaming localSsd autoRepair autoUpgrade "
    "maxSurge maxUnavailable";

/// Of `1.33`, or of `v1.33.3-gke.1136000`.
int read_minor_version(const Field& field) {
  if (!field) return 0;
  const std::string written = field.word();
  std::string_view text = trim(written);
  if (text.starts_with('v')) text.remove_prefix(1);
  const auto minor =
      text.starts_with("1.") ? parse_integer(text.substr(2, text.find_first_of(".-", 2) - 2)) : std::nullopt;
  // A tool that takes 1.30 for a number writes it as 1.3.
  if (!minor || *minor < 10 || *minor > 999) {
    field.fail("bad-value", cat(quote(written), " is not a version of Kubernetes in use"),
               R"(write it in quotes, such as "1.30")");
  }
  return static_cast<int>(*minor);
}

NodeClass read_node_settings(const Field& spec) {
  NodeClass node_class;
  const Field kubelet = spec["kubelet"];
  kubelet.refuse_unknown_keys("maxPods podsPerCore kubeReserved systemReserved evictionHard");
  for (const char* block : {"kubeReserved", "systemReserved"}) {
    kubelet[block].refuse_unknown_keys("cpu memory ephemeral-storage pid");
  }
  kubelet["evictionHard"].refuse_unknown_keys(eviction_signals);
  read_kubelet(kubelet, node_class);
  if (spec["maxPods"] && kubelet["maxPods"]) {
    spec["maxPods"].fail("bad-value", "this is also under `kubelet`", "remove one");
  }
  if (spec["maxPods"]) node_class.max_pods = spec["maxPods"].integer(0, 1);
  if (spec["diskSize"]) node_class.disk_bytes = read_disk_bytes(spec["diskSize"]);
  node_class.instance_store_raid0 = spec["localSsd"].boolean();
  node_class.kubernetes_minor = read_minor_version(spec["kubernetesVersion"]);
  node_class.image_streaming = spec["imageStreaming"].boolean();
  return node_class;
}

GroupSettings read_group_settings(const Field& spec) {
  GroupSettings settings{.tags = spec["tags"].labels(),
                         .auto_repair = !spec["autoRepair"] || spec["autoRepair"].boolean(),
                         .auto_upgrade = !spec["autoUpgrade"] || spec["autoUpgrade"].boolean(),
                         .max_surge = spec["maxSurge"].integer(1, 0, most_group_nodes),
                         .max_unavailable = spec["maxUnavailable"].integer(0, 0, most_group_nodes)};
  if (settings.max_surge + settings.max_unavailable == 0) {
    spec["maxSurge"].fail("bad-value", "maxUnavailable is 0 too, so an upgrade could replace no node",
                          "set one of them to 1");
  }
  read_option_tags(spec["tags"], settings);
  return settings;
}

std::string read_mig_profile(const std::string& profile, const Field& field) {
  std::vector<std::string> known;
  for (const Accelerator& gpu : accelerators()) {
    for (const MigProfile& one : gpu.mig) known.emplace_back(one.name);
  }
  if (std::ranges::count(known, profile) > 0) return profile;
  const auto meant = closest(profile, known);
  field.fail("bad-value", cat(quote(profile), " is not a MIG profile of any known GPU"),
             cat("write one such as ", quote(meant.value_or("1g.10gb"))));
}

GpuSharing read_own_sharing(const Field& field, bool on_gke) {
  constexpr std::array<std::pair<std::string_view, bool>, 2> is_mixed = {
      {{"single", false}, {"mixed", true}}};
  field.refuse_unknown_keys("timeSlicing mps renamed onePerPod mig migStrategy");
  const Field mig = field["mig"];
  GpuSharing sharing;
  if (field["mps"] && (field["timeSlicing"] || mig)) {
    field["mps"].fail("bad-value", "MPS goes with neither time slicing nor MIG", "remove one");
  }
  if (const Field shares = field[field["mps"] ? "mps" : "timeSlicing"]) {
    sharing.strategy = field["mps"] ? GpuSharing::Strategy::mps : GpuSharing::Strategy::time_slicing;
    sharing.replicas = shares.integer(1, 2, most_gpu_shares);
    sharing.renamed = field["renamed"].boolean();
    // GKE holds a pod to one share under time slicing, and NVIDIA's plugin under MPS.
    const bool by_default = on_gke != (sharing.strategy == GpuSharing::Strategy::mps);
    sharing.one_per_pod = field["onePerPod"] ? field["onePerPod"].boolean() : by_default;
  } else if (field["renamed"].boolean() || field["onePerPod"].boolean()) {
    field.fail("missing-field", "`renamed` and `onePerPod` are about shares, and there are none",
               "add `timeSlicing` or `mps`");
  }
  if (mig.is(Node::Kind::map)) {
    for (const auto& [name, count] : mig.entries())
      sharing.mig[read_mig_profile(name, count)] = count.integer(0, 1, 7);
  } else if (mig) {
    sharing.mig[read_mig_profile(mig.word(), mig)] = 0;
  }
  const Field strategy = field["migStrategy"];
  sharing.mig_mixed = strategy ? strategy.choice(is_mixed) : sharing.mig.size() > 1;
  if (strategy && sharing.mig.empty()) strategy.fail("missing-field", "no MIG profile is given", "add `mig`");
  if (sharing.mig.size() > 1 && !sharing.mig_mixed) {
    strategy.fail("bad-value", "this strategy allows only one profile", R"(write "mixed")");
  }
  return sharing;
}

void read_group_shape(const Field& spec, NodeGroup& group) {
  if (spec["instanceType"] && spec["instanceTypes"]) {
    spec["instanceTypes"].fail("bad-value", "`instanceType` is given too", "remove one");
  }
  const Field types = spec[spec["instanceTypes"] ? "instanceTypes" : "instanceType"].required();
  group.instance_types = read_names(types);
  for (const std::string& type : group.instance_types) {
    if (type.find_first_of("+*") == std::string::npos) continue;
    types.fail("bad-value", cat(quote(type), " is not the name of one machine type"),
               "name each in full, and give `accelerator` or `tpuTopology` apart");
  }
  const AcceleratorChoice accelerator = read_accelerator(spec["accelerator"]);
  group.accelerator = accelerator.name;
  group.accelerator_count = accelerator.count;
  // The nodes of a group are all alike, and an N1 machine takes several counts.
  if (group.instance_types[0].starts_with("n1-") && spec["accelerator"] && accelerator.count == 0) {
    group.accelerator_count = 1;
  }
  group.tpu_topology = read_tpu_topology(spec["tpuTopology"]);
}

void read_node_group(const Object& object, Objects& into) {
  const Field spec =
      own_spec(object.root, cat("instanceType instanceTypes minNodes maxNodes spot accelerator "
                                "tpuTopology reservation labels taints gpuSharing tags selfManaged ",
                                node_setting_keys));
  NodeGroup group{.name = object.name, .origin = object.root.origin()};
  read_group_shape(spec, group);
  group.max_nodes = spec["maxNodes"].required().integer(0, 0, most_group_nodes);
  group.min_nodes = spec["minNodes"].integer(0, 0, most_group_nodes);
  if (group.min_nodes > group.max_nodes) {
    spec["minNodes"].fail("bad-value", cat("this is above maxNodes, which is ", group.max_nodes),
                          "lower it, or raise that");
  }
  group.spot = spec["spot"].boolean();
  if (group.spot && spec["reservation"]) {
    spec["reservation"].fail("bad-value", "spot nodes come from no reservation", "remove this, or `spot`");
  }
  group.zones = read_zone_names(spec["zones"]);
  group.labels = spec["labels"].labels();
  group.taints = read_group_taints(spec["taints"]);
  const std::optional<Cloud> cloud = cloud_of_type(group.instance_types[0]);
  group.gpu_sharing = read_own_sharing(spec["gpuSharing"], cloud == Cloud::gcp);
  group.node_class = read_node_settings(spec);
  group.node_class.origin = group.origin;
  group.settings = read_group_settings(spec);

  PoolDraft draft{.pool = pool_of(group), .reservations = one_or_many(spec["reservation"])};
  // A Pulumi program names reservations for the cloud, and need not describe them.
  draft.reservations_must_exist = !object.root["metadata"]["annotations"][resource_annotation];
  if (spec["selfManaged"].boolean()) {
    if (cloud && cloud != Cloud::aws) {
      spec["selfManaged"].fail("bad-value", "only a group on EKS can be self-managed", "remove it");
    }
    draft.pool.kind = PoolKind::self_managed_group;
  }
  into.pools.drafts.push_back(std::move(draft));
}

Resources read_cluster_limits(const Field& field) {
  const std::array<std::string, 2> standard = {cat(resource::cpu), cat(resource::memory)};
  Resources limits;
  for (const auto& [name, limit] : field.entries()) {
    if (name == resource::cpu) {
      limits[name] = saturate(limit.required().quantity());
    } else if (name == resource::memory) {
      limits[name] = saturate(limit.required().quantity() / 1000);
      if (limits[name] < 1'000'000'000) {
        limit.fail("bad-value", cat(quote(limit.text()), " is less than a gigabyte"),
                   R"(write it with a suffix, such as "640Gi")");
      }
    } else {
      if (const auto meant = closest(name, standard); meant && !lowercase(name).ends_with("gpu")) {
        limit.fail("unknown-field", "this is not a known field here", cat("write ", quote(*meant)));
      }
      check_accelerator(name, limit);
      limits[name] = limit.required().integer(0);
    }
  }
  return limits;
}

void read_auto_provisioning(const Object& object, Objects& into) {
  const Field spec = own_spec(object.root, cat("limits ", node_setting_keys));
  AutoProvisioning provisioning{.name = object.name,
                                .limits = read_cluster_limits(spec["limits"].required()),
                                .zones = read_zone_names(spec["zones"]),
                                .node_class = read_node_settings(spec),
                                .settings = read_group_settings(spec),
                                .origin = object.root.origin()};
  provisioning.node_class.origin = provisioning.origin;
  into.pools.drafts.push_back({.pool = pool_of(provisioning)});
}

}  // namespace

std::span<const KindReader> node_group_kinds() {
  static constexpr auto kinds = std::to_array<KindReader>({
      {own_api_version, "NodeGroup", false, read_node_group},
      {own_api_version, "AutoProvisioning", false, read_auto_provisioning},
  });
  return kinds;
}

}  // namespace poolwright
