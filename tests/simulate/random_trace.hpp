// Seeded traces: a few real machine types at random prices, pools for them, jobs, and what gets in their way.
#pragma once

#include <array>

#include "support/clouds.hpp"
#include "support/live.hpp"
#include "support/random.hpp"

namespace poolwright::test {

struct RandomTrace {
  enum class Hardship {
    none,    ///< Nothing is scarce, though nodes may be lost.
    queues,  ///< Jobs are single pods. They wait for quota, limits and stock, which have room for any one.
    any,     ///< Jobs may be too large, and gangs may deadlock.
  };
  Hardship hardship = Hardship::none;
  Scenario scenario{};
  SimulateOptions options{};
};

class TraceMaker {
 public:
  /// Each autoscaler mostly gets the kind of pools that it is for.
  TraceMaker(std::uint64_t seed, Autoscaler autoscaler)
      : random_(seed),
        trace_{.hardship = static_cast<RandomTrace::Hardship>(seed % 3),
               .options = {.autoscalers = {autoscaler}, .seed = seed, .log = true, .threads = 1}} {
    const bool usual = !random_.one_in(5);
    const bool either = random_.one_in(2);
    const bool grouped = autoscaler == Autoscaler::cluster_autoscaler || autoscaler == Autoscaler::gke;
    const auto cloud = static_cast<Cloud>(random_.between(0, 2));
    make_catalog(usual && autoscaler == Autoscaler::gke ? Cloud::gcp : cloud);
    if (usual && (grouped || autoscaler == Autoscaler::karpenter) ? grouped : either) {
      make_groups(autoscaler == Autoscaler::gke);
    } else {
      make_node_pools();
    }
    make_conditions();
    make_controllers();
    if (scarce()) make_quotas();
    if (scarce() && random_.one_in(2)) make_stock();
    for (std::int64_t left = random_.between(4, 24); left > 0; --left) add_job();
    add_bystanders();
  }

  [[nodiscard]] const RandomTrace& trace() const { return trace_; }

 private:
  [[nodiscard]] bool scarce() const { return trace_.hardship != RandomTrace::Hardship::none; }
  [[nodiscard]] bool harsh() const { return trace_.hardship == RandomTrace::Hardship::any; }
  template <class T>
  T pick(std::initializer_list<T> values) {
    return std::data(values)[random_.between(0, std::ssize(values) - 1)];
  }
  const InstanceType& any_type() { return scenario_.catalog.types[random_.between(0, 4)]; }

  /// Each cloud has types of 4 and 16 cores, and of 1, 4 and 8 GPUs.
  void make_catalog(Cloud cloud) {
    static const std::array<std::pair<const char*, std::vector<std::string>>, 3> names{
        {{"aws", {"m5.xlarge", "m5.4xlarge", "g4dn.xlarge", "g4dn.12xlarge", "g4dn.metal"}},
         {"gcp", {"n2-standard-4", "n2-standard-16", "g2-standard-4", "g2-standard-48", "g2-standard-96"}},
         {"azure",
          {"Standard_D4s_v5", "Standard_D16s_v5", "Standard_NC4as_T4_v3", "Standard_NC64as_T4_v3",
           "Standard_ND96amsr_A100_v4"}}}};
    const auto& [name, types] = names.at(static_cast<std::size_t>(cloud));
    scenario_.catalog = clouds::catalog(name, types);
    std::erase_if(scenario_.catalog.types,
                  [&all = types](const InstanceType& one) { return std::ranges::count(all, one.name) == 0; });
    REQUIRE(scenario_.catalog.types.size() == 5);
    zones_.resize(random_.between(1, 3));
    for (InstanceType& type : scenario_.catalog.types) {
      const std::int64_t price = (type.hardware.vcpus + 10 * type.hardware.accelerator_count) * 1000;
      const Money on_demand{price * random_.between(30, 60)};
      type.offerings.clear();
      for (const std::string& one : zones_) {
        type.offerings.push_back({on_demand, CapacityType::on_demand, one});
        type.offerings.push_back({Money{price * random_.between(8, 29)}, CapacityType::spot, one});
      }
    }
  }

  Disruption any_disruption() {
    Disruption settings;
    settings.consolidate_after_seconds = pick({0, 0, 30, 600});
    if (random_.one_in(4)) settings.consolidation = Consolidation::when_empty;
    if (random_.one_in(3)) settings.budgets = {{.nodes = 100}};
    if (harsh() && random_.one_in(3)) settings.expire_after_seconds = random_.between(1, 4) * hour;
    if (harsh() && random_.one_in(3)) settings.termination_grace_seconds = 10 * minute;
    return settings;
  }

