#include <doctest/doctest.h>

#include <string>

#include "catalog/accelerators.hpp"
#include "support/manifests.hpp"
#include "support/random.hpp"
#include "usage/measured.hpp"
#include "usage/owners.hpp"

namespace poolwright::test::measured {
namespace {

constexpr std::string_view columns =
    "time,uuid,model,node,namespace,pod,utilization_percent,memory_used_mib\n";

/// A reading every ten minutes, on one node. `pod` is in the namespace `ml`.
std::string spell(std::string_view uuid, std::string_view model, std::string_view pod, int from_hour,
                  int to_hour, std::int64_t percent, std::optional<std::int64_t> mib = 1000) {
  std::string rows;
  for (int minute = 60 * from_hour; minute < 60 * to_hour; minute += 10) {
    rows += cat(60 * minute, ',', uuid, ',', model, ",n1,", pod.empty() ? "" : "ml", ',', pod, ',', percent,
                ',', mib ? cat(*mib) : "", '\n');
  }
  return rows;
}

std::string advice_in(const Usage& report) {
  std::vector<std::string> found;
  found.reserve(report.recommendations.size() + report.not_recommended.size());
  for (const Recommendation& one : report.recommendations) found.push_back(one.action);
  for (const NoRecommendation& one : report.not_recommended) found.push_back(one.reason);
  return join(found);
}

std::string gpu_quota(int gpus) {
  return objects::object("v1", "ResourceQuota", "name: q, namespace: ml",
                         cat("spec: {hard: {requests.nvidia.com/gpu: ", gpus, "}}"));
}

TEST_CASE("hours are busy, idle, unallocated or absent, and each has its price") {
  // The cheapest T4 is a g4dn.xlarge, at $0.526. Hours 6 to 8 have no readings.
  const Usage report =
      usage_of({cat(columns, spell("a", "T4", "train-0", 0, 2, 90, 9000),
                    spell("a", "T4", "nb-0", 2, 6, 4, 500), spell("a", "T4", "", 8, 12, 0, 0))});
  const UsageFigures& total = report.total;
  CHECK(total.gpu_hours == 10);
  CHECK(total.mean_utilization == doctest::Approx((2 * 0.9 + 4 * 0.04) / 10));
  CHECK(total.p50_utilization == 0.04);
  CHECK(total.p95_utilization == 0.9);
  CHECK(total.idle_gpu_hours == 4);
  CHECK(total.unallocated_gpu_hours == 4);
  CHECK(total.cost.value().micros == 5'260'000);
  CHECK(total.idle_cost.value().micros == 2'104'000);
  CHECK(figures_of(report.workloads, "ml/nb").peak_memory_mib == 500);
  CHECK(figures_of(report.workloads, "ml/train").idle_gpu_hours == 0);
  CHECK(figures_of(report.namespaces, "ml").gpu_hours == 6);
  CHECK(figures_of(report.nodes, "n1").peak_memory_mib == 9000);
  CHECK(join(report.warnings) == Containing{"1 gap, of 2 h"});
}

TEST_CASE("a reading weighs as much as the time that it stands for") {
  // Five readings a minute apart, then four at five minutes. The last stands for the median step.
  const Usage report =
      usage_of({"time,uuid,gpu_util\n0,a,0\n60,a,0\n120,a,0\n180,a,0\n240,a,0\n300,a,80\n600,a,80\n900,a,"
                "80\n1200,a,80\n"});
  CHECK(report.total.mean_utilization == doctest::Approx(0.8 * 16 / 21));
  CHECK(report.total.p50_utilization == 0.8);
}

TEST_CASE("an unknown price is not zero") {
  const Usage report =
      usage_of({cat(columns, spell("a", "RTX 4090", "x", 0, 1, 0), spell("b", "T4", "y", 0, 1, 90))});
  CHECK(report.total.cost.value().micros == 526'000);
  CHECK(report.total.unpriced_gpu_hours == 1);
  CHECK_FALSE(report.total.idle_cost);
  CHECK(usage_of({cat(columns, spell("a", "", "x", 0, 1, 0))}, {.gpu_model = "T4"})
            .total.idle_cost.value()
            .micros == 526'000);
}

TEST_CASE("a node in the input is priced as it is") {
  // A g4dn.12xlarge has four T4s, at $3.912.
  const std::string node =
      objects::object("v1", "Node", "name: n1, labels: {node.kubernetes.io/instance-type: g4dn.12xlarge}",
                      "status: {allocatable: {cpu: 47, memory: 180Gi, pods: 58, nvidia.com/gpu: 4}}");
  CHECK(usage_of({cat(columns, spell("a", "T4", "x", 0, 1, 0)), node}).total.cost.value().micros == 978'000);
}

TEST_CASE("a pod's name loses only what a controller added") {
  CHECK(without_pod_suffix("web-7c9d8f6b54-x2k9p") == "web");
  CHECK(without_pod_suffix("db-12") == "db");
  CHECK(without_pod_suffix("nightly-29012345-x2k9p") == "nightly");
  CHECK(without_pod_suffix("train-3-x2k9p") == "train");
  CHECK(without_pod_suffix("llama-large") == "llama-large");
}

TEST_CASE("pods whose names were cut to 63 letters are still of one workload") {
  for (const std::size_t length : {47, 52, 57, 58, 62}) {
    CAPTURE(length);
    const std::string name(length, 'a');
    const auto pod = [&](const char* hash, const char* drawn) {
      return cat(name, '-', hash, '-').substr(0, 58) + drawn;
    };
    const std::string rows = cat(columns, spell("a", "T4", pod("7c9d8f6b54", "x2k9p"), 0, 1, 0),
                                 spell("a", "T4", pod("5d8f7b6c44", "qq2k9"), 1, 2, 0));
    const std::string manifest =
        objects::object("apps/v1", "Deployment", cat("namespace: ml, name: ", name),
                        "spec: {selector: {matchLabels: {a: b}}, template: {metadata: {labels: {a: b}}, "
                        "spec: {containers: [{name: c}]}}}");
    CHECK(figures_of(usage_of({rows}).workloads, "ml/" + name.substr(0, 58)).gpu_hours == 2);
    CHECK(figures_of(usage_of({rows, manifest}).workloads, "ml/" + name).gpu_hours == 2);
  }
}

TEST_CASE("a light workload is offered a smaller GPU and a time-slice, priced by plans") {
  const Usage report = usage_of({cat(columns, spell("a", "L40S", "web-0", 0, 24, 20, 6000),
                                     spell("b", "L40S", "web-1", 0, 24, 20, 6000))});
  CHECK(advice_in(report) == "use L4 in place of L40S, time-slice each L40S among 2 of its pods");
  // Two g6e.xlarge at $1.861 become two g6.xlarge at $0.8048, or one g6e.2xlarge, as both pods need 2 CPUs.
  CHECK(report.recommendations.at(0).before_per_hour.value().micros == 3'722'000);
  CHECK(report.recommendations.at(0).after_per_hour.value().micros == 1'609'600);
  CHECK(report.recommendations.at(1).after_per_hour.value().micros == 2'242'080);
}

TEST_CASE("many light pods are offered MIG slices") {
  std::string rows(columns);
  for (int pod = 0; pod < 16; ++pod)
    rows += spell(cat('g', pod), "A100-40GB", cat("web-", pod), 0, 24, 5, 3000);
  const Usage report = usage_of({rows});
  const auto mig =
      std::ranges::find(report.recommendations, Recommendation::Kind::mig, &Recommendation::kind);
  REQUIRE(mig != report.recommendations.end());
  // Two p4d.24xlarge become one, whose 8 GPUs need hold only two slices each.
  CHECK(mig->mig_profile == "3g.20gb");
  CHECK(mig->before_per_hour.value().micros == 2 * mig->after_per_hour.value().micros);
}

TEST_CASE("each workload with no recommendation has a reason") {
  const auto reason = [](const std::string& rows) { return advice_in(usage_of({cat(columns, rows)})); };
  CHECK(reason(spell("a", "L40S", "x", 0, 23, 1)) == "too little data: 23 h of the 24 h needed");
  CHECK(reason(spell("a", "L40S", "x", 0, 24, 1, {})) == Containing{"memory was not measured"});
  CHECK(reason(spell("a", "L40S", "x", 0, 4, 1) + spell("a", "L40S", "x", 4, 24, 1, {})) ==
        Containing{"measured for only 16.7%"});
  CHECK(reason(spell("a", "L40S", "x", 0, 24, 95)) == Containing{"no smaller GPU"});
  CHECK(reason(spell("a", "L40S", "x", 0, 24, 1) + spell("a", "L40S", "y", 0, 24, 1)) ==
        Containing{"shares its GPUs"});
}

TEST_CASE("nothing is recommended that has less memory than one peak") {
  Random random(1);
  std::size_t offered = 0;
  for (const auto& [model, gib] :
       {std::pair("L40S", 44), {"A100-40GB", 40}, {"A100-80GB", 80}, {"H100-80GB", 80}}) {
    for (int round = 0; round < 4; ++round) {
      const std::int64_t peak = random.between(1024, gib * 1024 / (1 + round));
      std::string rows = cat(columns, spell("g0", model, "web-0", 24, 25, 1, peak));
      for (int pod = 0; pod < 16; ++pod) rows += spell(cat('g', pod), model, cat("web-", pod), 0, 24, 1, 100);
      for (const Recommendation& one : usage_of({rows}).recommendations) {
        CAPTURE(one.action);
        CHECK(one.memory_mib.value() >= static_cast<double>(peak));
        // The same from the names alone: a profile's size, or the GPU's divided among its pods.
        const std::size_t dot = one.mig_profile.find('.');
        const std::int64_t named = dot == std::string::npos
                                       ? find_accelerator(one.accelerator)->memory_gb / one.count
                                       : std::stoll(one.mig_profile.substr(dot + 1));
        CHECK((named + 1) * 1024 >= peak);
        ++offered;
      }
    }
  }
  CHECK(offered > 15);
}

TEST_CASE("a quota is held against what its namespace had at once") {
  const std::string rows = cat(columns, spell("a", "T4", "x", 0, 24, 90), spell("b", "T4", "y", 0, 6, 90));
  const Usage loose = usage_of({rows, gpu_quota(10)});
  CHECK(loose.quotas.at(0).peak_held == 2);
  CHECK(loose.quotas.at(0).mean_held == 1.25);
  CHECK(loose.recommendations.at(0).action == "lower requests.nvidia.com/gpu from 10 to 3");
  CHECK(loose.recommendations.at(0).after_per_hour.value().micros == 3 * 526'000);
  const Usage full = usage_of({rows, gpu_quota(2)});
  CHECK(full.quotas.at(0).share_at_limit == 0.25);
  CHECK(full.recommendations.empty());
}

}  // namespace
}  // namespace poolwright::test::measured
