// Small random scenarios with rules between pods, and a judge of their placements that shares no code with
// the library.
#pragma once

#include <poolwright/poolwright.hpp>

#include <algorithm>
#include <array>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "support/random.hpp"

namespace poolwright::test {

enum class Feature {
  gang,
  host_affinity,
  zone_affinity,
  host_anti_affinity,
  zone_anti_affinity,
  host_spread,
  zone_spread,
  ports,
  extended,
  quota,
  limits,
  existing,
};

struct RuledWorld {
  using Size = std::array<std::int64_t, 4>;  ///< CPUs, GPUs, EFA devices, and GiB of scratch space.
  /// Pods left out at priorities 1 and 0, then cost. Less is better.
  using Mark = std::array<std::int64_t, 3>;
  static constexpr int zones = 3;
  static constexpr int none = -1;
  static constexpr int team = -2;  ///< As a target: every job in the team, in place of one job's number.

  struct Type {
    Size size;
    std::int64_t price;
    int model;
  };
  struct Pool {
    std::set<int> zones;
    std::optional<int> only_type;
    std::optional<std::int64_t> most_cpus;
  };
  /// Whom a job's rule is about, by host and by zone.
  struct Targets {
    int host = none;
    int zone = none;
  };
  struct Job {
    Size size{};
    int count = 0;  ///< Pods that need a node.
    int priority = 0;
    int zone = none;
    bool in_team = false;
    bool in_gang = false;
    bool under_quota = false;
    Targets affinity;
    Targets anti_affinity;
    Targets spread;
    int skew = 1;
    int min_domains = 1;
    int gang_floor = 0;  ///< Its pods that an elastic gang needs.
    int port = none;     ///< 0 is every address; 1 and 2 are one each.
  };
  struct Node {
    int pool = none;
    int type = 0;
    int zone = 0;
    bool exists = false;
    std::vector<int> running{};  ///< A job for each pod.
    std::vector<int> added{};
  };

  RuledWorld(std::uint64_t seed, const std::set<Feature>& features);

  [[nodiscard]] Scenario scenario() const;
  /// Those that exist, then those bought, with the plan's pods.
  [[nodiscard]] std::vector<Node> nodes_of(const Plan& plan) const;

  /// The rules that no further pod can mend, for one node and for all; then those on a finished placement.
  [[nodiscard]] bool holds(const Node& node) const;
  [[nodiscard]] bool within_limits(const std::vector<Node>& nodes) const;
  [[nodiscard]] bool keeps_rules(const std::vector<Node>& nodes) const;

  /// The best mark of any placement, or `to_beat` if none is better. With `wanted`, just so many of each
  /// job's pods are placed.
  [[nodiscard]] Mark best_below(Mark to_beat, const std::optional<std::vector<int>>& wanted = {}) const;

  [[nodiscard]] bool launches(int pool, int type, int zone) const {
    return pools[pool].zones.contains(zone) && pools[pool].only_type.value_or(type) == type;
  }

  std::vector<Type> types;
  std::vector<Pool> pools;
  std::vector<Job> jobs;
  std::vector<Node> existing;
  std::optional<int> gang_least;
  std::optional<std::int64_t> quota_cpus;

 private:
  void add_jobs(Random& random, const std::set<Feature>& features);
  void add_rules(Random& random, const std::set<Feature>& features, int number);
  void add_existing(Random& random);
  [[nodiscard]] PodSpec pod_of(int number) const;
  [[nodiscard]] int count(const std::vector<int>& pods, int target) const;
  [[nodiscard]] bool picks(int target, int job) const {
    return target == team ? jobs[job].in_team : target == job;
  }
  [[nodiscard]] bool keeps_gang(const std::vector<Node>& nodes) const;
  [[nodiscard]] bool keeps_spread(const std::vector<Node>& nodes, int job, int zone) const;
  [[nodiscard]] bool keeps_affinity(const std::vector<Node>& nodes, int job, int target,
                                    const auto& beside) const;
};

}  // namespace poolwright::test
