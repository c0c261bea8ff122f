#include "groups/seating.hpp"

#include <algorithm>

namespace poolwright::groups {

void Seat::add(const Rules& rules, std::size_t shape, std::int64_t pods) {
  const Amounts& request = rules.pod_sets[shape].request;
  for (std::size_t r = 0; r < free.size(); ++r) free[r] = saturate(free[r] - Wide{request[r]} * pods);
  if (rules.host_rules.empty() && rules.host_affinities.empty()) return;
  crew[shape] += pods;
  if (crew[shape] == 0) crew.erase(shape);
}

Seat seat_of(const Snapshot& cluster, NodeId node) {
  const LiveNode& host = cluster.node(node);
  Seat seat{host.option, cluster.options().room().row(host.option)};
  for (const auto& [shape, pods] : host.crew) {
    if (!is_expendable(cluster.spec(shape))) seat.add(cluster.rules(), shape, pods);
  }
  return seat;
}

std::size_t zone_kept_by(const Snapshot& cluster, PodId pod) {
  const JobId job = cluster.pod(pod).job;
  return cluster.job(job).pods.size() > 1 ? cluster.zone_of(job) : no_domain;
}

bool Seating::admits(const Seat& seat, std::size_t shape) const {
  const PodSet& pod_set = cluster_.shape(shape);
  return has_room(seat.free, pod_set.request) && cluster_.may_join(seat.crew, seat.option, shape) &&
         (pod_set.domain_rules.empty() || tally_.admits(shape, seat.option));
}

void Seating::add(Seat& seat, std::size_t shape, std::int64_t pods) {
  seat.add(cluster_.rules(), shape, pods);
  count(seat.option, shape, pods);
}

void Seating::count(std::size_t option, std::size_t shape, std::int64_t pods) {
  if (!cluster_.shape(shape).domain_rules.empty()) tally_.add({{shape, 1}}, option, pods);
}

std::int64_t Seating::fill(Seat& seat, std::size_t shape, std::int64_t most) {
  const PodSet& pod_set = cluster_.shape(shape);
  if (pod_set.host_rules.empty() && pod_set.domain_rules.empty() && !pod_set.host_affinity) {
    for (std::size_t r = 0; r < seat.free.size(); ++r) {
      if (pod_set.request[r] > 0) most = std::clamp<std::int64_t>(seat.free[r] / pod_set.request[r], 0, most);
    }
    add(seat, shape, most);
    return most;
  }
  std::int64_t pods = 0;
  for (; pods < most && admits(seat, shape); ++pods) add(seat, shape, 1);
  return pods;
}

}  // namespace poolwright::groups
