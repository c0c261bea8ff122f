// Pod groups, Volcano's Job, and the gangs that workloads form.
#include "read/gangs.hpp"

#include <algorithm>
#include <array>
#include <map>

#include "model/names.hpp"
#include "read/objects.hpp"
#include "read/patch.hpp"
#include "support/strings.hpp"

namespace poolwright {
namespace {

/// One way for a pod to name its group.
struct Mark {
  std::string_view block;
  std::string_view key;
  std::string_view api_group;  ///< Of the PodGroup that it refers to.
  std::string_view least_key;  ///< In the same or the other block, where there is no PodGroup.
};

constexpr auto marks = std::to_array<Mark>({
    {"labels", "kueue.x-k8s.io/pod-group-name", "kueue.x-k8s.io", "kueue.x-k8s.io/pod-group-total-count"},
    {"labels", "scheduling.x-k8s.io/pod-group", "scheduling.x-k8s.io", ""},
    {"labels", "pod-group.scheduling.sigs.k8s.io", "scheduling.sigs.k8s.io", ""},
    {"labels", "pod-group.scheduling.sigs.k8s.io/name", "scheduling.sigs.k8s.io",
     "pod-group.scheduling.sigs.k8s.io/min-available"},
    {"annotations", "scheduling.k8s.io/group-name", "scheduling.volcano.sh", ""},
    {"annotations", "scheduling.volcano.sh/group-name", "scheduling.volcano.sh", ""},
});

/// The sum of a PodGroup's `minTaskMember`.
std::int64_t least_of_tasks(const Field& spec) {
  std::int64_t sum = 0;
  for (const auto& [task, least] : spec["minTaskMember"].entries()) sum += read_count(least, 0);
  return sum;
}

/// As in a Volcano Job, the tasks' minimums count only if they add up to no more than the group's.
void read_task_minimum(const Field& group_spec, const Field& metadata, Membership& membership) {
  constexpr std::string_view task_key = "volcano.sh/task-spec";
  if (least_of_tasks(group_spec) > read_count(group_spec["minMember"])) return;
  membership.part = metadata[metadata["annotations"][task_key] ? "annotations" : "labels"][task_key].text();
  membership.min_pods_of_part = read_count(group_spec["minTaskMember"][membership.part], 0);
}

/// Its members look it up. This reports its faults even if it has none.
void read_pod_group(const Object& object, Objects& /*into*/) {
  const Field spec = object.root["spec"];
  spec.note_unknown_keys(
      "minMember minTaskMember minResources queue priorityClassName networkTopology subGroupPolicy "
      "scheduleTimeoutSeconds");
  static_cast<void>(read_count(spec["minMember"]));
  static_cast<void>(least_of_tasks(spec));
  for (const char* key : {"networkTopology", "subGroupPolicy"}) {
    if (spec[key].has_content())
      spec[key].not_modelled("a gang is kept in one zone, but no smaller domain is modelled");
  }
}

void read_volcano_job(const Object& object, Objects& into) {
  const Field spec = object.root["spec"].required();
  spec.note_unknown_keys(
      "tasks minAvailable minSuccess schedulerName queue priorityClassName maxRetry networkTopology plugins "
      "policies runningEstimate ttlSecondsAfterFinished volumes");
  std::vector<Role> roles;
  std::int64_t least = 0;
  for (const Field& task : spec["tasks"].required().items()) {
    task.note_unknown_keys(
        "name replicas minAvailable template dependsOn maxRetry partitionPolicy policies topologyPolicy");
    const std::string name = task["name"].has_content() ? task["name"].text() : cat("default", roles.size());
    Field pod = task["template"].required();
    if (!pod["spec"]["priorityClassName"].has_content()) {
      pod = patched(pod, {"spec", "priorityClassName"}, spec["priorityClassName"].node());
    }
    const std::int64_t replicas = read_count(task["replicas"]);
    roles.push_back(
        {name,
         pod,
         task,
         replicas,
         {{"volcano.sh/job-name", short_name_in(object.name)},
          {"volcano.sh/job-namespace", namespace_in(object.name)},
          {"volcano.sh/queue-name", spec["queue"].has_content() ? spec["queue"].text() : "default"},
          {"volcano.sh/task-spec", name}}});
    roles.back().least = read_count(task["minAvailable"], replicas);
    least += roles.back().least;
    if (task["partitionPolicy"].has_content())
      task["partitionPolicy"].not_modelled("partitions are not modelled");
  }
  if (const std::int64_t own = spec["minAvailable"].integer(0); own > 0) {
    // Volcano passes over the tasks' minimums if they add up to more than the job's.
    if (own < least) {
      for (Role& role : roles) role.least = 0;
    }
    least = own;
  }
  if (spec["networkTopology"].has_content()) {
    spec["networkTopology"].not_modelled("a gang is kept in one zone, but no smaller domain is modelled");
  }
  const std::string phase = object.root["status"]["state"]["phase"].text();
  add_roles(
      object, std::move(roles),
      {.bond = least > 1 ? Bond::declared : Bond::none,
       .min_pods = least,
       .finished = phase == "Completed" || phase == "Failed" || phase == "Aborted" || phase == "Terminated"},
      into);
}

bool is_gang_scheduler(const std::string& name) {
  return std::ranges::any_of(std::array{"volcano", "coscheduling", "scheduler-plugins"},
                             [&](const char* word) { return name.find(word) != std::string::npos; });
}

/// Its pods that are bound, those that exist, and all of them.
std::array<std::int64_t, 3> pods_by_progress(const Workload& workload) {
  std::int64_t running = 0;
  for (const auto& [node, pods] : workload.running) running += pods;
  return {running, running + workload.waiting, workload.replicas};
}

/// Shares each part's minimum among its workloads, from the pods that are furthest along. `min_pods` caps
/// the sum.
std::map<std::string, std::int64_t> least_by_workload(const std::vector<const Draft*>& members,
                                                      std::int64_t min_pods) {
  std::map<std::string, std::int64_t> min_pods_by_workload;
  std::map<std::string, std::int64_t> found;  // By part.
  for (std::size_t stage = 0; stage < 3; ++stage) {
    for (const Draft* const member : members) {
      if (!member->membership) continue;
      const Membership& membership = *member->membership;
      std::int64_t& taken = min_pods_by_workload[member->workload.name];
      const std::int64_t more = std::min({pods_by_progress(member->workload).at(stage) - taken,
                                          membership.min_pods_of_part - found[membership.part], min_pods});
      if (more <= 0) continue;
      taken += more;
      found[membership.part] += more;
      min_pods -= more;
    }
  }
  std::erase_if(min_pods_by_workload, [](const auto& entry) { return entry.second == 0; });
  return min_pods_by_workload;
}

/// Unset if the members have too few pods to depend on each other.
std::optional<Gang> gang_of(const std::vector<const Draft*>& members) {
  const Membership& first = *members.front()->membership;
  Gang gang{.name = first.gang.name, .declared = false, .origin = first.origin};
  std::int64_t pods = 0;
  std::int64_t finished = 0;
  for (const Draft* const member : members) {
    if (member->workload.replicas > 0) gang.workloads.push_back(member->workload.name);
    gang.declared = gang.declared || member->membership->declared;
    gang.min_pods = std::max(gang.min_pods, member->membership->min_pods);
    pods += member->workload.replicas;
    finished += member->workload.finished;
  }
  if (gang.declared && pods > 0 && gang.min_pods > pods + finished) {
    first.source.not_modelled(cat("the gang needs ", *gang.min_pods, " pods and the input has ", pods,
                                  ", which are planned; without the rest, none of them will start"));
  }
  if (gang.min_pods >= pods) gang.min_pods.reset();
  if (gang.min_pods) gang.min_pods_by_workload = least_by_workload(members, *gang.min_pods);
  return pods > 1 ? std::optional(gang) : std::nullopt;
}

}  // namespace

std::span<const KindReader> gang_kinds() {
  static constexpr auto kinds = std::to_array<KindReader>({
      {"batch.volcano.sh/v1alpha1", "Job", true, read_volcano_job},
      {"scheduling.volcano.sh/v1beta1", "PodGroup", true, read_pod_group},
      {"scheduling.x-k8s.io/v1alpha1", "PodGroup", true, read_pod_group},
      {"scheduling.sigs.k8s.io/v1alpha1", "PodGroup", true, read_pod_group},
  });
  return kinds;
}

std::optional<Membership> pod_group_of(const Object& object, const Field& metadata,
                                       const ObjectIndex& index) {
  for (const Mark& mark : marks) {
    const Field name = metadata[mark.block][mark.key];
    if (!name.has_content()) continue;
    const Identity group{std::string(mark.api_group), "PodGroup",
                         cat(namespace_in(object.name), '/', name.text())};
    Membership membership{group, true, std::nullopt, name, object.root.origin()};
    Field least = metadata[metadata["labels"][mark.least_key] ? "labels" : "annotations"][mark.least_key];
    if (const Object* const found = index.find(group)) {
      least = found->root["spec"]["minMember"];
      membership.origin = found->root.origin();
      read_task_minimum(found->root["spec"], metadata, membership);
    } else if (group.group == "scheduling.volcano.sh" && name.text().starts_with("podgroup-")) {
      return std::nullopt;  // Volcano makes one of these, for a single pod, wherever no group is asked for.
    }
    if (least) {
      membership.min_pods = read_count(least);
      membership.source = least;
      if (membership.min_pods <= 1) return std::nullopt;
    }
    return membership;
  }
  const Field least = metadata["annotations"]["scheduling.volcano.sh/group-min-member"];
  if (read_count(least) <= 1) return std::nullopt;
  return Membership{ancestry_of(object, index).named.value_or(identity_of(object)), true, read_count(least),
                    least, object.root.origin()};
}

std::vector<Gang> form_gangs(const std::vector<Draft>& drafts) {
  std::map<Identity, std::vector<const Draft*>> groups;
  for (const Draft& draft : drafts) {
    if (draft.membership) groups[draft.membership->gang].push_back(&draft);
    if (!draft.scheduler || draft.workload.replicas == 0) continue;
    if (!draft.membership || !is_gang_scheduler(draft.scheduler->text())) {
      draft.scheduler->not_modelled("other schedulers are not modelled: the default one's rules are used");
    }
  }
  std::vector<Gang> gangs;
  std::map<std::string, int> uses;
  for (auto& [identity, members] : groups) {
    std::ranges::sort(members, {},
                      [](const Draft* member) -> const std::string& { return member->workload.name; });
    auto gang = gang_of(members);
    if (!gang) continue;
    if (const int use = ++uses[gang->name]; use > 1) gang->name += cat('/', use);
    gangs.push_back(std::move(*gang));
  }
  return gangs;
}

}  // namespace poolwright
