#include "plan/case_search.hpp"

#include <algorithm>
#include <set>

#include "plan/repair.hpp"

namespace poolwright {
namespace {

constexpr double search_work = 200e6;  ///< At effort 1.
/// A search that could not afford this many cases is not begun.
constexpr std::int64_t fewest_cases = 8;

/// The largest lot that passes `test`.
std::optional<std::size_t> largest(const Case& plans, const auto& test) {
  std::optional<std::size_t> found;
  for (std::size_t k = 0; k < plans.lots.size(); ++k) {
    if (test(plans.lots[k]) && (!found || plans.lots[k].count > plans.lots[*found].count)) found = k;
  }
  return found;
}

std::optional<Choice> on_placing(const Case& plans, const auto& involved) {
  const auto lot = largest(plans, [&](const Lot& one) { return one.optional() && involved(one); });
  return lot ? std::optional(Choice{Choice::Kind::placed, *lot}) : std::nullopt;
}

std::optional<Choice> on_domain(const Rules& rules, const Case& plans, const Outcome& outcome,
                                std::size_t rule) {
  const Domains& domains = *rules.domain_rules[rule].domains;
  const auto involved = [&](const Lot& lot) {
    return lot.where.intersects(domains.all) &&
           presence_of(rules, lot.crew, &PodSet::domain_rules).contains(rule);
  };
  const auto placing = on_placing(plans, involved);
  const auto lot = largest(
      plans, [&](const Lot& one) { return involved(one) && domains.holding(one.where) == no_domain; });
  // A spread implies little until its number of pods is known.
  if (!lot || (placing && rules.domain_rules[rule].kind != DomainRule::Kind::together)) return placing;

  std::vector<std::int64_t> units;
  units.reserve(domains.options.size());
  for (const BitSet& domain : domains.options)
    units.push_back(domain.intersects(plans.lots[*lot].where) ? 0 : -1);
  for (const Outcome::Batch& batch : outcome.batches) {
    if (batch.units.contains(*lot) && domains.all.contains(batch.option))
      units[domains.of_option[batch.option]] += batch.units.at(*lot) * batch.count;
  }
  return Choice{Choice::Kind::domain, *lot, rule,
                static_cast<std::size_t>(std::ranges::max_element(units) - units.begin())};
}

/// Parts that break no rule stay as they are from case to case, so their work is done once.
std::int64_t work_to_mend(const Case& plans, const Outcome& outcome, std::span<const Breach> broken) {
  std::set<std::size_t> pod_sets;
  for (const Breach& breach : broken) pod_sets.insert(breach.pod_set);
  std::int64_t work = 0;
  for (std::size_t k = 0; k < plans.lots.size(); ++k) {
    if (broken.empty() || pod_sets.contains(plans.lots[k].crew.begin()->first))
      work = std::max(work, outcome.work[k]);
  }
  return work;
}

std::optional<Choice> choose(const Rules& rules, const Case& plans, const Outcome& outcome,
                             const Breach& breach) {
  if (breach.kind == Breach::Kind::domain_rule) return on_domain(rules, plans, outcome, breach.rule);
  if (breach.kind == Breach::Kind::gang)
    return on_placing(plans,
                      [&](const Lot& lot) { return has_any(lot.crew, rules.gangs[breach.rule].members); });
  if (breach.kind == Breach::Kind::host_rule) {  // Its pod set's lots are one class once all is decided.
    for (const RuleRole& role : rules.pod_sets[breach.pod_set].domain_rules) {
      if (const auto choice = on_domain(rules, plans, outcome, role.rule)) return choice;
    }
    return on_placing(plans, [&](const Lot& lot) { return lot.crew.contains(breach.pod_set); });
  }
  const HostAffinity& rule = rules.host_affinities[breach.rule];
  if (const auto lot =
          largest(plans, [&](const Lot& one) { return !one.optional() && lacks_support(rule, one); }))
    return Choice{Choice::Kind::host, *lot, breach.rule};
  return on_placing(plans, [&](const Lot& lot) { return has_any(lot.crew, rule.carriers); });
}

}  // namespace

CaseSearch::CaseSearch(Packer& packer, Case root, const Manner& manner, Incumbent& incumbent)
    : packer_(packer), manner_(manner), incumbent_(incumbent) {
  const std::optional<Placement> broken = add(std::move(root), {});

  relaxed_cost_ = broken ? broken->score.cost : incumbent.best().score.cost;
  if (broken) repair(packer, nodes_[0].plans, *broken, manner, incumbent);
}

/// Returns the case's placement if that breaks a rule, and may be worth mending.
std::optional<Placement> CaseSearch::add(Case plans, const Score& inherited) {
  const Rules& rules = packer_.rules();
  Node& node = nodes_.emplace_back(Node{std::move(plans)});
  node.own = node.plans.left_out;
  if (closes(node.own, 0)) return std::nullopt;
  Outcome outcome = packer_.pack(node.plans.lots, manner_);
  node.own += outcome.bound;
  node.parts = std::move(outcome.proof);
  Placement placement = outcome.placement(rules, node.plans.lots);
  const std::vector<Breach> broken = incumbent_.offer(placement);
  if (nodes_.size() == 1) root_work_ = work_to_mend(node.plans, outcome, broken);
  if (broken.empty() || closes(node.own, 0)) return std::nullopt;
  for (const Breach& breach : broken) {
    if (!node.choice) node.choice = choose(rules, node.plans, outcome, breach);
  }
  if (node.choice) open_.push({std::max(node.own, inherited), nodes_.size() - 1});
  return placement;
}

bool CaseSearch::quick() const {
  return static_cast<double>(root_work_ * fewest_cases) <= search_work * manner_.effort;
}

bool CaseSearch::rules_may_pay() const {
  const std::int64_t cost = incumbent_.best().score.cost;
  if (cost == relaxed_cost_) return false;
  return quick() || cost - relaxed_cost_ > relaxed_cost_ - nodes_[0].own.cost;
}

void CaseSearch::grow(double gap) {
  if (!quick()) return;
  manner_.shortfall = Shortfall::fewest_pods;  // That is how a case is proven to have no plan.
  const std::int64_t end = packer_.work() + static_cast<std::int64_t>(search_work * manner_.effort);
  while (!open_.empty() && !closes(open_.top().bound, gap) && packer_.work() < end &&
         !packer_.monitor().out_of_time()) {
    const Leaf leaf = open_.top();
    open_.pop();
    Node& node = nodes_[leaf.node];
    node.split = true;
    std::vector<Case> parts = node.plans.split(packer_.rules(), node.choice.value()).value();
    for (Case& part : parts) {
      node.children.push_back(nodes_.size());
      add(std::move(part), leaf.bound);
    }
  }
}

bool CaseSearch::closes(const Score& bound, double gap) const {
  const Score& best = incumbent_.best().score;
  return bound >= best || (std::is_eq(bound.compare_pods(best)) && within_gap(bound.cost, best.cost, gap));
}

/// By node. Children come after their parent.
std::vector<Score> CaseSearch::bounds() const {
  std::vector<Score> found(nodes_.size());
  for (std::size_t k = nodes_.size(); k-- > 0;) {
    Score least;
    least.leave_out(must_place, nodes_[k].split ? 1 : 0);
    for (const std::size_t child : nodes_[k].children) least = std::min(least, found[child]);
    found[k] = std::max(nodes_[k].own, least);
  }
  return found;
}

Score CaseSearch::bound() const { return bounds().front(); }

CaseTree CaseSearch::proof() const {
  const Score needed = bound();
  CaseTree tree;
  for (std::vector<std::size_t> stack = {0}; !stack.empty();) {
    const Node& node = nodes_[stack.back()];
    stack.pop_back();
    if (node.own >= needed) {
      tree.push_back({.parts = node.parts});
    } else {
      tree.push_back({.choice = node.choice});
      stack.insert(stack.end(), node.children.rbegin(), node.children.rend());
    }
  }
  return tree;
}

}  // namespace poolwright
