// Replays the log of a RandomTrace against its scenario, with none of the simulator's code.
//
// The log does not say which of a job's roles a pod has, so some of its pods are taken to be the smallest.
#pragma once

#include <cmath>
#include <numeric>
#include <set>

#include "random_trace.hpp"

namespace poolwright::test {

class LogAudit {
 public:
  LogAudit(const RandomTrace& trace, const Simulation& result)
      : trace_(trace), scenario_(trace.scenario), result_(result), log_(result.log.value()) {
    for (const NodeRecord& node : log_.nodes) {
      hosts_[node.name] = {
          &node, &*std::ranges::find(scenario_.catalog.types, node.instance_type, &InstanceType::name),
          &*std::ranges::find(scenario_.pools, node.pool, &NodePool::name)};
    }
    for (const Job& job : scenario_.jobs) {
      tenants_[job.name].job = &job;
      for (const JobRole& role : job.roles) tenants_[job.name].add(*role.pod, role.replicas);
    }
    for (const Workload& one : scenario_.workloads) tenants_[one.name].add(one.pod, one.replicas);
    for (const Event& event : log_.events) {
      expect(event.seconds >= now_, "time runs backwards");
      if (event.seconds > now_) check_limits();
      now_ = event.seconds;
      if (hosts_.contains(event.subject)) follow(event, hosts_.at(event.subject));
      if (tenants_.contains(event.subject)) follow(event, tenants_.at(event.subject));
    }
    check_limits();
    now_ = result.duration_seconds;
    check_jobs();
    check_costs();
    check_gpu_hours();
  }

  [[nodiscard]] const std::vector<std::string>& faults() const { return faults_; }

 private:
  static constexpr std::int64_t not_yet = -1;

  struct Host {
    const NodeRecord* record = nullptr;
    const InstanceType* type = nullptr;
    const NodePool* pool = nullptr;
    bool exists = false;
    bool cordoned = false;
    bool failed = false;
    std::int64_t ready = not_yet;
    std::map<std::string, std::int64_t> pods{};  ///< By tenant.
  };
  /// A job or a workload.
  struct Tenant {
    const Job* job = nullptr;
    std::vector<const PodSpec*> pods{};
    std::int64_t admitted = 0;
    std::int64_t started = not_yet;  ///< While it runs.
    std::int64_t stopped = not_yet;  ///< When it was last interrupted.
    std::int64_t waited = not_yet;
    std::int64_t finished = not_yet;
    std::int64_t done = 0;
    std::int64_t lost = 0;
    std::int64_t restarts = 0;
    bool submitted = false;
    bool stuck = false;

    void add(const PodSpec& pod, std::int64_t count) { pods.insert(pods.end(), count, &pod); }
    /// The least that so many of its pods request.
    [[nodiscard]] std::int64_t need(const std::string& resource, std::int64_t count) const {
      std::vector<std::int64_t> each;
      each.reserve(pods.size());
      for (const PodSpec* pod : pods)
        each.push_back(resource == "pods" ? 1 : amount(pod->requests, resource));
      std::ranges::sort(each);
      return std::reduce(each.begin(), each.begin() + std::min(count, std::ssize(each)));
    }
    [[nodiscard]] std::int64_t gpus() const { return need(gpu, std::ssize(pods)); }
  };

  static std::int64_t amount(const Resources& all, const std::string& name) {
    return all.contains(name) ? all.at(name) : 0;
  }
  static std::int64_t sum(const auto& by_name, const auto& figure) {
    std::int64_t total = 0;
    for (const auto& [name, one] : by_name) total += figure(one);
    return total;
  }
  void expect(bool holds, const auto&... fault) {
    if (!holds) faults_.push_back(cat("at ", now_, ": ", fault...));
  }

