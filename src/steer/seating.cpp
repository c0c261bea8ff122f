#include "steer/seating.hpp"

#include <algorithm>

#include "autoscale/reasons.hpp"
#include "support/strings.hpp"

namespace poolwright::steer {
namespace {

/// Pods that go on one node, each after those that it has affinity for.
struct Party {
  std::vector<PodId> pods;
  PodCounts crew;
  std::size_t lot = SIZE_MAX;
};

bool terms_allow(const Scene& scene, const Terms& terms, std::size_t shape, std::size_t option) {
  return scene.cluster.in_zone(terms.zone).contains(option) &&
         (terms.barred == nullptr || !terms.barred->contains(option)) &&
         (terms.model == no_domain || scene.models.of_option[option] == terms.model ||
          !uses_accelerators(scene.cluster.shape(shape).workload));
}

// A pod that outlasts its hosts can be evicted, which loses no more work than it had for nothing. One that
// cannot be, or whose gang would stop with it, must not risk more than it stands to gain.
bool is_thrifty(const Scene& scene, NodeId node, PodId pod, Time least_life) {
  if (is_paid_anyway(scene, node)) return true;
  const Snapshot& cluster = scene.cluster;
  const LiveNode& host = cluster.node(node);
  if (host.pods.empty() || (least_life > 0 && scene.stakes.life(cluster, node, scene.now) < least_life))
    return false;
  const LivePod& guest = cluster.pod(pod);
  if (!is_team(cluster.job(guest.job)) && scene.stakes.why_pod_stays(cluster, pod, host.option).empty())
    return true;
  const auto ends = [&](PodId other) { return will_end(cluster.job(cluster.pod(other).job)); };
  return scene.option_of(node).price <= scene.stakes.worth(guest.shape) * 2 ||
         !std::ranges::all_of(host.pods, ends);
}

/// The shares of the resources that the pod asks for which it would leave free, summed.
double left_free(const Snapshot& cluster, const LiveNode& host, const Amounts& request) {
  double sum = 0;
  for (std::size_t r = 0; r < request.size(); ++r) {
    if (request[r] > 0)
      sum += real(host.free[r] - request[r]) / real(cluster.options().room().at(host.option, r));
  }
  return sum;
}

class Seater {
 public:
  Seater(Scene& scene, const Terms& terms) : scene_(scene), cluster_(scene.cluster), terms_(terms) {}

  Seating run(std::span<const PodId> pods) {
    for (const PodId pod : pods) parties_.push_back({{pod}, {{cluster_.pod(pod).shape, 1}}});
    std::ranges::stable_sort(parties_, std::greater<>{}, [&](const Party& party) {
      const std::size_t shape = party.crew.begin()->first;
      return std::pair(scene_.stakes.worth(shape), shape);
    });
    if (terms_.rooms == Rooms::any) use_room();
    for (const HostAffinity& rule : cluster_.rules().host_affinities) gather(rule);
    if (terms_.rooms == Rooms::thrifty) use_room();
    if (!parties_.empty()) buy();
    return std::move(seating_);
  }

 private:
  void use_room() {
    std::size_t shape = SIZE_MAX;
    NodeId node = no_node;
    std::erase_if(parties_, [&](const Party& party) {
      if (party.pods.size() > 1) return false;
      const PodId pod = party.pods.front();
      const bool as_before = std::exchange(shape, cluster_.pod(pod).shape) == cluster_.pod(pod).shape;
      if (!as_before || (node != no_node && !cluster_.accepts(node, pod)))
        node = find_room(scene_, pod, terms_);
      if (node != no_node) bind(pod, node);
      return node != no_node;
    });
  }

  /// Deals the rule's carriers among the parties that support them, as far as one node can hold them.
  void gather(const HostAffinity& rule) {
    std::vector<Party*> hosts;
    for (Party& party : parties_) {
      if (has_any(party.crew, rule.together ? rule.carriers : rule.supporters)) hosts.push_back(&party);
      if (rule.together && !hosts.empty()) break;
    }
    if (hosts.empty()) return;
    std::size_t next = 0;
    for (Party& party : parties_) {
      if (!has_any(party.crew, rule.carriers) || std::ranges::binary_search(hosts, &party)) continue;
      Party& host = *hosts[next++ % hosts.size()];
      PodCounts crew = host.crew;
      for (const auto& [shape, pods] : party.crew) crew[shape] += pods;
      if (where_for(crew).empty()) continue;
      host.crew = std::move(crew);
      host.pods.insert(host.pods.end(), party.pods.begin(), party.pods.end());
      party = {};
    }
    std::erase_if(parties_, [](const Party& party) { return party.pods.empty(); });
  }

