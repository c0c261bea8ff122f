#include "simulate/jobs.hpp"

#include <algorithm>

#include "autoscale/reasons.hpp"

namespace poolwright {
namespace {

// A job is given up after so many restarts in a row that saved nothing, or after losing so much in them.
constexpr std::int64_t most_fruitless_restarts = 100;
constexpr Time most_fruitless_seconds = Time{60} * 24 * 3600;

/// A workload's pod that has never run is not just slow to start if the run has lasted this long.
constexpr Time ample_start_seconds = 3600;

}  // namespace

JobRunner::JobRunner(World& world, Autoscaler autoscaler)
    : world_(world),
      gate_(world.model),
      ceilings_(world.model.rules(), autoscaler),
      pods_(world, {[this](JobId job) { started(job); },
                    [this](JobId job, Time kept, Time lost, std::string_view cause) {
                      interrupted(job, kept, lost, cause);
                    }}),
      runs_(world.model.submissions().size()),
      last_moved_(world.start) {
  link_dependencies();
}

void JobRunner::link_dependencies() {
  std::map<std::string_view, JobId> ids;
  const auto is_job = [&](JobId job) { return submission(job).job != nullptr; };
  for (JobId job = 0; job < runs_.size(); ++job) {
    if (is_job(job)) ids.emplace(submission(job).name, job);
  }
  for (const auto& [name, job] : ids) {
    for (const std::string& earlier : submission(job).job->after) followers_[ids.at(earlier)].push_back(job);
    runs_[job].blockers = std::ssize(submission(job).job->after);
  }
}

void JobRunner::begin() {
  JobId job = 0;
  for (; job < runs_.size() && submission(job).job == nullptr; ++job) {
    pods_.adopt(job);
    gate_.submit(job);
  }
  schedule_arrival(job);
}

void JobRunner::schedule_arrival(JobId job) {
  if (job < runs_.size()) world_.agenda.add({submission(job).job->submit_seconds, Due::job_arrives, job});
}

void JobRunner::set_stage(JobId job, Stage stage) {
  JobRun& run = runs_[job];
  if (run.stage == Stage::waiting) waiting_.erase({run.since, job});
  if (run.stage == Stage::running) {
    --running_;
    last_moved_ = world_.now;
  }
  run.stage = stage;
  run.since = world_.now;
  if (stage == Stage::waiting) waiting_.emplace(run.since, job);
  if (stage == Stage::running) ++running_;
}

void JobRunner::arrive(JobId job) {
  schedule_arrival(job + 1);
  ++world_.result.jobs.submitted;
  world_.note("submit", submission(job).name, counted(world_.cluster.job(job).size, "pod"));
  set_stage(job, Stage::blocked);
  if (std::string reason = doomed_.contains(job) ? doomed_.at(job) : why_never(job); !reason.empty()) {
    give_up(job, std::move(reason));
  } else if (runs_[job].blockers == 0) {
    release(job);
  }
}

std::string JobRunner::why_never(JobId job) {
  if (std::string refusal = gate_.why_never(job); !refusal.empty()) return refusal;
  for (const Submission::Role& role : submission(job).roles) {
    if (world_.cluster.shape(role.shape).alone.empty())
      return why_fits_nothing(world_.model.rules(), role.shape);
    std::string excess = submission(job).job == nullptr ? "" : ceilings_.why_too_many(role.shape, role.pods);
    if (!excess.empty()) return excess;
  }
  return "";
}

void JobRunner::release(JobId job) {
  set_stage(job, Stage::waiting);
  gate_.submit(job);
}

void JobRunner::resize(JobId job, std::size_t role, std::int64_t more, bool ordered) {
  world_.cluster.resize(job, more);
  pods_.shed(job, submission(job).roles[role].shape, gate_.resize(job, role, more), ordered);
}

void JobRunner::admit() {
  for (const auto& [job, cause] : std::exchange(hopeless_, {})) {
    if (runs_[job].stage != Stage::waiting) continue;
    give_up(job, cat("it was interrupted ", counted(runs_[job].fruitless, "time"),
                     " in a row before it could finish or reach a checkpoint, the last time by ", cause,
                     "; checkpoint more often, or keep it from being disrupted"));
  }
  std::map<JobId, std::int64_t> admitted;
  for (const auto& [job, shape, pods] : gate_.admit()) {
    for (std::int64_t k = 0; k < pods; ++k) pods_.create(job, shape);
    admitted[job] += pods;
  }
  for (const auto& [job, pods] : admitted) {
    world_.note("admit", submission(job).name, counted(pods, "pod"));
    runs_[job].admitted = world_.now;
  }
}

void JobRunner::started(JobId job) {
  if (submission(job).job == nullptr) return;
  const JobRun& run = runs_[job];
  const Time waited_since = run.since;
  set_stage(job, Stage::running);
  const Time left = submission(job).job->duration_seconds - run.done;
  world_.agenda.add({world_.now + left, Due::job_ends, job, run.restarts});
  world_.note("start", submission(job).name, format_time(left), " to run");
  const PodId last =
      std::ranges::max(world_.cluster.job(job).pods, {}, [&](PodId pod) { return pods_.served(pod); });
  world_.waits.add(
      job, {waited_since, run.admitted, pods_.served(last), world_.now, world_.cluster.pod(last).shape});
}

void JobRunner::interrupted(JobId job, Time kept, Time lost, std::string_view cause) {
  world_.note("interrupt", submission(job).name, format_time(lost), " of work lost");
  if (submission(job).job == nullptr) return;
  JobRun& run = runs_[job];
  set_stage(job, Stage::waiting);
  run.admitted = world_.now;
  run.done += kept;
  ++run.restarts;
  // While other jobs come and go, its luck may yet change.
  const std::int64_t ends = world_.result.jobs.submitted + ended();
  if (std::exchange(run.ends_seen, ends) != ends || kept > 0) run.fruitless = run.fruitless_seconds = 0;
  if (kept > 0) return;
  ++run.fruitless;
  run.fruitless_seconds += lost;
  if (run.fruitless >= most_fruitless_restarts ||
      (run.fruitless > 2 && run.fruitless_seconds >= most_fruitless_seconds))
    hopeless_.emplace(job, cause);
}

void JobRunner::end(JobId job, std::int64_t stamp) {
  if (runs_[job].restarts != stamp) return;
  runs_[job].done = submission(job).job->duration_seconds;
  set_stage(job, Stage::finished);
  ++world_.result.jobs.finished;
  world_.note("finish", submission(job).name);
  pods_.remove_all(job);
  gate_.release(job);
  const auto followers = followers_.find(job);
  if (followers == followers_.end()) return;
  for (const JobId next : followers->second) {
    if (--runs_[next].blockers == 0 && runs_[next].stage == Stage::blocked) release(next);
  }
}

void JobRunner::give_up(JobId job, std::string reason) {
  std::vector<std::pair<JobId, std::string>> stuck{{job, std::move(reason)}};
  while (!stuck.empty()) {
    auto [id, why] = std::move(stuck.back());
    stuck.pop_back();
    if (runs_[id].stage == Stage::unsubmitted) doomed_.emplace(id, why);
    if (runs_[id].stage == Stage::unsubmitted || runs_[id].stage == Stage::stuck) continue;
    if (runs_[id].stage == Stage::waiting) {
      pods_.remove_all(id);
      gate_.release(id);
    }
    set_stage(id, Stage::stuck);
    ++world_.result.jobs.stuck;
    world_.note("stuck", submission(id).name, why);
    world_.result.stuck.push_back({std::string(submission(id).name), std::move(why)});
    for (const JobId next : followers_[id])
      stuck.emplace_back(next, cat("it comes after ", quote(submission(id).name), ", which cannot finish"));
  }
}

Time JobRunner::stalled_since() const {
  return running_ > 0 || waiting_.empty() ? never : std::max(last_moved_, waiting_.begin()->first);
}

std::string JobRunner::why_waiting(JobId job, const WhyPending& why_pending) const {
  const LiveJob& live = world_.cluster.job(job);
  const auto is_pending = [&](PodId pod) { return world_.cluster.pod(pod).node == no_node; };
  const auto pending = std::ranges::find_if(live.pods, is_pending);
  std::string cause = gate_.why_waiting(job);
  if (cause.empty())
    cause = pending != live.pods.end() ? why_pending(*pending) : "its nodes do not last until it can start";
  const std::int64_t placed = std::ssize(live.pods) - std::ranges::count_if(live.pods, is_pending);
  if (placed == 0 || placed == live.size) return cause;
  return cat(live.gang ? "deadlock: it holds nodes for " : "it has nodes for ", placed, " of its ", live.size,
             " pods, and the rest wait: ", cause);
}

void JobRunner::give_up_waiting(Time since, const WhyPending& why_pending) {
  std::vector<JobId> with_nodes;
  std::vector<JobId> with_quota;
  std::vector<JobId> all;
  for (const auto& [began, job] : waiting_) {
    if (began > since) break;
    const std::vector<PodId>& pods = world_.cluster.job(job).pods;
    if (std::ranges::any_of(pods, [&](PodId pod) { return world_.cluster.pod(pod).node != no_node; }))
      with_nodes.push_back(job);
    if (!pods.empty()) with_quota.push_back(job);
    all.push_back(job);
  }
  if (!with_quota.empty()) all = with_nodes.empty() ? with_quota : with_nodes;
  std::vector<std::string> reasons;  // Each giving up changes the others' reasons.
  reasons.reserve(all.size());
  for (const JobId job : all) reasons.push_back(why_waiting(job, why_pending));
  for (std::size_t i = 0; i < all.size(); ++i) give_up(all[i], std::move(reasons[i]));
  last_moved_ = world_.now;
}

void JobRunner::report_workload(JobId job, const WhyPending& why_pending) {
  const LiveJob& live = world_.cluster.job(job);
  const auto has_run = [&](PodId pod) { return pods_.has_run(pod); };
  if (std::ranges::count_if(live.pods, has_run) == live.size) return;
  if (submission(job).scales && pods_.has_any_run(job)) return;  // Its service says what held it back.
  std::string reason = why_never(job);
  if (reason.empty() && world_.now - world_.start >= ample_start_seconds)
    reason = why_waiting(job, why_pending);
  if (!reason.empty()) world_.result.stuck.push_back({std::string(live.name), std::move(reason)});
}

std::vector<Wide> JobRunner::report(const WhyPending& why_pending) {
  Simulation& result = world_.result;
  result.jobs.running = result.jobs.submitted - ended();
  std::vector<Wide> seconds = pods_.workload_seconds();
  for (JobId job = 0; job < runs_.size(); ++job) {
    const Submission& work = submission(job);
    const JobRun& run = runs_[job];
    if (work.job == nullptr) report_workload(job, why_pending);
    if (work.job == nullptr || run.stage == Stage::unsubmitted) continue;
    const Time done = run.done + (run.stage == Stage::running ? world_.now - run.since : 0);
    for (const Submission::Role& role : work.roles) seconds[role.shape] += Wide{done} * role.pods;
    if (!result.log) continue;
    JobRecord& record =
        result.log->jobs.emplace_back(JobRecord{.name = work.job->name,
                                                .submit_seconds = work.job->submit_seconds - world_.start,
                                                .restarts = run.restarts});
    record.wait_seconds = world_.waits.total_of(job);
    if (run.stage == Stage::finished) record.finish_seconds = run.since - world_.start;
  }
  return seconds;
}

}  // namespace poolwright
