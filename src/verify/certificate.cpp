// Rebuilds each part's packing problem from the scenario, checking that it loses no plan, and then has the
// part's proofs checked against it.
#include "plan/certificate.hpp"

#include <algorithm>
#include <set>

#include "support/strings.hpp"
#include "support/wide.hpp"
#include "verify/audit.hpp"
#include "verify/proof.hpp"

namespace poolwright {
namespace {

class PartCheck {
 public:
  /// `grouped` and `claimed` gather the workloads and the node options of the parts checked so far.
  PartCheck(Audit& audit, const CertifiedPart& part, std::set<std::string>& grouped, BitSet& claimed)
      : audit_(audit), options_(audit.options), part_(part), reachable_(options_.size()) {
    for (const auto& group : part.groups) add_group(group, grouped);
    if (claimed.intersects(reachable_)) throw Refuted{"two of its parts could share a node"};
    claimed |= reachable_;
    for (const PoolLimit& limit : part.limits) add_limit(limit);
    for (const Purchase& node : part.nodes) {
      const std::size_t option = audit.option_of(node);
      packing_.bins.push_back(bin_of(option));
      for (std::size_t l = 0; l < pools_.size(); ++l) packing_.limits[l].use.push_back(use_of(option, l));
    }
    for (const std::size_t option : reachable_.members()) check_replaced(option);
  }

  void add_to(Proven& proven) const {
    std::int64_t cost = 0;
    std::map<std::int32_t, std::int64_t> least_unplaced;
    for (const Proof& proof : part_.proofs) {
      const std::int64_t bound = proven_bound(with_allowances(proof), proof.tree, audit_.monitor);
      std::int64_t& best = proof.priority ? least_unplaced[*proof.priority] : cost;
      best = std::max(best, proof.priority ? bound / unplaced_price : bound);
    }
    proven.lower_bound = {saturate(Wide{proven.lower_bound.micros} + cost)};
    for (const auto& [priority, tier] : tiers_) {
      proven.most_placed = proven.most_placed && least_unplaced[priority] >= tier.unplaced;
    }
  }

 private:
  struct Tier {
    std::int64_t pods = 0;
    std::int64_t unplaced = 0;
  };

  void add_group(const std::vector<std::string>& group, std::set<std::string>& grouped) {
    if (group.empty()) throw Refuted{"it has an empty group"};
    const Audit::Pods& first = audit_.pods_of(group.front());
    Item item{.size = first.request};
    for (const std::string& name : group) {
      const Audit::Pods& pods = audit_.pods_of(name);
      if (!grouped.insert(name).second) throw Refuted{cat("it counts ", name, " twice")};
      if (pods.request != first.request || pods.fits != first.fits ||
          pods.workload->pod.priority != first.workload->pod.priority) {
        throw Refuted{
            cat("it takes ", name, " and ", group.front(), " to be interchangeable, and they are not")};
      }
      item.demand += pods.workload->replicas;
      Tier& tier = tiers_[pods.workload->pod.priority];
      tier.pods += pods.workload->replicas;
      tier.unplaced += std::max<std::int64_t>(0, pods.workload->replicas - pods.placed);
    }
    packing_.items.push_back(std::move(item));
    members_.push_back(&first);
    reachable_ |= first.fits;
  }

  void add_limit(const PoolLimit& limit) {
    const auto pool = std::ranges::find(options_.pools(), limit.pool, &NodePool::name);
    if (pool == options_.pools().end() || !(*pool)->limits.contains(limit.resource)) {
      throw Refuted{cat("it relies on a limit on ", limit.resource, " in pool ", quote(limit.pool),
                        ", which has none")};
    }
    pools_.push_back(pool - options_.pools().begin());
    packing_.limits.push_back({.most = (*pool)->limits.at(limit.resource)});
  }

  [[nodiscard]] std::int64_t use_of(std::size_t option, std::size_t l) const {
    return options_[option].pool == pools_[l] ? options_.limit_use(option, part_.limits[l].resource) : 0;
  }

  [[nodiscard]] Bin bin_of(std::size_t option) const {
    Bin bin{options_[option].price.micros, options_.room().row(option), BitSet(members_.size())};
    for (std::size_t l = 0; l < pools_.size(); ++l) {
      if (use_of(option, l) > packing_.limits[l].most) return bin;
    }
    for (std::size_t i = 0; i < members_.size(); ++i) {
      if (members_[i]->fits.contains(option)) bin.takes.insert(i);
    }
    return bin;
  }

