#include "read/node_class.hpp"

#include <array>

#include "read/pool_fields.hpp"
#include "support/strings.hpp"
#include "support/units.hpp"

namespace poolwright {
namespace {

AmiFamily read_ami_family(const Field& spec, AmiFamily by_default) {
  Field source = spec["amiFamily"];
  for (const Field& term : spec["amiSelectorTerms"].items()) {
    if (term["alias"] && !source) source = term["alias"];
  }
  if (!source) return by_default;
  const std::string written = lowercase(source.text());
  const std::string family = written.substr(0, written.find('@'));
  if (family == "al2") return AmiFamily::al2;
  if (family == "bottlerocket") return AmiFamily::bottlerocket;
  if (family == "custom") return AmiFamily::custom;
  if (family != "al2023") {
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

std::optional<std::int64_t> read_volume_size(const Field& mapping) {
  mapping.note_unknown_keys("deviceName ebs rootVolume");
  mapping["ebs"].note_unknown_keys(
      "deleteOnTermination encrypted iops kmsKeyID snapshotID throughput volumeInitializationRate volumeSize "
      "volumeType");
  const Field size = mapping["ebs"]["volumeSize"];
  return size ? std::optional(read_disk_bytes(size)) : std::nullopt;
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

/// The fields that an EC2NodeClass kept from the AWSNodeTemplate before it.
NodeClass read_machine(const Field& spec, AmiFamily by_default) {
  NodeClass node_class{.ami_family = read_ami_family(spec, by_default)};
  node_class.disk_bytes = read_disk(spec["blockDeviceMappings"], node_class.ami_family);
  return node_class;
}

}  // namespace

void read_kubelet(const Field& kubelet, NodeClass& node_class) {
  kubelet.note_unknown_keys(
      "maxPods podsPerCore kubeReserved systemReserved evictionHard evictionSoft evictionSoftGracePeriod "
      "evictionMaxPodGracePeriod clusterDNS cpuCFSQuota imageGCHighThresholdPercent "
      "imageGCLowThresholdPercent containerRuntime");
  if (kubelet["maxPods"]) node_class.max_pods = kubelet["maxPods"].integer(0);
  if (kubelet["podsPerCore"].integer(0) > 0) node_class.pods_per_core = kubelet["podsPerCore"].integer(0);
  for (const char* block : {"kubeReserved", "systemReserved"}) {
    kubelet[block].note_unknown_keys("cpu memory ephemeral-storage pid");
  }
  node_class.kube_reserved = to_resources(kubelet["kubeReserved"].quantities());
  node_class.system_reserved = to_resources(kubelet["systemReserved"].quantities());
  kubelet["evictionHard"].note_unknown_keys(eviction_signals);
  node_class.memory_eviction = read_threshold(kubelet["evictionHard"]["memory.available"]);
  node_class.storage_eviction = read_threshold(kubelet["evictionHard"]["nodefs.available"]);
}

NodeClass read_ec2_node_class(const Field& spec) {
  constexpr std::array<std::pair<std::string_view, bool>, 1> store_policies = {{{"RAID0", true}}};
  spec.note_unknown_keys(
      "amiFamily amiSelectorTerms associatePublicIPAddress blockDeviceMappings "
      "capacityReservationSelectorTerms connectionTracking context cpuOptions detailedMonitoring "
      "instanceProfile instanceStorePolicy ipPrefixCount kubelet metadataOptions networkInterfaces "
      "placementGroupSelector role securityGroupSelectorTerms subnetSelectorTerms tags userData");
  NodeClass node_class = read_machine(spec, AmiFamily::al2023);
  read_kubelet(spec["kubelet"], node_class);
  node_class.instance_store_raid0 =
      spec["instanceStorePolicy"] && spec["instanceStorePolicy"].choice(store_policies);

  note_if_given(spec["cpuOptions"], "CPU options are not modelled: they rule out no instance type");
  note_if_given(spec["placementGroupSelector"], "placement groups are not modelled");
  note_if_given(spec["networkInterfaces"],
                "network interfaces are not modelled: the default pod and EFA counts are used");
  return node_class;
}

NodeClass read_aws_node_template(const Field& spec) {
  spec.note_unknown_keys(
      "amiFamily amiSelector apiVersion blockDeviceMappings context detailedMonitoring instanceProfile kind "
      "launchTemplate metadataOptions securityGroupSelector subnetSelector tags userData");
  note_if_given(spec["launchTemplate"],
                "a launch template is not read: default kubelet settings and a 20Gi disk are used");
  NodeClass node_class = read_machine(spec, spec["launchTemplate"] ? AmiFamily::custom : AmiFamily::al2);
  node_class.kind = "AWSNodeTemplate";
  return node_class;
}

NodeClass read_aks_node_class(const Field& spec) {
  // None of the settings that it allows under `kubelet` changes a node's size.
  spec.note_unknown_keys(
      "artifactStreaming fipsMode gpu imageFamily kubelet linuxOSConfig localDNS maxPods osDiskSizeGB "
      "security tags "
      "vnetSubnetID");
  NodeClass node_class{.disk_bytes = spec["osDiskSizeGB"].integer(128, 30, 65'536) * bytes_per_gib,
                       .kind = "AKSNodeClass"};
  if (spec["maxPods"]) node_class.max_pods = spec["maxPods"].integer(0, 10, 250);
  return node_class;
}

NodeClass read_gce_node_class(const Field& spec) {
  spec.note_unknown_keys(
      "disks gpuDriverVersion imageFamily imageSelectorTerms kubeletConfiguration labels metadata "
      "networkConfig networkTags "
      "serviceAccount shieldedInstanceConfig subnetRangeName tags");
  NodeClass node_class{.kind = "GCENodeClass"};
  read_kubelet(spec["kubeletConfiguration"], node_class);
  for (const Field& disk : spec["disks"].items()) {
    if (disk["category"].text() == "local-ssd") {
      node_class.instance_store_raid0 = true;
      disk.not_modelled("only the local SSDs that come with a type are counted and priced");
    } else if (disk["boot"].boolean() && disk["sizeGiB"]) {
      node_class.disk_bytes = disk["sizeGiB"].integer(0, 10, 65'536) * bytes_per_gib;
    }
  }
  return node_class;
}

}  // namespace poolwright
