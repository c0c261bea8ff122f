#include "karpenter/consolidation.hpp"

#include <algorithm>

#include "karpenter/launch.hpp"

namespace poolwright::karpenter {
namespace {

Money price_of_all(std::span<const Share> shares) {
  Money total;
  for (const Share& share : shares) total += share.peers->price * share.nodes;
  return total;
}

bool are_all_spot(const NodeOptions& options, std::span<const Share> shares) {
  return std::ranges::all_of(shares, [&](const Share& share) {
    return options[share.peers->option()].capacity_type == CapacityType::spot;
  });
}

/// The rules on the price of a replacement, for one set of nodes.
class Pricing {
 public:
  Pricing(const Scene& scene, std::span<const Share> shares, const Claim& claim, BitSet& left)
      : scene_(scene), options_(scene.cluster.options()), shares_(shares), claim_(claim), left_(left) {}

  Verdict judge() {
    const Menu& menu = scene_.menu;
    const bool spot = claim_.held.empty() && may_be_spot();
    const bool spot_to_spot = spot && are_all_spot(options_, shares_);
    if (spot_to_spot && !scene_.settings().spot_to_spot_consolidation) return Verdict::spot_gate;
    left_ = claim_.options;
    if (!claim_.held.empty()) left_ &= menu.reserved();
    if (spot) left_ &= menu.spot();
    keep_below(price_of_all(shares_));
    const bool several = shares_.size() > 1 || shares_.front().nodes > 1;
    if (several) keep_below_own_types();
    if (left_.empty()) return Verdict::not_cheaper;
    if (!menu.meets_min_values(left_, claim_.pool)) return Verdict::min_values;
    return spot_to_spot && !several ? keep_cheapest_spot() : Verdict::replace;
  }

 private:
  /// A replacement that may be spot must be, even while spot is out of stock.
  [[nodiscard]] bool may_be_spot() const {
    BitSet spot = scene_.menu.spot() & options_.of_pool(claim_.pool);
    for (const auto& [shape, pods] : claim_.crew) spot &= scene_.cluster.shape(shape).alone;
    return !spot.empty();
  }

  /// A type is judged by its dearest offering, as the launch may get any.
  void keep_below(Money price) {
    const BitSet dear = left_ & scene_.menu.costing_at_least(price);
    left_ -= dear;
    for (const std::size_t option : left_.members()) {
      if (scene_.menu.of_type(option).intersects(dear)) left_.erase(option);
    }
  }

  /// To replace several nodes by the like of one of them is a deletion with more evictions.
  void keep_below_own_types() {
    std::optional<Money> least;
    for (const Share& share : shares_) {
      if (scene_.menu.of_type(share.peers->option()).intersects(left_))
        least = std::min(least.value_or(share.peers->price), share.peers->price);
    }
    if (least) keep_below(*least);
  }

  Verdict keep_cheapest_spot() {
    BitSet kept(options_.size());
    std::size_t types = 0;
    for (const std::size_t option : by_price(options_, left_)) {
      if (kept.contains(option)) continue;
      kept |= scene_.menu.of_type(option) & left_;
      if (++types < least_spot_types || !scene_.menu.meets_min_values(kept, claim_.pool)) continue;
      left_ = std::move(kept);
      return Verdict::replace;
    }
    return Verdict::few_spot_types;
  }

