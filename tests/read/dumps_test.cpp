#include "support/manifests.hpp"

namespace poolwright::test::objects {
namespace {

std::string node(std::string_view name, std::string_view fields = "", std::string_view ready = "True") {
  return object("v1", "Node", cat("name: ", name, ", labels: {beta.kubernetes.io/arch: arm64}"),
                cat("spec: {", fields,
                    "}, status: {capacity: {cpu: 4, pods: 9}, allocatable: {cpu: 3900m, pods: 9, "
                    "hugepages-2Mi: 0}, conditions: [{type: Ready, status: '",
                    ready, "'}]}"));
}
std::string owned_by(std::string_view version, std::string_view kind, std::string_view name) {
  return cat("ownerReferences: [{apiVersion: ", version, ", kind: ", kind, ", name: ", name,
             ", controller: true}]");
}

struct Pod {
  std::string name;
  std::string owner{};
  std::string labels{};
  std::string node = "n1";
  std::string limits = "cpu: 1";
  std::string phase = "Running";
  std::string more{};
};
std::string live_pod(const Pod& one) {
  return object("v1", "Pod", cat("name: ", one.name, ", labels: {", one.labels, "}, ", one.owner),
                cat(spec(one.limits, cat("nodeName: '", one.node, "', ", one.more)),
                    ", status: {phase: ", one.phase, '}'));
}
std::string web_pod(Pod one) {
  one.owner = owned_by("apps/v1", "ReplicaSet", "web-5f");
  one.labels = "pod-template-hash: 5f";
  return live_pod(one);
}
std::string live_deployment(int replicas) {
  return object("apps/v1", "Deployment", "name: web",
                cat("spec: {replicas: ", replicas, ", ", pod_template(), '}'));
}

/// `name replicas`, then `node:pods`, `waiting:pods` and `finished:pods`.
std::string state(const std::string& text) {
  std::vector<std::string> found;
  for (const Workload& workload : read_text(text).workloads) {
    std::string line = cat(workload.name.substr(8), ' ', workload.replicas);
    for (const auto& [name, pods] : workload.running) line += cat(' ', name, ':', pods);
    if (workload.waiting > 0) line += cat(" waiting:", workload.waiting);
    if (workload.finished > 0) line += cat(" finished:", workload.finished);
    found.push_back(line);
  }
  return join(found);
}

TEST_CASE("a node has its size and current labels, and a taint if it is cordoned or not ready") {
  const ClusterNode read = read_text(node("n1")).nodes.at(0);
  CHECK(read.allocatable == Resources{{"cpu", 3900}, {"pods", 9}});
  CHECK(read.capacity.at("cpu") == 4000);
  CHECK(read.labels.at("kubernetes.io/arch") == "arm64");
  CHECK(read.taints.empty());
  const auto taint = [](const std::string& text) {
    const std::vector<Taint> taints = read_text(text).nodes.at(0).taints;
    return taints.size() == 1 ? taints[0].key : "not one";
  };
  CHECK(taint(node(
            "n1",
            "unschedulable: true, taints: [{key: node.kubernetes.io/unschedulable, effect: NoSchedule}]")) ==
        "node.kubernetes.io/unschedulable");
  CHECK(taint(node("n1", "", "False")) == "node.kubernetes.io/not-ready");
  CHECK(taint(node("n1", "", "Unknown")) == "node.kubernetes.io/unreachable");
  CHECK(notes(object("v1", "Node", "name: n1")) == "status.allocatable");
}

TEST_CASE("a pod and its owners count once, with or without the ReplicaSet between") {
  const std::string pods = node("n1") + web_pod({"a"}) + web_pod({"b"}) +
                           web_pod({.name = "c", .node = "", .phase = "Pending"}) +
                           web_pod({.name = "d", .phase = "Failed"});
  const std::string set =
      object("apps/v1", "ReplicaSet", cat("name: web-5f, ", owned_by("apps/v1", "Deployment", "web")),
             cat("spec: {replicas: 5, ", pod_template(), '}'));
  CHECK(state(pods + set + live_deployment(5)) == "web 5 n1:2 waiting:1 finished:1");
  CHECK(state(pods + live_deployment(5)) == "web 5 n1:2 waiting:1 finished:1");
  CHECK(state(pods + set) == "web-5f 5 n1:2 waiting:1 finished:1");
  CHECK(state(pods + live_deployment(1)) == "web 3 n1:2 waiting:1 finished:1");
  CHECK(state(pods) == "web 3 n1:2 waiting:1 finished:1");
  CHECK(notes(pods + set + live_deployment(5)) == "none");
}

TEST_CASE("a pod in a manifest is yet to be created, and one in a dump is not") {
  CHECK(state(object("v1", "Pod", "name: a, creationTimestamp: null", spec() + ", status: {}")) == "a 1");
  CHECK(state(live_pod({.name = "a", .node = "", .phase = "Pending"})) == "a 1 waiting:1");
}

TEST_CASE("pods whose requests differ from their template's keep their own") {
  const std::string larger =
      node("n1") + web_pod({.name = "a", .limits = "cpu: 2"}) + web_pod({.name = "b", .limits = "cpu: 2"});
  CHECK(state(larger + web_pod({"c"}) + live_deployment(4)) == "web 2 n1:1, web/live 2 n1:2");
  CHECK(state(larger + live_deployment(2)) == "web 2 n1:2");
  CHECK(read_text(larger + live_deployment(2)).workloads.at(0).pod.requests.at("cpu") == 2000);
  CHECK(state(larger + web_pod({"c"})) == "web 2 n1:2, web/live-2 1 n1:1");
}

std::string defined(std::string_view metadata, std::string_view limits, std::string_view more = "") {
  return object("apps/v1", "Deployment", metadata,
                cat("spec: {replicas: 2, ", pod_template(limits, "", more), '}'));
}

TEST_CASE("a manifest that edits a dumped object is planned in full, beside the old pods") {
  const std::string dumped = defined("name: web, uid: u", "cpu: 1");
  const std::string dump = node("n1") + dumped + web_pod({"a"}) + web_pod({"b"});
  const std::string edit = defined("name: web", "cpu: 3");
  CHECK(state(dump + edit) == "web 2, web/live 2 n1:2");
  CHECK(read_text(dump + edit).workloads.at(0).pod.requests.at("cpu") == 3000);
  CHECK(read_text(dump + edit).not_modelled.back().message.ends_with("room is also kept for 2 old pods"));
  CHECK(state(dump + defined("name: web", "cpu: 1", "nodeSelector: {a: b}")) == "web 2, web/live 2 n1:2");
  CHECK(state(dump + defined("name: web", "cpu: 1")) == "web 2 n1:2");
  CHECK(state(edit + dump) == "web 2 n1:2");

  // These pods were given more than their template asks for, and the manifest changes nothing.
  CHECK(state(node("n1") + dumped + web_pod({.name = "a", .limits = "cpu: 2"}) +
              web_pod({.name = "b", .limits = "cpu: 2"}) + defined("name: web", "cpu: 1")) == "web 2 n1:2");
  // The edit is what frees this pod.
  CHECK(state(defined("name: web, uid: u", "cpu: 1", "nodeSelector: {a: b}") +
              web_pod({.name = "a", .node = "", .phase = "Pending", .more = "nodeSelector: {a: b}"}) +
              defined("name: web", "cpu: 1")) == "web 2");
}

TEST_CASE("an edited job's old pods are no part of its gang") {
  const auto job = [](const char* metadata, const char* limits) {
    return object("kubeflow.org/v1", "PyTorchJob", metadata,
                  cat("spec: {pytorchReplicaSpecs: {Worker: {replicas: 2, ", pod_template(limits), "}}}"));
  };
  const std::string text = node("n1") + job("name: x, uid: u", "cpu: 1") +
                           live_pod({"w", owned_by("kubeflow.org/v1", "PyTorchJob", "x")}) +
                           job("name: x", "cpu: 2");
  CHECK(state(text) == "x 2, x/live 1 n1:1");
  CHECK(gangs(text) == "default/x: 1 workload, implied");
}

TEST_CASE("an edited TrainJob is not read from the JobSet that it made before") {
  const auto job = [](const char* metadata, int nodes) {
    return object("trainer.kubeflow.org/v1alpha1", "TrainJob", metadata,
                  cat("spec: {runtimeRef: {name: torch-distributed}, trainer: {numNodes: ", nodes, "}}"));
  };
  const std::string made =
      object("jobset.x-k8s.io/v1alpha2", "JobSet",
             cat("name: t, ", owned_by("trainer.kubeflow.org/v1alpha1", "TrainJob", "t")),
             cat("spec: {replicatedJobs: [{name: node, template: {spec: {parallelism: 2, ", pod_template(),
                 "}}}]}"));
  CHECK(state(job("name: t, uid: u", 2) + made + job("name: t", 5)) == "t 5");
}

TEST_CASE("a pod with no node keeps its own rules, if they are narrower than its template's") {
  const auto waiting = [](const char* more) {
    return web_pod({.name = "a", .node = "", .phase = "Pending", .more = more});
  };
  const std::string selecting = waiting("nodeSelector: {a: b}") + live_deployment(2);
  CHECK(state(selecting) == "web 1, web/live 1 waiting:1");
  CHECK(read_text(selecting).workloads.at(1).pod.node_selector == Labels{{"a", "b"}});
  const char* const affinity =
      "affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: "
      "[{matchExpressions: [{key: a, operator: Exists}]}]}}}";
  CHECK(state(waiting(affinity) + live_deployment(2)) == "web 1, web/live 1 waiting:1");
  CHECK(state(waiting(affinity) + defined("name: web", "cpu: 1", affinity)) == "web 2 waiting:1");
  const char* const toleration = "tolerations: [{key: k, operator: Exists}]";
  CHECK(state(waiting("") + defined("name: web", "cpu: 1", toleration)) == "web 1, web/live 1 waiting:1");
  CHECK(state(waiting(toleration) + live_deployment(2)) == "web 2 waiting:1");
  CHECK(state(node("n1") + web_pod({.name = "a", .more = "nodeSelector: {a: b}"}) + live_deployment(2)) ==
        "web 2 n1:1");
}

TEST_CASE("a template gains the priority and device tolerations that admission gave its pods") {
  const std::string text =
      node("n1") +
      object("apps/v1", "Deployment", "name: web", cat("spec: {", pod_template("a.io/b: 1"), '}')) +
      web_pod(
          {.name = "a",
           .limits = "a.io/b: 1",
           .more =
               "priority: 7, tolerations: [{key: old, operator: Exists}, {key: a.io/b, operator: Exists}]"});
  const PodSpec read = read_text(text).workloads.at(0).pod;
  CHECK(read.priority == 7);
  REQUIRE(read.tolerations.size() == 1);
  CHECK(read.tolerations[0].key == "a.io/b");
}

TEST_CASE("pods find their role by label, and stay in its gang") {
  const std::string job = object("kubeflow.org/v1", "PyTorchJob", "name: x",
                                 cat("spec: {pytorchReplicaSpecs: {Master: {", pod_template(),
                                     "}, Worker: {replicas: 3, ", pod_template(), "}}}"));
  const std::string owner = owned_by("kubeflow.org/v1", "PyTorchJob", "x");
  const std::string pods =
      node("n1") + live_pod({"m", owner, "training.kubeflow.org/replica-type: master"}) +
      live_pod({"w", owner, "training.kubeflow.org/replica-type: worker", "n1", "cpu: 2"});
  CHECK(state(job + pods) == "x/master 1 n1:1, x/worker 2, x/worker/live 1 n1:1");
  CHECK(gangs(job + pods) == "default/x: 3 workloads, implied");
  CHECK(state(pods) == "x/master 1 n1:1, x/worker 1 n1:1");
  CHECK(gangs(pods) == "default/x: 2 workloads, implied");
}

TEST_CASE("owners are followed through Jobs, JobSets, Ray clusters and StatefulSets") {
  const std::string jobs =
      cat("spec: {replicatedJobs: [{name: node, template: {spec: {parallelism: 2, ", pod_template(), "}}}]}");
  const std::string trained =
      node("n1") +
      object("trainer.kubeflow.org/v1alpha1", "TrainJob", "name: t", "spec: {runtimeRef: {name: absent}}") +
      object("jobset.x-k8s.io/v1alpha2", "JobSet",
             cat("name: t, ", owned_by("trainer.kubeflow.org/v1alpha1", "TrainJob", "t")), jobs) +
      live_pod({"p", owned_by("batch/v1", "Job", "t-node-0"), "jobset.sigs.k8s.io/jobset-name: t"});
  CHECK(state(trained) == "t 2 n1:1");
  CHECK(notes(trained) == "none");

  const std::string job = cat("spec: {", pod_template(), '}');
  CHECK(state(node("n1") + object("batch/v1", "CronJob", "name: c", cat("spec: {jobTemplate: {", job, "}}")) +
              object("batch/v1", "Job", cat("name: manual, ", owned_by("batch/v1", "CronJob", "c")), job) +
              live_pod({"p", owned_by("batch/v1", "Job", "manual")}) +
              live_pod(
                  {.name = "q", .owner = owned_by("batch/v1", "Job", "c-29000000"), .phase = "Succeeded"})) ==
        "c 1 n1:1 finished:1");

  CHECK(state(node("n1") +
              object("ray.io/v1", "RayJob", "name: r",
                     cat("spec: {rayClusterSpec: {headGroupSpec: {", pod_template(), "}}}")) +
              live_pod({"h", owned_by("ray.io/v1", "RayCluster", "r-raycluster-abcde"),
                        "ray.io/node-type: head"}) +
              live_pod({"s", owned_by("batch/v1", "Job", "r"), "", "n1", "cpu: 500m, memory: 200Mi"})) ==
        "r/head 1 n1:1, r/submitter 1 n1:1");

  const std::string label = "leaderworkerset.sigs.k8s.io/name: l";
  CHECK(state(node("n1") +
              object("leaderworkerset.x-k8s.io/v1", "LeaderWorkerSet", "name: l",
                     cat("spec: {leaderWorkerTemplate: {size: 2, workerTemplate: {", spec(), "}}}")) +
              object("apps/v1", "StatefulSet",
                     cat("name: l-0, labels: {", label, "}, ", owned_by("v1", "Pod", "l-0")), job) +
              live_pod({"l-0", owned_by("apps/v1", "StatefulSet", "l"), label}) +
              live_pod({"l-0-1", owned_by("apps/v1", "StatefulSet", "l-0"), label})) == "l 2 n1:2");
}

TEST_CASE("an owner that does not make an object's pods hides none of them") {
  const std::string job = cat("spec: {", pod_template(), '}');
  CHECK(state(object("batch/v1", "Job", cat("name: a, ", owned_by("batch/v1", "Job", "b")), job) +
              object("batch/v1", "Job", cat("name: b, ", owned_by("batch/v1", "Job", "a")), job)) ==
        "a 1, b 1");
  const std::string driver = owned_by("v1", "Pod", "d");
  CHECK(state(node("n1") + live_pod({"d"}) + live_pod({"e1", driver, "id: 1"}) +
              live_pod({"e2", driver, "id: 2"})) == "d 1 n1:1, d/owned 2 n1:2");
}

TEST_CASE("the pods of DaemonSets and static pods are their node's overhead") {
  const auto daemon = [](const std::string& host) {
    return live_pod(
        {.name = "d-" + host,
         .owner = owned_by("apps/v1", "DaemonSet", "d"),
         .node = host,
         .limits = "cpu: 100m",
         .more = cat(
             "affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: "
             "[{matchFields: [{key: metadata.name, operator: In, values: [",
             host, "]}]}]}}}")});
  };
  const std::string text = node("n1") + daemon("n1") + live_pod({"proxy", owned_by("v1", "Node", "n1")}) +
                           node("tainted", "taints: [{key: k, effect: NoSchedule}]");
  const Scenario scenario = read_text(text);
  CHECK(scenario.workloads.empty());
  CHECK(scenario.nodes.at(0).overhead == Resources{{"cpu", 1100}, {"pods", 2}});
  CHECK(join(scenario.nodes.at(0).daemon_sets) == "default/d");
  CHECK(scenario.daemon_sets.at(0).pod.node_affinity.empty());
  CHECK(scenario.not_modelled.empty());

  CHECK(written(read_text(text + node("n2")).daemon_sets.at(0).pod.node_affinity.at(0)) ==
        "metadata.name NotIn [n2]");
  CHECK(notes(text + node("n2")) == "metadata.ownerReferences");
  const Scenario whole = read_text(
      text + object("apps/v1", "DaemonSet", "name: d", cat("spec: {", pod_template("cpu: 50m"), '}')));
  CHECK(whole.daemon_sets.size() == 1);
  CHECK(whole.nodes.at(0).overhead.at("cpu") == 1100);
}

TEST_CASE("what many pods have in common is noted once") {
  const std::string claim = "volumes: [{persistentVolumeClaim: {claimName: c}}]";
  const std::string text =
      web_pod({.name = "a", .more = claim}) + web_pod({.name = "b", .node = "n2", .more = claim});
  CHECK(state(text) == "web 2 waiting:2");
  CHECK(notes(text) == "spec.volumes[0].persistentVolumeClaim, spec.nodeName");
}

}  // namespace
}  // namespace poolwright::test::objects
