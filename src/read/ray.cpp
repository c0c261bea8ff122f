// KubeRay: a cluster of one head and groups of workers, alone or for a job or a service.
#include <algorithm>
#include <array>

#include "model/names.hpp"
#include "read/objects.hpp"
#include "read/patch.hpp"
#include "support/strings.hpp"

namespace poolwright {
namespace {

constexpr std::string_view autoscaler_resources = "{limits: {cpu: 500m, memory: 512Mi}}";
constexpr std::string_view submitter_resources =
    "{requests: {cpu: 500m, memory: 200Mi}, limits: {cpu: 1, memory: 1Gi}}";

struct RayCluster {
  std::vector<Role> roles;      ///< The head comes first.
  std::int64_t spare_pods = 0;  ///< Those that Ray's autoscaler could do without.
};

Labels ray_labels(const Object& object, const char* node_type, const std::string& group) {
  Labels labels = {{"ray.io/is-ray-node", "yes"},
                   {"ray.io/node-type", node_type},
                   {"ray.io/group", group},
                   {"app.kubernetes.io/created-by", "kuberay-operator"}};
  labels["ray.io/cluster"] = short_name_in(object.name);  // The cluster of a job or service adds a suffix.
  return labels;
}

Role read_head(const Object& object, const Field& spec) {
  const Field head = spec["headGroupSpec"].required();
  head.note_unknown_keys(
      "template rayStartParams serviceType headService enableIngress ingressOptions resources labels "
      "replicas");
  Field pod = head["template"].required();
  if (const Field flag = spec["enableInTreeAutoscaling"]; flag.boolean()) {
    const Field own = spec["autoscalerOptions"]["resources"];
    pod = with_container(pod, "autoscaler", "resources",
                         own ? own.node() : built_in(autoscaler_resources, flag));
  }
  return {"head", pod, head, 1, ray_labels(object, "head", "headgroup"), 1};
}

void add_workers(const Object& object, const Field& group, bool autoscaled, RayCluster& cluster) {
  group.note_unknown_keys(
      "groupName replicas minReplicas maxReplicas numOfHosts suspend template rayStartParams scaleStrategy "
      "idleTimeoutSeconds resources labels priority");
  const std::int64_t least = read_count(group["minReplicas"], 0);
  const std::int64_t most = group["maxReplicas"].integer(INT32_MAX);
  if (least > most) {
    group["minReplicas"].fail("bad-value", cat(least, " is above maxReplicas, ", most),
                              "lower it, or raise that");
  }
  const std::int64_t hosts = read_count(group["numOfHosts"]);
  const std::int64_t replicas =
      group["suspend"].boolean() ? 0 : std::clamp(read_count(group["replicas"], least), least, most);
  const std::string name = group["groupName"].required().text();
  cluster.roles.push_back(
      {name, group["template"].required(), group, replicas * hosts, ray_labels(object, "worker", name)});
  if (!autoscaled || group["suspend"].boolean()) return;
  cluster.roles.back().least = least * hosts;
  cluster.spare_pods += (replicas - least) * hosts;
  if (most > replicas) {
    group["maxReplicas"].not_modelled(cat("Ray's autoscaler is not modelled: the group is planned with ",
                                          counted(replicas * hosts, "pod"), ", and may grow"));
  }
}

RayCluster read_cluster(const Object& object, const Field& spec) {
  spec.required().note_unknown_keys(
      "headGroupSpec workerGroupSpecs rayVersion enableInTreeAutoscaling autoscalerOptions suspend managedBy "
      "headServiceAnnotations gcsFaultToleranceOptions authOptions upgradeStrategy historyServerOptions "
      "networkPolicy tlsOptions");
  RayCluster cluster{{read_head(object, spec)}};
  for (const Field& group : spec["workerGroupSpecs"].items()) {
    add_workers(object, group, spec["enableInTreeAutoscaling"].boolean(), cluster);
  }
  return cluster;
}

void add_cluster(const Object& object, RayCluster cluster, JobRules rules, Objects& into) {
  const Field labels = object.root["metadata"]["labels"];
  const Field enabled = labels["ray.io/gang-scheduling-enabled"];
  const bool gang = (enabled && lowercase(enabled.text()) != "false") ||
                    labels["ray.io/scheduler-name"].text() == "volcano";
  rules.bond = gang ? Bond::declared : Bond::when_queued;
  if (cluster.spare_pods > 0) {
    rules.min_pods = -cluster.spare_pods;
    for (const Role& role : cluster.roles) *rules.min_pods += role.replicas;
    rules.min_pods = std::max<std::int64_t>(*rules.min_pods, 1);
  }
  add_roles(object, std::move(cluster.roles), rules, into);
}

void read_ray_cluster(const Object& object, Objects& into) {
  if (ancestry_of(object, into.index).present != nullptr) return;
  const Field spec = object.root["spec"];
  add_cluster(object, read_cluster(object, spec), {.suspend = spec["suspend"]}, into);
}

void read_ray_service(const Object& object, Objects& into) {
  const Field spec = object.root["spec"].required();
  spec.note_unknown_keys(
      "rayClusterConfig serveConfigV2 serveConfig serveService serviceUnhealthySecondThreshold "
      "deploymentUnhealthySecondThreshold upgradeStrategy excludeHeadPodFromServeSvc "
      "rayClusterDeletionDelaySeconds managedBy suspend");
  add_cluster(object, read_cluster(object, spec["rayClusterConfig"]), {.suspend = spec["suspend"]}, into);
}

void read_ray_job(const Object& object, Objects& into) {
  const Field spec = object.root["spec"].required();
  spec.note_unknown_keys(
      "rayClusterSpec clusterSelector submissionMode submitterPodTemplate submitterConfig suspend entrypoint "
      "entrypointNumCpus entrypointNumGpus entrypointResources runtimeEnv runtimeEnvYAML jobId metadata "
      "shutdownAfterJobFinishes ttlSecondsAfterFinished activeDeadlineSeconds preRunningDeadlineSeconds "
      "backoffLimit deletionPolicy deletionStrategy managedBy");
  enum class Submitter { pod, sidecar, none };
  constexpr std::array<std::pair<std::string_view, Submitter>, 4> modes = {
      {{"K8sJobMode", Submitter::pod},
       {"SidecarMode", Submitter::sidecar},
       {"HTTPMode", Submitter::none},
       {"InteractiveMode", Submitter::none}}};
  const Submitter mode =
      spec["submissionMode"].has_content() ? spec["submissionMode"].choice(modes) : Submitter::pod;
  const std::string state = object.root["status"]["jobDeploymentStatus"].text();
  const bool ended = state == "Complete" || state == "Failed";

  RayCluster cluster;
  if (!spec["clusterSelector"].has_content()) cluster = read_cluster(object, spec["rayClusterSpec"]);
  const NodePtr resources = built_in(submitter_resources, spec);
  if (mode == Submitter::sidecar && !cluster.roles.empty()) {
    Field& head = cluster.roles.front().pod;
    head = with_container(head, "ray-job-submitter", "resources", resources);
  } else if (mode == Submitter::pod) {
    const Field own = spec["submitterPodTemplate"];
    const Field pod = own.has_content() ? own
                                        : with_container(own.holding(built_in("{}", spec)),
                                                         "ray-job-submitter", "resources", resources);
    const std::int64_t pods = ended ? 0 : 1;
    cluster.roles.push_back({"submitter", pod, own, pods, job_labels(short_name_in(object.name)), pods});
  }
  // Unless it is shut down, the cluster outlives the job.
  add_cluster(object, std::move(cluster),
              {.suspend = spec["suspend"], .finished = ended && spec["shutdownAfterJobFinishes"].boolean()},
              into);
}

}  // namespace

std::span<const KindReader> ray_kinds() {
  static constexpr auto kinds = std::to_array<KindReader>({
      {"ray.io/v1", "RayCluster", true, read_ray_cluster},
      {"ray.io/v1", "RayJob", true, read_ray_job},
      {"ray.io/v1", "RayService", true, read_ray_service},
      {"ray.io/v1alpha1", "RayCluster", true, read_ray_cluster},
      {"ray.io/v1alpha1", "RayJob", true, read_ray_job},
      {"ray.io/v1alpha1", "RayService", true, read_ray_service},
  });
  return kinds;
}

}  // namespace poolwright
