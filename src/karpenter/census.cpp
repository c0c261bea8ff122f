#include "karpenter/census.hpp"

#include <algorithm>

namespace poolwright::karpenter {
namespace {

bool is_in_flight(Phase phase) { return phase == Phase::booting || phase == Phase::starting; }

void reschedule(std::set<std::pair<Time, NodeId>>& agenda, NodeId node, Time& listed, Time due) {
  if (listed == due) return;
  if (listed != never) agenda.erase({listed, node});
  if (due != never) agenda.emplace(due, node);
  listed = due;
}

}  // namespace

std::int64_t times_fitting(const Amounts& free, const Amounts& request) {
  std::int64_t times = INT32_MAX;
  for (std::size_t r = 0; r < request.size(); ++r) {
    if (request[r] > 0 && request[r] > free[r]) return 0;
  }
  for (std::size_t r = 0; r < request.size() && times > 1; ++r) {
    if (request[r] > 0) times = std::min(times, free[r] / request[r]);
  }
  return times;
}

Time after(Time start, std::optional<Time> wait) { return wait ? saturate(Wide{start} + *wait) : never; }

Time next_beat(Time last, Time period, Time now) {
  return saturate(last + (std::max<Wide>(divide_up(Wide{now} - last, period), 1) * period));
}

bool InCandidateOrder::operator()(const EquivalenceGroup* a, const EquivalenceGroup* b) const {
  const Wide ahead = Wide{a->price.micros} * b->disruption - Wide{b->price.micros} * a->disruption;
  return ahead != 0 ? ahead > 0 : *a->like < *b->like;
}

Census::Census(const Menu& menu, const Snapshot& cluster)
    : menu_(menu),
      cluster_(cluster),
      options_(cluster.options()),
      stale_(cluster.nodes().begin(), cluster.nodes().end()),
      version_(cluster.version()),
      totals_(options_.pools().size()),
      slots_(cluster.rules().pod_sets.size()) {
  const auto is_named = [&](const BitSet& zone) { return cluster.zone_of_option(zone.first()) != no_domain; };
  has_zones_ = std::ranges::count_if(cluster.zones().options, is_named) > 1;
}

void Census::refresh(Time now) {
  for (const NodeId node : stale_) update(node, now);
  stale_.clear();
  if (std::exchange(version_, cluster_.version()) != cluster_.version()) {
    for (const NodeId node : cluster_.touched()) update(node, now);
  }
  while (next_timer() <= now) update(timers_.begin()->second, now);
}

NodeMemo& Census::edit_memo(NodeId node) {
  if (node >= records_.size()) records_.resize(node + 1);
  const EquivalenceGroup* const peers = records_[node].peers;
  if (peers == nullptr || !peers->like->in_flight) stale_.push_back(node);  // Else it is touched when ready.
  return records_[node].memo;
}

std::vector<Share> Census::shares_of(std::span<const NodeId> nodes) const {
  std::vector<Share> shares;
  for (const NodeId node : nodes) {
    const auto share = std::ranges::find(shares, &peers_of(node), &Share::peers);
    if (share == shares.end()) {
      shares.push_back({&peers_of(node), 1});
    } else {
      ++share->nodes;
    }
  }
  return shares;
}

std::int64_t Census::slots_on(const EquivalenceGroup& peers, std::size_t shape) const {
  const PodSet& pod_set = cluster_.shape(shape);
  return pod_set.alone.contains(peers.seen_as) ? times_fitting(peers.free, pod_set.request) : 0;
}

bool Census::is_tied(JobId job) const {
  return has_zones_ && cluster_.job(job).one_zone && cluster_.job(job).size > 1;
}

Time Census::failed_since(NodeId node) const {
  return std::min(cluster_.node(node).times.phase_since, memo(node).failed_since);
}

Time Census::rests_until(NodeId node) const {
  const LiveNode& live = cluster_.node(node);
  const std::size_t pool = menu_.pool_of(live.option);
  const Time rest =
      pool == no_pool ? 0 : options_.pools()[pool]->disruption.consolidate_after_seconds.value_or(0);
  return rest <= 0 ? long_ago : after(std::max(live.times.last_pod_event, memo(node).pod_event), rest);
}

void Census::update(NodeId node, Time now) {
  if (node >= records_.size()) records_.resize(node + 1);
  if (cluster_.node(node).gone) {
    leave(node);
  } else if (EquivalenceKey like = equivalence_key_of(node, now);
             records_[node].peers == nullptr || like != *peers_of(node).like) {
    leave(node);
    enter(node, std::move(like));
  }
  set_timers(node, now);
}

void Census::set_timers(NodeId node, Time now) {
  Record& record = records_[node];
  const LiveNode& live = cluster_.node(node);
  const bool stays = !live.gone && !live.state.leaving && record.peers->pool != no_pool;
  Time timer = never;
  Time expiry = never;
  if (stays) {
    const EquivalenceKey& like = *record.peers->like;
    if (like.resting) timer = rests_until(node);
    if (like.shielded && record.memo.shielded_until > now)
      timer = std::min(timer, record.memo.shielded_until);
    expiry =
        after(live.times.launched, options_.pools()[record.peers->pool]->disruption.expire_after_seconds);
  }
  reschedule(timers_, node, record.timer, timer);
  reschedule(expiries_, node, record.expiry, expiry);
  if (stays && live.state.phase == Phase::failed) {
    failed_.insert(node);
  } else {
    failed_.erase(node);
  }
}

EquivalenceKey Census::equivalence_key_of(NodeId node, Time now) const {
  const LiveNode& live = cluster_.node(node);
  const NodeOption& option = options_[live.option];
  EquivalenceKey like{is_in_flight(live.state.phase), option.node == nullptr,
                      static_cast<const NodeKind&>(live)};
  if (like.in_flight || live.state.leaving || menu_.pool_of(live.option) == no_pool) return like;
  const NodeMemo& memo = records_[node].memo;
  like.resting = rests_until(node) > now;
  like.shielded = memo.nominated || memo.shielded_until > now;
  if (!has_zones_) return like;
  std::map<JobId, std::int64_t> here;
  for (const PodId id : live.pods) {
    const LivePod& pod = cluster_.pod(id);
    if (!is_tied(pod.job)) continue;
    ++like.tied[pod.shape];
    if (++here[pod.job] == cluster_.job(pod.job).size) like.lone = node;
  }
  return like;
}

// A dump shows a node in flight with start-up taints and without its devices. Karpenter goes by its claim.
std::size_t Census::stand_in_for(std::size_t option) const {
  const NodeOption& node = options_[option];
  if (node.node == nullptr || node.pool == no_pool) return option;
  const auto is_on_node = [&](const auto& label) {
    const auto found = node.settled->find(label.first);
    return found != node.settled->end() && found->second == label.second;
  };
  for (const std::size_t twin :
       (options_.of_pool(node.pool) & cluster_.in_zone(cluster_.zone_of_option(option))).members()) {
    if (options_[twin].type == node.type && options_[twin].capacity_type == node.capacity_type &&
        std::ranges::all_of(*options_[twin].settled, is_on_node))
      return twin;
  }
  return option;
}

EquivalenceGroup Census::describe(const EquivalenceKey& like, NodeId node) const {
  const std::size_t option = like.kind.option;
  EquivalenceGroup peers{&like, menu_.pool_of(option), option, cluster_.node(node).free,
                         options_[option].price};
  if (like.in_flight) {
    const std::size_t seen = peers.seen_as = stand_in_for(option);
    for (std::size_t r = 0; r < peers.free.size(); ++r) {
      const Wide unforeseen = options_.allocatable().at(seen, r) - options_.foreseen().at(seen, r);
      peers.free[r] = saturate(Wide{peers.free[r]} + options_.room().at(seen, r) -
                               options_.room().at(option, r) - unforeseen * options_[seen].hosts());
    }
  }
  for (const auto& [shape, pods] : like.kind.crew)
    peers.disruption += menu_.facts(shape).eviction_cost * pods;
  if (!like.kind.state.leaving && like.kind.state.phase != Phase::failed) {
    for (std::size_t shape = 0; shape < slots_.size() && !peers.open; ++shape)
      peers.open = slots_on(peers, shape) > 0;
  }
  peers.bar = bar_of(peers);
  return peers;
}

Bar Census::bar_of(const EquivalenceGroup& peers) const {
  const EquivalenceKey& like = *peers.like;
  const NodeOption& option = options_[peers.option()];
  if (like.kind.state.leaving) return Bar::leaving;
  if (peers.pool == no_pool) return Bar::no_pool;
  if (like.in_flight) return Bar::in_flight;
  if (option.node != nullptr && option.node->do_not_disrupt) return Bar::node_annotation;
  if (std::ranges::any_of(peers.crew(),
                          [&](const auto& pods) { return cluster_.spec(pods.first).do_not_disrupt; }))
    return Bar::pod_annotation;
  const Disruption& policy = options_.pools()[peers.pool]->disruption;
  if (!policy.consolidate_after_seconds) return Bar::turned_off;
  if (!peers.is_empty() && policy.consolidation == Consolidation::when_empty) return Bar::only_when_empty;
  if (!peers.is_empty() && option.type == nullptr) return Bar::unknown_type;
  if (like.resting) return Bar::resting;
  return like.shielded ? Bar::shielded : Bar::none;
}

void Census::enter(NodeId node, EquivalenceKey like) {
  const auto [entry, fresh] = groups_.try_emplace(std::move(like));
  EquivalenceGroup& peers = entry->second;
  if (fresh) {
    peers = describe(entry->first, node);
    if (peers.open) open_.insert(&peers);
    if (peers.bar == Bar::leaving) leaving_.insert(&peers);
    if (peers.bar == Bar::none) (peers.is_empty() ? empty_ : busy_).insert(&peers);
  }
  peers.nodes.insert(node);
  records_[node].peers = &peers;
  count(peers, 1);
}

void Census::leave(NodeId node) {
  EquivalenceGroup* const peers = std::exchange(records_[node].peers, nullptr);
  if (peers == nullptr) return;
  count(*peers, -1);
  peers->nodes.erase(node);
  if (!peers->nodes.empty()) return;
  if (peers->open) open_.erase(peers);
  if (peers->bar == Bar::leaving) leaving_.erase(peers);
  if (peers->bar == Bar::none) (peers->is_empty() ? empty_ : busy_).erase(peers);
  groups_.erase(groups_.find(*peers->like));
}

void Census::count(const EquivalenceGroup& peers, std::int64_t sign) {
  ++revision_;
  const NodeState state = peers.like->kind.state;
  if (peers.is_destination()) {
    for (std::size_t shape = 0; shape < slots_.size(); ++shape)
      slots_[shape] += sign * slots_on(peers, shape);
  }
  if (state.leaving) {
    for (const auto& [shape, pods] : peers.crew()) displaced_ += menu_.facts(shape).movable ? sign * pods : 0;
  }
  if (peers.pool == no_pool) return;
  PoolTotals& totals = totals_[peers.pool];
  totals.nodes += sign;
  totals.price += peers.price * sign;
  totals.disruption += Wide{peers.disruption} * sign;
  if (peers.like->in_flight) return;
  totals.initialized += sign;
  if (state.phase == Phase::failed) totals.failed += sign;
  if (state.leaving || state.phase == Phase::failed) totals.disrupted += sign;
}

}  // namespace poolwright::karpenter
