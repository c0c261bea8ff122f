#include "simulate/service_model.hpp"

#include <poolwright/error.hpp>

#include <algorithm>
#include <cmath>
#include <limits>

#include "hpa/proposal.hpp"
#include "model/metric_meaning.hpp"
#include "model/names.hpp"
#include "model/requests.hpp"
#include "model/validate.hpp"
#include "support/strings.hpp"

namespace poolwright {
namespace {

using Signal = LoadSeries::Signal;
using LoadKind = LoadSeries::Kind;

Time first_dated_load(const Scenario& scenario) {
  Time first = never;
  for (const LoadSeries& load : scenario.loads) first = std::min(first, load.start_seconds.value_or(never));
  return first;
}

/// Only a queue has items to count, and a load on CPUs keeps no GPU busy.
Signal signal_under(Signal named, LoadKind kind) {
  const bool follows = shows_busy_share(named) ? kind != LoadKind::cpu : kind == LoadKind::queue;
  return follows ? named : Signal::none;
}

/// The series of an External metric are summed, and an AverageValue target has the HPA take their mean.
bool is_summed(const ScalingMetric& metric, Signal signal, MetricMeaning::Fold fold) {
  if (is_per_pod(metric)) return false;
  if (fold != MetricMeaning::Fold::unsaid) return fold == MetricMeaning::Fold::sum;
  return !shows_busy_share(signal) || metric.target_type == ScalingMetric::TargetType::average_value;
}

const char* words_for_signal(Signal signal) {
  if (signal == Signal::percent) return "how busy replicas are, from 0 to 100";
  if (signal == Signal::ratio) return "how busy replicas are, from 0 to 1";
  return signal == Signal::rate ? "the load" : "the work that waits or is being done";
}

/// Builds one model.
class ServiceMaker {
 public:
  ServiceMaker(const LiveModel& model, const LoadedTarget& loaded, Basis& basis)
      : model_(model), loaded_(loaded), load_(*loaded.load), basis_(basis) {}

  ServiceModel make() {
    const Scenario& scenario = model_.scenario();
    const Time start = start_of_run(scenario);
    const Time first = first_dated_load(scenario);
    service_.name = loaded_.target.name;
    service_.series = &load_;
    service_.begins = start;
    if (load_.start_seconds)
      service_.begins = start >= earliest_date ? *load_.start_seconds : start + *load_.start_seconds - first;
    service_.load = Steps(load_.levels, service_.begins, load_.repeats ? load_.length_seconds : never);
    service_.ordered = loaded_.target.kind == "StatefulSet" || loaded_.target.kind == "LeaderWorkerSet";
    service_.replicas = replicas_of_workloads(scenario, loaded_.target);
    find_parts();
    measure_replica();
    if (loaded_.scaler != nullptr) adopt(*loaded_.scaler);
    for (const auto& [name, signal] : load_.signals) {
      if (loaded_.scaler == nullptr ||
          std::ranges::count(loaded_.scaler->metrics, name, &ScalingMetric::name) == 0)
        basis_.not_modelled.push_back(
            {load_.place, "Load", "metrics",
             cat("no autoscaler of ", service_.name, " has a metric ", quote(name))});
    }
    return std::move(service_);
  }

 private:
  [[noreturn]] void refuse(std::string field, std::string message, std::string remedy) const {
    throw InputError(
        {"bad-value", load_.place, "Load", std::move(field), std::move(message), std::move(remedy)});
  }

  [[nodiscard]] const PodSpec& pod_of(const ServiceModel::Part& part) const {
    return model_.rules().pod_sets[part.shape].workload->pod;
  }

  void find_parts() {
    const std::vector<Submission>& all = model_.submissions();
    for (const auto& [name, pods] : loaded_.target.workloads) {
      for (JobId job = 0; job < all.size() && all[job].job == nullptr; ++job) {
        for (std::size_t role = 0; role < all[job].roles.size(); ++role) {
          if (all[job].roles[role].workload->name == name)
            service_.parts.push_back({job, role, all[job].roles[role].shape, pods});
        }
      }
    }
  }

