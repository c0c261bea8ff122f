#include "read/past_jobs.hpp"

#include <algorithm>
#include <map>
#include <queue>
#include <tuple>

#include "model/kinds.hpp"
#include "model/names.hpp"
#include "read/dump_times.hpp"
#include "read/gangs.hpp"
#include "read/pod_shapes.hpp"
#include "read/times.hpp"
#include "support/strings.hpp"
#include "support/wide.hpp"

namespace poolwright {
namespace {

using PastPods = std::vector<const DumpedPod*>;

/// A pod that ran.
struct PodRun {
  const DumpedPod* pod = nullptr;
  std::int64_t created = 0;
  Stint stint;
};

/// In order of creation.
std::vector<PodRun> runs_of(const PastPods& pods, Moment now) {
  std::vector<PodRun> runs;
  for (const DumpedPod* const pod : pods) {
    if (const std::optional<Stint> stint = stint_of(*pod, now))
      runs.push_back({pod, creation_of(*pod->object).value_or(stint->start), *stint});
  }
  std::ranges::sort(runs, {}, [](const PodRun& run) {
    return std::tie(run.created, run.stint.start, run.pod->object->name);
  });
  return runs;
}

std::int64_t most_at_once(std::span<const PodRun> runs) {
  std::map<std::int64_t, std::int64_t> changes;
  for (const PodRun& run : runs) {
    ++changes[run.stint.start];
    --changes[run.stint.end];
  }
  std::int64_t running = 0;
  std::int64_t most = 1;
  for (const auto& [time, change] : changes) most = std::max(most, running += change);
  return most;
}

std::int64_t pods_in_roles(const std::vector<JobRole>& roles) {
  std::int64_t pods = 0;
  for (const JobRole& role : roles) pods += role.replicas;
  return pods;
}

/// The ExtendedResourceToleration plugin gives pods what their template lacks.
PodSpec with_tolerations_of_pods(PodSpec spec, const PastPods& pods) {
  for (const DumpedPod* const pod : pods) {
    for (const Toleration& one : pod->pod.tolerations) {
      if (spec.requests.contains(one.key) &&
          std::ranges::count(spec.tolerations, one.key, &Toleration::key) == 0)
        spec.tolerations.push_back(one);
    }
  }
  return spec;
}

/// Objects that share a remark, which is made once.
struct ObjectTally {
  std::int64_t count = 0;
  const Object* first = nullptr;

  /// What no cluster created has no history to lose.
  void add_if_created(const Object& object) {
    if (creation_of(object)) add(object);
  }

  void add(const Object& object) {
    ++count;
    if (first == nullptr || object.name < first->name) first = &object;
  }

  void report(std::string_view before, std::string_view noun, std::string_view after) const {
    if (first != nullptr) first->root["status"].not_modelled(cat(before, counted(count, noun), after));
  }
};

/// One job as the cluster knew it, which is several to replay unless it is a gang.
struct PastWork {
  Identity identity;
  Job whole;  ///< Without a name or a duration. It has roles if its owner is in the input.
  bool gang = false;
  bool finished = true;
  std::int64_t parallelism = INT64_MAX;
  /// Their names, in `after` too, are only endings until the whole has its own.
  std::vector<Job> parts{};
};

class JobHistorian {
 public:
  explicit JobHistorian(const Objects& objects) : objects_(&objects) {
    for (const Draft& draft : objects.drafts) add_selected_keys(draft.workload.pod, selected_);
    for (const DumpedPod& pod : objects.live_pods) add_selected_keys(pod.pod, selected_);
    for (const BatchObject& owner : objects.batch) {
      for (const Workload& role : owner.roles) add_selected_keys(role.pod, selected_);
    }
    for (const PodDisruptionBudget& budget : objects.disruption_budgets) {
      for (const Requirement& one : budget.selector) selected_.insert(one.key);
    }
    for (const DumpedPod& pod : objects.live_pods) {
      if (const std::optional<Identity> job = job_of(pod)) pods_of_[*job].push_back(&pod);
    }
    for (auto& [job, pods] : pods_of_) {
      std::ranges::sort(pods, {},
                        [](const DumpedPod* pod) -> const std::string& { return pod->object->name; });
    }
  }

