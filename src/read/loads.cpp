#include "read/loads.hpp"

#include <poolwright/error.hpp>

#include <algorithm>
#include <array>

#include "model/names.hpp"
#include "model/scaling.hpp"
#include "model/validate.hpp"
#include "read/objects.hpp"
#include "read/pool_fields.hpp"
#include "read/times.hpp"
#include "support/strings.hpp"

namespace poolwright {
namespace {

/// A number, or a quantity such as `500m`.
double read_load_amount(const Field& field) {
  static_cast<void>(field.required().quantity());  // For its refusals.
  const std::string text = field.is(Node::Kind::number) ? field.node()->value : field.text();
  return static_cast<double>(parse_quantity(text, 9).value_or(0)) / 1e9;
}

void read_load_levels(const Field& spec, LoadSeries& load) {
  for (const Field& item : spec["levels"].required().items()) {
    item.required().refuse_unknown_keys("from value");
    const std::int64_t from = read_level_start(item["from"], load.levels);
    load.levels.push_back({from, read_load_amount(item["value"])});
  }
  load.length_seconds = std::max(load.length_seconds, load.levels.back().from_seconds + 3600);
}

/// A manifest opens no file: it picks among those that were given, by the end of their paths.
void read_load_series(const Field& spec, Objects& objects, LoadSeries& load) {
  const Field field = spec["series"];
  const std::string name = field.required().word();
  const auto is_named = [&](const std::string& path) {
    return path == name || path.ends_with(cat('/', name));
  };
  std::vector<SeriesFile*> files;
  for (SeriesFile& file : objects.series) {
    if (is_named(file.place.file)) files.push_back(&file);
  }
  if (files.size() > 1)
    field.fail("bad-value", "several files end in this name", "write more of the file's path");
  if (files.empty()) {  // Only a verb that follows the load misses it.
    load.place = field.place();
    return;
  }
  files.front()->used = true;
  if (spec["column"] && !files.front()->table)
    spec["column"].fail("bad-value", "a reply has no columns, and its series are summed", "remove this");
  LoadPoints points = points_of(*files.front(), spec["column"], load.kind, load.workload);
  if (points.empty())
    field.fail("bad-value", cat("this has no values for ", quote(load.workload)),
               "check the query, or the table");
  if (spec["times"]) {
    const double factor = read_load_amount(spec["times"]);
    for (auto& [at, value] : points) value *= factor;
  }
  fill_levels(points, load, objects.load_notes);
}

void read_load(const Object& object, Objects& into) {
  const Field spec = own_spec(
      object.root,
      "workload type series column times levels start length repeat perReplica startup maxBacklog metrics");
  const std::string name =
      spec["workload"].has_content() ? spec["workload"].word() : short_name_in(object.name);
  LoadSeries load{.workload = name,
                  .kind = spec["type"].required().choice(load_kind_words),
                  .place = object.root.place()};
  if (name.find('/') == std::string::npos && object.root["metadata"]["namespace"].has_content())
    load.workload = cat(namespace_in(object.name), '/', name);
  if (bool(spec["series"]) == bool(spec["levels"]))
    spec.fail("bad-value", "a load is given in exactly one way", "write one of `series` and `levels`");
  if (spec["series"]) {
    read_load_series(spec, into, load);
  } else {
    for (const char* key : {"column", "times"}) {
      if (spec[key]) spec[key].fail("bad-value", "this goes only with `series`", "remove it");
    }
    read_load_levels(spec, load);
  }
  if (spec["start"]) {
    load.start_seconds = spec["start"].is(Node::Kind::number) ? spec["start"].integer(0, 0, most_seconds)
                                                              : read_instant(spec["start"]);
    if (!load.start_seconds)
      spec["start"].fail("bad-value", "this is not a time", "write one such as 2026-03-02T00:00:00Z");
  }
  if (spec["repeat"] && !load.levels.empty()) {
    load.repeats = true;
    load.length_seconds = read_setting_span(spec["repeat"]);
    if (load.length_seconds <= load.levels.back().from_seconds)
      spec["repeat"].fail("bad-value", "this is not after the last level",
                          "give the length of the whole round");
  }
  if (spec["length"] && spec["repeat"])
    spec["length"].fail("bad-value", "a load that repeats has no end",
                        "remove this; the option `until` ends the run");
  if (spec["length"]) load.length_seconds = read_setting_span(spec["length"]);
  if (spec["perReplica"]) load.per_replica = read_load_amount(spec["perReplica"]);
  if (load.per_replica == 0.0 || (!load.per_replica && load.kind == LoadSeries::Kind::queue))
    spec["perReplica"].fail("missing-field", "it is not said how much one replica serves",
                            "write a number above 0; for a queue, items a second");
  if (spec["startup"]) load.startup_seconds = read_setting_span(spec["startup"]);
  if (spec["maxBacklog"]) load.max_backlog = read_load_amount(spec["maxBacklog"]);
  for (const auto& [metric, signal] : spec["metrics"].entries())
    load.signals[metric] = signal.required().choice(load_signal_words);
  into.loads.push_back(std::move(load));
}

}  // namespace

void add_unclaimed_loads(const SeriesFile& file, std::vector<LoadSeries>& loads,
                         std::vector<NotModelled>& notes) {
  auto found = file.table ? loads_in(*file.table) : decltype(loads_in(*file.table))();
  for (auto& [load, points] : found) {
    fill_levels(points, load, notes);
    loads.push_back(std::move(load));
  }
  if (!found.empty()) return;
  const char* const message = "this is a series over time, but nothing says whose load it is";
  const std::string remedy = cat(file.table ? "give busy cores or GPUs in a column `cpu` or `gpu`, or " : "",
                                 "name it as the `series` of a Load manifest; GPU metrics go to `usage`");
  if (file.named)
    throw InputError({.code = "unused-series", .place = file.place, .message = message, .remedy = remedy});
  notes.push_back({file.place, "", "", cat(message, "; ", remedy)});
}

std::span<const KindReader> load_kinds() {
  static constexpr auto kinds = std::to_array<KindReader>({{own_api_version, "Load", true, read_load}});
  return kinds;
}

}  // namespace poolwright
