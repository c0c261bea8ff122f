#include "prices/regions.hpp"

#include <poolwright/error.hpp>

#include <algorithm>
#include <vector>

#include "support/strings.hpp"

namespace poolwright {
namespace {

struct FileRegions {
  const PriceFile* file;
  std::vector<std::string> regions;  ///< Sorted.

  [[nodiscard]] bool has(const std::string& region) const {
    return std::ranges::binary_search(regions, region);
  }
  [[nodiscard]] std::string describe(std::size_t most) const {
    return cat(file->name, " has prices for ", join(regions, most));
  }
};

std::vector<FileRegions> named_regions(Cloud cloud, std::span<const PriceFile* const> files, bool priced) {
  std::vector<FileRegions> found;
  for (const PriceFile* file : files) {
    FileRegions one{file, {}};
    for (const PriceSheet& sheet : file->sheets) {
      if (sheet.cloud == cloud && !sheet.region.empty() && sheet.has_price() == priced)
        one.regions.push_back(sheet.region);
    }
    std::ranges::sort(one.regions);
    if (!one.regions.empty()) found.push_back(std::move(one));
  }
  return found;
}

[[noreturn]] void reject_region(const FileRegions& source, const std::string& wanted) {
  throw InputError(
      {.code = "unknown-region",
       .message = cat(source.describe(SIZE_MAX), ", and none for ", quote(wanted)),
       .remedy = cat("choose a region that it has, or give a price file for ", wanted, " in its place")});
}

[[noreturn]] void reject_mixed_regions(const std::vector<FileRegions>& sources) {
  std::string message = "these catalogs have no region in common";
  for (const FileRegions& source : sources)
    message += cat(&source == sources.data() ? ": " : "; ", source.describe(4));
  throw InputError({.code = "mixed-regions",
                    .message = std::move(message),
                    .remedy = "give only those of one region, as a file needs no built-in catalog under it"});
}

}  // namespace

std::string region_of_plain_zone(Cloud cloud, std::string_view zone) {
  if (zone.size() < 4) return "";
  const auto dashes = std::ranges::count(zone, '-');
  const char separator = zone[zone.size() - 2];
  if (cloud == Cloud::aws) {
    // A Local Zone has a number before its last: us-east-1-atl-2a.
    const std::string_view region = zone.substr(0, zone.size() - 1);
    const bool one_number = std::ranges::count_if(region, is_digit) == 1;
    return dashes >= 2 && is_digit(separator) && one_number ? std::string(region) : "";
  }
  const bool fits = cloud == Cloud::gcp ? dashes == 2 : dashes == 1 && is_digit(zone.back());
  return fits && separator == '-' ? std::string(zone.substr(0, zone.size() - 2)) : "";
}

Cloud cloud_of_region(std::string_view region) {
  const auto dashes = std::ranges::count(region, '-');
  if (dashes == 0) return Cloud::azure;
  return dashes == 1 ? Cloud::gcp : Cloud::aws;
}

RegionChoice choose_region(Cloud cloud, std::span<const PriceFile* const> files, const std::string& wanted,
                           const std::string& of_input) {
  const std::vector<FileRegions> sources = named_regions(cloud, files, true);
  if (!wanted.empty()) {
    for (const FileRegions& source : sources) {
      if (!source.has(wanted)) reject_region(source, wanted);
    }
    return {wanted};
  }
  if (sources.empty()) {
    // A list of zones may still say where the prices hold.
    for (const FileRegions& source : named_regions(cloud, files, false)) {
      if (source.has(of_input)) return {of_input};
      if (source.regions.size() == 1) return {source.regions.front()};
    }
    return {};
  }

  FileRegions common = sources.front();
  for (const FileRegions& source : sources) {
    std::erase_if(common.regions, [&](const std::string& region) { return !source.has(region); });
  }
  if (common.regions.empty()) reject_mixed_regions(sources);
  if (common.has(of_input)) return {of_input};
  if (common.regions.size() == 1) return {common.regions.front()};
  if (const std::string usual = builtin_price_list(cloud, true).region; common.has(usual)) {
    return {usual, cat("Of the ", common.regions.size(), " regions in ", common.file->name, ", ", usual,
                       " is used; the region option (--region) chooses another.")};
  }
  throw InputError({.code = "ambiguous-region",
                    .place = {common.file->name},
                    .message = cat("there are prices for several regions: ", join(common.regions)),
                    .remedy = cat("choose one with the region option, as in --region ", common.regions[0])});
}

}  // namespace poolwright
