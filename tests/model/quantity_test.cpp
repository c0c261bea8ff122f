#include "model/quantity.hpp"

#include "model/money.hpp"
#include "model/requests.hpp"
#include "support/scenarios.hpp"

namespace poolwright::test {
namespace {

std::int64_t milli(const char* text) { return resources({{"cpu", text}}).at("cpu"); }
std::int64_t bytes(const char* text) { return resources({{"memory", text}}).at("memory"); }

ResourceSpec asks(const char* name, const char* text) {
  return {.requests = {{name, parse_quantity(text).value_or(-1)}}};
}
ResourceSpec cores(const char* text) { return asks("cpu", text); }
std::int64_t cpu_of(const PodResources& pod) { return amount_of(effective_requests(pod), "cpu"); }

TEST_CASE("a quantity is a decimal number with at most one suffix") {
  const std::vector<std::pair<const char*, std::int64_t>> cases = {
      {"1", 1000},   {"1.", 1000},      {".5", 500},  {"010", 10'000}, {"+2", 2000},
      {" 2 ", 2000}, {"250m", 250},     {"2000u", 2}, {"3000000n", 3}, {"1E3", 1'000'000},
      {"1e-1", 100}, {"1e+2", 100'000}, {"Gi", 0},    {".", 0}};
  for (const auto& one : cases) {
    CAPTURE(std::string(one.first));
    CHECK(milli(one.first) == one.second);
  }
}

TEST_CASE("decimal suffixes are powers of 1000, and binary ones of 1024") {
  std::int64_t decimal = 1;
  std::int64_t binary = 1;
  for (const auto& one :
       {std::pair{"1k", "1Ki"}, {"1M", "1Mi"}, {"1G", "1Gi"}, {"1T", "1Ti"}, {"1P", "1Pi"}, {"1E", "1Ei"}}) {
    decimal *= 1000;
    binary *= 1024;
    CHECK(bytes(one.first) == decimal);
    CHECK(bytes(one.second) == binary);
  }
}

TEST_CASE("what the API server refuses is not a quantity") {
  for (const std::string text :
       {"512K", "1ki", "1gi", "1GB", "1 Gi", "1e", "1e1.5", "0x10", "1_000", "", "1.2.3", "1,5"}) {
    CAPTURE(text);
    CHECK_FALSE(parse_quantity(text).has_value());
  }
}

TEST_CASE("a negative quantity parses, but is no amount of a resource") {
  CHECK((parse_quantity("-1.5") == Quantity{-1500}));
  CHECK(refusal_of([] { milli("-1"); }) == "bad-quantity 0 cpu");
}

TEST_CASE("quantities round up and saturate") {
  CHECK(milli("0.0001") == 1);
  CHECK(milli("1e-2000000000") == 1);
  CHECK(bytes("100m") == 1);
  CHECK((parse_quantity("0.1Gi") == Quantity{107'374'182'400}));
  CHECK(bytes("9Ei") == INT64_MAX);
  CHECK(bytes("1e2000000000") == INT64_MAX);
}

TEST_CASE("a malformed quantity's remedy offers what was probably meant") {
  CHECK(quantity_remedy("640GB") == R"(write "640G" (decimal) or "640Gi" (binary))");
  CHECK(quantity_remedy("512K") == R"(write "512k" (decimal) or "512Ki" (binary))");
  CHECK(quantity_remedy("16 GiB") == R"(write "16Gi")");
  CHECK(quantity_remedy("500 m") == R"(write "500m")");
}

TEST_CASE("amounts print exactly, with the largest suffix that leaves an integer") {
  CHECK(format_amount("memory", bytes("1.5Gi")) == "1536Mi");
  CHECK(format_amount("memory", bytes("1000M")) == "1G");
  CHECK(format_amount("memory", bytes("0.5Ki")) == "512");
  CHECK(format_amount("cpu", 1500) == "1500m");
  CHECK(format_amount("cpu", 2000) == "2");
  CHECK(format_amount(gpu, 1024) == "1024");
  CHECK(format_dollars({17'624'000}) == "$17.624");
  CHECK(format_dollars({-500'000}) == "-$0.50");
  CHECK(format_dollars({1}) == "$0.000001");
}

TEST_CASE("each container rounds up to a thousandth, and their sum rounds once") {
  CHECK(cpu_of({.containers = {cores("0.0001"), cores("1100u")}}) == 3);
  const PodResources pod{
      .containers = {asks("memory", "0.1Gi"), asks("memory", "0.1Gi"), asks("memory", "100m")}};
  CHECK(effective_requests(pod).at("memory") == 214'748'365);
}

TEST_CASE("a limit stands in for a missing request, but not for an explicit zero") {
  const Quantities two = {{"cpu", 2000}};
  CHECK(cpu_of({.containers = {{.limits = two}}}) == 2000);
  CHECK(cpu_of({.containers = {{cores("1").requests, two}}}) == 1000);
  CHECK(effective_requests({.containers = {{cores("0").requests, two}}}).empty());
}

TEST_CASE("an init container runs beside the sidecars listed before it") {
  const InitContainer sidecar{cores("1"), true};
  const InitContainer setup{cores("4"), false};
  CHECK(cpu_of({{cores("2")}, {setup}}) == 4000);
  CHECK(cpu_of({{cores("2")}, {sidecar, setup}}) == 5000);
  CHECK(cpu_of({{cores("2")}, {setup, sidecar}}) == 4000);
  CHECK(cpu_of({{cores("3500m")}, {setup, sidecar}}) == 4500);
}

TEST_CASE("the peak is taken for each resource on its own") {
  const PodResources pod{{cores("2")}, {{asks("memory", "1Gi")}}};
  CHECK(effective_requests(pod) == Resources{{"cpu", 2000}, {"memory", gib}});
}

TEST_CASE("a pod-level request replaces the containers' total, and overhead comes on top") {
  CHECK(cpu_of({.containers = {cores("1")}, .pod_level = cores("3"), .overhead = {{"cpu", 250}}}) == 3250);
}

TEST_CASE("a pod-level limit is the request only where no container asks") {
  const PodResources pod{.containers = {cores("1")},
                         .pod_level = {.limits = {{"cpu", 4000}, {"memory", 64'000}}}};
  CHECK(effective_requests(pod) == Resources{{"cpu", 1000}, {"memory", 64}});
}

}  // namespace
}  // namespace poolwright::test
