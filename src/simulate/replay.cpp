// The clock jumps to the next appointment, or to when the policy wakes. At each such moment quota,
// kube-scheduler, drains and the policy take turns until none of them has more to do.
#include "simulate/replay.hpp"

#include <algorithm>
#include <stdexcept>

#include "model/autoscalers.hpp"
#include "model/money.hpp"
#include "model/validate_runs.hpp"
#include "simulate/commands.hpp"
#include "simulate/jobs.hpp"
#include "simulate/policies.hpp"
#include "simulate/scheduler.hpp"

namespace poolwright {
namespace {

constexpr Time one_day = Time{24} * 3600;

/// For how long no job may run, while some wait, before they are given up. Cluster Autoscaler, whose memory
/// is the longest, forgets a failed launch after three hours.
constexpr Time stall_seconds = Time{6} * 3600;

class Replay {
 public:
  Replay(const LiveModel& model, const ReplayOrder& order, Workers& workers)
      : order_(order),
        setting_{model.rules(), order.conditions, order.seed, workers},
        policy_(make_policy(order.autoscaler, setting_)),
        world_(model, order.conditions, start_of_run(model.scenario())),
        jobs_(world_, order.autoscaler),
        services_(world_, jobs_, order.services),
        nodes_(world_, jobs_.pods(), *policy_, order.seed),
        commands_(world_, nodes_, jobs_.pods()),
        scheduler_(world_.cluster, policy_->binds_pods(), Random(order.seed, UINT64_MAX), workers.monitor(),
                   [this](const Binding& binding) { bind(binding); }) {
    if (order.log) world_.result.log.emplace();
    if (model.scenario().jobs.empty())
      until_ = order.services.empty() ? world_.start + one_day : services_.end_of_loads();
    if (order.until_seconds) until_ = world_.start + *order.until_seconds;
    if (until_ == never) validate_run_length(model.scenario().jobs);
  }

  Replayed run() {
    nodes_.begin();
    jobs_.begin();
    for (std::int64_t moments = 0; world_.now < until_; ++moments) {
      if (moments % 64 == 0) report_progress();
      attend_up_to(Due::nothing);
      services_.scale();
      settle();
      if (world_.now >= gives_up_at()) {
        jobs_.give_up_waiting(jobs_.stalled_since(), why_pending());
        settle();
      }
      services_.look();
      const Time horizon = next_moment();
      if (horizon == never) break;
      const Time next = services_.advance(horizon, setting_.workers.monitor());
      world_.ledger.advance(next, jobs_.waiting());
      world_.now = next;
    }
    if (until_ != never) attend_up_to(Due::job_ends);  // A job that ends in the last second has finished.
    report_progress();
    return report();
  }

 private:
  void report_progress() {
    order_.jobs_ended(jobs_.ended() - std::exchange(reported_, jobs_.ended()));
    setting_.workers.monitor().poll();
  }

  void bind(const Binding& binding) {
    for (const PodId victim : binding.victims) jobs_.pods().evict(victim, "preemption");
    jobs_.pods().bind(binding.pod, binding.node);
  }

  void attend_up_to(Due last) {
    while (world_.agenda.next() <= world_.now && world_.agenda.first().what <= last) {
      const Appointment due = world_.agenda.take();
      if (due.what == Due::job_ends) {
        jobs_.end(due.id, due.stamp);
      } else if (due.what == Due::job_arrives) {
        jobs_.arrive(due.id);
      } else if (due.what == Due::pod_has_images) {
        jobs_.pods().has_images(due.id, due.stamp);
      } else if (due.what != Due::nothing) {
        nodes_.attend(due);
      }
    }
  }

  void settle() {
    // A policy may try each option in turn, but one that goes on for ever has a fault.
    const std::size_t most_rounds = 10'000 + 2 * world_.cluster.options().size();
    for (std::size_t round = 0; round < most_rounds; ++round) {
      jobs_.admit();
      scheduler_.run();
      while (commands_.drain()) scheduler_.run(commands_.take_evicted());
      nodes_.keep_minimums();
      const Turn turn = policy_->step(world_.cluster, world_.now);
      world_.cluster.forget_touched();
      wake_ = std::max(turn.wake, world_.now + 1);
      commands_.carry_out(turn);
      if (turn.commands.empty()) {
        world_.waits.look(world_.now, policy_->binds_pods());
        return;
      }
    }
    throw std::logic_error(cat("the policy ", to_string(order_.autoscaler), " does not come to rest"));
  }

  /// Jobs that have waited for stock are not given up until they have seen every level of it.
  Time gives_up_at() {
    const Time since = jobs_.stalled_since();
    if (since == never) return never;
    const auto lacks_stock = [&](const auto& queue) {
      return world_.waits.obstacle_of(queue.first) == Obstacle::stock;
    };
    if (std::ranges::any_of(world_.cluster.pending(), lacks_stock)) lacked_stock_ = world_.now;
    const Time from =
        lacked_stock_ >= since ? world_.start + nodes_.stock().all_seen_by(since - world_.start) : since;
    const Conditions& delays = order_.conditions;
    return from + stall_seconds +
           10 * (delays.boot_seconds + delays.device_plugin_seconds + delays.pull_seconds);
  }

