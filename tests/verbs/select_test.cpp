#include "read/options.hpp"
#include "support/clouds.hpp"

namespace poolwright {
namespace {

using namespace test;
using namespace test::clouds;

Scenario gpu_types() {
  Scenario scenario{catalog("aws", {"g4dn.", "g5.xlarge", "g5g.2xlarge", "p4d", "p5.48"})};
  scenario.other_catalogs = {catalog("gcp", {"a2-", "a3-ultragpu-8g", "n1-standard-8", "ct5lp-"}),
                             catalog("azure", {"Standard_ND96a", "Standard_NV6ads", "Standard_NV36ads"})};
  return scenario;
}

Selection selected(const Scenario& scenario, const std::string& options) {
  return select(scenario, parse_select_options(cat('{', options, '}')));
}

std::string ranked(const Scenario& scenario, const std::string& options, std::size_t most = SIZE_MAX) {
  std::vector<std::string> names;
  for (const Candidate& one : selected(scenario, options).candidates) {
    if (names.size() < most) names.push_back(one.instance_type);
  }
  return join(names);
}

TEST_CASE("types are ranked by what a pod costs, not by what a node does") {
  const Scenario scenario{
      {.types = {machine("small", 2, 10), machine("odd", 5, 21), machine("large", 8, 36)}}};
  const Selection found = selected(scenario, R"("cpu": 2)");
  REQUIRE(found.candidates.size() == 3);
  CHECK(ranked(scenario, R"("cpu": 2)") == "large, small, odd");  // 9, 10 and 10.5 cents.
  CHECK(found.candidates[0].pods_per_node == 4);
  CHECK(found.candidates[2].cost_per_pod_hour.micros == 105'000);
  CHECK(found.candidates[0].limited_by == "cpu");
  CHECK(ranked(scenario, R"("cpu": 2, "replicas": 5)") == "small, odd, large");  // 50, 63 and 72 cents.
  CHECK(selected(scenario, R"("cpu": 2, "replicas": 5)").candidates[1].nodes == 3);
}

TEST_CASE("a node's price is divided among the system, DaemonSets, pods and waste") {
  // Of 10 vCPUs the system keeps 1 and a DaemonSet 2. Two pods take 6, which leaves 1.
  const InstanceType type{.name = "ten",
                          .allocatable = {{"cpu", 9000}, {"pods", 9}},
                          .offerings = {{Money{1'000'000}}},
                          .hardware = {.vcpus = 10}};
  Scenario scenario{.catalog = {.types = {type}}, .daemon_sets = {{"logs", {.requests = {{"cpu", 2000}}}}}};
  const auto parts = [&](const std::string& options) {
    const PriceParts found = selected(scenario, options).candidates.at(0).price_parts;
    return std::vector{found.system.micros, found.daemon_sets.micros, found.pods.micros, found.waste.micros};
  };
  CHECK(parts(R"("cpu": 3)") == std::vector<std::int64_t>{100'000, 200'000, 600'000, 100'000});
  CHECK(parts(R"("cpu": 3, "replicas": 3)") == std::vector<std::int64_t>{100'000, 200'000, 450'000, 250'000});

  // The vCPUs weigh $0.31611, so each of two GPUs weighs half of the other $0.68389.
  scenario.catalog.types[0].allocatable[gpu] = 2;
  CHECK(parts(R"("cpu": 7, "gpus": 1)") == std::vector<std::int64_t>{31'611, 63'222, 563'222, 341'945});
}

TEST_CASE("one name for a GPU finds it on every cloud") {
  const Scenario scenario = gpu_types();
  const std::string eighty =
      "p4de.24xlarge, Standard_ND96amsr_A100_v4, a2-ultragpu-8g";  // $27.45, $32.77, $40.55.
  CHECK(ranked(scenario, R"("gpus": "A100-80GB:8")") == eighty);
  CHECK(ranked(scenario, R"("gpus": 8, "gpu_models": "nvidia-a100-80gb")") == eighty);
  CHECK(ranked(scenario, R"("gpus": "a100:8", "gpu_memory_gb": "80Gi")") == eighty);
  CHECK(ranked(scenario, R"("gpus": "A100:8")", 2) == "p4d.24xlarge, Standard_ND96asr_v4");
  CHECK(ranked(scenario, R"("gpus": "A100", "gpus_per_node": 16)") == "a2-megagpu-16g");
  CHECK(selected(scenario, R"("gpus": "TPU-v5e:8")").candidates.at(0).cost_per_pod_hour.dollars() ==
        doctest::Approx(9.6));
  CHECK(ranked(scenario, R"("gpus": 8, "gpu_models": "TPU-v5e")") == "ct5lp-hightpu-8t");
  CHECK(ranked(scenario, R"("gpus": "A10")") == "Standard_NV36ads_A10_v5");
  CHECK(ranked(scenario, R"("gpus": "A10-1of6")") == "Standard_NV6ads_A10_v5");
}

TEST_CASE("filters narrow the types") {
  const Scenario scenario = gpu_types();
  CHECK(ranked(scenario, R"("gpus": 1, "arch": "aarch64")") == "g5g.2xlarge");
  CHECK(ranked(scenario, R"("gpus": 8, "network_gbps": 400, "efa": true)") ==
        "p4d.24xlarge, p4de.24xlarge, p5.48xlarge");
  CHECK(says(selected(scenario, R"("gpus": 8, "network_gbps": 400)").bases.at(1), "gives no bandwidths"));
  const Selection spot = selected(scenario, R"("gpus": "A10G", "capacity_types": ["spot", "on-demand"])");
  REQUIRE(spot.candidates.size() == 2);
  CHECK(spot.candidates[0].capacity_type == CapacityType::spot);
  CHECK(spot.candidates[0].price_estimated);
  CHECK(spot.candidates[1].price_per_hour.micros == 1'006'000);
  CHECK(join(spot.candidates[1].zones) == "us-east-1a, us-east-1b, us-east-1c, us-east-1d, us-east-1f");
}

TEST_CASE("a type with no price is listed, and is no candidate") {
  const auto only_unsold = [](const std::string& options) {
    const Selection found = selected(gpu_types(), options);
    CHECK(found.candidates.empty());
    return cat(found.not_on_sale.at(0).instance_type, ": ", found.not_on_sale.at(0).reason);
  };
  CHECK(only_unsold(R"("gpus": "H200:8")") == "a3-ultragpu-8g: no known price");
  CHECK(only_unsold(R"("gpus": "K80:8")").starts_with("n1-standard-8+8xK80: retired on "));
}

TEST_CASE("when nothing fits, the nearest types say what they lack") {
  const Scenario scenario{
      {.types = {machine("cpu", 64, 10), machine("two", 8, 30, 2), machine("four", 6, 50, 4)}}};
  const Selection found = selected(scenario, R"("cpu": 8, "gpus": 4)");
  CHECK(found.candidates.empty());
  REQUIRE(found.nearest_misses.size() == 3);
  CHECK(found.nearest_misses[0].instance_type == "four");
  CHECK(found.nearest_misses[0].reason == "it has room for 6 cpu, not 8");
  CHECK(found.nearest_misses[1].reason == "it has room for 2 nvidia.com/gpu, not 4");
}

TEST_CASE("a workload keeps its GPU model on other clouds, and its own limit on pods to a node") {
  Scenario scenario = gpu_types();
  scenario.workloads = {
      asking("ml/train", 4, {{gpu, "4"}}, {{instance_type, "p4de.24xlarge"}, {"team", "a"}})};
  CHECK(ranked(scenario, "") == "p4de.24xlarge, Standard_ND96amsr_A100_v4, a2-ultragpu-8g, a2-ultragpu-4g");
  CHECK(selected(scenario, R"("workload": "train")").candidates[0].nodes == 2);
  scenario.workloads[0].pod.host_ports = {{29500}};
  CHECK(ranked(scenario, "", 1) == "a2-ultragpu-4g");
}

TEST_CASE("overrides, reservations and a pool's shared GPUs count") {
  Scenario scenario{catalog("aws", {"g4dn.xlarge", "g5.xlarge"}), {group("sliced", "g5.xlarge", 1, 2)}};
  scenario.pools[0].gpu_sharing = {.strategy = GpuSharing::Strategy::time_slicing, .replicas = 4};
  CHECK(selected(scenario, R"("gpus": 1, "pool": "sliced")").candidates.at(0).cost_per_pod_hour.micros ==
        251'500);
  CHECK(ranked(scenario, R"("gpus": 1)") == "g4dn.xlarge, g5.xlarge");
  scenario.overrides = {{.instance_types = {"g5.*"}, .discount_millionths = 500'000}};
  CHECK(ranked(scenario, R"("gpus": 1)") == "g5.xlarge, g4dn.xlarge");
  scenario.overrides.push_back({.accelerators = {"A10G"}, .zones = {"us-east-1b"}, .unavailable = true});
  CHECK(join(selected(scenario, R"("gpus": 1)").candidates[0].zones) ==
        "us-east-1a, us-east-1c, us-east-1d, us-east-1f");
  scenario.reservations = {{"ours", "g4dn.xlarge", "us-east-1a", 1, {300'000}}};
  CHECK(selected(scenario, R"("gpus": 1)").candidates[0].reservation == "ours");
}

TEST_CASE("a bad option for select names itself") {
  Scenario scenario = gpu_types();
  const auto fault = [&](const std::string& options) {
    const Diagnostic found = faults_of([&] { selected(scenario, options); }).at(0);
    return cat(found.field, ": ", found.remedy);
  };
  CHECK(fault(R"("gpus": "H1000:8")") == R"(gpus: write "H100")");
  CHECK(fault(R"("gpus": "A100:x")").starts_with("gpus: write a count"));
  CHECK(fault(R"("gpus": 0.5)").starts_with("gpus: write a count"));
  CHECK(fault(R"("cpu": 1, "arch": "riscv")") == "arch: write amd64 or arm64");
  CHECK(fault(R"("memory": "13GB")").starts_with("memory: "));
  CHECK(fault(R"("memory": 13)") == "memory: add a suffix, as in 13Gi");
  CHECK(fault(R"("gpus": "A100:8", "gpu_models": "H100")") == "gpus: give only a count here");
  CHECK(fault("").starts_with("workload: give its cpu"));
  scenario.workloads = {pods("a/x", 1, 1), pods("b/x", 1, 1)};
  CHECK(fault(R"("workload": "x")") == "workload: use one of a/x, b/x");
  CHECK(fault(R"("cpu": 1, "pool": "gpu")") == "pool: give the files that define it");
}

}  // namespace
}  // namespace poolwright
