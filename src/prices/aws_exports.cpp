// What `aws ec2` prints: instance types, the zones that offer them, and spot prices.
#include <algorithm>
#include <map>
#include <utility>
#include <vector>

#include "model/labels.hpp"
#include "prices/formats.hpp"
#include "prices/regions.hpp"
#include "support/calendar.hpp"
#include "support/strings.hpp"

namespace poolwright {
namespace {

std::int64_t ec2_count(const Field& field) { return field.integer(0, 0, highest_listed_count); }

std::int64_t ec2_mib(const Field& owner) {
  return owner["MemoryInfo"]["SizeInMiB"].integer(0, 0, highest_listed_mib);
}

/// Of `3200 Gigabit` or `16x 200 Gigabit`. 0 for anything vaguer, such as `Up to 10 Gigabit`.
std::int64_t stated_mbps(std::string_view text) {
  if (!text.ends_with(" Gigabit")) return 0;
  text = text.substr(0, text.rfind(' '));
  const auto number = [](std::string_view digits) {
    return std::clamp<std::int64_t>(parse_integer(digits).value_or(0), 0, 100'000);
  };
  const std::size_t times = text.find("x ");
  if (times == std::string_view::npos) return number(text) * 1000;
  return number(text.substr(0, times)) * number(text.substr(times + 2)) * 1000;
}

/// Pods get their addresses from the default network card alone. Each interface keeps one for itself, and
/// two pods use the host's network.
void read_ec2_network(const Field& network, Machine& machine) {
  std::int64_t interfaces = ec2_count(network["MaximumNetworkInterfaces"]);  // Older replies list no cards.
  const std::vector<Field> cards = network["NetworkCards"].items();
  for (const Field& card : cards) {
    if (ec2_count(card["NetworkCardIndex"]) == ec2_count(network["DefaultNetworkCardIndex"]))
      interfaces = ec2_count(card["MaximumNetworkInterfaces"]);
  }
  // Several cards may share their bandwidth, so theirs cannot be added up.
  if (cards.size() == 1)
    machine.network_mbps = scaled_number(cards[0]["BaselineBandwidthInGbps"], 3, 1'000'000'000);
  if (machine.network_mbps == 0) machine.network_mbps = stated_mbps(network["NetworkPerformance"].text());
  const std::int64_t addresses = ec2_count(network["Ipv4AddressesPerInterface"]);
  if (interfaces > 0 && addresses > 0)
    machine.pods = std::min(interfaces * (addresses - 1) + 2, highest_listed_count);
  machine.efa = ec2_count(network["EfaInfo"]["MaximumEfaInterfaces"]);
}

void read_ec2_devices(const Field& type, Machine& machine) {
  for (const Field& gpu : type["GpuInfo"]["Gpus"].items()) {
    machine.gpu_name = label_spelling(gpu["Name"].text());
    machine.gpu_manufacturer = label_spelling(gpu["Manufacturer"].text());
    machine.gpu_memory_mib = ec2_mib(gpu);
    machine.gpu_count += ec2_count(gpu["Count"]);
    if (machine.gpu_count == 0) set_gpu_count(machine, scaled_number(gpu["GpuPartitionSize"], 3, 1000));
  }
  // Inferentia is in both lists.
  const Field neuron = type["NeuronInfo"]["NeuronDevices"];
  for (const Field& device : (neuron ? neuron : type["InferenceAcceleratorInfo"]["Accelerators"]).items()) {
    machine.accelerator_name = label_spelling(device["Name"].text());
    machine.accelerator_count += ec2_count(device["Count"]);
  }
}

/// The listing of a record's type in the region of `zone`, or null if that is no ordinary zone.
Listing* listing_in_zone(const Field& record, const std::string& zone, PriceFile& file) {
  const std::string region = region_of_plain_zone(Cloud::aws, zone);
  if (!region.empty())
    return &file.sheet(Cloud::aws, region).machines[record["InstanceType"].required().text()];
  file.pass_over("outside named availability zones");
  return nullptr;
}

}  // namespace

void read_ec2_types(JsonRecords records, PriceFile& file) {
  for (const Field& type : records) {
    Machine machine{.name = type["InstanceType"].required().text()};
    for (const Field& arch : type["ProcessorInfo"]["SupportedArchitectures"].items()) {
      if (machine.arch.empty()) machine.arch = kubernetes_arch(arch.text());
    }
    if (machine.arch.empty() && type["ProcessorInfo"]) {
      file.pass_over("for macOS");
      continue;
    }
    machine.cpu_manufacturer = label_spelling(type["ProcessorInfo"]["Manufacturer"].text());
    machine.hypervisor = label_spelling(type["Hypervisor"].text());
    machine.vcpus = ec2_count(type["VCpuInfo"]["DefaultVCpus"]);
    machine.memory_mib = ec2_mib(type);
    if (const Field disks = type["InstanceStorageInfo"]; disks["NvmeSupport"].text() != "unsupported")
      machine.local_nvme_gb = ec2_count(disks["TotalSizeInGB"]);
    read_ec2_network(type["NetworkInfo"], machine);
    read_ec2_devices(type, machine);
    Listing& listing = file.sheet(Cloud::aws, "").machines[machine.name];
    listing.machine = std::move(machine);
  }
}

void read_ec2_offerings(JsonRecords records, PriceFile& file) {
  for (const Field& record : records) {
    const std::string zone = record["Location"].text();
    if (Listing* const listing = listing_in_zone(record, zone, file))
      listing->offering(CapacityType::on_demand, zone);
  }
}

void read_ec2_spot_history(JsonRecords records, PriceFile& file) {
  using Priced = std::pair<std::chrono::sys_seconds, Money>;
  std::map<std::pair<Listing*, std::string>, Priced> latest;
  for (const Field& record : records) {
    // Also `Linux/UNIX (Amazon VPC)`. SUSE, Red Hat and Windows include a licence.
    if (!record["ProductDescription"].required().text().starts_with("Linux/UNIX")) {
      file.pass_over("for other systems than Linux/UNIX");
      continue;
    }
    const Field timestamp = record["Timestamp"].required();
    const auto time = parse_instant(timestamp.text());
    if (!time)
      timestamp.fail("bad-value", "this is not a date and time", "write it as in 2026-07-20T14:00:00+00:00");
    const std::string zone = record["AvailabilityZone"].required().text();
    const std::optional<Money> price = json_price(record["SpotPrice"], file);
    if (Listing* const listing = price ? listing_in_zone(record, zone, file) : nullptr) {
      Priced& known = latest[{listing, zone}];
      known = std::max(known, Priced(*time, *price));
    }
  }
  for (const auto& [where, priced] : latest) {
    where.first->offer(CapacityType::spot, where.second, priced.second);
    where.first->date(CapacityType::spot, iso_day(std::chrono::floor<std::chrono::days>(priced.first)));
  }
}

}  // namespace poolwright
