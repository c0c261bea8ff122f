// GKE's expander, `gke-price`, as it scores a Standard cluster.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "groups/estimator.hpp"

namespace poolwright::groups {

/// The scores of one round, which it borrows. The lowest wins.
class GkePrice {
 public:
  explicit GkePrice(const Round& round) : round_(round) {}

  double score(const Expansion& expansion);

 private:
  /// Of the nodes that are set aside for one kind of workload, or for none.
  struct EquivalenceGroup {
    double millicores = 0;
    std::map<std::string_view, double> requested{};
  };

  EquivalenceGroup& peers_of(std::size_t option);
  double unfitness(const Expansion& expansion);
  double reclaimable(const Expansion& expansion);
  [[nodiscard]] double node_cost(const Expansion& expansion) const;
  double creation_penalty(std::size_t option);

  const Round& round_;
  std::map<std::string, EquivalenceGroup> peers_;  ///< Counted when first needed, as is the next.
  double crowding_ = 0;
};

}  // namespace poolwright::groups
