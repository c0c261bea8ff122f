// Karpenter's NodePool and EC2NodeClass.
#include <algorithm>
#include <array>

#include "model/labels.hpp"
#include "model/names.hpp"
#include "model/validate.hpp"
#include "read/constraints.hpp"
#include "read/objects.hpp"
#include "support/strings.hpp"

namespace poolwright {
namespace {

/// Karpenter refuses these keys in a pool. Taking one for a custom label would let every type through.
void check_pool_key(const std::string& written, const Field& field) {
  const std::string key = canonical_key(written);
  const bool reserved = key.starts_with("karpenter.sh/") || key.starts_with("karpenter.k8s.aws/");
  if (key == label::hostname || (reserved && !is_well_known(key))) {
    const auto meant = closest(key, well_known_labels());
    field.fail("bad-label", cat("Karpenter does not allow the label ", quote(written), " in a pool"),
               meant ? cat("write ", quote(*meant)) : "remove it, or use a domain of your own");
  }
  if (key.starts_with("karpenter.azure.com/") || key.starts_with("karpenter.k8s.gcp/")) {
    field.not_modelled("this label belongs to another cloud, so it rules out no instance type");
  }
}

void read_class_reference(const Field& reference, const std::string& pool_name, PoolDraft& draft) {
  if (!reference) return;
  const std::string kind = reference["kind"].text();
  if (!kind.empty() && kind != "EC2NodeClass") {
    reference.not_modelled(cat(kind, " is not read: a default EC2NodeClass is used, with no management fee"));
    return;
  }
  draft.node_class = reference["name"].text();
  draft.if_class_absent = {
      reference.place(), cat("NodePool ", quote(pool_name)), "spec.template.spec.nodeClassRef",
      cat("EC2NodeClass ", quote(draft.node_class), " is not in the input, so default kubelet ",
          "settings and a 20Gi disk are used")};
}

AmiFamily read_ami_family(const Field& spec) {
  Field source = spec["amiFamily"];
  for (const Field& term : spec["amiSelectorTerms"].items()) {
    if (term["alias"] && !source) source = term["alias"];
  }
  const std::string written = lowercase(source.text());
  const std::string family = written.substr(0, written.find('@'));
  if (family == "al2") return AmiFamily::al2;
  if (family == "bottlerocket") return AmiFamily::bottlerocket;
  if (family == "custom") return AmiFamily::custom;
  if (source && family != "al2023") {
    source.not_modelled(
        "this AMI family is not modelled: nodes are sized, labelled and priced as AL2023 Linux");
  }
  return AmiFamily::al2023;
}

std::optional<EvictionThreshold> read_threshold(const Field& field) {
  if (!field) return std::nullopt;
  const std::string text = field.word();
  if (!text.ends_with('%')) return EvictionThreshold{.bytes = saturate(divide_up(field.quantity(), 1000))};
  const auto thousandths = parse_quantity(text.substr(0, text.size() - 1));
  if (!thousandths || *thousandths < 0 || *thousandths > 100'000) {
    field.fail("bad-value", cat(quote(text), " is not a percentage"), R"(write one from "0%" to "100%")");
  }
  // The kubelet reads 100% as "no threshold".
  return EvictionThreshold{.millionths = *thousandths == 100'000 ? 0 : saturate(*thousandths * 10)};
}

void read_kubelet(const Field& kubelet, NodeClass& node_class) {
  kubelet.note_unknown_keys(
      "maxPods podsPerCore kubeReserved systemReserved evictionHard evictionSoft evictionSoftGracePeriod "
      "evictionMaxPodGracePeriod clusterDNS cpuCFSQuota imageGCHighThresholdPercent "
      "imageGCLowThresholdPercent");
  if (kubelet["maxPods"]) node_class.max_pods = kubelet["maxPods"].integer(0);
  if (kubelet["podsPerCore"].integer(0) > 0) node_class.pods_per_core = kubelet["podsPerCore"].integer(0);
  for (const char* block : {"kubeReserved", "systemReserved"}) {
    kubelet[block].note_unknown_keys("cpu memory ephemeral-storage pid");
  }
  node_class.kube_reserved = to_resources(kubelet["kubeReserved"].quantities());
  node_class.system_reserved = to_resources(kubelet["systemReserved"].quantities());
  kubelet["evictionHard"].note_unknown_keys(
      "memory.available nodefs.available nodefs.inodesFree imagefs.available imagefs.inodesFree "
      "pid.available");
  node_class.memory_eviction = read_threshold(kubelet["evictionHard"]["memory.available"]);
  node_class.storage_eviction = read_threshold(kubelet["evictionHard"]["nodefs.available"]);
}

std::optional<std::int64_t> read_volume_size(const Field& mapping) {
  mapping.note_unknown_keys("deviceName ebs rootVolume");
  mapping["ebs"].note_unknown_keys(
      "deleteOnTermination encrypted iops kmsKeyID snapshotID throughput volumeInitializationRate volumeSize "
      "volumeType");
  const Field size = mapping["ebs"]["volumeSize"];
  if (!size) return std::nullopt;
  const std::int64_t bytes = saturate(divide_up(size.quantity(), 1000));
  if (bytes > most_capacity) size.fail("bad-value", "no volume is this large", "check its suffix");
  if (bytes < 1'000'000'000) {
    size.fail("bad-value", cat(quote(size.text()), " is less than a gigabyte"),
              R"(write it with a suffix, such as "100Gi")");
  }
  return bytes;
}

/// The volume marked as root, else the AMI family's data device, which for a custom AMI is the last.
std::optional<std::int64_t> read_disk(const Field& mappings, AmiFamily family) {
  const std::string_view data_device = family == AmiFamily::bottlerocket ? "/dev/xvdb" : "/dev/xvda";
  std::optional<std::int64_t> root;
  std::optional<std::int64_t> data;
  for (const Field& mapping : mappings.items()) {
    const auto bytes = read_volume_size(mapping);
    if (!root && mapping["rootVolume"].boolean()) root = bytes;
    if (family == AmiFamily::custom || mapping["deviceName"].text() == data_device) data = bytes;
  }
  return root ? root : data;
}

Resources read_limits(const Field& field) {
  const std::array<std::string, 5> standard = {cat(resource::cpu), cat(resource::memory),
                                               cat(resource::storage), cat(resource::pods),
                                               cat(resource::nodes)};
  Quantities limits;
  for (const auto& [name, limit] : field.entries()) {
    // A limit rounds down: 2.5 GPUs allows two.
    limits[name] = limit.quantity() - (name == resource::cpu ? 0 : limit.quantity() % 1000);
    // A quota's way of writing a key is accepted here too, and names no resource.
    const bool prefixed = name.starts_with("requests.") || name.starts_with("limits.");
    const bool named = name.find('/') != std::string::npos || name.starts_with("hugepages-") ||
                       std::ranges::count(standard, name) > 0;
    if (named && !prefixed) continue;
    auto meant = prefixed ? name.substr(name.find('.') + 1) : closest(name, standard);
    if (lowercase(name).starts_with("gpu")) meant = resource::nvidia_gpu;
    limit.not_modelled(cat("no node has a resource of this name, so it limits nothing",
                           meant ? cat("; did you mean ", quote(*meant), '?') : ""));
  }
  return to_resources(limits);
}

void read_node_pool(const Object& object, Objects& into) {
  const Field spec = object.root["spec"].required();
  spec.note_unknown_keys("template disruption limits weight replicas");
  if (spec["replicas"]) {
    spec["replicas"].not_modelled("a static pool is never grown for pods: it is left out, with its cost");
    return;
  }
  spec["template"].required().note_unknown_keys("metadata spec");
  const Field node = spec["template"]["spec"];
  node.note_unknown_keys("requirements taints startupTaints nodeClassRef expireAfter terminationGracePeriod");

  PoolDraft draft;
  NodePool& pool = draft.pool;
  pool.name = object.name;
  pool.origin = object.root.origin();
  for (const Field& item : node["requirements"].items()) {
    pool.requirements.push_back(read_requirement(item));
    check_pool_key(pool.requirements.back().key, item["key"]);
  }
  spec["template"]["metadata"].note_unknown_keys(metadata_keys);
  const Field labels = spec["template"]["metadata"]["labels"];
  pool.labels = labels.labels();
  for (const auto& [key, value] : labels.entries()) check_pool_key(key, value);
  for (const Field& item : node["taints"].items()) pool.taints.push_back(read_taint(item));

  pool.limits = read_limits(spec["limits"]);
  pool.weight = static_cast<int>(spec["weight"].integer(0, 0, 100));
  read_class_reference(node["nodeClassRef"], object.name, draft);
  into.pools.drafts.push_back(std::move(draft));
}

void read_node_class(const Object& object, Objects& into) {
  constexpr std::array<std::pair<std::string_view, bool>, 1> store_policies = {{{"RAID0", true}}};
  const Field spec = object.root["spec"];
  spec.note_unknown_keys(
      "amiFamily amiSelectorTerms associatePublicIPAddress blockDeviceMappings "
      "capacityReservationSelectorTerms connectionTracking context cpuOptions detailedMonitoring "
      "instanceProfile instanceStorePolicy ipPrefixCount kubelet metadataOptions networkInterfaces "
      "placementGroupSelector role securityGroupSelectorTerms subnetSelectorTerms tags userData");
  NodeClass node_class{.name = object.name, .ami_family = read_ami_family(spec)};
  node_class.origin = object.root.origin();
  read_kubelet(spec["kubelet"], node_class);
  node_class.disk_bytes = read_disk(spec["blockDeviceMappings"], node_class.ami_family);
  node_class.instance_store_raid0 =
      spec["instanceStorePolicy"] && spec["instanceStorePolicy"].choice(store_policies);

  const auto note = [&](const char* key, const char* message) {
    if (spec[key].has_content()) spec[key].not_modelled(message);
  };
  note("capacityReservationSelectorTerms", "capacity reservations are not modelled: list prices are used");
  note("cpuOptions", "CPU options are not modelled: they rule out no instance type");
  note("placementGroupSelector", "placement groups are not modelled");
  note("networkInterfaces", "network interfaces are not modelled: the default pod and EFA counts are used");
  note("userData",
       "user data is not read: kubelet settings or GPU sharing set there do not change a node's size");
  into.pools.node_classes[object.name] = std::move(node_class);
}

constexpr auto kinds = std::to_array<Kind>({
    {"karpenter.sh/v1", "NodePool", false, read_node_pool},
    {"karpenter.k8s.aws/v1", "EC2NodeClass", false, read_node_class},
});

}  // namespace

std::span<const Kind> karpenter_kinds() { return kinds; }

void add_pools(PoolObjects objects, Scenario& scenario) {
  for (PoolDraft& draft : objects.drafts) {
    if (const auto found = objects.node_classes.find(draft.node_class); found != objects.node_classes.end()) {
      draft.pool.node_class = found->second;
    } else if (!draft.node_class.empty()) {
      scenario.not_modelled.push_back(draft.if_class_absent);
    }
    scenario.pools.push_back(std::move(draft.pool));
  }
}

}  // namespace poolwright
