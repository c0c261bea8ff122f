#include "read/pool_fields.hpp"

#include <poolwright/error.hpp>

#include <algorithm>

#include "catalog/accelerators.hpp"
#include "model/money.hpp"
#include "model/quantity.hpp"
#include "model/validate.hpp"
#include "read/constraints.hpp"
#include "support/strings.hpp"

namespace poolwright {
namespace {

constexpr std::int64_t most_accelerators = 1024;

Effect read_group_effect(const std::string& written, const Field& field) {
  if (const std::optional<Effect> effect = effect_spelled(written)) return *effect;
  field.fail("bad-value",
             written.empty() ? "this taint has no effect" : cat(quote(written), " is not an effect"),
             "use one of NoSchedule, PreferNoSchedule, NoExecute");
}

/// `text` is `value:Effect`, or the effect alone.
Taint taint_with(std::string key, const std::string& text, const Field& field) {
  const std::size_t colon = text.rfind(':');
  if (colon == std::string::npos) return {std::move(key), "", read_group_effect(text, field)};
  return {std::move(key), text.substr(0, colon), read_group_effect(text.substr(colon + 1), field)};
}

Taint read_group_taint(const Field& item) {
  if (item.is(Node::Kind::map)) {
    item.refuse_unknown_keys("key value effect");
    return {item["key"].required().word(), item["value"].word(),
            read_group_effect(item["effect"].required().word(), item["effect"])};
  }
  const std::string text = item.required().word();
  const std::size_t end = text.find_first_of("=:");
  return taint_with(text.substr(0, end), end == std::string::npos ? "" : text.substr(end + 1), item);
}

}  // namespace

Field own_spec(const Field& root, std::string_view keys) {
  for (const auto& [key, value] : root.entries()) {
    if (cat(' ', keys, ' ').find(cat(' ', key, ' ')) == std::string::npos) continue;
    value.fail("unknown-field", "this is not a known field here", "indent it under `spec`");
  }
  root.refuse_unknown_keys("apiVersion kind metadata spec");
  root["spec"].required().refuse_unknown_keys(keys);
  return root["spec"];
}

Field filled_condition(const Field& field) {
  if (field.node() && !field.has_content()) {
    field.fail("missing-field", "this is empty", "list some, or remove the key to match every node");
  }
  return field;
}

std::vector<std::string> read_names(const Field& field) {
  std::vector<std::string> names;
  for (const Field& item : one_or_many(field)) {
    names.emplace_back(trim(item.required().word()));
    const auto is_plain = [](char letter) {
      return letter > ' ' && letter <= '~' && letter != ',' && letter != ';';
    };
    if (names.back().empty() || !std::ranges::all_of(names.back(), is_plain)) {
      item.fail("bad-value", cat(quote(item.text()), " is not one name"),
                "write it in plain ASCII, and several as a list: [a, b]");
    }
  }
  return names;
}

std::vector<std::string> read_zone_names(const Field& field) {
  for (const Field& item : one_or_many(field)) {
    if (!parse_integer(trim(item.required().word()))) continue;
    item.fail("bad-value", "no node has a number alone for its zone",
              cat("put its region before it, as in eastus-", item.text()));
  }
  return read_names(field);
}

Money read_price(const Field& field) {
  const std::string written = field.is(Node::Kind::number) ? field.node()->value : field.text();
  std::string_view digits = trim(written);
  if (digits.starts_with('$')) digits.remove_prefix(1);
  if (digits.ends_with("USD")) digits.remove_suffix(3);
  const auto micros = parse_millionths(digits);
  if (!micros) {
    if (std::ranges::none_of(written, is_digit)) static_cast<void>(field.word());  // Names a placeholder.
    field.fail("bad-value", cat(quote(field.text()), " is not a price"),
               "write US dollars for one node and one hour, with a decimal point and no sign: 12.24");
  }
  if (Money{*micros} > highest_price) {
    field.fail("bad-value", cat("this is above ", format_dollars(highest_price)),
               "give the price of one hour");
  }
  return {*micros};
}

std::int64_t read_disk_bytes(const Field& field) {
  const std::int64_t bytes = saturate(divide_up(field.quantity(), 1000));
  if (bytes > most_capacity) field.fail("bad-value", "no volume is this large", "check its suffix");
  if (bytes < 1'000'000'000) {
    field.fail("bad-value", cat(quote(field.text()), " is less than a gigabyte"),
               R"(write it with a suffix, such as "100Gi")");
  }
  return bytes;
}

void check_accelerator(const std::string& name, const Field& field) {
  if (!accelerators_named(name).empty()) return;
  std::vector<std::string> models;
  std::vector<std::string> spellings;
  for (const Accelerator& one : accelerators()) {
    models.emplace_back(one.model);
    for (const std::string_view names : {one.model, one.aws, one.gke}) {
      if (!names.empty()) spellings.emplace_back(usual_name(names));
    }
  }
  const auto meant = closest(name, spellings);
  field.fail("bad-value", cat(quote(name), " is not a known accelerator"),
             meant ? cat("write ", quote(*meant)) : cat("use one of ", join(models)));
}

AcceleratorChoice read_accelerator(const Field& field) {
  if (!field) return {};
  if (field.is(Node::Kind::map)) {
    field.refuse_unknown_keys("type count");
    const std::string name(trim(field["type"].required().word()));
    check_accelerator(name, field["type"]);
    return {name, field["count"].integer(0, 1, most_accelerators)};
  }
  const std::string text = field.word();
  const std::size_t colon = text.find(':');
  const std::string name(trim(text.substr(0, colon)));
  check_accelerator(name, field);
  if (colon == std::string::npos) return {name};
  const auto count = parse_integer(trim(text.substr(colon + 1)));
  if (!count || *count < 1 || *count > most_accelerators) {
    field.fail("bad-value", cat(quote(text), " does not end in a count"), cat("write it as ", name, ":2"));
  }
  return {name, *count};
}

std::string read_tpu_topology(const Field& field) {
  std::string text = lowercase(trim(field.word()));
  const auto axes = std::ranges::count(text, 'x') + 1;
  const bool well_formed = text.find_first_not_of("0123456789x") == std::string::npos && axes >= 2 &&
                           axes <= 3 && cat('x', text, 'x').find("xx") == std::string::npos;
  if (field && !well_formed) {
    field.fail("bad-value", cat(quote(field.text()), " is not a TPU topology"), "write it as 4x4 or 2x2x4");
  }
  return text;
}

std::vector<Taint> read_group_taints(const Field& field) {
  std::vector<Taint> taints;
  if (field.is(Node::Kind::map) && !field["effect"]) {
    for (const auto& [key, value] : field.entries()) taints.push_back(taint_with(key, value.word(), value));
  } else {
    for (const Field& item : one_or_many(field)) taints.push_back(read_group_taint(item));
  }
  return taints;
}

}  // namespace poolwright
