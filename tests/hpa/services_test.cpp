// The closed loop. A node boots in 120 s and pulls in 60, and a second of `cpu` costs $0.0001.
#include "autoscale/policy.hpp"
#include "simulate/fixtures.hpp"
#include "support/random.hpp"
#include "support/scalers.hpp"

namespace poolwright::test::scaling {
namespace {

using replays::logged;
using replays::times_of;

Scenario served(const std::string& text) {
  Scenario scenario = read_text(text);
  Scenario priced = replays::priced_by_the_second();
  scenario.catalog = std::move(priced.catalog);
  scenario.pools = std::move(priced.pools);
  return scenario;
}

Simulation an_hour_of(const Scenario& scenario, Autoscaler autoscaler = Autoscaler::node_per_pod) {
  SimulateOptions options = logged(autoscaler);
  options.until_seconds = hour;
  return simulate(scenario, options);
}

/// Such as `600 1 to 4, 900 4 to 1`.
std::string scalings_of(const Simulation& run) {
  std::vector<std::string> found;
  for (const Event& event : run.log.value().events) {
    if (event.kind == "scale")
      found.push_back(cat(event.seconds, ' ', event.message.substr(0, event.message.find(':'))));
  }
  return join(found);
}

std::string at_half() {
  return hpa_of("minReplicas: 1, maxReplicas: 10, targetCPUUtilizationPercentage: 50", "v1");
}

std::string rising_to(std::string_view cores, std::string_view more = "") {
  return load_of(cat("type: cpu, levels: [{from: 0, value: 250m}, {from: 10m, value: ", cores,
                     "}, {from: 30m, value: 250m}], ", more));
}

TEST_CASE("a Deployment at 50% of its CPU follows its load, and boot time delays relief") {
  const Simulation run = an_hour_of(served(web() + at_half() + rising_to("1")));
  // The last sync to ask for 4 is at 1785, and is remembered for 300 s.
  CHECK(scalings_of(run) == "600 1 to 4, 2085 4 to 1");
  CHECK(lifetimes_of(run) == "cpu 0-3600, cpu 600-2085, cpu 600-2085, cpu 600-2085");
  const ServiceRun& service = run.services.at(0);
  CHECK(service.seconds_over_target == 180);
  CHECK(service.seconds_backlogged == 0);
  CHECK(service.mean_replicas == doctest::Approx(1 + 3 * 1485 / 3600.0));
  CHECK(service.cost.micros == 100 * (3600 + 3 * 1485));
  CHECK(run.cost == service.cost);
  CHECK(run.evictions == 0);
  CHECK(run.stuck.empty());
}

TEST_CASE("Karpenter buys a node only for the replicas that no node has room for") {
  // 2.5 cores at 250m each is 10 pods, of which a node holds 8.
  const Simulation run = an_hour_of(served(web() + at_half() + rising_to("2.5")), Autoscaler::karpenter);
  CHECK(scalings_of(run) == "600 1 to 4, 615 4 to 8, 630 8 to 10, 2085 10 to 1");
  CHECK(times_of(run, "launch") == "1 p-0, 631 p-1");
  CHECK(run.services.at(0).seconds_at_maximum == 2085 - 630);
  // The node with the most pods loses them first, so the last one left is on the second.
  CHECK(times_of(run, "delete").ends_with("p-0"));
}

TEST_CASE("work beyond a CPU limit waits, or is dropped") {
  const std::string fixed = web("replicas: 1", "limits: {cpu: 500m}");
  // For 1200 s half a core is short. Then a quarter is spare, for the 1800 s that are left.
  const ServiceRun waiting = an_hour_of(served(fixed + rising_to("1"))).services.at(0);
  CHECK(waiting.scaler.empty());
  CHECK(waiting.peak_backlog == doctest::Approx(600));
  CHECK(waiting.final_backlog == doctest::Approx(150));
  CHECK(waiting.seconds_backlogged == 3000);
  const ServiceRun shedding = an_hour_of(served(fixed + rising_to("1", "maxBacklog: 0"))).services.at(0);
  CHECK(shedding.dropped == doctest::Approx(600));
  CHECK(shedding.peak_backlog == 0);
  CHECK(shedding.seconds_over_target == 1200);
}

TEST_CASE("a queue wakes its workers from zero, and they go when it is empty") {
  const Simulation run = an_hour_of(served(web("replicas: 0") + keda_of("maxReplicaCount: 4") +
                                           load_of("type: queue, perReplica: 1, levels: [{from: 0, value: "
                                                   "0}, {from: 10m, value: 2}, {from: 15m, value: 0}]")));
  CHECK(scalings_of(run) == "630 0 to 1, 645 1 to 4, 1260 4 to 0");
  // 420 items by 810, when one worker is up; 435 by 825, when all are; 285 by 900; none 71.25 s later.
  const ServiceRun& service = run.services.at(0);
  CHECK(service.peak_backlog == doctest::Approx(435));
  CHECK(service.seconds_backlogged == doctest::Approx(371.25));
  const double item_seconds = 420 * 210 / 2.0 + 855 * 15 / 2.0 + 720 * 75 / 2.0 + 285 * 71.25 / 2;
  CHECK(service.mean_delay_seconds == doctest::Approx(item_seconds / 600));
  CHECK(run.cost.micros == 100 * (630 + 3 * 615));
}

TEST_CASE("steady arrivals that never queue still keep a worker") {
  const Simulation run =
      an_hour_of(served(web("replicas: 1") + keda_of() +
                        load_of("type: queue, perReplica: 1, levels: [{from: 0, value: 0.5}]")));
  CHECK(scalings_of(run) == "");
}

TEST_CASE("GPU use cannot pass 100%, so it climbs in steps, and a model takes time to load") {
  const std::string text =
      web("", "limits: {nvidia.com/gpu: 1}") + hpa_on(on_pods("DCGM_FI_DEV_GPU_UTIL", "50")) +
      load_of(
          "type: gpu, startup: 2m, maxBacklog: 0, levels: [{from: 0, value: 0.5}, {from: 10m, value: 3}]");
  const Simulation run = an_hour_of(served(text));
  // Each doubling takes 120 + 60 + 120 s. Four GPUs at 75% ask for six.
  CHECK(scalings_of(run) == "600 1 to 2, 900 2 to 4, 1200 4 to 6");
  CHECK(run.services.at(0).dropped == doctest::Approx(2 * 300 + 1 * 300));
  CHECK(run.services.at(0).seconds_over_target == 900);
}

TEST_CASE("a quota holds replicas back, and what they give up goes to a job that waits") {
  Scenario scenario =
      served(web() + at_half() + rising_to("1") + one_line("v1", "ResourceQuota", "hard: {pods: 3}"));
  scenario.jobs = {job_of("first", 0, 1, pod_of(1, 1)), job_of("late", 1000, 60, pod_of(1, 1))};
  const Simulation run = an_hour_of(scenario);
  const ServiceRun& service = run.services.at(0);
  CHECK(service.seconds_held_back == 2085 - 600);
  CHECK(service.held_back_by == Containing{"exceeded quota"});
  CHECK(service.seconds_over_target == 1200);  // Three pods are at 66%.
  CHECK(times_of(run, "start") == "180 first, 2265 late");
}

TEST_CASE("a pool's limit holds replicas back") {
  Scenario scenario = served(web() + at_half() + rising_to("1"));
  scenario.pools[0].limits = {{"nodes", 1}};
  scenario.catalog.types = {machine("cpu", 1, 36)};
  const ServiceRun service = an_hour_of(scenario, Autoscaler::cluster_autoscaler).services.at(0);
  CHECK(service.held_back_by == "the pools that it fits are at their limits");
  CHECK(service.seconds_held_back == 2085 - 600);
}

TEST_CASE("a LeaderWorkerSet scales by whole groups") {
  const std::string pod = template_of("limits: {nvidia.com/gpu: 1}");
  const std::string text =
      one_line("leaderworkerset.x-k8s.io/v1", "LeaderWorkerSet",
               cat("leaderWorkerTemplate: {size: 3, leaderTemplate: ", pod, ", workerTemplate: ", pod, '}')) +
      hpa_of(cat("maxReplicas: 5, metrics: [", on_pods("gpu_utilization", "50"), ']'), "v2",
             "LeaderWorkerSet") +
      load_of("type: gpu, levels: [{from: 0, value: 1.5}, {from: 10m, value: 3}, {from: 30m, value: 1.5}]");
  const Simulation run = an_hour_of(served(text));
  CHECK(scalings_of(run) == "600 1 to 2, 2085 2 to 1");
  CHECK(run.cost.micros == 1000 * 3 * (3600 + 1485));
}

TEST_CASE("a metric that the load does not move is left out, and one that is broken stops scaling down") {
  const Simulation memory =
      an_hour_of(served(web() + hpa_on(cat(on_resource(), ',', on_resource("memory"))) + rising_to("1")));
  CHECK(scalings_of(memory) == "600 1 to 4, 2085 4 to 1");
  CHECK(memory.basis.not_modelled.back().message == Containing{"memory does not follow a cpu load"});
  CHECK(scalings_of(an_hour_of(served(web() + hpa_on(cat(on_resource(), ',', on_resource(gpu))) +
                                      rising_to("1")))) == "600 1 to 4");
  CHECK(an_hour_of(served(web() + at_half())).basis.not_modelled.back().message == Containing{"has no load"});
}

TEST_CASE("a run lasts as long as its load, and dated jobs share its clock") {
  Scenario scenario = served(web() + at_half() + rising_to("1", "start: '2026-03-02T00:00:00Z', length: 2h"));
  CHECK(simulate(scenario).duration_seconds == 2 * hour);
  const std::int64_t start = scenario.loads[0].start_seconds.value();
  scenario.jobs = {job_of("j", start - 300, 60, pod_of(1, 1))};
  const Simulation run = simulate(scenario, logged());
  CHECK(scalings_of(run) == "900 1 to 4, 2385 4 to 1");
  CHECK(run.duration_seconds == 2 * hour + 300);
  scenario.jobs[0].submit_seconds = 40;
  CHECK(scalings_of(simulate(scenario, logged())) == "600 1 to 4, 2085 4 to 1");
}

/// The same load, with a level for every sync, so that none is passed over.
Scenario with_restless_load(Scenario scenario) {
  LoadSeries& load = scenario.loads[0];
  const std::vector<LoadSeries::Level> changes = std::exchange(load.levels, {});
  auto level = changes.begin();
  for (std::int64_t time = 0; time < load.length_seconds; time += 15) {
    while (std::next(level) != changes.end() && std::next(level)->from_seconds <= time) ++level;
    load.levels.push_back({time, level->value});
  }
  return scenario;
}

TEST_CASE("under every policy, syncs that are passed over change nothing, and the bounds hold") {
  const std::array scalers{at_half(),
                           hpa_of(cat("maxReplicas: 10, metrics: [", on_resource(),
                                      "], behavior: {scaleUp: {stabilizationWindowSeconds: 60}, scaleDown: "
                                      "{policies: [{type: Pods, value: 1, periodSeconds: 200}]}}")),
                           keda_of("maxReplicaCount: 10, pollingInterval: 50, cooldownPeriod: 500")};
  std::int64_t scalings = 0;
  for (std::uint64_t seed = 0; seed < 30; ++seed) {
    CAPTURE(seed);
    Random random(seed);
    Scenario scenario = served(web() + scalers.at(seed % 3) +
                               load_of(cat("type: ", seed % 3 == 2 ? "queue" : "cpu",
                                           ", perReplica: 1, startup: 40s, levels: [{from: 0, value: 0}]")));
    LoadSeries& load = scenario.loads[0];
    for (int k = 0; k < 12; ++k)
      load.levels.push_back({load.levels.back().from_seconds + 15 * random.between(1, 120),
                             0.1 * real(std::max<std::int64_t>(random.between(-10, 25), 0))});
    load.length_seconds = load.levels.back().from_seconds + hour;
    SimulateOptions options = logged(static_cast<Autoscaler>(seed % 5));
    options.conditions.node_failures_per_hour = seed % 2 == 0 ? 0 : 0.2;
    const Simulation run = simulate(scenario, options);
    const Simulation restless = simulate(with_restless_load(scenario), options);
    CHECK(scalings_of(run) == scalings_of(restless));
    CHECK(run.cost == restless.cost);
    CHECK(run.floor <= run.cost);
    const ServiceRun& service = run.services.at(0);
    CHECK(service.seconds_over_target == doctest::Approx(restless.services.at(0).seconds_over_target));
    CHECK(service.max_replicas <= 10);
    CHECK(service.cost.micros + run.idle_cost.micros == run.cost.micros);
    scalings += service.scale_ups + service.scale_downs;
  }
  CHECK(scalings > 200);
}

TEST_CASE("a schedule has replicas Ready when a daily load comes") {
  const Scenario scenario = served(web() + at_half() +
                                   load_of("type: cpu, repeat: 24h, levels: [{from: 0, value: 250m}, {from: "
                                           "8h, value: 1}, {from: 16h, value: 250m}]"));
  SimulateOptions options = logged();
  options.until_seconds = 72 * hour;
  options.forecast_period_seconds = 0;
  const Forecast forecast = simulate(scenario, options).services.at(0).forecast.value();
  CHECK(forecast.held_out_seconds == 24 * hour);
  CHECK(forecast.mean_load == doctest::Approx(0.5));
  CHECK(forecast.naive_error == 0);
  CHECK(forecast.error < 0.02);
  CHECK(forecast.lead_seconds == 240);
  CHECK(forecast.instance_type == "cpu");
  const auto at = [&](std::int64_t seconds) {
    return *std::prev(
        std::ranges::upper_bound(forecast.schedule, 72 * hour + seconds, {}, &WarmStep::seconds));
  };
  CHECK(at(3 * hour).replicas == 1);
  CHECK(at(8 * hour - 240).replicas == 4);
  CHECK(at(12 * hour).replicas == 4);
  CHECK(at(12 * hour).nodes == 1);
  CHECK(at(20 * hour).replicas == 1);
  CHECK(forecast.trial.value().seconds_over_target == 180);
  CHECK(forecast.trial.value().seconds_over_target_warmed == 0);
  // Three nodes, each from 240 s early. They also stay as long as they would have.
  CHECK(forecast.trial.value().extra_cost.micros == 100 * 3 * 240);

  options.until_seconds = 71 * hour;
  const Simulation brief = simulate(scenario, options);
  CHECK_FALSE(brief.services.at(0).forecast);
  CHECK(join(brief.basis.assumptions) == Containing{"it takes 3 periods of 24h"});
}

TEST_CASE("a trigger's query says whether it is a sum or a mean") {
  const auto under = [](std::string_view query, std::string_view aim, int threshold) {
    const std::string trigger = cat("{type: prometheus, metricType: ", aim, ", metadata: {threshold: '",
                                    threshold, "', query: '", query, "'}}");
    return an_hour_of(served(web("", "limits: {nvidia.com/gpu: 1}") + keda_of("minReplicaCount: 1", trigger) +
                             load_of("type: gpu, maxBacklog: 0, levels: [{from: 0, value: 3}]")))
        .services.at(0)
        .max_replicas;
  };
  // Three busy GPUs sum to 300, which is 50 for each of six replicas.
  CHECK(under("sum(DCGM_FI_DEV_GPU_UTIL)", "AverageValue", 50) == 6);
  CHECK(under("avg(DCGM_FI_DEV_GPU_UTIL)", "Value", 50) == 6);
  CHECK(under("sum(DCGM_FI_PROF_GR_ENGINE_ACTIVE) * 100", "AverageValue", 50) == 6);
  CHECK(under(R"(sum(DCGM_FI_DEV_GPU_UTIL{pod=~"mem-cache.*"}))", "AverageValue", 50) == 6);
  // A mean is at most 100, and the HPA divides it by the target.
  CHECK(under("avg by (app) (DCGM_FI_DEV_GPU_UTIL)", "AverageValue", 50) == 2);
}

TEST_CASE("each GPU of a replica adds to a sum of utilisation") {
  const Scenario scenario =
      read_text(web("", "limits: {nvidia.com/gpu: 2}") + hpa_on(on_external("100", "dcgm_gpu_util")) +
                load_of("type: gpu, maxBacklog: 0, levels: [{from: 0, value: 4}]"));
  // Four busy GPUs sum to 400, at 100 for each replica.
  CHECK(an_hour_of(scenario).services.at(0).max_replicas == 4);
}

TEST_CASE("a metric that pods report cannot wake them") {
  const auto woken = [](std::string_view query) {
    return an_hour_of(
               served(web("replicas: 0") +
                      keda_of("maxReplicaCount: 1",
                              cat("{type: prometheus, metadata: {threshold: '5', query: '", query, "'}}")) +
                      load_of("type: queue, perReplica: 1, levels: [{from: 0, value: 0.5}]")))
               .services.at(0)
               .max_replicas > 0;
  };
  CHECK(woken("sum(jobs_to_generate_from_template)"));
  CHECK(woken("sum(rate(gateway_duration_seconds_count[1m]))"));
  CHECK_FALSE(woken("sum(vllm:num_requests_waiting)"));
}

}  // namespace
}  // namespace poolwright::test::scaling
