// SkyPilot's vms.csv for AWS, GCP and Azure: a row for each instance type and zone.
#include <poolwright/error.hpp>

#include <algorithm>
#include <array>
#include <map>
#include <set>
#include <utility>
#include <vector>

#include "model/labels.hpp"
#include "prices/formats.hpp"
#include "prices/regions.hpp"
#include "support/strings.hpp"

namespace poolwright {
namespace {

constexpr auto all_skypilot_columns = std::to_array<PriceColumn>({
    {"InstanceType"},
    {"AcceleratorName"},
    {"AcceleratorCount", PriceColumn::number},
    {"vCPUs", PriceColumn::number},
    {"MemoryGiB", PriceColumn::number},
    {"GpuInfo"},
    {"Price", PriceColumn::number},
    {"SpotPrice", PriceColumn::number},
    {"Region"},
    {"AvailabilityZone"},
    {"Arch"},
});

constexpr auto skypilot_prices = std::to_array<std::pair<std::string_view, CapacityType>>(
    {{"Price", CapacityType::on_demand}, {"SpotPrice", CapacityType::spot}});

/// What SkyPilot calls the GPUs that a GCP machine type comes with, by the start of its name.
constexpr auto bundled_gpus = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"a2-highgpu", "a100"},
    {"a2-megagpu", "a100"},
    {"a2-ultragpu", "a100-80gb"},
    {"a3-highgpu", "h100"},
    {"a3-edgegpu", "h100"},
    {"a3-megagpu", "h100-mega"},
    {"a3-ultragpu", "h200"},
    {"a4-highgpu", "b200"},
    {"g2-", "l4"},
    {"g4-", "rtxpro6000"},
});

Cloud skypilot_cloud(const PriceTable& table) {
  for (const CsvRow& cells : table.csv().rows) {
    const PriceRow row(table, cells);
    const std::string name = lowercase(row.text("InstanceType"));
    if (name.empty()) continue;
    if (const std::optional<Cloud> cloud = cloud_of_type(name)) return *cloud;
    row.reject("InstanceType", "unknown-cloud", cat(quote(name), " is no type of AWS, GCP or Azure"),
               "give SkyPilot's vms.csv for one of those");
  }
  return Cloud::gcp;  // Only there are accelerators listed by themselves.
}

/// The value of a key in `GpuInfo`, which is a Python literal: `{'Gpus': [{'Manufacturer': 'NVIDIA', ...`.
std::string_view gpu_info(std::string_view info, std::string_view key) {
  const std::size_t at = info.find(cat('\'', key, "':"));
  if (at == std::string_view::npos) return {};
  info.remove_prefix(std::min(info.find_first_not_of(" '", at + key.size() + 3), info.size()));
  return info.substr(0, info.find_first_of("',}"));
}

void read_accelerators(const PriceRow& row, Machine& machine) {
  const std::string name = row.label("AcceleratorName");
  if (name.empty()) return;
  const std::string_view info = row.text("GpuInfo");
  if (name.starts_with("inferentia") || name.starts_with("trainium")) {
    machine.accelerator_name = name;
    machine.accelerator_count = row.count("AcceleratorCount", 0).value_or(0);
    return;
  }
  machine.gpu_name = name;
  machine.gpu_manufacturer = label_spelling(gpu_info(info, "Manufacturer"));
  machine.gpu_memory_mib =
      std::clamp<std::int64_t>(parse_integer(gpu_info(info, "SizeInMiB")).value_or(0), 0, highest_listed_mib);
  row.read_gpu_count("AcceleratorCount", machine);
}

/// Zone IDs, such as `use1-az4`, have other names in each account, so no pool's zones would match them.
bool is_zone_id(std::string_view zone) { return zone.find("-az") != std::string_view::npos; }

/// Replaces the prices under zone IDs by their median. True if they differed.
bool fold_zone_ids(Listing& listing, CapacityType capacity_type) {
  std::vector<Money> prices;
  std::erase_if(listing.machine.offerings, [&](const Offering& one) {
    if (one.capacity_type != capacity_type || !is_zone_id(one.zone)) return false;
    prices.push_back(one.price_per_hour.value());
    return true;
  });
  if (prices.empty()) return false;
  std::ranges::sort(prices);
  Offering& everywhere = listing.offering(capacity_type, "");
  everywhere.price_per_hour = prices[prices.size() / 2];
  everywhere.estimated = prices.front() != prices.back();
  return everywhere.estimated;
}

class SkyPilotReader {
 public:
  SkyPilotReader(Cloud cloud, PriceFile& file)
      : cloud_(cloud), file_(&file), builtin_(builtin_price_file(cloud)) {}

  /// GCP's accelerators, which must all be read before its machines.
  void read_part(const PriceRow& row) {
    const std::string name = lowercase(row.type_name("AcceleratorName"));
    const std::int64_t count = row.count("AcceleratorCount", 1).value_or(1);
    const std::optional<PartCount> part = parts_named(name, count);
    const auto is_bundled = [&](const auto& gpus) { return gpus.second == name; };
    if (std::ranges::any_of(bundled_gpus, is_bundled)) {
      add_prices(row, bundles_[cat(name, ':', count)], [](Money price, CapacityType) { return price; });
    } else if (part) {
      Listing& listing = sheet_of(row).parts[part->model];
      const std::string zone = row.label("AvailabilityZone");
      // The smallest count gives the price of each, as in our own table.
      const auto [fewest, is_new] = fewest_.try_emplace({&listing, zone}, part->pieces);
      if (!is_new && fewest->second <= part->pieces) return;
      fewest->second = part->pieces;
      std::erase_if(listing.machine.offerings, [&](const Offering& one) { return one.zone == zone; });
      add_prices(row, listing, [&](Money price, CapacityType) { return part->each(price); });
    } else {
      file_->pass_over("of unknown accelerators");
    }
  }

