// GCP's machine types, from its API or gcloud, and the prices that Karpenter's GCP provider ships.
#include <array>
#include <utility>

#include "model/labels.hpp"
#include "prices/formats.hpp"
#include "prices/regions.hpp"
#include "support/strings.hpp"

namespace poolwright {
namespace {

constexpr auto all_gcloud_columns = std::to_array<PriceColumn>({
    {"name"},
    {"zone"},
    {"cpus", PriceColumn::number},
    {"memory_gb", PriceColumn::number},  // GiB, in fact.
    {"deprecated"},
});

/// `zone` may be a URL. A type that is only `DEPRECATED` can still be launched.
void add_gcp_type(Machine machine, std::string_view zone, std::string_view state, PriceFile& file) {
  if (lowercase(state) == "obsolete" || lowercase(state) == "deleted") {
    file.pass_over("obsolete");
    return;
  }
  zone.remove_prefix(zone.rfind('/') + 1);
  Listing& listing = file.sheet(Cloud::gcp, region_of_plain_zone(Cloud::gcp, zone)).machines[machine.name];
  machine.offerings = std::move(listing.machine.offerings);
  listing.machine = std::move(machine);
  listing.offering(CapacityType::on_demand, zone);
}

}  // namespace

std::span<const PriceColumn> gcloud_columns() { return all_gcloud_columns; }

void read_gcloud_table(const CsvTable& csv, PriceFile& file) {
  const PriceTable table(csv, all_gcloud_columns);
  table.require("memory_gb");
  for (const CsvRow& cells : csv.rows) {
    const PriceRow row(table, cells);
    add_gcp_type({.name = lowercase(row.type_name("name")),
                  .vcpus = row.count("cpus", 1).value_or(0),
                  .memory_mib = row.mib_from_gib("memory_gb")},
                 lowercase(row.text("zone")), row.text("deprecated"), file);
  }
}

void read_gcp_machine_types(JsonRecords records, PriceFile& file) {
  for (const Field& type : records) {
    Machine machine{.name = type["name"].required().text(),
                    .arch = kubernetes_arch(type["architecture"].text()),
                    .vcpus = type["guestCpus"].integer(0, 1, highest_listed_count),
                    .memory_mib = type["memoryMb"].required().integer(0, 1, highest_listed_mib)};
    for (const Field& accelerator : type["accelerators"].items()) {
      // The others are TPU hosts, whose chips follow from their names.
      const std::string name = accelerator["guestAcceleratorType"].text();
      if (!name.starts_with("nvidia-")) continue;
      machine.gpu_name = name;
      machine.gpu_manufacturer = "nvidia";
      machine.gpu_count = accelerator["guestAcceleratorCount"].integer(0, 0, highest_listed_count);
    }
    // The three smallest G4 types list one GPU, but have a part of one.
    if (machine.name.starts_with("g4-") && machine.gpu_count == 1 && 48 % machine.vcpus == 0 &&
        machine.vcpus < 48) {
      machine.gpu_count = 0;
      machine.gpu_parts = 48 / machine.vcpus;
    }
    add_gcp_type(std::move(machine), type["zone"].text(), type["deprecated"]["state"].text(), file);
  }
}

void read_karpenter_gcp_prices(JsonRecords records, PriceFile& file) {
  for (const Field& record : records) {
    for (const auto& [region, prices] : record["prices"].entries()) {
      for (const auto& [key, capacity_type] :
           {std::pair("on_demand", CapacityType::on_demand), std::pair("spot", CapacityType::spot)}) {
        for (const auto& [name, amount] : prices[key].entries()) {
          if (const std::optional<Money> price = json_price(amount, file))
            file.sheet(Cloud::gcp, region).machines[name].offer(capacity_type, "", *price);
        }
      }
    }
  }
}

}  // namespace poolwright
