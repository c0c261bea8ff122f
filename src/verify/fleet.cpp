// Whether the plan's nodes can be had, hold what the plan puts on them, and keep to every rule.
#include <set>

#include "model/money.hpp"
#include "model/quantity.hpp"
#include "model/validate.hpp"
#include "support/strings.hpp"
#include "verify/audit.hpp"

namespace poolwright {
namespace {

class FleetCheck {
 public:
  FleetCheck(Audit& audit, std::vector<std::string>& faults)
      : audit_(audit), rules_(audit.rules), options_(audit.rules.options), faults_(faults) {}

  Money run() {
    const Plan& plan = audit_.plan;
    for (std::size_t index = 0; index < plan.nodes.size(); ++index) {
      const Purchase& node = plan.nodes[index];
      add(cat("nodes[", index, "], ", node.instance_type, ": "), node, node.count);
    }
    for (const NodeUse& node : plan.existing_nodes) add(cat("node ", quote(node.name), ": "), node, 1);
    join_slices();
    check_limits();
    check_commitments();
    if (check_counts()) {
      check_admission();
      check_rules();
    }
    const Money total{saturate(cost_)};
    if (total != plan.cost_per_hour) {
      faults_.push_back(cat("the plan says that it costs ", format_dollars(plan.cost_per_hour),
                            " an hour, but its nodes come to ", format_dollars(total)));
    }
    return total;
  }

 private:
  void add(const std::string& name, const auto& node, std::int64_t count) {
    audit_.monitor.poll();
    try {
      if (count < 1 || count > most_pods) throw Refuted{cat("its count is ", count)};
      const std::size_t option = audit_.option_of(node);
      if (options_[option].node != nullptr && !existing_.insert(option).second)
        throw Refuted{"it is listed twice"};
      const NodeOption& bought = options_[option];
      const Money price{(bought.price + bought.sunk).micros / bought.hosts()};
      cost_ += Wide{price.micros} * count;
      nodes_.push_back({option, count});
      load(name, node.pods, nodes_.back());
      if (node.price_per_hour != price) {
        faults_.push_back(cat(name, "the plan prices it at ", format_dollars(node.price_per_hour),
                              ", the catalog at ", format_dollars(price)));
      }
    } catch (const Refuted& refuted) {
      faults_.push_back(name + refuted.reason);
    }
  }

  /// Both of a workload's pod sets have the same rules, so its pods are all entered under the first.
  void load(const std::string& name, const std::map<std::string, std::int64_t>& pods, Filled& node) {
    std::vector<Wide> needed(options_.resources().size());
    for (const auto& [workload, count] : pods) {
      if (count < 1 || count > most_pods) throw Refuted{cat("it holds ", count, " pods of ", workload)};
      const std::vector<std::size_t> pod_sets = rules_.pod_sets_of(workload);
      if (pod_sets.empty())
        throw Refuted{cat("the input has no workload ", quote(workload), " that needs a node")};
      const PodSet& pod_set = rules_.pod_sets[pod_sets.front()];
      node.pods[pod_sets.front()] = count;
      placed_[workload] += Wide{count} * node.count;
      for (std::size_t r = 0; r < needed.size(); ++r) needed[r] += Wide{pod_set.request[r]} * count;
      if (pod_set.fits.contains(node.option)) continue;
      const auto closures = options_.closures(pod_set.workload->pod);
      const auto closure =
          std::ranges::find_if(closures, [&](const auto& one) { return one.options.contains(node.option); });
      if (!options_.admitting(pod_set.workload->pod).contains(node.option)) {
        faults_.push_back(cat(name, "its taints or labels keep off ", workload));
      } else if (closure != closures.end()) {
        faults_.push_back(cat(name, workload, " may not run there: it ", closure->reason));
      } else if (options_.fitting(pod_set.workload->pod).contains(node.option)) {
        faults_.push_back(
            cat(name, workload, " may not run there: ",
                pod_set.barred.empty() ? "a running pod, a port or its gang rules it out" : pod_set.barred));
      }
    }
    for (std::size_t r = 0; r < needed.size(); ++r) {
      const std::string& resource = options_.resources()[r];
      const std::int64_t room = options_.node_room().at(node.option, r);
      if (needed[r] <= room) continue;
      faults_.push_back(cat(name, "its pods need ", format_amount(resource, saturate(needed[r])), ' ',
                            resource, ", but it has room for ",
                            format_amount(resource, std::max<std::int64_t>(room, 0))));
    }
  }

  /// The gang, if the pod set's must have slices of its own.
  [[nodiscard]] std::optional<std::size_t> slice_owner(std::size_t pod_set) const {
    const auto owns = [&](const RuleRole& role) {
      return role.carries && rules_.host_rules[role.rule].by_slice;
    };
    return std::ranges::any_of(rules_.pod_sets[pod_set].host_rules, owns) ? rules_.pod_sets[pod_set].gang
                                                                          : std::nullopt;
  }

