// Groups with minimums, reservations, overrides, shared GPUs and slices, against trying every size of every
// group. The model of cost and fit here shares no code with the library.
#include <doctest/doctest.h>

#include <algorithm>
#include <array>
#include <span>

#include "support/random.hpp"
#include "support/scenarios.hpp"

namespace poolwright {
namespace {

class GroupWorld {
 public:
  using Size = std::array<std::int64_t, 3>;             ///< CPUs, GPUs and TPU chips.
  using Score = std::pair<std::int64_t, std::int64_t>;  ///< Pods left out, then the cost.

  explicit GroupWorld(std::uint64_t seed) {
    test::Random random(seed);
    for (std::int64_t t = random.between(1, 3); t > 0; --t) {
      const bool chips = random.one_in(4);
      Type& type = types_.emplace_back();
      type.size = {random.between(2, 12), chips ? 0 : random.between(0, 2), chips ? 4 : 0};
      type.hosts = chips ? random.between(1, 3) : 1;
      type.price = 10'000 * random.between(10, 90);
      type.spot_price = 1000 * random.between(30, 300);
      type.reserved = random.one_in(3) ? type.hosts * random.between(1, 2) : 0;
      type.reserved_price = random.one_in(2) ? 0 : 10'000 * random.between(1, 90);
    }
    for (std::int64_t g = random.between(1, 3); g > 0; --g) {
      const auto type = static_cast<std::size_t>(random.between(0, std::ssize(types_) - 1));
      const std::int64_t least = random.one_in(2) ? 0 : random.between(1, 2);
      groups_.push_back(
          {type, least, least + random.between(0, 2), random.one_in(4), random.one_in(3) ? 2 : 1});
    }
    percent_off_ = random.one_in(2) ? 0 : random.between(1, 60);
    fee_ = random.one_in(2) ? 0 : 1000 * random.between(1, 50);
    if (random.one_in(4)) most_cpus_ = random.between(0, 40);
    for (std::int64_t left = random.between(0, 6); left > 0; left -= jobs_.back().count) {
      const bool chips = random.one_in(4);
      const Size size{random.between(1, 5), chips ? 0 : random.between(0, 1), chips ? 4 : 0};
      jobs_.push_back({size, random.between(1, left), random.one_in(4)});
    }
  }

