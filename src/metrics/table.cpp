// nvidia-smi's logs and other tables: a row for each reading, or a column for each GPU.
#include <algorithm>
#include <cmath>
#include <limits>
#include <memory>
#include <optional>
#include <string>
#include <unordered_map>
#include <utility>
#include <vector>

#include "document/csv.hpp"
#include "document/text.hpp"
#include "metrics/formats.hpp"
#include "metrics/line_format.hpp"
#include "metrics/table_layout.hpp"
#include "read/job_table.hpp"
#include "support/monitor.hpp"
#include "support/strings.hpp"

namespace poolwright {
namespace {

class TableFormat final : public LineFormat {
 public:
  TableFormat(const std::string& file, MetricsLayout layout, GpuReadings& readings)
      : LineFormat(file), layout_(std::move(layout)), readings_(readings) {
    if (layout_.has_utilization())
      readings_.assumptions.insert(layout_.assumptions.begin(), layout_.assumptions.end());
    while (width_ > 1 && layout_.header[width_ - 1].empty()) --width_;
  }

  void finish() override {
    LineFormat::finish();
    if (!open_row_.empty()) refuse_open_quote();
  }

  [[nodiscard]] Diagnostic why_barren() const override {
    if (!names_.empty()) return names_.why_barren();
    if (!layout_.has_utilization()) {
      return {.code = layout_.values.empty() ? "unknown-columns" : "no-utilization",
              .message = cat("no column is known to hold utilisation, among ", join(layout_.header, 8)),
              .remedy =
                  "name it in the option `columns`, as utilization=NAME or utilization=2; or, if each "
                  "column is a GPU's, give the option `unit`"};
    }
    if (rows_ == 0)
      return {.code = "no-readings",
              .message = "the table has no rows",
              .remedy = "check the command that wrote it"};
    return {
        .code = "no-readings",
        .message = cat("utilisation has no value in any row", mig_ ? ", as the GPU is in MIG mode" : ""),
        .remedy = "nvidia-smi cannot measure MIG slices; use dcgm-exporter's DCGM_FI_PROF_GR_ENGINE_ACTIVE"};
  }

 private:
  void take_line(std::string_view line, bool ended) override {
    if (place().line < layout_.first_line || layout_.values.empty()) return;
    if (!open_row_.empty()) {
      line = open_row_.append("\n").append(line);
    } else if (is_table_aside(line)) {
      return;
    } else {
      row_line_ = place().line;
    }
    if (!split_cells(line, layout_.delimiter, cells_)) {
      if (open_row_.empty()) open_row_ = line;
      if (place().line - row_line_ > 100) refuse_open_quote();
      return;
    }
    open_row_.clear();
    // A log that was started again repeats its header, and a spreadsheet may end in a sum.
    if (cells_[0] == layout_.header[0] && cells_ == layout_.header) return;
    if (!cells_[0].empty() && !is_digit(cells_[0][0]) && names_a_summary(cells_[0])) return;
    if (cells_.size() < width_ && !ended) {
      readings_.warnings.insert(cat(place().file, ": the last line is cut short, and is left out."));
      return;
    }
    if (layout_.from_nvidia_smi && cells_.size() == 1 && width_ > 1 && !is_digit(cells_[0][0])) {
      readings_.warnings.insert(cat(place().file, ": lines that hold nvidia-smi's messages are left out."));
      return;
    }
    check_width();
    take_row();
  }

  void check_width() const {
    const auto filled = [](const std::string& cell) { return !cell.empty(); };
    const auto extra = cells_.begin() + std::min(std::ssize(cells_), std::ssize(layout_.header));
    if (cells_.size() >= width_ && std::none_of(extra, cells_.end(), filled)) return;
    refuse(
        "ragged-row",
        cat("this row has ", counted(std::ssize(cells_), "cell"), " and the table has ", width_, " columns"),
        "remove the line, or put quotes around any cell that holds the delimiter");
  }

  void take_row() {
    const std::int64_t time = layout_.time ? row_time(cells_[*layout_.time]) : 0;
    const std::size_t turn = rows_++ % layout_.gpus_in_turn;
    key_.assign(1, static_cast<char>(turn));
    for (const auto& [at, label] : layout_.labels) key_.append(cells_[at]).append(1, '\0');
    const auto [entry, is_new] = series_.try_emplace(key_);
    if (is_new) entry->second = open_row(turn);
    for (std::size_t k = 0; k < layout_.values.size(); ++k) {
      GpuSeries* const series = entry->second[k];
      const ValueColumn& column = layout_.values[k];
      // In a column for each series, an empty cell is the usual way to say that the series had ended.
      if (series == nullptr || (!column.labels.empty() && cells_[column.at].empty())) continue;
      readings_.add(*series, time, value_in(column.at, *series->gauge), place());
    }
  }

  /// The series of each column of values, for rows labelled as this one is.
  std::vector<GpuSeries*> open_row(std::size_t turn) {
    Labels shared;
    for (const auto& [at, label] : layout_.labels) {
      if (is_absent_cell(cells_[at])) continue;
      std::string_view rest = cells_[at];
      const bool whole = label == "series" || label == "__name__";
      if (auto inner = whole ? take_series_name(rest) : std::nullopt; inner && inner->size() > 1) {
        shared.merge(*inner);
      } else {
        shared.emplace(label == "series" ? "gpu" : label, cells_[at]);
      }
    }
    if (layout_.gpus_in_turn > 1) shared["gpu"] = cat(turn);
    if (const auto mode = shared.extract("mig_mode")) mig_ = mig_ || mode.mapped() == "Enabled";

    std::vector<GpuSeries*> opened;
    for (const ValueColumn& column : layout_.values) {
      Labels labels = column.labels;
      labels.insert(shared.begin(), shared.end());
      std::optional<Gauge> gauge = column.gauge;
      if (const auto name = shared.find("__name__");
          name != shared.end() && gauge->signal != Signal::memory_used)
        gauge = names_.wanted(name->second) ? gauge_named(name->second) : std::nullopt;
      opened.push_back(gauge ? &readings_.open(*gauge, identity_of(labels), layout_.time.has_value())
                             : nullptr);
    }
    return opened;
  }