  /// Each option's nodes become as many whole slices. One entry holds all the pods that may share them.
  void join_slices() {
    std::map<std::size_t, std::int64_t> bought;
    std::map<std::size_t, std::map<std::optional<std::size_t>, PodCounts>> crews;
    std::erase_if(nodes_, [&](const Filled& node) {
      if (!options_.slices().contains(node.option)) return false;
      bought[node.option] += node.count;
      for (const auto& [pod_set, pods] : node.pods)
        crews[node.option][slice_owner(pod_set)][pod_set] += pods * node.count;
      return true;
    });
    for (const auto& [option, count] : bought) {
      const std::int64_t hosts = options_[option].hosts();
      Wide needed = 0;
      for (const auto& [owner, crew] : crews[option]) {
        Wide pods = 0;
        for (const auto& [pod_set, some] : crew) pods += some;
        needed += divide_up(pods, hosts);
        nodes_.push_back({option, 1, crew});
      }
      if (count % hosts != 0 || needed * hosts > count) {
        faults_.push_back(cat("it buys ", counted(count, "node"), " of ", options_[option].type->name,
                              ", which come in slices of ", hosts, ", and its pods need ",
                              counted(saturate(needed), "slice")));
      }
      nodes_.push_back({option, std::max<std::int64_t>(count / hosts - std::ssize(crews[option]), 0)});
    }
  }

  void check_limits() {
    for (const Limit& limit : options_.limits()) {
      const Wide used = use_of(options_, limit, nodes_);
      const auto amount = [&](Wide value) { return format_amount(limit.resource, saturate(value)); };
      if (used > limit.headroom) {
        faults_.push_back(cat(limit.owner(), " has ", amount(limit.taken + used), ' ', limit.resource,
                              ", over its limit of ", amount(limit.most)));
      } else if (limit.kind == Limit::Kind::minimum && used < limit.most) {
        faults_.push_back(cat(limit.owner(), " lacks ", counted(saturate(limit.most - used), "node")));
      }
    }
  }

  /// What is paid for in any case is part of the cost, whether the plan lists it or not.
  void check_commitments() {
    for (const Limit& limit : options_.limits()) {
      if (limit.reservation == nullptr) continue;
      const Wide spare = std::max<Wide>(limit.headroom - use_of(options_, limit, nodes_), 0);
      cost_ += spare * limit.reservation->price_per_hour.micros;
    }
    for (const std::size_t option : options_.existing().members()) {
      if (!existing_.contains(option) && !options_[option].minimum) cost_ += options_[option].sunk.micros;
    }
  }

  /// Shares out each workload's placed pods among its pod sets. False if it has too many.
  bool check_counts() {
    std::map<std::string, Wide> unplaced;
    for (const Unplaced& entry : audit_.plan.unplaced) {
      unplaced[entry.workload] += entry.count;
      if (!rules_.pod_sets_of(entry.workload).empty() && entry.count >= 1) continue;
      faults_.push_back(
          cat("the input does not have the ", entry.count, " unplaced pods of ", quote(entry.workload)));
    }
    bool within = true;
    for (std::size_t c = 0; c < rules_.pod_sets.size();) {
      const std::string& name = rules_.pod_sets[c].workload->name;
      const std::vector<std::size_t> pod_sets = rules_.pod_sets_of(name);
      if (placed_[name] + unplaced[name] != rules_.pods_in(pod_sets)) {
        faults_.push_back(cat(name, " has ", counted(rules_.pods_in(pod_sets), "pod"),
                              ", but the plan places ", saturate(placed_[name]), " and lists ",
                              saturate(unplaced[name]), " as unplaced"));
      }
      Wide left = placed_[name];
      for (const std::size_t pod_set : pod_sets) {
        audit_.placed[pod_set] = saturate(std::min<Wide>(left, rules_.pod_sets[pod_set].count));
        left -= audit_.placed[pod_set];
      }
      within = within && left == 0;
      c += pod_sets.size();
    }
    return within;
  }

  void check_admission() {
    std::map<std::string, std::int64_t> created;
    for (std::size_t c = 0; c < rules_.pod_sets.size(); ++c) {
      const PodSet& pod_set = rules_.pod_sets[c];
      if (!pod_set.exists && audit_.placed[c] > 0) created[pod_set.workload->name] = audit_.placed[c];
    }
    for (const auto& [workload, reason] : rules_.admission.refused) {
      if (created.contains(workload)) faults_.push_back(cat(workload, " is not admitted: ", reason));
    }
    for (const QuotaRow& row : rules_.admission.quota_rows) {
      Quantity added = 0;
      for (const auto& [workload, charge] : row.charges)
        added += created.contains(workload) ? charge * created[workload] : 0;
      if (added > 0 && row.used + added > row.hard)
        faults_.push_back(cat("its pods pass ", row.key, " in quota ", quote(row.quota)));
    }
  }

  void check_rules() {
    for (const auto& [kind, rule, pod_set] : breaches(rules_, nodes_)) {
      const std::string& workload = rules_.pod_sets[pod_set].workload->name;
      if (kind == Breach::Kind::gang) {
        faults_.push_back(cat("gang ", rules_.gangs[rule].gang->name, " is placed only in part"));
      } else if (kind == Breach::Kind::domain_rule) {
        faults_.push_back(cat(workload, " breaks its ", rules_.domain_rules[rule].text));
      } else if (kind == Breach::Kind::host_affinity) {
        faults_.push_back(cat(workload, " breaks its ", rules_.host_affinities[rule].text));
      } else {
        faults_.push_back(cat(workload, " breaks its ", rules_.host_rules[rule].text));
      }
    }
  }

  Audit& audit_;
  const Rules& rules_;
  const NodeOptions& options_;
  std::vector<std::string>& faults_;
  std::vector<Filled> nodes_;
  std::set<std::size_t> existing_;
  std::map<std::string, Wide> placed_;
  Wide cost_ = 0;
};

}  // namespace

Money check_fleet(Audit& audit, std::vector<std::string>& faults) { return FleetCheck(audit, faults).run(); }

}  // namespace poolwright
