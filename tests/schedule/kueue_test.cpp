#include "schedule/admission.hpp"
#include "support/scenarios.hpp"

namespace poolwright::test {
namespace {

FlavorQuota cores(std::string flavor, const char* count) { return {std::move(flavor), {{"cpu", count}}}; }

/// Each LocalQueue is named after its ClusterQueue. Flavors `a` and `b` select the nodes labelled so.
struct Queues {
  Scenario scenario{.policies = {.resource_flavors = {{"a", {{"type", "a"}}}, {"b", {{"type", "b"}}}}}};

  ClusterQueue& queue(const std::string& name, const std::vector<FlavorQuota>& flavors,
                      std::string cohort = "") {
    scenario.policies.local_queues.push_back({.name = name, .cluster_queue = name});
    return scenario.policies.cluster_queues.emplace_back(ClusterQueue{name, {flavors}, std::move(cohort)});
  }
  /// Pods of one core each.
  Workload& singles(const std::string& name, std::int64_t count, const char* to = "q") {
    scenario.workloads.push_back(pods(name, count, 1));
    scenario.workloads.back().queue = to;
    return scenario.workloads.back();
  }
  Workload& gang(const std::string& name, std::int64_t count, const char* to = "q") {
    scenario.gangs.push_back({name, {name}});
    return singles(name, count, to);
  }

