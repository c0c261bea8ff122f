// What packing some lots came to, and the placement that it makes.
#pragma once

#include <map>
#include <span>
#include <vector>

#include "problem/certificate.hpp"

namespace poolwright {

/// Pods on nodes. It keeps to resources, limits and quotas, but perhaps not to the rules between pods.
struct Placement {
  std::vector<Filled> nodes;
  std::vector<std::size_t> parts;     ///< By node. Pods share the bill for the nodes of their part.
  std::vector<std::int64_t> margins;  ///< By pod set: what one more pod would cost, in micro-dollars.
  Score score;
};

struct Outcome {
  /// Identical nodes that hold the same units.
  struct Batch {
    std::size_t option = 0;
    std::int64_t count = 0;
    std::map<std::size_t, std::int64_t> units;  ///< By lot.
    std::size_t part = 0;
  };

  std::vector<Batch> batches;
  std::vector<std::int64_t> margins;  ///< By lot, of one unit, in micro-dollars.
  Score bound;                        ///< No packing of the lots does better.
  std::vector<CertifiedPart> proof;
  std::vector<std::int64_t> work;  ///< By lot: what packing its part took.

  /// By lot.
  [[nodiscard]] std::vector<std::int64_t> units_placed() const;
  /// Takes units off nodes until each lot has at most so many, and gives up the nodes that this empties.
  void trim(std::span<const std::int64_t> most);
  [[nodiscard]] Placement placement(const Rules& rules, std::span<const Lot> lots) const;
};

/// The best placement so far that keeps to every rule. It starts as the empty one.
class Incumbent {
 public:
  explicit Incumbent(const Rules& rules) : rules_(rules), best_(Outcome().placement(rules, {})) {}

  /// Keeps it if it breaks no rule and is better. Returns the rules that it breaks.
  std::vector<Breach> offer(const Placement& placement);

  [[nodiscard]] const Placement& best() const { return best_; }

 private:
  const Rules& rules_;
  Placement best_;
};

}  // namespace poolwright
