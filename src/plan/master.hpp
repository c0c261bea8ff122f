// The restricted master problem: the linear program over the patterns found so far.
#pragma once

#include <map>
#include <set>
#include <span>
#include <utility>
#include <vector>

#include "plan/budget.hpp"
#include "plan/cover.hpp"
#include "plan/fleet.hpp"
#include "problem/certificate.hpp"
#include "support/linear_program.hpp"

namespace poolwright {

/// One side of a split.
struct Branch {
  Split split;
  bool at_least = false;

  [[nodiscard]] std::int64_t bound() const { return split.at + (at_least ? 1 : 0); }
};

/// A fractional fleet.
using Mix = std::vector<std::pair<Pattern, double>>;

/// Duals in dollars, with the meaning and signs of Duals.
struct Prices {
  std::vector<double> items;
  std::vector<double> limits;
  std::vector<double> branches;
};

/// What one filled bin adds to a measure.
std::int64_t measure_of(const Measure& measure, const Pattern& pattern);

class Master {
 public:
  Master(const Packing& packing, Cover cover, Budget& budget);
  /// A copy that charges another budget.
  Master(const Master& other, Budget& budget);

  /// Adds the patterns that it lacks, and returns how many those were.
  std::size_t add(std::span<const Pattern> patterns);

  /// From now on the problem is to meet `remainder` within `path`.
  void restrict_to(const Remainder& remainder, std::span<const Branch> path);

  /// Returns whether it reached an optimum. The four readings below are of that optimum.
  bool solve();

  [[nodiscard]] double cost() const { return program_.objective(); }  ///< Dollars.
  [[nodiscard]] bool feasible() const;  ///< False if it could meet some row only by paying a penalty.
  [[nodiscard]] Mix mix() const;
  [[nodiscard]] Prices prices() const;

  [[nodiscard]] const Cover& cover() const { return cover_; }
  [[nodiscard]] const Remainder& remainder() const { return remainder_; }
  [[nodiscard]] const std::vector<Branch>& path() const { return path_; }

 private:
  struct Column {
    const Pattern* pattern = nullptr;  ///< Null for a penalty column.
    bool usable = true;
  };

  Master(const Master&) = default;  ///< Its columns still point at the other's patterns.

  [[nodiscard]] LinearProgram::Column column_of(const Pattern& pattern) const;
  std::size_t row_of(const Measure& measure);
  void add_penalties(std::size_t first_row, std::size_t count);
  void drop_dearest();

  const Packing& packing_;
  Cover cover_;
  Budget* budget_;
  LinearProgram program_;
  Remainder remainder_;
  std::vector<Branch> path_;
  std::vector<std::size_t> path_rows_;
  double penalty_;
  std::set<Pattern> patterns_;
  std::vector<Column> columns_;
  std::map<Measure, std::size_t> measure_rows_;  ///< They follow the cover's rows and the limits'.
  std::size_t solved_columns_ = 0;               ///< How many the last solve saw.
};

}  // namespace poolwright
