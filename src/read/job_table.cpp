#include "read/job_table.hpp"

#include <poolwright/error.hpp>

#include <algorithm>
#include <set>
#include <unordered_map>
#include <utility>

#include "catalog/accelerators.hpp"
#include "document/folder.hpp"
#include "document/text.hpp"
#include "model/names.hpp"
#include "model/quantity.hpp"
#include "model/validate.hpp"
#include "read/job_cells.hpp"
#include "read/job_placement.hpp"
#include "support/option_checks.hpp"
#include "support/strings.hpp"
#include "support/wide.hpp"

namespace poolwright {
namespace {

constexpr std::string_view job_table_object = "job table";
constexpr std::int64_t gpus_of_a_large_node = 8;

std::optional<std::int64_t> amount_per_gpu(const std::string& text, std::string_view name) {
  if (text.empty()) return std::nullopt;
  const std::string field = cat(name, "_per_gpu");
  const std::optional<Quantity> amount = parse_quantity(text, name == resource::cpu ? 3 : 0);
  if (!amount) refuse_option(field, cat(quote(text), " is not a Kubernetes quantity"), quantity_remedy(text));
  if (*amount < 0 || *amount > most_capacity) refuse_option(field, "this is out of range", "check its unit");
  if (name == resource::memory && *amount > 0 && *amount < least_plausible_bytes)
    refuse_option(field, cat("this is ", counted(saturate(*amount), "byte")), "add a unit, as in 13Gi");
  return saturate(*amount);
}

/// Alibaba's traces write `V100M32` for the one with 32 GB.
std::vector<const Accelerator*> accelerators_in_table(const std::string& name) {
  std::vector<const Accelerator*> found = accelerators_named(name);
  const std::size_t mark = name.rfind('M');
  if (!found.empty() || mark == std::string::npos) return found;
  return accelerators_named(cat(name.substr(0, mark), '-', name.substr(mark + 1), "GB"));
}

}  // namespace

/// Rows that share a remark, which is made once.
struct RowTally {
  std::int64_t rows = 0;
  Place first{};

  void add(const Place& place) {
    if (rows++ == 0) first = place;
  }

  void report(std::string_view field, std::string_view remark, std::vector<NotModelled>& notes) const {
    if (rows == 0) return;
    notes.push_back({first, cat(job_table_object), cat(field), cat(remark, " (", counted(rows, "row"), ')')});
  }
};

/// Reads one table.
class JobTableReader::Rows {
 public:
  Rows(JobTableReader& reader, const CsvTable& table, const JobColumns& columns)
      : reader_(&reader), table_(&table), columns_(&columns), cells_(table, columns) {}

  void read() {
    const std::size_t before = reader_->jobs_.size();
    reader_->jobs_.reserve(before + table_->rows.size());
    for (std::size_t i = 0; i < table_->rows.size(); ++i) {
      if (i % 1024 == 0) reader_->monitor_->poll();
      read_row(table_->rows[i]);
    }
    if (reader_->jobs_.size() == before)
      note(JobFact::name, "the table has no job that ran");
    else if (longest_ < 60 && bare_durations_)
      note(JobFact::duration,
           "no job runs for a minute, as bare numbers are read as seconds; if they are "
           "not, name the column like duration_hours");
    add_notes();
  }

 private:
  [[nodiscard]] Place place_of(const CsvRow& row) const { return {table_->file, row[0].line, row[0].column}; }
  [[nodiscard]] bool has(JobFact fact) const { return (*columns_)[fact].has_value(); }

  void note(JobFact fact, std::string message) {
    reader_->notes_.push_back(
        {place_of(table_->header), cat(job_table_object), cat(name_of(fact)), std::move(message)});
  }

  template <class Value>
  [[nodiscard]] Value needed(const CsvRow& row, JobFact fact, const std::optional<Value>& value) const {
    if (!value)
      cells_.reject(row, fact, "missing-value", "this cell is empty", "fill it in, or remove the row");
    return *value;
  }

  void read_row(const CsvRow& row) {
    Job job{.place = place_of(row)};
    const std::optional<std::int64_t> duration = duration_of(row);
    if (!duration) {
      never_ran_.add(job.place);
      return;
    }
    const std::string_view name = cells_.text(row, JobFact::name);
    const std::string_view written_space = cells_.text(row, JobFact::namespace_name);
    const std::string_view space = written_space.empty() ? "default" : written_space;
    job.name = cat(space, '/', needed(row, JobFact::name, name.empty() ? std::nullopt : std::optional(name)));
    job.submit_seconds = needed(row, JobFact::submit, cells_.instant(row, JobFact::submit));
    job.duration_seconds = *duration;
    longest_ = std::max(longest_, *duration);
    add_roles(row, space, job);
    const std::string checkpoint = lowercase(cells_.text(row, JobFact::checkpoint));
    job.checkpoint_seconds = checkpoint == "never" ? 0 : cells_.span(row, JobFact::checkpoint);
    job.after = items_of_cell(cells_.text(row, JobFact::after));
    job.queue = cells_.text(row, JobFact::queue);
    reader_->jobs_.push_back(std::move(job));
  }

