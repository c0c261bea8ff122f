// What a plan carries so that its claims can be rechecked. docs/planner.md gives the argument in full.
#pragma once

#include <poolwright/plan.hpp>

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "problem/case.hpp"
#include "problem/packing.hpp"

namespace poolwright {

inline constexpr std::int64_t picos_per_micro = 1'000'000;

/// In a proof about unplaced pods, the price of leaving one out, in micro-dollars. Nodes are then free.
inline constexpr std::int64_t unplaced_price = 1'000'000;

/// Prices, in pico-dollars, at which no bin is worth filling. A filled bin is worth
///   sum of items[i] x count[i]  +  sum of branches[k] x its part of that branch's measure,
/// and is charged its price + slack + floor(limits[l] x use / most) for each use, its own or an item's. If no
/// bin is worth more than it is charged, then no fleet within the branches costs less than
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

/// A tree of splits, in pre-order with the "at most" side first. Each leaf is bounded by its duals.
struct ProofStep {
  std::optional<Split> split;
  Duals duals;  ///< Of a leaf. Its branches may stop short of its depth; the rest are 0.
};
using ProofTree = std::vector<ProofStep>;

/// A bound on one objective of one part.
struct Proof {
  /// If set, the bound is on the pods of this priority left unplaced; otherwise on cost.
  std::optional<std::int64_t> priority;
  /// The bound is for fleets that leave at most this many unplaced, for each priority from the highest.
  std::vector<std::int64_t> allowances;
  ProofTree tree;
};

/// A pool and a resource, or a quota and one of its keys.
struct NamedLimit {
  std::string name;
  std::string resource;
};

/// A kind of node that a pool launches, or else existing nodes that are taken to be alike.
struct CertifiedBin {
  Purchase launched;  ///< Only what identifies it.
  std::vector<std::string> existing;
};

/// Lots that can share no node with any others. As a Packing, its items are `groups`; its bins are `nodes`,
/// then one for each priority that stands for leaving a pod out; its limits are `quotas`, `limits`, the
/// number of nodes in each bin of existing ones, then the allowances.
struct CertifiedPart {
  std::vector<std::vector<std::size_t>> groups;  ///< Each lists the lots of one class.
  std::vector<CertifiedBin> nodes;               ///< Any other node is no better than one of these.
  std::vector<NamedLimit> quotas;
  std::vector<NamedLimit> limits;
  std::vector<Proof> proofs;
};

inline constexpr std::array<std::pair<std::string_view, Choice::Kind>, 3> choice_names = {
    {{"placed", Choice::Kind::placed}, {"domain", Choice::Kind::domain}, {"host", Choice::Kind::host}}};

/// A tree of cases, in pre-order. A leaf is bounded by its parts.
struct CertifiedCase {
  std::optional<Choice> choice;
  std::vector<CertifiedPart> parts;
};
using CaseTree = std::vector<CertifiedCase>;

/// Either tree may be empty.
struct detail::Certificate {
  CaseTree all_plans;
  CaseTree same_pods;  ///< Of the plans that place just the pods that this one does.
};
using detail::Certificate;

}  // namespace poolwright
