// A model of the provisioning pass of Karpenter 1.14.
//
// Pods go in order of CPU, then memory. Each takes the first of: an existing node; the open claim with fewest
// pods that accepts it; a new claim from the heaviest pool that accepts it. A claim accepts a pod while any
// of its instance types can hold everything on it, so it grows until the largest type is full. Price matters
// only at launch. Karpenter breaks ties by creation time and map order; here they go by name and age.
#include "autoscale/karpenter.hpp"

#include <algorithm>
#include <functional>
#include <queue>
#include <set>
#include <tuple>

#include "autoscale/launch.hpp"
#include "model/labels.hpp"
#include "model/names.hpp"
#include "model/quantity.hpp"

namespace poolwright {
namespace {

struct Pending {
  const Workload* workload = nullptr;
  std::int64_t count = 0;
};

struct Node {
  std::size_t option = 0;
  Amounts free;
};

struct Claim {
  BitSet options;  ///< Those that can hold every pod so far. All are of one pool.
  std::size_t pool = 0;
  Amounts load;
  std::int64_t pods = 0;
};

/// The nodes that Karpenter will consider for a pod, attempt by attempt. It starts from the first required
/// term and treats the heaviest preference as required. Each failure drops one thing: a required term while
/// several remain, then a preference, then respect for PreferNoSchedule.
std::vector<BitSet> attempts_for(const NodeOptions& options, const PodSpec& pod) {
  std::vector<PreferredTerm> preferred = pod.preferred_node_affinity;
  std::erase_if(preferred, [](const PreferredTerm& one) { return one.term.empty(); });
  std::ranges::stable_sort(preferred, std::greater<>{}, &PreferredTerm::weight);
  std::size_t term = 0;
  std::size_t preference = 0;
  SoftTaints soft = SoftTaints::respect;
  std::vector<BitSet> attempts;
  while (true) {
    BitSet allowed = options.matching(pod.node_selector) & options.tolerated_by(pod, soft);
    if (term < pod.node_affinity.size()) allowed &= options.matching(pod.node_affinity[term]);
    if (preference < preferred.size()) allowed &= options.matching(preferred[preference].term);
    if (attempts.empty() || attempts.back() != allowed) attempts.push_back(std::move(allowed));
    if (term + 1 < pod.node_affinity.size()) {
      ++term;
    } else if (preference < preferred.size()) {
      ++preference;
    } else if (soft == SoftTaints::respect) {
      soft = SoftTaints::ignore;
    } else {
      return attempts;
    }
  }
}

/// Room as Karpenter reckons it before launch: a DaemonSet that might run on a type, in any zone, is charged.
ResourceMatrix planning_room(const NodeOptions& options) {
  ResourceMatrix room = options.allocatable();
  for (const DaemonSet& daemon : options.scenario().daemon_sets) {
    std::set<std::pair<std::size_t, const InstanceType*>> types;
    for (const std::size_t option : options.admitting(daemon.pod).members()) {
      types.emplace(options[option].pool, options[option].type);
    }
    BitSet charged(options.size());
    for (std::size_t option = 0; option < options.size(); ++option) {
      if (types.contains({options[option].pool, options[option].type})) charged.insert(option);
    }
    room.subtract(charged, options.request_of(daemon.pod));
  }
  return room;
}

class Pass {
 public:
  Pass(const NodeOptions& options, const ResourceMatrix& room, std::vector<Node>& nodes, Monitor& monitor)
      : options_(options), room_(room), nodes_(nodes), monitor_(monitor) {
    for (std::size_t pool = 0; pool < options.pools().size(); ++pool) {
      pool_order_.push_back(pool);
      remaining_.push_back(options.pools()[pool]->limits);
    }
    std::ranges::sort(pool_order_, std::greater<>{}, [&](std::size_t pool) {
      return std::tie(options.pools()[pool]->weight, options.pools()[pool]->name);
    });
    for (const Node& node : nodes) {
      for (auto& [name, left] : remaining_[options[node.option].pool])
        left -= options.limit_use(node.option, name);
    }
  }

  /// Places what it can of one workload's pods, and returns how many are left.
  std::int64_t place(const Pending& pending) {
    const Amounts request = options_.request_of(pending.workload->pod);
    std::int64_t left = pending.count;
    // Nodes and claims only fill up, so an attempt that fails for one pod fails for the rest.
    for (const BitSet& allowed : attempts_for(options_, pending.workload->pod)) {
      place_on_nodes(allowed, request, left);
      place_on_claims(allowed & room_.covering(request), request, left);
    }
    return left;
  }

  void launch_claims() {
    for (const Claim& claim : claims_) {
      const std::size_t option = choose_launch(options_, claim.options);
      Node& node = nodes_.emplace_back(Node{option, options_.room().row(option)});
      std::ranges::transform(node.free, claim.load, node.free.begin(), std::minus<>{});
    }
  }

 private:
  void place_on_nodes(const BitSet& allowed, const Amounts& request, std::int64_t& left) {
    for (Node& node : nodes_) {
      while (left > 0 && allowed.contains(node.option) &&
             std::ranges::equal(request, node.free, std::less_equal<>{})) {
        std::ranges::transform(node.free, request, node.free.begin(), std::minus<>{});
        --left;
      }
    }
  }

