// Pods that name a queue pass Kueue first, and then claim ResourceQuota as any others do. Kueue's quota is
// held meanwhile, as it is in a cluster.
#include "simulate/job_gate.hpp"

#include <algorithm>

namespace poolwright {
namespace {

std::int64_t existing_pods_of(const Submission::Role& role) {
  return role.workload == nullptr ? 0 : role.pods - new_pods(*role.workload);
}

}  // namespace

JobGate::JobGate(const LiveModel& model)
    : model_(model),
      quotas_(model),
      queues_(std::make_unique<Queues>(model.scenario())),
      idle_queues_(std::make_unique<Queues>(model.scenario())) {}

JobGate::Sorted JobGate::sort_roles(JobId job, Queues& queues) const {
  const Submission& submission = model_.submissions()[job];
  Sorted sorted;
  for (std::size_t r = 0; r < submission.roles.size(); ++r) {
    const Entrant& entrant = model_.entrants()[submission.roles[r].entrant];
    const LocalQueue* local = queues.local_queue_of(entrant.workload);
    if (local == nullptr) {
      sorted.unqueued.push_back(r);
      continue;
    }
    auto same = std::ranges::find_if(
        sorted.units, [&](const auto& one) { return one.first.queue->name == local->cluster_queue; });
    if (same == sorted.units.end()) {
      const bool whole = submission.job != nullptr || submission.of_gang != nullptr;
      same = sorted.units.insert(same, {{submission.name, whole, submission.of_gang}, {}});
    }
    queues.add_member(same->first, *local, {&entrant.workload, submission.roles[r].pods, entrant.refusal});
    same->second.push_back(r);
  }
  return sorted;
}

std::string JobGate::why_never(JobId job) const {
  std::string why = quotas_.why_never(model_.submissions()[job]);
  if (!why.empty() || model_.scenario().policies.cluster_queues.empty()) return why;
  std::vector<std::size_t> units;
  for (auto& [unit, roles] : sort_roles(job, *idle_queues_).units)
    units.push_back(idle_queues_->submit(std::move(unit)));
  idle_queues_->admit();
  for (const std::size_t unit : units) {
    if (why.empty()) why = idle_queues_->why_waiting(unit);
    idle_queues_->release(unit);
  }
  return why;
}

void JobGate::claim(JobId job, std::size_t role, std::size_t shape, std::int64_t pods) {
  if (pods <= 0) return;
  Held& held = held_.at(job);
  held.claims.push_back(
      quotas_.add({job, held.turn, model_.submissions()[job].roles[role].entrant, shape, pods}));
}

/// Sends the pods of the unit's latest grants on to the ResourceQuotas.
void JobGate::pass_on(std::size_t unit) {
  const QueuedUnit& queued = queues_->unit(unit);
  InQueue& in = in_queue_[unit];
  for (; in.grants_seen < queued.grants.size(); ++in.grants_seen) {
    const Grant& grant = queued.grants[in.grants_seen];
    const std::size_t r = in.roles[queued.whole ? in.grants_seen : 0];
    const Submission::Role& role = model_.submissions()[in.job].roles[r];
    claim(in.job, r, model_.shape_under(role, grant.flavors),
          grant.count - (queued.whole ? existing_pods_of(role) : 0));
  }
}

void JobGate::submit(JobId job) {
  held_[job].turn = turns_++;
  Sorted sorted = sort_roles(job, *queues_);
  for (const std::size_t r : sorted.unqueued) {
    const Submission::Role& role = model_.submissions()[job].roles[r];
    claim(job, r, role.shape, role.pods - existing_pods_of(role));
  }
  for (auto& [unit, roles] : sorted.units) {
    const std::size_t id = queues_->submit(std::move(unit));
    in_queue_.push_back({job, std::move(roles)});
    held_[job].units.push_back(id);
    pass_on(id);
  }
}

void JobGate::release(JobId job) {
  for (const Submission::Role& role : model_.submissions()[job].roles) quotas_.release_existing(role.entrant);
  const auto held = held_.extract(job);
  if (held.empty()) return;
  for (const std::size_t unit : held.mapped().units) queues_->release(unit);
  for (const std::size_t id : held.mapped().claims) quotas_.release(id);
}

std::int64_t JobGate::resize(JobId job, std::size_t role, std::int64_t more) {
  const Submission::Role& own = model_.submissions()[job].roles[role];
  Held& held = held_.at(job);
  auto id = std::ranges::find(held.claims, own.entrant,
                              [&](std::size_t one) { return quotas_.claim(one).entrant; });
  if (id == held.claims.end())
    id = held.claims.insert(id, quotas_.add({job, held.turn, own.entrant, own.shape}));
  const std::int64_t waiting = quotas_.claim(*id).waiting + more;
  quotas_.set_waiting(*id, std::max<std::int64_t>(waiting, 0));
  if (waiting >= 0) return 0;
  quotas_.give_back(*id, -waiting);
  return -waiting;
}

std::vector<JobGate::Admitted> JobGate::admit() {
  for (const std::size_t unit : queues_->admit()) pass_on(unit);
  const std::vector<QuotaGate::Created> created = quotas_.admit();
  std::vector<Admitted> admitted;
  admitted.reserve(created.size());
  for (const auto& [of, pods] : created) admitted.push_back({of->job, of->shape, pods});
  return admitted;
}

std::string JobGate::why_waiting(JobId job) const {
  const auto held = held_.find(job);
  if (held == held_.end()) return "";
  for (const std::size_t id : held->second.claims) {
    if (std::string why = quotas_.why_waiting(id); !why.empty()) return why;
  }
  for (const std::size_t unit : held->second.units) {
    queues_->review(unit);
    if (std::string why = queues_->why_waiting(unit); !why.empty()) return why;
  }
  return "";
}

}  // namespace poolwright
