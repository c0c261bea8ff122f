#include "plan/report.hpp"

#include <algorithm>
#include <map>
#include <numeric>
#include <tuple>

#include "model/names.hpp"
#include "model/quantity.hpp"
#include "schedule/explain.hpp"
#include "support/strings.hpp"
#include "support/wide.hpp"

namespace poolwright {
namespace {

/// Deals out a class's pods, workload by workload.
class Dealer {
 public:
  explicit Dealer(const PodClass& pods) : workloads_(&pods.workloads) {}

  /// How many nodes in a row, with `each` pods apiece, would get the same workloads. At least 1.
  [[nodiscard]] std::int64_t run_length(std::int64_t each) const {
    return std::max<std::int64_t>(1, (current().replicas - dealt_) / each);
  }

  /// Deals to that many nodes, and adds what one of them gets to `node`.
  void deal(std::int64_t each, std::int64_t nodes, std::map<std::string, std::int64_t>& node) {
    while (each > 0) {
      const std::int64_t taken = std::min(each, current().replicas - dealt_);
      node[current().name] += taken;
      each -= taken;
      dealt_ += taken * nodes;
      if (dealt_ == current().replicas) {
        ++next_;
        dealt_ = 0;
      }
    }
  }

 private:
  [[nodiscard]] const Workload& current() const { return *workloads_->at(next_); }