  /// The most of each resource that pods can use: the bin's room, all of them, or its slots at the largest.
  [[nodiscard]] Amounts most_used(const Bin& bin) const {
    const auto items = bin.takes.members();
    const auto size_in = [&](std::size_t r) {
      return [this, r](std::size_t i) { return packing_.items[i].size[r]; };
    };
    std::int64_t slots = INT64_MAX;
    for (std::size_t r = 0; r < bin.room.size(); ++r) {
      const std::int64_t least = size_in(r)(std::ranges::min(items, {}, size_in(r)));
      if (least > 0) slots = std::min(slots, bin.room[r] / least);
    }
    Amounts most;
    for (std::size_t r = 0; r < bin.room.size(); ++r) {
      Wide all = 0;
      for (const std::size_t i : items) all += Wide{size_in(r)(i)} * packing_.items[i].demand;
      const Wide at_largest = Wide{slots} * size_in(r)(std::ranges::max(items, {}, size_in(r)));
      most.push_back(saturate(std::min({Wide{bin.room[r]}, all, at_largest})));
    }
    return most;
  }

  /// Some listed node must be able to stand in for this one, in any plan, at no more cost.
  void check_replaced(std::size_t option) const {
    audit_.monitor.poll();
    const Bin bin = bin_of(option);
    if (bin.takes.empty()) return;
    const Amounts needed = most_used(bin);
    for (std::size_t b = 0; b < packing_.bins.size(); ++b) {
      const Bin& listed = packing_.bins[b];
      bool serves = listed.price <= bin.price &&
                    std::ranges::equal(needed, listed.room, std::less_equal<>{}) &&
                    listed.takes.includes(bin.takes);
      for (std::size_t l = 0; l < pools_.size(); ++l)
        serves = serves && packing_.limits[l].use[b] <= use_of(option, l);
      if (serves) return;
    }
    throw Refuted{cat("it overlooks ", options_[option].type->name, " in pool ",
                      quote(options_.pools()[options_[option].pool]->name))};
  }

  /// The packing with a bin and a limit for leaving out pods of each priority, priced for this proof.
  [[nodiscard]] Packing with_allowances(const Proof& proof) const {
    if (proof.allowances.size() != tiers_.size())
      throw Refuted{"it does not have one allowance for each priority"};
    Packing packing = packing_;
    const std::size_t bins = packing.bins.size() + tiers_.size();
    if (proof.priority) std::ranges::for_each(packing.bins, [](Bin& bin) { bin.price = 0; });
    for (Limit& limit : packing.limits) limit.use.resize(bins);
    auto allowance = proof.allowances.begin();
    for (const auto& [priority, tier] : tiers_) {
      // A rival that places more of one priority may leave out any number of the lower ones.
      const bool open = proof.priority && priority <= *proof.priority;
      if (*allowance < (open ? tier.pods : tier.unplaced)) {
        throw Refuted{
            cat("it assumes that at most ", *allowance, " pods of priority ", priority, " are unplaced")};
      }
      Bin out{.price = priority == proof.priority ? unplaced_price : 0, .takes = BitSet(members_.size())};
      for (std::size_t i = 0; i < members_.size() && *allowance > 0; ++i) {
        if (members_[i]->workload->pod.priority == priority) out.takes.insert(i);
      }
      packing.limits.push_back({std::vector<std::int64_t>(bins), *allowance++});
      packing.limits.back().use[packing.bins.size()] = 1;
      packing.bins.push_back(std::move(out));
    }
    return packing;
  }

  Audit& audit_;
  const NodeOptions& options_;
  const CertifiedPart& part_;
  Packing packing_;
  std::vector<const Audit::Pods*> members_;  ///< One of each group.
  std::vector<std::size_t> pools_;           ///< Of each limit.
  std::map<std::int32_t, Tier, std::greater<>> tiers_;
  BitSet reachable_;
};

}  // namespace

Proven check_certificate(Audit& audit) {
  Proven proven;
  std::set<std::string> grouped;
  BitSet claimed(audit.options.size());
  if (audit.plan.certificate) {
    for (const CertifiedPart& part : audit.plan.certificate->parts)
      PartCheck(audit, part, grouped, claimed).add_to(proven);
  }
  // Pods in no part add nothing to the bound, but any that could run would void the claims about the others.
  for (const auto& [name, pods] : audit.workloads) {
    if (pods.workload->replicas > 0 && !grouped.contains(name) && !pods.fits.empty())
      proven.most_placed = false;
  }
  return proven;
}

}  // namespace poolwright