  const Scene& scene_;
  const NodeOptions& options_;
  std::span<const Share> shares_;
  const Claim& claim_;
  BitSet& left_;
};

/// In each `Balanced` pool, the share of its cost that is saved must be half of the share that is disrupted.
bool is_balanced(const Scene& scene, std::span<const Share> shares, Money saving) {
  const double saved = real(saving.micros) / real(std::max<std::int64_t>(price_of_all(shares).micros, 1));
  return std::ranges::all_of(shares, [&](const Share& one) {
    const std::size_t pool = one.peers->pool;
    if (scene.cluster.options().pools()[pool]->disruption.consolidation != Consolidation::balanced)
      return true;
    double price = 0;
    double disruption = 0;
    for (const Share& share : shares) {
      if (share.peers->pool != pool) continue;
      price += real(share.peers->price.micros) * real(share.nodes);
      disruption += real(share.peers->disruption) * real(share.nodes);
    }
    const PoolTotals& totals = scene.census.totals(pool);
    return saved * price > 0 && 2 * saved * price * static_cast<double>(totals.disruption) >=
                                    disruption * real(totals.price.micros);
  });
}

}  // namespace

Verdict verdict_of(const Outcome& outcome) {
  const auto is_stranded = [](const Demand& one) {
    return one.left > 0 && one.source != Demand::Source::pending;
  };
  if (std::ranges::any_of(outcome.demands, is_stranded)) return Verdict::unplaced;
  if (outcome.moves_to_in_flight) return Verdict::in_flight;
  if (outcome.claims.size() > 1) return Verdict::several_nodes;
  return outcome.claims.empty() ? Verdict::remove : Verdict::replace;
}

Appraisal appraise(const Scene& scene, std::span<const NodeId> nodes, Naming naming) {
  const Extent extent = naming == Naming::pods ? Extent::whole : Extent::while_viable;
  Appraisal result{.outcome = run_pass(scene, demands_of(scene, nodes, naming), nodes, extent)};
  result.verdict = verdict_of(result.outcome);
  if (!result.passes()) return result;

  const std::vector<Share> shares = scene.census.shares_of(nodes);
  if (result.verdict == Verdict::replace)
    result.verdict = Pricing(scene, shares, result.outcome.claims.front(), result.replacement).judge();
  if (!result.passes()) return result;

  const NodeOptions& options = scene.cluster.options();
  result.saving = price_of_all(shares);
  if (result.verdict == Verdict::replace)
    result.saving = result.saving - options[by_price(options, result.replacement).front()].price;
  if (!is_balanced(scene, shares, result.saving)) result.verdict = Verdict::unbalanced;
  return result;
}

// The pods beyond what all other nodes have room for, shape by shape, must fit one node that costs less.
bool Screen::lets_through(std::span<const Share> shares) {
  const Census& census = scene_.census;
  const Menu& menu = scene_.menu;
  pods_.clear();
  for (const Share& share : shares) {
    for (const auto& [shape, pods] : share.peers->crew()) pods_.emplace_back(shape, pods * share.nodes);
  }
  if (shares.size() > 1) std::ranges::sort(pods_);
  load_.assign(scene_.cluster.options().resources().size(), 0);
  cheaper_ = scene_.in_stock;
  bool needs_node = false;
  for (auto next = pods_.begin(); next != pods_.end();) {
    const std::size_t shape = next->first;
    std::int64_t over = -census.slots(shape);
    for (; next != pods_.end() && next->first == shape; ++next) over += next->second;
    for (const Share& share : census.slots(shape) > 0 ? shares : shares.first(0)) {
      if (share.peers->is_destination()) over += census.slots_on(*share.peers, shape) * share.nodes;
    }
    if (over <= 0 || !menu.facts(shape).movable) continue;
    needs_node = true;
    const PodSet& pod_set = scene_.cluster.shape(shape);
    cheaper_ &= pod_set.alone;
    for (std::size_t r = 0; r < load_.size(); ++r)
      load_[r] = saturate(load_[r] + (Wide{pod_set.request[r]} * over));
  }
  if (!needs_node) return true;
  cheaper_ -= menu.costing_at_least(price_of_all(shares));
  if (!scene_.settings().spot_to_spot_consolidation && are_all_spot(scene_.cluster.options(), shares))
    cheaper_ -= menu.spot();
  menu.keep_holding(cheaper_, load_);
  return !cheaper_.empty();
}

}  // namespace poolwright::karpenter
