// What to ask of the next packing, after limits left the last one short.
#pragma once

#include <span>
#include <vector>

#include "problem/case.hpp"

namespace poolwright {

class Asking {
 public:
  explicit Asking(const Rules& rules);

  /// The lots, less the pods and options that have been given up, and with priorities made finer by favour.
  [[nodiscard]] std::vector<Lot> lots(const std::vector<Lot>& all) const;

  /// Puts first the gangs that these nodes hold, each in the zone and on the model that it has there.
  void keep(std::span<const Filled> nodes);

  /// Steers the pods of each lot that fell short away from the zone or model that it was held to, if they
  /// have another. `units` are those placed, by lot. Returns whether any will try again.
  bool steer(std::span<const Lot> lots, std::span<const std::int64_t> units);

  /// Asks for fewer of the other pods that fell short: each half-placed gang is put first or given up. Counts
  /// are by pod set. When `closing`, pods of which none were placed are given up too.
  void revise(std::span<const std::int64_t> offered, std::span<const std::int64_t> placed, bool closing);

 private:
  /// Among pods of one priority, those with more favour are placed first.
  enum Favour : std::int64_t { none, tied, whole_gang, favours };
  struct Weight;
  struct Wish {
    std::int64_t most = 0;
    std::int64_t needed = 0;  ///< By its gang, which could do without the others.
    Favour favour = none;
    BitSet where;
    bool steered = false;  ///< Whether it, or a rival for its room, has moved since the last packing.
  };

  [[nodiscard]] BitSet elsewhere(const Lot& lot) const;
  void decide(const GangRule& gang, bool wanted);
  void revise_gangs(std::span<const std::int64_t> placed, Weight spare, bool closing);

  const Rules& rules_;
  std::vector<Wish> wishes_;  ///< By pod set.
};

}  // namespace poolwright
