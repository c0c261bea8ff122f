#include "support/manifests.hpp"

namespace poolwright::test::objects {
namespace {

constexpr const char* queued = "name: x, labels: {kueue.x-k8s.io/queue-name: q}";

std::string job(int pods, std::string_view metadata = "name: x", std::string_view pod_metadata = "",
                std::string_view more = "") {
  return object("batch/v1", "Job", metadata,
                cat("spec: {parallelism: ", pods, ", ", pod_template("cpu: 1", pod_metadata, more), '}'));
}
std::string pytorch(std::string_view more = "", std::string_view metadata = "name: x",
                    std::string_view status = "") {
  return object("kubeflow.org/v1", "PyTorchJob", metadata,
                cat("spec: {pytorchReplicaSpecs: {Master: {", pod_template(), "},\n Worker: {replicas: 4, ",
                    pod_template(), "}}, ", more, "}, status: {", status, '}'));
}
std::string replicated(std::string_view name, int pods, std::string_view limits, std::string_view more = "") {
  return cat("{name: ", name, ", template: {spec: {parallelism: ", pods, ", ", pod_template(limits), "}}, ",
             more, "}, ");
}
std::string job_set(std::string_view jobs, std::string_view status = "") {
  return object("jobset.x-k8s.io/v1alpha2", "JobSet", "name: x",
                cat("spec: {replicatedJobs: [", jobs, "]}, status: {", status, '}'));
}
std::string runtime(std::string_view jobs, std::string_view more = "") {
  return object("trainer.kubeflow.org/v1alpha1", "ClusterTrainingRuntime", "name: r",
                cat("spec: {template: {spec: {replicatedJobs: [", jobs, "]}}, ", more, '}'));
}
std::string train_job(std::string_view fields, std::string_view name = "r") {
  return object("trainer.kubeflow.org/v1alpha1", "TrainJob", "name: x",
                cat("spec: {runtimeRef: {name: ", name, "}, ", fields, '}'));
}
std::string ray_cluster(std::string_view group, std::string_view more = "") {
  return cat("{headGroupSpec: {", pod_template(), "}, workerGroupSpecs: [{groupName: GPU, ", pod_template(),
             ", ", group, "}], ", more, '}');
}
std::string ray(std::string_view group, std::string_view more = "", std::string_view metadata = "name: x") {
  return object("ray.io/v1", "RayCluster", metadata, cat("spec: ", ray_cluster(group, more)));
}

/// Such as `3: x/master 1, x/worker 2`.
std::string minimum(const std::string& text) {
  const Gang gang = read_text(text).gangs.at(0);
  std::vector<std::string> parts;
  parts.reserve(gang.min_pods_by_workload.size());
  for (const auto& [name, least] : gang.min_pods_by_workload)
    parts.push_back(cat(name.substr(8), ' ', least));
  return cat(gang.min_pods ? cat(*gang.min_pods) : "all", ": ", join(parts));
}

TEST_CASE("an elastic job's minimum includes the pods that it cannot run without") {
  CHECK(minimum(pytorch()) == "all: ");
  CHECK(minimum(pytorch("elasticPolicy: {minReplicas: 2}")) == "3: x/master 1, x/worker 2");
  CHECK(minimum(pytorch("elasticPolicy: {minReplicas: 2}", queued)) == "all: ");
  CHECK(minimum(pytorch("runPolicy: {schedulingPolicy: {minAvailable: 4}}")) == "4: x/master 1");
  CHECK(
      minimum(pytorch("elasticPolicy: {minReplicas: 3}, runPolicy: {schedulingPolicy: {minAvailable: 2}}")) ==
      "2: x/master 1, x/worker 1");
  const char* const gang = "name: x, labels: {ray.io/gang-scheduling-enabled: true}";
  const char* const group = "replicas: 3, minReplicas: 1, numOfHosts: 2";
  CHECK(minimum(ray(group, "enableInTreeAutoscaling: true", gang)) == "3: x/gpu 2, x/head 1");
  CHECK(minimum(object("ray.io/v1", "RayJob", gang,
                       cat("spec: {rayClusterSpec: ", ray_cluster(group, "enableInTreeAutoscaling: true"),
                           '}'))) == "4: x/gpu 2, x/head 1, x/submitter 1");
}

TEST_CASE("a role's minimum is shared among its workloads, running pods first") {
  const std::string live =
      object("v1", "Node", "name: n1", "status: {allocatable: {cpu: 4, pods: 9}}") +
      object("v1", "Pod",
             "name: w, labels: {training.kubeflow.org/replica-type: worker}, "
             "ownerReferences: [{apiVersion: kubeflow.org/v1, kind: PyTorchJob, name: x}]",
             spec("cpu: 2", "nodeName: n1"));
  CHECK(minimum(pytorch("elasticPolicy: {minReplicas: 3}") + live) ==
        "4: x/master 1, x/worker 2, x/worker/live 1");
  CHECK(minimum(pytorch("elasticPolicy: {minReplicas: 1}") + live) == "2: x/master 1, x/worker/live 1");
}

TEST_CASE("Volcano's minimums for tasks count unless they add up to more than the gang's") {
  const auto volcano = [](const char* more) {
    return object("batch.volcano.sh/v1alpha1", "Job", "name: x",
                  cat("spec: {tasks: [{name: ps, ", pod_template(),
                      "}, {name: w, replicas: 4, minAvailable: 2, ", pod_template(), "}], ", more, '}'));
  };
  CHECK(minimum(volcano("")) == "3: x/ps 1, x/w 2");
  CHECK(notes(volcano("")) == "none");
  CHECK(minimum(volcano("minAvailable: 4")) == "4: x/ps 1, x/w 2");
  CHECK(minimum(volcano("minAvailable: 2")) == "2: ");

  const auto group = [](int least) {
    const char* const task = "annotations: {scheduling.k8s.io/group-name: g, volcano.sh/task-spec: w}";
    return job(2, "name: a", task) + job(2, "name: b", task) +
           job(2, "name: c", "annotations: {scheduling.k8s.io/group-name: g}") +
           object("scheduling.volcano.sh/v1beta1", "PodGroup", "name: g",
                  cat("spec: {minMember: ", least, ", minTaskMember: {w: 3}}"));
  };
  CHECK(minimum(group(4)) == "4: a 2, b 1");
  CHECK(minimum(group(2)) == "2: ");
}

TEST_CASE("a Kubeflow job has a workload for each role, at its own line and with its controller's labels") {
  const Scenario scenario = read_text(pytorch());
  CHECK(counts(scenario) == "x/master 1, x/worker 4");
  const Workload& worker = scenario.workloads.at(1);
  CHECK(worker.origin.place.line == 2);
  CHECK(worker.origin.document == scenario.workloads.at(0).origin.document);
  CHECK(worker.pod.labels.at("training.kubeflow.org/job-name") == "x");
  CHECK(worker.pod.labels.at("training.kubeflow.org/replica-type") == "worker");
  CHECK(counts(pytorch("runPolicy: {suspend: true}")) == "x/master 0, x/worker 0");
  CHECK(counts(pytorch("", "name: x", "conditions: [{type: Succeeded, status: 'True'}]")) ==
        "x/master 0, x/worker 0");
  CHECK(counts(object("kubeflow.org/v2beta1", "MPIJob", "name: x",
                      cat("spec: {mpiReplicaSpecs: {Launcher: {", pod_template(), "}, Worker: {",
                          pod_template(), "}}}"))) == "x/launcher 1, x/worker 0");
}

TEST_CASE("a distributed job is a gang, which is declared only if something enforces it") {
  CHECK(gangs(pytorch()) == "default/x: 2 workloads, implied");
  CHECK(gangs(pytorch("elasticPolicy: {minReplicas: 2}")) == "default/x: 2 workloads, implied, least 3");
  CHECK(gangs(pytorch("elasticPolicy: {minReplicas: 2}", queued)) == "default/x: 2 workloads");
  CHECK(gangs(pytorch("runPolicy: {schedulingPolicy: {minAvailable: 4}}")) ==
        "default/x: 2 workloads, least 4");
  CHECK(gangs(job(4)) == "none");
  CHECK(gangs(ray("replicas: 2")) == "none");
  CHECK(gangs(ray("replicas: 2", "", "name: x, labels: {ray.io/gang-scheduling-enabled: true}")) ==
        "default/x: 2 workloads");
}

TEST_CASE("Kueue admits a job whole, and a Deployment pod by pod") {
  CHECK(gangs(job(4, queued)) == "default/x: 1 workload");
  CHECK(gangs(job(1, queued)) == "none");
  CHECK(gangs(job(4, cat(queued, ", annotations: {kueue.x-k8s.io/job-min-parallelism: '2'}"))) ==
        "default/x: 1 workload, least 2");
  const std::string deployment =
      object("apps/v1", "Deployment",
             "name: x, labels: {kueue.x-k8s.io/queue-name: q, kueue.x-k8s.io/priority-class: p}",
             cat("spec: {replicas: 3, ", pod_template(), '}'));
  CHECK(gangs(deployment) == "none");
  const Workload workload = read_text(deployment).workloads.at(0);
  CHECK(cat(workload.queue, workload.queue_priority_class) == "qp");
}

TEST_CASE("a pod group joins the workloads that name it") {
  const char* const label = "labels: {scheduling.x-k8s.io/pod-group: g}";
  const std::string members =
      job(2, "name: a", label) + job(3, "name: b", label, "schedulerName: coscheduling");
  const auto group = [](int least) {
    return object("scheduling.x-k8s.io/v1alpha1", "PodGroup", "name: g",
                  cat("spec: {minMember: ", least, '}'));
  };
  CHECK(gangs(members) == "default/g: 2 workloads");
  CHECK(notes(members) == "none");
  CHECK(gangs(members + group(4)) == "default/g: 2 workloads, least 4");
  CHECK(gangs(members + group(1)) == "none");
  CHECK(notes(members + group(6)) == "spec.minMember");
  CHECK(refusal(members + group(-1)) == "bad-value 3 spec.minMember");
  CHECK(gangs(job(4, "name: x", "annotations: {scheduling.k8s.io/group-name: g}") + group(2) +
              object("scheduling.volcano.sh/v1beta1", "PodGroup", "name: g", "spec: {minMember: 3}")) ==
        "default/g: 1 workload, least 3");
  CHECK(gangs(job(2, cat("name: x, ", label))) == "default/g: 1 workload, implied");
  CHECK(notes(job(2, cat("name: x, ", label))) == "metadata.labels.scheduling.x-k8s.io/pod-group");
}

TEST_CASE("a Volcano Job is a gang of minAvailable pods, and no namesake of a batch Job") {
  const auto volcano = [](const char* more) {
    return object("batch.volcano.sh/v1alpha1", "Job", "name: x",
                  cat("spec: {schedulerName: volcano, tasks: [{name: w, replicas: 4, ", pod_template(),
                      "}], ", more, '}'));
  };
  CHECK(gangs(volcano("")) == "default/x: 1 workload");
  CHECK(gangs(volcano("minAvailable: 3")) == "default/x: 1 workload, least 3");
  CHECK(gangs(volcano("minAvailable: 1")) == "none");
  CHECK(read_text(volcano("priorityClassName: p")).workloads.at(0).pod.priority_class == "p");
  CHECK(counts(volcano("") + job(2)) == "x/job 4, x/job-2 2");
}

TEST_CASE("a JobSet runs its Jobs side by side, but for stages that wait for each other") {
  CHECK(counts(job_set(replicated("a", 3, "cpu: 1", "replicas: 2"))) == "x 6");
  const auto stages = [](const char* status, const char* last_limits) {
    return replicated("a", 1, "nvidia.com/gpu: 4") + replicated("b", 1, "nvidia.com/gpu: 4") +
           replicated("c", 1, last_limits,
                      cat("dependsOn: [{name: a, status: ", status, "}, {name: b, status: ", status, "}]"));
  };
  CHECK(counts(job_set(stages("Ready", "nvidia.com/gpu: 6"))) == "x/a 1, x/b 1, x/c 1");
  CHECK(counts(job_set(stages("Complete", "nvidia.com/gpu: 6"))) == "x/a 1, x/b 1, x/c 0");
  CHECK(counts(job_set(stages("Complete", "nvidia.com/gpu: 9"))) == "x/a 0, x/b 0, x/c 1");
  CHECK(notes(job_set(stages("Complete", "cpu: 64"))) == "spec.replicatedJobs[2]");
  CHECK(counts(job_set(stages("Complete", "cpu: 1"),
                       "replicatedJobsStatus: [{name: a, succeeded: 1}, {name: b, succeeded: 1}]")) ==
        "x/a 0, x/b 0, x/c 1");
  CHECK(refusal(job_set(replicated("a", 1, "cpu: 1", "dependsOn: [{name: z, status: Ready}]"))) ==
        "bad-value 1 spec.replicatedJobs[0].dependsOn[0].name");
}

TEST_CASE("a TrainJob sizes its runtime's JobSet, whichever comes first") {
  const std::string stock =
      runtime(replicated("fetch", 1, "cpu: 2") + replicated("node", 1, "cpu: 4, memory: 1Gi",
                                                            "dependsOn: [{name: fetch, status: Complete}]"),
              "mlPolicy: {numNodes: 2}, podGroupPolicy: {coscheduling: {}}");
  const std::string sized =
      train_job("trainer: {numNodes: 3, resourcesPerNode: {limits: {cpu: 8, nvidia.com/gpu: 1}}}");
  for (const std::string& text : {stock + sized, sized + stock}) {
    CHECK(counts(text) == "x/fetch 0, x/node 3");
    CHECK(read_text(text).workloads.at(1).pod.requests ==
          Resources{{"cpu", 8000}, {"memory", gib}, {gpu, 1}});
    CHECK(gangs(text) == "default/x: 1 workload");
  }
  CHECK(counts(stock + train_job("")) == "x/fetch 0, x/node 2");
  CHECK(counts(runtime(replicated("launcher", 1, "cpu: 1") + replicated("node", 1, "cpu: 1"),
                       "mlPolicy: {mpi: {runLauncherAsNode: true}}") +
               train_job("trainer: {numNodes: 4}")) == "x/launcher 1, x/node 3");
  CHECK(refusal(train_job("trainer: {resourcesPerNode: {limits: {memory: 1GB}}}")) ==
        "bad-quantity 1 spec.trainer.resourcesPerNode.limits.memory");
}

TEST_CASE("a TrainJob's patches reach its pods, and only the stock runtime may be absent without a note") {
  for (const char* patch :
       {"podTemplateOverrides: [{targetJobs: [{name: node}], spec: {nodeSelector: {a: b}}}]",
        "podSpecOverrides: [{targetJobs: [{name: node}], nodeSelector: {a: b}}]",
        "runtimePatches: [{manager: m, trainingRuntimeSpec: {template: {spec: {replicatedJobs: [{name: node, "
        "template: {spec: {template: {spec: {nodeSelector: {a: b}}}}}}]}}}}]"}) {
    CHECK(read_text(train_job(patch, "torch-distributed")).workloads.at(0).pod.node_selector ==
          Labels{{"a", "b"}});
    CHECK(notes(train_job(patch, "torch-distributed")) == "none");
  }
  CHECK(notes(train_job("")) == "spec.runtimeRef");
  CHECK(notes(train_job("") + runtime(replicated("node", 1, "cpu: 1", "replica: 1"))) ==
        "spec.template.spec.replicatedJobs[0].replica");
}

TEST_CASE("a Ray worker group is held to its bounds, and multiplied by its hosts") {
  CHECK(counts(ray("replicas: 9, maxReplicas: 3, numOfHosts: 2")) == "x/head 1, x/gpu 6");
  CHECK(counts(ray("minReplicas: 2")) == "x/head 1, x/gpu 2");
  CHECK(counts(ray("replicas: 2, suspend: true")) == "x/head 1, x/gpu 0");
  CHECK(refusal(ray("minReplicas: 2, maxReplicas: 1")) == "bad-value 1 spec.workerGroupSpecs[0].minReplicas");
  const std::string scaling = ray("maxReplicas: 5", "enableInTreeAutoscaling: true");
  CHECK(read_text(scaling).workloads.at(0).pod.requests == Resources{{"cpu", 1500}, {"memory", 512 * mib}});
  CHECK(notes(scaling) == "spec.workerGroupSpecs[0].maxReplicas");
}

TEST_CASE("a RayJob adds a submitter, and its cluster outlives it") {
  const auto ray_job = [](const char* more, const char* state = "Running") {
    return object("ray.io/v1", "RayJob", "name: x",
                  cat("spec: {rayClusterSpec: ", ray_cluster("replicas: 2"), ", ", more,
                      "}, status: {jobDeploymentStatus: ", state, '}'));
  };
  CHECK(counts(ray_job("")) == "x/head 1, x/gpu 2, x/submitter 1");
  CHECK(read_text(ray_job("")).workloads.at(2).pod.requests ==
        Resources{{"cpu", 500}, {"memory", 200 * mib}});
  CHECK(counts(ray_job("submissionMode: SidecarMode")) == "x/head 1, x/gpu 2");
  CHECK(read_text(ray_job("submissionMode: SidecarMode")).workloads.at(0).pod.requests.at("cpu") == 1500);
  CHECK(counts(ray_job("clusterSelector: {a: b}")) == "x 1");
  CHECK(counts(ray_job("", "Complete")) == "x/head 1, x/gpu 2, x/submitter 0");
  CHECK(counts(ray_job("shutdownAfterJobFinishes: true", "Complete")) == "x/head 0, x/gpu 0, x/submitter 0");
}

TEST_CASE("a LeaderWorkerSet's size includes its leader, and one group is enough") {
  const auto set = [](const std::string& group, const char* metadata = "name: x") {
    return object(
        "leaderworkerset.x-k8s.io/v1", "LeaderWorkerSet", metadata,
        cat("spec: {replicas: 2, leaderWorkerTemplate: {workerTemplate: {", spec(), "}, ", group, "}}"));
  };
  CHECK(counts(set("size: 3")) == "x 6");
  CHECK(counts(set(cat("size: 3, leaderTemplate: {", spec(), '}'))) == "x/leader 2, x/worker 4");
  CHECK(gangs(set("size: 3")) == "default/x: 1 workload, implied, least 3");
  CHECK(minimum(set("size: 3", queued)) == "3: x 3");
  CHECK(minimum(set(cat("size: 3, leaderTemplate: {", spec(), '}'))) == "3: x/leader 1, x/worker 2");
  CHECK(notes(set("size: 3")) == "spec.replicas");
  CHECK(gangs(set("")) == "none");
}

TEST_CASE("a custom resource whose GPU has no limit is read, and told that its pods will be refused") {
  const std::string text = object("kubeflow.org/v1", "TFJob", "name: x",
                                  "spec: {tfReplicaSpecs: {Worker: {template: {spec: {containers: "
                                  "[{resources: {requests: {nvidia.com/gpu: 2}}}]}}}}}");
  CHECK(read_text(text).workloads.at(0).pod.requests == Resources{{gpu, 2}});
  CHECK(notes(text).ends_with("requests.nvidia.com/gpu"));
}

TEST_CASE("a removed API version is recorded, and its workload still read") {
  const Scenario scenario = read_text(
      object("batch/v1beta1", "CronJob", "name: x",
             cat("spec: {schedule: '@daily', jobTemplate: {spec: {parallelism: 2, ", pod_template(), "}}}")) +
      object("extensions/v1beta1", "Ingress", "name: i") +
      object("networking.k8s.io/v1", "Ingress", "name: j"));
  CHECK(counts(scenario) == "x 2");
  REQUIRE(scenario.removed_apis.size() == 2);
  const detail::RemovedApi& removed = scenario.removed_apis[0];
  CHECK(cat(removed.object, ", ", removed.removed_in, ", ", removed.replacement) ==
        R"(CronJob "x", Kubernetes 1.25, batch/v1)");
  CHECK(scenario.removed_apis[1].origin.place.line == 2);
}

TEST_CASE("a disruption budget is a count or a percentage") {
  const auto budget = [](const char* amount) {
    return object("policy/v1", "PodDisruptionBudget", "name: x",
                  cat("spec: {selector: {matchLabels: {a: b}}, ", amount, '}'));
  };
  const PodDisruptionBudget share = read_text(budget("maxUnavailable: 25%")).disruption_budgets.at(0);
  CHECK(written(share.selector) == "a In [b]");
  CHECK((share.max_unavailable.value().percent && share.max_unavailable.value().value == 25));
  CHECK(read_text(budget("minAvailable: 2")).disruption_budgets.at(0).min_available.value().value == 2);
  CHECK(refusal(budget("minAvailable: 120%")) == "bad-value 1 spec.minAvailable");
  CHECK(refusal(budget("minAvailable: 1, maxUnavailable: 1")) == "bad-value 1 spec.maxUnavailable");
}

}  // namespace
}  // namespace poolwright::test::objects
