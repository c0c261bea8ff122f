#include "plan/master.hpp"

#include <algorithm>

#include "support/wide.hpp"

namespace poolwright {
namespace {

constexpr double infinity = LinearProgram::infinity;
constexpr double negligible = 1e-7;

}  // namespace

std::int64_t measure_of(const Measure& measure, const Pattern& pattern) {
  const std::int64_t weight = measure.weights[pattern.bin];
  if (weight == 0 || !measure.item) return weight;
  const auto entry = std::ranges::find(pattern.entries, *measure.item, &Pattern::Entry::item);
  return entry == pattern.entries.end() ? 0 : weight * entry->count;
}

Master::Master(const Packing& packing, Cover cover, Budget& budget)
    : packing_(packing),
      cover_(std::move(cover)),
      budget_(&budget),
      program_(budget.monitor()),
      remainder_(packing),
      penalty_(100 * std::max(Money{std::ranges::max(packing.bins, {}, &Bin::price).price}.dollars(), 0.01)) {
  program_.add_rows(cover_.rows + packing.limits.size());
  add_penalties(0, cover_.rows);
  restrict_to(Remainder(packing), {});
}

Master::Master(const Master& other, Budget& budget) : Master(other) {
  budget_ = &budget;
  for (Column& column : columns_) {
    if (column.pattern != nullptr) column.pattern = &*patterns_.find(*column.pattern);
  }
}

// Penalty columns keep the program feasible, so that there are always duals to price with.
void Master::add_penalties(std::size_t first_row, std::size_t count) {
  std::vector<LinearProgram::Column> added;
  for (std::size_t row = first_row; row < first_row + count; ++row) added.push_back({penalty_, {{row, 1}}});
  program_.add_columns(added);
  columns_.resize(columns_.size() + count);
}

LinearProgram::Column Master::column_of(const Pattern& pattern) const {
  std::map<std::size_t, double> cells;
  for (const auto& [item, count] : pattern.entries) {
    for (const auto& [row, weight] : cover_.cells[item]) cells[row] += weight * real(count);
  }
  for (const Use& use : uses_of(packing_, pattern)) cells[cover_.rows + use.limit] = share_of(packing_, use);
  for (const auto& [measure, row] : measure_rows_) cells[row] = real(measure_of(measure, pattern));
  LinearProgram::Column column{.cost = Money{packing_.bins[pattern.bin].price}.dollars()};
  for (const auto& [row, value] : cells) {
    if (value != 0) column.cells.push_back({row, value});
  }
  return column;
}

std::size_t Master::add(std::span<const Pattern> patterns) {
  std::vector<LinearProgram::Column> added;
  for (const Pattern& pattern : patterns) {
    const auto [kept, fresh] = patterns_.insert(pattern);
    if (!fresh) continue;
    added.push_back(column_of(pattern));
    columns_.push_back({&*kept});
  }
  program_.add_columns(added);
  return added.size();
}

std::size_t Master::row_of(const Measure& measure) {
  const std::size_t next = cover_.rows + packing_.limits.size() + measure_rows_.size();
  const auto [entry, fresh] = measure_rows_.try_emplace(measure, next);
  if (fresh) {
    std::vector<LinearProgram::Cell> cells;
    for (std::size_t c = 0; c < columns_.size(); ++c) {
      if (columns_[c].pattern == nullptr) continue;
      if (const std::int64_t part = measure_of(measure, *columns_[c].pattern))
        cells.push_back({c, real(part)});
    }
    program_.add_row(cells);
    add_penalties(next, 1);
  }
  return entry->second;
}

void Master::restrict_to(const Remainder& remainder, std::span<const Branch> path) {
  // A pattern with more pods than are left would let the program buy part of a node for them.
  std::vector<Pattern> trimmed;
  for (std::size_t c = 0; c < columns_.size(); ++c) {
    const Pattern* const pattern = columns_[c].pattern;
    if (pattern == nullptr) continue;
    const bool affordable = remainder.affords(packing_.bins[pattern->bin].uses);
    const bool usable = affordable && std::ranges::all_of(pattern->entries, [&](const Pattern::Entry& entry) {
                          return entry.count <= remainder.demand[entry.item];
                        });
    if (usable == columns_[c].usable) continue;
    columns_[c].usable = usable;
    if (!usable && affordable && c < solved_columns_ && program_.is_basic(c)) {
      trimmed.push_back(remainder.trimmed(*pattern));
    }
    program_.bound_column(c, usable ? infinity : 0);
  }
  add(trimmed);

  remainder_ = remainder;
  std::vector<double> wanted(cover_.rows);
  for (std::size_t item = 0; item < cover_.cells.size(); ++item) {
    for (const auto& [row, weight] : cover_.cells[item]) wanted[row] += weight * real(remainder.demand[item]);
  }
  for (std::size_t row = 0; row < cover_.rows; ++row) program_.bound_row(row, wanted[row], infinity);
  for (std::size_t l = 0; l < packing_.limits.size(); ++l) {
    program_.bound_row(cover_.rows + l, -infinity, share_of(packing_, {l, remainder.headroom[l]}));
  }

  std::map<std::size_t, std::pair<double, double>> ranges;
  for (const std::size_t row : path_rows_) ranges[row] = {-infinity, infinity};
  path_.assign(path.begin(), path.end());
  path_rows_.clear();
  for (const Branch& branch : path) {
    path_rows_.push_back(row_of(branch.split.measure));
    auto& [least, most] = ranges.try_emplace(path_rows_.back(), -infinity, infinity).first->second;
    (branch.at_least ? least : most) = real(branch.bound());  // A deeper branch is always the tighter.
  }
  for (const auto& [row, range] : ranges) program_.bound_row(row, range.first, range.second);
}

// A pivot's cost grows with the columns, so those furthest from being used go. Pricing finds them again.
void Master::drop_dearest() {
  const std::size_t rows = cover_.rows + packing_.limits.size();
  const std::size_t keep = 2 * rows + 100;
  if (solved_columns_ < columns_.size() - patterns_.size() + rows + 2 * keep) return;
  std::vector<std::pair<double, std::size_t>> idle;
  for (std::size_t c = 0; c < solved_columns_; ++c) {
    if (columns_[c].pattern == nullptr || program_.is_basic(c)) continue;
    idle.emplace_back(columns_[c].usable ? program_.reduced_costs()[c] : infinity, c);
  }
  if (idle.size() <= keep) return;
  std::ranges::sort(idle);
  std::vector<std::size_t> dropped;
  for (std::size_t k = keep; k < idle.size(); ++k) dropped.push_back(idle[k].second);
  std::ranges::sort(dropped);
  program_.remove_columns(dropped);

  std::vector<Column> kept;
  for (std::size_t c = 0; c < columns_.size(); ++c) {
    if (std::ranges::binary_search(dropped, c)) {
      patterns_.erase(patterns_.find(*columns_[c].pattern));
    } else {
      kept.push_back(columns_[c]);
    }
  }
  columns_ = std::move(kept);
}

bool Master::solve() {
  drop_dearest();
  const bool solved = program_.solve();
  solved_columns_ = columns_.size();
  const std::int64_t size = program_.cells() / 4 + 4 * std::ssize(program_.duals());
  budget_->charge(8000 + 8 * size + program_.pivots() * (300 + size));
  return solved;
}

bool Master::feasible() const {
  for (std::size_t c = 0; c < solved_columns_; ++c) {
    if (columns_[c].pattern == nullptr && program_.values()[c] > negligible) return false;
  }
  return true;
}

Mix Master::mix() const {
  Mix found;
  const auto values = program_.values();
  for (std::size_t c = 0; c < solved_columns_; ++c) {
    if (columns_[c].pattern != nullptr && values[c] > negligible)
      found.emplace_back(*columns_[c].pattern, values[c]);
  }
  return found;
}

Prices Master::prices() const {
  const auto duals = program_.duals();

  Prices prices{.branches = std::vector<double>(path_.size())};
  for (const auto& cells : cover_.cells) {
    double& price = prices.items.emplace_back(0);
    for (const auto& [row, weight] : cells) price += weight * std::max(0.0, duals[row]);
  }
  for (std::size_t l = 0; l < packing_.limits.size(); ++l)
    prices.limits.push_back(std::max(0.0, -duals[cover_.rows + l]));
  std::set<std::size_t> credited;  // A row's dual belongs to the deepest branch of its sign.
  for (std::size_t k = path_.size(); k-- > 0;) {
    const double dual = duals[path_rows_[k]];
    if ((dual > 0) == path_[k].at_least && credited.insert(path_rows_[k]).second) prices.branches[k] = dual;
  }
  return prices;
}

}  // namespace poolwright
