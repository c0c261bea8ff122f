#include "support/linear_program.hpp"

#include <ClpEventHandler.hpp>
#include <ClpSimplex.hpp>

namespace poolwright {
namespace {

int narrow(std::size_t index) { return static_cast<int>(index); }

/// Lets a cancellation or the time limit stop Clp between pivots.
class Interrupter : public ClpEventHandler {
 public:
  explicit Interrupter(Monitor& monitor) : monitor_(&monitor) {}

  int event(Event which) override {
    return which == endOfIteration && (monitor_->stopping() || monitor_->out_of_time()) ? 0 : -1;
  }
  [[nodiscard]] ClpEventHandler* clone() const override { return new Interrupter(*this); }

 private:
  Monitor* monitor_;
};

/// Sparse vectors end to end, as Clp takes them.
struct Packed {
  std::vector<CoinBigIndex> starts = {0};
  std::vector<int> indices;
  std::vector<double> values;

  void add(std::span<const LinearProgram::Cell> cells) {
    for (const auto& [index, value] : cells) {
      indices.push_back(narrow(index));
      values.push_back(value);
    }
    starts.push_back(narrow(indices.size()));
  }
};

}  // namespace

LinearProgram::LinearProgram(Monitor& monitor) : monitor_(monitor), clp_(std::make_unique<ClpSimplex>()) {
  clp_->setLogLevel(0);
  clp_->scaling(0);  // Callers scale their rows.
  clp_->setDualTolerance(1e-9);
  clp_->setPrimalTolerance(1e-8);
  const Interrupter interrupter(monitor);
  clp_->passInEventHandler(&interrupter);
}

LinearProgram::LinearProgram(const LinearProgram& other)
    : monitor_(other.monitor_),
      clp_(std::make_unique<ClpSimplex>(*other.clp_)),
      bounds_changed_(other.bounds_changed_) {}

LinearProgram::~LinearProgram() = default;

void LinearProgram::add_rows(std::size_t count) {
  clp_->resize(clp_->numberRows() + narrow(count), clp_->numberColumns());
}

void LinearProgram::add_row(std::span<const Cell> cells) {
  Packed row;
  row.add(cells);
  clp_->addRow(narrow(cells.size()), row.indices.data(), row.values.data());
}

void LinearProgram::add_columns(std::span<const Column> columns) {
  if (columns.empty()) return;
  Packed packed;
  std::vector<double> costs;
  for (const Column& column : columns) {
    packed.add(column.cells);
    costs.push_back(column.cost);
  }
  clp_->addColumns(narrow(columns.size()), nullptr, nullptr, costs.data(), packed.starts.data(),
                   packed.indices.data(), packed.values.data());
}

void LinearProgram::remove_columns(std::span<const std::size_t> columns) {
  const std::vector<int> indices(columns.begin(), columns.end());
  clp_->deleteColumns(narrow(indices.size()), indices.data());
}

void LinearProgram::bound_row(std::size_t row, double least, double most) {
  clp_->setRowBounds(narrow(row), least, most);
  bounds_changed_ = true;
}

void LinearProgram::bound_column(std::size_t column, double most) {
  clp_->setColumnUpper(narrow(column), most);
  bounds_changed_ = true;
}

bool LinearProgram::solve() {
  // New bounds leave the basis dual feasible, and new columns leave it primal feasible. `initialSolve` would
  // choose for us, but it installs a signal handler.
  clp_->setMaximumIterations(1000 + 100 * clp_->numberRows());
  if (bounds_changed_) {
    clp_->dual();
  } else {
    clp_->primal();
  }
  bounds_changed_ = false;
  pivots_ = clp_->numberIterations();
  monitor_.poll();
  if (!clp_->isProvenOptimal() && !monitor_.out_of_time()) {  // Numerical trouble: start afresh.
    clp_->allSlackBasis(true);
    clp_->primal();
    pivots_ += clp_->numberIterations();
    monitor_.poll();
  }
  return clp_->isProvenOptimal();
}

// Clp has no matrix until it is given a column.
std::int64_t LinearProgram::cells() const {
  return clp_->clpMatrix() == nullptr ? 0 : clp_->getNumElements();
}
std::int64_t LinearProgram::pivots() const { return pivots_; }
double LinearProgram::objective() const { return clp_->objectiveValue(); }

std::span<const double> LinearProgram::values() const {
  return {clp_->getColSolution(), static_cast<std::size_t>(clp_->numberColumns())};
}

std::span<const double> LinearProgram::reduced_costs() const {
  return {clp_->getReducedCost(), static_cast<std::size_t>(clp_->numberColumns())};
}

std::span<const double> LinearProgram::duals() const {
  return {clp_->getRowPrice(), static_cast<std::size_t>(clp_->numberRows())};
}

bool LinearProgram::is_basic(std::size_t column) const {
  return clp_->getColumnStatus(narrow(column)) == ClpSimplex::basic;
}

}  // namespace poolwright