  void follow(const Event& event, Host& host) {
    const std::string& name = event.subject;
    expect(host.exists != (event.kind == "launch"), event.kind, " of ", name, " is out of order");
    if (event.kind == "launch") {
      host.exists = true;
      expect(host.record->launch_seconds >= now_, name, " is billed before its launch");
      check_stock(host);
      if (now_ == 0 && event.message.ends_with("minimum")) host.ready = 0;
    } else if (event.kind == "ready") {
      host.ready = now_;
      expect(now_ >= host.record->launch_seconds + trace_.options.conditions.boot_seconds, name,
             " boots early");
    } else if (event.kind == "delete") {
      host.exists = false;
      expect(host.pods.empty(), name, " is deleted with pods on it");
      expect(host.record->end_seconds == now_, name, " is not billed until its deletion");
    } else if (event.kind == "fail") {
      host.failed = true;
      for (const auto& [tenant, count] : host.pods) interrupt(tenants_.at(tenant));
    } else {
      host.cordoned = event.kind == "cordon";
    }
  }

  void follow(const Event& event, Tenant& tenant) {
    const std::string& name = event.subject;
    expect(tenant.finished == not_yet && !tenant.stuck, event.kind, " after the end of ", name);
    if (event.kind == "submit") {
      expect(!std::exchange(tenant.submitted, true), name, " is submitted twice");
      expect(now_ == tenant.job->submit_seconds - result_.start_seconds, name, " is submitted out of time");
    } else if (event.kind == "admit") {
      admit(name, tenant, std::stoll(event.message));
    } else if (event.kind == "bind") {
      bind(name, tenant, hosts_.at(event.message.substr(0, event.message.find(':'))));
    } else if (event.kind == "evict") {
      auto& pods = hosts_.at(event.message.substr(0, event.message.find(':'))).pods;
      expect(pods[name] > 0, name, " is evicted from a node that it is not on");
      if (--pods[name] <= 0) pods.erase(name);
      ++evictions_;
      interrupt(tenant);
    } else if (event.kind == "start") {
      start(name, tenant);
    } else if (event.kind == "finish" || event.kind == "stuck") {
      end(name, tenant, event.kind == "finish");
    }
  }

  /// When it was submitted and the jobs before it had finished, if that is so.
  [[nodiscard]] std::int64_t eligible(const Tenant& tenant) const {
    std::int64_t time = tenant.job->submit_seconds - result_.start_seconds;
    for (const std::string& earlier : tenant.job->after) {
      const std::int64_t finished = tenants_.at(earlier).finished;
      time = std::max(time, finished == not_yet ? INT64_MAX : finished);
    }
    return time;
  }

  [[nodiscard]] std::int64_t admitted_in(const std::string& space, const std::string& resource) const {
    return sum(tenants_, [&](const Tenant& one) {
      return one.pods.front()->namespace_name == space ? one.need(resource, one.admitted) : 0;
    });
  }

  void admit(const std::string& name, Tenant& tenant, std::int64_t count) {
    tenant.admitted += count;
    expect(tenant.admitted <= std::ssize(tenant.pods), name, " has too many pods");
    if (tenant.job == nullptr) return;
    expect(eligible(tenant) <= now_, name, " is admitted before its time");
    for (const ResourceQuota& quota : scenario_.policies.quotas) {
      for (const auto& [key, hard] : quota.hard)
        expect(admitted_in("a", key == "pods" ? key : gpu) <= std::stoll(hard), name, " exceeds quota ", key);
    }
    if (tenant.job->queue.empty()) return;
    expect(count == std::ssize(tenant.pods), "Kueue admits part of ", name);
    std::int64_t nominal = 0;
    for (const FlavorQuota& flavor : scenario_.policies.cluster_queues[0].resource_groups[0])
      nominal += std::stoll(flavor.nominal.at(gpu));
    expect(admitted_in("b", gpu) <= nominal, name, " exceeds its queue's quota");
  }

  [[nodiscard]] std::int64_t bound(const std::string& name) const {
    return sum(hosts_, [&](const Host& host) { return host.pods.contains(name) ? host.pods.at(name) : 0; });
  }

