#include "simulate/services.hpp"

#include <poolwright/error.hpp>

#include <algorithm>

#include "model/validate.hpp"
#include "simulate/ceiling.hpp"

namespace poolwright {
namespace {

/// Whether the nodes that are on their way have room for all the shape's Pending pods.
bool has_nodes_coming(const Snapshot& cluster, std::size_t shape) {
  const PodSet& pod_set = cluster.shape(shape);
  Wide room = 0;
  for (const auto& [kind, nodes] : cluster.kinds()) {
    if (kind.state.phase < Phase::ready && pod_set.alone.contains(kind.option))
      room += Wide{pods_per_option(cluster.options(), pod_set.request, kind.option)} * std::ssize(nodes);
  }
  return room >= std::ssize(cluster.pending().at(shape));
}

}  // namespace

ServiceRunner::ServiceRunner(World& world, JobRunner& jobs, std::span<const ServiceModel> models)
    : world_(world), jobs_(jobs) {
  const Conditions& delays = world.conditions;
  // Time for a launch to be given up, and for another to bring a node.
  const Time longest_start =
      longest_boot + delays.boot_seconds + delays.device_plugin_seconds + delays.pull_seconds;
  for (const ServiceModel& model : models) {
    Tracked& one = tracked_.emplace_back(model, world.start, longest_start);
    one.looked = world.start;
    for (const ServiceModel::Part& part : model.parts)
      one.pods.push_back(world.model.submissions()[part.job].roles[part.role].pods);
  }
}

Time ServiceRunner::end_of_loads() const {
  Time end = world_.start;
  for (const Tracked& one : tracked_) end = std::max(end, one.service.model().ends());
  return end;
}

void ServiceRunner::scale() {
  for (Tracked& one : tracked_) {
    const ServiceModel& model = one.service.model();
    if (!model.scaler) continue;
    if (!one.why_scaled.empty())
      world_.note("scale", model.name, one.pods.front() / model.parts.front().pods, " to ",
                  one.service.replicas(), ": ", std::exchange(one.why_scaled, ""));
    for (std::size_t i = 0; i < model.parts.size(); ++i) {
      const ServiceModel::Part& part = model.parts[i];
      const std::int64_t more = one.service.replicas() * part.pods - one.pods[i];
      if (more == 0) continue;
      one.pods[i] += more;
      created_ += std::max<std::int64_t>(more, 0);
      jobs_.resize(part.job, part.role, more, model.ordered);
    }
    if (created_ <= most_pods_of_all_jobs) continue;
    throw InputError({"too-large", model.series->place, "Load", "",
                      cat("its autoscaler takes the run past ", most_pods_of_all_jobs, " new pods"),
                      "check the load's unit, or simulate a shorter time"});
  }
}

void ServiceRunner::count_hosts(Tracked& one) const {
  const Time seconds = world_.now - std::exchange(one.looked, world_.now);
  for (const auto& [option, pods] : std::exchange(one.hosted, {}))
    one.hosted_seconds[option] += Wide{pods} * seconds;
}

// Which pods belong together is not tracked: a replica is up once each part has one more replica's worth.
Roster ServiceRunner::roster_of(Tracked& one) const {
  count_hosts(one);
  const Snapshot& cluster = world_.cluster;
  Roster roster{INT64_MAX};
  std::optional<std::vector<Time>> replicas;
  for (const ServiceModel::Part& part : one.service.model().parts) {
    std::int64_t existing = 0;
    std::vector<Time> ups;
    for (const PodId pod : cluster.job(part.job).pods) {
      if (cluster.pod(pod).shape != part.shape) continue;
      ++existing;
      const Time up = jobs_.pods().running_since(pod);
      if (up == never) continue;
      // Those that were running when the run began have long been Ready.
      ups.push_back(up == world_.start ? up - 2 * most_startup_seconds : up);
      ++one.hosted[cluster.node(cluster.pod(pod).node).option];
    }
    std::ranges::sort(ups);
    roster.existing = std::min(roster.existing, existing / part.pods);
    const std::size_t each = part.pods;
    if (!replicas) replicas.emplace(ups.size() / each, INT64_MIN);
    replicas->resize(std::min(replicas->size(), ups.size() / each));
    for (std::size_t k = 0; k < replicas->size(); ++k)
      (*replicas)[k] = std::max((*replicas)[k], ups[(k + 1) * each - 1]);
  }
  // Once they are past every warm-up, their ages no longer matter.
  const Time old = world_.now - one.service.model().series->startup_seconds - hpa::cpu_warm_up_seconds;
  for (const Time up : replicas.value_or(std::vector<Time>())) {
    if (roster.running.empty() || roster.running.back().up != std::max(up, old))
      roster.running.push_back({std::max(up, old)});
    ++roster.running.back().replicas;
  }
  return roster;
}

std::string ServiceRunner::obstacle_of(const Tracked& one) const {
  for (const ServiceModel::Part& part : one.service.model().parts) {
    const LiveJob& job = world_.cluster.job(part.job);
    if (std::ssize(job.pods) < job.size) return jobs_.why_not_admitted(part.job);
    if (!world_.cluster.pending().contains(part.shape)) continue;
    const Obstacle obstacle = world_.waits.obstacle_of(part.shape);
    if (obstacle != Obstacle::none && !has_nodes_coming(world_.cluster, part.shape))
      return words_for(obstacle);
  }
  return "";
}

void ServiceRunner::look() {
  for (Tracked& one : tracked_) {
    std::int64_t changes = 0;
    for (const ServiceModel::Part& part : one.service.model().parts)
      changes += jobs_.pods().changes_of(part.job);
    if (std::exchange(one.changes_seen, changes) != changes) one.service.set_roster(roster_of(one));
    one.service.set_held_back(obstacle_of(one));
  }
}

Time ServiceRunner::advance(Time horizon, Monitor& monitor) {
  for (std::int64_t syncs = 1; !tracked_.empty(); ++syncs) {
    if (syncs % 1024 == 0) monitor.poll();
    Time next = never;
    for (const Tracked& one : tracked_) next = std::min(next, one.service.next_sync());
    if (next >= horizon) break;
    for (Tracked& one : tracked_) {
      if (one.service.next_sync() != next) continue;
      one.service.advance(next);
      std::optional<std::string> why = one.service.sync();
      if (!why) continue;
      one.why_scaled = std::move(*why);
      horizon = next;
    }
  }
  for (Tracked& one : tracked_) one.service.advance(horizon);
  return horizon;
}

std::vector<ServiceFacts> ServiceRunner::report() {
  std::vector<ServiceFacts> facts;
  facts.reserve(tracked_.size());
  for (Tracked& one : tracked_) {
    ServiceRun& run = world_.result.services.emplace_back(one.service.report());
    for (const ServiceModel::Part& part : one.service.model().parts)
      run.cost += world_.ledger.cost_of(part.shape);
    count_hosts(one);
    const auto [over_target, backlogged] = one.service.judged();
    facts.push_back({over_target, backlogged});
    const auto usual =
        std::ranges::max_element(one.hosted_seconds, {}, [](const auto& entry) { return entry.second; });
    if (usual != one.hosted_seconds.end()) facts.back().usual_option = usual->first;
  }
  return facts;
}

}  // namespace poolwright