  void measure_replica() {
    double limit = 0;
    double gpus = 0;
    for (const ServiceModel::Part& part : service_.parts) {
      const PodSpec& pod = pod_of(part);
      for (const auto& [name, amount] : pod.requests) {
        if (is_accelerator(name)) gpus += real(amount * part.pods);
        if (load_.kind == LoadKind::cpu && name == resource::cpu)
          service_.requested += real(amount * part.pods) / 1000;
      }
      limit += cpu_limit_of(pod) * real(part.pods);
    }
    service_.gpus = std::max(gpus, 1.0);
    if (load_.kind == LoadKind::gpu) service_.requested = gpus;
    service_.per_replica =
        load_.per_replica.value_or(load_.kind == LoadKind::cpu ? limit : service_.requested);
    if (service_.per_replica == 0)
      refuse("type", cat("this is a load on GPUs, and ", service_.name, " requests none"),
             "correct the load's type, or its workload");
    if (std::isinf(service_.per_replica)) {
      basis_.assumptions.push_back(cat(
          service_.name, " has no CPU limit, so a replica takes any load; `perReplica` in a Load sets one."));
    }
  }

  static double cpu_limit_of(const PodSpec& spec) {
    const auto pod = declared_of(spec);
    const auto is_limited = [](const DeclaredContainer& one) {
      return one.resources.limits.contains(resource::cpu);
    };
    const bool limited =
        pod->pod_level.limits.contains(resource::cpu) || std::ranges::all_of(pod->containers, is_limited);
    const std::int64_t thousandths =
        amount_of(to_resources(totals_before_overhead(*pod).limits), resource::cpu);
    return limited && thousandths > 0 ? real(thousandths) / 1000 : std::numeric_limits<double>::infinity();
  }

  /// Unset if the metric follows nothing that is simulated.
  std::optional<ServiceModel::Gauge> gauge_of(const PodScaler& scaler, const ScalingMetric& metric) {
    if (metric.cron) return ServiceModel::Gauge{};
    if (is_of_resource(metric)) {
      const bool relative = metric.target_type == ScalingMetric::TargetType::utilization;
      const ScalingRequest request = scaling_request(pod_of(service_.parts.front()), metric);
      // One that is broken is kept, as it stops the others from scaling down.
      if (!is_served_resource(metric.name) || (relative && request.thousandths.value_or(0) == 0)) {
        basis_.assumptions.push_back(
            cat("The metric ", metric.name, " of ", scaler.name, " always fails: see `check`."));
        return ServiceModel::Gauge{.fails = true};
      }
      if (metric.name != resource::cpu || load_.kind != LoadKind::cpu) return std::nullopt;
      return ServiceModel::Gauge{.request = request.thousandths.value_or(0)};
    }
    const auto given = load_.signals.find(metric.name);
    const MetricMeaning meaning = meaning_of(metric);
    const Signal signal =
        given == load_.signals.end() ? signal_under(meaning.signal, load_.kind) : given->second;
    const bool summed = is_summed(metric, signal, meaning.fold);
    if (signal == Signal::none) return std::nullopt;
    if (std::isinf(service_.per_replica) && signal != Signal::rate)
      refuse("perReplica", cat("the metric ", metric.name, " depends on how much a replica can serve"),
             "set it, or give the pods a CPU limit");
    if (given == load_.signals.end())
      basis_.assumptions.push_back(cat("The metric ", metric.name, " of ", scaler.name, " is taken to show ",
                                       words_for_signal(signal),
                                       summed ? ", summed over replicas" : ", as a mean of replicas",
                                       "; `metrics` in a Load can say otherwise."));
    return ServiceModel::Gauge{.signal = signal, .summed = summed, .needs_pods = meaning.needs_pods};
  }

  void adopt(const PodScaler& scaler) {
    PodScaler own{scaler.name,     {},         scaler.min_replicas, scaler.max_replicas, {},
                  scaler.behavior, scaler.keda};
    for (const ScalingMetric& metric : scaler.metrics) {
      if (const std::optional<ServiceModel::Gauge> gauge = gauge_of(scaler, metric)) {
        own.metrics.push_back(metric);
        service_.gauges.push_back(*gauge);
      } else {
        basis_.not_modelled.push_back(
            {metric.place, object_of(scaler), "",
             cat("the metric ", metric.name, " does not follow a ", name_in(load_kind_words, load_.kind),
                 " load, so it is left out",
                 is_of_resource(metric) ? "" : "; `metrics` in a Load says what it shows")});
      }
    }
    const std::int64_t most =
        most_job_pods / std::ranges::max(service_.parts, {}, &ServiceModel::Part::pods).pods;
    if (own.max_replicas > most) {
      basis_.not_modelled.push_back(
          {scaler.origin.place, object_of(scaler), "", cat("a run takes it to ", most, " replicas at most")});
      own.max_replicas = std::max<std::int64_t>(most, 1);
      own.min_replicas = std::min(own.min_replicas, own.max_replicas);
    }
    if (own.keda) own.keda->created_seconds = own.keda->last_active_seconds = std::nullopt;
    if (service_.replicas > 0)
      service_.replicas = std::clamp(service_.replicas, own.min_replicas, own.max_replicas);
    if (!own.metrics.empty()) service_.scaler = std::move(own);
  }

