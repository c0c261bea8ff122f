#include "model/requests.hpp"

#include "support/scenarios.hpp"

namespace poolwright::test {
namespace {

ResourceSpec block(const QuantityTexts& requests, const QuantityTexts& limits = {}) {
  return {parse_quantities(requests), parse_quantities(limits)};
}
DeclaredContainer asks(const QuantityTexts& requests, const QuantityTexts& limits = {}) {
  return {"c", block(requests, limits)};
}
DeclaredContainer cores(const char* text) { return asks({{"cpu", text}}); }

DeclaredPod defaulted(DeclaredPod pod) {
  default_requests(pod);
  return pod;
}
Resources requests_of(const DeclaredPod& pod) { return effective_requests(defaulted(pod)); }
std::int64_t cpu_of(const DeclaredPod& pod) { return amount_of(requests_of(pod), "cpu"); }

TEST_CASE("each container rounds up to a thousandth, and their sum rounds once") {
  CHECK(cpu_of({{cores("0.0001"), cores("1100u")}}) == 3);
  const DeclaredContainer tenth = asks({{"memory", "0.1Gi"}});
  CHECK(requests_of({{tenth, tenth, asks({{"memory", "100m"}})}}).at("memory") == 214'748'365);
}

TEST_CASE("a limit stands in for a missing request, but not for an explicit zero") {
  const QuantityTexts two = {{"cpu", "2"}};
  CHECK(cpu_of({{asks({}, two)}}) == 2000);
  CHECK(cpu_of({{asks({{"cpu", "1"}}, two)}}) == 1000);
  CHECK(requests_of({{asks({{"cpu", "0"}}, two)}}).empty());
}

TEST_CASE("an init container runs beside the sidecars listed before it") {
  const DeclaredContainer sidecar{"s", block({{"cpu", "1"}}), true};
  const DeclaredContainer setup = cores("4");
  CHECK(cpu_of({{cores("2")}, {setup}}) == 4000);
  CHECK(cpu_of({{cores("2")}, {sidecar, setup}}) == 5000);
  CHECK(cpu_of({{cores("2")}, {setup, sidecar}}) == 4000);
  CHECK(cpu_of({{cores("3500m")}, {setup, sidecar}}) == 4500);
}

TEST_CASE("the peak is taken for each resource on its own") {
  CHECK(requests_of({{cores("2")}, {asks({{"memory", "1Gi"}})}}) ==
        Resources{{"cpu", 2000}, {"memory", gib}});
}

TEST_CASE("a pod-level request replaces the containers' total, and overhead comes on top") {
  CHECK(cpu_of({{cores("1")}, {}, block({{"cpu", "3"}}), parse_quantities({{"cpu", "250m"}})}) == 3250);
}

TEST_CASE("a pod-level limit is the request only where no container asks") {
  CHECK(requests_of({{cores("1")}, {}, block({}, {{"cpu", "4"}, {"memory", "64"}})}) ==
        Resources{{"cpu", 1000}, {"memory", 64}});
}

TEST_CASE("overhead joins only the limits that exist") {
  const DeclaredPod pod{.containers = {asks({{"cpu", "1"}}, {{"memory", "1Gi"}})},
                        .overhead = parse_quantities({{"cpu", "1"}, {"memory", "1Mi"}})};
  CHECK(to_texts(totals(pod).limits) == QuantityTexts{{"memory", "1025Mi"}});
}

TEST_CASE("the QoS class looks at cpu and memory, in every container or else for the whole pod") {
  const QuantityTexts both = {{"cpu", "1"}, {"memory", "1Gi"}};
  CHECK(qos_class(defaulted({{asks({}, {{gpu, "8"}})}})) == "BestEffort");
  CHECK(qos_class(defaulted({{asks({}, both)}})) == "Guaranteed");
  CHECK(qos_class(defaulted({{asks(both)}})) == "Burstable");
  CHECK(qos_class(defaulted({{asks({}, both)}, {asks({})}})) == "Burstable");
  CHECK(qos_class(defaulted({{asks({})}, {}, block({}, both)})) == "Guaranteed");
}

}  // namespace
}  // namespace poolwright::test
