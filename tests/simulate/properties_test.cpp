#include "autoscale/policy.hpp"
#include "log_audit.hpp"
#include "model/autoscalers.hpp"

namespace poolwright::test {
namespace {

constexpr std::array every_autoscaler{Autoscaler::karpenter, Autoscaler::cluster_autoscaler, Autoscaler::gke,
                                      Autoscaler::poolwright, Autoscaler::node_per_pod};

TEST_CASE("the log of a random trace passes its audit, under every policy") {
  for (const Autoscaler autoscaler : every_autoscaler) {
    INFO(cat(to_string(autoscaler)));
    std::map<std::string, std::int64_t> seen;
    for (std::uint64_t seed = 1; seed <= 60; ++seed) {
      CAPTURE(seed);
      const RandomTrace trace = TraceMaker(seed, autoscaler).trace();
      const Simulation result = simulate(trace.scenario, trace.options);
      CHECK(join(LogAudit(trace, result).faults(), 3) == "");
      for (const Event& event : result.log.value().events) ++seen[event.kind];
    }
    // The traces must reach what the audit is for.
    for (const char* kind : {"finish", "evict", "interrupt", "fail", "stock-out", "stuck"})
      CHECK_MESSAGE(seen[kind] >= 5, cat(kind));
  }
}

TEST_CASE("a seed gives one result, on any number of threads and in any order of input") {
  for (const Autoscaler autoscaler : every_autoscaler) {
    INFO(cat(to_string(autoscaler)));
    for (std::uint64_t seed = 101; seed <= 106; ++seed) {
      CAPTURE(seed);
      RandomTrace trace = TraceMaker(seed, autoscaler).trace();
      trace.scenario.today = "2026-01-01";
      trace.options.seeds = 2;
      const std::string first = to_json(simulate(trace.scenario, trace.options));
      Random random(seed);
      random.shuffle(trace.scenario.jobs);
      random.shuffle(trace.scenario.pools);
      random.shuffle(trace.scenario.catalog.types);
      trace.options.threads = 3;
      CHECK((to_json(simulate(trace.scenario, trace.options)) == first));
    }
  }
}

TEST_CASE("the audit finds what is put wrong") {
  RandomTrace trace = TraceMaker(3, Autoscaler::node_per_pod).trace();
  Simulation result = simulate(trace.scenario, trace.options);
  const auto finds = [&](const char* words) {
    return join(LogAudit(trace, result).faults()).find(words) != std::string::npos;
  };
  REQUIRE(LogAudit(trace, result).faults().empty());
  result.cost.micros += 2;
  CHECK(finds("the cost is"));
  ++trace.scenario.jobs[0].duration_seconds;
  CHECK(finds("of work"));
  for (InstanceType& type : trace.scenario.catalog.types) type.allocatable["cpu"] = 900;
  CHECK(finds("is over its cpu"));
  for (NodePool& pool : trace.scenario.pools) pool.limits["nodes"] = 0;
  CHECK(finds("is over its nodes"));
  trace.scenario.policies.quotas = {{"team", "a", {{"pods", "0"}}}};
  CHECK(finds("exceeds quota"));
  trace.scenario.stock = {{.levels = {{0, 0}}}};
  CHECK(finds("out of stock"));
  for (NodeRecord& node : result.log.value().nodes) node.zone = node.name;
  CHECK(finds(" zones"));
}

}  // namespace
}  // namespace poolwright::test