  BitSet where_for(const PodCounts& crew) {
    BitSet where = scene_.buyer.on_sale(cluster_);
    where &= scene_.buyer.holding(crew);
    where &= cluster_.in_zone(terms_.zone);
    if (terms_.barred != nullptr) where -= *terms_.barred;
    const auto has_gpus = [&](const auto& entry) {
      return uses_accelerators(cluster_.shape(entry.first).workload);
    };
    if (terms_.model != no_domain && std::ranges::any_of(crew, has_gpus))
      where &= scene_.models.options[terms_.model];
    return where;
  }

  /// Adds an empty lot for each set of options that the crew's rules tell apart, cheapest first.
  std::vector<std::size_t> open_lots(const Party& party) {
    const BitSet where = where_for(party.crew);
    if (where.empty() || !cluster_.may_join({}, where.first(), cluster_.pod(party.pods.front()).shape))
      return {};
    std::vector<std::size_t> opened;
    for (BitSet& cell : cells_of(cluster_.rules(), party.crew, where, Gangs::ignore)) {
      opened.push_back(lots_.size());
      lots_.push_back({party.crew, 0, std::move(cell)});
    }
    if (opened.size() > 1) {
      std::ranges::stable_sort(opened, {}, [&](std::size_t lot) {
        return cluster_.options()[scene_.buyer.cheapest_of(lots_[lot].where).value()].price;
      });
    }
    return opened;
  }

  /// The rules across zones are met pod by pod, as kube-scheduler would test them. The planner does the rest.
  void make_lots() {
    Tally tally = cluster_.tally();
    std::map<PodCounts, std::vector<std::size_t>> lots_of;
    for (Party& party : parties_) {
      const auto [entry, fresh] = lots_of.try_emplace(party.crew);
      if (fresh) entry->second = open_lots(party);
      for (const std::size_t lot : entry->second) {
        const std::size_t option = lots_[lot].where.first();
        if (!std::ranges::all_of(party.crew,
                                 [&](const auto& one) { return tally.admits(one.first, option); }))
          continue;
        tally.add(party.crew, option, 1);
        ++lots_[party.lot = lot].count;
        break;
      }
    }
  }

  void buy() {
    make_lots();
    std::vector<Lot> wanted;
    std::vector<std::size_t> lot_of;
    for (std::size_t lot = 0; lot < lots_.size(); ++lot) {
      if (lots_[lot].count == 0) continue;
      wanted.push_back(lots_[lot]);
      lot_of.push_back(lot);
    }
    const Basket basket = scene_.buyer.basket_for(wanted, cluster_.headroom());
    if (!basket.empty()) list_empty_nodes();
    std::vector<std::deque<NodeId>> seats(lots_.size());
    for (const Outcome::Batch& batch : basket) {
      PodCounts crew;
      for (const auto& [lot, units] : batch.units) {
        for (const auto& [shape, pods] : wanted[lot].crew) crew[shape] += pods * units;
      }
      for (std::int64_t k = 0; k < batch.count; ++k) {
        const NodeId node = obtain(batch.option, crew);
        for (const auto& [lot, units] : batch.units)
          seats[lot_of[lot]].insert(seats[lot_of[lot]].end(), units, node);
      }
    }
    for (const Party& party : parties_) {
      const bool has_seat = party.lot != SIZE_MAX && !seats[party.lot].empty();
      for (const PodId pod : party.pods) {
        if (has_seat && cluster_.accepts(seats[party.lot].front(), pod)) {
          bind(pod, seats[party.lot].front());
        } else {
          seating_.left.push_back(pod);
        }
      }
      if (has_seat) seats[party.lot].pop_front();
    }
  }

  void list_empty_nodes() {
    for (const auto& [kind, nodes] : cluster_.kinds()) {
      if (kind.crew.empty() && takes_pods(kind.state))
        empty_.insert(empty_.end(), nodes.begin(), nodes.end());
    }
    std::ranges::sort(empty_, {}, [&](NodeId node) { return std::pair(scene_.option_of(node).price, node); });
  }

