// What a plan carries so that its claims can be rechecked. docs/planner.md gives the argument in full.
#pragma once

#include <poolwright/plan.hpp>

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "plan/packing.hpp"

namespace poolwright {

inline constexpr std::int64_t picos_per_micro = 1'000'000;

/// In a proof about unplaced pods, the price of leaving one out, in micro-dollars. Nodes are then free.
inline constexpr std::int64_t unplaced_price = 1'000'000;

/// Prices, in pico-dollars, at which no bin is worth filling. A filled bin is worth
///   sum of items[i] x count[i]  +  sum of branches[k] x its part of that branch's measure,
/// and is charged its price + slack + sum of floor(limits[l] x use / most). If no bin is worth more than it
/// is charged, then no fleet within the branches costs less than
///   sum of items[i] x demand[i]  +  sum of branches[k] x that branch's bound  -  sum of limits[l]
///   -  slack x total demand.
struct Duals {
  std::vector<std::int64_t> items;     ///< Never negative.
  std::vector<std::int64_t> limits;    ///< Never negative: the worth of the whole limit.
  std::vector<std::int64_t> branches;  ///< From the root down: at most 0 for "at most", else at least 0.
  std::int64_t slack = 0;
};

/// Every fleet has `measure <= at`, or else `measure >= at + 1`.
struct Split {
  Measure measure;
  std::int64_t at = 0;
};

/// A tree of cases, in pre-order with the "at most" side first. Each leaf is bounded by its duals.
struct ProofStep {
  std::optional<Split> split;
  Duals duals;  ///< Of a leaf. Its branches may stop short of its depth; the rest are 0.
};
using ProofTree = std::vector<ProofStep>;

/// A bound on one objective of one part.
struct Proof {
  /// If set, the bound is on the pods of this priority left unplaced; otherwise on cost.
  std::optional<std::int32_t> priority;
  /// The bound is for fleets that leave at most this many unplaced, for each priority from the highest.
  std::vector<std::int64_t> allowances;
  ProofTree tree;
};

struct PoolLimit {
  std::string pool;
  std::string resource;
  friend auto operator<=>(const PoolLimit&, const PoolLimit&) = default;
};

/// Workloads that can share no node with any others. As a Packing, its items are `groups`; its bins are
/// `nodes`, then one bin for each priority that stands for leaving a pod out; its limits are `limits`, then
/// the allowances.
struct CertifiedPart {
  std::vector<std::vector<std::string>> groups;
  std::vector<Purchase> nodes;  ///< Only what identifies each. Any other node is no better than one of these.
  std::vector<PoolLimit> limits;
  std::vector<Proof> proofs;
};

struct detail::Certificate {
  std::vector<CertifiedPart> parts;
};
using detail::Certificate;

}  // namespace poolwright
