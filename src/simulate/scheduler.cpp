#include "simulate/scheduler.hpp"

#include <algorithm>
#include <queue>
#include <tuple>

#include "model/quantity.hpp"

namespace poolwright {

KubeScheduler::KubeScheduler(Snapshot& cluster, bool only_preempts, Random random, Monitor& monitor,
                             Bind bind)
    : cluster_(cluster),
      only_preempts_(only_preempts),
      whole_gangs_(only_preempts || cluster.options().scenario().controllers.scheduler.gangs),
      random_(random),
      monitor_(monitor),
      bind_(std::move(bind)),
      budgets_(cluster.rules()),
      scores_(cluster, cluster.options().scenario().controllers.scheduler.scoring) {
  for (const PodSet& shape : cluster.rules().pod_sets) {
    lowest_priority_ = std::min(lowest_priority_, shape.workload->pod.priority);
    wants_devices_.push_back(has_accelerator(shape.workload->pod.requests));
  }
}

bool KubeScheduler::may_preempt(std::size_t shape) const {
  return cluster_.spec(shape).preempts && cluster_.spec(shape).priority > lowest_priority_;
}

bool KubeScheduler::is_open(const NodeState& state, std::size_t shape) const {
  return !state.leaving &&
         (state.phase == Phase::ready || (state.phase == Phase::starting && !wants_devices_[shape]));
}

bool KubeScheduler::falls_short(std::size_t shape, std::size_t zone, std::size_t pods) const {
  const auto known = shortfalls_.find(shape);
  return known != shortfalls_.end() && std::ranges::any_of(known->second, [&](const auto& entry) {
           return (entry.first == zone || entry.first == no_domain) && entry.second <= pods;
         });
}

void KubeScheduler::run(std::vector<PodId> evicted) {
  if (cluster_.version() == settled_version_) return;
  if (!only_preempts_ && evicted.size() > 1) schedule_in_any_order(std::move(evicted));
  for (bool again = true; again;) {
    reconsider();
    again = pass();
  }
  settled_version_ = cluster_.version();
}

// Their controllers race. In a fixed order, a drain that left a pod Pending would do so each time it was
// tried.
void KubeScheduler::schedule_in_any_order(std::vector<PodId> pods) {
  for (std::size_t k = pods.size(); k > 1; --k) std::swap(pods[k - 1], pods[random_.below(k)]);
  std::ranges::stable_sort(pods, std::greater<>{},
                           [&](PodId pod) { return cluster_.spec(cluster_.pod(pod).shape).priority; });
  reconsider();
  for (const PodId pod : pods) {
    if (cluster_.pod(pod).node == no_node) schedule(pod);
  }
}

void KubeScheduler::reconsider() {
  std::erase_if(shortfalls_, [&](const auto& entry) {
    const std::size_t shape = entry.first;
    const PodSet& pod_set = cluster_.shape(shape);
    if (!pod_set.domain_rules.empty() || pod_set.host_affinity)
      return true;  // Any node's pods bear on these.
    return std::ranges::any_of(cluster_.touched(), [&](NodeId id) {
      const LiveNode& node = cluster_.node(id);
      return !node.gone && is_open(node.state, shape) && pod_set.alone.contains(node.option) &&
             (has_room(node.free, pod_set.request) || may_preempt(shape));
    });
  });
}

/// Returns whether what it did could help a pod that it had passed over.
bool KubeScheduler::pass() {
  using Head = std::tuple<std::int64_t, PodId, std::size_t>;  // Of one shape's queue.
  std::priority_queue<Head, std::vector<Head>, std::greater<>> heads;
  const auto push_head = [&](std::size_t shape, PodId from) {
    const auto queue = cluster_.pending().find(shape);
    if (queue == cluster_.pending().end() || falls_short(shape, no_domain, 1)) return;
    if (const auto pod = queue->second.lower_bound(from); pod != queue->second.end())
      heads.emplace(-std::int64_t{cluster_.spec(shape).priority}, *pod, shape);
  };
  for (const auto& [shape, pods] : cluster_.pending()) {
    if (!only_preempts_ || may_preempt(shape)) push_head(shape, 0);
  }
  bool helps = false;
  std::set<JobId> tried;
  while (!heads.empty()) {
    const auto [rank, pod, shape] = heads.top();
    heads.pop();
    const JobId job = cluster_.pod(pod).job;
    const bool is_whole = whole_gangs_ && cluster_.job(job).gang;
    if (cluster_.pod(pod).node == no_node && (!is_whole || tried.insert(job).second)) helps |= schedule(pod);
    push_head(shape, pod + 1);
  }
  return helps;
}

bool KubeScheduler::schedule(PodId pod) {
  const std::size_t shape = cluster_.pod(pod).shape;
  const std::size_t zone = cluster_.zone_of(cluster_.pod(pod).job);
  const std::vector<PodId> pods = whole_gangs_ ? cluster_.pending_with(pod) : std::vector{pod};
  const auto is_alike = [&](PodId one) { return cluster_.pod(one).shape == shape; };
  const std::size_t alike = std::ranges::count_if(pods, is_alike);
  if (pods.empty() || falls_short(shape, zone, alike)) return false;

  const std::vector<Binding> bindings = place_all(pods);
  if (bindings.empty() && alike == pods.size()) shortfalls_[shape][zone] = alike;
  const bool evicts = std::ranges::any_of(bindings, [](const Binding& one) { return !one.victims.empty(); });
  if (only_preempts_ && !evicts) return false;
  for (const Binding& binding : bindings) bind_(binding);
  const bool has_rules = !cluster_.rules().domain_rules.empty() || !cluster_.rules().host_affinities.empty();
  return evicts || (has_rules && !bindings.empty());
}

/// All of the pods, which are of one job, or none. Where the first would hold the rest to a zone that has no
/// room for them, it tries the next best zone.
std::vector<Binding> KubeScheduler::place_all(std::span<const PodId> pods) {
  const JobId job = cluster_.pod(pods.front()).job;
  const bool chooses_zone = cluster_.zone_of(job) == no_domain;
  std::set<std::size_t> spent_zones;
  std::vector<Binding> bindings;
  Snapshot::Trial trial(cluster_);
  while (true) {
    if (++placings_ % 64 == 0) monitor_.poll();
    std::optional<Binding> binding = place(pods[bindings.size()], spent_zones);
    if (binding) {
      bindings.push_back(std::move(*binding));
      if (bindings.size() == pods.size()) return bindings;
      for (const PodId victim : bindings.back().victims) cluster_.unbind(victim);
      cluster_.bind(bindings.back().pod, bindings.back().node);
      continue;
    }
    if (!chooses_zone || cluster_.zone_of(job) == no_domain) return {};
    spent_zones.insert(cluster_.zone_of(job));
    bindings.clear();
    trial.revert();
  }
}

std::optional<Binding> KubeScheduler::place(PodId pod, const std::set<std::size_t>& spent_zones) {
  const std::size_t shape = cluster_.pod(pod).shape;
  const BitSet& suited = cluster_.shape(shape).alone;
  const bool preempts = may_preempt(shape);
  std::vector<const std::set<NodeId>*> feasible;
  std::vector<NodeId> full;
  for (const auto& [kind, nodes] : cluster_.kinds()) {
    if (!is_open(kind.state, shape) || !suited.contains(kind.option) ||
        spent_zones.contains(cluster_.zone_of_option(kind.option)))
      continue;
    if (cluster_.accepts(*nodes.begin(), pod)) {
      feasible.push_back(&nodes);
    } else if (preempts) {
      full.push_back(*nodes.rbegin());  // Of nodes that are alike, the newest stands for the latest start.
    }
  }
  if (!feasible.empty()) return Binding{pod, best_of(shape, feasible)};
  return preempt_for(cluster_, budgets_, pod, full);
}

/// A tie is broken by chance, as upstream does.
NodeId KubeScheduler::best_of(std::size_t shape, std::span<const std::set<NodeId>* const> kinds) {
  const std::set<NodeId>* best = kinds.front();
  if (kinds.size() > 1) {
    std::vector<NodeId> samples;
    samples.reserve(kinds.size());
    for (const std::set<NodeId>* nodes : kinds) samples.push_back(*nodes->begin());
    const std::vector<std::int64_t> scores = scores_.of(shape, samples);
    const std::int64_t top = std::ranges::max(scores);
    std::size_t tied = 0;
    for (std::size_t i = 0; i < kinds.size(); ++i) {
      if (scores[i] < top) continue;
      tied += kinds[i]->size();
      if (random_.below(tied) < kinds[i]->size()) best = kinds[i];
    }
  }
  return *best->lower_bound(*best->begin() + random_.below(*best->rbegin() - *best->begin() + 1));
}

}  // namespace poolwright
