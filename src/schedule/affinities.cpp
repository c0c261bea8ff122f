// Pod affinity. A pod counts only if it matches all of another's terms. If there is no such pod anywhere, one
// that matches its own terms may start, and the rest must join it.
//
// Pods that wait for each other never start. So needs are met in an order, and a pod supports only the needs
// that come after its own.
#include <algorithm>
#include <set>
#include <tuple>

#include "model/names.hpp"
#include "schedule/picks.hpp"
#include "support/strings.hpp"

namespace poolwright {
namespace {

struct Need {
  const Picked* picked = nullptr;
  bool picks_itself = false;
  std::set<std::string> labels;
  std::vector<std::size_t> carriers;
};

class Affinities {
 public:
  Affinities(Rules& rules, DomainMaker& domains)
      : rules_(rules), domains_(domains), picker_(rules), need_of_(rules.pod_sets.size()) {}

  void add_all(Monitor& monitor) {
    gather();
    std::set<std::size_t> open;
    for (std::size_t need = 0; need < needs_.size(); ++need) open.insert(need);
    const auto meet = [&](std::size_t need) {
      add(needs_[need]);
      for (const std::size_t pod_set : needs_[need].carriers) need_of_[pod_set].reset();
      open.erase(need);
    };
    while (!open.empty()) {
      monitor.poll();
      const std::size_t before = open.size();
      for (const std::size_t need : std::set(open)) {
        const auto waits = [&](std::size_t pod_set) { return need_of_[pod_set].value_or(need) != need; };
        if (std::ranges::none_of(needs_[need].picked->pod_sets, waits)) meet(need);
      }
      if (open.size() < before) continue;
      // What is left waits in a ring, which is best broken where pods can start anyway.
      meet(*std::ranges::max_element(open, {}, [&](std::size_t k) {
        const Need& need = needs_[k];
        return std::pair(!supporters_of(need).empty() || !need.picked->occupied().empty(), need.picks_itself);
      }));
    }
  }

 private:
  void gather() {
    std::map<std::tuple<const Picked*, bool, std::set<std::string>>, std::size_t> known;
    for (std::size_t c = 0; c < rules_.pod_sets.size(); ++c) {
      const PodSpec& pod = rules_.pod_sets[c].workload->pod;
      if (pod.pod_affinity.empty()) continue;
      Need need{&picker_.pick(pod.pod_affinity, pod)};
      need.picks_itself = need.picked->has(c);
      for (const PodAffinityTerm& term : pod.pod_affinity)
        need.labels.insert(domain_label(term.topology_key));
      const auto [entry, fresh] =
          known.try_emplace({need.picked, need.picks_itself, need.labels}, needs_.size());
      if (fresh) needs_.push_back(std::move(need));
      needs_[entry->second].carriers.push_back(c);
      need_of_[c] = entry->second;
    }
  }

  [[nodiscard]] std::vector<std::size_t> supporters_of(const Need& need) const {
    std::vector<std::size_t> supporters = need.picked->pod_sets;
    std::erase_if(supporters, [&](std::size_t c) { return need_of_[c] || rules_.pod_sets[c].fits.empty(); });
    return supporters;
  }

  void keep_to(const Need& need, const BitSet& options, const std::string& reason) {
    for (const std::size_t pod_set : need.carriers) rules_.pod_sets[pod_set].keep_to(options, reason);
  }

  void add(const Need& need) {
    const std::vector<std::size_t> supporters = supporters_of(need);
    const bool starts = need.picks_itself && supporters.empty() && need.picked->occupied().empty();
    for (const std::string& label : need.labels) {
      const std::string text = cat("affinity by ", label);
      const std::string reason = cat("its ", text, " finds no matching pod where it fits");
      if (label == label::hostname) {
        add_by_host(need, {text, need.carriers, supporters, need.picked->occupied(), starts}, reason);
        continue;
      }
      DomainRule rule{starts ? DomainRule::Kind::together : DomainRule::Kind::near, text,
                      domains_.by_label(label)};
      keep_to(need, rule.domains->all, cat("its ", text, " needs a label that no node that it fits has"));
      if (starts) {
        rules_.add(std::move(rule), need.carriers, {});
      } else {
        add_by_domain(need, std::move(rule), supporters, reason);
      }
    }
  }

  void add_by_host(const Need& need, HostAffinity rule, const std::string& reason) {
    BitSet reach = rule.served;
    for (const std::size_t pod_set : rule.supporters) reach |= rules_.pod_sets[pod_set].fits;
    if (!rule.together) keep_to(need, reach, reason);
    if (rule.together ? rules_.pods_in(need.carriers) < 2 : rule.served.includes(reach)) return;
    keep_to(need, rules_.options.all() - rules_.options.slices(),
            cat("its ", rule.text, " cannot be met in a TPU slice, where each pod has a node to itself"));
    for (const std::size_t pod_set : need.carriers)
      rules_.pod_sets[pod_set].host_affinity = rules_.host_affinities.size();
    rules_.host_affinities.push_back(std::move(rule));
  }

  /// A DaemonSet is sure to be in a domain only on an existing node, or on the carrier's own.
  void add_by_domain(const Need& need, DomainRule rule, std::span<const std::size_t> supporters,
                     const std::string& reason) {
    const Domains& domains = *rule.domains;
    const BitSet served = domains.spanned_by(need.picked->occupied() & rules_.options.existing());
    BitSet safe = served;
    safe |= need.picked->daemons;
    if (supporters.empty()) keep_to(need, safe, reason);
    if (std::ranges::all_of(need.carriers,
                            [&](std::size_t c) { return safe.includes(rules_.pod_sets[c].fits); }))
      return;

    BitSet reach = served;
    for (const std::size_t pod_set : supporters) reach |= domains.spanned_by(rules_.pod_sets[pod_set].fits);
    keep_to(need, reach, reason);
    for (const BitSet& domain : domains.options) rule.running.push_back(served.intersects(domain) ? 1 : 0);
    rules_.add(std::move(rule), need.carriers, supporters);
  }

  Rules& rules_;
  DomainMaker& domains_;
  Picker picker_;
  std::vector<Need> needs_;
  std::vector<std::optional<std::size_t>> need_of_;  ///< By pod set, until that need is met.
};

}  // namespace

void add_affinities(Rules& rules, DomainMaker& domains, Monitor& monitor) {
  Affinities(rules, domains).add_all(monitor);
}

}  // namespace poolwright
