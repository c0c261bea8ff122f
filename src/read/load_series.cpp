#include "read/load_series.hpp"

#include <poolwright/error.hpp>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <set>

#include "document/text.hpp"
#include "model/scaling.hpp"
#include "model/validate.hpp"
#include "read/job_cells.hpp"
#include "support/strings.hpp"

namespace poolwright {
namespace {

/// What the name of a column says that it holds.
std::optional<LoadSeries::Kind> load_kind_of_column(std::string_view name) {
  if (name.find('%') != std::string_view::npos) return std::nullopt;
  const std::string key = column_key(name);
  if (key == "cpu" || key == "cpus" || key == "cores" || key == "cpucores") return LoadSeries::Kind::cpu;
  if (key == "gpu" || key == "gpus") return LoadSeries::Kind::gpu;
  if (key == "arrivals" || key == "queue") return LoadSeries::Kind::queue;
  return std::nullopt;
}

std::vector<std::string> load_column_names() {
  return {"time", "timestamp", "seconds", "date", "datetime", "workload", "cpu", "gpu", "arrivals", "value"};
}

/// A unit may follow the name, as in `time (ms)` or `cpu_cores`.
std::string first_word_of(std::string_view name) {
  return lowercase(name.substr(0, name.find_first_of(" _-([/")));
}

std::optional<std::size_t> time_column_in(const CsvRow& header) {
  constexpr auto names =
      std::to_array<std::string_view>({"timestamp", "datetime", "time", "date", "seconds"});
  for (const std::string_view name : names) {
    const auto found =
        std::ranges::find(header, name, [](const CsvCell& cell) { return first_word_of(cell.text); });
    if (found != header.end()) return found - header.begin();
  }
  return std::nullopt;
}

[[noreturn]] void refuse_load_table(const CsvTable& table, std::string message, std::string remedy) {
  throw InputError({.code = "missing-column",
                    .place = {table.file, table.header[0].line, table.header[0].column},
                    .message = std::move(message),
                    .remedy = std::move(remedy)});
}

/// The times of a table are read as a job table's are.
JobColumns as_job_columns(const CsvTable& table, std::size_t time, std::size_t value) {
  TableOptions options;
  for (std::size_t fact = 0; fact < job_fact_count; ++fact)
    options.columns[cat(name_of(static_cast<JobFact>(fact)))] = "";
  const std::string& first = table.rows.empty() ? table.file : table.rows.front()[time].text;
  const bool in_milliseconds = std::ranges::find_if_not(first, is_digit) - first.begin() == 13;
  options.columns["submit"] = cat(table.header[time].text, in_milliseconds ? ":ms" : "");
  options.columns["cpu"] = table.header[value].text;  // So that its numbers help to settle the decimal mark.
  return {table.header, options};
}

/// Kubernetes writes half a core as `500m`.
std::optional<std::int64_t> load_in_millionths(const CsvNumbers& numbers, const CsvRow& row, std::size_t at) {
  const std::string& text = row[at].text;
  const auto quantity = text.ends_with('m') && is_digit(text[0]) ? parse_quantity(text, 6) : std::nullopt;
  return quantity ? saturate(*quantity) : numbers.scaled(row, at, 6);
}

/// By the text of the columns `namespace` and `workload`, if there are such.
std::map<std::string, LoadPoints> points_by_workload(const CsvTable& table, std::size_t value) {
  const std::size_t time = time_column_in(table.header).value_or(0);
  const std::optional<std::size_t> workload = table.find_column("workload");
  const std::optional<std::size_t> space = table.find_column("namespace");
  const JobColumns columns = as_job_columns(table, time, value);
  const JobCells cells(table, columns, "time");
  const CsvNumbers numbers(table, std::array{time, value});
  std::map<std::string, LoadPoints> found;
  std::map<std::pair<std::string, std::int64_t>, const CsvRow*> seen;
  for (const CsvRow& row : table.rows) {
    if (names_a_summary(row[time].text) ||
        (workload && names_a_summary(row[*workload].text) && is_blank(row[time])))
      continue;
    const std::optional<std::int64_t> millionths = load_in_millionths(numbers, row, value);
    if (!millionths) continue;
    const std::optional<std::int64_t> at = cells.instant(row, JobFact::submit);
    if (!at)
      reject_cell(table, row, time, "missing-value", "this cell is empty", "fill it in, or remove the row");
    const double load = real(*millionths) / 1e6;
    if (load < 0 || load > most_load)
      reject_cell(table, row, value, "out-of-range", "a load cannot be negative, or this large",
                  "check the number");
    std::string name = workload ? row[*workload].text : "";
    if (space && !name.empty() && !is_blank(row[*space]) && name.find('/') == std::string::npos)
      name = cat(row[*space].text, '/', name);
    found[name][*at] = load;
    // Two pods may well have one value, so only a whole row can be a repeat.
    const CsvRow& earlier = *seen.try_emplace({name, *at}, &row).first->second;
    if (!std::ranges::equal(row, earlier, {}, &CsvCell::text, &CsvCell::text)) {
      reject_cell(table, row, time, "duplicate-row", "another row has this time",
                  "sum the rows of each moment, or tell them apart in a column `workload`");
    }
  }
  return found;
}

std::size_t value_column_of(const CsvTable& table, const Field& column, LoadSeries::Kind kind) {
  std::vector<std::string> names;
  std::vector<std::size_t> any;
  std::vector<std::size_t> fitting;
  for (std::size_t i = 0; i < table.header.size(); ++i) {
    const std::string& name = table.header[i].text;
    const std::string key = column_key(name);
    if (i == time_column_in(table.header) || key == "workload" || key == "namespace" || name.empty())
      continue;
    names.push_back(quote(name));
    any.push_back(i);
    if (column ? key == column_key(column.text()) : load_kind_of_column(name) == kind) fitting.push_back(i);
  }
  if (fitting.size() == 1) return fitting.front();
  if (!column && any.size() == 1) return any.front();
  column.fail(column ? "bad-value" : "missing-field",
              column ? cat("the table has no one column ", quote(column.text()))
                     : "it is not clear which column has the load",
              cat("set `column` to one of ", join(names, 12)));
}

/// In such a table, `gpu` numbers the GPUs.
bool holds_gpu_metrics(const CsvRow& header) {
  return std::ranges::any_of(header, [](const CsvCell& cell) {
    const std::string key = column_key(cell.text);
    return std::ranges::any_of(std::array{"*util*", "*busy*", "*dutycycle*", "dcgm*", "value", "uuid"},
                               [&](const char* pattern) { return matches_glob(pattern, key); });
  });
}

LoadPoints points_of_reply(const SeriesFile& file) {
  Subject subject{.file = file.place.file};
  const Field root(file.reply, subject);
  if (root["status"].text() != "success")
    root["error"].fail("bad-value", cat("Prometheus answered: ", root["error"].text()),
                       "run the query again");
  if (root["data"]["resultType"].text() != "matrix")
    root["data"]["resultType"].fail("bad-value", "this has one moment only", "save the reply of query_range");
  const auto number = [](const Field& field) {
    const std::string text = field.text();
    double value = NAN;
    if (std::from_chars(text.data() + (text.starts_with('+') ? 1 : 0), text.data() + text.size(), value).ec !=
        std::errc())
      field.fail("bad-value", cat(quote(text), " is not a number"), "save the reply as Prometheus wrote it");
    return value;
  };
  LoadPoints points;
  for (const Field& series : root["data"]["result"].items()) {
    for (const Field& sample : series["values"].items()) {
      const std::vector<Field> pair = sample.items();
      const double at = pair.size() == 2 ? number(pair[0]) : -1;
      if (std::isnan(at) || at < 0 || at > real(most_seconds))
        sample.fail("bad-value", "this is not a time and a value", "save the reply as Prometheus wrote it");
      if (const double value = number(pair[1]); std::isfinite(value)) points[std::llround(at)] += value;
    }
  }
  return points;
}

}  // namespace

bool looks_like_load_table(std::string_view bytes, const std::string& file) {
  try {
    const std::string start = decode_text(bytes.substr(0, std::size_t{1} << 15U), file);
    if (trim(start).starts_with('{') || trim(start).starts_with('[') || looks_like_manifest(start))
      return false;
    const CsvRow header = read_csv_header(start, load_column_names());
    const auto is_of_jobs = [](const CsvCell& cell) {
      const std::string word = first_word_of(cell.text);
      return word == "name" || word == "job" || word == "id" || word == "duration";
    };
    return header.size() >= 2 && time_column_in(header) && std::ranges::none_of(header, is_of_jobs);
  } catch (const InputError&) {
    return false;
  }
}

SeriesFile read_load_table(std::string_view bytes, const std::string& file) {
  CsvTable table = read_csv(decode_text(bytes, file), file, load_column_names());
  const Place place{file, table.header[0].line, table.header[0].column};
  return {place, std::move(table)};
}

bool is_prometheus_reply(const Field& root) {
  return root.is(Node::Kind::map) && !root["kind"] && root["status"].is(Node::Kind::string) &&
         (root["errorType"] || (root["data"].is(Node::Kind::map) && root["data"]["resultType"]));
}

LoadPoints points_of(const SeriesFile& file, const Field& column, LoadSeries::Kind kind,
                     const std::string& workload) {
  if (!file.table) return points_of_reply(file);
  LoadPoints points;
  for (auto& [name, own] : points_by_workload(*file.table, value_column_of(*file.table, column, kind))) {
    if (name.empty() || name == workload || workload.ends_with(cat('/', name)) ||
        name.ends_with(cat('/', workload))) {
      if (!points.empty())
        refuse_load_table(*file.table, cat("several loads here could be that of ", quote(workload)),
                          "write namespace/name, here and in the Load");
      points = std::move(own);
    }
  }
  return points;
}

std::vector<std::pair<LoadSeries, LoadPoints>> loads_in(const CsvTable& table) {
  std::vector<std::pair<LoadSeries, LoadPoints>> loads;
  if (holds_gpu_metrics(table.header)) return loads;
  std::set<std::string> seen;
  for (std::size_t i = 0; i < table.header.size(); ++i) {
    const CsvCell& heading = table.header[i];
    const std::optional<LoadSeries::Kind> kind = load_kind_of_column(heading.text);
    if (!kind) continue;
    if (kind == LoadSeries::Kind::queue) {
      refuse_load_table(table, "this table does not say how many arrivals a replica serves in a second",
                        "add a Load manifest that names this file as its `series`, and sets `perReplica`");
    }
    const auto by_workload = points_by_workload(table, i);
    if (by_workload.empty() && loads.empty() && i + 1 == table.header.size())
      refuse_load_table(table, "this table has no values", "check the command that wrote it");
    for (const auto& [name, points] : by_workload) {
      if (!seen.insert(name).second)
        refuse_load_table(table, "this table has two loads for one workload",
                          "remove a column, or pick one in a Load manifest");
      loads.emplace_back(
          LoadSeries{.workload = name, .kind = *kind, .place = {table.file, heading.line, heading.column}},
          points);
    }
  }
  return loads;
}

void fill_levels(const LoadPoints& points, LoadSeries& load, std::vector<NotModelled>& notes) {
  const std::int64_t first = points.begin()->first;
  if (first >= earliest_date) load.start_seconds = first;
  std::vector<std::int64_t> steps;
  std::int64_t before = first;
  for (const auto& [at, value] : points) {
    if (load.levels.empty() || load.levels.back().value != value) load.levels.push_back({at - first, value});
    if (at > before) steps.push_back(at - std::exchange(before, at));
  }
  if (steps.empty()) return;
  std::ranges::sort(steps);
  const std::int64_t step = steps[(steps.size() - 1) / 2];
  load.length_seconds = before - first + step;
  // A table that lists only the changes has no usual step, and so no gaps.
  const std::int64_t gaps = std::ranges::count_if(steps, [&](std::int64_t one) { return one > 2 * step; });
  if (gaps == 0 || gaps * 4 > std::ssize(steps)) return;
  notes.push_back(
      {load.place, "Load", "",
       cat("its samples are ", format_time(step), " apart, but for ", counted(gaps, "gap"), " of up to ",
           format_time(steps.back()), "; the load is taken to stay as it was before each")});
}

}  // namespace poolwright
