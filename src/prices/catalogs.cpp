#include "prices/catalogs.hpp"

#include <poolwright/error.hpp>

#include <algorithm>
#include <filesystem>
#include <map>
#include <utility>

#include "catalog/price_list.hpp"
#include "document/text.hpp"
#include "model/labels.hpp"
#include "prices/formats.hpp"
#include "prices/layers.hpp"
#include "prices/regions.hpp"
#include "support/calendar.hpp"
#include "support/strings.hpp"

namespace poolwright {
namespace {

std::optional<std::chrono::sys_days> day_modified(const std::string& path) {
  std::error_code error;
  const auto time = std::filesystem::last_write_time(path, error);
  if (error) return std::nullopt;
  return std::chrono::floor<std::chrono::days>(std::chrono::file_clock::to_sys(time));
}

/// False if every price has a date already.
bool date_undated_prices(Listings& listings, const std::string& day) {
  bool any = false;
  for (Listing& listing : listings) {
    for (const Offering& one : listing.machine.offerings) {
      if (!one.price_per_hour || !listing.dates.at(static_cast<std::size_t>(one.capacity_type)).empty())
        continue;
      listing.date(one.capacity_type, day);
      any = true;
    }
  }
  return any;
}

/// The option lists at most one region for each cloud. With one cloud, any name is meant for it.
std::map<Cloud, std::string> wanted_regions(const std::string& option, const std::vector<Cloud>& clouds) {
  std::map<Cloud, std::string> wanted;
  for (std::size_t start = 0, end = 0; start < option.size(); start = end + 1) {
    end = std::min(option.find(',', start), option.size());
    std::string region = lowercase(trim(std::string_view(option).substr(start, end - start)));
    std::erase(region, ' ');  // Azure's portal writes `East US`.
    if (region.empty()) continue;
    const Cloud named = cloud_of_region(region);
    const Cloud cloud = std::ranges::count(clouds, named) > 0 ? named : clouds.front();
    if (const auto [earlier, is_new] = wanted.emplace(cloud, region); !is_new) {
      throw InputError({.code = "mixed-regions",
                        .message = cat(earlier->second, " and ", region, " are both asked of one cloud"),
                        .remedy = "name one region for each cloud that has a catalog"});
    }
  }
  return wanted;
}

bool sells_anything(const Catalog& catalog) {
  return std::ranges::any_of(catalog.types, [](const InstanceType& type) {
    return std::ranges::any_of(type.offerings,
                               [](const Offering& one) { return one.price_per_hour.has_value(); });
  });
}

[[noreturn]] void reject_unpriced(const LayeredList& layered, const std::string& file) {
  const auto& [list, without_specs] = layered;
  const std::string where = list.region.empty() ? "" : cat(" in ", list.region);
  if (!without_specs.empty()) {
    throw InputError({.code = "no-prices",
                      .place = {file},
                      .message = cat("the vCPUs, memory or GPUs of every type with a price", where,
                                     " are unknown: ", join(without_specs, 3)),
                      .remedy =
                          "name each as its cloud's API does (m5.large, n2-standard-4, Standard_D4s_v5), "
                          "or give its vcpus, memory_gib, gpu_name and gpu_count"});
  }
  throw InputError({.code = "no-prices",
                    .place = {file},
                    .message = cat("no instance type has a price", where, ", so none could be bought"),
                    .remedy = cat("add a file with their prices, or the built-in catalog, as in --catalog ",
                                  to_string(list.cloud), " --catalog ", file)});
}

void note_if_abroad(const Home& home, Catalog& catalog) {
  if (home.cloud && home.cloud != catalog.cloud) {
    catalog.notes.push_back(cat("The input is written for ", to_string(*home.cloud), ", not ",
                                to_string(catalog.cloud), ". To compare the two, give a catalog for each."));
  } else if (!home.region.empty() && !catalog.region.empty() && home.region != catalog.region) {
    catalog.notes.push_back(cat("The input is for ", home.region, ", but these are the prices of ",
                                catalog.region, ". A price file gives those of any region."));
  }
}

}  // namespace

CatalogReader::CatalogReader(const ReadOptions& options)
    : options_(&options), today_(today_or_clock(options.today)) {}

void CatalogReader::add(const std::string& entry) {
  const std::size_t before = entries_.size();
  for (const auto& [name, cloud] : cloud_names) {
    if (lowercase(entry) == name || lowercase(entry) == "all") entries_.push_back({cloud});
  }
  if (entries_.size() > before) return;

  std::error_code ignored;
  if (entry.find_first_of("./") == std::string::npos && !std::filesystem::exists(entry, ignored)) {
    throw InputError({.code = "unknown-catalog",
                      .message = cat("there is no built-in catalog named ", quote(entry)),
                      .remedy = R"(use "aws", "gcp", "azure" or "all", or give the path of a price file)"});
  }
  add_text(decode_text(read_file(entry), entry), entry, day_modified(entry));
}

void CatalogReader::add_text(std::string_view text, const std::string& name,
                             std::optional<std::chrono::sys_days> modified) {
  PriceFile& file = files_.emplace_back(read_price_file(text, name, today_));
  std::vector<Cloud> clouds;
  bool dated = false;
  for (PriceSheet& sheet : file.sheets) {
    if (std::ranges::count(clouds, sheet.cloud) == 0) clouds.push_back(sheet.cloud);
    if (!modified || today_ - *modified <= fresh_for) continue;
    dated = date_undated_prices(sheet.machines, iso_day(*modified)) || dated;
    dated = date_undated_prices(sheet.parts, iso_day(*modified)) || dated;
  }
  if (dated) {
    file.notes.push_back(cat("The prices in ", name, " have no date, so that of its last change, ",
                             iso_day(*modified), ", stands for it."));
  }
  for (const Cloud cloud : clouds) entries_.push_back({cloud, &file});
}

std::vector<Catalog> CatalogReader::finish(const Home& home) const {
  std::vector<Cloud> clouds;
  for (const Entry& entry : entries_) {
    if (std::ranges::count(clouds, entry.cloud) == 0) clouds.push_back(entry.cloud);
  }
  if (clouds.empty()) clouds.push_back(home.cloud.value_or(Cloud::aws));
  std::ranges::stable_partition(clouds, [&](Cloud cloud) { return cloud == home.cloud; });

  std::map<Cloud, std::string> wanted = wanted_regions(options_->region, clouds);
  std::vector<Catalog> catalogs;
  catalogs.reserve(clouds.size());
  for (const Cloud cloud : clouds)
    catalogs.push_back(catalog_for(cloud, wanted[cloud], cloud == home.cloud ? home.region : ""));
  if (entries_.empty() && clouds.front() != Cloud::aws) {
    catalogs.front().notes.push_back(cat("The input is written for ",
                                         home.cloud == Cloud::gcp ? "GKE" : "AKS", ", so the built-in ",
                                         catalogs.front().name, " catalog is used."));
  }
  note_if_abroad(home, catalogs.front());
  return catalogs;
}

Catalog CatalogReader::catalog_for(Cloud cloud, const std::string& wanted,
                                   const std::string& home_region) const {
  const auto is_file = [&](const Entry& entry) { return entry.cloud == cloud && entry.file != nullptr; };
  const bool accelerated_only = options_->accelerated_only;
  if (std::ranges::none_of(entries_, is_file)) {
    Catalog catalog = catalog_of(builtin_price_list(cloud, accelerated_only), accelerated_only);
    if (wanted.empty() || wanted == catalog.region) return catalog;
  }

  // A built-in catalog that lacks the wanted region also comes this way, to be refused as a file would be.
  std::optional<PriceFile> builtin;
  std::vector<const PriceFile*> files;
  for (const Entry& entry : entries_.empty() ? std::vector<Entry>{{cloud}} : entries_) {
    if (entry.cloud != cloud) continue;
    if (entry.file == nullptr && !builtin) builtin = builtin_price_file(cloud);
    const PriceFile* const file = entry.file == nullptr ? &*builtin : entry.file;
    std::erase(files, file);
    // List prices never replace the user's own, whichever is named first.
    files.insert(entry.file == nullptr ? files.begin() : files.end(), file);
  }
  RegionChoice choice = choose_region(cloud, files, wanted, home_region);
  LayeredList layered = layer_files(cloud, choice.region, files);
  PriceList& list = layered.list;
  if (!choice.note.empty()) list.notes.insert(list.notes.begin(), std::move(choice.note));
  Catalog catalog = catalog_of(list, accelerated_only);
  if (accelerated_only && !sells_anything(catalog)) catalog = catalog_of(list);
  if (!sells_anything(catalog)) reject_unpriced(layered, files.front()->name);
  return catalog;
}

}  // namespace poolwright
