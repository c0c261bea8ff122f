#include "prices/price_file.hpp"

#include <algorithm>
#include <cstdlib>

#include "catalog/accelerators.hpp"
#include "support/strings.hpp"

namespace poolwright {

Offering& Listing::offering(CapacityType capacity_type, std::string_view zone) {
  for (Offering& one : machine.offerings) {
    if (one.capacity_type == capacity_type && one.zone == zone) return one;
  }
  return machine.offerings.emplace_back(Offering{.capacity_type = capacity_type, .zone = std::string(zone)});
}

bool Listing::offer(CapacityType capacity_type, std::string_view zone, Money price) {
  std::optional<Money>& listed = offering(capacity_type, zone).price_per_hour;
  const Money earlier = listed.value_or(price);
  listed = std::min(earlier, price);
  return earlier == price;
}

void Listing::date(CapacityType capacity_type, const std::string& day) {
  std::string& oldest = dates.at(static_cast<std::size_t>(capacity_type));
  if (!day.empty() && (oldest.empty() || day < oldest)) oldest = day;
}

bool Listing::has_price() const {
  return std::ranges::any_of(machine.offerings,
                             [](const Offering& one) { return one.price_per_hour.has_value(); });
}

Listing& Listings::operator[](std::string_view name) {
  const auto [entry, is_new] = index_.try_emplace(lowercase(name), all_.size());
  if (is_new) all_.emplace_back().machine.name = name;
  return all_[entry->second];
}

const Listing* Listings::find(std::string_view name) const {
  const auto entry = index_.find(lowercase(name));
  return entry == index_.end() ? nullptr : &all_[entry->second];
}

bool PriceSheet::has_price() const {
  return std::ranges::any_of(machines, &Listing::has_price) ||
         std::ranges::any_of(parts, &Listing::has_price);
}

PriceSheet& PriceFile::sheet(Cloud cloud, std::string_view region) {
  for (PriceSheet& one : sheets) {
    if (one.cloud == cloud && one.region == region) return one;
  }
  return sheets.emplace_back(PriceSheet{.cloud = cloud, .region = std::string(region)});
}

void PriceFile::pass_over(std::string_view reason) {
  const auto found = std::ranges::find(passed_over, reason, [](const auto& tally) { return tally.first; });
  ++(found == passed_over.end() ? passed_over.emplace_back(reason, 0) : *found).second;
}

std::string PriceFile::passed_over_counts() const {
  auto tallies = passed_over;
  std::ranges::sort(tallies, {}, [](const auto& tally) { return std::pair(-tally.second, tally.first); });
  std::vector<std::string> counts;
  counts.reserve(tallies.size());
  for (const auto& [reason, count] : tallies) counts.push_back(cat(count, ' ', reason));
  return join(counts);
}

PriceFile builtin_price_file(Cloud cloud) {
  PriceList list = builtin_price_list(cloud);
  PriceFile file{.name = std::move(list.name), .notes = std::move(list.notes)};
  PriceSheet& sheet = file.sheet(cloud, list.region);
  const auto add = [&](Listings& listings, Machine machine) {
    Listing& listing = listings[machine.name];
    listing.machine = std::move(machine);
    for (const Offering& one : listing.machine.offerings) {
      if (one.price_per_hour && !one.estimated) listing.date(one.capacity_type, list.price_date);
    }
  };
  for (Machine& machine : list.machines) add(sheet.machines, std::move(machine));
  for (PricedPart& part : list.parts) {
    add(sheet.parts, {.name = std::move(part.model), .offerings = std::move(part.offerings)});
  }
  return file;
}

bool comes_with_accelerator(Cloud cloud, std::string_view name) {
  const std::string lower = lowercase(name);
  if (cloud == Cloud::azure) return lower.starts_with("standard_n");
  if (cloud != Cloud::gcp || lower.size() < 2 || lower == "g1-small") return false;
  return ((lower[0] == 'a' || lower[0] == 'g') && is_digit(lower[1])) || lower.starts_with("ct") ||
         lower.starts_with("tpu");
}

bool set_gpu_count(Machine& machine, std::int64_t thousandths) {
  if (thousandths % 1000 == 0) {
    machine.gpu_count = thousandths / 1000;
    return true;
  }
  // A spreadsheet may have rounded an eighth to 0.13.
  const std::int64_t parts = (1000 + thousandths / 2) / thousandths;
  if (parts < 2 || parts > 16 || std::abs(parts * thousandths - 1000) > parts * 5) return false;
  machine.gpu_parts = parts;
  return true;
}

std::optional<PartCount> parts_named(std::string_view name, std::int64_t count) {
  std::string model = lowercase(name);
  const std::size_t dash = model.rfind('-');
  if (const auto size = parse_integer(std::string_view(model).substr(dash + 1));
      model.starts_with("tpu-") && size && *size > 0 && *size <= highest_listed_count) {
    model.erase(dash);
    if (model == "tpu-v5litepod") model = "tpu-v5e";
    // The other generations are named by their cores, of which a chip has two.
    count *= model.ends_with('e') ? *size : (*size + 1) / 2;
  }
  const Accelerator* const accelerator = find_accelerator(model);
  if (accelerator == nullptr) return std::nullopt;
  return PartCount{accelerator->model, count};
}

std::string label_spelling(std::string_view text) {
  std::string value = lowercase(text);
  std::ranges::replace(value, ' ', '-');
  return value;
}

}  // namespace poolwright