  const LiveModel& model_;
  const LoadedTarget& loaded_;
  const LoadSeries& load_;
  Basis& basis_;
  ServiceModel service_;
};

}  // namespace

double ServiceModel::served(const Flow& flow) const {
  const double most = capacity(flow.ready);
  return flow.backlog > 0 && !std::isinf(most) ? most : std::min(flow.load, most);
}

double ServiceModel::reading(std::size_t metric, const Flow& flow) const {
  const Gauge& gauge = gauges[metric];
  if (gauge.needs_pods && flow.ready == 0) return 0;
  const double busy = served(flow) / per_replica;
  double total = flow.load;
  if (gauge.signal == Signal::none) total = served(flow) / real(pods_in_replica());
  if (gauge.signal == Signal::backlog) total = flow.backlog + (series->kind == LoadKind::queue ? busy : 0);
  if (shows_busy_share(gauge.signal)) total = when_busy(gauge) * busy;
  return gauge.summed ? total : total / real(std::max<std::int64_t>(flow.ready, 1));
}

double ServiceModel::when_busy(const Gauge& gauge) const {
  return (gauge.signal == Signal::percent ? 100 : 1) * (gauge.summed ? gpus : 1);
}

std::int64_t ServiceModel::pods_in_replica() const {
  std::int64_t pods = 0;
  for (const Part& part : parts) pods += part.pods;
  return pods;
}

bool ServiceModel::is_over_target(const Flow& flow) const {
  const bool waits = flow.backlog > 0 || flow.load > capacity(flow.ready);
  if (!scaler || flow.ready == 0) return waits;
  const hpa::Tolerance tolerance(*scaler);
  bool allows_backlog = false;
  for (std::size_t i = 0; i < gauges.size(); ++i) {
    const ScalingMetric& metric = scaler->metrics[i];
    if (metric.cron || gauges[i].fails) continue;
    allows_backlog = allows_backlog || gauges[i].signal == Signal::backlog;
    const bool shared = !is_per_pod(metric) && metric.target_type == ScalingMetric::TargetType::average_value;
    const double level = reading(i, flow) / (shared ? real(flow.ready) : 1);
    // The HPA drops the fraction of a percent, so it can rest that far beyond its tolerance.
    const double ratio =
        metric.target_type == ScalingMetric::TargetType::utilization
            ? std::floor(level * 100'000 / real(gauges[i].request) + 1e-9) / real(metric.target)
            : level * 1000 / real(metric.target);
    if (ratio > tolerance.most + 1e-9) return true;
  }
  return waits && !allows_backlog;
}

double ServiceModel::load_on_target() const {
  double least = per_replica;
  for (std::size_t i = 0; scaler && i < gauges.size(); ++i) {
    const ScalingMetric& metric = scaler->metrics[i];
    const auto [signal, request, fails, summed, needs_pods] = gauges[i];
    const double target = real(metric.target) / 1000;
    if (metric.cron || fails || signal == Signal::backlog) continue;
    if (signal == Signal::none) {
      const double cores = metric.target_type == ScalingMetric::TargetType::utilization
                               ? real(request) * target / 100
                               : target;
      least = std::min(least, cores * real(pods_in_replica()));
    } else if (signal != Signal::rate) {
      least = std::min(least, per_replica * target / when_busy(gauges[i]));
    } else if (!summed || metric.target_type == ScalingMetric::TargetType::average_value) {
      least = std::min(least, target);
    }
  }
  return std::isinf(least) ? std::max(requested, 1e-3) : least;
}

Time start_of_run(const Scenario& scenario) {
  const Time first_load = first_dated_load(scenario);
  if (!scenario.jobs.empty()) {
    const Time first_job = std::ranges::min_element(scenario.jobs, {}, &Job::submit_seconds)->submit_seconds;
    return first_job >= earliest_date && first_load >= earliest_date ? std::min(first_job, first_load)
                                                                     : first_job;
  }
  if (first_load != never) return first_load;
  Time newest = 0;
  for (const ClusterNode& node : scenario.nodes) newest = std::max(newest, node.created_seconds.value_or(0));
  return newest;
}

std::vector<ServiceModel> service_models(const LiveModel& model, Basis& basis) {
  std::vector<ServiceModel> services;
  services.reserve(model.loaded().size());
  for (const LoadedTarget& loaded : model.loaded())
    services.push_back(ServiceMaker(model, loaded, basis).make());
  return services;
}

}  // namespace poolwright
