// What a team really pays and can get: our own Overrides manifest, and Karpenter's NodeOverlay.
#include <algorithm>
#include <array>
#include <ranges>

#include "catalog/accelerators.hpp"
#include "model/labels.hpp"
#include "model/names.hpp"
#include "model/quantity.hpp"
#include "model/validate.hpp"
#include "read/constraints.hpp"
#include "read/objects.hpp"
#include "read/pool_fields.hpp"
#include "support/strings.hpp"

namespace poolwright {
namespace {

constexpr std::int64_t whole_in_millionths = 1'000'000;

/// `22%` in millionths of the whole. Unset if it is no percentage.
std::optional<std::int64_t> parse_percentage(std::string_view text) {
  text = trim(text);
  const auto percent = text.ends_with('%') ? parse_millionths(text.substr(0, text.size() - 1)) : std::nullopt;
  return percent ? std::optional(saturate((Wide{*percent} + 50) / 100)) : std::nullopt;
}

std::int64_t read_discount(const Field& field) {
  const std::string text = field.word();
  const auto millionths = parse_percentage(text);
  if (millionths && *millionths <= whole_in_millionths) return *millionths;
  field.fail("bad-value",
             cat(quote(text), parse_millionths(text) ? " could be a fraction, a percentage or dollars"
                                                     : " is not a percentage from 0% to 100%"),
             "write what is taken off, with a percent sign: 22% or 7.5%");
}

bool names_device(const std::string& resource) {
  return is_extended(resource) || resource.starts_with("hugepages-");
}

Resources read_measured(const Field& field) {
  const std::array<std::string, 4> standard = {cat(resource::cpu), cat(resource::memory),
                                               cat(resource::storage), cat(resource::pods)};
  for (const auto& [name, amount] : field.entries()) {
    // A Node's own `allocatable` may be pasted in whole.
    const bool named = names_device(name) || name.starts_with("attachable-volumes-");
    if (!named && std::ranges::count(standard, name) == 0) {
      const auto meant =
          lowercase(name).starts_with("gpu") ? cat(resource::nvidia_gpu) : closest(name, standard);
      amount.fail("bad-resource", "no node has a resource of this name",
                  meant ? cat("write ", quote(*meant)) : "name it as the node's `status.allocatable` does");
    }
    const Quantity units = amount.required().quantity() / 1000;
    if (units > most_capacity / 1000) amount.fail("bad-value", "no node has this much", "check its suffix");
    if ((name == resource::memory || name == resource::storage) && units < 10'000'000) {
      amount.fail("bad-value", cat(quote(amount.text()), " is less than ten megabytes"),
                  R"(write it with a suffix, such as "14Gi")");
    }
  }
  return to_resources(field.quantities());
}

Override read_override(const Field& field, std::optional<Cloud> cloud) {
  field.required().refuse_unknown_keys(
      "instanceTypes accelerators zones pools capacityType price discount fee unavailable allocatable");
  Override rule{.cloud = cloud,
                .instance_types = read_names(filled_condition(field["instanceTypes"])),
                .accelerators = read_names(filled_condition(field["accelerators"])),
                .zones = read_zone_names(filled_condition(field["zones"])),
                .pools = read_names(filled_condition(field["pools"])),
                .unavailable = field["unavailable"].boolean(),
                .allocatable = read_measured(field["allocatable"]),
                .origin = field.origin()};
  for (const std::string& name : rule.accelerators) check_accelerator(name, field["accelerators"]);
  if (field["capacityType"]) rule.capacity_type = field["capacityType"].choice(capacity_type_names);
  if (field["price"] && field["discount"]) {
    field["discount"].fail("bad-value", "a rule sets a price or a discount, not both",
                           "give the price after the discount");
  }
  if (field["price"]) rule.price_per_hour = read_price(field["price"]);
  if (field["discount"]) rule.discount_millionths = read_discount(field["discount"]);
  if (field["fee"]) rule.fee_per_hour = read_price(field["fee"]);
  if (!field["price"] && !field["discount"] && !field["fee"] && !field["unavailable"] &&
      rule.allocatable.empty()) {
    field.fail("missing-field", "this rule changes nothing",
               "add `price`, `discount`, `fee`, `unavailable` or `allocatable`, and check its indentation");
  }
  return rule;
}

/// The name of a TPU machine ends in its chips: `-4t`.
bool is_one_host(const std::string& type, const std::string& topology) {
  std::int64_t chips = 1;
  for (const auto side : std::views::split(topology, 'x')) {
    chips = saturate(Wide{chips} * parse_integer(std::string(side.begin(), side.end())).value_or(0));
  }
  return type.ends_with(cat('-', chips, 't'));
}

/// As the catalog names a GCP machine type with what it is given.
std::string read_reserved_type(const Field& field) {
  const std::vector<std::string> types = read_names(field["instanceType"].required());
  const std::string& type = types[0];
  if (types.size() > 1 || type.find('*') != std::string::npos) {
    field["instanceType"].fail("bad-value", "a reservation is of one type", "give a reservation for each");
  }
  const AcceleratorChoice gpu = read_accelerator(field["accelerator"]);
  const std::string topology = read_tpu_topology(field["tpuTopology"]);
  if (type.find('+') != std::string::npos) return type;
  if (!topology.empty() && !is_one_host(type, topology)) return cat(type, '+', topology);
  if (gpu.name.empty() || !type.starts_with("n1-")) return type;
  const std::string_view model = find_accelerator(gpu.name)->model;
  return cat(type, '+', std::max<std::int64_t>(gpu.count, 1), 'x', model.substr(0, model.find('-')));
}

Reservation read_reservation(const Field& field) {
  field.required().refuse_unknown_keys("name instanceType accelerator tpuTopology zone count price");
  const bool zoned = !trim(field["zone"].word()).empty();
  return {.name = field["name"].required().word(),
          .instance_type = read_reserved_type(field),
          .zone = zoned ? read_zone_names(field["zone"]).front() : "",
          .count = field["count"].required().integer(0, 0, most_group_nodes),
          .price_per_hour = field["price"] ? read_price(field["price"]) : Money{},
          .origin = field.origin()};
}

void read_overrides(const Object& object, Objects& into) {
  const Field spec = own_spec(object.root, "cloud rules reservations");
  const auto cloud = spec["cloud"] ? std::optional(spec["cloud"].choice(cloud_names)) : std::nullopt;
  // Documents that share a `generateName` keep the order that they were given in.
  const Field metadata = object.root["metadata"];
  const std::string order = metadata[metadata["name"].has_content() ? "name" : "generateName"].text();
  for (const Field& item : spec["rules"].items())
    into.pools.overrides.emplace(order, read_override(item, cloud));
  for (const Field& item : spec["reservations"].items())
    into.pools.reservations.push_back(read_reservation(item));
}

/// `+0.1` or `-20%`.
void read_adjustment(const Field& field, NodeOverlay& overlay) {
  const std::string text = field.word();
  const bool has_sign = text.starts_with('+') || text.starts_with('-');
  const std::int64_t sign = text.starts_with('-') ? -1 : 1;
  const std::string size = text.substr(has_sign ? 1 : 0);
  const auto share = parse_percentage(size);
  const auto micros = parse_millionths(size);
  if (has_sign && share && *share <= (sign < 0 ? whole_in_millionths : most_markup_millionths)) {
    overlay.added_millionths = sign * *share;
  } else if (has_sign && micros && Money{*micros} <= highest_price) {
    overlay.added_per_hour = Money{sign * *micros};
  } else {
    field.fail("bad-value", cat(quote(text), " is not a price adjustment"),
               R"(write dollars or a percentage after a sign, such as "+0.10" or "-20%")");
  }
}

void read_node_overlay(const Object& object, Objects& into) {
  const Field spec = object.root["spec"].required();
  spec.note_unknown_keys("requirements price priceAdjustment capacity weight");
  NodeOverlay overlay{.name = object.name,
                      .weight = static_cast<int>(spec["weight"].integer(0, 0, 10'000)),
                      .capacity = to_resources(spec["capacity"].quantities()),
                      .origin = object.root.origin()};
  for (const Field& item : spec["requirements"].items())
    overlay.requirements.push_back(read_requirement(item));
  if (spec["price"] && spec["priceAdjustment"]) {
    spec["priceAdjustment"].fail("bad-value", "an overlay cannot have both price and priceAdjustment",
                                 "remove one");
  }
  if (spec["price"]) overlay.price_per_hour = read_price(spec["price"]);
  if (spec["priceAdjustment"]) read_adjustment(spec["priceAdjustment"], overlay);
  for (const auto& [name, amount] : spec["capacity"].entries()) {
    if (names_device(name)) continue;
    amount.fail("bad-resource", "an overlay sets only extended resources and hugepages",
                "remove it; `allocatable` in an Overrides manifest sets any resource");
  }
  into.pools.overlays.push_back(std::move(overlay));
}

}  // namespace

std::span<const KindReader> override_kinds() {
  static constexpr auto kinds = std::to_array<KindReader>({
      {own_api_version, "Overrides", false, read_overrides},
      {"karpenter.sh/v1alpha1", "NodeOverlay", false, read_node_overlay},
  });
  return kinds;
}

}  // namespace poolwright
