#include "metrics/table_layout.hpp"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <map>
#include <set>
#include <span>

#include "catalog/accelerators.hpp"
#include "document/csv.hpp"
#include "metrics/line_format.hpp"
#include "support/strings.hpp"

namespace poolwright {
namespace {

constexpr int most_title_lines = 100;
constexpr std::size_t most_gpus_in_turn = 16;

bool has_smi_unit(std::string_view cell) { return cell.ends_with(" %") || cell.ends_with(" MiB"); }

bool starts_as_number(std::string_view cell) { return !cell.empty() && is_digit(cell[0]); }

/// Whether the row is one of readings, so that no header can be below it.
bool is_reading_row(const CellRow& cells) {
  return std::ranges::any_of(cells, [](const std::string& cell) {
    return starts_as_number(cell) && (has_smi_unit(cell) || (cell.size() >= 19 && cell[4] == '/'));
  });
}

bool is_mapped_name(std::string_view cell, const MetricsOptions& options) {
  return !starts_as_number(cell) && std::ranges::any_of(options.columns, [&](const auto& entry) {
    return !cell.empty() && column_key(entry.second) == column_key(cell);
  });
}

class LayoutFinder {
 public:
  LayoutFinder(const StreamHead& head, const MetricsOptions& options) : head_(head), options_(options) {}

  std::optional<MetricsLayout> find() {
    if (!find_first_row()) return std::nullopt;
    roles_.resize(layout_.header.size());
    if (headless_) {
      guess_roles();
    } else {
      name_roles();
    }
    apply_mapping();
    for (std::size_t at = 0; at < roles_.size(); ++at) add_column(at);
    if (!layout_.has_utilization() && layout_.time && !headless_) add_wide_columns();
    part_like_columns();
    if (layout_.time) settle_times();
    settle_points();
    name_the_gpus();
    if (headless_) state_guesses();
    return layout_;
  }

 private:
  /// Finds the header, which is the line with most names that we know, or else the first row of a log.
  bool find_first_row() {
    std::pair<std::ptrdiff_t, std::size_t> best;  // Names, then cells.
    std::string_view below;
    std::string_view text = head_.text;
    CellRow cells;
    for (int line = 1; line <= most_title_lines && !text.empty() && best.first < 2 && !headless_; ++line) {
      const std::string_view from_here = text;
      const std::string_view content = take_until(text, '\n');
      for (const char delimiter : is_table_aside(content) ? "" : std::string_view(",;\t|")) {
        if (!split_cells(content, delimiter, cells)) continue;
        const std::pair score(names_in(cells), cells.size());
        const bool log = holds_readings(cells) && best.first == 0;
        const bool named = score.first > 0 && (cells.size() > 1 || is_smi_name(cells[0]));
        if (!log && (!named || score <= best)) continue;
        headless_ = headless_ || log;
        best = score;
        if (log && cells.size() <= layout_.header.size()) continue;
        layout_ = {.delimiter = delimiter, .header = cells, .first_line = log ? line : line + 1};
        below = log ? from_here : text;
      }
    }
    keep_rows(below);
    return !layout_.header.empty();
  }

  [[nodiscard]] bool holds_readings(const CellRow& cells) const {
    const bool numbered = std::ranges::all_of(cells, starts_as_number) && cells.size() > 1;
    return is_reading_row(cells) || (numbered && options_.columns.contains("utilization"));
  }

  [[nodiscard]] std::ptrdiff_t names_in(const CellRow& cells) const {
    if (holds_readings(cells)) return 0;
    return std::ranges::count_if(cells, [&](const std::string& cell) { return is_known(cell); });
  }

  void keep_rows(std::string_view below) {
    CellRow cells;
    while (!below.empty()) {
      const std::string_view content = take_until(below, '\n');
      const bool whole =
          split_cells(content, layout_.delimiter, cells) && cells.size() >= layout_.header.size();
      if (whole && !is_table_aside(content) && (headless_ || cells != layout_.header)) rows_.push_back(cells);
    }
  }

