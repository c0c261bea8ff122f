// Kueue's admission, with every workload queued at once. Pods that exist take their quota first. Each queue
// then admits in order of priority and name. Among the queues' heads, those that need not borrow go first.
#include "schedule/kueue.hpp"

#include <algorithm>
#include <deque>
#include <tuple>

#include "model/names.hpp"
#include "model/requirements.hpp"
#include "model/selectors.hpp"
#include "schedule/flavors.hpp"
#include "schedule/pod_admission.hpp"
#include "support/strings.hpp"

namespace poolwright {
namespace {

constexpr std::string_view namespace_label = "kubernetes.io/metadata.name";

/// What Kueue queues: a gang, or the pods of one workload, one by one.
struct Unit {
  std::string name;
  const Gang* gang = nullptr;
  std::vector<Workload*> members{};  ///< In order of name.
  std::int32_t priority = INT32_MIN;
  std::vector<Grant> grants{};  ///< For the pods that are yet to be created, or all of a gang's.
  std::string why_not{};        ///< Why the rest wait.
};

struct Queue {
  const ClusterQueue* spec;
  QueueQuota quota;
  std::deque<Unit*> waiting{};
};

bool comes_first(const Unit* a, const Unit* b) {
  return std::tie(b->priority, a->name) < std::tie(a->priority, b->name);
}

std::int64_t granted(const Unit& unit, const Workload& workload) {
  std::int64_t pods = 0;
  for (const Grant& grant : unit.grants) pods += grant.workload == &workload ? grant.count : 0;
  return pods;
}

/// Kueue shrinks only a Job. Other kinds that can run short-handed wait for all of their quota.
void shrink_to_fit(QueueQuota& quota, const Gang& gang, Grant& grant) {
  const Workload& job = *grant.workload;
  if (!gang.least_pods || gang.workloads.size() > 1 || job.kind != "Job") return;
  std::int64_t fits = std::clamp<std::int64_t>(*gang.least_pods, 1, grant.count);
  for (std::int64_t fails = grant.count; fails - fits > 1;) {
    const std::int64_t middle = fits + (fails - fits) / 2;
    (quota.assign(job, middle).why_not.empty() ? fits : fails) = middle;
  }
  grant = quota.assign(job, fits);
}

// These two are true once the unit is decided, and false if it must wait for its turn to borrow.

bool admit_gang(QueueQuota& quota, Unit& unit, bool may_borrow) {
  std::string shortage;
  bool fits = true;
  for (const Workload* member : unit.members) {
    Grant grant = quota.assign(*member, member->replicas);
    if (!grant.why_not.empty()) {
      shortage = unit.members.size() > 1 ? cat(member->name, ": ", grant.why_not) : grant.why_not;
      shrink_to_fit(quota, *unit.gang, grant);
    }
    fits = grant.why_not.empty();
    if (!fits) break;
    grant.charge();
    unit.grants.push_back(std::move(grant));
  }
  const bool waits = fits && !may_borrow && std::ranges::any_of(unit.grants, &Grant::borrows);
  if (!fits || waits) {
    for (const Grant& grant : unit.grants) grant.refund();
    unit.grants.clear();
  }
  unit.why_not = shortage;
  return !waits;
}

bool admit_singly(QueueQuota& quota, Unit& unit, bool may_borrow) {
  const Workload& workload = *unit.members.front();
  for (std::int64_t left = new_pods(workload) - granted(unit, workload); left > 0;) {
    Grant grant = quota.assign(workload, 1);
    unit.why_not = grant.why_not;
    if (!grant.why_not.empty()) break;
    if (grant.borrows && !may_borrow) return false;
    grant.count = std::min(left, grant.room());
    grant.charge();
    left -= grant.count;
    unit.grants.push_back(std::move(grant));
  }
  return true;
}

bool admit_head(Queue& queue, bool may_borrow) {
  Unit& unit = *queue.waiting.front();
  const bool decided = unit.gang == nullptr ? admit_singly(queue.quota, unit, may_borrow)
                                            : admit_gang(queue.quota, unit, may_borrow);
  if (!decided) return false;
  queue.waiting.pop_front();
  // A Job that was shrunk is admitted, and so holds up nobody.
  if (queue.spec->strict_fifo && !unit.why_not.empty() && (unit.gang == nullptr || unit.grants.empty())) {
    for (Unit* behind : queue.waiting) {
      behind->why_not = cat("the queue is StrictFIFO, and ", unit.name, " waits ahead of it: ", unit.why_not);
    }
    queue.waiting.clear();
  }
  return true;
}

/// Narrows the pod to the nodes of any one of these sets of labels.
void select_nodes(PodSpec& pod, const std::set<Labels>& choices) {
  if (choices.size() == 1) pod.node_selector.insert(choices.begin()->begin(), choices.begin()->end());
  if (choices.size() <= 1 || choices.contains({})) return;
  std::vector<Term> terms;
  for (const Labels& labels : choices) {
    Term added;
    for (const auto& [key, value] : labels) added.push_back({key, Operator::in, {value}});
    if (pod.node_affinity.empty()) terms.push_back(added);
    for (Term term : pod.node_affinity) {
      if (!term.empty()) term.insert(term.end(), added.begin(), added.end());
      terms.push_back(std::move(term));
    }
  }
  pod.node_affinity = std::move(terms);
}

class Kueue {
 public:
  explicit Kueue(Admission& admission) : admission_(&admission) {
    const Scenario& scenario = admission.scenario;
    const Policies& policies = scenario.policies;
    for (const ResourceFlavor& one : policies.resource_flavors) flavors_[one.name] = &one;
    for (const ClusterQueue& one : policies.cluster_queues) {
      queues_.emplace(one.name, Queue{&one, QueueQuota(one, flavors_, shares_)});
    }
    for (const LocalQueue& one : policies.local_queues)
      local_queues_[cat(one.namespace_name, '/', one.name)] = &one;
    for (const PriorityClass& one : policies.workload_priority_classes) priorities_[one.name] = one.value;
    for (const ClusterNode& one : scenario.nodes) nodes_[one.name] = &one.labels;
  }

