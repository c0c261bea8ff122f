#include "support/ruled_world.hpp"

namespace poolwright::test {
namespace {

constexpr const char* zone_key = "topology.kubernetes.io/zone";
constexpr const char* host_key = "kubernetes.io/hostname";
constexpr const char* type_key = "node.kubernetes.io/instance-type";

std::string name(const char* prefix, std::int64_t number) { return prefix + std::to_string(number); }
int number_in(const std::string& name) { return name.back() - '0'; }
int draw(Random& random, std::int64_t least, std::int64_t most) {
  return static_cast<int>(random.between(least, most));
}

Resources amounts(const RuledWorld::Size& size) {
  return {{"cpu", size[0] * 1000},
          {"nvidia.com/gpu", size[1]},
          {"vpc.amazonaws.com/efa", size[2]},
          {"ephemeral-storage", size[3] << 30}};
}

std::vector<Requirement> selector_of(int target) {
  if (target == RuledWorld::team) return {{"team", Operator::exists}};
  return {{"app", Operator::in, {name("job", target)}}};
}

}  // namespace

RuledWorld::RuledWorld(std::uint64_t seed, const std::set<Feature>& features) {
  Random random(seed);
  const bool extended = features.contains(Feature::extended);
  for (int t = draw(random, 2, 3); t > 0; --t) {
    const Size size{random.between(3, 12), random.between(0, 4), extended ? random.between(0, 3) : 0,
                    extended ? random.between(10, 40) : 0};
    const std::int64_t price = 1000 * (size[0] * random.between(30, 50) + size[1] * random.between(100, 300));
    types.push_back({size, price, draw(random, 0, 1)});
  }
  for (int p = draw(random, 1, 2); p > 0; --p) {
    Pool& pool = pools.emplace_back(Pool{{draw(random, 0, zones - 1)}});
    for (int more = draw(random, 0, 4); more > 0; --more) pool.zones.insert(draw(random, 0, zones - 1));
    if (random.one_in(3)) pool.only_type = draw(random, 0, std::ssize(types) - 1);
    if (features.contains(Feature::limits)) pool.most_cpus = random.between(3, 24);
  }
  add_jobs(random, features);
  for (int number = 0; number < std::ssize(jobs); ++number) add_rules(random, features, number);
  if (features.contains(Feature::gang) && random.one_in(3)) gang_least = draw(random, 1, 3);
  for (Job& job : jobs) job.gang_floor = job.in_gang && gang_least ? draw(random, 0, job.count) : 0;
  if (features.contains(Feature::quota)) quota_cpus = random.between(2, 10);
  if (features.contains(Feature::existing)) add_existing(random);
}

void RuledWorld::add_jobs(Random& random, const std::set<Feature>& features) {
  const bool extended = features.contains(Feature::extended);
  const bool scarce = features.contains(Feature::limits) || features.contains(Feature::quota);
  for (int left = draw(random, 3, 5); left > 0; left -= jobs.back().count) {
    Job& job = jobs.emplace_back();
    job.size = {random.between(1, 4), random.between(0, 1), extended ? random.between(0, 1) : 0,
                extended ? random.between(0, 15) : 0};
    job.count = draw(random, 1, std::min(left, 4));
    job.priority = scarce ? draw(random, 0, 1) : 0;
    if (random.one_in(6)) job.zone = draw(random, 0, zones - 1);
    job.in_team = random.one_in(2);
  }
}

void RuledWorld::add_rules(Random& random, const std::set<Feature>& features, int number) {
  Job& job = jobs[number];
  const auto has = [&](Feature feature) { return features.contains(feature) && !random.one_in(3); };
  const auto anyone = [&] {
    if (random.one_in(2)) return number;
    return random.one_in(2) ? team : draw(random, 0, std::ssize(jobs) - 1);
  };
  job.in_gang = has(Feature::gang);
  job.under_quota = has(Feature::quota);
  // Affinity is to one job, itself or an earlier one, so that no pods wait for each other.
  const int sought = draw(random, 0, number);
  if (has(Feature::host_affinity)) job.affinity.host = sought;
  if (has(Feature::zone_affinity)) job.affinity.zone = sought;
  if (has(Feature::host_anti_affinity)) job.anti_affinity.host = anyone();
  if (has(Feature::zone_anti_affinity)) job.anti_affinity.zone = anyone();
  if (has(Feature::host_spread)) job.spread.host = anyone();
  if (has(Feature::zone_spread)) job.spread.zone = anyone();
  job.skew = random.one_in(3) ? 2 : 1;
  job.min_domains = random.one_in(6) ? 3 : 1;
  if (has(Feature::ports)) job.port = draw(random, 0, 2);
}

void RuledWorld::add_existing(Random& random) {
  for (int n = draw(random, 1, 3); n > 0; --n) {
    Node& node = existing.emplace_back();
    node.pool = random.one_in(2) ? none : 0;
    node.type = draw(random, 0, std::ssize(types) - 1);
    node.zone = draw(random, 0, zones - 1);
    node.exists = true;
    Size room = types[node.type].size;
    for (int pods = draw(random, 0, 2); pods > 0; --pods) {
      const int job = draw(random, 0, std::ssize(jobs) - 1);
      if (jobs[job].in_gang || !std::ranges::equal(jobs[job].size, room, std::less_equal<>{})) continue;
      std::ranges::transform(room, jobs[job].size, room.begin(), std::minus<>{});
      node.running.push_back(job);
    }
  }
}

PodSpec RuledWorld::pod_of(int number) const {
  const Job& job = jobs[number];
  PodSpec pod{
      .requests = amounts(job.size), .priority = job.priority, .labels = {{"app", name("job", number)}}};
  if (job.zone != none) pod.node_selector[zone_key] = name("zone", job.zone);
  if (job.in_team) pod.labels["team"] = "yes";
  if (job.under_quota) pod.priority_class = "metered";
  for (const auto& [key, by] : {std::pair(host_key, &Targets::host), {zone_key, &Targets::zone}}) {
    if (job.affinity.*by != none) pod.pod_affinity.push_back({selector_of(job.affinity.*by), key});
    if (job.anti_affinity.*by != none)
      pod.pod_anti_affinity.push_back({selector_of(job.anti_affinity.*by), key});
    if (job.spread.*by != none)
      pod.spread.push_back({selector_of(job.spread.*by), key, job.skew, job.min_domains});
  }
  if (job.port != none) pod.host_ports.push_back({80, "TCP", job.port == 0 ? "" : name("10.0.0.", job.port)});
  return pod;
}

Scenario RuledWorld::scenario() const {
  Scenario built{.catalog = {.name = "small"}};
  for (const Type& type : types) {
    Resources size = amounts(type.size);
    size["pods"] = 110;
    built.catalog.types.push_back({name("type", std::ssize(built.catalog.types)),
                                   {{"karpenter.k8s.aws/instance-gpu-name", name("model", type.model)}},
                                   size,
                                   size,
                                   {{Money{type.price}}}});
  }
  for (const Pool& pool : pools) {
    NodePool added{.name = name("pool", std::ssize(built.pools)), .requirements = {{zone_key}}};
    for (const int zone : pool.zones) added.requirements[0].values.push_back(name("zone", zone));
    if (pool.only_type)
      added.requirements.push_back({type_key, Operator::in, {name("type", *pool.only_type)}});
    if (pool.most_cpus) added.limits["cpu"] = *pool.most_cpus * 1000;
    built.pools.push_back(added);
  }
  Gang gang{.name = "gang", .min_pods = gang_least};
  for (int number = 0; number < std::ssize(jobs); ++number) {
    built.workloads.push_back(
        {.name = name("job", number), .replicas = jobs[number].count, .pod = pod_of(number)});
    if (jobs[number].in_gang) gang.workloads.push_back(name("job", number));
    if (jobs[number].gang_floor > 0) gang.min_pods_by_workload[name("job", number)] = jobs[number].gang_floor;
  }
  if (!gang.workloads.empty()) built.gangs.push_back(gang);
  for (const Node& node : existing) {
    const InstanceType& type = built.catalog.types[node.type];
    ClusterNode added{name("node", std::ssize(built.nodes)),
                      {{type_key, type.name}, {zone_key, name("zone", node.zone)}},
                      {},
                      type.capacity,
                      type.allocatable};
    if (node.pool != none) added.labels["karpenter.sh/nodepool"] = name("pool", node.pool);
    for (const int job : node.running) {
      ++built.workloads[job].replicas;
      ++built.workloads[job].running[added.name];
    }
    built.nodes.push_back(added);
  }
  if (quota_cpus) {
    built.policies.quotas.push_back({.name = "cpus",
                                     .hard = {{"requests.cpu", std::to_string(*quota_cpus)}},
                                     .scopes = {{"PriorityClass", Operator::in, {"metered"}}}});
  }
  return built;
}

std::vector<RuledWorld::Node> RuledWorld::nodes_of(const Plan& plan) const {
  const auto pods_of = [](const auto& node) {
    std::vector<int> pods;
    for (const auto& [workload, count] : node.pods) pods.insert(pods.end(), count, number_in(workload));
    return pods;
  };
  std::vector<Node> nodes = existing;
  for (const NodeUse& node : plan.existing_nodes) nodes[number_in(node.name)].added = pods_of(node);
  for (const Purchase& node : plan.nodes) {
    nodes.insert(nodes.end(), node.count,
                 {number_in(node.pool),
                  number_in(node.instance_type),
                  number_in(node.zone),
                  false,
                  {},
                  pods_of(node)});
  }
  return nodes;
}

int RuledWorld::count(const std::vector<int>& pods, int target) const {
  return static_cast<int>(std::ranges::count_if(pods, [&](int job) { return picks(target, job); }));
}

bool RuledWorld::holds(const Node& node) const {
  std::vector<int> all = node.added;
  all.insert(all.end(), node.running.begin(), node.running.end());
  Size used{};
  for (const int job : all) std::ranges::transform(used, jobs[job].size, used.begin(), std::plus<>{});
  for (std::size_t a = 0; a < node.added.size(); ++a) {
    const Job& job = jobs[all[a]];
    if (job.zone != none && job.zone != node.zone) return false;
    if (count(all, job.spread.host) > job.skew) return false;
    for (std::size_t b = a + 1; b < all.size(); ++b) {
      const Job& other = jobs[all[b]];
      if (picks(job.anti_affinity.host, all[b]) || picks(other.anti_affinity.host, all[a])) return false;
      if (job.port != none && other.port != none && (job.port == other.port || job.port * other.port == 0))
        return false;
    }
  }
  return std::ranges::equal(used, types[node.type].size, std::less_equal<>{});
}

bool RuledWorld::within_limits(const std::vector<Node>& nodes) const {
  std::vector<std::int64_t> cpus(pools.size());
  std::int64_t metered = 0;
  bool charges = false;
  for (const Node& node : nodes) {
    if (node.pool != none) cpus[node.pool] += types[node.type].size[0];
    for (const int job : node.running) metered += jobs[job].under_quota ? jobs[job].size[0] : 0;
    for (const int job : node.added) {
      metered += jobs[job].under_quota ? jobs[job].size[0] : 0;
      charges = charges || jobs[job].under_quota;
    }
  }
  return (!charges || metered <= quota_cpus.value_or(metered)) &&
         std::ranges::all_of(nodes, [&](const Node& node) {
           return node.exists || (launches(node.pool, node.type, node.zone) &&
                                  cpus[node.pool] <= pools[node.pool].most_cpus.value_or(INT64_MAX));
         });
}

bool RuledWorld::keeps_gang(const std::vector<Node>& nodes) const {
  int placed = 0;
  int pods = 0;
  std::set<int> zones_used;
  std::set<int> models;
  for (const Job& job : jobs) pods += job.in_gang ? job.count : 0;
  for (const Node& node : nodes) {
    for (const int job : node.added) {
      if (!jobs[job].in_gang) continue;
      ++placed;
      zones_used.insert(node.zone);
      if (jobs[job].size[1] > 0) models.insert(types[node.type].model);
    }
  }
  for (int job = 0; job < std::ssize(jobs) && placed > 0; ++job) {
    int own = 0;
    for (const Node& node : nodes) own += count(node.added, job);
    if (own < jobs[job].gang_floor) return false;
  }
  return placed == 0 || (placed >= gang_least.value_or(pods) && zones_used.size() == 1 && models.size() <= 1);
}

bool RuledWorld::keeps_spread(const std::vector<Node>& nodes, int job, int zone) const {
  std::map<int, int> pods;
  for (const Pool& pool : pools) {
    for (const int one : pool.zones) pods[one] = 0;
  }
  for (const Node& node : nodes)
    pods[node.zone] += count(node.running, jobs[job].spread.zone) + count(node.added, jobs[job].spread.zone);
  std::erase_if(pods,
                [&](const auto& entry) { return jobs[job].zone != none && entry.first != jobs[job].zone; });
  int least = std::ssize(pods) < jobs[job].min_domains ? 0 : INT32_MAX;
  for (const auto& [one, here] : pods) least = std::min(least, here);
  return pods[zone] - least <= jobs[job].skew;
}

/// `beside` tells whether a node is in the pod's domain.
bool RuledWorld::keeps_affinity(const std::vector<Node>& nodes, int job, int target,
                                const auto& beside) const {
  if (target == none) return true;
  const auto supports = [&](const Node& node) {
    return count(node.running, target) > 0 || (target != job && count(node.added, target) > 0);
  };
  if (std::ranges::any_of(nodes, [&](const Node& node) { return beside(node) && supports(node); }))
    return true;
  // The first of its kind may start anywhere, and then the others must join it.
  return target == job && std::ranges::all_of(nodes, [&](const Node& node) {
           return !supports(node) && (beside(node) || count(node.added, job) == 0);
         });
}

bool RuledWorld::keeps_rules(const std::vector<Node>& nodes) const {
  for (const Node& node : nodes) {
    const auto same_host = [&](const Node& other) { return &other == &node; };
    const auto same_zone = [&](const Node& other) { return other.zone == node.zone; };
    for (const int& job : node.added) {
      const auto repels = [&](const int& other) {
        return &other != &job &&
               (picks(jobs[job].anti_affinity.zone, other) || picks(jobs[other].anti_affinity.zone, job));
      };
      const auto has_foe = [&](const Node& other) {
        return same_zone(other) &&
               (std::ranges::any_of(other.running, repels) || std::ranges::any_of(other.added, repels));
      };
      if (std::ranges::any_of(nodes, has_foe) ||
          !keeps_affinity(nodes, job, jobs[job].affinity.host, same_host) ||
          !keeps_affinity(nodes, job, jobs[job].affinity.zone, same_zone) ||
          (jobs[job].spread.zone != none && !keeps_spread(nodes, job, node.zone))) {
        return false;
      }
    }
  }
  return keeps_gang(nodes);
}

}  // namespace poolwright::test
