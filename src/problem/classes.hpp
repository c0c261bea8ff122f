// From lots to the items of a Packing, with host rules as caps, resources and gates.
#pragma once

#include <span>
#include <vector>

#include "problem/case.hpp"
#include "problem/packing.hpp"

namespace poolwright {

/// Units that are interchangeable.
struct PodClass {
  Amounts request;
  std::int64_t priority = 0;
  BitSet fits;  ///< Node options.
  std::map<std::size_t, Presence> host_rules;
  std::map<std::size_t, std::int64_t> charges;  ///< By quota.
  std::vector<std::size_t> lots;                ///< Rising.
  std::int64_t count = 0;
  std::optional<std::size_t> pod_set;  ///< Set if every unit is one pod of it.
};

/// In an order that does not depend on the input's.
std::vector<PodClass> classify(const Rules& rules, std::span<const Lot> lots);

/// The resources in which some classes and the nodes for them are measured: those of NodeOptions, and more
/// for each host rule that a cap on one item cannot state.
///
/// Each of those slows pricing. So if many are needed only because a case has one pod set in several lots
/// that could meet, they are left out, and the packing may break their rules.
class Layout {
 public:
  /// The packing's limits start with `quotas`.
  Layout(const Rules& rules, std::vector<const PodClass*> classes, std::span<const std::size_t> quotas);

  /// The items, gates and quotas.
  [[nodiscard]] const Packing& without_bins() const { return packing_; }

  /// Its uses are left to the caller.
  [[nodiscard]] Bin bin_of(std::size_t option) const;

 private:
  struct Slots {
    std::size_t rule = 0;
    bool gated = false;
    bool of_one_pod_set = false;
  };

  /// Caps the items. Returns the slots that the rule needs besides, if any.
  std::optional<Slots> cap(std::size_t index, std::span<const std::size_t> members);
  void add_slots(const Slots& slots, std::span<const std::size_t> members);

  const Rules& rules_;
  std::vector<const PodClass*> classes_;
  Packing packing_;
  std::vector<Slots> slots_;
};

}  // namespace poolwright
