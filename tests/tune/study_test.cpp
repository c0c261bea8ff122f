#include <doctest/doctest.h>

#include <poolwright/plan.hpp>

#include <algorithm>
#include <numeric>
#include <string>
#include <vector>

#include "support/manifests.hpp"
#include "support/random.hpp"
#include "tune/estimate.hpp"
#include "tune/study.hpp"

namespace poolwright::test {
namespace {

std::string pool_of_types(std::string_view types) {
  return objects::object(
      "karpenter.sh/v1", "NodePool", "name: p",
      cat("spec: {template: {spec: {requirements: [{key: node.kubernetes.io/instance-type, operator: In, "
          "values: [",
          types, "]}, {key: karpenter.sh/capacity-type, operator: In, values: [on-demand]}]}}}"));
}

std::string job_of_pods(std::string_view name, std::int64_t pods, std::string_view limits) {
  return objects::object("batch/v1", "Job", cat("name: ", name),
                         cat("spec: {parallelism: ", pods, ", ", objects::pod_template(limits), '}'));
}

TEST_CASE("jobs that wait for each other are on one side of a cut") {
  const std::vector<Job> jobs = {{.name = "a", .submit_seconds = 0},
                                 {.name = "b", .submit_seconds = 20, .after = {"c"}},
                                 {.name = "c", .submit_seconds = 15, .after = {"a"}},
                                 {.name = "d", .submit_seconds = 10}};
  CHECK(tuning::Period{.until = 10}.holds(jobs) == std::vector{true, true, true, false});
  CHECK(tuning::Period{.from = 10}.holds(jobs) == std::vector{false, false, false, true});
}

TEST_CASE("the estimate of a lane is what the model of Karpenter launches in such a pool") {
  Random random(1);
  for (int round = 0; round < 12; ++round) {
    std::string text = pool_of_types("m6a.4xlarge, m6a.2xlarge, m6a.xlarge");
    for (std::int64_t job = 0; job < 6; ++job) {
      text += job_of_pods(
          cat('j', job), random.between(1, 9),
          cat("cpu: ", 500 * job + random.between(1, 499), "m, memory: ", random.between(1, 20), "Gi"));
    }
    const tuning::Study study({{"in.yaml", text}}, {}, {}, nullptr);
    std::vector<std::size_t> kinds = {0, 1, 2};
    std::ranges::sort(kinds, {}, [&](std::size_t kind) { return study.kinds.at(kind).price; });
    std::ranges::rotate(kinds, kinds.begin() + 2);
    std::vector<std::size_t> classes(study.classes.size());
    std::iota(classes.begin(), classes.end(), 0);
    CHECK(
        tuning::Estimator(study, 0).cost_of(kinds, classes) ==
        doctest::Approx(plan(study.original, {.effort = 0.001}).baselines.karpenter.cost_per_hour.dollars()));
  }
}

TEST_CASE("two pods that Karpenter puts on one large node are tuned onto two small ones") {
  // A g5.xlarge is $1.006, and a g5.12xlarge $5.672.
  const Tuning tuned =
      tune({{"in.yaml", pool_of_types("g5.xlarge, g5.12xlarge") +
                            job_of_pods("train", 2, "cpu: 2, memory: 13Gi, nvidia.com/gpu: 1")}});
  CHECK(tuned.cost_before.micros == 5'672'000);
  CHECK(tuned.cost_after.micros == 2'012'000);
  CHECK(tuned.floor == tuned.cost_after);
  CHECK(tuned.changes.at(0).saving.micros == 3'660'000);
}

}  // namespace
}  // namespace poolwright::test
