// JobSet and LeaderWorkerSet: groups of Jobs, and of StatefulSets.
#include "read/jobset.hpp"

#include <algorithm>
#include <array>
#include <numeric>
#include <set>

#include "model/names.hpp"
#include "read/objects.hpp"
#include "read/patch.hpp"
#include "read/pod.hpp"
#include "read/pod_resources.hpp"
#include "support/strings.hpp"

namespace poolwright {
namespace {

constexpr std::size_t most_replicated_jobs = 256;  ///< Finding the largest stage takes the cube of this.

/// Devices, cores, memory and pods, in the order in which they decide what a stage costs.
using Size = std::array<Wide, 4>;

Size size_of(const Role& role) {
  PodSpec pod;
  read_pod_resources(with_device_limits(role.pod["spec"].required().muted()), pod);
  Size size{0, amount_of(pod.requests, resource::cpu), amount_of(pod.requests, resource::memory), 1};
  for (const auto& [name, amount] : pod.requests) size[0] += is_extended(name) ? amount : 0;
  for (Wide& part : size) part *= role.replicas;
  return size;
}

/// For each job, those that are complete before it starts. A job can depend only on earlier ones.
std::vector<std::set<std::size_t>> completed_before(const std::vector<Role>& roles) {
  constexpr std::array<std::pair<std::string_view, bool>, 2> completes = {
      {{"Complete", true}, {"Ready", false}}};
  std::vector<std::set<std::size_t>> before(roles.size());
  for (std::size_t job = 0; job < roles.size(); ++job) {
    for (const Field& dependency : roles[job].place["dependsOn"].items()) {
      const std::string name = dependency["name"].required().text();
      const auto other =
          static_cast<std::size_t>(std::ranges::find(roles, name, &Role::name) - roles.begin());
      if (other >= job) {
        dependency["name"].fail("bad-value", cat("no job called ", quote(name), " comes before this one"),
                                "name an earlier one of the replicatedJobs");
      }
      before[job].insert(before[other].begin(), before[other].end());
      if (dependency["status"].required().choice(completes)) before[job].insert(other);
    }
  }
  return before;
}

void read_job_set(const Object& object, Objects& into) {
  const Field spec = object.root["spec"].required();
  if (ancestry_of(object, into.index).present != nullptr) return;
  std::vector<Role> roles = replicated_jobs(spec, short_name_in(object.name));
  const bool finished = has_finished(object.root["status"]);
  if (!finished) {
    drop_succeeded_jobs(object.root["status"]["replicatedJobsStatus"], roles);
    keep_largest_stage(roles);
  }
  add_roles(object, std::move(roles),
            {.bond = Bond::implied, .suspend = spec["suspend"], .finished = finished}, into);
}

void read_leader_worker_set(const Object& object, Objects& into) {
  const Field spec = object.root["spec"].required();
  spec.note_unknown_keys("replicas leaderWorkerTemplate networkConfig rolloutStrategy startupPolicy");
  const Field group = spec["leaderWorkerTemplate"].required();
  group.note_unknown_keys(
      "size leaderTemplate workerTemplate restartPolicy subGroupPolicy volumeClaimTemplates "
      "persistentVolumeClaimRetentionPolicy");
  const std::int64_t groups = read_count(spec["replicas"]);
  const std::int64_t size = group["size"].integer(1, 1);
  const Labels labels = {{"leaderworkerset.sigs.k8s.io/name", short_name_in(object.name)}};
  std::vector<Role> roles = {
      {"worker", group["workerTemplate"].required(), group["workerTemplate"], groups * size, labels, size}};
  if (const Field leader = group["leaderTemplate"]; leader.has_content()) {
    roles.front().replicas -= groups;
    roles.front().least -= 1;
    roles.insert(roles.begin(), {"leader", leader, leader, groups, labels, 1});
    roles.front().labels["leaderworkerset.sigs.k8s.io/worker-index"] = "0";
  }
  if (groups > 1 && size > 1) {
    spec["replicas"].not_modelled(cat("its ", groups,
                                      " groups are planned as one gang, in one zone, of which one group is "
                                      "enough; where not all fit, the last may be planned in part"));
  }
  if (group["volumeClaimTemplates"].has_content())
    group["volumeClaimTemplates"].not_modelled(volumes_not_modelled);
  add_roles(object, std::move(roles),
            {.bond = size > 1 ? Bond::implied : Bond::none, .min_pods = size, .queued_by_group = true}, into);
}

}  // namespace

std::span<const KindReader> jobset_kinds() {
  static constexpr auto kinds = std::to_array<KindReader>({
      {"jobset.x-k8s.io/v1alpha2", "JobSet", true, read_job_set},
      {"leaderworkerset.x-k8s.io/v1", "LeaderWorkerSet", true, read_leader_worker_set},
  });
  return kinds;
}

std::vector<Role> replicated_jobs(const Field& spec, const std::string& name) {
  spec.note_unknown_keys(
      "replicatedJobs coordinator failurePolicy managedBy network startupPolicy successPolicy suspend "
      "ttlSecondsAfterFinished volumeClaimPolicies");
  if (spec["volumeClaimPolicies"].has_content())
    spec["volumeClaimPolicies"].not_modelled(volumes_not_modelled);
  std::vector<Role> roles;
  for (const Field& job : spec["replicatedJobs"].required().items()) {
    if (roles.size() == most_replicated_jobs) {
      job.fail("too-large", cat("this is past the limit of ", most_replicated_jobs, " replicatedJobs"),
               "give like jobs one entry, with `replicas`");
    }
    job.note_unknown_keys("name groupName replicas template dependsOn");
    job["template"].required().note_unknown_keys("metadata spec");
    const Field job_spec = job["template"]["spec"];
    const std::int64_t jobs = read_count(job["replicas"]);
    const std::int64_t pods = job_pods(job_spec);
    Role role{job["name"].required().text(), job_spec["template"].required(), job, jobs * pods};
    if (jobs == 1) role.labels = job_labels(cat(name, '-', role.name, "-0"));
    role.labels["jobset.sigs.k8s.io/jobset-name"] = name;
    role.labels["jobset.sigs.k8s.io/replicatedjob-name"] = role.name;
    note_topology(job["template"]["metadata"]);
    roles.push_back(std::move(role));
  }
  return roles;
}

void drop_succeeded_jobs(const Field& statuses, std::vector<Role>& roles) {
  for (const Field& status : statuses.items()) {
    const auto role = std::ranges::find(roles, status["name"].text(), &Role::name);
    if (role == roles.end()) continue;
    const std::int64_t jobs = std::max<std::int64_t>(read_count(role->place["replicas"]), 1);
    role->replicas -= role->replicas / jobs * std::min(status["succeeded"].integer(0), jobs);
  }
}

void keep_largest_stage(std::vector<Role>& roles) {
  const auto before = completed_before(roles);
  if (std::ranges::all_of(before, [](const auto& jobs) { return jobs.empty(); })) return;
  std::vector<Size> sizes;
  std::ranges::transform(roles, std::back_inserter(sizes), size_of);
  std::vector<std::size_t> order(roles.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater{}, [&](std::size_t job) { return sizes[job]; });

  // From each job in turn, gather the others that can run beside it, largest first.
  std::set<std::size_t> largest;
  Size largest_size{};
  for (const std::size_t first : order) {
    std::set<std::size_t> stage = {first};
    Size size{};
    for (const std::size_t job : order) {
      const auto apart = [&](std::size_t other) {
        return before[job].contains(other) || before[other].contains(job);
      };
      if (std::ranges::any_of(stage, apart)) continue;
      stage.insert(job);
      std::ranges::transform(size, sizes[job], size.begin(), std::plus{});
    }
    if (size > largest_size) {
      largest = stage;
      largest_size = size;
    }
  }
  for (std::size_t job = 0; job < roles.size(); ++job) {
    if (largest.contains(job) || roles[job].replicas == 0) continue;
    roles[job].place.not_modelled(cat(quote(roles[job].name),
                                      " never runs beside the largest stage, so no room is planned for its ",
                                      counted(roles[job].replicas, "pod")));
    roles[job].replicas = 0;
  }
}

}  // namespace poolwright
