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
};

/// In an order that does not depend on the input's.
std::vector<PodClass> classify(const Rules& rules, std::span<const Lot> lots);

/// The resources in which some classes and the nodes for them are measured: those of NodeOptions, and more
/// for each host rule that a cap on one item cannot state.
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
    const HostRule* rule = nullptr;
    bool gated = false;
  };

  void add_host_rule(std::size_t index, std::span<const std::size_t> members);

  const Rules& rules_;
  std::vector<const PodClass*> classes_;
  Packing packing_;
  std::vector<Slots> slots_;
};

}  // namespace poolwright
