#include "plan/unplaced.hpp"

#include <algorithm>
#include <set>

#include "model/quantity.hpp"
#include "schedule/explain.hpp"
#include "support/strings.hpp"

namespace poolwright {
namespace {

class Reasons {
 public:
  Reasons(const Rules& rules, std::span<const Filled> nodes)
      : rules_(rules),
        options_(rules.options),
        nodes_(nodes),
        placed_(pods_placed(rules, nodes)),
        tally_(rules),
        affordable_(affordable()) {
    for (const Filled& node : nodes) tally_.add(node.pods, node.option, node.count);
    for (std::size_t c = 0; c < placed_.size(); ++c) {
      if (!rules.pod_sets[c].exists) created_[rules.pod_sets[c].workload->name] = placed_[c];
    }
  }

  std::vector<Unplaced> list() {
    std::vector<Unplaced> found;
    for (std::size_t c = 0; c < placed_.size(); ++c) {
      const PodSet& pod_set = rules_.pod_sets[c];
      if (missing(c) == 0) continue;
      const std::string reason = why(c);
      if (found.empty() || found.back().workload != pod_set.workload->name)
        found.push_back({pod_set.workload->name});
      Unplaced& entry = found.back();
      entry.count += missing(c);
      if (entry.reason != reason) entry.reason += cat(entry.reason.empty() ? "" : "; and ", reason);
    }
    return found;
  }

 private:
  [[nodiscard]] std::int64_t missing(std::size_t c) const { return rules_.pod_sets[c].count - placed_[c]; }

  std::string why(std::size_t c) {
    const PodSet& pod_set = rules_.pod_sets[c];
    if (pod_set.over_quota) return why_over_quota(rules_.admission, pod_set.workload->name, created_);
    if (!pod_set.barred.empty()) return pod_set.barred;
    if (pod_set.fits.empty()) return by_pool(pod_set, {c});
    if (pod_set.gang) {
      const GangRule& gang = rules_.gangs[*pod_set.gang];
      if ((gang.least > 1 || !gang.floors.empty()) &&
          std::ranges::all_of(gang.members, [&](std::size_t k) { return placed_[k] == 0; })) {
        return cat("gang ", gang.gang->name, " needs ", counted(gang.least, "pod"), " at once, but ",
                   why_not(gang, c));
      }
    }
    if (!pod_set.charges.empty()) {
      std::string message = why_over_quota(rules_.admission, pod_set.workload->name, created_);
      if (!message.empty()) return message;
    }
    const std::string rule = blocking_rule(c);
    return rule.empty() ? by_pool(pod_set, {c}) + also_keeps({c}) : rule;
  }

  std::string why_not(const GangRule& gang, std::size_t c) {
    if (rules_.pods_in(gang.members) < gang.least) return cat("it has only ", rules_.pods_in(gang.members));
    for (const std::size_t member : gang.members) {
      const PodSet& other = rules_.pod_sets[member];
      if (other.fits.empty()) return cat(other.workload->name, " cannot run: ", why(member));
    }
    if (std::string quota = quota_for(gang); !quota.empty()) return quota;
    const bool capped = !std::ranges::all_of(options_.limits(), &Limit::is_prepaid);
    if (const std::string rules = rules_of(gang.members); !capped && !rules.empty())
      return cat("no placement of them keeps to its ", rules);
    // Its other roles are left out only because of the one that asks for most.
    const auto devices = [&](std::size_t k) {
      const Resources& requests = rules_.pod_sets[k].workload->pod.requests;
      return std::tuple(std::ranges::any_of(requests, [](const auto& one) { return is_extended(one.first); }),
                        rules_.pod_sets[k].count, k == c);
    };
    return by_pool(rules_.pod_sets[std::ranges::max(gang.members, {}, devices)], gang.members) +
           also_keeps(gang.members);
  }

  /// The API server's message for the pod at which the gang would stop.
  [[nodiscard]] std::string quota_for(const GangRule& gang) const {
    std::vector<Wide> room;
    room.reserve(rules_.quotas.size());
    for (const QuotaRule& quota : rules_.quotas) room.push_back(quota.room);
    for (std::size_t c = 0; c < placed_.size(); ++c) {
      for (const auto& [quota, amount] : rules_.pod_sets[c].charges) room[quota] -= Wide{amount} * placed_[c];
    }
    auto created = created_;
    std::int64_t admitted = 0;
    std::string message;
    for (const std::size_t c : gang.members) {
      const PodSet& pod_set = rules_.pod_sets[c];
      std::int64_t pods = pod_set.count;
      for (const auto& [quota, amount] : pod_set.charges)
        pods = saturate(std::min<Wide>(pods, room[quota] / amount));
      for (const auto& [quota, amount] : pod_set.charges) room[quota] -= Wide{amount} * pods;
      admitted += pods;
      if (!pod_set.exists) created[pod_set.workload->name] = pods;
      if (pods < pod_set.count && message.empty())
        message = why_over_quota(rules_.admission, pod_set.workload->name, created);
    }
    return admitted < gang.least ? cat("its quota admits ", admitted, ": ", message) : "";
  }

  [[nodiscard]] std::string rules_of(const std::vector<std::size_t>& pod_sets) const {
    std::set<std::string> texts;
    for (const std::size_t c : pod_sets) {
      const PodSet& pod_set = rules_.pod_sets[c];
      for (const RuleRole& role : pod_set.domain_rules) {
        const DomainRule& rule = rules_.domain_rules[role.rule];
        // A gang's own rules matter only if it has a choice of domain.
        if (!rule.of_gang || rule.domains->holding(pod_set.fits) == no_domain) texts.insert(rule.text);
      }
      for (const RuleRole& role : pod_set.host_rules) texts.insert(rules_.host_rules[role.rule].text);
      if (pod_set.host_affinity) texts.insert(rules_.host_affinities[*pod_set.host_affinity].text);
    }
    return join(std::vector(texts.begin(), texts.end()));
  }