  /// Unset if the job never ran, or had not ended.
  std::optional<std::int64_t> duration_of(const CsvRow& row) {
    if (const std::optional<JobColumn>& column = (*columns_)[JobFact::duration]) {
      bare_durations_ = bare_durations_ && !column->unit && is_bare_number(row[column->at].text);
      return cells_.span(row, JobFact::duration);
    }
    bare_durations_ = false;
    const auto start = cells_.instant(row, has(JobFact::start) ? JobFact::start : JobFact::submit);
    const auto end = cells_.instant(row, JobFact::end);
    if (!start || !end) return std::nullopt;
    if (*end < *start) {
      cells_.reject(row, JobFact::end, "out-of-range", "the job ends before it starts",
                    "correct the row, or leave this cell empty if the job never ended");
    }
    return *end - *start;
  }

  std::int64_t gpus_of(const CsvRow& row) {
    const std::int64_t thousandths = cells_.gpu_thousandths(row).value_or(0);
    if (thousandths % 1000 != 0) shares_.add(place_of(row));
    const std::int64_t gpus = (thousandths + 999) / 1000;
    if (gpus > gpus_of_a_large_node && !has(JobFact::replicas) && !has(JobFact::gpus_per_pod) &&
        !reader_->options_->gpus_per_pod) {
      cells_.reject(row, JobFact::gpus, "bad-value",
                    cat(gpus, " GPUs are more than most nodes have, and the table has no `replicas`"),
                    "if this counts the whole job's, give `--gpus-per-pod 8`");
    }
    return gpus;
  }

  void add_roles(const CsvRow& row, std::string_view space, Job& job) {
    const std::int64_t gpus = gpus_of(row);
    const std::int64_t tpus = cells_.whole(row, JobFact::tpus, 0, most_pods).value_or(0);
    if (gpus > 0 && tpus > 0)
      cells_.reject(row, JobFact::tpus, "bad-value", "no node has both GPUs and TPUs",
                    "empty one of the cells");
    const std::int64_t replicas =
        has(JobFact::replicas)
            ? needed(row, JobFact::replicas, cells_.whole(row, JobFact::replicas, 1, most_job_pods))
            : 1;
    // A job without GPUs gets what one GPU would bring.
    const std::int64_t units = std::max<std::int64_t>(gpus, 1);
    const auto whole_amount = [&](JobFact fact, const std::optional<std::int64_t>& per_gpu) {
      const std::optional<std::int64_t> written = cells_.amount(row, fact);
      return written ? Wide{*written} : Wide{needed(row, fact, per_gpu)} * units;
    };
    const Wide cpu = whole_amount(JobFact::cpu, reader_->cpu_per_gpu_);
    const Wide memory = whole_amount(JobFact::memory, reader_->memory_per_gpu_);
    const auto add = [&](std::int64_t pod_units, std::int64_t pods) {
      if (pods == 0 || pod_units == 0) return;
      const auto share = [&](Wide total) { return saturate(divide_up(total * pod_units, units)); };
      const TablePod pod{share(cpu),
                         share(memory),
                         gpus > 0 ? pod_units : 0,
                         cells_.whole(row, JobFact::priority, INT32_MIN, INT32_MAX).value_or(0),
                         std::string(space),
                         std::string(gpus + tpus > 0 ? cells_.text(row, JobFact::gpu_model) : ""),
                         std::string(cells_.text(row, JobFact::node_selector)),
                         std::string(cells_.text(row, JobFact::tolerations)),
                         tpus};
      std::shared_ptr<const PodSpec>& shared = reader_->pods_[pod];
      if (!shared) shared = std::make_shared<const PodSpec>(spec_of(row, pod));
      job.roles.push_back({shared, pods});
    };
    const std::int64_t most = cells_.whole(row, JobFact::gpus_per_pod, 1, most_pods)
                                  .value_or(reader_->options_->gpus_per_pod.value_or(units));
    add(most, units / most * replicas);
    add(units % most, replicas);
  }

  PodSpec spec_of(const CsvRow& row, const TablePod& pod) {
    PodSpec spec{.node_selector = node_selector_in(cells_, row),
                 .tolerations = tolerations_in(cells_, row),
                 .priority = static_cast<std::int32_t>(pod.priority),
                 .namespace_name = pod.namespace_name};
    if (pod.cpu > 0) spec.requests.emplace(resource::cpu, pod.cpu);
    if (pod.memory > 0) spec.requests.emplace(resource::memory, pod.memory);
    if (pod.gpus + pod.tpus > 0) add_accelerators(row, pod, spec);
    return spec;
  }

