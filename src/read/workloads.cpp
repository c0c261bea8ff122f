// Kubernetes' own controllers, and how many pods each runs at once.
#include <array>

#include "model/names.hpp"
#include "read/objects.hpp"
#include "read/pod.hpp"
#include "support/strings.hpp"

namespace poolwright {
namespace {

Role only_role(const Field& spec, std::int64_t replicas, Labels labels = {}) {
  return {"", spec["template"].required(), spec, replicas, std::move(labels)};
}

void read_replicated(const Object& object, Objects& into) {
  const Field spec = object.root["spec"].required();
  spec.note_unknown_keys(
      "replicas selector template minReadySeconds paused progressDeadlineSeconds revisionHistoryLimit "
      "rollbackTo strategy ordinals persistentVolumeClaimRetentionPolicy podManagementPolicy serviceName "
      "updateStrategy volumeClaimTemplates");
  const std::int64_t replicas = read_count(spec["replicas"]);
  add_roles(object, {only_role(spec, replicas)}, {}, into);
  if (const Field claims = spec["volumeClaimTemplates"]; claims.has_content() && replicas > 0) {
    claims.not_modelled(volumes_not_modelled);
  }
}

void read_job(const Object& object, Objects& into) {
  const Field spec = object.root["spec"];
  const Field status = object.root["status"];
  const bool finished = has_finished(status) || status["completionTime"].has_content();
  const std::int64_t pods = job_pods(spec, finished ? 0 : status["succeeded"].integer(0));
  add_roles(object, {only_role(spec, pods, job_labels(short_name_in(object.name)))},
            {.bond = Bond::when_queued, .suspend = spec["suspend"], .finished = finished}, into);
}

void read_cron_job(const Object& object, Objects& into) {
  const Field spec = object.root["spec"].required();
  spec.note_unknown_keys(
      "schedule timeZone jobTemplate suspend concurrencyPolicy startingDeadlineSeconds "
      "successfulJobsHistoryLimit failedJobsHistoryLimit");
  const Field job = spec["jobTemplate"].required();
  job.note_unknown_keys("metadata spec");
  std::int64_t pods = job_pods(job["spec"]);
  if (spec["suspend"].boolean()) {
    spec["suspend"].not_modelled(
        cat("a suspended CronJob starts no job; a run needs room for ", counted(pods, "pod")));
    pods = 0;
  } else {
    spec["schedule"].not_modelled("the schedule is not modelled: one run is planned, as if it never ended");
  }
  add_roles(object, {only_role(job["spec"], pods)},
            {.bond = Bond::when_queued, .suspend = job["spec"]["suspend"], .metadata = job["metadata"]},
            into);
}

void read_daemon_set(const Object& object, Objects& into) {
  const Field spec = object.root["spec"].required();
  spec.note_unknown_keys(
      "selector template minReadySeconds revisionHistoryLimit templateGeneration updateStrategy");
  into.daemon_sets.push_back(
      {object.name, read_pod(object, only_role(spec, 1), into.index), object.root.origin()});
}

}  // namespace

std::span<const KindReader> workload_kinds() {
  static constexpr auto kinds = std::to_array<KindReader>({
      {"apps/v1", "Deployment", true, read_replicated},
      {"apps/v1", "StatefulSet", true, read_replicated},
      {"apps/v1", "ReplicaSet", true, read_replicated},
      {"v1", "ReplicationController", true, read_replicated},
      {"apps/v1", "DaemonSet", true, read_daemon_set},
      {"batch/v1", "Job", true, read_job},
      {"batch/v1", "CronJob", true, read_cron_job},
  });
  return kinds;
}

}  // namespace poolwright
