// Why jobs waited. The causes are read off the cluster and the cloud, so every policy is judged alike.
#pragma once

#include <poolwright/simulate.hpp>

#include <map>
#include <optional>
#include <vector>

#include "autoscale/snapshot.hpp"

namespace poolwright {

/// What keeps a shape's Pending pods from getting nodes.
enum class Obstacle { none, limit, stock };

/// Why a pod that stays Pending has no node.
inline const char* words_for(Obstacle obstacle) {
  if (obstacle == Obstacle::stock) return "the cloud has no more of the nodes that it fits";
  return obstacle == Obstacle::limit ? "the pools that it fits are at their limits"
                                     : "no node that the autoscaler launches takes it";
}

/// Borrows the snapshot.
class WaitClocks {
 public:
  explicit WaitClocks(const Snapshot& cluster);

  void refused(std::size_t option) { refused_.insert(option); }
  void launched(std::size_t option) { refused_.erase(option); }
  /// Call it when the cluster has come to rest. `all_are_held` if a pod that has a node on its way is not
  /// Pending, so that any other is held back for the sake of a limit.
  void look(Time now, bool all_are_held);
  [[nodiscard]] Obstacle obstacle_of(std::size_t shape) const { return spells_[shape].back().obstacle; }

  /// The moments of one wait of a job, for its first start or for a restart, in order.
  struct Wait {
    Time eligible = 0;
    Time admitted = 0;
    Time served = 0;  ///< When the last of its pods had a node, or one on its way.
    Time started = 0;
    std::size_t shape = 0;  ///< Of that pod.
  };
  void add(JobId job, const Wait& wait);

  /// Unset if the job has never run.
  [[nodiscard]] std::optional<Time> total_of(JobId job) const;
  void report(Simulation& result) const;

 private:
  struct Spell {
    Time began = INT64_MIN;
    Obstacle obstacle = Obstacle::none;
    Time limit_before = 0;  ///< Seconds, in all earlier spells.
    Time stock_before = 0;

    /// The same spell, as if it began then.
    [[nodiscard]] Spell from(Time time) const;
  };
  struct Waited {
    Time total = 0;
    Time quota = 0;
    Time limit = 0;
    Time stock = 0;
  };
  /// That for which the limits were last tested.
  struct Judged {
    std::vector<std::int64_t> headroom;
    std::size_t pods = 0;
    bool capped = false;
  };

  [[nodiscard]] Spell spell_at(std::size_t shape, Time time) const;
  void set(std::size_t shape, Obstacle obstacle, Time now);
  bool is_capped(std::size_t shape, std::size_t pods);

  const Snapshot& cluster_;
  BitSet refused_;                             ///< Since there was last no Pending pod.
  std::vector<std::vector<Spell>> spells_;     ///< By shape.
  std::map<std::size_t, Judged> pending_;      ///< The shapes that had Pending pods at the last look.
  std::vector<std::optional<Waited>> waited_;  ///< By job.
};

}  // namespace poolwright
