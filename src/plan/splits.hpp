// What to branch on.
#pragma once

#include <array>
#include <map>
#include <optional>

#include "plan/master.hpp"

namespace poolwright {

/// A split that a mix is on neither side of.
struct Cut {
  Split split;
  double fraction = 0;  ///< How far the mix is above `split.at`.
};

class Splitter {
 public:
  explicit Splitter(const Packing& packing) : packing_(packing) {}

  /// On how many bins are bought. Unset if the mix buys a whole number of each.
  [[nodiscard]] std::optional<Cut> on_bins(const Mix& mix);
  /// On how many of an item go in one kind of bin.
  [[nodiscard]] std::optional<Cut> on_items(const Mix& mix) const;

  /// Records that one side of a cut raised the relaxation's cost by `rise` dollars.
  void learn(const Cut& cut, bool at_least, double rise);

 private:
  /// The mean rise in cost for each unit that a side moved the measure. It starts as a guess.
  struct Record {
    double rises = 0;
    double trials = 1;
  };

  void list_measures();

  const Packing& packing_;
  std::map<Measure, std::array<Record, 2>> measures_;
};

}  // namespace poolwright
