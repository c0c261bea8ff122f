// The rules that keep pods apart: host ports, anti-affinity and topology spread.
//
// A spread counts every domain in which a node could be launched, as Karpenter does, so by host there is
// always an empty one. kube-scheduler counts only the nodes that exist, which never asks for more.
#include <algorithm>
#include <set>
#include <tuple>

#include "model/names.hpp"
#include "schedule/picks.hpp"
#include "support/strings.hpp"

namespace poolwright {
namespace {

using PodSets = std::vector<std::size_t>;

bool clash(const HostPort& a, const HostPort& b) {
  return a.port == b.port && a.protocol == b.protocol &&
         (a.address.empty() || b.address.empty() || a.address == b.address);
}

bool needs(const PodSpec& pod, const HostPort& port) {
  return std::ranges::any_of(pod.host_ports, [&](const HostPort& own) { return clash(own, port); });
}

class Separations {
 public:
  Separations(Rules& rules, DomainMaker& domains)
      : rules_(rules), options_(rules.options), domains_(domains), picker_(rules) {}

  void add_all(Monitor& monitor) {
    add_ports();
    for (const Workload* workload : by_name(options_.scenario().workloads)) {
      monitor.poll();
      for (const PodAffinityTerm& term : workload->pod.pod_anti_affinity) {
        repel(term, workload->pod, picker_.hosts_of(*workload), workload->name);
        for (const std::size_t pod_set : rules_.pod_sets_of(workload->name))
          note_anti_affinity(pod_set, term);
      }
      for (const TopologySpread& spread : workload->pod.spread) {
        for (const std::size_t pod_set : rules_.pod_sets_of(workload->name)) note_spread(pod_set, spread);
      }
    }
    for (const DaemonSet* daemon : by_name(options_.scenario().daemon_sets)) {
      for (const PodAffinityTerm& term : daemon->pod.pod_anti_affinity)
        repel(term, daemon->pod, options_.running(*daemon), daemon->name);
    }
    for (const Draft& draft : drafts_) draft.domains ? add_by_domain(draft) : add_by_host(draft);
  }

 private:
  /// A rule, while its carriers are gathered.
  struct Draft {
    const Picked* picked;
    DomainMaker::Shared domains;  ///< Null for hosts.
    bool spread;
    std::int64_t most;  ///< On a host, or else the skew.
    bool too_few_domains;
    std::string text;
    PodSets carriers;
  };

  void note(Draft draft, std::size_t pod_set) {
    const std::tuple key(draft.picked, draft.domains.get(), draft.spread, draft.most, draft.too_few_domains);
    const auto [entry, fresh] = draft_of_.try_emplace(key, drafts_.size());
    if (fresh) drafts_.push_back(std::move(draft));
    PodSets& carriers = drafts_[entry->second].carriers;
    if (std::ranges::find(carriers.rbegin(), carriers.rend(), pod_set) == carriers.rend())
      carriers.push_back(pod_set);
  }

  [[nodiscard]] BitSet around(const BitSet& hosts, const std::string& label) {
    return label == label::hostname ? hosts : domains_.by_label(label)->spanned_by(hosts);
  }

  /// A pod for every address takes the port at each address that some other pod names.
  void add_ports() {
    std::map<std::pair<int, std::string>, std::set<std::string>> addresses;
    for (PodSet& pod_set : rules_.pod_sets) {
      for (const HostPort& port : pod_set.workload->pod.host_ports) {
        addresses[{port.port, port.protocol}].insert(port.address);
        pod_set.keep_to(options_.all() - holders_of(port),
                        cat("host port ", port.port, " is taken on every node that it fits"));
      }
    }
    std::set<PodSets> known;
    for (auto& [key, named] : addresses) {
      if (named.size() > 1) named.erase("");
      for (const std::string& address : named) {
        PodSets users;
        for (std::size_t c = 0; c < rules_.pod_sets.size(); ++c) {
          if (needs(rules_.pod_sets[c].workload->pod, {key.first, key.second, address})) users.push_back(c);
        }
        if (rules_.pods_in(users) > 1 && known.insert(users).second)
          rules_.add(HostRule{cat("host port ", key.first), 1}, users, users);
      }
    }
  }

  const BitSet& holders_of(const HostPort& port) {
    const auto [entry, fresh] =
        holders_.try_emplace({port.port, port.protocol, port.address}, options_.size());
    if (!fresh) return entry->second;
    for (const Workload& workload : options_.scenario().workloads) {
      if (needs(workload.pod, port)) entry->second |= picker_.hosts_of(workload);
    }
    for (const DaemonSet& daemon : options_.scenario().daemon_sets) {
      if (needs(daemon.pod, port)) entry->second |= options_.running(daemon);
    }
    return entry->second;
  }