  [[nodiscard]] std::string also_keeps(const std::vector<std::size_t>& pod_sets) const {
    const std::string rules = rules_of(pod_sets);
    return rules.empty() ? "" : cat("; it must also keep to its ", rules);
  }

  [[nodiscard]] Wide left_of(const Limit& limit) const {
    return limit.headroom - use_of(options_, limit, nodes_);
  }

  /// The options of which one more could be bought.
  [[nodiscard]] BitSet affordable() const {
    BitSet found = options_.all() - options_.existing();
    for (const Limit& limit : options_.limits()) {
      const Wide left = left_of(limit);
      for (const std::size_t option : limit.options.members()) {
        if (options_.use(limit, option) > left) found.erase(option);
      }
    }
    return found;
  }

  /// Empty if one more pod, on a new node of its own, would break no rule, or if there can be no such node.
  std::string blocking_rule(std::size_t c) {
    const PodSet& pod_set = rules_.pod_sets[c];
    if (pod_set.host_affinity) {
      return cat("no node that meets its ", rules_.host_affinities[*pod_set.host_affinity].text,
                 " has room for another beside the pods that it must join");
    }
    const PodCounts pod{{c, 1}};
    std::set<std::size_t> broken;
    for (const std::size_t option : (pod_set.fits & affordable_).members()) {
      tally_.add(pod, option, 1);
      const auto role = std::ranges::find_if(pod_set.domain_rules,
                                             [&](const RuleRole& one) { return !tally_.holds(one.rule); });
      tally_.add(pod, option, -1);
      if (role == pod_set.domain_rules.end()) return "";
      broken.insert(role->rule);
    }
    std::string reason;
    for (const std::size_t rule : broken) {
      reason += cat(
          reason.empty() ? "on any node that could be bought for it, one more would break the " : ", or the ",
          rules_.domain_rules[rule].text, " (", tally_.describe(rule), ')');
    }
    return reason;
  }

  /// `needing` are the pod sets that want room together.
  [[nodiscard]] std::string by_pool(const PodSet& pod_set, const std::vector<std::size_t>& needing) const {
    std::string reason;
    for (std::size_t pool = 0; pool < options_.pools().size(); ++pool) {
      const BitSet& offered = options_.of_pool(pool);
      reason += cat(reason.empty() ? "" : "; ", "pool ", quote(options_.pools()[pool]->name), ": ");
      if (pod_set.fits.intersects(offered)) {
        reason += why_capped(pool, pod_set, needing);
      } else if (options_.fitting(pod_set.workload->pod).intersects(offered)) {
        reason += "the pods that are running, its ports or its gang rule out the nodes that it fits";
      } else {
        reason += why_unfit(options_, pool, pod_set.workload->pod);
      }
    }
    return options_.existing().empty() ? reason
                                       : cat(reason, "; the existing nodes have no room that it may use");
  }

  /// Why a pool that has nodes for these pods buys no more of them.
  [[nodiscard]] std::string why_capped(std::size_t pool, const PodSet& pod_set,
                                       const std::vector<std::size_t>& needing) const {
    std::vector<std::size_t> fitting = (pod_set.fits & options_.of_pool(pool)).members();
    std::erase_if(fitting, [&](std::size_t option) { return options_[option].minimum; });
    const bool alone = needing.size() == 1 && !pod_set.gang;
    std::vector<std::string> tight;
    for (const Limit& limit : options_.limits()) {
      const auto use = [&](std::size_t option) { return options_.use(limit, option); };
      const auto amount = [&](Wide value) { return format_amount(limit.resource, saturate(value)); };
      const auto [least, largest] = std::ranges::minmax(fitting, {}, use);
      if (use(largest) == 0 || (limit.is_prepaid() && use(least) == 0)) continue;
      const Wide left = left_of(limit);
      Wide requested = 0;
      for (const std::size_t c : needing)
        requested += Wide{amount_of(rules_.pod_sets[c].workload->pod.requests, limit.resource)} * missing(c);
      const bool existing = limit.taken > 0 && !options_.existing().empty();
      const std::string state =
          cat(limit.kind == Limit::Kind::pool ? "its limit" : cat("the limit of ", limit.owner()), " on ",
              limit.resource, " is ", amount(limit.most), ", the plan uses ",
              amount(limit.taken + limit.headroom - left), existing ? " with the existing nodes" : "");
      if (!alone && requested > left) return cat(state, ", and the gang asks for ", amount(requested));
      if (use(least) > left)
        return cat(state, ", and a node for this pod adds at least ", amount(use(least)));
      if (!alone || use(largest) > left)
        tight.push_back(cat(state, ", and a node for this pod adds up to ", amount(use(largest))));
    }
    return tight.empty() ? "the search ended before it used this pool's room: allow more effort or time"
                         : join(tight);
  }

  const Rules& rules_;
  const NodeOptions& options_;
  std::span<const Filled> nodes_;
  std::vector<std::int64_t> placed_;
  std::map<std::string, std::int64_t> created_;
  Tally tally_;
  BitSet affordable_;
};

}  // namespace

std::vector<Unplaced> unplaced_of(const Rules& rules, std::span<const Filled> nodes) {
  return Reasons(rules, nodes).list();
}

}  // namespace poolwright