  static bool is_smi_name(std::string_view cell) {
    return cell.starts_with("utilization.gpu") || cell.starts_with("memory.used");
  }

  [[nodiscard]] bool is_known(const std::string& cell) const {
    return !cell.empty() && !starts_as_number(cell) &&
           (!role_of_column(cell).empty() || gauge_named(cell) || is_mapped_name(cell, options_));
  }

  [[nodiscard]] bool any_cell(std::size_t at, const auto& holds) const {
    return std::ranges::any_of(rows_, [&](const CellRow& row) { return holds(row[at]); });
  }

  void name_roles() {
    layout_.from_nvidia_smi = std::ranges::any_of(layout_.header, is_smi_name);
    for (std::size_t at = 0; at < roles_.size(); ++at) {
      const std::string& name = layout_.header[at];
      roles_[at] = role_of_column(name);
      if (roles_[at] == "name") {
        const auto is_model = [](const std::string& cell) { return find_accelerator(cell) != nullptr; };
        const auto is_metric = [](const std::string& cell) { return cell.starts_with("DCGM_FI_"); };
        roles_[at] = layout_.from_nvidia_smi || any_cell(at, is_model) ? "modelName" : "";
        if (any_cell(at, is_metric)) roles_[at] = "__name__";
      }
      // pandas numbers its rows under this name.
      const bool counts_rows = rows_.size() > most_gpus_in_turn && rows_.back()[at] == cat(rows_.size() - 1);
      if (roles_[at] == "gpu" && name == "index" && counts_rows) roles_[at] = "";
      if (!roles_[at].empty() || name.empty() || name.find('{') != std::string::npos) continue;
      if (const std::optional<Gauge> gauge = gauge_named(name))
        roles_[at] = gauge->signal == Signal::memory_used ? "memory" : "utilization";
    }
    if (std::ranges::count(roles_, "pod") == 0 && std::ranges::count(roles_, "pod_name") == 0)
      std::ranges::replace(roles_, std::string_view("container"), std::string_view("pod"));
    // A bare `value` found in a folder may be of anything, unless the table speaks of GPUs or pods.
    const bool bare = std::ranges::all_of(
        roles_, [](auto role) { return role.empty() || role == "time" || role == "value"; });
    if (std::ranges::count(roles_, "utilization") == 0 && !(bare && head_.in_folder))
      std::ranges::replace(roles_, std::string_view("value"), std::string_view("utilization"));
  }

  /// nvidia-smi's cells show what they are, but for which of several percentages or sizes is which.
  void guess_roles() {
    layout_.from_nvidia_smi = is_reading_row(layout_.header);
    std::vector<std::size_t> sizes;
    for (std::size_t at = 0; at < roles_.size(); ++at) {
      const std::string cell = std::exchange(layout_.header[at], cat("column ", at + 1));
      const bool before_use = std::ranges::count(roles_, "utilization") == 0;
      if (any_cell(at, [](const std::string& one) { return one.ends_with('%'); })) {
        if (before_use) roles_[at] = "utilization";
      } else if (any_cell(at, [](const std::string& one) { return one.ends_with("MiB"); })) {
        sizes.push_back(at);
      } else if (cell.starts_with("GPU-")) {
        roles_[at] = "UUID";
      } else if (matches_glob("*:*:*.?", cell) && cell.size() <= 16) {
        roles_[at] = "pci_bus_id";
      } else if (cell.size() >= 19 && parse_cell_time(cell).day_first) {
        roles_[at] = "time";
      } else if (cell.starts_with("NVIDIA") || cell.starts_with("Tesla") ||
                 find_accelerator(cell) != nullptr) {
        roles_[at] = "modelName";
      } else if (cell == "0" && before_use && at < 3 && counts_gpus(at)) {
        roles_[at] = "gpu";
      }
    }
    if (sizes.size() == 1) roles_[sizes[0]] = "memory";
    several_sizes_ = sizes.size() > 1;
  }