  [[nodiscard]] SeriesIdentity identity_of(const Labels& labels) const {
    SeriesIdentity who = identify_series(labels, true);
    // Every machine has a GPU 0, so a log that names neither it nor the machine is one of its own.
    const bool nameless = who.index.empty() && who.pod.name.empty();
    if (labels.contains("UUID") || !who.node.empty() || !(layout_.from_nvidia_smi || nameless)) return who;
    if (labels.contains("instance")) return who;
    who.gpu.id = who.index.empty() ? place().file : cat(place().file, '/', who.index);
    who.is_group = false;
    return who;
  }

  std::int64_t row_time(const std::string& cell) {
    if (cell == last_time_text_ && !cell.empty()) return last_time_;
    const CellTime time = parse_cell_time(cell, layout_.time_unit);
    const std::string& column = layout_.header[*layout_.time];
    if (layout_.counts_days) {
      refuse("ambiguous-date", cat(quote(cell), " seems to be a date as a spreadsheet counts them"),
             "format the column as 2026-03-01 09:30:00, and save it again", column);
    }
    if (time.day_first && time.month_first && time.day_first != time.month_first && !layout_.day_first) {
      refuse("ambiguous-date", cat(quote(cell), " could have its day or its month first"),
             "write the year first, as in 2026-03-01 09:30:00", column);
    }
    const bool day_first = layout_.day_first.value_or(time.day_first.has_value());
    const std::optional<std::int64_t> chosen = day_first ? time.day_first : time.month_first;
    if (!chosen) {
      refuse("bad-time", cat(quote(cell), " is not a time"),
             "write one such as 2026-03-01 09:30:00, or seconds since 1970", column);
    }
    last_time_text_ = cell;
    return last_time_ = *chosen;
  }

  /// In the gauge's unit.
  [[nodiscard]] double value_in(std::size_t at, const Gauge& gauge) const {
    const std::string& cell = cells_[at];
    if (is_absent_cell(cell)) return std::numeric_limits<double>::quiet_NaN();
    const bool memory = gauge.signal == Signal::memory_used;
    const bool counts = memory && gauge.mib <= 1;
    if (std::optional<CellAmount> amount = parse_cell_amount(cell, counts)) {
      if (counts && layout_.points_group && amount->value < 1000 && has_thousands_point(cell) &&
          mib_in_unit(amount->unit).value_or(1) <= 1)
        amount->value = std::round(amount->value * 1000);
      if (amount->unit.empty()) return amount->value;
      if (const auto mib = memory ? mib_in_unit(amount->unit) : std::nullopt)
        return amount->value * *mib / gauge.mib;
      if (!memory && amount->unit == "%")
        return gauge.unit == UtilizationUnit::ratio ? amount->value / 100 : amount->value;
    }
    refuse("bad-number", cat(quote(cell), " is not ", memory ? "an amount of memory" : "a utilisation"),
           cat("write a number such as ", memory ? "1129 MiB" : "87 %", ", or leave the cell empty"),
           layout_.header[at]);
  }

  [[noreturn]] void refuse_open_quote() const {
    throw InputError({.code = "bad-csv",
                      .place = {place().file, row_line_},
                      .message = "a quote in this row is never closed",
                      .remedy = "put quotes around the whole cell, and write a quote inside it twice"});
  }

  MetricsLayout layout_;
  GpuReadings& readings_;
  std::size_t width_ = layout_.header.size();  ///< Without the empty names that trailing delimiters give.
  MetricNames names_;                          ///< In a column of metrics' names.
  std::unordered_map<std::string, std::vector<GpuSeries*>> series_;
  std::size_t rows_ = 0;
  bool mig_ = false;

  CellRow cells_;
  std::string key_;
  std::string open_row_;  ///< The lines so far of a row that has a line break in a cell.
  int row_line_ = 0;
  std::string last_time_text_;
  std::int64_t last_time_ = 0;
};

}  // namespace

std::unique_ptr<MetricsFormat> open_metrics_table(const StreamHead& head, GpuReadings& readings) {
  const std::string_view text = trim(head.text);
  if (looks_like_manifest(text) || text.starts_with('{')) return nullptr;
  Monitor unwatched;
  const TableOptions as_documented;
  const TableKind kind = JobTableReader(as_documented, unwatched).kind_of(text, head.file);
  if (kind == TableKind::jobs) return nullptr;
  std::optional<MetricsLayout> layout = find_metrics_layout(head, readings.options());
  if (layout && layout->has_utilization())
    return std::make_unique<TableFormat>(head.file, std::move(*layout), readings);
  if (kind == TableKind::prices || (kind == TableKind::none && !(layout && layout->time))) return nullptr;
  if (!layout) {
    layout.emplace();
    for (const CsvCell& cell : read_csv_header(text, {})) layout->header.push_back(cell.text);
  }
  return std::make_unique<TableFormat>(head.file, std::move(*layout), readings);
}

}  // namespace poolwright
