// Kubernetes' own workload kinds, and how many pods each runs at once.
#include <algorithm>
#include <array>

#include "model/validate.hpp"
#include "read/objects.hpp"
#include "read/pod.hpp"
#include "support/strings.hpp"

namespace poolwright {
namespace {

std::int64_t read_count(const Field& field) { return field.integer(1, 0, most_pods); }

void note_gang(const Field& metadata) {
  for (const Field& mark :
       {metadata["labels"]["kueue.x-k8s.io/queue-name"], metadata["labels"]["scheduling.x-k8s.io/pod-group"],
        metadata["annotations"]["scheduling.k8s.io/group-name"]}) {
    if (mark) mark.not_modelled("queues and gangs are not modelled: each pod is placed on its own");
  }
}

/// A selector or toleration that is indented too little lands here, where it would go unnoticed.
Field template_of(const Field& spec) {
  Field pod = spec["template"].required();
  pod.note_unknown_keys("metadata spec");
  pod["metadata"].note_unknown_keys(metadata_keys);
  return pod;
}

/// `pod` holds the pod's `metadata` and `spec`: a template, or the object itself.
void add_workload(const Object& object, const Field& pod, std::int64_t replicas, Objects& into) {
  into.workloads.push_back({.name = object.name, .kind = object.kind, .replicas = replicas});
  into.workloads.back().pod = read_pod_spec(pod["spec"]);
  into.workloads.back().origin = object.root.origin();
  if (replicas == 0) return;
  note_placement_rules(pod["spec"]);
  note_gang(object.root["metadata"]);
  if (pod.node() != object.root.node()) note_gang(pod["metadata"]);
}

bool has_finished(const Field& job_status) {
  return std::ranges::any_of(job_status["conditions"].items(), [](const Field& condition) {
    const std::string type = condition["type"].text();
    return (type == "Complete" || type == "Failed") && lowercase(condition["status"].text()) == "true";
  });
}

void read_pod(const Object& object, Objects& into) {
  const std::string phase = object.root["status"]["phase"].text();
  const bool finished = phase == "Succeeded" || phase == "Failed";
  add_workload(object, object.root, finished ? 0 : 1, into);
  if (const Field owners = object.root["metadata"]["ownerReferences"]; owners.has_content() && !finished) {
    owners.not_modelled("owners are not followed: if the input holds this pod's owner too, it counts twice");
  }
}

void read_replicated(const Object& object, Objects& into) {
  const Field spec = object.root["spec"].required();
  spec.note_unknown_keys(
      "replicas selector template minReadySeconds paused progressDeadlineSeconds revisionHistoryLimit "
      "strategy ordinals persistentVolumeClaimRetentionPolicy podManagementPolicy serviceName updateStrategy "
      "volumeClaimTemplates");
  const std::int64_t replicas = read_count(spec["replicas"]);
  add_workload(object, template_of(spec), replicas, into);
  if (const Field claims = spec["volumeClaimTemplates"]; claims.has_content() && replicas > 0) {
    claims.not_modelled(volumes_not_modelled);
  }
}

void read_job(const Object& object, Objects& into) {
  const Field spec = object.root["spec"].required();
  spec.note_unknown_keys(
      "parallelism completions template activeDeadlineSeconds backoffLimit backoffLimitPerIndex "
      "completionMode managedBy manualSelector maxFailedIndexes podFailurePolicy podReplacementPolicy "
      "selector successPolicy suspend ttlSecondsAfterFinished");
  const Field status = object.root["status"];
  // Only the smaller of the two is a count of pods, so only that one is held to the cap.
  std::int64_t pods = spec["completions"] ? spec["parallelism"].integer(1) : read_count(spec["parallelism"]);
  if (spec["completions"]) {
    pods = std::clamp<std::int64_t>(spec["completions"].integer(0) - status["succeeded"].integer(0), 0, pods);
  }
  if (pods > most_pods) pods = read_count(spec["parallelism"]);
  if (has_finished(status)) pods = 0;
  // Kueue wants its jobs created suspended, and starts them itself.
  if (pods > 0 && spec["suspend"].boolean() &&
      !object.root["metadata"]["labels"]["kueue.x-k8s.io/queue-name"]) {
    spec["suspend"].not_modelled(cat("a suspended Job has no pods; once resumed it needs room for ", pods));
    pods = 0;
  }
  add_workload(object, template_of(spec), pods, into);
}

void read_daemon_set(const Object& object, Objects& into) {
  const Field spec = object.root["spec"].required();
  spec.note_unknown_keys("selector template minReadySeconds revisionHistoryLimit updateStrategy");
  into.daemon_sets.push_back({object.name, read_pod_spec(template_of(spec)["spec"]), object.root.origin()});
}

constexpr auto kinds = std::to_array<Kind>({
    {"v1", "Pod", true, read_pod},
    {"apps/v1", "Deployment", true, read_replicated},
    {"apps/v1", "StatefulSet", true, read_replicated},
    {"apps/v1", "DaemonSet", true, read_daemon_set},
    {"batch/v1", "Job", true, read_job},
});

}  // namespace

std::span<const Kind> workload_kinds() { return kinds; }

}  // namespace poolwright
