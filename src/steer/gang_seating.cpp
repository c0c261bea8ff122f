#include "steer/gang_seating.hpp"

#include <algorithm>
#include <numeric>
#include <tuple>

namespace poolwright::steer {
namespace {

class GangSearch {
 public:
  GangSearch(Scene& scene, std::span<const PodId> pods)
      : scene_(scene), cluster_(scene.cluster), pods_(pods), job_(cluster_.job(cluster_.pod(pods[0]).job)) {}

  std::optional<Terms> best_terms(const BitSet* barred) {
    const std::vector<std::size_t> zones = open_zones();
    for (const Rooms rooms : {Rooms::thrifty, Rooms::any}) {
      for (const std::size_t zone : zones) try_models({rooms, zone, no_domain, barred});
      if (best_ && !std::get<0>(best_rank_)) break;
    }
    // The rules of a workload's own pods may spread it over zones.
    if (!best_ && !job_.one_zone) try_models({Rooms::any, no_domain, no_domain, barred});
    return best_;
  }

 private:
  /// Whether it mixes models, the price, and the number of launches.
  using Rank = std::tuple<bool, Money, std::size_t>;

  [[nodiscard]] std::vector<std::size_t> open_zones() const {
    for (const PodId pod : job_.pods) {
      const NodeId node = cluster_.pod(pod).node;
      const std::size_t zone =
          node == no_node ? no_domain : cluster_.zone_of_option(cluster_.node(node).option);
      if (zone != no_domain) return {zone};
    }
    std::vector<std::size_t> zones(cluster_.zones().names.size());
    std::iota(zones.begin(), zones.end(), 0);
    return zones;
  }

  void try_models(Terms terms) {
    if (!mixes_models(terms)) return;
    for (terms.model = 0; terms.model < scene_.models.names.size(); ++terms.model) mixes_models(terms);
  }

  /// Tries the terms. Returns whether they seat the gang, but on several models.
  bool mixes_models(const Terms& terms) {
    const Snapshot::Trial trial(cluster_);
    const Seating seating = seat(scene_, pods_, terms);
    if (!seating.left.empty()) return false;
    std::set<std::size_t> models;
    for (const PodId pod : job_.pods) {
      const LivePod& member = cluster_.pod(pod);
      if (uses_accelerators(cluster_.shape(member.shape).workload))
        models.insert(scene_.models.of_option[cluster_.node(member.node).option]);
    }
    const Rank rank{models.size() > 1, seating.price, seating.launched.size()};
    if (!best_ || rank < best_rank_) {
      best_ = terms;
      best_rank_ = rank;
    }
    return models.size() > 1;
  }

  Scene& scene_;
  Snapshot& cluster_;
  std::span<const PodId> pods_;
  const LiveJob& job_;
  std::optional<Terms> best_;
  Rank best_rank_;
};

}  // namespace

std::optional<Seating> seat_gang(Scene& scene, std::span<const PodId> pods, const BitSet* barred) {
  const std::optional<Terms> terms = GangSearch(scene, pods).best_terms(barred);
  return terms ? std::optional(seat(scene, pods, *terms)) : std::nullopt;
}

}  // namespace poolwright::steer