  void read_machine(const PriceRow& row) {
    const std::string zone = row.label("AvailabilityZone");
    const bool local = is_zone_id(zone) ? std::ranges::count(zone, '-') > 1
                                        : !zone.empty() && region_of_plain_zone(cloud_, zone).empty();
    const bool mac = lowercase(row.text("Arch")).ends_with("_mac");
    if (mac || (cloud_ == Cloud::aws && local)) {
      file_->pass_over(mac ? "for macOS" : "in Local Zones");
      return;
    }

    Listing& listing = sheet_of(row).machines[row.type_name("InstanceType")];
    Machine& machine = listing.machine;
    machine.arch = kubernetes_arch(row.text("Arch"));
    machine.vcpus = row.count("vCPUs", 1).value_or(0);
    machine.memory_mib = row.mib_from_gib("MemoryGiB");
    // The built-in table knows GPUs better: SkyPilot has counted an eighth of one as one, and eight as 12.
    const Listing* const known = builtin_.sheets.front().machines.find(machine.name);
    if (known == nullptr) read_accelerators(row, machine);

    if (cloud_ != Cloud::gcp || !comes_with_accelerator(cloud_, machine.name)) {
      add_prices(row, listing, [](Money price, CapacityType) { return price; });
      return;
    }
    const Listing* const gpus = known == nullptr ? nullptr : bundle_of(known->machine);
    add_prices(row, listing, [&](Money price, CapacityType capacity_type) -> std::optional<Money> {
      for (const Offering& one : gpus == nullptr ? std::span<const Offering>() : gpus->machine.offerings) {
        if (one.capacity_type == capacity_type && one.zone == zone) return price + one.price_per_hour.value();
      }
      file_->pass_over("without a price for their GPUs");
      return std::nullopt;
    });
    adds_gpus_ = true;
  }

  void finish() {
    bool folded = false;
    for (PriceSheet& sheet : file_->sheets) {
      for (Listing& listing : sheet.machines) {
        for (const auto& [column, capacity_type] : skypilot_prices)
          folded = fold_zone_ids(listing, capacity_type) || folded;
      }
    }
    if (folded) {
      file_->notes.push_back(cat("The zones in ", file_->name,
                                 " are IDs, which each account names differently, so where their prices "
                                 "differ the median stands for all, as an estimate."));
    }
    if (adds_gpus_) {
      file_->notes.push_back(cat("GPU machines in ", file_->name,
                                 " are priced as host plus GPUs, without local SSDs. Such sums have been far "
                                 "below Google's prices for A2 and A3: check them."));
    }
  }

 private:
  /// These tables hold many regions, so a row without one cannot stand for them all.
  PriceSheet& sheet_of(const PriceRow& row) {
    const std::string region = row.label("Region");
    if (region.empty())
      row.reject("Region", "missing-value", "every row needs a region", "fill it in, or remove the row");
    return file_->sheet(cloud_, region);
  }

  [[nodiscard]] const Listing* bundle_of(const Machine& machine) const {
    for (const auto& [family, name] : bundled_gpus) {
      if (machine.name.starts_with(family)) return bundles_.find(cat(name, ':', machine.gpu_count));
    }
    return nullptr;
  }

  /// `total` makes the price to list, if there is one, from the row's.
  void add_prices(const PriceRow& row, Listing& listing, const auto& total) {
    for (const auto& [column, capacity_type] : skypilot_prices) {
      std::optional<Money> price = row.price(column);
      if (price == Money{}) {
        file_->pass_over("priced at zero");
        continue;
      }
      if (price) price = total(*price, capacity_type);
      // Azure sizes have been listed a second time, at a price that includes Windows.
      if (price && !listing.offer(capacity_type, row.label("AvailabilityZone"), *price))
        file_->pass_over("repeated at a higher price");
    }
  }

  Cloud cloud_;
  PriceFile* file_;
  PriceFile builtin_;
  Listings bundles_;  ///< The price of so many GPUs together, by names such as `h100:8`.
  std::map<std::pair<const Listing*, std::string>, std::int64_t> fewest_;
  bool adds_gpus_ = false;
};

}  // namespace

std::span<const PriceColumn> skypilot_columns() { return all_skypilot_columns; }

void read_skypilot(const CsvTable& csv, PriceFile& file) {
  const PriceTable table(csv, all_skypilot_columns);
  table.require("InstanceType");
  table.require("Region");
  const Cloud cloud = skypilot_cloud(table);
  SkyPilotReader reader(cloud, file);
  const auto is_part = [&](const PriceRow& row) {
    return cloud == Cloud::gcp && row.text("InstanceType").empty();
  };
  for (const CsvRow& cells : csv.rows) {
    if (is_part({table, cells})) reader.read_part({table, cells});
  }
  for (const CsvRow& cells : csv.rows) {
    if (!is_part({table, cells})) reader.read_machine({table, cells});
  }
  reader.finish();
}

}  // namespace poolwright