  PastJobs jobs(std::span<const Object> all) {
    add_finished();
    if (!found_.empty()) {
      now_ = latest_moment(all);
      add_unfinished();
    }
    undated_.report("`simulate` leaves out ", "finished job", " for which the dump shows no start and end");
    unproven_.report("`simulate` leaves out ", "failed job",
                     " for which the dump does not show that any pod ran; add any that did in a job table");
    unstarted_.report("`simulate` leaves out ", "unfinished job", " that the dump does not show running");
    padded_.report("`simulate` counts any wait for nodes as work in ", "job",
                   " whose pods are not all in the dump");
    name_apart();
    return std::move(result_);
  }

 private:
  /// A CronJob's runs are each a job. So is each step of a workflow, and each pod that nothing owns, unless
  /// it is of a pod group.
  [[nodiscard]] std::optional<Identity> job_of(const DumpedPod& pod) const {
    const Ancestry& above = pod.ancestry;
    if (above.named) {
      const std::string& kind = above.named->kind;
      if (kind == "CronJob") return above.nearest;
      if (is_lasting_kind(kind)) return std::nullopt;
      if (above.present != nullptr && above.present->kind != "Pod") return identity_of(*above.present);
      if (kind == "Job" || is_distributed_kind(kind)) return above.named;
    }
    const std::optional<Membership> group = group_of(pod);
    return group && group->gang.kind == "PodGroup" ? group->gang : identity_of(*pod.object);
  }

  [[nodiscard]] std::optional<Membership> group_of(const DumpedPod& pod) const {
    return pod_group_of(*pod.object, pod.object->root["metadata"], objects_->index);
  }

  static bool is_of_pods(const Identity& job) { return job.kind == "Pod" || job.kind == "PodGroup"; }

  /// Whether only its pods tell of the job.
  [[nodiscard]] bool lacks_owner(const Identity& job) const {
    return is_of_pods(job) || objects_->index.find(job) == nullptr;
  }

  void add_finished() {
    for (const BatchObject& owner : objects_->batch) {
      if (owner.finished) add_owned(owner);
    }
    for (const auto& [job, pods] : pods_of_) {
      if (lacks_owner(job) && std::ranges::all_of(pods, &DumpedPod::finished)) add_ownerless(job, pods);
    }
  }

  // A manifest that no cluster has created stays a workload, with any pods that it has.
  void add_unfinished() {
    for (const Draft& draft : objects_->drafts) {
      if (draft.object->kind == "CronJob" && creation_of(*draft.object))
        result_.replayed.insert(draft.object);
    }
    for (const BatchObject& owner : objects_->batch) {
      const Object* const above = ancestry_of(*owner.object, objects_->index).present;
      if (!creation_of(above == nullptr ? *owner.object : *above)) continue;
      result_.replayed.insert(owner.object);
      if (owner.finished) {
        add_survivors(*owner.object);
      } else {
        add_owned(owner);
      }
    }
    for (const auto& [job, pods] : pods_of_) {
      if (!lacks_owner(job) || std::ranges::all_of(pods, &DumpedPod::finished)) continue;
      const DumpedPod& pod = *pods.front();
      if (!creation_of(pod.ancestry.present == nullptr ? *pod.object : *pod.ancestry.present)) continue;
      // Operators run databases and the like as pods of their own.
      const std::string restart = pod.object->root["spec"]["restartPolicy"].text();
      if (is_of_pods(job) && restart != "Never" && restart != "OnFailure") continue;
      for (const DumpedPod* const one : pods) result_.replayed.insert(one->object);
      add_ownerless(job, pods);
    }
  }

  /// A label that no rule looks at, such as the job's name, would make each job a shape of its own.
  std::shared_ptr<const PodSpec> shared(PodSpec pod) {
    std::erase_if(pod.labels, [&](const auto& label) { return !selected_.contains(label.first); });
    auto& known = shapes_[{shape_of(pod, selected_), pod.namespace_name, pod.runtime_class, pod.images}];
    if (!known) known = std::make_shared<const PodSpec>(std::move(pod));
    return known;
  }

