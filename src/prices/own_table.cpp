// Our own CSV: a row for each instance type, region and zone, with as many of its specs as the user knows.
#include <algorithm>
#include <array>
#include <map>
#include <set>
#include <utility>
#include <vector>

#include "catalog/accelerators.hpp"
#include "model/names.hpp"
#include "prices/formats.hpp"
#include "prices/regions.hpp"
#include "support/calendar.hpp"
#include "support/strings.hpp"

namespace poolwright {
namespace {

constexpr std::string_view name_column = "instance_type";
constexpr std::string_view part_column = "accelerator";
constexpr std::string_view price_column = "on_demand_usd_per_hour";
constexpr std::string_view spot_column = "spot_usd_per_hour";
constexpr std::string_view date_column = "price_date";
constexpr std::string_view nvidia_column = "allocatable_nvidia_gpu";

constexpr auto all_own_columns = std::to_array<PriceColumn>({
    {name_column, PriceColumn::text, {"machine_type", "vm_size"}},
    {part_column},
    {"count", PriceColumn::number},
    {"cloud"},
    {"region"},
    {"zones", PriceColumn::text, {"zone", "availability_zone"}},
    {price_column, PriceColumn::number},
    {spot_column, PriceColumn::number},
    {date_column},
    {"arch"},
    {"category"},
    {"family"},
    {"generation", PriceColumn::number},
    {"size"},
    {"cpu_manufacturer"},
    {"hypervisor"},
    {"vcpus", PriceColumn::number},
    {"memory_mib", PriceColumn::number},
    {"memory_gib", PriceColumn::number},
    {"local_nvme_gb", PriceColumn::number, {"local_ssd_gb"}},
    {"network_mbps", PriceColumn::number},
    {"efa", PriceColumn::number},
    {"gpu_name"},
    {"gpu_manufacturer"},
    {"gpu_count", PriceColumn::number},
    {"gpu_memory_mib", PriceColumn::number},
    {"accelerator_name"},
    {"accelerator_count", PriceColumn::number},
    {"allocatable_cpu_milli", PriceColumn::number},
    {"allocatable_memory_mib", PriceColumn::number},
    {"allocatable_pods", PriceColumn::number},
    {nvidia_column, PriceColumn::number},
});

constexpr auto text_columns = std::to_array<std::pair<std::string_view, std::string Machine::*>>({
    {"category", &Machine::category},
    {"family", &Machine::family},
    {"size", &Machine::size},
    {"cpu_manufacturer", &Machine::cpu_manufacturer},
    {"hypervisor", &Machine::hypervisor},
    {"gpu_manufacturer", &Machine::gpu_manufacturer},
    {"gpu_name", &Machine::gpu_name},
    {"accelerator_name", &Machine::accelerator_name},
});

struct CountColumn {
  std::string_view name;
  std::int64_t Machine::* fact;
  std::int64_t least = 0;
  std::int64_t most = highest_listed_count;
};

constexpr auto count_columns = std::to_array<CountColumn>({
    {"vcpus", &Machine::vcpus, 1},
    {"memory_mib", &Machine::memory_mib, 1, highest_listed_mib},
    {"allocatable_pods", &Machine::pods, 1},
    {"gpu_memory_mib", &Machine::gpu_memory_mib, 0, highest_listed_mib},
    {"accelerator_count", &Machine::accelerator_count},
    {"local_nvme_gb", &Machine::local_nvme_gb},
    {"network_mbps", &Machine::network_mbps, 0, 1'000'000'000},
    {"efa", &Machine::efa},
});

/// Other columns are the user's own, but a misspelt one would lose its figures unnoticed.
void refuse_misspelt_columns(const PriceTable& table) {
  const bool has_memory = table.has("memory_mib") || table.has("memory_gib");
  std::vector<std::string> absent;
  for (const PriceColumn& column : all_own_columns) {
    // A short name is close to too many ordinary words.
    if (table.has(column.name) || column.name.size() < 7 || column.name == part_column) continue;
    if (!has_memory || !column.name.starts_with("memory_")) absent.emplace_back(column.name);
  }
  const CsvRow& header = table.csv().header;
  for (std::size_t i = 0; i < header.size(); ++i) {
    if (table.knows(i)) continue;
    if (const std::optional<std::string> meant = closest(header[i].text, absent)) {
      reject_cell(table.csv(), header, i, "unknown-column",
                  cat("this is not a known column, but ", *meant, " is"),
                  "use that name and its unit, or a clearly different name for a column to be ignored");
    }
  }
}

/// One called `location`, `os` or `spot_price` may have been meant to count.
void note_ignored_columns(const PriceTable& table, PriceFile& file) {
  const CsvRow& header = table.csv().header;
  std::vector<std::string> ignored;
  for (std::size_t i = 0; i < header.size(); ++i) {
    const bool of_parts = i == table.position(part_column) || i == table.position("count");
    const bool read = table.knows(i) && !(of_parts && table.has(name_column));
    if (!read && !header[i].text.empty()) ignored.push_back(quote(header[i].text));
  }
  if (!ignored.empty()) file.notes.push_back(cat("Columns ignored in ", file.name, ": ", join(ignored), '.'));
}

void read_allocatable(const PriceRow& row, Machine& machine) {
  const auto read = [&](std::string_view column, std::string_view resource, std::int64_t unit,
                        std::int64_t advertised) {
    const std::optional<std::int64_t> amount = row.count(column, 0, highest_listed_mib);
    if (!amount) return;
    if (advertised > 0 && *amount > advertised) {
      row.reject(column, "out-of-range", cat(*amount, " is more than the type's ", advertised),
                 "check both numbers and their units");
    }
    machine.allocatable.emplace(resource, *amount * unit);
  };
  read("allocatable_cpu_milli", resource::cpu, 1, machine.vcpus * 1000);
  read("allocatable_memory_mib", resource::memory, std::int64_t{1} << 20U, machine.memory_mib);
  read(nvidia_column, resource::nvidia_gpu, 1, 0);
}

/// A count alone does not say which resource the devices are.
void check_devices(const PriceRow& row, Cloud cloud, const Machine& machine) {
  if (machine.accelerator_count > 0 && machine.accelerator_name.empty()) {
    row.reject("accelerator_count", "missing-value", "the row does not say what these accelerators are",
               "give accelerator_name, such as inferentia2 or trainium");
  }
  if (machine.allocatable.contains(resource::nvidia_gpu)) return;
  if (!machine.gpu_name.empty() && row.text("gpu_count").empty()) {
    row.reject("gpu_name", "missing-value", "the row does not say how many of these GPUs there are",
               "give gpu_count, or leave gpu_name empty");
  }
  if (machine.gpu_count == 0) return;
  const std::string& maker = machine.gpu_manufacturer;
  const std::string remedy = cat("give gpu_manufacturer as nvidia, amd or habana, or give ", nvidia_column);
  if (!maker.empty() && maker != "nvidia" && maker != "amd" && maker != "habana")
    row.reject("gpu_manufacturer", "bad-value", cat(quote(maker), " is not a known maker of GPUs"), remedy);
  // What such a family comes with may yet be known from another table.
  if (maker.empty() && find_accelerator(machine.gpu_name) == nullptr &&
      !comes_with_accelerator(cloud, machine.name))
    row.reject("gpu_count", "missing-value", "the row does not say who makes these GPUs", remedy);
}

Listing read_specs(const PriceRow& row, Cloud cloud) {
  if (const std::string_view name = row.text(name_column); name.find('+') != std::string_view::npos) {
    row.reject(
        name_column, "bad-value", cat(quote(name), " is made of parts that have their own prices"),
        "price the machine type alone here, and its GPUs or TPUs in a table with an accelerator column");
  }
  Listing listing{{.name = std::string(row.type_name(name_column)), .arch = row.arch("arch")}};
  Machine& machine = listing.machine;
  for (const auto& [column, fact] : text_columns) machine.*fact = row.label(column);
  if (const auto generation = row.count("generation", 0)) machine.generation = cat(*generation);
  for (const CountColumn& column : count_columns) {
    const std::optional<std::int64_t> count = row.count(column.name, column.least, column.most);
    machine.*column.fact = count.value_or(0);
    if (count == 0) listing.lacks.push_back(column.fact);
  }
  if (machine.memory_mib == 0) machine.memory_mib = row.mib_from_gib("memory_gib");
  row.read_gpu_count("gpu_count", machine);
  if (machine.gpu_count == 0 && machine.gpu_parts == 1 && !row.text("gpu_count").empty())
    listing.lacks.push_back(&Machine::gpu_count);
  read_allocatable(row, machine);
  check_devices(row, cloud, machine);
  return listing;
}

std::optional<Cloud> stated_cloud(const PriceRow& row) {
  const std::string word = lowercase(row.text("cloud"));
  if (word.empty()) return cloud_of_type(lowercase(row.text(name_column)));
  if (word == "aws" || word == "eks" || word == "amazon") return Cloud::aws;
  if (word == "gcp" || word == "gke" || word == "google") return Cloud::gcp;
  if (word == "azure" || word == "aks") return Cloud::azure;
  row.reject("cloud", "bad-value", cat(quote(row.text("cloud")), " is not a known cloud"),
             "write aws, gcp or azure");
}

/// The zones of a row by their regions. An empty name stands for all, or for an unknown one.
std::map<std::string, std::vector<std::string>> zones_by_region(const PriceRow& row, Cloud cloud) {
  std::string region = row.label("region");
  if (cloud == Cloud::azure) std::erase(region, '-');  // The portal writes `East US`.
  if (const std::string meant = region_of_plain_zone(cloud, region); !meant.empty()) {
    row.reject("region", "bad-value", cat(quote(region), " is a zone, not a region"),
               cat("write ", meant, ", or call this column zone"));
  }
  std::map<std::string, std::vector<std::string>> found;
  for (std::string& zone : row.labels("zones")) {
    if (zone.size() == 1 && !region.empty()) zone = cat(region, cloud == Cloud::aws ? "" : "-", zone);
    const std::string own_region = region_of_plain_zone(cloud, zone);
    if (region.empty() && own_region.empty()) {
      row.reject("zones", "bad-value", cat(quote(zone), " does not say which region it is in"),
                 "write a zone's whole name, such as us-east-1a, or fill in a region column");
    }
    if (!region.empty() && !own_region.empty() && own_region != region)
      row.reject("zones", "bad-value", cat(quote(zone), " is not in ", region), "correct one or the other");
    found[region.empty() ? own_region : region].push_back(std::move(zone));
  }
  if (found.empty()) found[region] = {""};
  return found;
}

std::optional<Money> stated_price(const PriceRow& row, std::string_view column) {
  const std::optional<Money> price = row.price(column);
  if (price == Money{}) {
    row.reject(column, "bad-price", cat(quote(row.text(column)), " is less than $0.000001"),
               "give a price above zero, or leave the cell empty if it is unknown");
  }
  return price;
}

class OwnTableReader {
 public:
  OwnTableReader(const PriceTable& table, PriceFile& file) : table_(&table), file_(&file) {
    std::set<Cloud> clouds;
    for (const CsvRow& cells : table.csv().rows) {
      const PriceRow row(table, cells);
      if (const std::optional<Cloud> cloud = stated_cloud(row)) clouds.insert(*cloud);
      const DateReadings date = date_readings(row.text(date_column));
      days_first_ = days_first_ || (date.day_first && !date.month_first);
      months_first_ = months_first_ || (date.month_first && !date.day_first);
    }
    if (clouds.size() == 1) usual_cloud_ = *clouds.begin();
  }

  void read_machine(const PriceRow& row) {
    const Cloud cloud = stated_cloud(row).value_or(usual_cloud_);
    const Listing specs = read_specs(row, cloud);
    for (const auto& [region, zones] : zones_by_region(row, cloud)) {
      Listing& listing = file_->sheet(cloud, region).machines[specs.machine.name];
      add_specs(row, specs, listing);
      add_prices(row, zones, {}, listing);
    }
  }

  /// The parts of a model cost the same each, to within rounding, so its smallest count gives the price.
  void read_parts() {
    std::multimap<std::int64_t, std::pair<PartCount, PriceRow>> by_count;
    for (const CsvRow& cells : table_->csv().rows) {
      const PriceRow row(*table_, cells);
      if (const auto part = parts_named(row.type_name(part_column), row.count("count", 1).value_or(1))) {
        by_count.emplace(part->pieces, std::pair(*part, row));
      } else {
        file_->pass_over("of unknown accelerators");
      }
    }
    std::map<std::pair<const Listing*, std::string>, std::int64_t> fewest;
    for (const auto& [pieces, entry] : by_count) {
      const auto& [part, row] = entry;
      for (auto [region, zones] : zones_by_region(row, Cloud::gcp)) {
        Listing& listing = file_->sheet(Cloud::gcp, region).parts[part.model];
        std::erase_if(zones, [&, count = pieces](const std::string& zone) {
          return fewest.try_emplace({&listing, zone}, count).first->second < count;
        });
        add_prices(row, zones, part, listing);
      }
    }
  }

 private:
  /// A type's later rows may repeat its specs, or leave them all out.
  void add_specs(const PriceRow& row, Listing specs, Listing& listing) {
    const Machine nothing{.name = listing.machine.name};
    specs.machine.name = nothing.name;
    if (specs.machine == nothing && specs.lacks.empty()) return;
    std::vector<Offering> offerings = std::exchange(listing.machine.offerings, {});
    if (listing.machine != nothing && listing.machine != specs.machine) reject_repeat(row, listing, "specs");
    listing.machine = std::move(specs.machine);
    listing.machine.offerings = std::move(offerings);
    listing.lacks = std::move(specs.lacks);
  }

  void add_prices(const PriceRow& row, const std::vector<std::string>& zones, PartCount part,
                  Listing& listing) {
    first_lines_.try_emplace(&listing, row.line());
    const std::string date = price_date(row);
    for (const auto& [column, capacity_type] :
         {std::pair(price_column, CapacityType::on_demand), std::pair(spot_column, CapacityType::spot)}) {
      const std::optional<Money> price = stated_price(row, column);
      for (const std::string& zone : zones) {
        if (price) {
          if (!listing.offer(capacity_type, zone, part.each(*price))) reject_repeat(row, listing, "prices");
          listing.date(capacity_type, date);
        } else if (capacity_type == CapacityType::on_demand && row.text(spot_column).empty()) {
          listing.offering(capacity_type, zone);
        }
      }
    }
  }

  /// The column's other dates decide whether 01/02/2026 starts with the day.
  [[nodiscard]] std::string price_date(const PriceRow& row) const {
    const std::string_view text = row.text(date_column);
    if (text.empty()) return "";
    const auto [day_first, month_first] = date_readings(text);
    if (!day_first && !month_first)
      row.reject(date_column, "bad-value", cat(quote(text), " is not a date"), "write it as YYYY-MM-DD");
    if (!day_first || !month_first || day_first == month_first)
      return iso_day(day_first ? *day_first : *month_first);
    if (days_first_ == months_first_) {
      row.reject(date_column, "ambiguous-date", cat(quote(text), " could start with the day or the month"),
                 cat("write ", iso_day(*day_first), " or ", iso_day(*month_first)));
    }
    return iso_day(days_first_ ? *day_first : *month_first);
  }

  [[noreturn]] void reject_repeat(const PriceRow& row, const Listing& listing, std::string_view what) const {
    row.reject(table_->has(name_column) ? name_column : part_column, "duplicate-type",
               cat(quote(listing.machine.name), " is also on line ", first_lines_.at(&listing),
                   ", with other ", what),
               "keep one row, or tell them apart in a region or zone column");
  }

  const PriceTable* table_;
  PriceFile* file_;
  Cloud usual_cloud_ = Cloud::aws;  ///< Of the rows whose names tell nothing.
  bool days_first_ = false;
  bool months_first_ = false;
  std::map<const Listing*, int> first_lines_;
};

}  // namespace

std::span<const PriceColumn> own_table_columns() { return all_own_columns; }

void read_own_table(const CsvTable& csv, PriceFile& file) {
  const PriceTable table(csv, all_own_columns);
  if (!table.has(part_column)) table.require(name_column);
  table.require(price_column, spot_column);
  refuse_misspelt_columns(table);
  note_ignored_columns(table, file);
  OwnTableReader reader(table, file);
  if (table.has(name_column)) {
    for (const CsvRow& cells : csv.rows) reader.read_machine({table, cells});
  } else {
    reader.read_parts();
  }
}

}  // namespace poolwright
