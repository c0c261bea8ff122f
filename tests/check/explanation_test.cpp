// Explanations, and the edits that they propose.
#include <set>

#include "check/manifests.hpp"
#include "schedule/edits.hpp"
#include "support/random.hpp"

namespace poolwright::test {
namespace {

Explanation explained(const std::string& text, const std::string& type = "") {
  return check(read_text(text), {.explain = "train", .instance_type = type}).explanations.at(0);
}

TEST_CASE("each pool has a verdict, with both numbers and an edit") {
  const Explanation found = explained(cpu_pool() + PoolText{}.text() + JobText{.replicas = 2}.text());
  CHECK(found.outcome == R"(2 pods planned on 2 x g5.xlarge of pool "gpu")");
  REQUIRE(found.pools.size() == 2);
  CHECK_FALSE(found.pools[0].fits);
  CHECK(found.pools[0].reason == "needs 1 nvidia.com/gpu, but its nodes have 0");
  CHECK_SAYS(found.pools[0].fix, R"(in pool "cpu" require karpenter.k8s.aws/instance-family In [m6a, g)");
  CHECK(found.pools[1].fits);
  CHECK(found.pools[1].reason ==
        "the cheapest node for one pod is g5.xlarge, which holds 1 at $1.006 an hour");
  CHECK(found.pools[1].fix.empty());
}

TEST_CASE("a pool whose limit is below every node that fits says so") {
  const Explanation found = explained(PoolText{.spec = "limits: {cpu: 3}"}.text() + JobText{}.text());
  CHECK_SAYS(found.outcome, "1 pod unplaced");
  CHECK(found.pools.at(0).reason == "one g5.xlarge counts 4 cpu against a limit of 3");
  CHECK(found.pools.at(0).fix == "raise the pool's limit on cpu to 4");
}

TEST_CASE("a pool's verdict respells a mistyped GPU") {
  CHECK(explained(PoolText{}.text() + JobText{.limits = "nvidia.com/gpus: 4"}.text()).pools.at(0).fix ==
        "write nvidia.com/gpu for nvidia.com/gpus (for g5.12xlarge)");
}

TEST_CASE("a pod that only spot would hold is told that the catalog has no spot prices") {
  const auto under = [](std::string_view capacity) {
    return PoolText{.requirements = cat(families("g5"), ", ", rule_in(capacity_type, capacity))}.text();
  };
  const auto without_spot = [](const std::string& text) {
    Scenario scenario = read_text(text);
    for (InstanceType& type : scenario.catalog.types)
      std::erase_if(type.offerings,
                    [](const Offering& one) { return one.capacity_type == CapacityType::spot; });
    return scenario;
  };
  const std::string on_spot = selecting("karpenter.sh/capacity-type: spot");
  for (const std::string& text : {under("spot") + JobText{}.text(), under("spot, on-demand") + on_spot}) {
    CHECK_SAYS(check(without_spot(text), {.explain = "train"}).explanations.at(0).outcome,
               "In [spot], but the catalog has no spot prices: give one that has them with --catalog");
  }
  CHECK_SAYS(explained(under("on-demand") + on_spot).outcome, "but its nodes have on-demand");

  Scenario elsewhere = without_spot(under("spot, on-demand") + on_spot);
  elsewhere.catalog.types.push_back(machine("other", 2, 10));
  elsewhere.catalog.types.back().offerings[0].capacity_type = CapacityType::spot;
  CHECK_SAYS(plan(elsewhere).unplaced.at(0).reason, "but its nodes have on-demand");
}

TEST_CASE("why a named type was not chosen") {
  const std::string text = PoolText{.spec = "limits: {cpu: 50}"}.text() +
                           JobText{.replicas = 2, .limits = "nvidia.com/gpu: 1, cpu: 5"}.text();
  const auto why = [&](const char* type) {
    const TypeVerdict found = explained(text, type).instance_type.value();
    return cat(found.kind, ": ", found.reason);
  };
  CHECK(why("g5.2xlarg") == "not-in-catalog: the catalog has no such type; did you mean g5.2xlarge?");
  CHECK(
      why("g6.2xlarge") ==
      R"(ruled-out: in pool "gpu" it requires karpenter.k8s.aws/instance-family In [g5] but the type has g6)");
  CHECK(why("g5.xlarge") ==
        R"(does-not-fit: in pool "gpu" the pod needs 5 cpu, but its nodes have at most 3920m (g5.xlarge))");
  CHECK(why("g5.2xlarge") == "chosen: the plan puts 2 pods on it");
  CHECK(why("g5.16xlarge") == R"(limit: in pool "gpu" one g5.16xlarge counts 64 cpu against a limit of 50)");
  // Each pod needs a node of 32 CPUs to itself, and the limit allows one.
  CHECK_SAYS(why("g5.8xlarge"), "unplaced: held to it, the workload has 1 pod unplaced");
  // Two at $1.624, in place of two at $1.212.
  CHECK_SAYS(why("g5.4xlarge"), "dearer: ");
  CHECK(explained(text, "g5.4xlarge").instance_type->extra_cost_per_hour == Money{824'000});
}

TEST_CASE("a type may lack a price, or tie") {
  Scenario scenario{.workloads = {pods("w", 1, 1)}};
  scenario.catalog.types = {machine("a", 2, 10), machine("b", 2, 10), machine("c", 2, 10)};
  scenario.catalog.types[2].offerings[0].price_per_hour.reset();
  const auto cause = [&](const char* type) {
    return check(scenario, {.explain = "w", .instance_type = type}).explanations.at(0).instance_type->kind;
  };
  CHECK(std::set{cause("a"), cause("b")} == std::set<std::string>{"chosen", "as-cheap"});
  CHECK(cause("c") == "no-price");
}

TEST_CASE("an object's name stands for its roles, and an unknown name gets a hint") {
  const Scenario scenario = read_text(JobText{.replicas = 3}.gang());
  for (const char* name : {"train", "default/train"})
    CHECK(check(scenario, {.explain = name}).explanations.size() == 2);
  CHECK(check(scenario, {.explain = "train/worker"}).explanations.size() == 1);
  CHECK(faults_of([&] { check(scenario, {.explain = "trains"}); }).at(0).remedy == R"(write "train")");
  CHECK(refusal_of([&] { check(scenario, {.explain = "default"}); }) == "bad-option 0 explain");
  CHECK(refusal_of([&] { check(scenario, {.instance_type = "g5.xlarge"}); }) == "bad-option 0 instance_type");
}

template <class T>
std::vector<T> some_of(Random& random, std::vector<T> all) {
  std::erase_if(all, [&](const T& /*item*/) { return random.between(0, 3) > 0; });
  return all;
}

Scenario random_mismatch(Random& random, const Catalog& catalog) {
  const std::string family = "karpenter.k8s.aws/instance-family";
  NodePool pool{"p", some_of<Requirement>(random, {one_of(family, {"m6a", "g5"}),
                                                   {family, Operator::not_in, {"g5", "p4d"}},
                                                   {"karpenter.k8s.aws/instance-cpu", Operator::lt, {"17"}},
                                                   one_of(zone, {"us-east-1a"}),
                                                   one_of("team", {"x", "y"})})};
  pool.taints = some_of<Taint>(random, {{gpu}, {"team", "ml", Effect::no_execute}});
  pool.node_class.instance_store_raid0 = random.between(0, 3) == 0;
  const std::vector<Requirement> rules = {one_of(family, {"p4d"}),
                                          one_of(zone, {"us-east-1b"}),
                                          one_of("team", {"z"}),
                                          one_of("tier", {"1"}),
                                          one_of("karpenter.k8s.aws/instance-famly", {"g5"}),
                                          one_of(capacity_type, {"spot"})};
  Workload workload = pods("w", 1, random.between(1, 250));
  PodSpec& pod = workload.pod;
  pod.requests.insert({{"memory", random.between(1, 900) * gib},
                       {gpu, random.between(0, 1) * random.between(1, 10)},
                       {"ephemeral-storage", random.between(0, 40) * gib}});
  for (const Requirement& rule : some_of(random, rules)) pod.node_selector[rule.key] = rule.values[0];
  for (auto terms = random.between(0, 2); terms > 0; --terms) {
    pod.node_affinity.push_back(some_of(random, rules));
    pod.node_affinity.back().push_back(
        {"team", random.between(0, 1) == 0 ? Operator::exists : Operator::does_not_exist});
  }
  return {catalog, {pool}, {workload}, {{"agent", pods("", 1, 1).pod}}};
}

TEST_CASE("every edit that is proposed makes the pod fit") {
  Catalog catalog = builtin_catalog("aws");
  std::erase_if(catalog.types, [](const InstanceType& type) {
    return !type.name.starts_with("m6a.") && !type.name.starts_with("g5.") && !type.name.starts_with("p4d.");
  });
  Random random(3);
  int of_pool = 0;
  for (int round = 0; round < 400; ++round) {
    const Scenario scenario = random_mismatch(random, catalog);
    const NodeOptions options(scenario);
    if (!options.fitting(scenario.workloads[0].pod).empty()) continue;
    const std::vector<Edit> edits = Editor(options).edits(0, scenario.workloads[0].pod);
    CHECK_FALSE(edits.empty());
    for (const Edit& edit : edits) {
      CAPTURE(edit.text);
      Scenario edited = scenario;
      edited.pools[0] = edit.pool;
      edited.workloads[0].pod = edit.pod;
      CHECK_FALSE(NodeOptions(edited).fitting(edit.pod).empty());
      CHECK((edit.pod.requests.at(gpu) > 0) == (scenario.workloads[0].pod.requests.at(gpu) > 0));
      of_pool += edit.text.find("in pool") == std::string::npos ? 0 : 1;
    }
  }
  CHECK(of_pool > 100);
}

}  // namespace
}  // namespace poolwright::test
