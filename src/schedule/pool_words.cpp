#include "schedule/pool_words.hpp"

#include <array>
#include <utility>

#include "model/names.hpp"
#include "schedule/node_labels.hpp"
#include "schedule/offers.hpp"
#include "support/strings.hpp"

namespace poolwright {

PoolForm form_of(const NodePool& pool) {
  if (is_group(pool))
    return pool.labels.contains(label::eksctl_group) ? PoolForm::eksctl_group : PoolForm::node_group;
  if (pool.kind == PoolKind::auto_provisioned)
    return is_cluster_wide(pool) ? PoolForm::auto_provisioning : PoolForm::compute_class;
  return pool.labels.contains(label::provisioner) ? PoolForm::provisioner : PoolForm::node_pool;
}

bool is_group(const NodePool& pool) {
  return pool.kind == PoolKind::managed_group || pool.kind == PoolKind::self_managed_group;
}

std::string_view kind_of(const NodePool& pool) {
  constexpr auto kinds =
      std::to_array<std::pair<std::string_view, PoolForm>>({{"NodePool", PoolForm::node_pool},
                                                            {"Provisioner", PoolForm::provisioner},
                                                            {"NodeGroup", PoolForm::node_group},
                                                            {"eksctl group", PoolForm::eksctl_group},
                                                            {"AutoProvisioning", PoolForm::auto_provisioning},
                                                            {"ComputeClass", PoolForm::compute_class}});
  return name_in(kinds, form_of(pool));
}

std::string title_of(const NodePool& pool) {
  if (form_of(pool) != PoolForm::compute_class) return cat("pool ", quote(pool.name));
  return cat("compute class ", quote(pool.name.substr(0, pool.name.find('/'))));
}

std::string_view least_nodes_field(const NodePool& pool) {
  return form_of(pool) == PoolForm::eksctl_group ? "minSize" : "minNodes";
}

std::string_view most_nodes_field(const NodePool& pool) {
  return form_of(pool) == PoolForm::eksctl_group ? "maxSize" : "maxNodes";
}

std::string_view disk_field(const NodePool& pool, Cloud cloud) {
  const PoolForm form = form_of(pool);
  if (form == PoolForm::node_group || form == PoolForm::auto_provisioning) return "diskSize";
  if (form == PoolForm::eksctl_group) return "volumeSize";
  if (form == PoolForm::compute_class) return "storage.bootDiskSize";
  if (cloud == Cloud::gcp) return "the boot disk's sizeGiB in the GCENodeClass";
  return cloud == Cloud::azure ? "osDiskSizeGB in the AKSNodeClass"
                               : "blockDeviceMappings in the EC2NodeClass";
}

std::string set_disk(const NodePool& pool, Cloud cloud, std::int64_t gibibytes) {
  const PoolForm form = form_of(pool);
  if (form != PoolForm::node_pool && form != PoolForm::provisioner) {
    const std::string_view field = disk_field(pool, cloud);
    return cat("set its ", field, " to at least ", gibibytes, field == "diskSize" ? "Gi" : "");
  }
  if (cloud == Cloud::gcp) return cat("set its node class's boot disk to a sizeGiB of at least ", gibibytes);
  if (cloud == Cloud::azure) return cat("set its node class's osDiskSizeGB to at least ", gibibytes);
  return cat("set its node class's blockDeviceMappings to a volumeSize of at least ", gibibytes, "Gi");
}

std::string set_type(const NodePool& pool, const InstanceType& type) {
  const PoolForm form = form_of(pool);
  if (!is_group(pool) && form != PoolForm::compute_class) return "";
  const std::string_view machine = label_of(type, label::instance_type).value_or(type.name);
  const std::string_view topology = label_of(type, label::gke_tpu_topology).value_or("");
  const bool sliced = type.hosts_per_slice > 1;
  const Hardware& hardware = type.hardware;
  const bool attached = machine != type.name && !sliced;
  if (form == PoolForm::compute_class) {
    const std::string_view gpu = label_of(type, label::gke_accelerator).value_or(hardware.accelerator);
    return cat("use a rule with machineType: ", machine, sliced ? cat(", tpu.topology: ", topology) : "",
               attached ? cat(", gpu: {type: ", gpu, ", count: ", hardware.accelerator_count, '}') : "");
  }
  return cat("set instanceType: ", machine, sliced ? cat(", tpuTopology: ", topology) : "",
             attached ? cat(", accelerator: ", hardware.accelerator, ':', hardware.accelerator_count) : "");
}

}  // namespace poolwright
