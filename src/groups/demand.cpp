#include "groups/demand.hpp"

#include <algorithm>
#include <numeric>
#include <tuple>

#include "groups/seating.hpp"
#include "model/names.hpp"
#include "model/quantity.hpp"

namespace poolwright::groups {
namespace {

constexpr Time wait_for_more_pods = 2;
constexpr Time wait_for_more_gpu_pods = 30;

bool asks_for_gpus(const PodSpec& pod) {
  return amount_of(pod.requests, resource::nvidia_gpu) > 0 || amount_of(pod.requests, resource::amd_gpu) > 0;
}

}  // namespace

/// One loop's trial of the Pending pods on the nodes that they may yet be bound to.
class PendingFilter::Pass {
 public:
  Pass(const Snapshot& cluster, const GroupRegistry& registry)
      : cluster_(cluster), registry_(registry), seating_(cluster) {}

  void add_upcoming(NodeId node) {
    std::size_t option = cluster_.node(node).option;
    const std::size_t group = registry_.groups().of_option(option);
    if (cluster_.options()[option].node != nullptr && group != no_group && !is_told_apart(group, option))
      option = registry_.groups()[group].options.front();
    Seat seat{option, registry_.templates().room(option)};
    for (const auto& [shape, pods] : cluster_.node(node).crew) seat.add(cluster_.rules(), shape, pods);
    seats_.emplace(node, std::move(seat));
  }

  void add_ready_nodes() {
    for (const auto& [kind, nodes] : cluster_.kinds()) {
      if (kind.state.phase != Phase::ready || kind.state.leaving) continue;
      const Seat seat = seat_of(cluster_, *nodes.begin());
      const auto fits = [&](const auto& queue) { return admits(seat, queue.first); };
      if (std::ranges::none_of(cluster_.pending(), fits)) continue;
      for (const NodeId node : nodes) seats_.emplace(node, seat);
    }
  }

  void try_hint(PodId pod, NodeId node) {
    const auto queue = cluster_.pending().find(cluster_.pod(pod).shape);
    const auto seat = seats_.find(node);
    if (queue != cluster_.pending().end() && queue->second.contains(pod) && seat != seats_.end() &&
        takes(seat->second, pod))
      place(pod, node);
  }

  /// First fit. Calls `left_over` with each pod that has no place, for as long as that returns true.
  void place_all(std::size_t shape, const auto& left_over) {
    std::vector<NodeId> open;
    for (const auto& [node, seat] : seats_) {
      if (has_room(seat.free, cluster_.shape(shape).request)) open.push_back(node);
    }
    auto first = open.begin();
    std::set<std::size_t> full_zones;
    for (const PodId pod : cluster_.pending().at(shape)) {
      if (placed_.contains(pod)) continue;
      while (first != open.end() && !has_room(seats_.at(*first).free, cluster_.shape(shape).request)) ++first;
      const auto takes_pod = [&](NodeId node) { return takes(seats_.at(node), pod); };
      const auto found =
          full_zones.contains(zone_of(pod)) ? open.end() : std::find_if(first, open.end(), takes_pod);
      if (found != open.end()) {
        place(pod, *found);
        continue;
      }
      full_zones.insert(zone_of(pod));
      if (!left_over(pod)) return;
    }
  }

  [[nodiscard]] std::size_t zone_of(PodId pod) const {
    const auto held = zones_.find(cluster_.pod(pod).job);
    return held == zones_.end() ? cluster_.zone_of(cluster_.pod(pod).job) : held->second;
  }

  [[nodiscard]] const std::map<PodId, NodeId>& placed() const { return placed_; }

 private:
  /// Whether the group's template would misstate the type or the zone of a node from a dump.
  [[nodiscard]] bool is_told_apart(std::size_t group, std::size_t node) const {
    const NodeOption& lead = cluster_.options()[registry_.groups()[group].options.front()];
    return lead.type != cluster_.options()[node].type || lead.hosts() > 1;
  }

  [[nodiscard]] bool admits(const Seat& seat, std::size_t shape) const {
    return registry_.templates().fitting(shape).contains(seat.option) && seating_.admits(seat, shape);
  }

  [[nodiscard]] bool takes(const Seat& seat, PodId pod) const {
    return cluster_.in_zone(zone_of(pod)).contains(seat.option) && admits(seat, cluster_.pod(pod).shape);
  }

  void place(PodId pod, NodeId node) {
    const LivePod& guest = cluster_.pod(pod);
    Seat& seat = seats_.at(node);
    seating_.add(seat, guest.shape, 1);
    placed_.emplace(pod, node);
    const std::size_t zone = cluster_.zone_of_option(seat.option);
    if (cluster_.job(guest.job).one_zone && zone != no_domain) zones_[guest.job] = zone;
  }

