#include "autoscale/snapshot.hpp"

#include <algorithm>
#include <utility>

#include "support/strings.hpp"

namespace poolwright {

Time LiveJob::unsaved(Time now) const {
  if (!batch || running_since >= now) return 0;
  return checkpoint == 0 ? now - running_since : (now - running_since) % checkpoint;
}

bool has_room(const Amounts& free, const Amounts& request) {
  return std::ranges::equal(
      request, free, [](std::int64_t asked, std::int64_t left) { return asked == 0 || asked <= left; });
}

Snapshot::Snapshot(const Rules& rules)
    : rules_(rules),
      zones_(DomainMaker(rules.options).by_zone()),
      zoneless_(rules.options.size()),
      bound_(rules.pod_sets.size()),
      tally_(rules, Gangs::ignore),
      of_pool_(rules.options.pools().size()),
      within_limits_(rules.options.all() - rules.options.existing()) {
  for (std::size_t zone = 0; zone < zones_->names.size(); ++zone) {
    if (zones_->names[zone].empty() || zones_->names[zone] == unnamed_value)
      zoneless_ |= zones_->options[zone];
  }
  in_zone_ = zones_->options;
  for (BitSet& zone : in_zone_) zone |= zoneless_;
  for (const Limit& limit : options().limits()) headroom_.push_back(limit.headroom);
}

std::string Snapshot::name_of(NodeId id) const {
  const NodeOption& option = options()[nodes_[id].option];
  return option.node != nullptr ? option.node->name : cat(options().pools()[option.pool]->name, '-', id);
}

std::vector<PodId> Snapshot::pending_with(PodId pod) const {
  const LiveJob& own = jobs_[pods_[pod].job];
  if (!own.gang) return {pod};
  std::vector<PodId> pods;
  if (std::ssize(own.pods) == own.size)
    std::ranges::copy_if(own.pods, std::back_inserter(pods),
                         [&](PodId one) { return pods_[one].node == no_node; });
  return pods;
}

bool Snapshot::accepts(NodeId node, PodId pod) const {
  const LiveNode& host = nodes_[node];
  const LivePod& guest = pods_[pod];
  const PodSet& pod_set = shape(guest.shape);
  return pod_set.alone.contains(host.option) && has_room(host.free, pod_set.request) &&
         in_zone(zone_of(guest.job)).contains(host.option) && may_join(host.crew, host.option, guest.shape) &&
         (pod_set.domain_rules.empty() || tally_.admits(guest.shape, host.option));
}

bool Snapshot::may_join(const PodCounts& crew, std::size_t option, std::size_t shape) const {
  return may_join_crew(rules_, crew, option, shape, bound_);
}

bool may_join_crew(const Rules& rules, const PodCounts& crew, std::size_t option, std::size_t shape,
                   std::span<const std::int64_t> bound) {
  const PodSet& pod_set = rules.pod_sets[shape];
  if (pod_set.host_affinity) {
    const HostAffinity& rule = rules.host_affinities[*pod_set.host_affinity];
    const auto is_placed = [&](std::size_t carrier) { return bound[carrier] > 0; };
    const bool met = rule.together
                         ? has_any(crew, rule.carriers) || std::ranges::none_of(rule.carriers, is_placed)
                         : has_any(crew, rule.supporters) || rule.served.contains(option);
    if (!met) return false;
  }
  if (pod_set.host_rules.empty()) return true;
  PodCounts joined = crew;
  ++joined[shape];
  return keeps_host_rules(rules, joined, option);
}

std::size_t Snapshot::zone_of_option(std::size_t option) const {
  return zoneless_.contains(option) ? no_domain : zones_->of_option[option];
}

const BitSet& Snapshot::in_zone(std::size_t zone) const {
  return zone == no_domain ? options().all() : in_zone_[zone];
}

std::int64_t Snapshot::launchable(std::size_t option) const {
  if (options()[option].node != nullptr) return 0;
  std::int64_t count = INT64_MAX;
  for (std::size_t l = 0; l < headroom_.size(); ++l) {
    if (const std::int64_t each = options().use(options().limits()[l], option); each > 0)
      count = std::min(count, std::max<std::int64_t>(headroom_[l], 0) / each);
  }
  return count;
}

const BitSet& Snapshot::within_limits() const {
  if (judged_headroom_ == headroom_) return within_limits_;
  judged_headroom_ = headroom_;
  within_limits_ = options().all() - options().existing();
  for (std::size_t l = 0; l < headroom_.size(); ++l) within_limits_ -= options().over(l, headroom_[l]);
  return within_limits_;
}

std::int64_t Snapshot::spare_in(std::size_t pool) const {
  return of_pool_[pool].staying - options().pools()[pool]->min_nodes;
}

Snapshot::Trial::Trial(Snapshot& snapshot) : snapshot_(snapshot), mark_(snapshot.undo_.size()) {
  ++snapshot_.trials_;
}

Snapshot::Trial::~Trial() noexcept(false) {
  if (std::uncaught_exceptions() == exceptions_) revert();
  --snapshot_.trials_;
}

void Snapshot::Trial::revert() { snapshot_.undo_to(mark_); }

void Snapshot::Trial::keep() { mark_ = snapshot_.undo_.size(); }

void Snapshot::record(const Undo& undo) {
  if (trials_ > 0) {
    undo_.push_back(undo);
  } else {
    ++version_;
    touched_.insert(undo.node);
  }
}

void Snapshot::undo_to(std::size_t mark) {
  while (undo_.size() > mark) {
    const Undo last = undo_.back();
    const std::size_t rest = undo_.size() - 1;
    switch (last.kind) {
      case Undo::Kind::add_node:
        unlist(last.node);
        count_node(last.node, -1);
        live_.erase(last.node);
        nodes_.pop_back();
        break;
      case Undo::Kind::set_state:
        set_state(last.node, last.state);
        break;
      case Undo::Kind::bind:
        unbind(last.pod);
        break;
      case Undo::Kind::unbind:
        bind(last.pod, last.node);
        break;
    }
    undo_.resize(rest, last);  // Undoing is recorded too.
  }
}

void Snapshot::list(NodeId node) { kinds_[nodes_[node]].insert(node); }

void Snapshot::unlist(NodeId node) {
  const auto kind = kinds_.find(nodes_[node]);
  kind->second.erase(node);
  if (kind->second.empty()) kinds_.erase(kind);
}

void Snapshot::count_node(NodeId node, std::int64_t sign) {
  const std::size_t index = nodes_[node].option;
  const NodeOption& option = options()[index];
  for (std::size_t l = 0; l < headroom_.size(); ++l)
    headroom_[l] = saturate(headroom_[l] - Wide{sign} * options().use(options().limits()[l], index));
  if (option.pool == no_pool) return;
  of_pool_[option.pool].all += sign * option.hosts();
  if (!nodes_[node].state.leaving) of_pool_[option.pool].staying += sign * option.hosts();
}

NodeId Snapshot::add_node(std::size_t option, NodeState state, NodeTimes times) {
  const NodeId id = nodes_.size();
  nodes_.push_back({{option, state, {}}, options().room().row(option), {}, times});
  live_.insert(live_.end(), id);
  list(id);
  count_node(id, 1);
  record({Undo::Kind::add_node, id});
  return id;
}

void Snapshot::set_state(NodeId node, NodeState state) {
  LiveNode& one = nodes_[node];
  const NodeOption& option = options()[one.option];
  unlist(node);
  const NodeState before = std::exchange(one.state, state);
  if (before.leaving != state.leaving && option.pool != no_pool)
    of_pool_[option.pool].staying += state.leaving ? -option.hosts() : option.hosts();
  list(node);
  record({Undo::Kind::set_state, node, 0, before});
}

void Snapshot::count_pod(PodId pod, NodeId node, std::int64_t sign) {
  const LivePod& guest = pods_[pod];
  const PodSet& pod_set = shape(guest.shape);
  LiveNode& host = nodes_[node];
  unlist(node);
  host.crew[guest.shape] += sign;
  if (host.crew[guest.shape] == 0) host.crew.erase(guest.shape);
  list(node);
  for (std::size_t r = 0; r < host.free.size(); ++r)
    host.free[r] = saturate(host.free[r] - Wide{sign} * pod_set.request[r]);
  bound_[guest.shape] += sign;
  if (!pod_set.domain_rules.empty()) tally_.add({{guest.shape, 1}}, host.option, sign);

  const std::size_t zone = zone_of_option(host.option);
  if (!jobs_[guest.job].one_zone || zone == no_domain) return;
  ZoneHold& hold = holds_[guest.job];
  hold.pods += sign;
  hold.zone = hold.pods == 0 ? no_domain : zone;
}

void Snapshot::drop_pending(PodId pod) {
  const auto queue = pending_.find(pods_[pod].shape);
  queue->second.erase(pod);
  if (queue->second.empty()) pending_.erase(queue);
}

void Snapshot::bind(PodId pod, NodeId node) {
  drop_pending(pod);
  pods_[pod].node = node;
  std::vector<PodId>& own = nodes_[node].pods;
  own.insert(std::ranges::lower_bound(own, pod), pod);
  count_pod(pod, node, 1);
  record({Undo::Kind::bind, node, pod});
}

void Snapshot::unbind(PodId pod) {
  const NodeId node = std::exchange(pods_[pod].node, no_node);
  pending_[pods_[pod].shape].insert(pod);
  std::erase(nodes_[node].pods, pod);
  count_pod(pod, node, -1);
  record({Undo::Kind::unbind, node, pod});
}

JobId Snapshot::add_job(LiveJob job) {
  jobs_.push_back(std::move(job));
  holds_.emplace_back();
  return jobs_.size() - 1;
}

PodId Snapshot::add_pod(JobId job, std::size_t shape, Time now) {
  const PodId id = pods_.size();
  pods_.push_back({shape, job, no_node, now});
  jobs_[job].pods.push_back(id);
  pending_[shape].insert(id);
  ++version_;
  return id;
}

void Snapshot::remove_pod(PodId pod) {
  drop_pending(pod);
  std::erase(jobs_[pods_[pod].job].pods, pod);
  ++version_;
}

void Snapshot::remove_pods(JobId job) {
  for (const PodId pod : std::exchange(jobs_[job].pods, {})) {
    if (pods_[pod].node != no_node) unbind(pod);
    drop_pending(pod);
  }
  jobs_[job].running_since = never;
  ++version_;
}

void Snapshot::remove_node(NodeId node) {
  unlist(node);
  count_node(node, -1);
  live_.erase(node);
  nodes_[node].gone = true;
  nodes_[node].free = Amounts();
  nodes_[node].pods = std::vector<PodId>();
  touched_.insert(node);
  ++version_;
}

void Snapshot::set_running(JobId job, Time since) { jobs_[job].running_since = since; }

}  // namespace poolwright