  /// A pod that is running keeps newcomers away by its own rule.
  void repel(const PodAffinityTerm& term, const PodSpec& owner, const BitSet& hosts,
             const std::string& name) {
    if (hosts.empty()) return;
    const BitSet left = options_.all() - around(hosts, domain_label(term.topology_key));
    for (const std::size_t pod_set : picker_.pick({&term, 1}, owner).pod_sets) {
      rules_.pod_sets[pod_set].keep_to(left, cat("the anti-affinity of ", name, " by ", term.topology_key,
                                                 " keeps it off every node that it fits"));
    }
  }

  void note_anti_affinity(std::size_t c, const PodAffinityTerm& term) {
    PodSet& pod_set = rules_.pod_sets[c];
    const Picked& picked = picker_.pick({&term, 1}, pod_set.workload->pod);
    const std::string label = domain_label(term.topology_key);
    const std::string text = cat("anti-affinity by ", term.topology_key);
    pod_set.keep_to(options_.all() - around(picked.occupied(), label),
                    cat("its ", text, " to running pods rules out every node that it fits"));
    if (label == label::hostname) {
      note({&picked, nullptr, false, picked.has(c) ? 1 : 0, false, text}, c);
    } else {
      note({&picked, domains_.by_label(label), false, 0, false, text}, c);
    }
  }

  void note_spread(std::size_t c, const TopologySpread& spread) {
    PodSet& pod_set = rules_.pod_sets[c];
    const PodSpec& pod = pod_set.workload->pod;
    const Picked& picked = picker_.pick(spread, pod);
    const std::string label = domain_label(spread.topology_key);
    const std::string text = cat("spread by ", spread.topology_key, " with maxSkew ", spread.max_skew);
    if (label == label::hostname) {
      note({&picked, nullptr, true, spread.max_skew, false, text}, c);
      return;
    }
    BitSet eligible = spread.honor_node_affinity ? options_.selected_by(pod) : options_.all();
    if (spread.honor_taints) eligible &= options_.tolerated_by(pod);
    for (const TopologySpread& other : pod.spread) {  // A node counts only if it has every key.
      if (const std::string key = domain_label(other.topology_key); key != label::hostname)
        eligible &= domains_.by_label(key)->all;
    }
    pod_set.keep_to(domains_.by_label(label)->all,
                    cat("it is spread by ", spread.topology_key, ", a label that no node that it fits has"));
    DomainMaker::Shared domains = domains_.by_label(label, eligible);
    const bool too_few = std::ssize(domains->options) < spread.min_domains;
    note({&picked, std::move(domains), true, spread.max_skew, too_few, text}, c);
  }

  void add_by_host(const Draft& draft) {
    HostRule rule{draft.text, draft.most};
    std::int64_t least_room = draft.most;
    if (draft.spread) {
      rule.running = draft.picked->running;
      for (const std::size_t option : draft.picked->daemons.members()) ++rule.running[option];
    }
    for (const auto& [option, pods] : rule.running) least_room = std::min(least_room, rule.room_on(option));
    if (rules_.pods_in(draft.picked->pod_sets) > least_room)
      rules_.add(std::move(rule), draft.carriers, draft.picked->pod_sets);
  }

  void add_by_domain(const Draft& draft) {
    DomainRule rule{draft.spread ? DomainRule::Kind::spread : DomainRule::Kind::apart, draft.text,
                    draft.domains};
    rule.max_skew = draft.most;
    rule.too_few_domains = draft.too_few_domains;
    rule.running.resize(draft.domains->options.size());
    for (const auto& [option, pods] : draft.picked->running) {
      const std::size_t domain = draft.domains->of_option[option];
      if (draft.spread && domain != no_domain) rule.running[domain] += pods;
    }
    rules_.add(std::move(rule), draft.carriers, draft.picked->pod_sets);
  }

  Rules& rules_;
  const NodeOptions& options_;
  DomainMaker& domains_;
  Picker picker_;
  std::map<std::tuple<int, std::string, std::string>, BitSet> holders_;
  std::vector<Draft> drafts_;
  std::map<std::tuple<const Picked*, const Domains*, bool, std::int64_t, bool>, std::size_t> draft_of_;
};

}  // namespace

void add_separations(Rules& rules, DomainMaker& domains, Monitor& monitor) {
  Separations(rules, domains).add_all(monitor);
}

}  // namespace poolwright
