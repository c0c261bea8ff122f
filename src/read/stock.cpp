#include "read/stock.hpp"

#include <poolwright/error.hpp>

#include <algorithm>
#include <array>
#include <filesystem>
#include <ranges>

#include "model/names.hpp"
#include "model/validate.hpp"
#include "read/objects.hpp"
#include "read/pool_fields.hpp"
#include "read/times.hpp"
#include "support/strings.hpp"

namespace poolwright {
namespace {

std::int64_t read_stock_nodes(const Field& field) { return field.required().integer(0, 0, most_group_nodes); }

void read_levels(const Field& rule, Stock& stock) {
  for (const Field& item : rule["levels"].required().items()) {
    item.required().refuse_unknown_keys("from nodes");
    const std::int64_t from = read_level_start(item["from"], stock.levels);
    stock.levels.push_back({from, read_stock_nodes(item["nodes"])});
  }
  if (!rule["repeat"]) return;
  stock.repeat_seconds = read_setting_span(rule["repeat"]);
  if (stock.repeat_seconds <= stock.levels.back().from_seconds)
    rule["repeat"].fail("bad-value", "this is not after the last level",
                        "give the length of the whole round");
}

/// Says why no trace has the name, unless the file's own fault does.
void refuse_missing_trace(const Field& field, const std::map<std::string, bool>& files) {
  const std::string name = field.word();
  const auto is_named = [&](const auto& file) { return file.first.ends_with(name); };
  if (std::ranges::any_of(files, [&](const auto& file) { return is_named(file) && file.second; })) return;
  if (std::ranges::any_of(files, is_named)) {
    field.fail("bad-value", cat(quote(name), " is in the input, but holds no trace"),
               R"(write it like {"metadata": {"gap_seconds": 300}, "data": [4, 4, 0]})");
  }
  field.fail("bad-value", cat("no trace in the input is called ", quote(name)), "give its file as input too");
}

/// A manifest opens no file: it picks among the traces that were given, by the end of their paths. Null if
/// the file has a fault, which refuses the input.
SpotTrace* trace_named(const Field& field, Objects& objects) {
  const std::string name = field.required().word();
  std::vector<std::string> files;
  SpotTrace* found = nullptr;
  for (SpotTrace& trace : objects.traces) {
    if (!trace.stock.origin.place.file.ends_with(name)) continue;
    found = &trace;
    files.push_back(quote(std::filesystem::path(trace.stock.origin.place.file).filename().string()));
  }
  if (found == nullptr) refuse_missing_trace(field, objects.files);
  if (files.size() > 1)
    field.fail("bad-value", cat("this could be any of ", join(files, 3)), "write more of the file's path");
  return found;
}

Stock read_stock_rule(const Field& rule, Objects& objects) {
  constexpr auto sold_as = std::to_array<std::pair<std::string_view, CapacityType>>(
      {{"on-demand", CapacityType::on_demand}, {"spot", CapacityType::spot}});
  rule.required().refuse_unknown_keys("instanceTypes zones capacityType nodes levels repeat trace");
  const std::array ways = {bool(rule["nodes"]), bool(rule["levels"]), bool(rule["trace"])};
  if (std::ranges::count(ways, true) != 1) {
    rule.fail("bad-value", "a rule gives its stock in exactly one way",
              "write one of `nodes`, `levels` and `trace`, and check its indentation");
  }
  if (rule["repeat"] && !rule["levels"])
    rule["repeat"].fail("bad-value", "this goes only with `levels`", "remove it");
  Stock stock;
  if (rule["trace"]) {
    if (SpotTrace* const trace = trace_named(rule["trace"], objects)) {
      trace->used = true;
      stock = trace->stock;
    }
  } else if (rule["levels"]) {
    read_levels(rule, stock);
  } else {
    stock.levels = {{0, read_stock_nodes(rule["nodes"])}};
  }
  stock.instance_types = read_names(filled_condition(rule["instanceTypes"]));
  stock.zones = read_zone_names(filled_condition(rule["zones"]));
  if (rule["capacityType"]) stock.capacity_type = rule["capacityType"].choice(sold_as);
  stock.origin = rule.origin();
  return stock;
}

void read_stock(const Object& object, Objects& into) {
  for (const Field& rule : own_spec(object.root, "rules")["rules"].required().items())
    into.stock.push_back(read_stock_rule(rule, into));
}

/// Such as `us-west-2a`.
bool is_aws_zone_name(std::string_view word) {
  return word.size() > 4 && std::ranges::count(word, '-') >= 2 && is_digit(word[word.size() - 2]) &&
         !is_digit(word.back());
}

/// The published traces name a GPU and a count. Any other gives the type itself.
std::string type_in_trace_name(std::string_view name) {
  constexpr auto published = std::to_array<std::pair<std::string_view, std::string_view>>(
      {{"v100_1", "p3.2xlarge"}, {"v100_8", "p3.16xlarge"}, {"k80_1", "p2.xlarge"}, {"k80_8", "p2.8xlarge"}});
  for (const auto& [written, type] : published) {
    if (name == written) return std::string(type);
  }
  return name.find('.') == std::string_view::npos ? "" : std::string(name);
}

}  // namespace

bool looks_like_spot_trace(std::string_view text) {
  return text.find("gap_seconds") != std::string_view::npos;
}

bool is_spot_trace(const Field& root) {
  return root.is(Node::Kind::map) && !root["kind"] && root["metadata"].is(Node::Kind::map) &&
         root["metadata"]["gap_seconds"].node();
}

SpotTrace read_spot_trace(const Field& root) {
  Stock stock{.capacity_type = CapacityType::spot, .origin = {root.place()}};
  const std::int64_t gap = root["metadata"]["gap_seconds"].required().integer(1, 1, 86'400);
  std::int64_t time = 0;
  for (const Field& tick : root["data"].required().items()) {
    const std::int64_t nodes = read_stock_nodes(tick);
    if (stock.levels.empty() || stock.levels.back().nodes != nodes) stock.levels.push_back({time, nodes});
    time += gap;
  }
  stock.repeat_seconds = time;
  return {std::move(stock)};
}

void add_spot_trace(const SpotTrace& trace, std::vector<Stock>& stock, std::vector<NotModelled>& notes) {
  const Place& place = trace.stock.origin.place;
  std::string name = std::filesystem::path(place.file).filename().string();
  if (name.ends_with(".json")) name.resize(name.rfind('.'));
  Stock own = trace.stock;
  for (std::size_t start = 0, end = 0; (end = name.find('_', start)) != std::string::npos; start = end + 1) {
    const std::string zone = name.substr(start, end - start);
    const std::string type = type_in_trace_name(std::string_view(name).substr(end + 1));
    if (!is_aws_zone_name(zone) || type.empty()) continue;
    own.zones = {zone};
    own.instance_types = {type};
  }
  if (own.zones.empty()) {
    throw InputError({.code = "missing-field",
                      .place = place,
                      .message = "this is a trace of spot capacity, but its name gives no zone and type",
                      .remedy = "name it like us-east-1a_g5.xlarge.json, or apply it with `trace` in a Stock "
                                "manifest"});
  }
  const auto overlaps = [&](const Stock& other) {
    return other.zones == own.zones && other.instance_types == own.instance_types;
  };
  if (std::ranges::any_of(stock, overlaps)) {
    notes.push_back({place, "", "",
                     cat("the input has other stock for ", own.instance_types[0], " in ", own.zones[0],
                         ", so at each moment the least counts; give one trace")});
  }
  stock.push_back(std::move(own));
}

std::span<const KindReader> stock_kinds() {
  static constexpr auto kinds = std::to_array<KindReader>({{own_api_version, "Stock", false, read_stock}});
  return kinds;
}

}  // namespace poolwright