  /// An empty node that does as well for no more, or else a new one.
  NodeId obtain(std::size_t option, const PodCounts& crew) {
    const NodeOptions& options = cluster_.options();
    const auto does_as_well = [&](NodeId node) {
      const std::size_t other = cluster_.node(node).option;
      const auto suits = [&](const auto& entry) {
        const auto agree = [&](const RuleRole& role) {
          const Domains& domains = *cluster_.rules().domain_rules[role.rule].domains;
          return domains.of_option[other] == domains.of_option[option];
        };
        return terms_allow(scene_, terms_, entry.first, other) &&
               std::ranges::all_of(cluster_.shape(entry.first).domain_rules, agree);
      };
      return options[other].price <= options[option].price && scene_.buyer.holding(crew).contains(other) &&
             std::ranges::all_of(crew, suits);
    };
    const auto found = std::ranges::find_if(empty_, does_as_well);
    const bool is_new = found == empty_.end();
    const NodeId node = is_new ? cluster_.add_node(option, {Phase::booting}) : *found;
    if (!is_new) empty_.erase(found);
    (is_new ? seating_.launched : seating_.reused).push_back(node);
    seating_.price += scene_.option_of(node).price;
    return node;
  }

  void bind(PodId pod, NodeId node) {
    cluster_.bind(pod, node);
    seating_.seated.push_back(pod);
  }

  Scene& scene_;
  Snapshot& cluster_;
  const Terms& terms_;
  std::vector<Party> parties_;  ///< Those with no seat yet.
  std::vector<Lot> lots_;
  std::vector<NodeId> empty_;
  Seating seating_;
};

}  // namespace

void Seating::append(const Seating& later) {
  seated.insert(seated.end(), later.seated.begin(), later.seated.end());
  launched.insert(launched.end(), later.launched.begin(), later.launched.end());
  reused.insert(reused.end(), later.reused.begin(), later.reused.end());
  price += later.price;
}

Seating seat(Scene& scene, std::span<const PodId> pods, const Terms& terms) {
  scene.setting.workers.monitor().poll();
  return Seater(scene, terms).run(pods);
}

bool is_paid_anyway(const Scene& scene, NodeId node) {
  const NodeOption& option = scene.option_of(node);
  return option.price == Money{} || !why_node_stays(option).empty() ||
         !is_above_minimum(scene.cluster, option);
}

// The tightest fit, so that nodes with few pods can empty. Of nodes that are alike, the oldest is likely to
// be needed longest.
NodeId find_room(const Scene& scene, PodId pod, const Terms& terms) {
  const Snapshot& cluster = scene.cluster;
  const std::size_t shape = cluster.pod(pod).shape;
  const PodSet& pod_set = cluster.shape(shape);
  NodeId best = no_node;
  std::pair<bool, double> best_rank;
  for (const auto& [kind, nodes] : cluster.kinds()) {
    if (!pod_set.alone.contains(kind.option) || !takes_pods(kind.state)) continue;
    const NodeId node = *nodes.begin();
    const LiveNode& host = cluster.node(node);
    if (!has_room(host.free, pod_set.request) || !terms_allow(scene, terms, shape, kind.option)) continue;
    const std::pair rank(kind.state.phase != Phase::ready, left_free(cluster, host, pod_set.request));
    if ((best != no_node && rank >= best_rank) || !cluster.accepts(node, pod)) continue;
    if (terms.rooms != Rooms::any && !is_thrifty(scene, node, pod, terms.least_life)) continue;
    best = node;
    best_rank = rank;
  }
  return best;
}

Command command_for(Scene& scene, const Seating& seating, std::string reason) {
  Command command{.reason = std::move(reason), .binds = true};
  std::map<NodeId, std::size_t> launch_of;
  for (const NodeId node : seating.launched) {
    scene.set_aside(node);
    if (scene.cluster.node(node).pods.empty()) continue;
    launch_of[node] = command.launches.size();
    command.launches.push_back({{scene.cluster.node(node).option}});
  }
  for (const PodId pod : seating.seated) {
    const NodeId node = scene.cluster.pod(pod).node;
    const auto launch = launch_of.find(node);
    command.moves.push_back(launch == launch_of.end() ? Move{pod, node} : Move{pod, no_node, launch->second});
    scene.busy.insert(node);
  }
  return command;
}

std::string launches_in_words(const NodeOptions& options, const Command& command) {
  std::map<std::size_t, std::int64_t> counts;
  for (const Launch& launch : command.launches) ++counts[launch.options.front()];
  std::vector<std::string> words;
  words.reserve(counts.size());
  for (const auto& [option, count] : counts) words.push_back(cat(count, ' ', OptionWords{options, option}));
  return join(words, 6);
}

}  // namespace poolwright::steer
