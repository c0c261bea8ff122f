#include "steer/stakes.hpp"

#include <algorithm>

#include "model/node_budgets.hpp"
#include "support/strings.hpp"

namespace poolwright::steer {
namespace {

/// A service has no end, but its load has a daily cycle.
constexpr Time least_service_life = Time{24} * 3600;

Money whole_price(const NodeOption& option) { return option.price + option.sunk; }

Time run_so_far(const LiveJob& job, Time now) {
  return job.running_since < now ? now - job.running_since : 0;
}

std::string work_key(const LiveJob& job) { return cat("work/", job.name); }

}  // namespace

std::string_view why_node_stays(const NodeOption& option) {
  if (option.pool == no_pool) return "it is in no pool";
  if (option.node != nullptr && (option.node->do_not_disrupt || option.node->scale_down_disabled))
    return "an annotation on it forbids its removal";
  return "";
}

bool is_above_minimum(const Snapshot& cluster, const NodeOption& option) {
  return option.pool != no_pool && cluster.spare_in(option.pool) >= option.hosts();
}

Stakes::Stakes(const PolicySetting& setting) : lead_(lead_time(setting.conditions)) {
  const NodeOptions& options = setting.rules.options;
  for (const PodSet& shape : setting.rules.pod_sets) {
    setting.workers.monitor().poll();
    std::optional<Money> least;
    for (const std::size_t option : shape.alone.members()) {
      const Money each{whole_price(options[option]).micros / options[option].hosts()};
      if (each > Money{}) least = std::min(each, least.value_or(each));
    }
    worth_.push_back(least.value_or(Money{}));
  }
  for (const NodePool* pool : options.pools()) {
    const Disruption& allowed = pool->disruption;
    consolidates_.push_back(allowed.consolidation != Consolidation::when_empty &&
                            allowed.consolidate_after_seconds &&
                            !NodeBudgets(allowed.budgets).always_bar(NodeBudgets::Reason::underutilized));
  }
}

std::string_view Stakes::why_pod_stays(const Snapshot& cluster, PodId pod, std::size_t option) const {
  const PodSpec& spec = cluster.spec(cluster.pod(pod).shape);
  if (spec.do_not_disrupt) return "has the annotation do-not-disrupt";
  if (spec.safe_to_evict == false) return "has safe-to-evict set to false";
  if (cluster.job(cluster.pod(pod).job).ownerless && spec.safe_to_evict != true)
    return "has no controller to make it again";
  const std::size_t pool = cluster.options()[option].pool;
  return pool == no_pool || consolidates_[pool] ? ""
                                                : "is in a pool that does not consolidate nodes with pods";
}

Time Stakes::earlier_work(const Snapshot& cluster, JobId job) const {
  const auto found = earlier_.find(job);
  if (found == earlier_.end()) return 0;
  const Earlier& work = found->second;
  return cluster.job(job).running_since == work.run_since ? work.before_run : work.after_run;
}

Time Stakes::life(const Snapshot& cluster, NodeId node, Time now) const {
  Time longest = 1;
  for (const PodId pod : cluster.node(node).pods) {
    const JobId id = cluster.pod(pod).job;
    const LiveJob& job = cluster.job(id);
    longest = std::max(
        {longest, earlier_work(cluster, id) + run_so_far(job, now), job.batch ? 0 : least_service_life});
  }
  return longest;
}

// Time is charged at the price of a pod's own node. Where pods share one for less, that is scaled down to it.
Stakes::Loss Stakes::loss(const Snapshot& cluster, NodeId node, Time now) const {
  const LiveNode& host = cluster.node(node);
  std::map<JobId, Money> stopped;
  Money here;
  for (const PodId pod : host.pods) {
    here += worth_[cluster.pod(pod).shape];
    stopped[cluster.pod(pod).job] += worth_[cluster.pod(pod).shape];
  }
  const Money paid = whole_price(cluster.options()[host.option]);
  const auto scaled = [&](Money price) {
    return here <= paid ? price : Money{saturate(divide_up(Wide{price.micros} * paid.micros, here.micros))};
  };
  Loss total;
  for (auto& [id, price] : stopped) {
    const LiveJob& job = cluster.job(id);
    if (is_team(job)) {
      price = {};
      for (const PodId pod : job.pods) price += worth_[cluster.pod(pod).shape];
    }
    total.dollars += spent_in(real(job.unsaved(now) + lead_), scaled(price));
    if (job.batch) total.growth += scaled(price);
  }
  return total;
}

Time Stakes::next_checkpoint(const Snapshot& cluster, NodeId node, Time now, Time pause) {
  Time first = never;
  for (const PodId pod : cluster.node(node).pods) {
    const LiveJob& job = cluster.job(cluster.pod(pod).job);
    if (!job.batch || job.checkpoint == 0) continue;
    const Time start = std::min(job.running_since, now);  // Too early, if it has yet to run.
    const Time from = now + (job.checkpoint < pause ? pause : 1);
    first = std::min(first, saturate(start + divide_up(from - start, job.checkpoint) * job.checkpoint));
  }
  return first;
}

void Stakes::evicting(const Snapshot& cluster, JobId job, Time now) {
  const LiveJob& one = cluster.job(job);
  if (!one.batch || one.running_since == never || (!one.gang && one.size > 1)) return;
  const Time before = earlier_work(cluster, job);
  earlier_[job] = {one.running_since, before, before + run_so_far(one, now) - one.unsaved(now)};
}

void Stakes::save(const Snapshot& cluster, AutoscalerState& state) const {
  for (const auto& [job, work] : earlier_) {
    if (!cluster.job(job).pods.empty() && work.after_run > 0)
      state[work_key(cluster.job(job))] = work.after_run;
  }
}

void Stakes::load(const Snapshot& cluster, const AutoscalerState& state) {
  const auto recall = [&](const auto& pods) {
    for (const PodId pod : pods) {
      const JobId job = cluster.pod(pod).job;
      const auto found = state.find(work_key(cluster.job(job)));
      if (found == state.end()) continue;
      const Time work = std::clamp<Time>(found->second, 0, INT32_MAX);
      earlier_[job] = {never, work, work};
    }
  };
  for (const NodeId node : cluster.nodes()) recall(cluster.node(node).pods);
  for (const auto& [shape, pods] : cluster.pending()) recall(pods);
}

}  // namespace poolwright::steer