  const std::vector<const Workload*>* workloads_;
  std::size_t next_ = 0;
  std::int64_t dealt_ = 0;
};

/// Fills in what the node's pods and DaemonSets request, and which resource is nearest to full.
void add_load(const NodeOptions& options, std::size_t option, const Packing& packing, const Pattern& pattern,
              Purchase& node) {
  std::pair<double, bool> fullest{-1, false};
  for (std::size_t r = 0; r < options.resources().size(); ++r) {
    const std::string& name = options.resources()[r];
    const std::int64_t allocatable = options.allocatable().at(option, r);
    std::int64_t requested = allocatable - options.room().at(option, r);
    for (const auto& [item, count] : pattern.entries) requested += packing.items[item].size[r] * count;
    if (allocatable == 0) continue;
    node.requested[name] = requested;
    node.allocatable[name] = allocatable;
    const std::pair fill(static_cast<double>(requested) / static_cast<double>(allocatable),
                         is_extended(name));
    if (fill > fullest) {
      fullest = fill;
      node.limited_by = name;
    }
  }
}

std::vector<Purchase> purchases(const NodeOptions& options, std::span<const PodClass> classes,
                                const SolvedPart& solved) {
  const auto& [part, solution] = solved;
  std::vector<Dealer> dealers;
  dealers.reserve(part.classes.size());
  for (const std::size_t c : part.classes) dealers.emplace_back(classes[c]);
  std::vector<Purchase> found;
  for (const auto& [pattern, count] : solution.fleet) {
    Purchase kind = options.describe(part.options[pattern.bin]);
    add_load(options, part.options[pattern.bin], part.packing, pattern, kind);
    for (std::int64_t left = count; left > 0; left -= found.back().count) {
      Purchase& node = found.emplace_back(kind);
      node.count = left;
      for (const auto& [item, each] : pattern.entries)
        node.count = std::min(node.count, dealers[item].run_length(each));
      for (const auto& [item, each] : pattern.entries) dealers[item].deal(each, node.count, node.pods);
    }
  }
  return found;
}

/// Splits the part's cost by marginal cost x pods, or by pods if nothing has a marginal cost.
void add_shares(std::span<const PodClass> classes, const SolvedPart& solved,
                std::map<std::string, std::int64_t>& placed, Plan& plan) {
  const auto& [part, solution] = solved;
  std::vector<Share> shares;
  std::vector<Wide> weights;
  for (std::size_t i = 0; i < part.classes.size(); ++i) {
    for (const Workload* workload : classes[part.classes[i]].workloads) {
      const std::int64_t pods = placed[workload->name];
      if (pods == 0) continue;
      shares.push_back({workload->name, pods});
      // In micro-dollars, so that weight x cost fits, and never zero.
      weights.push_back(Wide{pods} * (solution.marginal_costs.empty()
                                          ? 1
                                          : solution.marginal_costs[i] / picos_per_micro + 1));
    }
  }
  const Wide total = std::accumulate(weights.begin(), weights.end(), Wide{0});
  const std::int64_t cost = cost_of(part.packing, solution.fleet);
  Wide running = 0;
  std::int64_t charged = 0;
  for (std::size_t k = 0; k < shares.size();
       ++k) {  // Rounding the running total makes the shares sum exactly.
    running += weights[k];
    const std::int64_t due = saturate((running * cost + total / 2) / total);
    shares[k].cost_per_hour = {due - std::exchange(charged, due)};
    plan.shares.push_back(shares[k]);
  }
}

/// Why a pool that has nodes for these pods buys no more of them.
std::string why_capped(const NodeOptions& options, std::span<const SolvedPart> parts, std::size_t pool,
                       const std::vector<std::size_t>& fitting) {
  std::vector<std::string> tight;
  for (const auto& [resource, most] : options.pools()[pool]->limits) {
    const Cap cap{pool, resource, most};
    const std::int64_t used = use_of(options, parts, cap);
    const auto use = [&](std::size_t option) { return cap.use(options, option); };
    const auto [least, largest] = std::ranges::minmax(fitting, {}, use);
    if (use(largest) <= most - used) continue;
    const bool bars_all = use(least) > most - used;
    const std::string reason =
        cat("its limit on ", resource, " is ", format_amount(resource, most), ", the plan uses ",
            format_amount(resource, used), ", and a node for this pod adds ",
            bars_all ? "at least " : "up to ", format_amount(resource, use(bars_all ? least : largest)));
    if (bars_all) return reason;
    tight.push_back(reason);
  }
  return tight.empty() ? "the search ended before it used this pool's room: allow more effort or time"
                       : join(tight);
}

std::string why_unplaced(const NodeOptions& options, std::span<const SolvedPart> parts, const PodClass& pods,
                         const Workload& workload) {
  std::string reason;
  for (std::size_t pool = 0; pool < options.pools().size(); ++pool) {
    const auto fitting = (pods.fits & options.of_pool(pool)).members();
    reason += cat(
        reason.empty() ? "" : "; ", "pool ", quote(options.pools()[pool]->name), ": ",
        fitting.empty() ? why_unfit(options, pool, workload.pod) : why_capped(options, parts, pool, fitting));
  }
  return reason;
}

CertifiedPart certify(const NodeOptions& options, std::span<const PodClass> classes,
                      const SolvedPart& solved) {
  CertifiedPart certified{.proofs = solved.solution.proofs};
  for (const std::size_t c : solved.part.classes) {
    auto& group = certified.groups.emplace_back();
    for (const Workload* workload : classes[c].workloads) group.push_back(workload->name);
  }
  for (const std::size_t option : solved.part.options) certified.nodes.push_back(options.describe(option));
  for (const Cap& cap : solved.part.caps)
    certified.limits.push_back({options.pools()[cap.pool]->name, cap.resource});
  return certified;
}

}  // namespace

std::int64_t use_of(const NodeOptions& options, std::span<const SolvedPart> parts, const Cap& cap) {
  Wide used = 0;
  for (const auto& [part, solution] : parts) {
    for (const auto& [pattern, count] : solution.fleet)
      used += Wide{cap.use(options, part.options[pattern.bin])} * count;
  }
  return saturate(used);
}

Plan report(const NodeOptions& options, std::span<const PodClass> classes,
            std::span<const SolvedPart> parts) {
  Plan plan{.most_placed = true};
  auto certificate = std::make_shared<Certificate>();
  std::map<std::string, std::int64_t> placed;
  for (const SolvedPart& solved : parts) {
    for (Purchase& node : purchases(options, classes, solved)) {
      plan.cost_per_hour += node.price_per_hour * node.count;
      for (const auto& [workload, pods] : node.pods) placed[workload] += pods * node.count;
      plan.nodes.push_back(std::move(node));
    }
    plan.lower_bound += Money{solved.solution.lower_bound};
    plan.most_placed = plan.most_placed && solved.solution.most_placed;
    add_shares(classes, solved, placed, plan);
    certificate->parts.push_back(certify(options, classes, solved));
  }
  plan.optimal = plan.most_placed && plan.lower_bound == plan.cost_per_hour;
  plan.certificate = std::move(certificate);

  for (const PodClass& pods : classes) {
    for (const Workload* workload : pods.workloads) {
      const std::int64_t missing = workload->replicas - placed[workload->name];
      if (missing > 0)
        plan.unplaced.push_back({workload->name, missing, why_unplaced(options, parts, pods, *workload)});
    }
  }
  std::ranges::sort(plan.unplaced, {}, &Unplaced::workload);
  std::ranges::sort(plan.shares, {}, &Share::workload);
  std::ranges::stable_sort(plan.nodes, [](const Purchase& a, const Purchase& b) {
    return std::tie(a.pool, b.price_per_hour, a.instance_type, b.count) <
           std::tie(b.pool, a.price_per_hour, b.instance_type, a.count);
  });
  return plan;
}

}  // namespace poolwright
