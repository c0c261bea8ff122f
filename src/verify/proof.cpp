// Checks a tree of cases leaf by leaf, in integers. problem/certificate.hpp gives the formula.
#include "verify/proof.hpp"

#include <algorithm>
#include <numeric>

#include "support/wide.hpp"
#include "verify/audit.hpp"
#include "verify/ceiling.hpp"

namespace poolwright {
namespace {

/// With the reader's limits on each number, this keeps every sum within 128 bits.
constexpr std::size_t deepest = 4096;

struct Side {
  const Split* split;
  bool at_least;
};

void require(bool holds, const char* fault) {
  if (!holds) throw Refuted{fault};
}

void check_shape(const Packing& packing, const std::vector<Side>& path, const Duals& duals) {
  require(duals.items.size() == packing.items.size() && duals.limits.size() == packing.limits.size() &&
              duals.branches.size() <= path.size(),
          "its duals do not match the input's pods and limits");
  const auto negative = [](std::int64_t value) { return value < 0; };
  bool signs = std::ranges::none_of(duals.items, negative) && std::ranges::none_of(duals.limits, negative) &&
               duals.slack >= 0;
  for (std::size_t k = 0; k < duals.branches.size(); ++k) {
    signs = signs && (path[k].at_least ? duals.branches[k] >= 0 : duals.branches[k] <= 0);
  }
  require(signs, "one of its duals has the wrong sign");
}

void check_bin(const Packing& packing, std::size_t b, const std::vector<Side>& path, const Duals& duals,
               Monitor& monitor) {
  Wide charge = Wide{packing.bins[b].price} * picos_per_micro + duals.slack;
  const auto price_of = [&](const Use& use) {
    return Wide{duals.limits[use.limit]} * use.amount / std::max<std::int64_t>(packing.limits[use.limit], 1);
  };
  for (const Use& use : packing.bins[b].uses) charge += price_of(use);
  std::vector<Wide> values(duals.items.begin(), duals.items.end());
  for (std::size_t i = 0; i < values.size() && packing.bins[b].real; ++i) {
    for (const Use& use : packing.items[i].uses) values[i] -= price_of(use);
  }
  for (std::size_t k = 0; k < duals.branches.size(); ++k) {
    const Measure& measure = path[k].split->measure;
    const Wide part = Wide{duals.branches[k]} * measure.weights[b];
    if (measure.item) {
      values[*measure.item] += part;
    } else {
      charge -= part;
    }
  }
  require(std::ranges::all_of(values, [](Wide value) { return value <= INT64_MAX; }),
          "its duals are too large");
  require(!can_exceed(packing, b, values, charge, monitor),
          "at its duals, some node is worth more than its price");
}

/// Pico-dollars.
Wide leaf_bound(const Packing& packing, const std::vector<Side>& path, const Duals& duals, Monitor& monitor) {
  if (duals.items.empty()) return 0;
  check_shape(packing, path, duals);
  for (std::size_t b = 0; b < packing.bins.size(); ++b) {
    if (!packing.bins[b].takes.empty()) check_bin(packing, b, path, duals, monitor);
  }
  Wide bound = -std::accumulate(duals.limits.begin(), duals.limits.end(), Wide{0});
  for (std::size_t i = 0; i < packing.items.size(); ++i) {
    bound += (Wide{duals.items[i]} - duals.slack) * packing.items[i].demand;
  }
  for (std::size_t k = 0; k < duals.branches.size(); ++k) {
    bound += Wide{duals.branches[k]} * (path[k].split->at + (path[k].at_least ? 1 : 0));
  }
  return std::max<Wide>(bound, 0);
}

}  // namespace

std::int64_t proven_bound(const Packing& packing, const ProofTree& tree, Monitor& monitor) {
  std::vector<Side> path;
  std::optional<Wide> least;
  for (const ProofStep& step : tree) {
    require(!least || !path.empty(), "its tree has more leaves than its splits make");
    if (step.split) {
      const Measure& measure = step.split->measure;
      require(measure.weights.size() == packing.bins.size() &&
                  measure.item.value_or(0) < packing.items.size() && path.size() < deepest,
              "one of its cases does not match the input's pods and nodes");
      path.push_back({&*step.split, false});
      continue;
    }
    const Wide bound = leaf_bound(packing, path, step.duals, monitor);
    least = std::min(bound, least.value_or(bound));
    while (!path.empty() && path.back().at_least) path.pop_back();
    if (!path.empty()) path.back().at_least = true;
  }
  require(least && path.empty(), "its tree leaves a case open");

  // Every fleet costs a multiple of the prices' greatest common divisor.
  std::int64_t step = 0;
  for (const Bin& bin : packing.bins) step = bin.takes.empty() ? step : std::gcd(step, bin.price);
  step = std::max<std::int64_t>(step, 1);
  return saturate(divide_up(least.value_or(0), Wide{step} * picos_per_micro) * step);
}

}  // namespace poolwright
