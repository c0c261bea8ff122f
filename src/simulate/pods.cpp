#include "simulate/pods.hpp"

#include <algorithm>
#include <tuple>

#include "model/quantity.hpp"

namespace poolwright {
namespace {

/// Pods that name no image, as those of a job table, are taken to share one.
std::span<const std::string> images_of(const PodSpec& pod) {
  static const std::string unnamed;
  return pod.images.empty() ? std::span(&unnamed, 1) : pod.images;
}

}  // namespace

PodRunner::PodRunner(World& world, Watcher watcher)
    : world_(world),
      cluster_(world.cluster),
      watcher_(std::move(watcher)),
      tallies_(world.model.submissions().size()),
      kept_(world.model.rules().pod_sets.size()) {}

GpuUse PodRunner::use_in(Stage stage) {
  if (stage == Stage::pulling) return GpuUse::booting;
  if (stage == Stage::up || stage == Stage::down) return GpuUse::held;
  return stage == Stage::running ? GpuUse::running : GpuUse::idle;  // A booting node is counted whole.
}

void PodRunner::set_stage(PodId pod, Stage stage) {
  PodRun& run = pods_[pod];
  const auto is_up = [](Stage one) { return one == Stage::up || one == Stage::running ? 1 : 0; };
  JobTally& tally = tallies_[cluster_.pod(pod).job];
  tally.up += is_up(stage) - is_up(run.stage);
  tally.changes += stage == Stage::running || run.stage == Stage::running ? 1 : 0;
  tally.has_run = tally.has_run || stage == Stage::running;
  world_.ledger.move(run.gpus, use_in(run.stage), use_in(stage));
  run.stage = stage;
  run.since = world_.now;
  run.has_run = run.has_run || stage == Stage::running;
  ++run.stamp;
}

void PodRunner::adopt(JobId job) {
  const Time since = cluster_.job(job).running_since;
  cluster_.set_running(job, never);
  for (const PodId pod : cluster_.job(job).pods) pods_.resize(std::max(pods_.size(), pod + 1));
  for (const PodId pod : cluster_.job(job).pods) {
    const LivePod& guest = cluster_.pod(pod);
    if (guest.node == no_node) continue;
    for (const std::string& image : images_of(cluster_.spec(guest.shape)))
      images_[guest.node][image] = world_.now;
    pods_[pod].gpus = world_.ledger.gpus_of(guest.shape, cluster_.node(guest.node).option);
    set_stage(pod, Stage::bound);
    start_on_node(pod);
  }
  if (cluster_.job(job).running_since != never) cluster_.set_running(job, since);
}

void PodRunner::create(JobId job, std::size_t shape) {
  pods_.resize(cluster_.add_pod(job, shape, world_.now) + 1);
  ++tallies_[job].changes;
}

void PodRunner::shed(JobId job, std::size_t shape, std::int64_t count, bool ordered) {
  if (count == 0) return;
  // The least goes first: one with no node, then one that is not running, then one of many on its node, then
  // the youngest.
  std::vector<std::pair<std::tuple<bool, bool, std::int64_t, Time>, PodId>> ranked;
  for (const PodId pod : cluster_.job(job).pods) {
    const NodeId node = cluster_.pod(pod).node;
    if (cluster_.pod(pod).shape != shape) continue;
    ranked.push_back({{node != no_node, pods_[pod].stage == Stage::running,
                       node == no_node ? 0 : -cluster_.node(node).crew.at(shape), -pods_[pod].since},
                      pod});
  }
  std::ranges::reverse(ranked);
  if (!ordered) std::ranges::stable_sort(ranked, {}, [](const auto& entry) { return entry.first; });
  for (const auto& [rank, pod] : std::span(ranked).first(count)) {
    if (pods_[pod].stage == Stage::running) stop(pod, 0, Stage::pending);
    set_stage(pod, Stage::pending);
    if (cluster_.pod(pod).node != no_node) {
      world_.note("unbind", cluster_.job(job).name, world_.named(cluster_.pod(pod).node));
      leave_node(pod);
    }
    cluster_.remove_pod(pod);
  }
  ++tallies_[job].changes;
  if (tallies_[job].up == 0) cluster_.set_running(job, never);
}

void PodRunner::remove_all(JobId job) {
  for (const PodId pod : cluster_.job(job).pods) {
    if (cluster_.pod(pod).node == no_node) continue;
    set_stage(pod, Stage::pending);
    leave_node(pod);
  }
  cluster_.remove_pods(job);
}

void PodRunner::ordered(NodeId node) {
  ordered_.resize(node + 1);
  ordered_[node] = world_.now;
}

void PodRunner::bind(PodId pod, NodeId node) {
  const LiveNode& host = cluster_.node(node);
  world_.note("bind", cluster_.job(cluster_.pod(pod).job).name, world_.named(node));
  world_.ledger.accrue(node);
  cluster_.bind(pod, node);
  cluster_.times_of(node).last_pod_event = world_.now;
  const bool awaited = host.state.phase != Phase::ready || host.times.phase_since == world_.now;
  pods_[pod].served = awaited ? ordered_[node] : world_.now;
  pods_[pod].gpus = world_.ledger.gpus_of(cluster_.pod(pod).shape, host.option);
  set_stage(pod, Stage::bound);
  start_on_node(pod);
}

void PodRunner::follow(NodeId node) {
  for (const PodId pod : cluster_.node(node).pods) start_on_node(pod);
}

/// A pod pulls its images one after another, and waits for any that another pod is pulling.
void PodRunner::start_on_node(PodId pod) {
  const NodeId node = cluster_.pod(pod).node;
  const PodSpec& spec = cluster_.spec(cluster_.pod(pod).shape);
  const Phase phase = cluster_.node(node).state.phase;
  if (phase == Phase::failed) go_down(pod, Stage::down, "failure");
  if (pods_[pod].stage != Stage::bound || phase == Phase::booting ||
      (phase == Phase::starting && has_accelerator(spec.requests)))
    return;
  std::map<std::string_view, Time>& held = images_[node];
  Time pulled = world_.now;
  for (const std::string& image : images_of(spec))
    pulled = std::max(pulled, held.try_emplace(image, pulled + world_.conditions.pull_seconds).first->second);
  if (pulled == world_.now) {
    come_up(pod);
    return;
  }
  set_stage(pod, Stage::pulling);
  world_.agenda.add({pulled, Due::pod_has_images, pod, pods_[pod].stamp});
}

void PodRunner::has_images(PodId pod, std::int64_t stamp) {
  if (pods_[pod].stamp == stamp) come_up(pod);
}

void PodRunner::come_up(PodId pod) {
  const JobId id = cluster_.pod(pod).job;
  const LiveJob& job = cluster_.job(id);
  set_stage(pod, job.gang ? Stage::up : Stage::running);
  if (job.running_since != never || (job.gang && tallies_[id].up < job.size)) return;
  cluster_.set_running(id, world_.now);
  if (!job.gang) return;
  for (const PodId member : job.pods) set_stage(member, Stage::running);
  watcher_.started(id);
}

/// Work that was done before the run began was not paid for in it, and so is not lost in it.
void PodRunner::stop(PodId pod, Time lost, Stage stage) {
  const LivePod& guest = cluster_.pod(pod);
  const Time ran = world_.now - pods_[pod].since;
  world_.ledger.lose(pods_[pod].gpus, std::min(lost, ran));
  // A pod that was found where it could not be placed may cost less than any that the floor knows of.
  const LiveNode& node = cluster_.node(guest.node);
  if (world_.model.submissions()[guest.job].job == nullptr &&
      cluster_.shape(guest.shape).alone.contains(node.option) && std::ranges::min(node.free) >= 0)
    kept_[guest.shape] += ran - std::min(lost, ran);
  set_stage(pod, stage);
}

void PodRunner::go_down(PodId pod, Stage stage, std::string_view cause) {
  const JobId id = cluster_.pod(pod).job;
  const LiveJob& job = cluster_.job(id);
  if (pods_[pod].stage == Stage::running && job.gang) {
    const Time lost = job.unsaved(world_.now);
    const Time kept = world_.now - job.running_since - lost;
    for (const PodId member : job.pods) stop(member, lost, Stage::up);
    cluster_.set_running(id, never);
    watcher_.interrupted(id, kept, lost, cause);
  } else if (pods_[pod].stage == Stage::running) {
    const LiveJob alone{.batch = job.batch, .checkpoint = job.checkpoint, .running_since = pods_[pod].since};
    stop(pod, alone.unsaved(world_.now), stage);
    if (tallies_[id].up == 0) cluster_.set_running(id, never);
  }
  set_stage(pod, stage);
}

void PodRunner::leave_node(PodId pod) {
  const NodeId node = cluster_.pod(pod).node;
  world_.ledger.accrue(node);
  cluster_.unbind(pod);
  cluster_.times_of(node).last_pod_event = world_.now;
}

void PodRunner::evict(PodId pod, const std::string& cause) {
  const LivePod& guest = cluster_.pod(pod);
  world_.note("evict", cluster_.job(guest.job).name, world_.named(guest.node), ": ", cause);
  ++world_.result.evictions;
  ++world_.result.evictions_by_cause[cause];
  go_down(pod, Stage::pending, cause);
  leave_node(pod);
  cluster_.set_pending_since(pod, world_.now);
}

std::vector<Wide> PodRunner::workload_seconds() {
  for (const NodeId node : cluster_.nodes()) {
    for (const PodId pod : cluster_.node(node).pods) {
      if (pods_[pod].stage == Stage::running) stop(pod, 0, Stage::running);
    }
  }
  return kept_;
}

}  // namespace poolwright
