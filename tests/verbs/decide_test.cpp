// What `decide` does for any policy. Each policy's own decisions are tested beside it.
#include "simulate/fixtures.hpp"

namespace poolwright::test::replays {

TEST_CASE("decide creates the pods that quota admits, and says why it does not the rest") {
  Scenario scenario = priced_by_the_second();
  scenario.workloads = {{.name = "train", .replicas = 3, .pod = pod_of(1, 1, 1)}};
  scenario.policies.quotas = {{.name = "q", .hard = {{"requests.nvidia.com/gpu", "2"}}}};
  const Decision decision = decide(scenario, {.autoscaler = Autoscaler::node_per_pod});
  CHECK(actions_of(decision) == "provision +1 one; provision +1 one");
  CHECK(decision.change_per_hour == Money{7'200'000});
  CHECK(decision.actions[0].pods.at(0).destination == "new one");
  REQUIRE(decision.unserved.size() == 1);
  CHECK(decision.unserved[0].count == 1);
  CHECK(decision.unserved[0].reason.find("exceeded quota: q") != std::string::npos);
}

TEST_CASE("decide prices a removal, and gives a reason for each node that stays") {
  Scenario scenario = priced_by_the_second();
  scenario.nodes = {node_of(scenario.catalog, "busy", "cpu", "p"),
                    node_of(scenario.catalog, "idle", "one", "p")};
  scenario.workloads = {pods("web", 1, 1)};
  scenario.workloads[0].running = {{"busy", 1}};
  const Decision decision = decide(scenario, {.autoscaler = Autoscaler::node_per_pod});
  CHECK(actions_of(decision) == "empty -idle");
  CHECK(decision.change_per_hour == Money{-3'600'000});
  REQUIRE(decision.kept.size() == 1);
  CHECK(decision.kept[0].node == "busy");
  CHECK(decision.kept[0].price_per_hour == Money{360'000});
}

TEST_CASE("a stock-out is remembered through the state, and then forgotten") {
  Scenario scenario = priced_by_the_second();
  scenario.workloads = {{.name = "train", .pod = pod_of(1, 1, 1)}};
  DecideOptions options{
      .autoscaler = Autoscaler::node_per_pod, .now_seconds = 1000, .state = AutoscalerState()};
  options.out_of_stock = decide(scenario, options).actions.at(0).launch;
  const Decision second = decide(scenario, options);
  CHECK(actions_of(second) == "provision +1 eight");

  scenario.workloads[0].replicas = 9;  // One more than the node on its way holds.
  options.out_of_stock.clear();
  options.state = second.state;
  options.now_seconds = 1179;
  CHECK(actions_of(decide(scenario, options)) == "provision +1 eight");
  options.now_seconds = 1180;
  CHECK(actions_of(decide(scenario, options)) == "provision +1 one");

  options.out_of_stock = {{.instance_type = "two"}};
  CHECK(refusal_of([&] { decide(scenario, options); }) == "bad-option 0 out_of_stock");
}

TEST_CASE("a node that was ordered is not bought again, until it is overdue") {
  for (const Autoscaler autoscaler :
       {Autoscaler::karpenter, Autoscaler::poolwright, Autoscaler::node_per_pod}) {
    INFO(static_cast<int>(autoscaler));
    Scenario scenario = priced_by_the_second();
    scenario.workloads = {{.name = "train", .pod = pod_of(1, 1, 1)}};
    const Decision first = decide(scenario, {.autoscaler = autoscaler, .now_seconds = 1000});
    REQUIRE(actions_of(first) == "provision +1 one");
    const std::int64_t ordered = 1000 + first.after_seconds;
    const auto acts_between = [&](std::int64_t from, std::int64_t to, AutoscalerState& state) {
      std::string acts;
      for (std::int64_t now = ordered + from; now < ordered + to; now += 20) {
        const Decision step =
            decide(scenario, {.autoscaler = autoscaler, .now_seconds = now, .state = state});
        state = step.state;
        if (!step.actions.empty()) acts += actions_of(step);
        CHECK(step.kept.size() <= scenario.nodes.size());
      }
      return acts;
    };
    AutoscalerState state = first.state;
    CHECK(acts_between(10, 900, state) == "");
    CHECK(acts_between(900, 960, state) == "provision +1 one");

    // Once its Node is there, the order no longer stands for room, and a second pod needs a second node.
    state = first.state;
    scenario.nodes = {node_of(scenario.catalog, "came", "one", "p")};
    scenario.workloads[0].running = {{"came", 1}};
    scenario.workloads[0].replicas = 2;
    CHECK(acts_between(200, 260, state) == "provision +1 one");
  }
}

TEST_CASE("one autoscaler's state is refused by another") {
  const Scenario scenario = priced_by_the_second();
  const AutoscalerState state = decide(scenario, {.autoscaler = Autoscaler::karpenter}).state;
  CHECK(refusal_of([&] { decide(scenario, {.autoscaler = Autoscaler::gke, .state = state}); }) ==
        "bad-option 0 state");
}

TEST_CASE("without a state, the autoscaler is followed until it acts; with one, it takes one step") {
  Scenario scenario = priced_by_the_second();
  scenario.workloads = {pods("web", 1, 1)};
  const Decision followed = decide(scenario, {.now_seconds = 1000});
  CHECK(followed.autoscaler == Autoscaler::karpenter);
  CHECK(followed.after_seconds == 1);  // Karpenter's batching window.
  CHECK(actions_of(followed) == "provision +1 cpu");

  const Decision step = decide(scenario, {.now_seconds = 1000, .state = AutoscalerState()});
  CHECK(actions_of(step) == "nothing");
  CHECK(step.again_in_seconds == 1);
  CHECK(actions_of(decide(scenario, {.now_seconds = 1001, .state = step.state})) == "provision +1 cpu");
}

}  // namespace poolwright::test::replays
