// What each pool can buy, and at what price.
#pragma once

#include <algorithm>
#include <deque>
#include <span>
#include <string>
#include <vector>

#include "schedule/market.hpp"
#include "schedule/node_labels.hpp"
#include "schedule/open_labels.hpp"

namespace poolwright {

/// A pool's requirements and labels, with accelerators by their models.
ValueSets allowed_by(const NodePool& pool);

/// Whether it is GKE's auto-provisioning for the whole cluster. A rule of a ComputeClass names a capacity
/// type.
bool is_cluster_wide(const NodePool& pool);

/// Borrows its arguments. Options point into it.
class Offers {
 public:
  Offers(const Scenario& scenario, std::span<const NodePool* const> pools, const OpenLabels& open_labels,
         const NodeLabels& labels, const Market& market);

  /// The pool's types, offerings and zones, in order of type. Their other open labels are not yet settled.
  /// Of zones that nothing tells apart, only the cheapest is listed. If there are none, `why_none` says why.
  std::vector<NodeOption> of_pool(std::size_t pool, const ValueSets& allowed, std::string& why_none);

  [[nodiscard]] Sale sale_of(const NodeOption& option) const;

 private:
  struct Shopping;

  void add_type(const Shopping& shopping, const InstanceType& type, std::vector<NodeOption>& found) const;
  void add_offering(NodeOption option, const Offering& listed, std::vector<NodeOption>& found) const;
  [[nodiscard]] std::vector<std::string_view> zones_selling(const Shopping& shopping,
                                                            const InstanceType& type) const;
  void add_reserved(const Shopping& shopping, const InstanceType& type, std::vector<NodeOption>& found) const;
  void keep_cheapest(const Shopping& shopping, std::size_t first, std::vector<NodeOption>& found) const;
  [[nodiscard]] bool suits(const Shopping& shopping, const InstanceType& type) const;
  [[nodiscard]] std::string explain(const Shopping& shopping) const;
  /// The first of the pool's rules that leaves none of `found`.
  [[nodiscard]] std::string unmet_rule(const Shopping& shopping, std::vector<NodeOption> found) const;

  const Scenario& scenario_;
  std::span<const NodePool* const> pools_;
  const OpenLabels& open_labels_;
  const NodeLabels& labels_;
  const Market& market_;
  std::vector<const InstanceType*> types_;  ///< By name.
  std::vector<const Reservation*> reservations_;
  std::deque<std::string> zones_;
};

/// Pointers to `objects`, sorted by name.
template <class Objects>
auto by_name(Objects& objects) {
  std::vector<decltype(objects.data())> sorted;
  sorted.reserve(objects.size());
  for (auto& object : objects) sorted.push_back(&object);
  std::ranges::sort(sorted, {}, &Objects::value_type::name);
  return sorted;
}

}  // namespace poolwright
