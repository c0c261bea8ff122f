#pragma once

#include "plan/fleet.hpp"

namespace poolwright {

/// What is left of a Packing, as a smaller one with the same bins.
class Subproblem {
 public:
  Subproblem(const Packing& whole, const Remainder& remainder);

  [[nodiscard]] const Packing& packing() const { return packing_; }

  /// A fleet of the whole problem that holds only items left, in the subproblem's numbering; and back.
  [[nodiscard]] Fleet inward(const Fleet& fleet) const;
  [[nodiscard]] Fleet outward(const Fleet& fleet) const;

 private:
  Packing packing_;
  std::vector<std::size_t> items_;  ///< Their numbers in the whole problem.
};

}  // namespace poolwright
