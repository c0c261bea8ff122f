#include "catalog/ec2.hpp"

#include <algorithm>
#include <string_view>

#include "catalog/allocatable.hpp"
#include "model/names.hpp"
#include "support/strings.hpp"

namespace poolwright {
namespace {

/// `c7gd.large` is category c, generation 7, options gd, family c7gd and size large.
struct NameParts {
  std::string_view category;
  std::string_view generation;
  std::string_view options;
  std::string_view family;
  std::string_view size;
};

std::string_view take_while(std::string_view& text, std::string_view letters) {
  const std::string_view taken = text.substr(0, text.find_first_not_of(letters));
  text.remove_prefix(taken.size());
  return taken;
}

/// The parts that the name does not have stay empty.
NameParts split_name(std::string_view name) {
  const std::size_t dot = name.find('.');
  if (dot == std::string_view::npos) return {};
  NameParts parts{.family = name.substr(0, dot), .size = name.substr(dot + 1)};
  std::string_view rest = parts.family;
  const std::string_view category = take_while(rest, "abcdefghijklmnopqrstuvwxyz");
  // High-memory types put their memory before the generation: u-6tb1.
  if (const std::size_t tb = rest.find("tb"); rest.starts_with('-') && tb != std::string_view::npos) {
    rest.remove_prefix(tb + 2);
  }
  const std::string_view generation = take_while(rest, "0123456789");
  if (!category.empty() && !generation.empty()) {
    parts.category = category;
    parts.generation = generation;
    parts.options = rest;
  }
  return parts;
}

std::string_view arch_of(const Ec2Facts& facts, const NameParts& parts) {
  if (!facts.arch.empty()) return facts.arch;
  const bool graviton =
      facts.cpu_manufacturer == "aws" || parts.options.starts_with('g') || parts.family == "a1";
  return graviton ? "arm64" : "amd64";
}

/// NeuronCores on each device, as EC2's DescribeInstanceTypes reports them; 0 for any other accelerator.
std::int64_t neuron_cores(std::string_view device) {
  if (device == "inferentia") return 4;
  if (device == "inferentia2" || device == "trainium") return 2;
  return device == "trainium2" ? 8 : 0;
}

bool is_neuron(std::string_view device) {
  return device.starts_with("inferentia") || device.starts_with("trainium");
}

Labels labels_of(const Ec2Facts& facts, const NameParts& parts) {
  Labels labels{{std::string(label::arch), std::string(arch_of(facts, parts))},
                {std::string(label::os), "linux"}};
  const auto text = [&](std::string_view key, std::string_view value, std::string_view otherwise = {}) {
    if (value.empty()) value = otherwise;
    if (!value.empty()) labels.emplace(cat("karpenter.k8s.aws/instance-", key), value);
  };
  const auto number = [&](std::string_view key, std::int64_t value) {
    if (value > 0) text(key, cat(value));
  };
  text("category", facts.category, parts.category);
  text("family", facts.family, parts.family);
  text("generation", facts.generation, parts.generation);
  text("size", facts.size, parts.size);
  text("capability-flex", parts.family.find("-flex") != std::string_view::npos ? "true" : "false");
  text("cpu-manufacturer", facts.cpu_manufacturer);
  text("hypervisor", facts.hypervisor);
  number("cpu", facts.vcpus);
  number("memory", facts.memory_mib);
  number("local-nvme", facts.local_nvme_gb);
  number("network-bandwidth", facts.network_mbps);
  text("gpu-name", facts.gpu_name);
  text("gpu-manufacturer", facts.gpu_manufacturer);
  number("gpu-memory", facts.gpu_memory_mib);
  if (facts.gpu_count > 0 || !facts.gpu_name.empty()) text("gpu-count", cat(facts.gpu_count));
  text("accelerator-name", facts.accelerator_name);
  number("accelerator-count", facts.accelerator_count);
  if (is_neuron(facts.accelerator_name)) text("accelerator-manufacturer", "aws");
  return labels;
}

/// Devices have no overhead, and are listed only where there are some.
void set_devices(NodeSize& size, std::string_view name, std::int64_t count) {
  if (count == 0) return;
  size.capacity.emplace(name, count);
  size.allocatable.emplace(name, count);
}

NodeSize size_of(const Ec2Facts& facts, bool arm64) {
  NodeSize size = default_node_size(facts.vcpus, facts.memory_mib, arm64, facts.pods);
  std::int64_t nvidia_gpus = facts.gpu_manufacturer == "nvidia" ? facts.gpu_count : 0;
  for (const auto& [name, amount] : facts.allocatable) {
    if (name == resource::nvidia_gpu) {
      nvidia_gpus = amount;
    } else {
      size.allocatable[name] = amount;
      // The capacity is an estimate, or unknown; it cannot be less than what pods may use.
      size.capacity[name] = std::max(size.capacity[name], amount);
    }
  }
  set_devices(size, resource::nvidia_gpu, nvidia_gpus);
  set_devices(size, resource::amd_gpu, facts.gpu_manufacturer == "amd" ? facts.gpu_count : 0);
  set_devices(size, resource::neuron, is_neuron(facts.accelerator_name) ? facts.accelerator_count : 0);
  set_devices(size, resource::neuron_core, facts.accelerator_count * neuron_cores(facts.accelerator_name));
  set_devices(size, resource::efa, facts.efa);
  return size;
}

}  // namespace

InstanceType ec2_instance_type(const Ec2Facts& facts) {
  const NameParts parts = split_name(facts.name);
  NodeSize size = size_of(facts, arch_of(facts, parts) == "arm64");
  return {.name = facts.name,
          .labels = labels_of(facts, parts),
          .capacity = std::move(size.capacity),
          .allocatable = std::move(size.allocatable),
          .offerings = {{.price_per_hour = facts.price}}};
}

}  // namespace poolwright