  [[nodiscard]] Scenario scenario() const {
    Scenario built{.catalog = {.name = "groups"}};
    for (const Type& type : types_) {
      const std::string name = cat("type", built.catalog.types.size());
      built.catalog.types.push_back(
          {.name = name,
           .allocatable = amounts(type.size),
           .offerings = {{Money{type.price}}, {Money{type.spot_price}, CapacityType::spot}},
           .hosts_per_slice = type.hosts});
      if (type.reserved > 0)
        built.reservations.push_back({name, name, "", type.reserved, {type.reserved_price}});
    }
    for (const Group& group : groups_) {
      const std::int64_t hosts = types_[group.type].hosts;
      built.pools.push_back(pool_of(NodeGroup{
          .name = cat("group", built.pools.size()),
          .instance_types = {cat("type", group.type)},
          .min_nodes = group.least * hosts,
          .max_nodes = group.most * hosts,
          .spot = group.spot,
          .gpu_sharing = {.strategy = GpuSharing::Strategy::time_slicing, .replicas = group.shares}}));
    }
    if (most_cpus_) built.pools[0].cluster_limits["cpu"] = *most_cpus_ * 1000;
    built.overrides = {{.discount_millionths = percent_off_ * 10'000}, {.fee_per_hour = {fee_}}};
    for (const Job& job : jobs_) {
      PodSpec pod{.requests = amounts(job.size)};
      pod.requests.erase("pods");
      if (job.has_port) pod.host_ports.push_back({8471});
      built.workloads.push_back(
          {.name = cat("job", built.workloads.size()), .replicas = job.count, .pod = pod});
    }
    return built;
  }

  /// Empty nodes, each just like a new one of its group. They give a repacking nothing that it could not buy.
  [[nodiscard]] std::vector<ClusterNode> spare_nodes(std::uint64_t seed) const {
    test::Random random(seed);
    std::vector<ClusterNode> nodes;
    for (std::size_t g = 0; g < groups_.size(); ++g) {
      const Group& group = groups_[g];
      const Type& type = types_[group.type];
      if (type.hosts > 1 || type.reserved > 0) continue;
      const Resources size = amounts({type.size[0], type.size[1] * group.shares, type.size[2]});
      const Labels labels = {{test::instance_type, cat("type", group.type)},
                             {"eks.amazonaws.com/nodegroup", cat("group", g)},
                             {"eks.amazonaws.com/capacityType", group.spot ? "SPOT" : "ON_DEMAND"}};
      for (std::int64_t n = random.between(0, group.most); n > 0; --n)
        nodes.push_back({cat("node", nodes.size()), labels, {}, size, size});
    }
    return nodes;
  }

  [[nodiscard]] Score optimum() const {
    std::vector<std::int64_t> sizes;
    return best_from(sizes);
  }

 private:
  struct Type {
    Size size;
    std::int64_t hosts, price, spot_price, reserved, reserved_price;
  };
  struct Group {
    std::size_t type;
    std::int64_t least, most;  ///< Slices, or single nodes.
    bool spot;
    std::int64_t shares;
  };
  struct Job {
    Size size;
    std::int64_t count;
    bool has_port;
  };
  struct Host {
    Size free;
    bool in_slice;
    bool port_taken = false;
  };

  static Resources amounts(const Size& size) {
    return {{"cpu", size[0] * 1000}, {test::gpu, size[1]}, {"google.com/tpu", size[2]}, {"pods", 20}};
  }

  Score best_from(std::vector<std::int64_t>& sizes) const {
    if (sizes.size() == groups_.size()) return score_of(sizes);
    Score best{INT64_MAX, 0};
    const Group& group = groups_[sizes.size()];
    for (std::int64_t size = group.least; size <= group.most; ++size) {
      sizes.push_back(size);
      best = std::min(best, best_from(sizes));
      sizes.pop_back();
    }
    return best;
  }

  [[nodiscard]] Score score_of(const std::vector<std::int64_t>& sizes) const {
    std::vector<Host> hosts;
    std::vector<std::int64_t> on_demand(types_.size());
    std::int64_t cost = 0;
    std::int64_t cpus = 0;
    std::int64_t least_cpus = 0;
    for (std::size_t g = 0; g < groups_.size(); ++g) {
      const Group& group = groups_[g];
      const Type& type = types_[group.type];
      const std::int64_t nodes = sizes[g] * type.hosts;
      hosts.insert(hosts.end(), nodes,
                   {{type.size[0], type.size[1] * group.shares, type.size[2]}, type.hosts > 1});
      cost += nodes * (fee_ + (group.spot ? type.spot_price : 0));
      on_demand[group.type] += group.spot ? 0 : nodes;
      cpus += nodes * type.size[0];
      least_cpus += group.least * type.hosts * type.size[0];
    }
    if (cpus > std::max(least_cpus, most_cpus_.value_or(cpus))) return {INT64_MAX, 0};
    for (std::size_t t = 0; t < types_.size(); ++t) {
      const Type& type = types_[t];
      cost += type.reserved * type.reserved_price + std::max<std::int64_t>(on_demand[t] - type.reserved, 0) *
                                                        type.price / 100 * (100 - percent_off_);
    }
    std::vector<const Job*> pods;
    for (const Job& job : jobs_) pods.insert(pods.end(), job.count, &job);
    return {left_out(pods, hosts), cost};
  }

  static std::int64_t left_out(std::span<const Job* const> pods, std::vector<Host>& hosts) {
    if (pods.empty()) return 0;
    const Job& pod = *pods[0];
    std::int64_t least = INT64_MAX;
    std::vector<std::tuple<Size, bool, bool>> tried;
    for (Host& host : hosts) {
      const Host before = host;
      const std::tuple state(host.free, host.in_slice, host.port_taken);
      if (!std::ranges::equal(pod.size, host.free, std::less_equal<>{}) ||
          (pod.has_port && host.port_taken) || (host.in_slice && pod.size[2] == 0) ||
          std::ranges::count(tried, state) > 0 || least == 0)
        continue;
      tried.push_back(state);
      std::ranges::transform(host.free, pod.size, host.free.begin(), std::minus<>{});
      host.port_taken = host.port_taken || pod.has_port;
      least = std::min(least, left_out(pods.subspan(1), hosts));
      host = before;
    }
    return least <= 1 ? least : std::min(least, 1 + left_out(pods.subspan(1), hosts));
  }

  std::vector<Type> types_;
  std::vector<Group> groups_;
  std::vector<Job> jobs_;
  std::int64_t percent_off_ = 0;
  std::int64_t fee_ = 0;
  std::optional<std::int64_t> most_cpus_;
};

TEST_CASE("groups, reservations and slices are planned exactly, and the bill adds up") {
  for (int seed = 0; seed < 600; ++seed) {
    CAPTURE(seed);
    const GroupWorld world(seed);
    const Scenario scenario = world.scenario();
    const Plan found = plan(scenario);
    std::int64_t unplaced = 0;
    for (const Unplaced& one : found.unplaced) unplaced += one.count;
    const auto [fewest, cheapest] = world.optimum();
    CHECK(unplaced == fewest);
    CHECK(found.cost_per_hour.micros == cheapest);
    CHECK(found.optimal);
    const Verification verdict = verify(scenario, read_plan({"plan", to_json(found)}));
    CHECK_MESSAGE(verdict.valid(), verdict.faults.front());

    Money listed;
    for (const Purchase& node : found.nodes) listed += node.price_per_hour * node.count;
    for (const UnusedReservation& one : found.unused_reservations) listed += one.price_per_hour * one.count;
    CHECK(listed == found.cost_per_hour);
    Money shared = found.idle_per_hour;
    for (const Share& share : found.shares) shared += share.cost_per_hour;
    CHECK(shared == found.cost_per_hour);
    if (found.baselines.karpenter.unplaced == 0)
      CHECK(found.baselines.karpenter.cost_per_hour >= found.cost_per_hour);
  }
}

TEST_CASE("nodes that a group has already do not change what its best fleet costs") {
  for (int seed = 0; seed < 400; ++seed) {
    CAPTURE(seed);
    const GroupWorld world(seed);
    Scenario scenario = world.scenario();
    scenario.nodes = world.spare_nodes(seed);
    const Plan found = plan(scenario);
    if (!found.cluster) continue;
    const Plan& repacked = *found.cluster->repacked;
    CHECK(repacked.cost_per_hour.micros == world.optimum().second);
    Money shared = repacked.idle_per_hour;
    for (const Share& share : repacked.shares) shared += share.cost_per_hour;
    CHECK(shared == repacked.cost_per_hour);
    const Verification verdict = verify(scenario, read_plan({"plan", to_json(found)}));
    CHECK_MESSAGE(verdict.valid(), verdict.faults.front());
  }
}

}  // namespace
}  // namespace poolwright