  void bind(const std::string& name, const Tenant& tenant, Host& host) {
    const std::string& node = host.record->name;
    ++host.pods[name];
    expect(host.exists && !host.failed && !host.cordoned, name, " is bound to ", node,
           ", which takes no pods");
    expect(bound(name) <= tenant.admitted, name, " has more pods bound than admitted");
    expect(host.pool->taints.empty() || tenant.gpus() > 0, name, " does not tolerate the taint of ", node);
    for (const auto& [resource, room] : host.type->allocatable) {
      std::int64_t used = 0;
      for (const DaemonSet& daemon : scenario_.daemon_sets) used += amount(daemon.pod.requests, resource);
      for (const auto& [guest, count] : host.pods) used += tenants_.at(guest).need(resource, count);
      expect(used <= room, node, " is over its ", resource);
    }
    expect(tenant.need(gpu, 1) == 0 || host.type->allocatable.contains(gpu), node, " has no GPU for ", name);
  }

  void start(const std::string& name, Tenant& tenant) {
    expect(tenant.started == not_yet, name, " starts while it runs");
    expect(bound(name) == std::ssize(tenant.pods), name, " starts without all of its pods");
    std::set<std::string> zones;
    for (const auto& [node, host] : hosts_) {
      if (!host.pods.contains(name)) continue;
      zones.insert(host.record->zone);
      expect(host.ready != not_yet && !host.failed, name, " starts on ", node, ", which is not Ready");
      const Conditions& delays = trace_.options.conditions;  // A pull need not wait for the device plugin.
      expect(now_ >= host.ready - delays.device_plugin_seconds + delays.pull_seconds, name,
             " pulls no image");
    }
    expect(zones.size() == 1, name, " runs in ", zones.size(), " zones");
    tenant.started = now_;
    tenant.waited =
        tenant.waited == not_yet ? now_ - eligible(tenant) : tenant.waited + now_ - tenant.stopped;
  }

  void interrupt(Tenant& tenant) {
    if (tenant.started == not_yet) return;
    const std::int64_t ran = now_ - std::exchange(tenant.started, not_yet);
    const std::int64_t every =
        tenant.job->checkpoint_seconds.value_or(trace_.options.conditions.checkpoint_seconds);
    const std::int64_t saved = every == 0 ? 0 : ran / every * every;
    tenant.done += saved;
    tenant.lost += ran - saved;
    tenant.stopped = now_;
    ++tenant.restarts;
  }

  void end(const std::string& name, Tenant& tenant, bool finished) {
    expect(finished == (tenant.started != not_yet), name,
           finished ? " finishes unstarted" : " is stuck, yet runs");
    if (finished) {
      tenant.done += now_ - std::exchange(tenant.started, not_yet);
      expect(tenant.done == tenant.job->duration_seconds, name, " finishes after ", tenant.done, "s of work");
      tenant.finished = now_;
    }
    tenant.stuck = !finished;
    tenant.admitted = 0;
    for (auto& [node, host] : hosts_) host.pods.erase(name);
  }

  void check_stock(const Host& launched) {
    for (const Stock& stock : scenario_.stock) {
      const auto covers = [&](const Host& host) {
        const NodeRecord& node = *host.record;
        return host.exists && node.capacity_type != CapacityType::reserved &&
               stock.capacity_type.value_or(node.capacity_type) == node.capacity_type &&
               (stock.instance_types.empty() || stock.instance_types[0] == node.instance_type) &&
               (stock.zones.empty() || stock.zones[0] == node.zone);
      };
      std::int64_t level = 0;
      for (const Stock::Level& one : stock.levels) {
        if (one.from_seconds <= now_ % stock.repeat_seconds.value_or(INT64_MAX)) level = one.nodes;
      }
      expect(!covers(launched) || sum(hosts_, covers) <= level, launched.record->name, " was out of stock");
    }
    const auto is_reserved = [](const Host& one) {
      return one.exists && one.record->capacity_type == CapacityType::reserved;
    };
    expect(sum(hosts_, is_reserved) <= (scenario_.reservations.empty() ? 0 : scenario_.reservations[0].count),
           "more nodes are reserved than the reservation has");
  }

