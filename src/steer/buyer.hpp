// What to launch for some pods: the planner's answer, under the limits and the stock as they are now.
#pragma once

#include <map>
#include <optional>
#include <span>
#include <tuple>
#include <vector>

#include "autoscale/rationing.hpp"
#include "plan/outcome.hpp"

namespace poolwright::steer {

using Basket = std::vector<Outcome::Batch>;
using Headroom = std::vector<std::int64_t>;  ///< Under each of NodeOptions::limits().

class Buyer {
 public:
  explicit Buyer(const PolicySetting& setting);

  /// The options that hold the crew on one node, those that exist included.
  const BitSet& holding(const PodCounts& crew);
  /// Those of which one more can be launched.
  [[nodiscard]] BitSet on_sale(const Snapshot& cluster) const {
    return cluster.within_limits() - rationing_.sold_out();
  }
  /// The same, if this were the headroom.
  [[nodiscard]] BitSet on_sale(const Headroom& headroom) const;
  [[nodiscard]] std::optional<std::size_t> cheapest_of(const BitSet& options) const;

  /// The cheapest nodes for as many units as the headroom allows. Every lot's `where` is on sale, and not
  /// empty.
  Basket basket_for(std::span<const Lot> lots, const Headroom& headroom);
  /// What the basket takes from each limit.
  [[nodiscard]] Headroom use_by(const Basket& basket) const;

  [[nodiscard]] Rationing& rationing() { return rationing_; }
  [[nodiscard]] const Rationing& rationing() const { return rationing_; }

 private:
  /// Lots, and the limits' headroom by their place among the limits and shortages.
  using Question = std::pair<std::vector<std::tuple<PodCounts, std::int64_t, BitSet>>,
                             std::vector<std::pair<std::size_t, std::int64_t>>>;

  const Basket& ask_planner(std::span<const Lot> lots, const Headroom* headroom);
  [[nodiscard]] Basket unshared_where_free(const Basket& basket, std::span<const Lot> lots) const;
  [[nodiscard]] bool affords(const Basket& basket, const Headroom& headroom) const;

  const Rules& rules_;
  const NodeOptions& options_;
  Workers& workers_;
  std::vector<std::size_t> by_price_;  ///< The options that can be launched.
  std::map<PodCounts, BitSet> holding_;
  std::map<Question, Basket> answers_;
  Rationing rationing_;
};

}  // namespace poolwright::steer
