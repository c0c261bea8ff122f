#include "catalog/gke.hpp"

#include <algorithm>
#include <span>

#include "catalog/gcp_types.hpp"
#include "catalog/gke_shapes.hpp"
#include "catalog/machine.hpp"
#include "catalog/tables.hpp"
#include "model/names.hpp"
#include "support/strings.hpp"

namespace poolwright {
namespace {

/// `n1-standard-4+2xV100` is machine type n1-standard-4: category n, generation 1, family n1, shape standard
/// and size 4.
struct GceName {
  std::string_view type;
  std::string_view category;
  std::string_view generation;
  std::string_view family;
  std::string_view shape;
  std::string_view size;
};

GceName split_gce_name(std::string_view name) {
  GceName parts{};
  parts.type = take_until(name, '+');
  std::string_view rest = parts.type;
  parts.family = take_until(rest, '-');
  parts.shape = take_until(rest, '-');
  parts.size = rest.empty() ? parts.shape : take_until(rest, '-');
  rest = parts.family;
  parts.category = take_while(rest, lower_letters);
  parts.generation = take_while(rest, decimal_digits);
  return parts;
}

bool has_shared_cores(const GceName& name) {
  return name.shape == "micro" || name.shape == "small" || name.shape == "medium";
}

std::string_view gce_arch(const Machine& machine, const GceName& name) {
  if (!machine.arch.empty()) return machine.arch;
  return name.family.ends_with('a') || name.family == "a4x" ? "arm64" : "amd64";
}

std::string_view gke_gpu_name(const Machine& machine, const GceName& name, const Accelerator* chip) {
  if (chip == nullptr || chip->gke.empty()) return machine.gpu_name;
  return name.family == "a3" && name.shape == "megagpu" ? "nvidia-h100-mega-80gb" : usual_name(chip->gke);
}

InstanceType gke_type(const Machine& machine) {
  const GceName name = split_gce_name(machine.name);
  const Accelerator* const chip = accelerator_of(machine);
  InstanceType type = common_type(Cloud::gcp, machine, chip, gce_arch(machine, name));
  type.hardware.burstable = has_shared_cores(name);

  const bool gpus = has_gpus(machine);
  const std::string_view gpu = gpus ? gke_gpu_name(machine, name, chip) : "";
  const LabelWriter karpenter(type.labels, "karpenter.k8s.gcp/instance-");
  karpenter.text("category", machine.category, name.category);
  karpenter.number("cpu", machine.vcpus);
  karpenter.text("family", machine.family, name.family);
  karpenter.text("generation", machine.generation, name.generation);
  if (gpus) karpenter.number("gpu-count", type.hardware.accelerator_count);
  karpenter.text("gpu-name", gpu);
  karpenter.number("local-ssd-count", machine.local_nvme_gb / gce_local_ssd_gib);
  karpenter.number("memory", machine.memory_mib);
  karpenter.text("shape", name.shape);
  karpenter.text("size", machine.size, name.size);

  const LabelWriter gke(type.labels, "cloud.google.com/");
  gke.text("gke-accelerator", gpu);
  gke.number("gke-accelerator-count", type.hardware.accelerator_count);
  if (gpus) gke.text("gke-gpu", "true");
  gke.text("machine-family", machine.family, name.family);
  if (name.type.size() < machine.name.size()) type.labels.emplace(label::instance_type, name.type);
  return type;
}

/// Exports often leave out the GPUs and local SSDs that a machine type always has.
Machine completed(Machine machine, const table::Type& known) {
  set_gpus(machine, known.gpus);
  if (machine.local_nvme_gb == 0) machine.local_nvme_gb = known.local_ssd_gb;
  return machine;
}

std::span<const Offering> part_offerings(const PriceList& list, std::string_view model) {
  for (const PricedPart& part : list.parts) {
    const Accelerator* const chip = find_accelerator(part.model);
    if (chip != nullptr && chip->model == model) return part.offerings;
  }
  return {};
}

/// The ways to buy a machine with `count` of a part: wherever both have a price. Unpriced if there is none.
std::vector<Offering> offered_together(std::span<const Offering> machine, std::span<const Offering> part,
                                       std::int64_t count) {
  std::vector<Offering> both;
  both.reserve(part.size());
  for (const Offering& a : machine) {
    for (const Offering& b : part) {
      if (a.capacity_type != b.capacity_type || !a.price_per_hour || !b.price_per_hour) continue;
      if (a.zone != b.zone && !a.zone.empty() && !b.zone.empty()) continue;
      both.push_back({.price_per_hour = *a.price_per_hour + *b.price_per_hour * count,
                      .capacity_type = a.capacity_type,
                      .zone = a.zone.empty() ? b.zone : a.zone,
                      .estimated = a.estimated || b.estimated});
    }
  }
  if (both.empty()) both.emplace_back();
  return both;
}

bool takes_gpus(const Machine& machine) {
  if (!machine.name.starts_with("n1-") || machine.vcpus == 0 || is_accelerated(machine)) return false;
  const std::string_view shape = split_gce_name(machine.name).shape;
  return shape != "megamem" && shape != "ultramem";  // These are M1 machines under an older name.
}

/// A list may give a combination a row and a price of its own, which then stands.
class OwnCombinations {
 public:
  explicit OwnCombinations(const PriceList& list) {
    for (const Machine& machine : list.machines) {
      if (machine.name.find('+') != std::string::npos) names_.push_back(machine.name);
    }
    std::ranges::sort(names_);
  }