  /// Karpenter leaves out the nodes that it is replacing, and one batch can overshoot its limit on `nodes`.
  /// A surge upgrade of GKE's adds a node in each zone to a pool that is at its maximum.
  void check_limits() {
    const bool karpenter = result_.autoscaler == Autoscaler::karpenter;
    const bool surges =
        result_.autoscaler == Autoscaler::gke && trace_.options.conditions.upgrade_every_seconds;
    const auto counts = [&](const Host& host) {
      return host.exists && !((karpenter || surges) && host.cordoned);
    };
    for (const NodePool& pool : scenario_.pools) {
      for (const auto& limit : pool.limits) {
        const std::int64_t used = sum(hosts_, [&](const Host& host) {
          const std::int64_t size = limit.first == "nodes" ? 1 : amount(host.type->capacity, limit.first);
          return counts(host) && host.pool == &pool ? size : 0;
        });
        expect(used <= limit.second || (karpenter && limit.first == "nodes"), pool.name, " is over its ",
               limit.first);
      }
      for (const auto& limit : pool.cluster_limits) {
        const std::int64_t used = sum(hosts_, [&](const Host& host) {
          const Hardware& has = host.type->hardware;
          const Resources size{
              {"cpu", has.vcpus * 1000}, {"memory", has.memory_mib * mib}, {"L4", has.accelerator_count}};
          return counts(host) ? size.at(limit.first) : 0;
        });
        expect(used <= limit.second, "the cluster is over its ", limit.first);
      }
    }
  }

  void check_jobs() {
    const JobCounts& jobs = result_.jobs;
    expect(jobs.submitted == sum(tenants_, [](const Tenant& one) { return one.submitted; }),
           "miscounts submitted");
    expect(jobs.finished == sum(tenants_, [](const Tenant& one) { return one.finished != not_yet; }),
           "miscounts finished");
    expect(jobs.stuck == sum(tenants_, [](const Tenant& one) { return one.stuck; }), "miscounts stuck");
    expect(jobs.submitted == jobs.finished + jobs.stuck + jobs.running, "the counts of jobs do not add up");
    expect(jobs.submitted == std::ssize(log_.jobs), "not every job has a record");
    expect(trace_.options.until_seconds || jobs.finished + jobs.stuck == std::ssize(scenario_.jobs),
           "a job is lost");
    expect(std::ssize(result_.stuck) >= jobs.stuck, "a stuck job has no reason");
    for (const auto& [name, reason] : result_.stuck)
      expect(trace_.hardship == RandomTrace::Hardship::any && !reason.empty(), name, " is stuck: ", reason);
    expect(result_.evictions == evictions_ && sum(result_.evictions_by_cause, std::identity{}) == evictions_,
           "miscounts evictions");

    std::vector<std::int64_t> waits;
    for (const JobRecord& record : log_.jobs) {
      const Tenant& tenant = tenants_.at(record.name);
      const std::int64_t wait = tenant.waited;
      expect(record.wait_seconds.value_or(not_yet) == wait && record.restarts == tenant.restarts &&
                 record.finish_seconds.value_or(not_yet) == tenant.finished,
             "the record of ", record.name, " differs from its events");
      if (wait != not_yet) waits.push_back(wait);
    }
    if (waits.empty()) return;
    std::ranges::sort(waits);
    const auto rank = [&](std::size_t percent) { return waits[(waits.size() * percent + 99) / 100 - 1]; };
    const WaitSeconds& wait = result_.wait_seconds;
    expect(wait.p50 == rank(50) && wait.p95 == rank(95) && wait.max == waits.back(), "misranks the waits");
    const auto& [quota, limit, stock, boot] = result_.wait_causes;
    expect(std::abs(quota.mean + limit.mean + stock.mean + boot.mean - wait.mean) < 1e-6,
           "the causes of waits do not add up");
  }