  /// Whether the column runs 0, 1, 2, and so on, again and again.
  [[nodiscard]] bool counts_gpus(std::size_t at) const {
    std::size_t count = 1;
    while (count < rows_.size() && rows_[count][at] != "0") ++count;
    for (std::size_t row = 0; row < rows_.size(); ++row) {
      if (rows_[row][at] != cat(row % count)) return false;
    }
    return count > 1;
  }

  void state_guesses() {
    const auto guessed = [&](const char* option, const char* field) {
      const auto at = std::ranges::find(roles_, option);
      if (at == roles_.end() || options_.columns.contains(option)) return;
      layout_.assumptions.push_back(cat(head_.file, " has no header, so column ", at - roles_.begin() + 1,
                                        " is taken for ", field,
                                        ". The option `columns` can say otherwise."));
    };
    guessed("utilization", "utilization.gpu");
    guessed("memory", "memory.used");
    if (several_sizes_ && !options_.columns.contains("memory")) {
      layout_.assumptions.push_back(cat(head_.file,
                                        " does not say which size is memory.used, so none is read.",
                                        " Give its number in the option `columns`, as memory=4."));
    }
  }

  void apply_mapping() {
    for (const auto& [ours, theirs] : options_.columns) {
      const std::string_view role = role_of_option(ours);
      const std::string key = column_key(theirs);
      auto at = std::ranges::find(layout_.header, theirs) - layout_.header.begin();
      if (at == std::ssize(roles_) && !key.empty())
        at = std::ranges::find(layout_.header, key, column_key) - layout_.header.begin();
      if (at == std::ssize(roles_)) at = std::max<std::int64_t>(parse_integer(theirs).value_or(0), 0) - 1;
      if (!theirs.empty() && (at < 0 || at >= std::ssize(roles_))) {
        if (head_.in_folder) continue;
        throw InputError({.code = "missing-column",
                          .place = {head_.file},
                          .message = cat("there is no column ", quote(theirs), " to read as ", ours),
                          .remedy = cat("use its number from 1, or one of ", join(layout_.header, 12))});
      }
      std::ranges::replace(roles_, role, std::string_view());
      if (!theirs.empty()) roles_[at] = role;
    }
  }

  [[nodiscard]] Gauge utilization_gauge(std::size_t at, const std::string& name) const {
    Gauge gauge = gauge_named(name).value_or(Gauge{name});
    if (gauge.signal == Signal::memory_used) gauge = {name};
    if (gauge.unit == UtilizationUnit::unstated) gauge.unit = unit_in_name(name);
    if (headless_ && layout_.from_nvidia_smi)
      gauge = {"utilization.gpu", Signal::gpu_util, UtilizationUnit::percent};
    if (any_cell(at, [](const std::string& cell) { return cell.ends_with('%'); }))
      gauge.unit = UtilizationUnit::percent;
    return gauge;
  }

  void add_column(std::size_t at) {
    const std::string& name = layout_.header[at];
    const std::string_view role = roles_[at];
    if (role == "time") {
      // Of a date and a time of day in two columns, neither will do, and the rows will say so.
      if (!layout_.time || column_key(layout_.header[*layout_.time]) == "date") layout_.time = at;
    } else if (role == "memory") {
      layout_.values.push_back(
          {at, {.name = name, .signal = Signal::memory_used, .mib = mib_in_unit(name).value_or(1)}});
    } else if (role == "utilization") {
      ValueColumn& column = layout_.values.emplace_back(ValueColumn{at, utilization_gauge(at, name)});
      // `gpu0_util` beside `gpu1_util` are two GPUs, which share a unit.
      const std::size_t digit = name.find_first_of("0123456789");
      if (digit == std::string::npos || std::ranges::count(roles_, role) < 2) return;
      column.labels["gpu"] = name;
      std::erase_if(column.gauge.name, is_digit);
    } else if (!role.empty() && role != "value" && !layout_.column_of(role)) {
      layout_.labels.emplace_back(at, role);
    }
  }