  void make_node_pools() {
    for (const bool has_gpus : {false, true}) {
      NodePool pool{.name = has_gpus ? "gpu" : "cpu", .weight = pick({0, 10})};
      std::vector<std::string> types;
      for (const InstanceType& type : scenario_.catalog.types) {
        if ((type.hardware.accelerator_count > 0) == has_gpus) types.push_back(type.name);
      }
      pool.requirements = {one_of(instance_type, types), one_of(capacity_type, {"on-demand", "reserved"})};
      if (random_.one_in(2)) pool.requirements.back().values.emplace_back("spot");
      if (has_gpus) pool.taints = {{gpu}};
      if (scarce() && random_.one_in(2))
        pool.limits[has_gpus ? gpu : "cpu"] = random_.between(8, 20) * (has_gpus ? 1 : 2000);
      if (scarce() && random_.one_in(6)) pool.limits["nodes"] = random_.between(1, 4);
      pool.disruption = any_disruption();
      scenario_.pools.push_back(std::move(pool));
    }
  }

  void make_groups(bool may_provision) {
    const bool provisions = may_provision && scenario_.catalog.cloud == Cloud::gcp && random_.one_in(2);
    for (const InstanceType& type : scenario_.catalog.types) {
      if (provisions && !random_.one_in(4)) continue;
      NodeGroup group{.name = cat("group", scenario_.pools.size()),
                      .instance_types = {type.name},
                      .min_nodes = !provisions && random_.one_in(6) ? 1 : 0,
                      .max_nodes = scarce() ? random_.between(1, 4) : 200,
                      .spot = random_.one_in(4)};
      if (random_.one_in(3)) group.zones = {zones_.front()};
      if (type.hardware.accelerator_count > 0) group.taints = {{gpu}};
      if (random_.one_in(3)) group.settings.max_unavailable = std::exchange(group.settings.max_surge, 0);
      scenario_.pools.push_back(pool_of(group));
    }
    if (!provisions) return;
    const std::int64_t gpus = scarce() ? random_.between(8, 20) : 1000;
    scenario_.pools.push_back(pool_of(
        AutoProvisioning{.limits = {{"cpu", gpus * 16'000}, {"memory", gpus * 64 * gib}, {"L4", gpus}}}));
  }

  void make_conditions() {
    Conditions& conditions = trace_.options.conditions;
    conditions = {.boot_seconds = pick({0, 20, 120, 300}),
                  .device_plugin_seconds = pick({0, 0, 45}),
                  .pull_seconds = pick({0, 60}),
                  .checkpoint_seconds = pick({300, 900, harsh() ? 0 : 60}),
                  .spot_interruptions_per_hour = pick({0.0, 0.3})};
    // A failed node that nothing repairs counts against its pool's limits for good.
    if (trace_.hardship != RandomTrace::Hardship::queues)
      conditions.node_failures_per_hour = pick({0.0, 0.15});
    if (random_.one_in(3)) conditions.upgrade_every_seconds = 3 * hour;
    if (harsh() && random_.one_in(5)) trace_.options.until_seconds = random_.between(1, 4 * hour);
  }

  void make_controllers() {
    auto& [karpenter, autoscaler, scheduler] = scenario_.controllers;
    karpenter.spot_to_spot_consolidation = random_.one_in(2);
    karpenter.node_repair = random_.one_in(2);
    autoscaler.expanders = {pick({Expander::least_waste, Expander::random, Expander::most_pods,
                                  Expander::least_nodes, Expander::price})};
    autoscaler.balance_similar_node_groups = random_.one_in(3);
    autoscaler.scale_down_unneeded_seconds = pick({0, 600});
    autoscaler.scale_down_delay_after_add_seconds = pick({0, 600});
    scheduler = {pick({Scoring::spread, Scoring::pack}), random_.one_in(2)};
  }

  /// Namespace `a` may have a ResourceQuota, and `b` a queue, with a flavor for each of the first zones.
  void make_quotas() {
    Policies& policies = scenario_.policies;
    if (random_.one_in(2)) {
      policies.quotas = {
          {"team",
           "a",
           {{cat("requests.", gpu), cat(random_.between(8, 16))}, {"pods", cat(random_.between(2, 9))}}}};
    }
    if (random_.one_in(2)) return;
    ClusterQueue queue{.name = "queue", .resource_groups = {{}}, .strict_fifo = random_.one_in(2)};
    for (const std::string& one : std::span(zones_).first(random_.between(1, std::ssize(zones_)))) {
      policies.resource_flavors.push_back({one, {{zone, one}}});
      queue.resource_groups[0].push_back(
          {one, {{"cpu", "999"}, {"memory", "9Ti"}, {gpu, cat(random_.between(8, 16))}}});
      if (!harsh()) break;  // Some groups have no nodes in the other zones.
    }
    policies.cluster_queues = {queue};
    policies.local_queues = {{"queue", "b", "queue"}};
  }

  void make_stock() {
    Stock stock{.levels = {{0, random_.between(0, 3)}}};
    if (random_.one_in(2)) stock.instance_types = {any_type().name};
    if (random_.one_in(2)) stock.zones = {zones_.back()};
    if (random_.one_in(2)) stock.capacity_type = CapacityType::spot;
    for (std::int64_t left = random_.between(0, 4); left > 0; --left)
      stock.levels.push_back(
          {stock.levels.back().from_seconds + random_.between(1, hour), random_.between(0, 4)});
    if (!harsh()) stock.levels.back().nodes = 20;
    if (harsh() && random_.one_in(2)) stock.repeat_seconds = stock.levels.back().from_seconds + hour;
    scenario_.stock = {stock};
  }

  PodSpec any_pod(const std::string& space, std::int32_t priority) {
    const std::int64_t gpus = pick({0, 0, 1, 1, 1, 2, 4, harsh() && random_.one_in(9) ? 9 : 8});
    const std::int64_t scale = gpus == 0 ? pick({1, 4}) : gpus;
    PodSpec pod = pod_of(1, random_.between(1, 5) * 2 * scale, gpus);
    pod.requests["cpu"] = random_.between(1, 3) * scale * 1000;
    pod.namespace_name = space;
    pod.priority = priority;
    pod.tolerations.push_back({.key = "kubernetes.azure.com/scalesetpriority"});
    pod.labels = {{"guarded", random_.one_in(4) ? "yes" : "no"}};
    pod.do_not_disrupt = random_.one_in(5);
    if (pod.do_not_disrupt) pod.safe_to_evict = false;
    return pod;
  }

  void add_job() {
    const std::string space = pick({"a", "b"});
    const std::int32_t priority = pick({0, 0, 0, 5});
    const bool single = trace_.hardship == RandomTrace::Hardship::queues;
    const std::int64_t last = scenario_.jobs.empty() ? 1000 : scenario_.jobs.back().submit_seconds;
    Job job = job_of(
        cat(space, "/job", scenario_.jobs.size()), last + random_.between(0, pick({0, 20, 1800})),
        random_.between(0, pick({30, 900, 9000})), any_pod(space, priority), single ? 1 : pick({1, 1, 2, 4}));
    if (!single && random_.one_in(6))
      job.roles.push_back({std::make_shared<PodSpec>(any_pod(space, priority))});
    if (random_.one_in(4)) job.checkpoint_seconds = random_.between(1, 600);
    if (!scenario_.jobs.empty() && random_.one_in(5))
      job.after = {scenario_.jobs[random_.between(0, std::ssize(scenario_.jobs) - 1)].name};
    if (space == "b" && !scenario_.policies.local_queues.empty()) job.queue = "queue";
    scenario_.jobs.push_back(std::move(job));
  }

  void add_bystanders() {
    if (random_.one_in(3)) {
      scenario_.daemon_sets = {{"agent", {.requests = {{"cpu", 300}}, .tolerations = {Toleration{}}}}};
    }
    if (random_.one_in(4)) {
      scenario_.reservations = {
          {"booked", any_type().name, zones_.front(), random_.between(1, 2), Money{pick({0, 400'000})}}};
    }
    if (random_.one_in(4)) {
      scenario_.disruption_budgets = {
          {.name = "guard",
           .namespace_name = "a",
           .selector = {one_of("guarded", {"yes"})},
           .max_unavailable = PodDisruptionBudget::Amount{random_.between(0, 1)}}};
    }
    if (trace_.hardship == RandomTrace::Hardship::queues || !random_.one_in(3)) return;
    scenario_.workloads = {{"web", "Deployment", random_.between(1, 5), pod_of(1, 2)}};
    scenario_.workloads[0].pod.tolerations = {{.key = "kubernetes.azure.com/scalesetpriority"}};
  }

  Random random_;
  RandomTrace trace_;
  Scenario& scenario_ = trace_.scenario;
  std::vector<std::string> zones_{"z1", "z2", "z3"};
};

}  // namespace poolwright::test