  void run(const std::vector<Workload*>& queued) {
    gather(queued);
    for (auto& [key, unit] : units_) enqueue(*queues_.at(key.cluster_queue).spec, unit);
    for (auto& [name, queue] : queues_) std::ranges::stable_sort(queue.waiting, comes_first);
    while (Queue* borrower = admit_without_borrowing()) admit_head(*borrower, true);
    for (const auto& [key, unit] : units_) {
      for (Workload* member : unit.members) record(*queues_.at(key.cluster_queue).spec, unit, *member);
    }
  }

 private:
  struct Key {
    std::string_view name;
    bool is_gang;
    std::string_view cluster_queue;
    friend auto operator<=>(const Key&, const Key&) = default;
  };

  void note(NotModelled one) {
    if (noted_.insert(one.message).second) admission_->scenario.not_modelled.push_back(std::move(one));
  }
  void note(const Workload& on, std::string message) {
    note(note_on({on.kind, on.name, on.origin}, "", std::move(message)));
  }
  void note(const ClusterQueue& on, std::string message) {
    note({on.origin.place, cat("ClusterQueue ", quote(on.name)), "", std::move(message)});
  }

  /// Null, with a note, unless both it and its ClusterQueue are in the input.
  const LocalQueue* local_queue_of(const Workload& workload) {
    const std::string name = cat(workload.pod.namespace_name, '/', workload.queue);
    const auto found = local_queues_.find(name);
    if (found != local_queues_.end() && queues_.contains(found->second->cluster_queue)) return found->second;
    note(workload,
         cat(found == local_queues_.end() ? cat("LocalQueue ", quote(name))
                                          : cat("ClusterQueue ", quote(found->second->cluster_queue)),
             " is not in the input, so Kueue is taken to admit all that is sent to it"));
    return nullptr;
  }

  std::int32_t priority_of(const Workload& workload) {
    const std::string& name = workload.queue_priority_class;
    if (name.empty()) return workload.pod.priority;
    if (const auto found = priorities_.find(name); found != priorities_.end()) return found->second;
    note(workload,
         cat("WorkloadPriorityClass ", quote(name), " is not in the input, so the pods' priority is used"));
    return workload.pod.priority;
  }

  void gather(const std::vector<Workload*>& queued) {
    std::map<std::string_view, const Gang*> gangs;
    for (const Gang& gang : admission_->scenario.gangs) {
      for (const std::string& member : gang.workloads) gangs[member] = &gang;
    }
    for (Workload* workload : queued) {
      const LocalQueue* local = local_queue_of(*workload);
      if (local == nullptr) continue;
      const Gang* gang = gangs[workload->name];
      const std::string& name = gang == nullptr ? workload->name : gang->name;
      Unit& unit =
          units_.try_emplace({name, gang != nullptr, local->cluster_queue}, Unit{name, gang}).first->second;
      unit.members.push_back(workload);
      unit.priority = std::max(unit.priority, priority_of(*workload));
      if (local->stopped) unit.why_not = cat("LocalQueue ", quote(local->name), " is stopped");
    }
  }

  /// Why the unit never gets as far as asking for quota. Empty if it does.
  std::string why_inadmissible(const ClusterQueue& queue, const Unit& unit) {
    if (queue.stopped) return "the queue is stopped";
    if (!queue.namespace_selector)
      return "it has no namespaceSelector, and so admits no namespace; `{}` admits all";
    for (const Workload* member : unit.members) {
      if (const auto found = admission_->refused.find(member->name); found != admission_->refused.end()) {
        return found->second;
      }
    }
    const std::string& space = unit.members.front()->pod.namespace_name;
    for (const Requirement& one : *queue.namespace_selector) {
      if (one.key != namespace_label) {
        note(queue, cat("namespaces' labels are not read, so ", quote(space), " is taken to match ",
                        to_string(one)));
      } else if (!selects(std::span(&one, 1), {{one.key, space}})) {
        return cat("namespace ", quote(space), " does not match its namespaceSelector, ", to_string(one));
      }
    }
    return unit.why_not;
  }

