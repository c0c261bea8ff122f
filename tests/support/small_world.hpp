// Small random scenarios, and their exact answer by trying every assignment of pods to nodes. It has its own
// plain model of fit, and shares no code with the library.
#pragma once

#include <poolwright/poolwright.hpp>

#include <algorithm>
#include <array>
#include <optional>
#include <string>
#include <vector>

#include "support/random.hpp"

namespace poolwright::test {

class SmallWorld {
 public:
  using Size = std::array<std::int64_t, 4>;  ///< CPUs, memory, GPUs and pods.
  /// Pods left out at priorities 2, 1 and 0, then cost. Less is better.
  using Score = std::array<std::int64_t, 4>;

  SmallWorld(std::uint64_t seed, bool with_limits, std::int64_t most_pods = 7) {
    Random random(seed);
    for (std::int64_t t = random.between(2, 5); t > 0; --t) {
      const std::int64_t cpus = random.between(2, 16);
      const Size size{cpus, random.between(4, 32), random.one_in(2) ? 0 : random.between(1, 4),
                      random.between(2, 6)};
      const std::int64_t price = 1000 * (cpus * random.between(30, 50) + size[2] * random.between(200, 400));
      types_.push_back({size, random.one_in(12) ? 0 : price, random.one_in(2)});
    }
    for (std::int64_t p = random.between(1, 2); p > 0; --p) {
      Pool& pool = pools_.emplace_back();
      pool.tainted = random.one_in(4);
      pool.only_red = random.one_in(4);
      if (with_limits && !random.one_in(4)) pool.most_cpus = random.between(0, 30);
      if (with_limits && random.one_in(3)) pool.most_nodes = random.between(1, 3);
    }
    if (random.one_in(3)) daemon_ = {1, random.between(0, 2), 0, 1};
    for (std::int64_t left = random.between(1, most_pods); left > 0; left -= jobs_.back().count) {
      const Size size{random.between(0, 7), random.between(1, 12),
                      random.one_in(3) ? random.between(1, 2) : 0, 1};
      jobs_.push_back({size, random.between(1, std::min<std::int64_t>(left, 3)),
                       with_limits ? random.between(0, 2) : 0, !random.one_in(3), random.one_in(5),
                       random.one_in(4) ? random.between(1, 2) : 0});
    }
  }

  [[nodiscard]] Scenario scenario() const {
    Scenario built{.catalog = {.name = "small"}};
    for (const Type& type : types_) {
      built.catalog.types.push_back({name("type", built.catalog.types),
                                     {{"colour", type.red ? "red" : "blue"}},
                                     amounts(type.size),
                                     amounts(type.size),
                                     {{Money{type.price}}}});
    }
    for (const Pool& pool : pools_) {
      NodePool added{.name = name("pool", built.pools)};
      if (pool.tainted) added.taints.push_back({"dedicated"});
      if (pool.only_red) added.requirements.push_back({"colour", Operator::in, {"red"}});
      if (pool.most_cpus) added.limits["cpu"] = *pool.most_cpus * 1000;
      if (pool.most_nodes) added.limits["nodes"] = *pool.most_nodes;
      built.pools.push_back(added);
    }
    if (daemon_[3] > 0)
      built.daemon_sets.push_back({"agent", {.requests = amounts(daemon_), .tolerations = {{}}}});
    for (const Job& job : jobs_) {
      PodSpec pod{.requests = amounts(job.size), .priority = static_cast<std::int32_t>(job.priority)};
      if (job.tolerant) pod.tolerations.push_back({"dedicated"});
      if (job.needs_blue) pod.node_selector["colour"] = "blue";
      if (job.zone > 0) pod.node_selector["topology.kubernetes.io/zone"] = "zone" + std::to_string(job.zone);
      built.workloads.push_back({.name = name("job", built.workloads), .replicas = job.count, .pod = pod});
    }
    return built;
  }

  [[nodiscard]] Score score_of(const Plan& plan) const {
    Score score{0, 0, 0, plan.cost_per_hour.micros};
    for (const Unplaced& one : plan.unplaced)
      score[2 - jobs_[std::stoul(one.workload.substr(3))].priority] += one.count;
    return score;
  }

  [[nodiscard]] Score optimum() const {
    std::vector<const Job*> pods;
    for (const Job& job : jobs_) pods.insert(pods.end(), job.count, &job);
    std::ranges::stable_sort(pods, std::greater<>{}, &Job::priority);
    Score best{INT64_MAX};
    std::vector<Node> nodes;
    place(pods, 0, nodes, {}, best);
    return best;
  }

 private:
  struct Type {
    Size size;
    std::int64_t price;
    bool red;
  };
  struct Pool {
    bool tainted = false;
    bool only_red = false;
    std::optional<std::int64_t> most_cpus;
    std::optional<std::int64_t> most_nodes;
  };
  struct Job {
    Size size;
    std::int64_t count;
    std::int64_t priority;
    bool tolerant;
    bool needs_blue;
    std::int64_t zone;  ///< 0 for any.
  };
  struct Node {
    const Pool* pool;
    const Type* type;
    Size used;
    std::int64_t zone = 0;
  };

  static std::string name(const char* prefix, const auto& earlier) {
    return prefix + std::to_string(earlier.size());
  }

  static Resources amounts(const Size& size) {
    return {
        {"cpu", size[0] * 1000}, {"memory", size[1] << 30}, {"nvidia.com/gpu", size[2]}, {"pods", size[3]}};
  }

  static bool add(Node& node, const Job& pod) {
    if ((node.pool->tainted && !pod.tolerant) || (pod.needs_blue && node.type->red)) return false;
    if (pod.zone != 0 && node.zone != 0 && pod.zone != node.zone) return false;
    node.zone = std::max(node.zone, pod.zone);
    for (std::size_t r = 0; r < pod.size.size(); ++r) node.used[r] += pod.size[r];
    return std::ranges::equal(node.used, node.type->size, std::less_equal<>{});
  }

  static bool may_buy(const std::vector<Node>& nodes, const Pool& pool, const Type& type) {
    std::int64_t cpus = type.size[0];
    std::int64_t count = 1;
    for (const Node& node : nodes) {
      cpus += node.pool == &pool ? node.type->size[0] : 0;
      count += node.pool == &pool ? 1 : 0;
    }
    return (type.red || !pool.only_red) && cpus <= pool.most_cpus.value_or(cpus) &&
           count <= pool.most_nodes.value_or(count);
  }

  void place(const std::vector<const Job*>& pods, std::size_t next, std::vector<Node>& nodes, Score score,
             Score& best) const {
    if (score >= best) return;
    if (next == pods.size()) {
      best = score;
      return;
    }
    const Job& pod = *pods[next];
    for (std::size_t n = 0; n < nodes.size(); ++n) {
      const Node before = nodes[n];
      if (add(nodes[n], pod)) place(pods, next + 1, nodes, score, best);
      nodes[n] = before;
    }
    for (const Pool& pool : pools_) {
      for (const Type& type : types_) {
        Node node{&pool, &type, daemon_};
        if (!may_buy(nodes, pool, type) || !add(node, pod)) continue;
        nodes.push_back(node);
        place(pods, next + 1, nodes, {score[0], score[1], score[2], score[3] + type.price}, best);
        nodes.pop_back();
      }
    }
    ++score[2 - pod.priority];
    place(pods, next + 1, nodes, score, best);
  }

  std::vector<Type> types_;
  std::vector<Pool> pools_;
  std::vector<Job> jobs_;
  Size daemon_{};
};

}  // namespace poolwright::test
