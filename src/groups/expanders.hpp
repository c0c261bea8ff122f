// How one scale-up is chosen from those that would help.
#pragma once

#include <algorithm>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "groups/estimator.hpp"
#include "support/seeded_random.hpp"

namespace poolwright::groups {

class Chooser {
 public:
  Chooser() = default;
  virtual ~Chooser() = default;
  Chooser(const Chooser&) = delete;
  Chooser& operator=(const Chooser&) = delete;

  /// The best of the expansions of `growable` options. There are several if they tie, and none if no pod can
  /// be helped.
  virtual std::vector<Expansion> best(const Round& round, const BitSet& growable) = 0;
  /// For messages: `least-waste`.
  [[nodiscard]] virtual std::string name() const = 0;
};

/// The chain of `--expander`. Borrows its arguments.
std::unique_ptr<Chooser> expander_chain(const ClusterAutoscalerSettings& settings,
                                        const ScalingGroups& groups);

/// GKE's shards, auto-provisioning, ComputeClass priorities and expander. Borrows its arguments.
std::unique_ptr<Chooser> gke_chooser(const Rules& rules, const ScalingGroups& groups);

/// Keeps those with the lowest score.
template <class Score>
void keep_lowest(std::vector<Expansion>& expansions, const Score& score_of) {
  std::vector<Expansion> kept;
  double lowest = 0;
  for (Expansion& one : expansions) {
    const auto score = static_cast<double>(score_of(one));
    if (!kept.empty() && score > lowest) continue;
    if (score < lowest) kept.clear();
    lowest = score;
    kept.push_back(std::move(one));
  }
  expansions = std::move(kept);
}

// What the two price expanders share. Prices are in dollars for an hour.

/// What upstream's GCE provider takes these requests to be worth.
double pod_price(double millicores, double bytes, double gpus);
double pod_price(const Round& round, const Expansion& expansion);
/// What the nodes cost for each dollar of pods, with a small pod added to both sides.
double price_ratio(double of_nodes, double of_pods);
/// A node's unfitness counts for less, the more of them are added.
double damped(double unfitness, std::int64_t nodes);
/// The greater of a / b and b / a, between the node's CPUs and the preferred number.
double cpu_mismatch(const Round& round, std::size_t option, double preferred);
/// Of one node or slice. A reservation does not lower it.
double list_price(const Round& round, std::size_t option);

}  // namespace poolwright::groups