  /// A column for each series, as Grafana exports a panel. Its name or its cells must show that it is of a
  /// GPU's utilisation, unless the caller has given a unit.
  void add_wide_columns() {
    std::vector<std::string> left_out;
    for (std::size_t at = 0; at < roles_.size(); ++at) {
      const std::string& name = layout_.header[at];
      if (!roles_[at].empty() || name.empty() || names_a_summary(name)) continue;
      std::string_view rest = name;
      if (const auto labels = take_series_name(rest); labels && labels->size() > 1) {
        const std::string& metric = labels->at("__name__");
        if (const std::optional<Gauge> gauge = gauge_named(metric))
          layout_.values.push_back(
              {at, gauge->signal == Signal::memory_used ? *gauge : utilization_gauge(at, metric), *labels});
        continue;
      }
      Gauge gauge = utilization_gauge(at, "");
      if (gauge.unit == UtilizationUnit::unstated) gauge.unit = unit_in_name(name);
      const std::string key = column_key(name);
      const bool of_gpu = matches_glob("*gpu*", key) || matches_glob("*nvidia*", key) || parse_integer(key);
      const bool stated =
          gauge.unit != UtilizationUnit::unstated || options_.unit != UtilizationUnit::unstated;
      const bool other_cells = any_cell(at, [](const std::string& cell) {
        const std::optional<CellAmount> amount = parse_cell_amount(cell);
        return !is_absent_cell(cell) && (!amount || (!amount->unit.empty() && amount->unit != "%"));
      });
      if ((of_gpu || stated) && !other_cells && !names_other_quantity(name)) {
        layout_.values.push_back({at, gauge, {{"gpu", name}}});
      } else {
        left_out.push_back(quote(name));
      }
    }
    if (left_out.empty()) return;
    layout_.assumptions.push_back(cat(
        "In ", head_.file, ", these columns are left out, as they do not seem to be a GPU's utilisation: ",
        join(left_out, 6), ". If one is, give it a name such as `GPU 7`."));
  }

  /// A legend such as `GPU {{gpu}}` names a column of each node alike.
  void part_like_columns() {
    std::map<std::pair<std::string, Labels>, int> seen;
    for (ValueColumn& column : layout_.values) {
      if (column.gauge.signal == Signal::memory_used) continue;
      const int count = ++seen[{layout_.header[column.at], column.labels}];
      if (count > 1) column.labels["gpu"] = cat(layout_.header[column.at], " (", count, ')');
    }
  }

  /// Where a comma is the decimal mark, `7.140` MiB is thousands.
  void settle_points() {
    const auto has_fraction = [&](const ValueColumn& column) {
      const bool memory = column.gauge.signal == Signal::memory_used;
      return any_cell(column.at, [&](const std::string& cell) {
        return cell.find('.') != std::string::npos && !(memory && has_thousands_point(cell));
      });
    };
    layout_.points_group = layout_.delimiter == ';' && std::ranges::none_of(layout_.values, has_fraction);
  }

  void settle_times() {
    const std::string name = lowercase(layout_.header[*layout_.time]);
    if (matches_glob("*?ms", column_key(name))) layout_.time_unit = 1;
    for (const CellRow& row : rows_) {
      const CellTime time = parse_cell_time(row[*layout_.time]);
      if (time.day_first.has_value() != time.month_first.has_value())
        layout_.day_first = time.day_first.has_value();
    }
    // A spreadsheet counts days from 1900. As seconds, these would be readings under 50 ms apart.
    std::set<double> numbers;
    for (const CellRow& row : rows_) {
      const std::optional<CellAmount> number = parse_cell_amount(row[*layout_.time]);
      if (number && std::isfinite(number->value)) numbers.insert(number->value);
    }
    layout_.counts_days =
        numbers.size() > 1 && *numbers.begin() > 40'000 && *numbers.rbegin() < 60'000 &&
        *numbers.rbegin() - *numbers.begin() < 0.05 * static_cast<double>(numbers.size() - 1);
  }