  /// A template is better than the pod, which Kueue or JobSet may have tied to nodes that are gone.
  std::shared_ptr<const PodSpec> spec_in(const PastWork& work, const PodRun& run) {
    return work.whole.roles.size() == 1 ? work.whole.roles.front().pod : shared(run.pod->pod);
  }

  void add_owned(const BatchObject& owner) {
    const Object& object = *owner.object;
    const Field status = object.root["status"];
    const PastPods& pods = pods_of_[identity_of(object)];
    PastWork work{identity_of(object), {.place = object.root.place()}, owner.gang, owner.finished};
    for (const Workload& role : owner.roles) {
      work.whole.roles.push_back({shared(with_tolerations_of_pods(role.pod, pods)), role.replicas});
      work.whole.queue = role.queue;
    }
    if (owner.roles.empty()) return;
    const auto count = [&](const char* key) { return object.kind == "Job" ? status[key].integer(0) : 0; };
    std::int64_t made = count("succeeded") + count("failed") + count("active");
    const bool plain = object.api_version == "batch/v1";
    if (plain) work.parallelism = std::max<std::int64_t>(object.root["spec"]["parallelism"].integer(1), 1);
    if (!plain || made == 0) made = std::max(made, pods_in_roles(work.whole.roles));

    const std::vector<PodRun> runs = runs_of(pods, now_);
    const bool all_here = std::ssize(pods) >= made;
    const bool all_ended = std::ranges::all_of(pods, &DumpedPod::finished);
    const bool ran = owner.finished ? !runs.empty() || shows_a_run(status, all_here) : shows_running(status);
    const bool pods_tell = owner.finished ? all_here && all_ended : all_here || !ran;
    if (pods_tell && !runs.empty()) {
      work.whole.submit_seconds = creation_of(object).value_or(runs.front().created);
      add_runs(std::move(work), runs);
    } else if (!owner.finished && pods_tell) {
      unstarted_.add(object);
    } else if (ran) {
      add_by_status(std::move(work), object);
    } else {
      unproven_.add_if_created(object);
    }
  }

  void add_by_status(PastWork work, const Object& object) {
    const Field status = object.root["status"];
    const Moment created = creation_of(object);
    const Moment start = status["startTime"] ? read_instant(status["startTime"]) : created;
    const Moment end = work.finished ? end_in(status) : now_;
    if (!start || !end || *end < *start) {
      undated_.add_if_created(object);
      return;
    }
    padded_.add(object);
    Job job = work.whole;
    job.submit_seconds = created.value_or(*start);
    job.duration_seconds = *end - *start;
    if (work.gang) {
      work.parts.push_back(std::move(job));
    } else {
      for (const JobRole& role : work.whole.roles) {
        job.roles = {{role.pod}};
        for (std::int64_t i = 0; i < role.replicas; ++i) {
          job.name = cat('/', work.parts.size() + 1);
          work.parts.push_back(job);
        }
      }
    }
    found_.push_back(std::move(work));
  }

  void add_ownerless(const Identity& identity, const PastPods& pods) {
    const Object& first = *pods.front()->object;
    const bool finished = std::ranges::all_of(pods, &DumpedPod::finished);
    const std::vector<PodRun> runs = runs_of(pods, now_);
    if (runs.empty()) {
      (finished ? undated_ : unstarted_).add_if_created(first);
      return;
    }
    add_runs({identity,
              {.submit_seconds = runs.front().created,
               .queue = first.root["metadata"]["labels"][queue_label].text(),
               .place = first.root.place()},
              is_distributed_kind(identity.kind) || group_of(*pods.front()),
              finished},
             runs);
  }

  /// Pods that outlive their job, as parameter servers may, keep their room from its end on.
  void add_survivors(const Object& owner) {
    const Moment end = end_in(owner.root["status"]);
    for (PodRun run : runs_of(pods_of_[identity_of(owner)], now_)) {
      if (run.pod->finished) continue;
      run.created = std::max(run.created, end.value_or(0));
      run.stint.start = std::max(run.stint.start, run.created);
      const Object& pod = *run.pod->object;
      add_runs({identity_of(pod), {.submit_seconds = run.created, .place = pod.root.place()}, false, false},
               std::span(&run, 1));
    }
  }