  void add_accelerators(const CsvRow& row, const TablePod& pod, PodSpec& spec) {
    std::set<std::string> models;
    std::set<std::string_view> devices;
    if (pod.tpus > 0) devices.insert(resource::tpu);
    for (const std::string& name : items_of_cell(pod.models)) {
      const std::vector<const Accelerator*> known = accelerators_in_table(name);
      for (const Accelerator* one : known) {
        models.emplace(one->model);
        devices.insert(one->resource);
      }
      if (!known.empty()) continue;
      models.insert(name);
      unknown_models_.try_emplace(name, place_of(row));
    }
    if (devices.size() > 1) {
      cells_.reject(row, JobFact::gpu_model, "bad-value",
                    cat("a pod cannot ask for either ", *devices.begin(), " or ", *devices.rbegin()),
                    pod.tpus > 0 ? "name a TPU, such as TPU-v5e" : "list models of one maker");
    }
    const std::string device(devices.empty() ? resource::nvidia_gpu : *devices.begin());
    spec.requests[device] = pod.gpus + pod.tpus;
    if (pod.gpus > 0) spec.tolerations.push_back({.key = cat(resource::nvidia_gpu)});
    if (device != resource::nvidia_gpu) spec.tolerations.push_back({.key = device});
    if (!models.empty())
      spec.node_affinity = {{{.key = cat(label::accelerator), .values = {models.begin(), models.end()}}}};
  }

  void add_notes() {
    std::vector<NotModelled>& notes = reader_->notes_;
    never_ran_.report(has(JobFact::duration) ? "duration" : "end",
                      "a job that never ran, or had not ended, is left out", notes);
    shares_.report("gpus", "a share of a GPU is rounded up to a whole one", notes);
    if (!has(JobFact::duration) && !has(JobFact::start))
      note(JobFact::start, "there is no such column, so the time that a job waited counts as work");
    if (cells_.may_count_days()) {
      note(JobFact::submit,
           "these numbers are read as seconds; if they are dates as a spreadsheet counts "
           "them, name the column submit_days");
    }
    for (const auto& [name, place] : unknown_models_) {
      notes.push_back({place, cat(job_table_object), "gpu_model",
                       cat(quote(name),
                           " is not a known accelerator, so it matches only the types of a price "
                           "table that names it")});
    }
  }