  [[nodiscard]] std::int64_t billed_seconds(const Host& host) const {
    return std::max<std::int64_t>(host.record->end_seconds - host.record->launch_seconds,
                                  scenario_.catalog.cloud == Cloud::azure ? 0 : 60);
  }

  void check_costs() {
    std::int64_t price_seconds = 0;
    for (const auto& [name, host] : hosts_) {
      const NodeRecord& node = *host.record;
      std::int64_t price = 0;
      for (const Offering& one : host.type->offerings) {
        if (one.capacity_type == node.capacity_type && (node.zone.empty() || one.zone == node.zone))
          price = one.price_per_hour.value_or(Money{}).micros;
      }
      expect(node.price_per_hour.micros == price, name, " is not at the catalog's price");
      expect(!host.exists || node.end_seconds == now_, name, " is not billed until the end");
      price_seconds += price * billed_seconds(host);
    }
    for (const Reservation& one : scenario_.reservations)
      price_seconds += one.price_per_hour.micros * one.count * now_;
    const std::int64_t cost = result_.cost.micros;
    const auto micros = [](Money money) { return money.micros; };
    expect(std::abs(cost * 3600 - price_seconds) <= 1800, "the cost is ", cost, ", not ",
           price_seconds / 3600);
    expect(result_.floor.micros <= cost, "the cost, ", cost, ", is below the floor, ", result_.floor.micros);
    expect(sum(result_.cost_by_pool, micros) + result_.unused_reservation_cost.micros == cost &&
               result_.unused_reservation_cost.micros >= 0 &&
               (result_.unused_reservation_cost.micros == 0 || !scenario_.reservations.empty()),
           "the pools' costs do not add up");
    expect(sum(result_.cost_by_namespace, micros) + result_.idle_cost.micros == cost &&
               result_.idle_cost.micros >= result_.unused_reservation_cost.micros - 1,
           "the namespaces' costs do not add up");
    expect(result_.nodes_launched == std::ssize(hosts_), "miscounts nodes");
  }

  void check_gpu_hours() {
    const GpuHours& hours = result_.gpu_hours;
    const auto is = [](double figure, std::int64_t seconds) {
      return std::abs(figure * 3600 - static_cast<double>(seconds)) < 1e-3;
    };
    std::int64_t paid = sum(hosts_, [&](const Host& host) {
      const bool reserved = host.record->capacity_type == CapacityType::reserved;
      return reserved ? 0 : host.type->hardware.accelerator_count * billed_seconds(host);
    });
    for (const Reservation& one : scenario_.reservations) {
      const auto type = std::ranges::find(scenario_.catalog.types, one.instance_type, &InstanceType::name);
      paid += type->hardware.accelerator_count * one.count * now_;
    }
    const auto used = [&](const Tenant& one) {
      return one.gpus() * (one.done + (one.started == not_yet ? 0 : now_ - one.started));
    };
    expect(is(hours.paid, paid), "miscounts paid GPU-hours");
    expect(is(hours.used, sum(tenants_, used)), "miscounts used GPU-hours");
    expect(is(hours.lost, sum(tenants_, [](const Tenant& one) { return one.gpus() * one.lost; })),
           "miscounts lost GPU-hours");
    expect(is(hours.used + hours.idle + hours.booting + hours.lost + hours.held, paid) &&
               std::min({hours.idle, hours.booting, hours.held}) >= 0,
           "the GPU-hours do not add up");
  }

  const RandomTrace& trace_;
  const Scenario& scenario_;
  const Simulation& result_;
  const SimulationLog& log_;
  std::map<std::string, Host> hosts_;
  std::map<std::string, Tenant> tenants_;
  std::int64_t now_ = 0;
  std::int64_t evictions_ = 0;
  std::vector<std::string> faults_;
};

}  // namespace poolwright::test
