#include "read/job_columns.hpp"

#include <poolwright/error.hpp>

#include <algorithm>
#include <utility>

#include "support/calendar.hpp"
#include "support/option_checks.hpp"
#include "support/strings.hpp"

namespace poolwright {
namespace {

enum class ColumnMeasure { none, time, cpu, bytes };

struct JobColumnSpec {
  std::array<std::string_view, 9> names;  ///< The documented one first.
  ColumnMeasure measure = ColumnMeasure::none;
};

// In the order of JobFact.
constexpr std::array<JobColumnSpec, job_fact_count> job_column_specs = {{
    {{"name", "job_name", "job_id", "job", "id"}},
    {{"submit", "submit_time", "submission_time", "submitted", "submitted_at", "submitted_time",
      "creation_time", "created_at", "arrival_time"},
     ColumnMeasure::time},
    {{"duration", "runtime", "elapsed"}, ColumnMeasure::time},
    {{"start", "start_time", "started_at", "scheduled_time"}, ColumnMeasure::time},
    {{"end", "end_time", "finish_time", "finished_at", "completion_time", "deletion_time"},
     ColumnMeasure::time},
    {{"replicas"}},
    {{"cpu", "cpus", "vcpus", "num_cpu", "num_cpus"}, ColumnMeasure::cpu},
    {{"memory", "mem"}, ColumnMeasure::bytes},
    {{"gpus", "gpu", "num_gpu", "num_gpus", "gpu_num", "gpu_count"}},
    {{"namespace"}},
    {{"gpu_model", "gpu_type", "tpu_model", "tpu_type"}},
    {{"priority"}},
    {{"checkpoint"}, ColumnMeasure::time},
    {{"after", "depends_on"}},
    {{"queue"}},
    {{"tpus", "tpu", "num_tpus", "tpu_count"}},
    {{"node_selector", "node_selectors"}},
    {{"tolerations", "toleration"}},
    {{"gpus_per_pod"}},
}};

std::optional<std::int64_t> column_unit(ColumnMeasure measure, std::string_view word) {
  using Unit = std::pair<std::string_view, std::int64_t>;
  constexpr auto cpu_units =
      std::to_array<Unit>({{"cores", 1000}, {"m", 1}, {"milli", 1}, {"millicores", 1}});
  constexpr auto byte_units = std::to_array<Unit>({{"bytes", 1},
                                                   {"kb", 1000},
                                                   {"mb", 1'000'000},
                                                   {"gb", 1'000'000'000},
                                                   {"kib", 1024},
                                                   {"mi", 1'048'576},
                                                   {"mib", 1'048'576},
                                                   {"gi", 1'073'741'824},
                                                   {"gib", 1'073'741'824}});
  const auto among = [&](std::span<const Unit> units) {
    const auto found = std::ranges::find(units, word, &Unit::first);
    return found == units.end() ? std::nullopt : std::optional(found->second);
  };
  if (measure == ColumnMeasure::time) return milliseconds_in(word);
  if (measure == ColumnMeasure::cpu) return among(cpu_units);
  return measure == ColumnMeasure::bytes ? among(byte_units) : std::nullopt;
}

/// `Memory (GiB)` is `memory` in units of 2^30.
struct Heading {
  std::string key;
  std::optional<std::int64_t> unit{};

  Heading(std::string_view text, ColumnMeasure measure) : key(column_key(text)) {
    text = text.substr(0, text.find_last_not_of(")]") + 1);
    const std::size_t gap = text.find_last_of(" _-([/");
    if (gap != std::string_view::npos) unit = column_unit(measure, lowercase(text.substr(gap + 1)));
    if (unit) key = column_key(text.substr(0, gap));
  }
};

std::optional<JobColumn> mapped_column(const CsvRow& header, ColumnMeasure measure, std::string_view name) {
  std::optional<std::int64_t> unit;
  if (const std::size_t colon = name.rfind(':'); colon != std::string_view::npos) {
    unit = column_unit(measure, lowercase(name.substr(colon + 1)));
    if (unit) name = name.substr(0, colon);
  }
  if (name.empty()) return std::nullopt;
  auto found = std::ranges::find(header, name, &CsvCell::text);
  if (const std::string key = column_key(name); found == header.end() && !key.empty())
    found = std::ranges::find(header, key, [](const CsvCell& cell) { return column_key(cell.text); });
  if (found == header.end()) return std::nullopt;
  return JobColumn{static_cast<std::size_t>(found - header.begin()),
                   unit ? unit : Heading(found->text, measure).unit};
}

std::optional<JobColumn> recognised_column(const CsvRow& header, const JobColumnSpec& spec) {
  for (const std::string_view name : spec.names) {
    if (name.empty()) break;
    const std::string key = column_key(name);
    for (std::size_t i = 0; i < header.size(); ++i) {
      const Heading heading(header[i].text, spec.measure);
      if (heading.key == key) return JobColumn{i, heading.unit};
    }
  }
  return std::nullopt;
}

Diagnostic missing_job_column(const CsvTable& table, std::string_view name, std::string_view what,
                              std::string remedy) {
  std::vector<std::string> present;
  present.reserve(table.header.size());
  for (const CsvCell& cell : table.header) present.push_back(quote(cell.text));
  return {.code = "missing-column",
          .place = {table.file, table.header[0].line, table.header[0].column},
          .field = std::string(name),
          .message = cat("the table has no ", what, ", only ", join(present, 40)),
          .remedy = std::move(remedy)};
}

}  // namespace

std::string_view name_of(JobFact fact) {
  return job_column_specs.at(static_cast<std::size_t>(fact)).names[0];
}

std::vector<std::string> job_column_names(const TableOptions& options) {
  std::vector<std::string> names;
  for (const JobColumnSpec& spec : job_column_specs)
    names.insert(names.end(), spec.names.begin(), spec.names.end());
  for (const auto& [documented, own] : options.columns) names.push_back(own.substr(0, own.rfind(':')));
  std::erase_if(names, [](const std::string& name) { return column_key(name).empty(); });
  return names;
}

void check_column_mapping(const TableOptions& options) {
  std::vector<std::string> known;
  known.reserve(job_fact_count);
  for (const JobColumnSpec& spec : job_column_specs) known.emplace_back(spec.names[0]);
  for (const auto& [documented, own] : options.columns) {
    if (std::ranges::count(known, documented) > 0) continue;
    const std::optional<std::string> meant = closest(documented, known);
    std::string remedy = meant ? cat("write ", quote(*meant)) : cat("use one of ", join(known));
    if (std::ranges::count(known, own) > 0) remedy = cat("turn it round: ", own, '=', documented);
    refuse_option("columns", cat(quote(documented), " is not a column of a job table"), std::move(remedy));
  }
}

JobColumns::JobColumns(const CsvRow& header, const TableOptions& options) {
  for (std::size_t i = 0; i < job_fact_count; ++i) {
    const JobColumnSpec& spec = job_column_specs.at(i);
    const auto mapped = options.columns.find(std::string(spec.names[0]));
    columns_.at(i) = mapped == options.columns.end() ? recognised_column(header, spec)
                                                     : mapped_column(header, spec.measure, mapped->second);
  }
  // There are two ways to give a duration, and a mapping says which is meant.
  const auto drop = [&](JobFact fact) { columns_.at(static_cast<std::size_t>(fact)).reset(); };
  if ((*this)[JobFact::end] && options.columns.contains("end") && !options.columns.contains("duration"))
    drop(JobFact::duration);
  if ((*this)[JobFact::duration]) {
    drop(JobFact::start);
    drop(JobFact::end);
  }
}

std::int64_t JobColumns::count() const {
  return std::ranges::count_if(columns_, [](const auto& column) { return column.has_value(); });
}

bool JobColumns::reads(std::size_t position) const {
  return std::ranges::any_of(columns_, [&](const auto& column) { return column && column->at == position; });
}

bool JobColumns::has_times() const {
  return (*this)[JobFact::submit] && ((*this)[JobFact::duration] || (*this)[JobFact::end]);
}

void JobColumns::check(const CsvTable& table, const TableOptions& options) const {
  std::vector<Diagnostic> faults;
  for (const auto& [documented, own] : options.columns) {
    const auto* const spec = std::ranges::find(job_column_specs, documented,
                                               [](const JobColumnSpec& one) { return one.names[0]; });
    if (own.empty() || mapped_column(table.header, spec->measure, own)) continue;
    faults.push_back(missing_job_column(table, documented, cat("column ", quote(own)),
                                        cat("correct `--column ", documented, "=...`")));
  }
  const auto require = [&](JobFact fact, bool otherwise_known, std::string_view other_way) {
    const std::string_view name = name_of(fact);
    if ((*this)[fact] || otherwise_known || std::ranges::count(faults, name, &Diagnostic::field) > 0) return;
    faults.push_back(
        missing_job_column(table, name, "such column",
                           cat("add it, or say which holds it with `--column ", name, "=NAME`", other_way)));
  };
  require(JobFact::name, false, "");
  require(JobFact::submit, false, "");
  require(JobFact::duration, (*this)[JobFact::end].has_value(), ", or map `start` and `end`");
  require(JobFact::cpu, !options.cpu_per_gpu.empty(), ", or give `--cpu-per-gpu 3`");
  require(JobFact::memory, !options.memory_per_gpu.empty(), ", or give `--memory-per-gpu 13Gi`");
  require(JobFact::gpus, (*this)[JobFact::tpus].has_value(), "");
  if (!faults.empty()) throw InputError(std::move(faults));

  for (const std::optional<JobColumn>& column : columns_) {
    if (column && !column_key(table.header[column->at].text).empty())
      static_cast<void>(table.find_column(table.header[column->at].text));  // Refuses a repeat.
  }
}

}  // namespace poolwright
