#include <algorithm>
#include <random>

#include "model/requirements.hpp"
#include "model/taints.hpp"
#include "model/validate.hpp"
#include "support/scenarios.hpp"

namespace poolwright::test {
namespace {

ValueSet set_of(Operator op, std::vector<std::string> values = {}) {
  return ValueSet({"k", op, std::move(values)});
}

/// Which of `1`, `2`, `3`, `x` and absence (`-`) the set admits.
std::string admitted(const ValueSet& set) {
  std::string out;
  for (const char* value : {"1", "2", "3", "x"}) out += set.admits(value) ? value : "";
  return out + (set.admits(std::nullopt) ? "-" : "");
}

Requirement random_requirement(std::mt19937& random) {
  Requirement made{"k", operator_names.at(random() % operator_names.size()).second};
  const bool listed = made.op == Operator::in || made.op == Operator::not_in;
  if (made.op == Operator::exists || made.op == Operator::does_not_exist) return made;
  for (auto count = listed ? 1 + random() % 3 : 1; count > 0; --count) {
    made.values.push_back(listed && random() % 5 == 0 ? "x" : cat(random() % 6));
  }
  return made;
}

TEST_CASE("each operator admits what it does in a node selector") {
  CHECK(admitted(set_of(Operator::in, {"1", "x"})) == "1x");
  CHECK(admitted(set_of(Operator::not_in, {"1", "x"})) == "23-");
  CHECK(admitted(set_of(Operator::exists)) == "123x");
  CHECK(admitted(set_of(Operator::does_not_exist)) == "-");
  CHECK(admitted(set_of(Operator::gt, {"2"})) == "3");
  CHECK(admitted(set_of(Operator::gte, {"2"})) == "23");
  CHECK(admitted(set_of(Operator::lt, {"2"})) == "1");
  CHECK(admitted(set_of(Operator::lte, {"2"})) == "12");
  CHECK(set_of(Operator::gt, {"9"}).admits("10"));
}

TEST_CASE("an intersection admits exactly what every part admits, and its landmarks find a member") {
  std::mt19937 random(7);  // NOLINT(cert-msc32-c,cert-msc51-cpp): a failure must repeat.
  const std::vector<LabelValue> values = {std::nullopt, "-1", "0", "1", "2", "3",
                                          "4",          "5",  "6", "7", "x", "y"};
  for (int round = 0; round < 2000; ++round) {
    CAPTURE(round);
    std::vector<ValueSet> parts;
    ValueSet all;
    for (auto count = 2 + random() % 3; count > 0; --count)
      all.intersect(parts.emplace_back(random_requirement(random)));
    bool inhabited = false;
    for (const LabelValue& value : values) {
      const bool expected =
          std::ranges::all_of(parts, [&](const ValueSet& part) { return part.admits(value); });
      REQUIRE(all.admits(value) == expected);
      inhabited = inhabited || (expected && value);
    }
    std::set<std::string> probes = all.landmarks();
    probes.insert("unnamed");
    REQUIRE(std::ranges::any_of(probes, [&](const std::string& one) { return all.admits(one); }) ==
            inhabited);
  }
}

TEST_CASE("a pool's labels and requirements meet under the current name of each key") {
  const NodePool pool{.requirements = {one_of("failure-domain.beta.kubernetes.io/zone", {"1", "2"}),
                                       one_of(zone, {"2", "3"}), one_of("team", {"1"})},
                      .labels = {{"team", "2"}, {"tier", "x"}}};
  const ValueSets sets = value_sets(pool);
  CHECK(sets.size() == 3);
  CHECK(admitted(sets.at(zone)) == "2");
  CHECK(admitted(sets.at("team")).empty());  // A contradiction, which is not DoesNotExist.
  CHECK(admitted(sets.at("tier")) == "x");
}

TEST_CASE("a toleration matches on key, value and effect, each unless it is left out") {
  const std::vector<Taint> taints = {{"gpu", "yes", Effect::no_execute}};
  const auto passes = [&](const Toleration& one) { return untolerated(taints, std::vector{one}) == nullptr; };
  CHECK(passes({"gpu", "yes", Effect::no_execute}));
  CHECK(passes({"gpu"}));
  CHECK(passes({}));
  CHECK_FALSE(passes({"tpu"}));
  CHECK_FALSE(passes({"gpu", ""}));
  CHECK_FALSE(passes({"gpu", "yes", Effect::no_schedule}));
}

TEST_CASE("every hard taint needs a toleration; a soft one only when it is respected") {
  const std::vector<Taint> taints = {{"a"}, {"soft", "", Effect::prefer_no_schedule}, {"b"}};
  const std::vector<Toleration> both = {{"a"}, {"b"}};
  CHECK(untolerated(taints, std::vector<Toleration>{{"a"}}) == &taints[2]);
  CHECK(untolerated(taints, both) == nullptr);
  CHECK(untolerated(taints, both, SoftTaints::respect) == &taints[1]);
}

TEST_CASE("a scenario built in code is checked, and the fault names its field") {
  Scenario scenario{
      .catalog = {.types = {machine("m", 4, 10)}}, .pools = {{"p"}}, .workloads = {pods("w", 1, 1)}};
  REQUIRE(refusal_of([&] { validate(scenario); }) == "accepted");
  const auto after = [&](const auto& change) {
    Scenario changed = scenario;
    change(changed);
    return refusal_of([&] { inspect(changed); });
  };
  CHECK(after([](Scenario& s) { s.catalog.types.clear(); }) == "empty-catalog 0");
  CHECK(after([](Scenario& s) { s.catalog.types[0].allocatable.erase("pods"); }) ==
        "bad-value 0 allocatable");
  CHECK(after([](Scenario& s) { s.catalog.types[0].offerings = {{Money{-1}}}; }) ==
        "bad-value 0 price_per_hour");
  CHECK(after([](Scenario& s) { s.pools.push_back({"p"}); }) == "duplicate-name 0 name");
  CHECK(after([](Scenario& s) { s.pools[0].limits["cpu"] = -1; }) == "bad-value 0 limits.cpu");
  CHECK(after([](Scenario& s) { s.pools[0].requirements = {{"k", Operator::gt}}; }) ==
        "bad-value 0 requirements.k");
  CHECK(after([](Scenario& s) { s.workloads[0].name = ""; }) == "bad-value 0 name");
  CHECK(after([](Scenario& s) { s.workloads[0].replicas = -1; }) == "bad-value 0 replicas");
  CHECK(after([](Scenario& s) { s.workloads[0].pod.node_affinity = {{{"k"}}}; }) ==
        "bad-value 0 node_affinity.k");
  CHECK(after([](Scenario& s) { s.daemon_sets = {{"d", pods("", 1, -1).pod}}; }) ==
        "bad-value 0 requests.cpu");
  CHECK(after([](Scenario& s) { s.workloads.push_back(pods("x", 999'999, 1)); }) == "accepted");
  CHECK(after([](Scenario& s) { s.workloads.push_back(pods("x", 1'000'000, 1)); }) == "too-large 0 replicas");
}

}  // namespace
}  // namespace poolwright::test
