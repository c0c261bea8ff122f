#include "schedule/admission.hpp"

#include "support/scenarios.hpp"

namespace poolwright::test {
namespace {

/// A Job, `default/NAME`. `spec` is the inside of its pod's spec.
std::string job(std::string_view name, int pods, std::string_view spec) {
  return cat("---\n{apiVersion: batch/v1, kind: Job, metadata: {name: ", name,
             "}, spec: {parallelism: ", pods, ", template: {spec: {", spec, "}}}}\n");
}
std::string one_container(std::string_view resources) {
  return cat("containers: [{name: a, resources: {", resources, "}}]");
}
std::string limit_range(std::string_view items) {
  return cat("---\n{apiVersion: v1, kind: LimitRange, metadata: {name: r}, spec: {limits: [", items, "]}}\n");
}
std::string quota(std::string_view spec) {
  return cat("---\n{apiVersion: v1, kind: ResourceQuota, metadata: {name: q}, spec: {", spec, "}}\n");
}

Intake intake_of(const std::string& text) {
  return create_pods(admit(read_text(text))).workloads.at("default/p");
}

std::string notes_of(const Admission& admission) {
  std::string all;
  for (const NotModelled& one : admission.scenario.not_modelled)
    all += cat(one.object, ": ", one.message, '\n');
  return all;
}

TEST_CASE("a pod's priority is its own number, else its class's, else the lowest default's") {
  const std::string plain = one_container("");
  const Admission admission = admit(read_text(
      cat("{apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: {name: high}, value: 900}\n---\n"
          "{apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: {name: x}, value: 7, "
          "globalDefault: true}\n---\n"
          "{apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: {name: y}, value: -5, "
          "globalDefault: true}\n",
          job("a", 1, cat(plain, ", priorityClassName: high")), job("b", 1, plain),
          job("c", 1, cat(plain, ", priorityClassName: high, priority: 3")),
          job("d", 1, cat(plain, ", priorityClassName: system-node-critical")),
          job("e", 1, cat(plain, ", priorityClassName: absent")))));
  std::map<std::string, int> priorities;
  for (const Workload& one : admission.scenario.workloads) priorities[one.name.substr(8)] = one.pod.priority;
  CHECK(priorities ==
        std::map<std::string, int>{{"a", 900}, {"b", -5}, {"c", 3}, {"d", 2'000'001'000}, {"e", 0}});
  CHECK(admission.refused.empty());
  CHECK(notes_of(admission) ==
        "Job \"e\": PriorityClass \"absent\" is not in the input, so the pods that name it are given "
        "priority 0\n");
}

TEST_CASE("a RuntimeClass adds its overhead, selector and tolerations, once") {
  const std::string runtime =
      "{apiVersion: node.k8s.io/v1, kind: RuntimeClass, metadata: {name: kata}, handler: kata, overhead: "
      "{podFixed: {cpu: 250m}}, scheduling: {nodeSelector: {vm: 'on'}, tolerations: [{key: vm, operator: "
      "Exists}]}}\n";
  const std::string spec = cat(one_container("requests: {cpu: 1}"), ", runtimeClassName: kata");
  const Admission twice = admit(admit(read_text(runtime + job("p", 1, spec))).scenario);
  const PodSpec& pod = twice.scenario.workloads[0].pod;
  CHECK(pod.requests == Resources{{"cpu", 1250}});
  CHECK(pod.node_selector == Labels{{"vm", "on"}});
  CHECK(pod.tolerations.size() == 1);
  CHECK(notes_of(twice).empty());
  CHECK(intake_of(runtime + job("p", 1, spec + ", nodeSelector: {vm: 'off'}")).refusal ==
        "pods \"p\" is forbidden: conflict: runtimeClass.scheduling.nodeSelector[vm] = on; "
        "pod.spec.nodeSelector[vm] = off");
  CHECK(intake_of(runtime + job("p", 1, spec + ", overhead: {cpu: 1}"))
            .refusal.ends_with("Pod's Overhead doesn't match RuntimeClass's defined Overhead"));
  CHECK(notes_of(admit(read_text(job("p", 1, spec))))
            .starts_with("Job \"p\": RuntimeClass \"kata\" is not in"));
}

TEST_CASE("a LimitRange fills in what each container leaves out, in its own namespace only") {
  Scenario scenario = read_text(
      limit_range("{type: Container, max: {cpu: 2}, defaultRequest: {memory: 1Gi}}") +
      job("p", 1, "containers: [{name: a}, {name: b, resources: {limits: {cpu: 1, memory: 3Gi}}}]"));
  scenario.daemon_sets = {{"agent", {.requests = {{"cpu", 100}}}}, {"other", {.namespace_name = "x"}}};
  const Scenario admitted = admit(scenario).scenario;
  CHECK(admitted.workloads[0].pod.requests == Resources{{"cpu", 2000 + 1000}, {"memory", gib + 3 * gib}});
  CHECK(admitted.daemon_sets[0].pod.requests == Resources{{"cpu", 100}, {"memory", gib}});
  CHECK(admitted.daemon_sets[1].pod.requests.empty());
}

TEST_CASE("each bound of a LimitRange refuses with Kubernetes' message") {
  const auto cause = [](std::string_view item, std::string_view resources) {
    const Intake intake = intake_of(limit_range(item) + job("p", 2, one_container(resources)));
    CHECK(intake.admitted == (intake.refusal.empty() ? 2 : 0));
    return cat(intake.code, intake.refusal.substr(std::min(intake.refusal.find(':'), intake.refusal.size())));
  };
  CHECK(cause("{type: Container, min: {cpu: 1}, max: {cpu: 1}}", "limits: {cpu: 1}") == "0");
  CHECK(cause("{type: Container, min: {cpu: 1}}", "requests: {cpu: 0.5}") ==
        "403: minimum cpu usage per Container is 1, but request is 500m");
  CHECK(cause("{type: Container, max: {memory: 1.5Gi}}", "limits: {memory: 2G}") ==
        "403: maximum memory usage per Container is 1536Mi, but limit is 2G");
  CHECK(cause("{type: Pod, min: {cpu: 1}, max: {memory: 1Gi}}", "") ==
        "403: [minimum cpu usage per Pod is 1.  No request is specified, "
        "maximum memory usage per Pod is 1Gi.  No limit is specified]");
  CHECK(cause("{type: Container, maxLimitRequestRatio: {cpu: 2}}", "requests: {cpu: 2}, limits: {cpu: 5}") ==
        "403: cpu max limit to request ratio per Container is 2, but provided ratio is 2.500000");
  // The max becomes the default limit, and validation comes before the bounds.
  CHECK(cause("{type: Container, max: {cpu: 2}}", "requests: {cpu: 3}") ==
        "422: spec.containers[0].resources.requests: Invalid value: \"3\": must be less than or equal to cpu "
        "limit of 2");
}

TEST_CASE("a container's limit may not pass the pod's, whether it is written or a default") {
  const std::string whole = ", resources: {limits: {cpu: 2}}";
  CHECK(refusal_of([&] {
          read_text(job("p", 1, one_container("requests: {cpu: 1}, limits: {cpu: 3}") + whole));
        }) == "bad-resource 2 spec.template.spec.containers[0].resources.limits.cpu");
  CHECK(intake_of(limit_range("{type: Container, default: {cpu: 3}}") +
                  job("p", 1, one_container("requests: {cpu: 1}") + whole))
            .refusal.ends_with("\"3\": must be less than or equal to pod limits of 2"));
}

TEST_CASE("pods that exist are never refused, and one from a dump gains no defaults") {
  Scenario scenario = read_text(limit_range("{type: Container, max: {cpu: 1, memory: 1Gi}}") +
                                job("p", 3, one_container("limits: {cpu: 2}") + ", priority: 0"));
  scenario.workloads[0].waiting = 2;
  CHECK(create_pods(admit(scenario)).workloads.at("default/p").admitted == 2);
  scenario.workloads[0].waiting = 3;
  const Admission admission = admit(scenario);
  CHECK(admission.refused.empty());
  CHECK(admission.scenario.workloads[0].pod.requests == Resources{{"cpu", 2000}});
}

TEST_CASE("a DaemonSet that is refused keeps its room, with a note") {
  Scenario scenario{.daemon_sets = {{"default/agent", {.requests = {{"cpu", 100}}}}}};
  scenario.policies.quotas = {{.name = "q", .hard = {{"memory", "1Gi"}}}};
  const Admission admission = admit(scenario);
  CHECK(admission.refused_daemon_sets.at("default/agent") ==
        "pods \"agent\" is forbidden: failed quota: q: must specify memory for: main");
  CHECK(notes_of(admission).starts_with("DaemonSet \"agent\": room is kept"));
}

TEST_CASE("quota goes by priority, then name, after the pods that exist") {
  Scenario scenario{.workloads = {pods("a", 3, 2), pods("b", 4, 1), pods("c", 2, 3)}};
  scenario.workloads[1].running = {{"n1", 1}};
  scenario.workloads[1].waiting = 1;
  scenario.workloads[1].finished = 5;
  scenario.workloads[2].pod.priority = 1;
  scenario.policies.quotas = {{.name = "q", .hard = {{"cpu", "11"}, {"count/pods", "20"}, {gpu, "1"}}}};
  const Admission admission = admit(scenario);
  REQUIRE(admission.quota_rows.size() == 2);
  CHECK(saturate(admission.quota_rows[0].used) == 7000);  // count/pods: 2 live and 5 finished.
  CHECK(saturate(admission.quota_rows[1].used) == 2000);

  // 2 cores are in use. c takes 6, a takes 2, and b the last one.
  const Creation creation = create_pods(admission);
  CHECK(creation.workloads.at("c").admitted == 2);
  CHECK(creation.workloads.at("a").admitted == 1);
  CHECK(creation.workloads.at("b").admitted == 3);
  const std::string message =
      "pods \"a\" is forbidden: exceeded quota: q, requested: cpu=2, used: cpu=10, limited: cpu=11";
  CHECK(creation.workloads.at("a").refusal == message);
  CHECK(why_over_quota(admission, "a", {{"a", 1}, {"c", 2}}) == message);
  CHECK(why_over_quota(admission, "b", {{"a", 1}, {"c", 2}}).empty());
  CHECK(create_pods(admission, {scenario.workloads.data()}).workloads.at("a").admitted == 3);
}

TEST_CASE("a quota from a dump counts the larger of its status and the pods in the input") {
  Scenario scenario{.workloads = {pods("a", 5, 1)}};
  scenario.workloads[0].waiting = 2;
  scenario.policies.quotas = {
      {.name = "q", .hard = {{"cpu", "8"}, {"pods", "9"}}, .used = {{"cpu", "7"}, {"pods", "1"}}}};
  const Admission admission = admit(scenario);
  CHECK(saturate(admission.quota_rows[0].used) == 7000);
  CHECK(saturate(admission.quota_rows[1].used) == 2000);
  CHECK(create_pods(admission).workloads.at("a").admitted == 3);
}

TEST_CASE("every container must set the cpu and memory that a quota names") {
  const std::string hard = quota("hard: {requests.cpu: 9, limits.memory: 9Gi, requests.nvidia.com/gpu: 0}");
  const std::string spec =
      "containers: [{name: z, resources: {limits: {cpu: 1}}}], initContainers: [{name: i}]";
  CHECK(intake_of(hard + job("p", 1, spec)).refusal ==
        "pods \"p\" is forbidden: failed quota: q: must specify limits.memory for: i,z; requests.cpu for: i");
  CHECK(intake_of(hard + job("p", 1, spec + ", resources: {requests: {cpu: 1}}")).admitted == 1);
}

TEST_CASE("a quota covers only the pods in all of its scopes") {
  const auto covers = [](std::string_view scopes, const std::string& spec) {
    return intake_of(quota(cat("hard: {pods: 0}, ", scopes)) + job("p", 1, spec)).admitted == 0;
  };
  const auto by_class = [](std::string_view rule) {
    return cat("scopeSelector: {matchExpressions: [{scopeName: PriorityClass, operator: ", rule, "}]}");
  };
  const std::string plain = one_container("limits: {nvidia.com/gpu: 1}");
  const std::string timed = plain + ", activeDeadlineSeconds: 60";
  const std::string high = plain + ", priorityClassName: high";
  const std::string nosy = plain +
                           ", affinity: {podAffinity: {preferredDuringSchedulingIgnoredDuringExecution: "
                           "[{weight: 1, podAffinityTerm: {topologyKey: k, namespaceSelector: {}}}]}}";
  CHECK(covers("scopes: [BestEffort, NotTerminating]", plain));
  CHECK_FALSE(covers("scopes: [BestEffort, NotTerminating]", timed));
  CHECK(covers("scopes: [Terminating]", timed));
  CHECK_FALSE(covers("scopes: [NotBestEffort]", plain));
  CHECK(covers("scopes: [NotBestEffort]", one_container("requests: {cpu: 1m}")));
  CHECK(covers(by_class("In, values: [high]"), high));
  CHECK_FALSE(covers(by_class("In, values: [high]"), plain));
  CHECK(covers(by_class("NotIn, values: [high]"), plain));
  CHECK_FALSE(covers(by_class("NotIn, values: [high]"), high));
  CHECK(covers(by_class("Exists"), high));
  CHECK_FALSE(covers(by_class("DoesNotExist"), high));
  CHECK(covers("scopes: [CrossNamespacePodAffinity]", nosy));
  CHECK_FALSE(covers("scopes: [CrossNamespacePodAffinity]", plain));
}

TEST_CASE("requests that are changed after reading are what a quota charges") {
  Scenario scenario =
      read_text(quota("hard: {limits.cpu: 6}") + job("p", 9, one_container("limits: {cpu: 1}")));
  scenario.workloads[0].pod.requests["cpu"] = 3000;
  CHECK(create_pods(admit(scenario)).workloads.at("default/p").admitted == 2);
}

TEST_CASE("a count of Jobs, and rival defaults, are noted") {
  Scenario scenario = read_text(quota("hard: {count/jobs.batch: 0, count/deployments.apps: 0, secrets: 1}") +
                                job("p", 1, one_container("")));
  scenario.policies.limit_ranges = {{.name = "b", .default_limits = {{"cpu", "2"}}},
                                    {.name = "a", .default_limits = {{"cpu", "1"}}}};
  const Admission admission = admit(scenario);
  CHECK(admission.scenario.workloads[0].pod.requests == Resources{{"cpu", 1000}});
  CHECK(notes_of(admission) ==
        "LimitRange \"b\": its defaults differ from those of \"a\", which are the ones used here; Kubernetes "
        "may "
        "use either\nResourceQuota \"q\": only pods are counted, so this refuses no workload here\n");
}

TEST_CASE("policies that the API server would refuse are refused, from a manifest or from code") {
  const auto reading = [](const std::string& text) { return refusal_of([&] { read_text(text); }); };
  CHECK(reading(quota("hard: {gpu: 1}")) == "bad-resource 2 spec.hard.gpu");
  CHECK(reading(quota("hard: {cpu: 1}, scopes: [BestEffort]")) == "bad-resource 2 spec.hard.cpu");
  CHECK(reading(quota("scopes: [Terminated]")) == "bad-value 2 spec.scopes[0]");
  CHECK(reading(quota("hard: {memory: 1GB}")) == "bad-quantity 2 spec.hard.memory");
  CHECK(reading(limit_range("{type: Container, min: {cpu: 2}, max: {cpu: 1}}")) ==
        "bad-value 2 spec.limits[0].min.cpu");
  CHECK(reading(limit_range("{type: Pod, default: {cpu: 1}}")) == "bad-value 2 spec.limits[0].default");
  CHECK(reading(limit_range("{type: PersistentVolumeClaim, max: {storage: 1Gi}}")) == "accepted");

  const auto admitting = [](const Policies& policies) {
    return refusal_of([&] { admit({.policies = policies}); });
  };
  CHECK(admitting({.quotas = {{.name = "q", .hard = {{"cpu", "-1"}}}}}) == "bad-quantity 0 hard.cpu");
  CHECK(admitting({.quotas = {{"q"}, {"q"}}}) == "duplicate-name 0 name");
  CHECK(admitting({.quotas = {{"q", "a"}, {"q", "b"}}}) == "accepted");
  CHECK(admitting({.runtime_classes = {{"r", {{"memory", "1GB"}}}}}) == "bad-quantity 0 overhead.memory");
}

}  // namespace
}  // namespace poolwright::test
