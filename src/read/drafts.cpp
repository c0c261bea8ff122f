#include "read/drafts.hpp"

#include <algorithm>
#include <map>

#include "model/kinds.hpp"
#include "model/labels.hpp"
#include "model/names.hpp"
#include "model/validate.hpp"
#include "read/dump_times.hpp"
#include "read/gangs.hpp"
#include "read/objects.hpp"
#include "read/pod.hpp"
#include "read/pod_shapes.hpp"
#include "support/strings.hpp"

namespace poolwright {
namespace {

constexpr std::string_view queue_priority_label = "kueue.x-k8s.io/priority-class";

void read_queue(const Field& metadata, Workload& workload) {
  const Field labels = metadata["labels"];
  if (labels[queue_label].has_content()) workload.queue = labels[queue_label].word();
  if (labels[queue_priority_label].has_content()) {
    workload.queue_priority_class = labels[queue_priority_label].word();
  }
}

std::optional<Membership> membership_of(const Object& object, const JobRules& rules, const Field& metadata) {
  const bool queued = metadata["labels"][queue_label].has_content();
  if (rules.bond == Bond::none || (rules.bond == Bond::when_queued && !queued)) return std::nullopt;
  Membership membership{identity_of(object), queued || rules.bond == Bond::declared, rules.min_pods,
                        object.root["spec"], object.root.origin()};
  if (queued && !rules.queued_by_group) {
    // Kueue reserves quota for every pod, whatever the job could make do with, unless it is told otherwise.
    const Field least = metadata["annotations"]["kueue.x-k8s.io/job-min-parallelism"];
    membership.min_pods = least ? std::optional(least.integer(1, 1)) : std::nullopt;
    if (least) membership.source = least;
  }
  return membership;
}

/// A group that an object names for itself. Volcano passes a bare minimum on to its pods, but a name reaches
/// none.
Membership inherit(Membership group) {
  if (group.gang.kind != "PodGroup") return group;
  group.source.not_modelled(
      "a pod group counts only if the pod template names it; a gang is planned all the same");
  group.declared = false;
  return group;
}

/// A pod group's own minimum for the task comes before what the role implies.
void require_role(const Role& role, Draft& draft) {
  if (!draft.membership || draft.membership->min_pods_of_part > 0) return;
  draft.membership->part = cat(draft.object->kind, '/', draft.workload.name);
  draft.membership->min_pods_of_part = role.least;
}

bool is_running(const JobRules& rules, const Field& metadata, const std::vector<Role>& roles) {
  if (rules.finished) return false;
  // Kueue wants its jobs created suspended, and starts them itself.
  if (!rules.suspend || !rules.suspend->boolean() || metadata["labels"][queue_label].has_content())
    return true;
  std::int64_t pods = 0;
  for (const Role& role : roles) pods += role.replicas;
  if (pods > 0)
    rules.suspend->not_modelled(cat("a suspended job has no pods; once resumed it needs room for ", pods));
  return false;
}

bool is_batch_object(const Object& object, const JobRules& rules) {
  return rules.finished || (object.kind != "CronJob" && !is_lasting_kind(object.kind) && creation_of(object));
}

BatchObject as_it_runs(const Object& object, const std::vector<Role>& roles, const JobRules& rules,
                       const ObjectIndex& index) {
  const Field metadata = rules.metadata.value_or(object.root["metadata"]);
  // A dump of Jobs and pods lacks the JobSet that makes a Job distributed.
  const std::optional<Identity> above = ancestry_of(object, index).named;
  BatchObject batch{&object,
                    {},
                    rules.finished,
                    membership_of(object, rules, metadata) || pod_group_of(object, metadata, index) ||
                        (above && is_distributed_kind(above->kind))};
  for (Role role : roles) {
    if (role.replicas == 0) continue;
    role.pod = role.pod.muted();
    Draft draft = draft_of(object, role, index);
    read_queue(metadata, draft.workload);
    batch.gang = batch.gang || draft.membership;
    batch.roles.push_back(std::move(draft.workload));
  }
  return batch;
}

}  // namespace

void note_topology(const Field& metadata) {
  const Field annotations = metadata["annotations"];
  for (const char* key :
       {"alpha.jobset.sigs.k8s.io/exclusive-topology", "leaderworkerset.sigs.k8s.io/exclusive-topology",
        "leaderworkerset.sigs.k8s.io/subgroup-exclusive-topology"}) {
    if (!annotations[key].has_content()) continue;
    annotations[key].not_modelled(
        "exclusive topology is not modelled: groups may share a domain, or span several");
  }
  for (const char* key :
       {"kueue.x-k8s.io/podset-required-topology", "kueue.x-k8s.io/podset-slice-required-topology"}) {
    if (!annotations[key].has_content() || canonical_key(annotations[key].text()) == label::zone) continue;
    annotations[key].not_modelled("a gang is kept in one zone, but no smaller domain is modelled");
  }
}

Draft draft_of(const Object& object, const Role& role, const ObjectIndex& index) {
  Draft draft{.workload = {.name = object.name, .kind = object.kind, .replicas = role.replicas},
              .object = &object,
              .role = lowercase(role.name)};
  draft.workload.origin = object.root.origin();
  draft.workload.pod = read_pod(object, role, index);
  read_queue(role.pod["metadata"], draft.workload);
  draft.membership = pod_group_of(object, role.pod["metadata"], index);
  const Field scheduler = role.pod["spec"]["schedulerName"];
  if (scheduler.has_content() && scheduler.text() != "default-scheduler") draft.scheduler = scheduler;
  if (role.replicas > 0) {
    note_placement_rules(role.pod["spec"]);
    note_topology(role.pod["metadata"]);
  }
  return draft;
}

void add_roles(const Object& object, std::vector<Role> roles, const JobRules& rules, Objects& into) {
  const Object* const owner = ancestry_of(object, into.index).present;
  const Field metadata = rules.metadata.value_or(object.root["metadata"]);
  if (is_batch_object(object, rules) && (owner == nullptr || owner->kind == "CronJob"))
    into.batch.push_back(as_it_runs(object, roles, rules, into.index));
  if (owner != nullptr) return;
  const bool running = is_running(rules, metadata, roles);
  std::optional<Membership> membership = membership_of(object, rules, metadata);
  if (running) note_topology(metadata);
  const auto own_group = pod_group_of(object, metadata, into.index);
  for (Role& role : roles) {
    if (!running) role.replicas = 0;
    Draft draft = draft_of(object, role, into.index);
    if (roles.size() > 1) {
      draft.workload.name += cat('/', draft.role);
      draft.workload.origin.place = role.place.place();
    }
    read_queue(metadata, draft.workload);
    if (own_group && !membership && !draft.membership) membership = inherit(*own_group);
    // Kueue's hold on the whole job comes first, then a pod group, then what the kind implies.
    const bool held = membership && membership->declared && !draft.workload.queue.empty();
    if (held || !draft.membership) draft.membership = membership;
    if (role.replicas == 0) draft.membership.reset();
    require_role(role, draft);
    into.drafts.push_back(std::move(draft));
  }
}

void separate_namesakes(std::vector<Draft>& drafts) {
  std::map<std::string, int> uses;
  for (const Draft& draft : drafts) ++uses[draft.workload.name];
  std::vector<Draft*> namesakes;
  for (Draft& draft : drafts) {
    if (uses[draft.workload.name] > 1) namesakes.push_back(&draft);
  }
  // Even kinds can be alike, as Volcano's Job is. Numbers then go by version, whatever the order of files.
  std::ranges::stable_sort(namesakes, {}, [](const Draft* draft) { return draft->object->api_version; });
  for (Draft* const draft : namesakes) {
    std::string& name = draft->workload.name;
    name += cat('/', lowercase(draft->workload.kind));
    if (const int use = ++uses[name]; use > 1) name += cat('-', use);
  }
}

std::int64_t read_count(const Field& field, std::int64_t fallback) {
  return field.integer(fallback, 0, most_pods);
}

Field final_condition(const Field& status) {
  for (const Field& condition : status["conditions"].items()) {
    const std::string type = condition["type"].text();
    if ((type == "Complete" || type == "Completed" || type == "Succeeded" || type == "Failed") &&
        lowercase(condition["status"].text()) == "true")
      return condition;
  }
  return status["conditions"].holding(std::make_shared<Node>());
}

bool has_finished(const Field& status) { return static_cast<bool>(final_condition(status)); }

std::int64_t job_pods(const Field& spec, std::int64_t succeeded) {
  spec.required().note_unknown_keys(
      "parallelism completions template activeDeadlineSeconds backoffLimit backoffLimitPerIndex "
      "completionMode managedBy manualSelector maxFailedIndexes podFailurePolicy podReplacementPolicy "
      "selector successPolicy suspend ttlSecondsAfterFinished");
  if (!spec["completions"]) return read_count(spec["parallelism"]);
  // Only the smaller of the two is a count of pods, so only that one is held to the cap.
  const auto pods =
      std::clamp<std::int64_t>(spec["completions"].integer(0) - succeeded, 0, spec["parallelism"].integer(1));
  return pods > most_pods ? read_count(spec["parallelism"]) : pods;
}

Labels job_labels(const std::string& name) {
  return {{"job-name", name}, {"batch.kubernetes.io/job-name", name}};
}

}  // namespace poolwright