  /// `never` if the run is over.
  Time next_moment() {
    const Time next =
        std::min({world_.agenda.next(), wake_, std::max(gives_up_at(), world_.now + 1), until_});
    if (until_ != never || jobs_.ended() < std::ssize(world_.model.scenario().jobs)) return next;
    if (world_.now < services_.end_of_loads()) return std::min(next, services_.end_of_loads());
    all_ended_ = std::min(all_ended_, world_.now);
    return next <= all_ended_ + one_day && is_winding_down() ? next : never;
  }

  /// Whether an empty node is left that the policy may yet remove.
  [[nodiscard]] bool is_winding_down() const {
    return std::ranges::any_of(world_.cluster.kinds(), [&](const auto& entry) {
      const NodeKind& kind = entry.first;
      return kind.crew.empty() &&
             (kind.state.leaving ||
              (is_spare(kind.option) && (kind.state.phase != Phase::ready || wake_ <= all_ended_ + one_day)));
    });
  }

  [[nodiscard]] bool is_spare(std::size_t index) const {
    const NodeOption& option = world_.cluster.options()[index];
    return option.pool != no_pool && world_.cluster.spare_in(option.pool) >= option.hosts();
  }

  /// The cluster is at rest, so the step has no commands.
  Turn explained_step() {
    Turn turn = policy_->step(world_.cluster, world_.now);
    policy_->explain(world_.cluster, world_.now, turn);
    return turn;
  }

  /// In the policy's words, if it has any.
  JobRunner::WhyPending why_pending() {
    std::map<PodId, std::string> reasons;
    if (!world_.cluster.pending().empty()) {
      for (const Unserved& unserved : explained_step().unserved) {
        for (const PodId pod : unserved.pods) reasons.emplace(pod, unserved.reason);
      }
    }
    return [this, reasons = std::move(reasons)](PodId pod) -> std::string {
      const Obstacle obstacle = world_.waits.obstacle_of(world_.cluster.pod(pod).shape);
      return obstacle != Obstacle::stock && reasons.contains(pod) ? reasons.at(pod) : words_for(obstacle);
    };
  }

  void note_failed_nodes() {
    const Money cost = nodes_.cost_while_failed();
    if (cost == Money{}) return;
    const bool unrepaired = order_.autoscaler == Autoscaler::karpenter &&
                            !world_.model.scenario().controllers.karpenter.node_repair;
    world_.result.basis.assumptions.push_back(cat(
        "Nodes that had failed cost ", format_dollars({cost.micros / 10'000 * 10'000}),
        " until they were removed.",
        unrepaired ? " Without `nodeRepair`, Karpenter may keep them until they expire, as they use up its "
                     "disruption budgets."
                   : ""));
  }

  void note_nodes_left() {
    const auto is_idle = [&](NodeId id) {
      return world_.cluster.node(id).pods.empty() && is_spare(world_.cluster.node(id).option);
    };
    const std::int64_t idle = std::ranges::count_if(world_.cluster.nodes(), is_idle);
    if (idle == 0) return;
    const std::vector<Kept> kept = explained_step().kept;
    const auto first = std::ranges::find_if(kept, is_idle, &Kept::node);
    world_.result.basis.assumptions.push_back(
        cat("The run ends with ", counted(idle, "empty node"),
            " that the autoscaler would not remove within a day",
            first == kept.end() ? "" : cat(" (", world_.named(first->node), ": ", first->reason, ')'),
            ". What they cost after that is left out."));
  }

  Replayed report() {
    Simulation& result = world_.result;
    result.autoscaler = order_.autoscaler;
    result.seed = order_.seed;
    result.start_seconds = world_.start;
    result.duration_seconds = world_.now - world_.start;
    std::vector<Wide> pod_seconds = jobs_.report(why_pending());
    world_.waits.report(result);
    world_.ledger.report(result);
    note_failed_nodes();
    if (until_ == never) note_nodes_left();
    std::vector<ServiceFacts> services = services_.report();
    return {std::move(result), std::move(pod_seconds), nodes_.seconds_short(), std::move(services)};
  }

  const ReplayOrder& order_;
  PolicySetting setting_;
  std::unique_ptr<Policy> policy_;
  World world_;
  JobRunner jobs_;
  ServiceRunner services_;
  NodeRunner nodes_;
  CommandRunner commands_;
  KubeScheduler scheduler_;
  Time until_ = never;
  Time wake_ = never;
  Time lacked_stock_ = INT64_MIN;  ///< When last, while no job ran.
  Time all_ended_ = never;
  std::int64_t reported_ = 0;
};

}  // namespace

Replayed replay(const LiveModel& model, const ReplayOrder& order, Workers& workers) {
  return Replay(model, order, workers).run();
}

}  // namespace poolwright