  void place_on_claims(const BitSet& allowed, const Amounts& request, std::int64_t& left) {
    if (left == 0) return;
    std::vector<std::pair<std::int64_t, std::size_t>> entries;  // Pods and claim.
    for (std::size_t k = 0; k < claims_.size(); ++k) {
      if (claims_[k].options.intersects(allowed)) entries.emplace_back(claims_[k].pods, k);
    }
    std::priority_queue emptiest(std::greater<>{}, std::move(entries));
    while (left > 0) {
      monitor_.poll();
      std::size_t k = claims_.size();
      if (emptiest.empty()) {
        if (!open_claim(allowed, request)) return;
      } else {
        k = emptiest.top().second;
        emptiest.pop();
        if (!accept(claims_[k], allowed, request)) continue;
      }
      emptiest.emplace(claims_[k].pods, k);
      --left;
    }
  }

  bool accept(Claim& claim, const BitSet& allowed, const Amounts& request) const {
    BitSet options = claim.options & allowed;
    for (const std::size_t option : options.members()) {
      for (std::size_t r = 0; r < request.size(); ++r) {
        if (room_.at(option, r) - claim.load[r] < request[r]) options.erase(option);
      }
    }
    if (options.empty() || !meets_min_values(options, claim.pool)) return false;
    claim.options = std::move(options);
    std::ranges::transform(claim.load, request, claim.load.begin(), std::plus<>{});
    ++claim.pods;
    return true;
  }

  // Limits are charged for the largest type that the claim might become, and not refunded within the pass.
  // The limit on nodes is only tested, so one pass can overshoot it.
  bool open_claim(const BitSet& allowed, const Amounts& request) {
    for (const std::size_t pool : pool_order_) {
      Claim claim{options_.of_pool(pool) & allowed, pool, Amounts(request.size())};
      for (const auto& [name, left] : remaining_[pool]) {
        for (const std::size_t option : claim.options.members()) {
          if (options_.limit_use(option, name) > left) claim.options.erase(option);
        }
      }
      if (!accept(claim, allowed, request)) continue;
      for (auto& [name, left] : remaining_[pool]) {
        std::int64_t largest = 0;
        for (const std::size_t option : claim.options.members()) {
          largest = std::max(largest, options_.limit_use(option, name));
        }
        if (name != resource::nodes) left -= largest;
      }
      claims_.push_back(std::move(claim));
      return true;
    }
    return false;
  }

  [[nodiscard]] bool meets_min_values(const BitSet& options, std::size_t pool) const {
    return std::ranges::all_of(options_.pools()[pool]->requirements, [&](const Requirement& requirement) {
      if (requirement.min_values <= 1) return true;
      const std::string key = canonical_key(requirement.key);
      // What counts is the types' own values, whichever of them the claim's pods allow. A catalog cannot tell
      // those for an open label, nor for spot, which it may only lack the prices of.
      if (key == label::capacity_type || !options_.open_labels().is_fixed(key)) return true;
      std::set<std::string_view> values;
      for (const std::size_t option : options.members()) {
        if (key == label::zone) {
          for (const Offering& offering : options_[option].type->offerings) values.insert(offering.zone);
          if (values.contains("")) return true;  // Sold in every zone.
        } else if (const LabelValue value = options_.label_of(options_[option], key)) {
          values.insert(*value);
        }
        if (std::ssize(values) >= requirement.min_values) return true;
      }
      return false;
    });
  }

  const NodeOptions& options_;
  const ResourceMatrix& room_;
  std::vector<Node>& nodes_;
  Monitor& monitor_;
  std::vector<std::size_t> pool_order_;
  std::vector<Resources> remaining_;  ///< Under each pool's limits.
  std::vector<Claim> claims_;
};

}  // namespace

Provisioning provision_as_karpenter(const NodeOptions& options, Monitor& monitor) {
  std::vector<Pending> queue;
  for (const Workload* workload : by_name(options.scenario().workloads))
    queue.push_back({workload, workload->replicas});
  std::ranges::stable_sort(queue, std::greater<>{}, [](const Pending& pending) {
    const Resources& requests = pending.workload->pod.requests;
    return std::pair(amount_of(requests, resource::cpu), amount_of(requests, resource::memory));
  });

  const ResourceMatrix room = planning_room(options);
  std::vector<Node> nodes;
  Provisioning result{.unplaced = INT64_MAX};
  for (bool progress = true; progress;) {
    std::erase_if(queue, [](const Pending& pending) { return pending.count == 0; });
    Pass pass(options, room, nodes, monitor);
    std::int64_t left = 0;
    for (Pending& pending : queue) {
      pending.count = pass.place(pending);
      left += pending.count;
    }
    pass.launch_claims();
    progress = left < result.unplaced;
    result.unplaced = left;
  }
  for (const Node& node : nodes) result.launched.push_back(node.option);
  return result;
}

}  // namespace poolwright