  [[nodiscard]] bool contains(std::string_view name) const {
    return std::ranges::binary_search(names_, name);
  }

 private:
  std::vector<std::string_view> names_;
};

void add_attached_gpus(const PriceList& list, const gcp::Attachable& gpu, std::vector<InstanceType>& types) {
  const OwnCombinations own(list);
  const std::span<const Offering> part =
      gpu.retired.empty() ? part_offerings(list, gpu.model) : std::span<const Offering>();
  for (const Machine& plain : list.machines) {
    if (!takes_gpus(plain)) continue;
    Machine machine = plain;
    machine.gpu_name = gpu.model;
    machine.offerings.clear();
    for (std::size_t i = 0; i < gpu.most_vcpus.size(); ++i) {
      if (plain.vcpus > gpu.most_vcpus.at(i)) continue;
      machine.gpu_count = std::int64_t{1} << i;
      machine.name = cat(plain.name, '+', machine.gpu_count, 'x', gpu.name);
      if (own.contains(machine.name)) continue;
      InstanceType& type = types.emplace_back(gke_type(machine));
      type.offerings = offered_together(plain.offerings, part, machine.gpu_count);
      type.retired = gpu.retired;
    }
  }
}

const gcp::TpuHost* tpu_host_of(std::string_view name) {
  const auto* const found = std::ranges::find(gcp::tpu_hosts, take_until(name, '+'), &gcp::TpuHost::name);
  return found == gcp::tpu_hosts.end() ? nullptr : found;
}

/// The product of a topology's sides. 0 if it is none.
std::int64_t chips_in(std::string_view topology) {
  constexpr std::int64_t most = 1'000'000;
  std::int64_t chips = topology.empty() ? 0 : 1;
  while (!topology.empty() && chips <= most)
    chips *= std::clamp<std::int64_t>(parse_integer(take_until(topology, 'x')).value_or(0), 0, most);
  return chips <= most ? chips : 0;
}

InstanceType tpu_type(const gcp::TpuHost& host, Machine machine) {
  const std::size_t plus = machine.name.find('+');
  const std::string topology =
      plus == std::string::npos ? std::string(host.topology) : machine.name.substr(plus + 1);
  set_gpus(machine, {});
  machine.accelerator_name = host.model;
  machine.accelerator_count = host.chips;
  InstanceType type = gke_type(machine);
  type.labels.emplace(label::gke_tpu, host.label);
  type.labels.emplace(label::gke_tpu_topology, topology);
  type.hosts_per_slice = std::max<std::int64_t>(chips_in(topology) / host.chips, 1);
  return type;
}

/// The list's own row for it if there is one, at the price of its chips unless that row has a price.
Machine tpu_machine(const PriceList& list, const gcp::TpuHost& host) {
  const auto listed = std::ranges::find(list.machines, host.name, &Machine::name);
  Machine machine = listed != list.machines.end() ? *listed : Machine{.name = std::string(host.name)};
  if (machine.memory_mib == 0) machine.memory_mib = host.memory_gib * 1024;
  machine.vcpus = host.vcpus;  // Compute Engine counts twice as many on ct6e-standard-8t as GKE turns on.
  if (std::ranges::none_of(machine.offerings,
                           [](const Offering& one) { return one.price_per_hour.has_value(); })) {
    const std::array<Offering, 2> free_host{
        {{Money{}, CapacityType::on_demand}, {Money{}, CapacityType::spot}}};
    const std::span<const Offering> chip =
        host.priced_by_chip ? part_offerings(list, host.model) : std::span<const Offering>();
    machine.offerings = offered_together(free_host, chip, host.chips);
  }
  return machine;
}

std::vector<std::string> slice_topologies(const gcp::TpuHost& host) {
  std::vector<std::string> topologies;
  for (std::string_view slices = host.slices; !slices.empty();)
    topologies.emplace_back(take_until(slices, ' '));
  const auto [longest_a, longest_b, longest_c] = host.longest_sides;
  for (std::int64_t a = 4; a <= longest_a; a += 4) {
    for (std::int64_t b = a; b <= longest_b; b += 4) {
      for (std::int64_t c = b; c <= longest_c; c += 4) topologies.push_back(cat(a, 'x', b, 'x', c));
    }
  }
  return topologies;
}

void add_tpu_slices(const PriceList& list, const gcp::TpuHost& host, std::vector<InstanceType>& types) {
  const OwnCombinations own(list);
  Machine machine = tpu_machine(list, host);
  if (!host.topology.empty()) types.push_back(tpu_type(host, machine));
  for (const std::string& topology : slice_topologies(host)) {
    machine.name = cat(host.name, '+', topology);
    if (!own.contains(machine.name)) types.push_back(tpu_type(host, machine));
  }
}

}  // namespace

void add_gke_types(const PriceList& list, bool accelerated_only, Catalog& catalog) {
  constexpr std::size_t usual_combinations = 450;
  catalog.types.reserve(list.machines.size() + usual_combinations);
  for (const Machine& machine : list.machines) {
    const auto* const known = std::ranges::find(gcp::gpu_types, machine.name, &table::Type::name);
    if (known != gcp::gpu_types.end()) {
      catalog.types.push_back(gke_type(completed(machine, *known)));
    } else if (const gcp::TpuHost* const host = tpu_host_of(machine.name)) {
      if (machine.name != host->name) catalog.types.push_back(tpu_type(*host, machine));
    } else if (!accelerated_only || is_accelerated(machine)) {
      catalog.types.push_back(gke_type(machine));
    }
  }
  for (const gcp::Attachable& gpu : gcp::attachables) add_attached_gpus(list, gpu, catalog.types);
  for (const gcp::TpuHost& host : gcp::tpu_hosts) add_tpu_slices(list, host, catalog.types);
}

bool is_gce_name(std::string_view name) {
  const GceName parts = split_gce_name(name);
  const bool custom_n1 = parts.family == "custom" && parse_integer(parts.shape);
  return custom_n1 ||
         (!parts.category.empty() && !parts.generation.empty() && parts.family.size() <= 5 &&
          !parts.shape.empty() && parts.shape.find_first_not_of(lower_letters) == std::string_view::npos);
}

}  // namespace poolwright
