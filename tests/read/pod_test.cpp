#include "model/selectors.hpp"
#include "model/validate.hpp"
#include "support/manifests.hpp"

namespace poolwright::test::objects {
namespace {

std::string deployment(std::string_view more, std::string_view metadata = "labels: {app: a}",
                       std::string_view name = "x") {
  return object("apps/v1", "Deployment", cat("name: ", name),
                cat("spec: {", pod_template("cpu: 1", metadata, more), '}'));
}
std::string repelling(std::string_view term) {
  return cat(
      "affinity: {podAntiAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: k, ", term,
      "}]}}");
}
PodSpec pod_in(const std::string& text) { return read_text(text).workloads.at(0).pod; }

TEST_CASE("required pod affinity and spread are read, and preferences are noted as left out") {
  const std::string text = deployment(
      "affinity: {podAffinity: {preferredDuringSchedulingIgnoredDuringExecution: [{weight: 1}], "
      "requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: rack, labelSelector: {matchLabels: {v: "
      "2}, "
      "matchExpressions: [{key: t, operator: NotIn, values: [b]}]}}]}}, "
      "topologySpreadConstraints: [{maxSkew: 1, topologyKey: a, whenUnsatisfiable: ScheduleAnyway}, "
      "{maxSkew: 2, minDomains: 3, topologyKey: b, whenUnsatisfiable: DoNotSchedule, labelSelector: {}, "
      "matchLabelKeys: [app, absent], nodeAffinityPolicy: Ignore, nodeTaintsPolicy: Honor}]");
  const PodSpec read = pod_in(text);
  CHECK(read.pod_affinity.at(0).topology_key == "rack");
  CHECK(written(read.pod_affinity.at(0).selector) == "v In [2] and t NotIn [b]");
  CHECK_FALSE(read.pod_affinity.at(0).namespaces.has_value());
  REQUIRE(read.spread.size() == 1);
  const TopologySpread& spread = read.spread[0];
  CHECK(cat(spread.topology_key, spread.max_skew, spread.min_domains) == "b23");
  CHECK(written(spread.selector) == "app In [a]");
  CHECK_FALSE(spread.honor_node_affinity);
  CHECK(spread.honor_taints);
  CHECK(notes(text) ==
        "spec.template.spec.affinity.podAffinity.preferredDuringSchedulingIgnoredDuringExecution, "
        "spec.template.spec.topologySpreadConstraints[0].whenUnsatisfiable");
}

TEST_CASE("an empty selector picks every pod, and an absent one none") {
  const PodSpec all = pod_in(deployment(repelling("labelSelector: {}")));
  CHECK(selects(all.pod_anti_affinity.at(0), all, all));
  const PodSpec none = pod_in(deployment(repelling("")));
  CHECK_FALSE(selects(none.pod_anti_affinity.at(0), none, none));
  CHECK(notes(deployment(repelling(""))).ends_with("Execution[0]"));
}

TEST_CASE("a key that the controller fills in means the workload's own pods") {
  const std::string rule =
      repelling("labelSelector: {matchLabels: {app: a}}, matchLabelKeys: [pod-template-hash]");
  const Scenario scenario = read_text(deployment(rule) + deployment(rule, "labels: {app: a}", "other"));
  const PodSpec& first = scenario.workloads.at(0).pod;
  CHECK(selects(first.pod_anti_affinity.at(0), first, first));
  CHECK_FALSE(selects(first.pod_anti_affinity.at(0), first, scenario.workloads.at(1).pod));
  CHECK(written(pod_in(deployment(repelling("labelSelector: {}, mismatchLabelKeys: [app]")))
                    .pod_anti_affinity.at(0)
                    .selector) == "app NotIn [a]");
  CHECK(notes(deployment(repelling("labelSelector: {}, matchLabelKeys: [apps.kubernetes.io/pod-index]")))
            .ends_with("matchLabelKeys[0]"));
}

TEST_CASE("a term's namespaces are those listed and those selected") {
  const auto text = [](const char* scope) {
    return deployment(repelling(cat("labelSelector: {}, ", scope))) +
           object("v1", "Namespace", "name: ml, labels: {team: ml}") + object("v1", "Namespace", "name: ml");
  };
  const auto scope = [&](const char* fields) {
    return written(pod_in(text(fields)).pod_anti_affinity.at(0).namespaces.value());
  };
  CHECK(scope("namespaces: [b, a]") == "kubernetes.io/metadata.name In [a, b]");
  CHECK(scope("namespaces: [a], namespaceSelector: {}").empty());
  const char* const by_label = "namespaces: [a], namespaceSelector: {matchLabels: {team: ml}}";
  CHECK(scope(by_label) == "kubernetes.io/metadata.name In [a, ml]");
  CHECK(notes(text(by_label)).ends_with("namespaceSelector"));  // Nothing gives the labels of `default`.
  CHECK(notes(text(by_label) + object("v1", "Namespace", "name: default")) == "none");
}

TEST_CASE("host ports are those of containers and sidecars, and every port on the host's network") {
  const auto ports = [](const char* more) {
    std::string found;
    for (const HostPort& port : pod_in(deployment(more)).host_ports)
      found += cat(port.address, ':', port.port, '/', port.protocol, ' ');
    return found;
  };
  CHECK(ports("containers: [{ports: [{containerPort: 1}, {hostPort: 2, hostIP: 0.0.0.0}]}], initContainers: "
              "[{ports: [{hostPort: 3}]}, {restartPolicy: Always, ports: [{hostPort: 4, hostIP: 10.0.0.1, "
              "protocol: UDP}]}]") == ":2/TCP 10.0.0.1:4/UDP ");
  CHECK(ports("hostNetwork: true, containers: [{ports: [{containerPort: 1}]}]") == ":1/TCP ");
  CHECK(ports("containers: [{ports: [{containerPort: '${PORT}'}]}]").empty());
}

TEST_CASE("images, scratch space and bars on eviction are read") {
  const PodSpec read = pod_in(deployment(
      "containers: [{image: a}, {image: a}], initContainers: [{image: b}], volumes: [{emptyDir: {sizeLimit: "
      "2Gi}}, "
      "{emptyDir: {sizeLimit: 1Gi}}, {emptyDir: {medium: Memory, sizeLimit: 9Gi}}, {emptyDir: {}}]"));
  CHECK(join(read.images) == "a, b");
  CHECK(read.scratch_bytes == 3 * gib);
  CHECK_FALSE(read.do_not_disrupt);
  CHECK(pod_in(deployment("", "annotations: {karpenter.sh/do-not-disrupt: true}")).do_not_disrupt);
}

TEST_CASE("nodeName in a template selects that node's host name") {
  const std::string node = object("v1", "Node", "name: n1, labels: {kubernetes.io/hostname: host}",
                                  "status: {capacity: {pods: 9}}");
  CHECK(pod_in(deployment("nodeName: n1")).node_selector.at("kubernetes.io/hostname") == "n1");
  CHECK(pod_in(deployment("nodeName: n1") + node).node_selector.at("kubernetes.io/hostname") == "host");
}

TEST_CASE("rules that a cluster would refuse are refused") {
  const std::string at = " 1 spec.template.spec.";
  CHECK(refusal(deployment("topologySpreadConstraints: [{maxSkew: 0, topologyKey: k}]")) ==
        cat("bad-value", at, "topologySpreadConstraints[0].maxSkew"));
  CHECK(refusal(deployment("topologySpreadConstraints: [{maxSkew: 1}]")) ==
        cat("missing-field", at, "topologySpreadConstraints[0].topologyKey"));
  CHECK(refusal(deployment("containers: [{ports: [{hostPort: 65536}]}]")) ==
        cat("bad-value", at, "containers[0].ports[0].hostPort"));
  CHECK(refusal(deployment("nodeSelector: {'${KEY}': a}")) ==
        cat("unexpanded-template", at, "nodeSelector.${KEY}"));
}

TEST_CASE("a placeholder that is not even YAML stops the read only where it matters") {
  const auto text = [](const char* line) {
    return cat(
        "kind: Pod\nmetadata: {name: x}\nspec:\n  containers:\n  - image: {{ .repo }}:{{ .tag }}\n    args: "
        "[--a, ${B}]\n  ",
        line, "\n  os: {}\n");
  };
  CHECK(pod_in(text("")).images.at(0) == "{{ .repo }}:{{ .tag }}");
  CHECK(refusal(text("priority: {{ .a }}0")) == "unexpanded-template 7 spec.priority");
  CHECK(refusal(text("{{- if .a }}")) == "unexpanded-template 7");
  CHECK(refusal(text("${MORE}")) == "unexpanded-template 7");
}

TEST_CASE("a scenario built in code is held to the same rules") {
  const auto refused = [](const auto& change) {
    Scenario scenario{.catalog = {.types = {machine("m", 4, 10)}}, .workloads = {pods("a", 2, 1)}};
    scenario.nodes = {{.name = "n"}};
    scenario.gangs = {{.name = "g", .workloads = {"a"}}};
    scenario.workloads[0].running = {{"n", 1}};
    change(scenario);
    return refusal_of([&] { validate(scenario); });
  };
  CHECK(refused([](Scenario& s) { s.workloads[0].waiting = 1; }) == "accepted");
  CHECK(refused([](Scenario& s) { s.workloads[0].waiting = 2; }) == "bad-value 0 replicas");
  CHECK(refused([](Scenario& s) { s.nodes.clear(); }) == "bad-value 0 running");
  CHECK(refused([](Scenario& s) { s.nodes.push_back({.name = "n"}); }) == "duplicate-name 0 name");
  CHECK(refused([](Scenario& s) { s.gangs[0].workloads = {"b"}; }) == "bad-value 0 workloads");
  CHECK(refused([](Scenario& s) { s.gangs.push_back({.name = "h", .workloads = {"a"}}); }) ==
        "bad-value 0 workloads");
  CHECK(refused([](Scenario& s) { s.gangs[0].min_pods = 0; }) == "bad-value 0 min_pods");
  const auto needing = [&](std::optional<std::int64_t> min_pods, const char* name, std::int64_t least) {
    return refused([&](Scenario& s) {
      s.gangs[0].min_pods = min_pods;
      s.gangs[0].min_pods_by_workload[name] = least;
    });
  };
  CHECK(needing(1, "a", 1) == "accepted");
  CHECK(needing(std::nullopt, "a", 1) == "bad-value 0 min_pods_by_workload");
  CHECK(needing(1, "b", 1) == "bad-value 0 min_pods_by_workload");
  CHECK(needing(1, "a", -1) == "bad-value 0 min_pods_by_workload");
  CHECK(needing(3, "a", 3) == "bad-value 0 min_pods_by_workload");
  CHECK(refused([](Scenario& s) { s.workloads[0].pod.spread = {{.topology_key = "k", .max_skew = 0}}; }) ==
        "bad-value 0 spread.max_skew");
  CHECK(refused([](Scenario& s) { s.workloads[0].pod.pod_affinity.emplace_back(); }) ==
        "bad-value 0 pod_affinity.topology_key");
  CHECK(refused([](Scenario& s) { s.workloads[0].pod.host_ports = {{.port = 0}}; }) ==
        "bad-value 0 host_ports.port");
}

}  // namespace
}  // namespace poolwright::test::objects