  [[nodiscard]] const Labels* labels_of(std::string_view node) const {
    const auto found = nodes_.find(node);
    return found == nodes_.end() ? nullptr : found->second;
  }

  /// Charges pods that Kueue has admitted already.
  Grant hold(const ClusterQueue& queue, const Workload& workload, std::int64_t count, const Labels* node) {
    QueueQuota& quota = queues_.at(queue.name).quota;
    Grant grant = quota.infer(workload, count, node);
    if (node == nullptr && workload.waiting > 0 && grant.room() < count) {
      note(workload,
           cat("pods of ", workload.name, " exist, so they are taken to be admitted, though ClusterQueue ",
               quote(queue.name), " has no quota of its own left for them"));
    }
    grant.charge();
    return grant;
  }

  void enqueue(const ClusterQueue& queue, Unit& unit) {
    note_missing_flavors(queue);
    const auto has_pods = [](const Workload* one) { return new_pods(*one) < one->replicas; };
    if (unit.gang != nullptr && std::ranges::any_of(unit.members, has_pods)) {
      for (const Workload* member : unit.members) {
        const Labels* node = member->running.empty() ? nullptr : labels_of(member->running.begin()->first);
        unit.grants.push_back(hold(queue, *member, member->replicas, node));
      }
      unit.why_not.clear();
      return;
    }
    if (unit.gang == nullptr) {
      const Workload& workload = *unit.members.front();
      std::vector<Grant> held;
      held.reserve(workload.running.size() + 1);
      for (const auto& [node, count] : workload.running)
        held.push_back(hold(queue, workload, count, labels_of(node)));
      if (workload.waiting > 0) held.push_back(hold(queue, workload, workload.waiting, nullptr));
      if (new_pods(workload) == 0) {
        unit.grants = std::move(held);
        return;
      }
    }
    unit.why_not = why_inadmissible(queue, unit);
    if (unit.why_not.empty()) queues_.at(queue.name).waiting.push_back(&unit);
  }

  void note_missing_flavors(const ClusterQueue& queue) {
    for (const auto& group : queue.resource_groups) {
      for (const FlavorQuota& quota : group) {
        if (flavors_.contains(quota.flavor)) continue;
        note(queue, cat("ResourceFlavor ", quote(quota.flavor),
                        " is not in the input, so it is taken to have no labels or taints"));
      }
    }
  }

  /// Then gives the queue whose head is next to borrow, or null if none waits.
  Queue* admit_without_borrowing() {
    Queue* next = nullptr;
    for (auto& [name, queue] : queues_) {
      while (!queue.waiting.empty() && admit_head(queue, false)) continue;
      if (queue.waiting.empty()) continue;
      if (next == nullptr || comes_first(queue.waiting.front(), next->waiting.front())) next = &queue;
    }
    return next;
  }

  void record(const ClusterQueue& queue, const Unit& unit, Workload& workload) {
    std::set<Labels> choices;
    for (const Grant& grant : unit.grants) {
      if (grant.workload != &workload) continue;
      Labels labels;
      for (const QueueFlavor* flavor : grant.flavors) {
        labels.insert(flavor->spec.node_labels.begin(), flavor->spec.node_labels.end());
        add_tolerations(workload.pod, flavor->spec.tolerations);
      }
      choices.insert(std::move(labels));
    }
    select_nodes(workload.pod, choices);
    if (choices.size() > 1) {
      note(workload, cat("Kueue divides the pods of ", workload.name,
                         " among several flavors; here each may use the nodes of any of those"));
    }

    const std::int64_t count = granted(unit, workload);
    if (count >= new_pods(workload)) return;
    const std::string message = cat("Kueue holds it in ClusterQueue ", quote(queue.name), ": ", unit.why_not);
    if (!queue.cohort.empty()) {
      note(queue,
           cat("only the queues of cohort ", quote(queue.cohort), " that are in the input lend quota"));
    }
    if (count == 0) {
      admission_->refused.try_emplace(workload.name, message);
      return;
    }
    admission_->quota_rows.push_back({.quota = queue.name,
                                      .key = cat(resource::pods),
                                      .hard = Quantity{count} * 1000,
                                      .charges = {{workload.name, 1000}},
                                      .kueue_message = message});
  }

  Admission* admission_;
  std::map<std::string_view, const ResourceFlavor*> flavors_;
  QueueQuota::Shares shares_;
  std::map<std::string_view, Queue> queues_;
  std::map<std::string, const LocalQueue*> local_queues_;
  std::map<std::string_view, std::int32_t> priorities_;
  std::map<std::string_view, const Labels*> nodes_;
  std::map<Key, Unit> units_;
  std::set<std::string> noted_;
};

}  // namespace

void apply_queues(Admission& admission) {
  std::vector<Workload*> queued;
  for (Workload& workload : admission.scenario.workloads) {
    if (!workload.queue.empty() && workload.replicas > 0) queued.push_back(&workload);
  }
  if (queued.empty()) return;
  std::ranges::sort(queued, {}, &Workload::name);
  Kueue(admission).run(queued);
}

}  // namespace poolwright
