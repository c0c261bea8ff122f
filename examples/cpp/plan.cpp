// Plans a model built from plain values.
#include <poolwright/poolwright.hpp>

#include <iostream>

int main() try {
  namespace pw = poolwright;
  const pw::PodSpec trainer{.requests =
                                pw::resources({{"cpu", "2"}, {"memory", "13Gi"}, {"nvidia.com/gpu", "1"}})};

  pw::Scenario scenario{.catalog = pw::builtin_catalog("aws")};
  scenario.pools.push_back(
      {.name = "gpu",
       .requirements = {{"karpenter.k8s.aws/instance-family", pw::Operator::in, {"g5"}},
                        {"karpenter.sh/capacity-type", pw::Operator::in, {"on-demand"}}}});
  scenario.workloads.push_back({.name = "train", .replicas = 2, .pod = trainer});

  const pw::Plan plan = pw::plan(scenario);
  for (const pw::Purchase& nodes : plan.nodes)
    std::cout << nodes.count << " x " << nodes.instance_type << '\n';
  std::cout << '$' << plan.cost_per_hour.dollars() << " an hour; Karpenter would pay $"
            << plan.baselines.karpenter.cost_per_hour.dollars() << '\n';
  return pw::verify(scenario, plan).valid() ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 2;
}