  void add_runs(PastWork work, std::span<const PodRun> runs) {
    work.parts = work.gang ? std::vector{as_gang(work, runs)} : one_by_one(work, runs);
    found_.push_back(std::move(work));
  }

  /// It is no wider than it really was. Retries and later waves make it longer, which keeps its pod-hours.
  Job as_gang(const PastWork& work, std::span<const PodRun> runs) {
    Job job = work.whole;
    if (job.roles.empty() || most_at_once(runs) < pods_in_roles(job.roles)) {
      job.roles.clear();
      std::map<const PodSpec*, std::vector<PodRun>> by_shape;
      for (const PodRun& run : runs) {
        const std::shared_ptr<const PodSpec> spec = spec_in(work, run);
        if (!by_shape.contains(spec.get())) job.roles.push_back({spec});
        by_shape[spec.get()].push_back(run);
      }
      for (JobRole& role : job.roles) role.replicas = most_at_once(by_shape[role.pod.get()]);
    }
    Wide seconds = 0;
    for (const PodRun& run : runs) seconds += run.stint.end - run.stint.start;
    const std::int64_t replicas = std::max<std::int64_t>(pods_in_roles(job.roles), 1);
    job.duration_seconds = saturate((seconds + (replicas / 2)) / replicas);
    return job;
  }

  /// A pod that a Job made in the place of another comes after that one, which keeps the Job's parallelism.
  std::vector<Job> one_by_one(const PastWork& work, std::span<const PodRun> runs) {
    using Slot = std::pair<std::int64_t, std::size_t>;  // When it is free, and the job that has it.
    std::priority_queue<Slot, std::vector<Slot>, std::greater<>> slots;
    std::vector<Job> jobs;
    jobs.reserve(runs.size());
    for (const PodRun& run : runs) {
      Job job = work.whole;
      job.name = cat('/', short_name_in(run.pod->object->name));
      job.submit_seconds += run.created - runs.front().created;
      job.duration_seconds = run.stint.end - run.stint.start;
      job.roles = {{spec_in(work, run)}};
      if (!slots.empty() && (slots.top().first <= run.created || std::ssize(slots) >= work.parallelism)) {
        const Job& earlier = jobs[slots.top().second];
        job.submit_seconds = earlier.submit_seconds;
        job.after = {earlier.name};
        slots.pop();
      }
      if (work.identity.kind == "Job") slots.emplace(run.stint.end, jobs.size());
      jobs.push_back(std::move(job));
    }
    return jobs;
  }

  /// As with workloads, namesakes gain their kind.
  void name_apart() {
    std::ranges::sort(found_, {},
                      [](const PastWork& work) { return std::tie(work.identity.name, work.identity); });
    std::map<std::string, int> uses;
    for (const PastWork& work : found_) ++uses[work.identity.name];
    for (PastWork& work : found_) {
      std::string name = work.identity.name;
      if (uses[name] > 1) {
        name += cat('/', lowercase(work.identity.kind));
        if (const int use = ++uses[name]; use > 1) name += cat('-', use);
      }
      for (Job& job : work.parts) {
        job.name = work.parts.size() > 1 ? name + job.name : name;
        for (std::string& earlier : job.after) earlier.insert(0, name);
        (work.finished ? result_.finished : result_.unfinished).push_back(std::move(job));
      }
    }
  }

  const Objects* objects_;
  LabelKeys selected_;
  std::map<Identity, PastPods> pods_of_;  ///< By job, in order of name.
  Moment now_;                            ///< Unset until the finished jobs have been added.
  std::map<std::tuple<std::string, std::string, std::string, std::vector<std::string>>,
           std::shared_ptr<const PodSpec>>
      shapes_;
  std::vector<PastWork> found_;
  PastJobs result_;
  ObjectTally undated_;
  ObjectTally unproven_;
  ObjectTally unstarted_;
  ObjectTally padded_;
};

}  // namespace

PastJobs past_jobs_of(const Objects& objects, std::span<const Object> all) {
  return JobHistorian(objects).jobs(all);
}

}  // namespace poolwright
