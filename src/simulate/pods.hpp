// The life of pods on their nodes: images are pulled, and a gang runs once all of its pods are up.
#pragma once

#include <functional>
#include <map>
#include <string_view>
#include <vector>

#include "simulate/world.hpp"

namespace poolwright {

/// Borrows the world.
class PodRunner {
 public:
  /// What a gang's owner is told.
  struct Watcher {
    std::function<void(JobId)> started;
    std::function<void(JobId, Time kept, Time lost, std::string_view cause)>
        interrupted;  ///< Seconds of work, since it started.
  };

  PodRunner(World& world, Watcher watcher);

  /// Takes over the pods that the cluster has at the start.
  void adopt(JobId job);
  void create(JobId job, std::size_t shape);
  void remove_all(JobId job);
  /// Deletes pods as a ReplicaSet picks them; or if they are `ordered`, the last ones.
  void shed(JobId job, std::size_t shape, std::int64_t count, bool ordered);

  void bind(PodId pod, NodeId node);
  /// It is made again at once, and is Pending.
  void evict(PodId pod, const std::string& cause);

  /// Call it when a node's phase has changed.
  void follow(NodeId node);
  void forget(NodeId node) { images_.erase(node); }
  void has_images(PodId pod, std::int64_t stamp);

  /// When the pod got its node; or if it waited for that to boot, when that was ordered.
  [[nodiscard]] Time served(PodId pod) const { return pods_[pod].served; }
  [[nodiscard]] bool has_run(PodId pod) const { return pods_[pod].has_run; }
  [[nodiscard]] bool has_any_run(JobId job) const { return tallies_[job].has_run; }
  /// `never` if it is not running.
  [[nodiscard]] Time running_since(PodId pod) const {
    return pods_[pod].stage == Stage::running ? pods_[pod].since : never;
  }
  /// Rises when a pod of the job comes, goes, starts or stops.
  [[nodiscard]] std::int64_t changes_of(JobId job) const { return tallies_[job].changes; }
  void ordered(NodeId node);

  /// By shape: the seconds of work that the pods of workloads have kept. Call it once, at the end.
  std::vector<Wide> workload_seconds();

 private:
  enum class Stage {
    pending,
    bound,  ///< To a node that cannot run it yet.
    pulling,
    up,  ///< Its gang is not whole.
    running,
    down,  ///< Its node has failed.
  };
  struct PodRun {
    Stage stage = Stage::pending;
    bool has_run = false;
    std::int64_t stamp = 0;  ///< Counts its changes of stage.
    Time since = 0;
    Time served = 0;
    GpuShare gpus = 0;
  };

  struct JobTally {
    std::int64_t up = 0;  ///< Pods that are up or running.
    std::int64_t changes = 0;
    bool has_run = false;
  };

  static GpuUse use_in(Stage stage);
  void set_stage(PodId pod, Stage stage);
  void start_on_node(PodId pod);
  void come_up(PodId pod);
  void go_down(PodId pod, Stage stage, std::string_view cause);
  void stop(PodId pod, Time lost, Stage stage);
  void leave_node(PodId pod);

  World& world_;
  Snapshot& cluster_;
  Watcher watcher_;
  std::deque<PodRun> pods_;
  std::vector<JobTally> tallies_;
  std::vector<Time> ordered_;                                  ///< By node.
  std::map<NodeId, std::map<std::string_view, Time>> images_;  ///< When each is on the node.
  std::vector<Wide> kept_;                                     ///< By shape.
};

}  // namespace poolwright