  /// `name:pods@type` of each workload, as admitted.
  [[nodiscard]] std::string outcome() const {
    const Admission admission = admit(scenario);
    const Creation creation = create_pods(admission);
    std::vector<std::string> words;
    for (const Workload& one : admission.scenario.workloads) {
      words.push_back(cat(one.name, ':', creation.workloads.at(one.name).admitted));
      if (one.pod.node_selector.contains("type")) words.back() += cat('@', one.pod.node_selector.at("type"));
    }
    return join(words);
  }
  [[nodiscard]] std::string refusal(const std::string& name) const {
    return create_pods(admit(scenario)).workloads.at(name).refusal;
  }
};

TEST_CASE("Kueue gives each gang the first flavor with room for all of it") {
  Queues world;
  world.queue("q", {cores("a", "4"), cores("b", "5")});
  world.gang("w", 3);
  world.gang("x", 3);
  world.gang("y", 3);
  world.gang("z", 1);
  CHECK(world.outcome() == "w:3@a, x:3@b, y:0, z:1@a");
  CHECK(
      world.refusal("y") ==
      "Kueue holds it in ClusterQueue \"q\": insufficient quota for cpu in flavor a: 3 needed for 3 pods, 1 "
      "available (nominal quota 4); insufficient quota for cpu in flavor b: 3 needed for 3 pods, 2 available "
      "(nominal quota 5)");

  SUBCASE("StrictFIFO lets none pass") {
    world.scenario.policies.cluster_queues[0].strict_fifo = true;
    CHECK(world.outcome() == "w:3@a, x:3@b, y:0, z:0");
    CHECK(world.refusal("z").find("y waits ahead") != std::string::npos);
  }
  SUBCASE("the queue's priority class comes before the pod's priority") {
    world.scenario.policies.workload_priority_classes = {{"urgent", 9}};
    world.scenario.workloads[2].queue_priority_class = "urgent";
    world.scenario.workloads[1].pod.priority = 5;
    CHECK(world.outcome() == "w:0, x:3@b, y:3@a, z:1@a");
  }
  SUBCASE("a gang that runs keeps the flavor of its nodes") {
    world.scenario.nodes = {{"n", {{"type", "b"}}}};
    world.scenario.workloads[2].running = {{"n", 2}};
    CHECK(world.outcome() == "w:3@a, x:0, y:3@b, z:1@a");
  }
}

TEST_CASE("a gang that does not fit gives back what its first roles took") {
  Queues world;
  world.queue("q", {cores("a", "4")});
  world.singles("head", 1);
  world.singles("workers", 4);
  world.scenario.gangs = {{"job", {"head", "workers"}}};
  world.gang("later", 4);
  CHECK(world.outcome() == "head:0, workers:0, later:4@a");
  CHECK(world.refusal("head").ends_with(
      "workers: insufficient quota for cpu in flavor a: 4 needed for 4 pods, 3 "
      "available (nominal quota 4)"));
}

TEST_CASE("a flavor must suit the pod's rules on the flavors' labels, and its tolerations") {
  Queues world;
  world.queue("q", {cores("a", "9"), cores("b", "9")});
  Workload& job = world.gang("x", 1);
  ResourceFlavor& first = world.scenario.policies.resource_flavors[0];
  job.pod.node_selector = {{"unrelated", "1"}};
  CHECK(world.outcome() == "x:1@a");
  job.pod.node_affinity = {{{"type", Operator::not_in, {"a"}}}};
  CHECK(world.outcome() == "x:1@b");
  job.pod.node_affinity.clear();
  first.node_taints = {{"spot"}};
  CHECK(world.outcome() == "x:1@b");
  first.tolerations = {{"spot"}};
  CHECK(world.outcome() == "x:1@a");
  CHECK(admit(world.scenario).scenario.workloads[0].pod.tolerations.size() == 1);
}

TEST_CASE("queues of a cohort borrow what is unused, within both limits") {
  Queues world;
  world.queue("q", {cores("a", "4")}, "all");
  world.queue("r", {cores("a", "6")}, "all");
  world.queue("apart", {cores("a", "50")});
  world.singles("x", 20);
  world.gang("y", 1, "r");
  auto& queues = world.scenario.policies.cluster_queues;
  CHECK(world.outcome() == "x:9@a, y:1@a");  // y, which need not borrow, is served first.
  queues[1].resource_groups[0][0].lending_limit = {{"cpu", "3"}};
  CHECK(world.outcome() == "x:7@a, y:1@a");
  queues[0].resource_groups[0][0].borrowing_limit = {{"cpu", "2"}};
  CHECK(world.outcome() == "x:6@a, y:1@a");
}

TEST_CASE("a queue borrows before it tries the next flavor, unless told otherwise") {
  Queues world;
  world.queue("lender", {cores("a", "9")}, "all");
  ClusterQueue& queue = world.queue("q", {cores("a", "1"), cores("b", "3")}, "all");
  world.gang("x", 3);
  world.gang("y", 3);
  CHECK(world.outcome() == "x:3@a, y:3@a");
  queue.borrows_last = true;
  CHECK(world.outcome() == "x:3@b, y:3@a");
}

TEST_CASE("pods outside a gang are admitted one by one, and may be divided among flavors") {
  Queues world;
  world.queue("q", {cores("a", "2"), cores("b", "3")});
  world.singles("x", 7).waiting = 1;
  const Admission admission = admit(world.scenario);
  CHECK(world.outcome() == "x:5");
  CHECK(admission.refused.empty());
  CHECK(admission.scenario.workloads[0].pod.node_affinity.size() == 2);
  CHECK(admission.scenario.not_modelled.size() == 1);
  CHECK(why_over_quota(admission, "x", {{"x", 3}}).empty());
  CHECK(why_over_quota(admission, "x", {{"x", 4}}).starts_with("Kueue holds it"));
}

TEST_CASE("a Job with a least size shrinks to the most that one flavor holds") {
  Queues world;
  world.queue("q", {cores("a", "3"), cores("b", "6")});
  Workload& job = world.gang("x", 10);
  world.scenario.gangs[0].min_pods = 2;
  CHECK(world.outcome() == "x:6@b");
  job.kind = "PyTorchJob";
  CHECK(world.outcome() == "x:0");
  job.kind = "Job";
  world.scenario.gangs[0].min_pods = 7;
  CHECK(world.outcome() == "x:0");
}

TEST_CASE("a queue can refuse a workload whatever its quota") {
  Queues world;
  ClusterQueue& queue = world.queue("q", {cores("a", "9")});
  Workload& job = world.gang("x", 1);
  const char* cause = "";
  SUBCASE("for a resource that it does not cover") {
    job.pod.requests[gpu] = 2;
    cause = "resource nvidia.com/gpu unavailable in ClusterQueue: each pod requests 2";
  }
  SUBCASE("for its namespace") {
    queue.namespace_selector = {{one_of("kubernetes.io/metadata.name", {"team"})}};
    cause = "does not match its namespaceSelector";
  }
  SUBCASE("for want of a namespace selector") {
    queue.namespace_selector.reset();
    cause = "admits no namespace";
  }
  SUBCASE("as it is stopped") {
    world.scenario.policies.local_queues[0].stopped = true;
    cause = "LocalQueue \"q\" is stopped";
  }
  CHECK(admit(world.scenario).refused.at("x").find(cause) != std::string::npos);
}

TEST_CASE("what the input lacks is noted, and refuses nothing") {
  Queues world;
  world.queue("q", {cores("unknown", "9")}).namespace_selector = {{one_of("team", {"ml"})}};
  world.gang("x", 1);
  world.gang("y", 99, "elsewhere");
  CHECK(world.outcome() == "x:1, y:99");
  CHECK(admit(world.scenario).scenario.not_modelled.size() == 3);
}

TEST_CASE("both versions of Kueue's objects are read, and a Cohort lends its own quota") {
  const std::string group =
      "resourceGroups: [{coveredResources: [cpu, pods], flavors: [{name: a, resources: "
      "[{name: cpu, nominalQuota: 2}, {name: pods, nominalQuota: 9}]}]}]";
  for (const auto& [version, key] : {std::pair("v1beta1", "cohort"), std::pair("v1beta2", "cohortName")}) {
    const auto object = [&own = version](std::string_view kind, std::string_view name,
                                         std::string_view rest) {
      return cat("---\n{apiVersion: kueue.x-k8s.io/", own, ", kind: ", kind, ", metadata: {name: ", name,
                 "}, ", rest, "}\n");
    };
    Queues world{read_text(
        cat(object("ClusterQueue", "cq", cat("spec: {namespaceSelector: {}, ", key, ": all, ", group, '}')),
            object("Cohort", "all", cat("spec: {", group, '}')),
            object("LocalQueue", "q", "spec: {clusterQueue: cq}"),
            object("ResourceFlavor", "a", "spec: {nodeLabels: {type: a}}"),
            object("WorkloadPriorityClass", "urgent", "value: 3")))};
    CHECK(world.scenario.not_modelled.empty());
    world.gang("x", 1);
    world.gang("y", 4).queue_priority_class = "urgent";
    CHECK(world.outcome() == "x:0, y:4@a");

    std::string lacking = group;
    lacking.replace(lacking.find("pods]"), 4, "pods, memory");
    CHECK(refusal_of([&] { read_text(object("ClusterQueue", "cq", cat("spec: {", lacking, '}'))); }) ==
          "missing-field 2 spec.resourceGroups[0].flavors[0].resources");
  }
}

}  // namespace
}  // namespace poolwright::test
