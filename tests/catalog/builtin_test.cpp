#include <doctest/doctest.h>
#include <poolwright/error.hpp>
#include <poolwright/model/catalog.hpp>

#include <algorithm>
#include <cmath>
#include <fstream>
#include <map>
#include <set>
#include <sstream>
#include <string>
#include <vector>

#include "catalog/ec2.hpp"
#include "support/scenarios.hpp"
#include "support/shared.hpp"

namespace poolwright {
namespace {

using test::gib;
using test::mib;
constexpr const char* published_file = "data/catalogs/aws-us-east-1.csv";

const InstanceType& aws_type(const std::string& name) {
  static const Catalog catalog = builtin_catalog("aws");
  const auto found = std::ranges::find(catalog.types, name, &InstanceType::name);
  REQUIRE_MESSAGE(found != catalog.types.end(), name);
  return *found;
}

std::string aws_label(const std::string& key) { return "karpenter.k8s.aws/instance-" + key; }

using Row = std::map<std::string, std::string>;

/// That file has no quoting, so it is split here, without the reader that is itself under test.
std::vector<Row> published_rows() {
  std::ifstream file(test::shared_path(published_file));
  std::vector<std::string> header;
  std::vector<Row> rows;
  for (std::string line; std::getline(file, line);) {
    std::istringstream stream(line);
    std::vector<std::string> cells;
    for (std::string cell; std::getline(stream, cell, ',');) cells.push_back(cell);
    if (header.empty()) {
      header = cells;
      continue;
    }
    Row& row = rows.emplace_back();
    for (std::size_t i = 0; i < header.size(); ++i) row[header[i]] = cells.at(i);
  }
  return rows;
}

bool is_promised(const Row& row) {
  const auto among = [&](const char* column, const std::set<std::string>& values) {
    return values.contains(row.at(column));
  };
  return among("category", {"g", "gr", "p", "trn", "inf"}) || among("family", {"t3", "t3a", "t4g", "i3"}) ||
         (among("category", {"c", "m", "r"}) && std::stoi(row.at("generation")) >= 5);
}

Labels published_labels(const Row& row) {
  const std::map<std::string, std::string> columns = {{"category", "category"},
                                                      {"family", "family"},
                                                      {"generation", "generation"},
                                                      {"size", "size"},
                                                      {"cpu", "vcpus"},
                                                      {"cpu-manufacturer", "cpu_manufacturer"},
                                                      {"memory", "memory_mib"},
                                                      {"local-nvme", "local_nvme_gb"},
                                                      {"network-bandwidth", "network_mbps"},
                                                      {"hypervisor", "hypervisor"},
                                                      {"gpu-name", "gpu_name"},
                                                      {"gpu-manufacturer", "gpu_manufacturer"},
                                                      {"gpu-count", "gpu_count"},
                                                      {"gpu-memory", "gpu_memory_mib"},
                                                      {"accelerator-name", "accelerator_name"},
                                                      {"accelerator-count", "accelerator_count"}};
  Labels labels = {{"kubernetes.io/arch", row.at("arch")},
                   {"kubernetes.io/os", "linux"},
                   {aws_label("capability-flex"), row.at("family").ends_with("-flex") ? "true" : "false"}};
  for (const auto& [key, column] : columns) {
    if (!row.at(column).empty()) labels[aws_label(key)] = row.at(column);
  }
  if (!row.at("accelerator_name").empty()) labels[aws_label("accelerator-manufacturer")] = "aws";
  return labels;
}

Resources published_allocatable(const Row& row) {
  const auto number = [&](const char* column) { return std::stoll("0" + row.at(column)); };
  Resources amounts = {
      {"cpu", number("allocatable_cpu_milli")},
      {"memory", number("allocatable_memory_mib") * mib},
      {"pods", number("allocatable_pods")},
      {"ephemeral-storage", 17 * gib},
      {"nvidia.com/gpu", number("allocatable_nvidia_gpu")},
      {"amd.com/gpu", row.at("gpu_manufacturer") == "amd" ? number("gpu_count") : 0},
      {"aws.amazon.com/neuron", number("accelerator_count")},
      {"aws.amazon.com/neuroncore", number("accelerator_count") * (row.at("family") == "inf1" ? 4 : 2)},
      {"vpc.amazonaws.com/efa", number("efa")}};
  std::erase_if(amounts, [](const auto& amount) { return amount.second == 0; });
  return amounts;
}

TEST_CASE("the built-in catalog has exactly the promised types, with their published figures" *
          doctest::skip(test::lacks_shared(published_file))) {
  std::size_t promised = 0;
  for (const Row& row : published_rows()) {
    if (!is_promised(row)) continue;
    ++promised;
    INFO(row.at("instance_type"));
    const InstanceType& type = aws_type(row.at("instance_type"));
    CHECK(type.labels == published_labels(row));
    CHECK(type.allocatable == published_allocatable(row));
    REQUIRE(type.offerings.size() == 1);
    const Money price{std::llround(std::stod(row.at("on_demand_usd_per_hour")) * 1e6)};
    CHECK(type.offerings[0].price_per_hour == price);
  }
  CHECK(builtin_catalog("aws").types.size() == promised);
}

TEST_CASE("every published name gives its architecture, category, family, generation and size" *
          doctest::skip(test::lacks_shared(published_file))) {
  const std::vector<Row> rows = published_rows();
  REQUIRE(rows.size() > 1000);
  for (const Row& row : rows) {
    INFO(row.at("instance_type"));
    Labels labels = ec2_instance_type({.name = row.at("instance_type")}).labels;
    CHECK(labels["kubernetes.io/arch"] == row.at("arch"));
    for (const char* part : {"category", "family", "generation", "size"}) {
      CHECK(labels[aws_label(part)] == row.at(part));
    }
  }
}

TEST_CASE("the built-in catalog names its region and date, and sells each type once, on demand") {
  const Catalog catalog = builtin_catalog("aws");
  CHECK(catalog.name == "aws");
  CHECK(catalog.region == "us-east-1");
  CHECK(catalog.price_date == "2026-07-20");
  std::set<std::string> names;
  for (const InstanceType& type : catalog.types) {
    INFO(type.name);
    CHECK(names.insert(type.name).second);
    REQUIRE(type.offerings.size() == 1);
    CHECK(type.offerings[0].price_per_hour > Money{0});
    CHECK(type.offerings[0].capacity_type == CapacityType::on_demand);
    CHECK(type.offerings[0].zone.empty());
  }
}

TEST_CASE("built-in types have the sizes on Karpenter's instance type page") {
  struct Published {
    const char* name;
    std::int64_t cpu_milli, capacity_mib, allocatable_mib, pods;
  };
  for (const Published& published : {Published{"m5.large", 1930, 7577, 6903, 29},
                                     {"g5g.xlarge", 3920, 7518, 6525, 58},
                                     {"p4d.24xlarge", 95690, 1091174, 1082712, 737},
                                     {"p5.48xlarge", 191450, 1939865, 1938410, 100}}) {
    const InstanceType& type = aws_type(published.name);
    INFO(type.name);
    CHECK(type.allocatable.at("cpu") == published.cpu_milli);
    CHECK(type.capacity.at("memory") == published.capacity_mib * mib);
    CHECK(type.allocatable.at("memory") == published.allocatable_mib * mib);
    CHECK(type.allocatable.at("pods") == published.pods);
    CHECK(type.capacity.at("ephemeral-storage") == 20 * gib);
    CHECK(type.allocatable.at("ephemeral-storage") == 17 * gib);
  }
}

TEST_CASE("a family's rate is rounded, surcharged or overridden as on the price list") {
  const auto micros = [](const char* name) { return aws_type(name).offerings[0].price_per_hour->micros; };
  CHECK(micros("m5.large") == 96'000);
  CHECK(micros("c7g.medium") == 36'300);         // 0.03625 to four decimals.
  CHECK(micros("c7i.metal-24xl") == 4'712'400);  // 4.284 and 10%.
  CHECK(micros("c7i.metal-48xl") == 8'568'000);  // Twice 4.284, with no surcharge.
  CHECK(micros("m6g.metal") == 2'611'200);
  CHECK(micros("p4d.24xlarge") == 21'957'642);
}

TEST_CASE("devices are resources only on the types that have them") {
  CHECK(aws_type("p5.48xlarge").capacity.at("nvidia.com/gpu") == 8);
  CHECK(aws_type("p5.48xlarge").allocatable.at("vpc.amazonaws.com/efa") == 32);
  CHECK(aws_type("g4ad.8xlarge").allocatable.at("amd.com/gpu") == 2);
  CHECK_FALSE(aws_type("g4ad.8xlarge").allocatable.contains("nvidia.com/gpu"));
  CHECK(aws_type("inf1.6xlarge").allocatable.at("aws.amazon.com/neuroncore") == 16);
  CHECK(aws_type("trn1.32xlarge").allocatable.at("aws.amazon.com/neuroncore") == 32);
  CHECK_FALSE(aws_type("m5.large").labels.contains(aws_label("gpu-count")));

  // A fraction of a GPU is named in the labels, but no pod can request it.
  CHECK(aws_type("g6f.large").labels.at(aws_label("gpu-count")) == "0");
  CHECK_FALSE(aws_type("g6f.large").allocatable.contains("nvidia.com/gpu"));
}

TEST_CASE("an unknown built-in catalog is an input error that names the choices") {
  CHECK_THROWS_WITH_AS(builtin_catalog("gcp"), doctest::Contains("\"gcp\"; use \"aws\""), InputError);
}

}  // namespace
}  // namespace poolwright