  JobTableReader* reader_;
  const CsvTable* table_;
  const JobColumns* columns_;
  JobCells cells_;
  RowTally never_ran_;
  RowTally shares_;
  std::map<std::string, Place> unknown_models_;
  std::int64_t longest_ = 0;
  bool bare_durations_ = true;
};

namespace {

void note_unread_columns(const CsvTable& table, const JobColumns& columns, std::vector<NotModelled>& notes) {
  std::vector<std::string> unmapped;
  for (std::size_t i = 0; i < job_fact_count; ++i) {
    const auto fact = static_cast<JobFact>(i);
    if (!columns[fact] && fact != JobFact::start && fact != JobFact::end)
      unmapped.emplace_back(name_of(fact));
  }
  for (std::size_t i = 0; i < table.header.size(); ++i) {
    const CsvCell& heading = table.header[i];
    if (columns.reads(i) || heading.text.empty()) continue;
    const std::optional<std::string> meant = closest(lowercase(heading.text), unmapped);
    notes.push_back({{table.file, heading.line, heading.column},
                     cat(job_table_object),
                     heading.text,
                     cat("this column is not read", meant ? cat("; did you mean ", *meant, '?') : "")});
  }
}

/// Whether the last row's times are the sums of those of several rows above it.
bool ends_in_totals(const CsvTable& table, const JobColumns& columns) {
  const JobCells cells(table, columns);
  const JobFact length = columns[JobFact::duration] ? JobFact::duration : JobFact::end;
  return table.rows.size() > 2 && cells.ends_in_sum(JobFact::submit) &&
         (cells.text(table.rows.back(), length).empty() || cells.ends_in_sum(length));
}

/// A row that sums the others has no time of submission, unless that was summed too.
void drop_summary_rows(CsvTable& table, const JobColumns& columns, std::vector<NotModelled>& notes) {
  const std::size_t name = columns[JobFact::name].value_or(JobColumn{}).at;
  const std::size_t submit = columns[JobFact::submit].value_or(JobColumn{}).at;
  RowTally dropped;
  const auto is_labelled = [&](const CsvRow& row) {
    return names_a_summary(row[0].text) || (name > 0 && names_a_summary(row[name].text));
  };
  std::erase_if(table.rows, [&](const CsvRow& row) {
    const bool summary = is_labelled(row) && (is_blank(row[submit]) || submit == 0);
    if (summary) dropped.add({table.file, row[0].line, row[0].column});
    return summary;
  });
  if (table.rows.size() > 1 && is_labelled(table.rows.back())) {
    const CsvRow& last = table.rows.back();
    if (ends_in_totals(table, columns)) {
      dropped.add({table.file, last[0].line, last[0].column});
      table.rows.pop_back();
    } else if (names_a_summary(last[name].text)) {
      reject_cell(table, last, name, "bad-value",
                  cat(quote(last[name].text), " could be a job, or a summary of the other rows"),
                  "remove the row, or rename the job");
    }
  }
  dropped.report("", "a row that sums the others is left out", notes);
}

/// How many jobs and workloads were given each name.
using NameCounts = std::unordered_map<std::string, std::int64_t>;

/// A bare name is of the job's own namespace.
void resolve_dependencies(Job& job, const NameCounts& uses) {
  for (std::string& name : job.after) {
    const std::string beside = cat(job.roles.front().pod->namespace_name, '/', name);
    if (uses.contains(beside) || name.find('/') == std::string::npos) name = beside;
    if (const auto found = uses.find(name); found != uses.end() && found->second > 1) {
      throw InputError({"duplicate-name", job.place, cat("job ", quote(job.name)), "after",
                        cat(found->second, " jobs or workloads are called ", quote(name)),
                        "give each a name of its own"});
    }
  }
}

}  // namespace

JobTableReader::JobTableReader(const TableOptions& options, Monitor& monitor)
    : options_(&options),
      monitor_(&monitor),
      cpu_per_gpu_(amount_per_gpu(options.cpu_per_gpu, resource::cpu)),
      memory_per_gpu_(amount_per_gpu(options.memory_per_gpu, resource::memory)) {
  check_column_mapping(options);
  if (options.gpus_per_pod.value_or(1) < 1)
    refuse_option("gpus_per_pod", "this is below 1", "use one or more");
}

TableKind JobTableReader::kind_of(std::string_view bytes, const std::string& file) const {
  std::string start;
  try {
    start = decode_text(bytes.substr(0, std::size_t{1} << 15U), file);
  } catch (const InputError&) {
    return TableKind::none;
  }
  const bool by_ending = has_table_ending(file);
  const bool bracketed = trim(start).starts_with('{') || trim(start).starts_with('[');
  if (!by_ending && (bracketed || looks_like_manifest(start))) return TableKind::none;
  const CsvRow header = read_csv_header(start, job_column_names(*options_));
  const JobColumns columns(header, *options_);
  if (columns.has_times()) return TableKind::jobs;
  if (header.size() < 2 || bracketed || looks_like_manifest(start)) return TableKind::none;
  const bool has_prices = std::ranges::any_of(header, [](const CsvCell& cell) {
    const std::string key = column_key(cell.text);
    return key.ends_with("price") || key.ends_with("usdperhour");
  });
  if (has_prices) return TableKind::prices;
  return by_ending || columns.count() >= 3 ? TableKind::unknown : TableKind::none;
}

void JobTableReader::add(std::string_view bytes, const std::string& file) {
  CsvTable table = read_csv(decode_text(bytes, file), file, job_column_names(*options_));
  const JobColumns columns(table.header, *options_);
  columns.check(table, *options_);
  note_unread_columns(table, columns, notes_);
  drop_summary_rows(table, columns, notes_);
  Rows(*this, table, columns).read();
}

void JobTableReader::finish(Scenario& scenario) {
  if (!jobs_.empty()) {
    NameCounts uses;
    uses.reserve(jobs_.size());
    for (const Workload& workload : scenario.workloads) uses[workload.name] = 1;
    for (const Job& job : scenario.jobs) uses[job.name] = 1;
    for (const Job& job : scenario.unfinished.jobs) uses[job.name] = 1;
    std::vector<Job*> repeats;
    for (Job& job : jobs_) {
      if (++uses[job.name] > 1) repeats.push_back(&job);
    }
    for (Job& job : jobs_) resolve_dependencies(job, uses);
    RowTally renamed;
    NameCounts last_number;
    for (Job* const job : repeats) {
      const std::string written = job->name;
      std::int64_t& number = last_number.try_emplace(written, 1).first->second;
      while (!uses.try_emplace(job->name, 1).second) job->name = cat(written, '#', ++number);
      renamed.add(job->place);
    }
    renamed.report("name", "a name that is taken gets a number, as in `train#2`, and is a job of its own",
                   notes_);
  }
  scenario.jobs.reserve(scenario.jobs.size() + jobs_.size());
  std::ranges::move(jobs_, std::back_inserter(scenario.jobs));
  std::ranges::move(notes_, std::back_inserter(scenario.not_modelled));
}

}  // namespace poolwright
