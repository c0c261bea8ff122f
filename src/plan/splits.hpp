// What to branch on.
#pragma once

#include <optional>
#include <vector>

#include "plan/master.hpp"

namespace poolwright {

class Splitter {
 public:
  explicit Splitter(const Packing& packing);

  /// A split that the mix is on neither side of, if there is one.
  [[nodiscard]] std::optional<Split> choose(const Mix& mix) const;

  /// Learns from a split's side that raised the relaxation's cost by `rise` dollars.
  void learn(const Branch& branch, double rise);

 private:
  struct Candidate {
    Measure measure;
    double stake = 0;  ///< Dollars that one unit of the measure stands for.
  };

  const Packing& packing_;
  std::vector<Candidate> candidates_;
};

}  // namespace poolwright