  void name_the_gpus() {
    for (const char* label : {"UUID", "gpu", "pci_bus_id", "pod", "pod_name", "exported_pod", "series"}) {
      if (layout_.column_of(label)) return;
    }
    if (layout_.from_nvidia_smi) {
      layout_.gpus_in_turn = layout_.time ? rows_in_a_round() : 1;
      if (layout_.gpus_in_turn == 1) return;
      layout_.assumptions.push_back(cat(head_.file, " names no GPU, but its rows come ", layout_.gpus_in_turn,
                                        " at a time, so they are taken for that many GPUs in turn."));
      return;
    }
    const auto is_word = [](const std::string& cell) {
      return !is_absent_cell(cell) && !parse_cell_amount(cell);
    };
    for (std::size_t at = 0; at < roles_.size() && layout_.has_utilization() && !headless_; ++at) {
      if (!roles_[at].empty() || !any_cell(at, is_word) || !repeats_a_time()) continue;
      layout_.labels.emplace_back(at, "gpu");
      layout_.assumptions.push_back(cat("In ", head_.file, ", the column ", quote(layout_.header[at]),
                                        " is taken to tell GPUs apart."));
      return;
    }
  }

  /// Whether two rows are of one moment, or the rows start again, so that they cannot be one GPU's.
  [[nodiscard]] bool repeats_a_time() const {
    std::vector<std::string_view> times;
    times.reserve(rows_.size());
    for (const CellRow& row : rows_)
      times.emplace_back(layout_.time ? row[*layout_.time] : std::string_view());
    std::ranges::sort(times);
    return std::ranges::adjacent_find(times) != times.end() || rows_.size() > 500;
  }

  /// nvidia-smi writes all GPUs within milliseconds, and then sleeps.
  [[nodiscard]] std::size_t rows_in_a_round() const {
    std::vector<std::int64_t> pauses;
    std::optional<std::int64_t> before;
    for (const CellRow& row : rows_) {
      const std::optional<std::int64_t> time = parse_cell_time(row[*layout_.time]).day_first;
      if (time && before) pauses.push_back(*time - *before);
      before = time;
    }
    const auto brief = [](std::int64_t pause) { return pause <= 20; };
    if (pauses.size() < most_gpus_in_turn && std::ranges::all_of(pauses, brief)) return pauses.size() + 1;
    for (std::size_t count = 2; count <= std::min(most_gpus_in_turn, pauses.size()); ++count) {
      std::size_t even = 0;
      const std::size_t rounds = pauses.size() / count;
      for (std::size_t round = 0; round < rounds; ++round) {
        const auto part = std::span(pauses).subspan(round * count, count);
        even += std::ranges::max(part.first(count - 1)) * 3 < part.back() ? 1 : 0;
      }
      if (even * 10 >= rounds * 9) return count;
    }
    return 1;
  }

  const StreamHead& head_;
  const MetricsOptions& options_;
  MetricsLayout layout_;
  std::vector<CellRow> rows_;            ///< Those of the head that have every column.
  std::vector<std::string_view> roles_;  ///< Of each column.
  bool headless_ = false;
  bool several_sizes_ = false;
};

}  // namespace

bool is_table_aside(std::string_view line) {
  return line.find_first_not_of(" \t,;|\"") == std::string_view::npos || line.starts_with("# ") ||
         line.starts_with("```");
}

std::optional<std::size_t> MetricsLayout::column_of(std::string_view label) const {
  const auto found = std::ranges::find(labels, label, &std::pair<std::size_t, std::string>::second);
  return found == labels.end() ? std::nullopt : std::optional(found->first);
}

bool MetricsLayout::has_utilization() const {
  return std::ranges::any_of(values,
                             [](const ValueColumn& one) { return one.gauge.signal != Signal::memory_used; });
}

std::optional<MetricsLayout> find_metrics_layout(const StreamHead& head, const MetricsOptions& options) {
  return LayoutFinder(head, options).find();
}

}  // namespace poolwright
