#include "autoscale/live_model.hpp"

#include <algorithm>
#include <set>
#include <utility>

#include "model/kinds.hpp"
#include "model/names.hpp"
#include "model/selectors.hpp"
#include "model/validate.hpp"
#include "schedule/queues.hpp"
#include "support/strings.hpp"

namespace poolwright {
namespace {

/// Karpenter judges a type by its dearest zone, which a plan would leave out.
bool is_priced_by_zone(const InstanceType& type) {
  std::map<CapacityType, std::optional<Money>> prices;
  return std::ranges::any_of(type.offerings, [&](const Offering& one) {
    return prices.try_emplace(one.capacity_type, one.price_per_hour).first->second != one.price_per_hour;
  });
}

/// A plan lists each type in one zone, unless something tells zones apart. Here more things do.
Zones zones_for(const Scenario& scenario) {
  const auto names_zones = [](const Stock& stock) { return !stock.zones.empty(); };
  const auto has_roles = [](const Job& job) { return job.roles.size() > 1; };
  const auto has_several_pods = [](const Job& job) { return job.roles.front().replicas > 1; };
  const auto lists_zones = [](const NodePool& pool) { return value_sets(pool).contains(label::zone); };
  const bool in_zones = !scenario.nodes.empty() || std::ranges::any_of(scenario.pools, lists_zones);
  return std::ranges::any_of(scenario.stock, names_zones) || std::ranges::any_of(scenario.jobs, has_roles) ||
                 std::ranges::any_of(scenario.catalog.types, is_priced_by_zone) ||
                 (in_zones && std::ranges::any_of(scenario.jobs, has_several_pods))
             ? Zones::apart
             : Zones::merged;
}

std::vector<const Job*> by_submission(const std::vector<Job>& jobs) {
  std::vector<const Job*> sorted = by_name(jobs);
  std::ranges::stable_sort(sorted, {}, &Job::submit_seconds);
  return sorted;
}

bool is_batch(const Submission& submission) {
  return submission.job != nullptr || !is_serving(*submission.roles.front().workload);
}

void add_existing_nodes(Snapshot& cluster, Time now) {
  for (const std::size_t option : cluster.options().existing().members()) {
    const ClusterNode& node = *cluster.options()[option].node;
    const Time created = std::min(node.created_seconds.value_or(now), now);
    NodeState state{.leaving = node.deleting};
    if (!node.ready) state.phase = now - created < longest_boot ? Phase::booting : Phase::failed;
    cluster.add_node(option, state, {created, state.phase == Phase::failed ? now : created, created});
  }
}

}  // namespace

LiveModel::LiveModel(const Scenario& scenario, Monitor& monitor, std::vector<LoadedTarget> loaded)
    : scenario_(scenario),
      loaded_(std::move(loaded)),
      admission_(admit_shapes(monitor)),
      options_(admission_.scenario, Existing::live, zones_for(scenario)),
      rules_(options_, admission_, monitor) {
  // Some nodes are only for pods that select them, so a looser pod does not always fit more.
  for (const auto& [key, name] : flavored_) {
    PodSet& any = rules_.pod_sets[shape_named(entrants_[key.first].workload.name)];
    any.fits |= rules_.pod_sets[shape_named(name)].fits;
    any.alone = any.fits;
  }
  list_submissions();
}

LiveModel::FlavorNames LiveModel::names_of(const FlavorChoice& flavors) {
  FlavorNames names;
  names.reserve(flavors.size());
  for (const QueueFlavor* flavor : flavors) names.push_back(flavor->spec.name);
  return names;
}

const LoadedTarget* LiveModel::load_on(const std::string& workload) const {
  const auto found = std::ranges::find_if(
      loaded_, [&](const LoadedTarget& one) { return one.target.workloads.contains(workload); });
  return found == loaded_.end() ? nullptr : &*found;
}

void LiveModel::make_room_to_scale(Scenario& shapes) const {
  for (Workload& workload : shapes.workloads) {
    const LoadedTarget* const loaded = load_on(workload.name);
    if (loaded == nullptr) continue;
    const std::int64_t most = loaded->scaler == nullptr
                                  ? 0
                                  : loaded->scaler->max_replicas * loaded->target.workloads.at(workload.name);
    workload.replicas = std::max(workload.replicas + 1, std::min(most, most_job_pods));
    if (std::exchange(workload.queue, "").empty()) continue;
    shapes.not_modelled.push_back(
        {workload.origin.place, cat(workload.kind, ' ', quote(workload.name)), "",
         "Kueue is not modelled for a workload that has a load, so its pods pass no queue"});
  }
}

std::string LiveModel::unused_name(const std::string& wanted) {
  std::string name = wanted;
  for (int copy = 2; !names_.insert(name).second; ++copy) name = cat(wanted, '/', copy);
  return name;
}

// Each is named after its first job.
void LiveModel::add_job_shapes(std::vector<Workload>& workloads, Monitor& monitor) {
  std::map<Resources, std::vector<std::size_t>> by_requests;
  for (const Job* job : by_submission(scenario_.jobs)) {
    monitor.poll();
    for (const JobRole& role : job->roles) {
      std::vector<std::size_t>& alike = by_requests[role.pod->requests];
      auto same = std::ranges::find_if(alike, [&](std::size_t w) {
        return workloads[w].queue == job->queue && workloads[w].pod == *role.pod;
      });
      if (same == alike.end()) {
        same = alike.insert(same, workloads.size());
        workloads.push_back({.name = unused_name(job->name),
                             .replicas = 0,
                             .pod = *role.pod,
                             .origin = {job->place},
                             .queue = job->queue});
      }
      Workload& shape = workloads[*same];
      shape.replicas = std::min(shape.replicas + role.replicas, most_pods);
      entrant_of_[&role] = *same;
    }
  }
}

// An entrant's own shape takes the nodes of any of its flavors. If it has several, each gets a shape too.
void LiveModel::add_flavored_shapes(Scenario& shapes, Monitor& monitor) {
  Queues queues(scenario_);
  for (std::size_t e = 0; e < entrants_.size(); ++e) {
    monitor.poll();
    const Workload& workload = entrants_[e].workload;
    const LocalQueue* local = workload.replicas == 0 ? nullptr : queues.local_queue_of(workload);
    if (local == nullptr) continue;
    // This raises the notes that a gate would.
    QueuedUnit unit{workload.name};
    queues.add_member(unit, *local, {&workload, workload.replicas});
    queues.submit(std::move(unit));

    const std::vector<FlavorChoice> choices = queues.choices(*local, workload);
    const Workload plain = shapes.workloads[e];
    apply_flavors(shapes.workloads[e].pod, choices);
    if (choices.size() == 1) continue;
    for (const FlavorChoice& choice : choices) {
      Workload& shape = shapes.workloads.emplace_back(plain);
      shape.name = unused_name(cat(workload.name, " (", join(names_of(choice)), ')'));
      apply_flavors(shape.pod, std::span(&choice, 1));
      flavored_[{e, names_of(choice)}] = shape.name;
    }
  }
  std::ranges::copy(queues.notes(), std::back_inserter(shapes.not_modelled));
}

Admission LiveModel::admit_shapes(Monitor& monitor) {
  Scenario shapes = scenario_;
  shapes.jobs = std::vector<Job>();
  shapes.gangs.clear();
  shapes.other_catalogs.clear();
  shapes.scalers.clear();
  shapes.loads = std::vector<LoadSeries>();
  make_room_to_scale(shapes);
  for (const Workload& workload : shapes.workloads) names_.insert(workload.name);
  add_job_shapes(shapes.workloads, monitor);

  std::map<std::string, std::string> queue_of;
  for (Workload& workload : shapes.workloads) queue_of[workload.name] = std::exchange(workload.queue, "");
  Admission admission = admit(std::move(shapes));
  std::vector<Workload>& admitted = admission.scenario.workloads;
  entrants_.reserve(admitted.size());
  for (Workload& workload : admitted) {
    entrants_.push_back({workload, admission.refused[workload.name]});
    entrants_.back().workload.queue = queue_of[workload.name];
    workload.running.clear();
    workload.waiting = workload.finished = 0;
  }
  quota_rows_ = std::exchange(admission.quota_rows, {});
  admission.refused.clear();
  admission.refusal_codes.clear();
  add_flavored_shapes(admission.scenario, monitor);
  // Until now they were kept, as pods that have ended count towards some quotas.
  std::erase_if(admitted, [](const Workload& workload) { return workload.replicas == 0; });
  return admission;
}

std::size_t LiveModel::shape_named(std::string_view name) const { return rules_.pod_sets_of(name).front(); }

std::size_t LiveModel::shape_under(const Submission::Role& role, const FlavorChoice& flavors) const {
  const auto found = flavored_.find({role.entrant, names_of(flavors)});
  return found == flavored_.end() ? role.shape : shape_named(found->second);
}

void LiveModel::list_submissions() {
  std::map<std::string_view, std::size_t> entrant_named;
  std::vector<std::size_t> shapes;
  shapes.reserve(entrants_.size());
  for (const Entrant& entrant : entrants_) {
    entrant_named[entrant.workload.name] = shapes.size();
    shapes.push_back(entrant.workload.replicas == 0 ? 0 : shape_named(entrant.workload.name));
  }
  std::map<std::string_view, const Gang*> gang_of;
  for (const Gang& gang : scenario_.gangs) {
    for (const std::string& workload : gang.workloads) gang_of[workload] = &gang;
  }
  std::map<const Gang*, std::size_t> listed;
  for (const Workload* workload : by_name(scenario_.workloads)) {
    const LoadedTarget* const loaded = load_on(workload->name);
    if (workload->replicas == 0 && loaded == nullptr) continue;
    const bool scales = loaded != nullptr && loaded->scaler != nullptr;
    const std::size_t entrant = entrant_named.at(workload->name);
    const Submission::Role role{shapes[entrant], workload->replicas, workload, entrant};
    const Gang* const gang = gang_of[workload->name];
    if (gang == nullptr) {
      submissions_.push_back({.name = workload->name, .roles = {role}, .scales = scales});
      continue;
    }
    const auto [entry, fresh] = listed.try_emplace(gang, submissions_.size());
    if (fresh) submissions_.push_back({.name = gang->name, .gang = !gang->min_pods, .of_gang = gang});
    Submission& whole = submissions_[entry->second];
    whole.roles.push_back(role);
    whole.scales = whole.scales || scales;
    whole.gang = whole.gang && !scales;
  }
  for (const Job* job : by_submission(scenario_.jobs)) {
    Submission& submission = submissions_.emplace_back(Submission{job->name, {}, job, true});
    for (const JobRole& role : job->roles) {
      const std::size_t entrant = entrant_of_.at(&role);
      submission.roles.push_back({shapes[entrant], role.replicas, nullptr, entrant});
    }
  }
  entrant_of_.clear();
}

// A dump does not say when a job started, so it is taken to be as old as its newest node.
Snapshot LiveModel::snapshot(const Conditions& conditions, Time now) const {
  Snapshot cluster(rules_);
  add_existing_nodes(cluster, now);
  const std::size_t first_existing = options_.size() - scenario_.nodes.size();
  for (const Submission& submission : submissions_) {
    LiveJob job{.name = submission.name,
                .gang = submission.gang,
                .one_zone = submission.job != nullptr,
                .batch = is_batch(submission),
                .ownerless = submission.job == nullptr && submission.roles.front().workload->kind == "Pod",
                .checkpoint = conditions.checkpoint_seconds};
    if (submission.job != nullptr)
      job.checkpoint = submission.job->checkpoint_seconds.value_or(job.checkpoint);
    for (const Submission::Role& role : submission.roles) job.size += role.pods;
    const JobId id = cluster.add_job(std::move(job));
    if (submission.job != nullptr) continue;

    std::optional<Time> newest;
    for (const Submission::Role& role : submission.roles) {
      for (const auto& [name, pods] : role.workload->running) {
        const NodeId node = options_.option_of_node(name).value() - first_existing;
        for (std::int64_t k = 0; k < pods; ++k) cluster.bind(cluster.add_pod(id, role.shape, now), node);
        newest = std::max(newest, std::optional(cluster.node(node).times.launched));
      }
      for (std::int64_t k = 0; k < role.workload->waiting; ++k) cluster.add_pod(id, role.shape, now);
    }
    if (newest) cluster.set_running(id, *newest);
  }
  return cluster;
}

}  // namespace poolwright