  const Snapshot& cluster_;
  const GroupRegistry& registry_;
  Seating seating_;
  std::map<NodeId, Seat> seats_;
  std::map<PodId, NodeId> placed_;
  std::map<JobId, std::size_t> zones_;
};

// kube-scheduler has bound every pod that fits a ready node, unless it holds gangs back, the room is taken by
// expendable pods, or the pod is in a dump.
PendingFilter::PendingFilter(const PolicySetting& setting, const GroupRegistry& registry)
    : registry_(registry),
      least_age_(setting.controllers().cluster_autoscaler.new_pod_scale_up_delay_seconds),
      rank_(setting.rules.pod_sets.size()),
      ready_nodes_may_fit_(setting.controllers().scheduler.gangs ||
                           !setting.rules.options.existing().empty()) {
  const std::vector<PodSet>& shapes = setting.rules.pod_sets;
  std::vector<std::size_t> order(shapes.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater(), [&](std::size_t shape) {
    const PodSpec& pod = shapes[shape].workload->pod;
    return std::tuple(pod.priority, amount_of(pod.requests, resource::nvidia_gpu),
                      amount_of(pod.requests, resource::cpu), amount_of(pod.requests, resource::memory));
  });
  for (std::size_t place = 0; place < order.size(); ++place) rank_[order[place]] = place;
  for (const PodSet& shape : shapes) ready_nodes_may_fit_ |= is_expendable(shape.workload->pod);
}

Demand PendingFilter::demand(const Snapshot& cluster, std::span<const NodeId> unregistered,
                             const BitSet& worth_listing, Time now) {
  Pass pass(cluster, registry_);
  for (const NodeId node : registry_.upcoming()) pass.add_upcoming(node);
  for (const NodeId node : unregistered) pass.add_upcoming(node);
  if (ready_nodes_may_fit_) pass.add_ready_nodes();
  for (const auto& [pod, node] : hints_) pass.try_hint(pod, node);

  std::vector<std::size_t> shapes;
  for (const auto& [shape, pods] : cluster.pending()) {
    if (!is_expendable(cluster.spec(shape))) shapes.push_back(shape);
  }
  std::ranges::sort(shapes, {}, [&](std::size_t shape) { return rank_[shape]; });

  Demand demand;
  std::vector<PodId> left;
  Time oldest = never;
  Time oldest_for_gpus = never;
  for (const std::size_t shape : shapes) {
    const bool listed = registry_.templates().fitting(shape).intersects(worth_listing);
    const bool for_gpus = asks_for_gpus(cluster.spec(shape));
    pass.place_all(shape, [&](PodId pod) {
      const Time since = pending_since(cluster, pod);
      if (now - since < least_age_) {
        demand.next_of_age = std::min(demand.next_of_age, since + least_age_);
        return true;
      }
      left.push_back(pod);
      oldest = std::min(oldest, since);
      if (for_gpus) oldest_for_gpus = std::min(oldest_for_gpus, since);
      return listed || now - since < wait_for_more_gpu_pods || pass.zone_of(pod) != no_domain;
    });
  }
  demand.lots = lots_of(cluster, left, [&](PodId pod) { return pass.zone_of(pod); });
  if (oldest != never) demand.ripe_at = oldest + wait_for_more_pods;
  if (oldest_for_gpus != never) demand.ripe_at = oldest_for_gpus + wait_for_more_gpu_pods;

  hints_.assign(pass.placed().begin(), pass.placed().end());
  for (const auto& [pod, node] : hints_) {
    if (cluster.node(node).state.phase == Phase::ready) demand.claimed.insert(node);
  }
  return demand;
}

Time PendingFilter::pending_since(const Snapshot& cluster, PodId pod) const {
  const auto before = pending_before_.find(cluster.pod(pod).shape);
  return std::min(cluster.pod(pod).since, before == pending_before_.end() ? never : before->second);
}

void PendingFilter::save(const Snapshot& cluster, AutoscalerState& state) const {
  for (const auto& [shape, pods] : cluster.pending())
    state[pending_key(cluster, shape)] = pending_since(cluster, *pods.begin());
}

void PendingFilter::load(const Snapshot& cluster, const AutoscalerState& state) {
  for (const auto& [shape, pods] : cluster.pending())
    pending_before_[shape] = saved(state, pending_key(cluster, shape), never);
}

}  // namespace poolwright::groups
