// Kueue's admission. Pods that exist take their quota at once. Each queue admits the rest in order of
// priority and submission. Among the queues' heads, those that need not borrow go first.
//
// A StrictFIFO queue is one line. Any other has a line for each kind of request, and a head that was refused
// is not tried again until one of the quotas that it was short of has enough.
#include "schedule/queues.hpp"

#include <algorithm>

#include "model/names.hpp"
#include "model/requirements.hpp"
#include "model/selectors.hpp"
#include "schedule/admission.hpp"
#include "schedule/pod_admission.hpp"
#include "support/strings.hpp"

namespace poolwright {
namespace {

/// What a queue could give a unit now. It is not charged.
struct QueueOffer {
  std::vector<Grant> grants;
  std::string why_not;  ///< Set with grants too, if a Job is shrunk.
  std::vector<Shortage> shortages;
};

/// Kueue shrinks only a Job. Other kinds that can run short-handed wait for all of their quota.
void shrink_to_fit(QueueQuota& quota, const Gang& gang, Grant& grant) {
  const Workload& job = *grant.workload;
  if (!gang.min_pods || gang.workloads.size() > 1 || job.kind != "Job") return;
  std::int64_t fits = std::clamp<std::int64_t>(*gang.min_pods, 1, grant.count);
  for (std::int64_t fails = grant.count; fails - fits > 1;) {
    const std::int64_t middle = fits + (fails - fits) / 2;
    (quota.assign(job, middle).why_not.empty() ? fits : fails) = middle;
  }
  grant = quota.assign(job, fits);
}

/// For all of a whole unit, or one pod of any other.
QueueOffer offer_to(const QueuedUnit& unit, QueueQuota& quota) {
  QueueOffer offer;
  for (const auto& [workload, count, refusal] : unit.members) {
    Grant grant = quota.assign(*workload, unit.whole ? count : 1);
    if (!grant.why_not.empty()) {
      const bool names_role = unit.gang != nullptr && unit.members.size() > 1;
      offer.why_not = names_role ? cat(workload->name, ": ", grant.why_not) : grant.why_not;
      if (unit.gang != nullptr) shrink_to_fit(quota, *unit.gang, grant);
    }
    if (!grant.why_not.empty()) {
      offer.shortages = std::move(grant.shortages);
      break;
    }
    grant.charge();
    offer.grants.push_back(std::move(grant));
  }
  for (const Grant& grant : offer.grants) grant.refund();
  if (offer.grants.size() < unit.members.size()) offer.grants.clear();
  return offer;
}

/// Of a unit that is not whole.
std::int64_t pods_left(const QueuedUnit& unit) {
  std::int64_t left = unit.members.front().count;
  for (const Grant& grant : unit.held) left -= grant.count;
  for (const Grant& grant : unit.grants) left -= grant.count;
  return left;
}

bool is_admitted(const QueuedUnit& unit) { return unit.whole ? !unit.grants.empty() : pods_left(unit) <= 0; }

}  // namespace

Queues::Queues(const Scenario& scenario) {
  const Policies& policies = scenario.policies;
  for (const ResourceFlavor& one : policies.resource_flavors) flavors_[one.name] = &one;
  for (const ClusterQueue& one : policies.cluster_queues)
    queues_.emplace(one.name, Queue{&one, QueueQuota(one, flavors_, shares_)});
  for (const LocalQueue& one : policies.local_queues)
    local_queues_[cat(one.namespace_name, '/', one.name)] = &one;
  for (const PriorityClass& one : policies.workload_priority_classes) priorities_[one.name] = one.value;
  for (const ClusterNode& one : scenario.nodes) nodes_[one.name] = &one.labels;
}

void Queues::note(const Workload& on, std::string message) {
  if (noted_.insert(message).second)
    notes_.push_back(note_on({on.kind, on.name, on.origin}, "", std::move(message)));
}

void Queues::note(const ClusterQueue& on, std::string message) {
  if (noted_.insert(message).second)
    notes_.push_back({on.origin.place, cat("ClusterQueue ", quote(on.name)), "", std::move(message)});
}

const LocalQueue* Queues::local_queue_of(const Workload& workload) {
  if (workload.queue.empty()) return nullptr;
  const std::string name = cat(workload.pod.namespace_name, '/', workload.queue);
  const auto found = local_queues_.find(name);
  if (found != local_queues_.end() && queues_.contains(found->second->cluster_queue)) return found->second;
  note(workload, cat(found == local_queues_.end() ? cat("LocalQueue ", quote(name))
                                                  : cat("ClusterQueue ", quote(found->second->cluster_queue)),
                     " is not in the input, so Kueue is taken to admit all that is sent to it"));
  return nullptr;
}

std::int32_t Queues::priority_of(const Workload& workload) {
  const std::string& name = workload.queue_priority_class;
  if (name.empty()) return workload.pod.priority;
  if (const auto found = priorities_.find(name); found != priorities_.end()) return found->second;
  note(workload,
       cat("WorkloadPriorityClass ", quote(name), " is not in the input, so the pods' priority is used"));
  return workload.pod.priority;
}

void Queues::add_member(QueuedUnit& unit, const LocalQueue& local, const QueuedPods& member) {
  unit.queue = queues_.at(local.cluster_queue).spec;
  unit.members.push_back(member);
  unit.priority = std::max(unit.priority, priority_of(*member.workload));
  if (local.stopped) unit.why_not = cat("LocalQueue ", quote(local.name), " is stopped");
}

std::vector<FlavorChoice> Queues::choices(const LocalQueue& local, const Workload& workload) {
  return queues_.at(local.cluster_queue).quota.choices(workload);
}

/// Why the unit never gets as far as asking for quota. Empty if it does.
std::string Queues::why_inadmissible(const QueuedUnit& unit) {
  const ClusterQueue& queue = *unit.queue;
  if (queue.stopped) return "the queue is stopped";
  if (!queue.namespace_selector)
    return "it has no namespaceSelector, and so admits no namespace; `{}` admits all";
  for (const QueuedPods& member : unit.members) {
    if (!member.refusal.empty()) return std::string(member.refusal);
  }
  const std::string& space = unit.members.front().workload->pod.namespace_name;
  for (const Requirement& one : *queue.namespace_selector) {
    if (one.key != label::namespace_name) {
      note(queue,
           cat("namespaces' labels are not read, so ", quote(space), " is taken to match ", to_string(one)));
    } else if (!selects(std::span(&one, 1), {{one.key, space}})) {
      return cat("namespace ", quote(space), " does not match its namespaceSelector, ", to_string(one));
    }
  }
  return unit.why_not;
}

/// Charges pods that Kueue has admitted already. `node` may be empty.
Grant Queues::hold(Queue& queue, const Workload& workload, std::int64_t count, std::string_view node) {
  const auto found = nodes_.find(node);
  Grant grant = queue.quota.infer(workload, count, found == nodes_.end() ? nullptr : found->second);
  if (found == nodes_.end() && workload.waiting > 0 && grant.room() < count) {
    note(workload,
         cat("pods of ", workload.name, " exist, so they are taken to be admitted, though ClusterQueue ",
             quote(queue.spec->name), " has no quota of its own left for them"));
  }
  grant.charge();
  return grant;
}

/// True if that leaves nothing to queue.
bool Queues::hold_existing(Queue& queue, QueuedUnit& unit) {
  const auto has_pods = [](const QueuedPods& one) {
    return new_pods(*one.workload) < one.workload->replicas;
  };
  if (std::ranges::none_of(unit.members, has_pods)) return false;
  for (const auto& [workload, count, refusal] : unit.members) {
    if (unit.whole) {
      const std::string node = workload->running.empty() ? "" : workload->running.begin()->first;
      unit.grants.push_back(hold(queue, *workload, count, node));
      continue;
    }
    for (const auto& [node, pods] : workload->running)
      unit.held.push_back(hold(queue, *workload, pods, node));
    if (workload->waiting > 0) unit.held.push_back(hold(queue, *workload, workload->waiting, ""));
  }
  return is_admitted(unit);
}

std::size_t Queues::submit(QueuedUnit unit) {
  const std::size_t id = entries_.size();
  Queue& queue = queues_.at(unit.queue->name);
  for (const auto& group : queue.spec->resource_groups) {
    for (const FlavorQuota& quota : group) {
      if (flavors_.contains(quota.flavor)) continue;
      note(*queue.spec, cat("ResourceFlavor ", quote(quota.flavor),
                            " is not in the input, so it is taken to have no labels or taints"));
    }
  }
  const bool admitted = hold_existing(queue, unit);
  unit.why_not = admitted ? "" : why_inadmissible(unit);
  Entry& entry = entries_.emplace_back(Entry{std::move(unit)});
  if (admitted || !entry.unit.why_not.empty()) return id;

  std::vector<std::pair<std::string_view, std::int64_t>> request;
  for (const QueuedPods& member : entry.unit.members) {
    if (!queue.spec->strict_fifo) request.emplace_back(member.workload->name, member.count);
  }
  const std::size_t line = queue.line_of.try_emplace(std::move(request), queue.line_of.size()).first->second;
  entry.line = line;
  queue.waiting.join(line, ticket_of(id));
  changed_[queue.spec->name] = &queue;
  return id;
}

void Queues::release(std::size_t id) {
  Entry& entry = entries_[id];
  const ClusterQueue& own = *entry.unit.queue;
  if (entry.line) queues_.at(own.name).waiting.leave(*entry.line, ticket_of(id));
  for (const Grant& grant : entry.unit.held) grant.refund();
  for (const Grant& grant : entry.unit.grants) grant.refund();
  entry = {};
  for (auto& [name, queue] : queues_) {
    const bool shares = queue.spec == &own || (!own.cohort.empty() && queue.spec->cohort == own.cohort);
    if (shares && !queue.waiting.heads().empty()) changed_[name] = &queue;
  }
}

/// Decides the queue's next head, and moves on. False if that must wait for its turn to borrow.
bool Queues::try_next(Queue& queue, bool may_borrow, std::vector<std::size_t>& admitted) {
  const auto [ticket, line] = *queue.next;
  Entry& entry = entries_[ticket.holder];
  QueuedUnit& unit = entry.unit;
  bool hopeful = unit.why_not.empty() || std::ranges::any_of(entry.shortages, &Shortage::is_over);
  while (hopeful) {
    QueueOffer offer = offer_to(unit, queue.quota);
    if (!may_borrow && std::ranges::any_of(offer.grants, &Grant::borrows)) return false;
    unit.why_not = std::move(offer.why_not);
    entry.shortages = std::move(offer.shortages);
    hopeful = !offer.grants.empty();
    if (hopeful) admitted.push_back(ticket.holder);
    for (Grant& grant : offer.grants) {
      if (!unit.whole) grant.count = std::min(pods_left(unit), grant.room());
      grant.charge();
      unit.grants.push_back(std::move(grant));
    }
    if (is_admitted(unit)) {
      entry.line.reset();
      queue.next = queue.waiting.leave(line, ticket);
      return true;
    }
  }
  ++queue.next;
  return true;
}

/// Then gives the queue whose head is next to borrow, or null if none is.
Queues::Queue* Queues::admit_without_borrowing(std::vector<std::size_t>& admitted) {
  Queue* borrower = nullptr;
  for (const auto& [name, queue] : changed_) {
    const auto end = queue->waiting.heads().end();
    while (queue->next != end && try_next(*queue, false, admitted)) continue;
    if (queue->next != end && (borrower == nullptr || queue->next->first < borrower->next->first))
      borrower = queue;
  }
  return borrower;
}

std::vector<std::size_t> Queues::admit() {
  std::vector<std::size_t> admitted;
  for (const auto& [name, queue] : changed_) queue->next = queue->waiting.heads().begin();
  while (Queue* borrower = admit_without_borrowing(admitted)) try_next(*borrower, true, admitted);
  changed_.clear();
  return admitted;
}

void Queues::review(std::size_t id) {
  const Entry& entry = entries_[id];
  if (!entry.line) return;
  Queue& queue = queues_.at(entry.unit.queue->name);
  Entry& head = entries_[queue.waiting.head_of(*entry.line).holder];
  QueueOffer offer = offer_to(head.unit, queue.quota);
  if (!offer.grants.empty()) return;
  head.unit.why_not = std::move(offer.why_not);
  head.shortages = std::move(offer.shortages);
}

std::string Queues::why_waiting(std::size_t id) const {
  const Entry& entry = entries_[id];
  if (!entry.line && entry.unit.why_not.empty()) return "";
  const ClusterQueue& queue = *entry.unit.queue;
  const std::size_t head = entry.line ? queues_.at(queue.name).waiting.head_of(*entry.line).holder : id;
  const std::string ahead = queue.strict_fifo && head != id ? cat("the queue is StrictFIFO, and ",
                                                                  unit(head).name, " waits ahead of it: ")
                                                            : "";
  return cat("Kueue holds it in ClusterQueue ", quote(queue.name), ": ", ahead, unit(head).why_not);
}

}  // namespace poolwright
