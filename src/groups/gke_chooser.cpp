// A loop of GKE's serves one shard of the Pending pods. It weighs the node pools that exist against those
// that it would create for them, under the first rule of their ComputeClass that can help.
#include <map>
#include <set>
#include <tuple>

#include "groups/expanders.hpp"
#include "groups/gke_price.hpp"
#include "model/names.hpp"
#include "model/quantity.hpp"
#include "schedule/pod_wishes.hpp"

namespace poolwright::groups {
namespace {

/// What sets apart the pods that could share no new node pool with this one.
Labels shard_labels(const PodSpec& pod) {
  Labels labels = variant_for(pod);
  for (const std::string_view key : {label::gke_accelerator, label::accelerator, label::gke_tpu,
                                     label::gke_tpu_topology, label::gke_compute_class}) {
    if (const auto found = pod.node_selector.find(key); found != pod.node_selector.end())
      labels.insert(*found);
  }
  for (const auto& [name, amount] : pod.requests) {
    if (amount > 0 && is_accelerator(name)) labels[name];
  }
  return labels;
}

class GkeChooser final : public Chooser {
 public:
  GkeChooser(const Rules& rules, const ScalingGroups& groups)
      : options_(rules.options),
        groups_(groups),
        creatable_(options_.size()),
        accelerated_(options_.size()),
        of_default_family_(
            options_.matching(Requirement{.key = std::string(label::gke_family), .values = {"e2"}})) {
    std::map<Labels, std::size_t> shards;
    for (const PodSet& pod_set : rules.pod_sets)
      shard_of_.push_back(
          shards.try_emplace(shard_labels(pod_set.workload->pod), shards.size()).first->second);
    for (const std::size_t option : (options_.all() - options_.existing()).members()) {
      if (groups.family_of(groups.of_option(option)).created) creatable_.insert(option);
      if (has_accelerator(options_[option].type->allocatable)) accelerated_.insert(option);
    }
  }

  std::vector<Expansion> best(const Round& round, const BitSet& growable) override {
    std::set<std::pair<bool, std::size_t>> in_turn;
    for (const Lot& lot : round.lots)
      in_turn.emplace(shard_of_[lot.shape] < next_shard_, shard_of_[lot.shape]);
    for (const auto& [served, shard] : in_turn) {
      std::vector<Expansion> left = expansions_among(round, candidates(round, shard, growable));
      if (left.empty()) continue;
      next_shard_ = shard + 1;
      keep_lowest(left, [&](const Expansion& one) {
        const NodePool& pool = *options_.pools()[options_[one.option].pool];
        return pool.kind == PoolKind::karpenter ? 0 : -pool.weight;
      });
      GkePrice price(round);
      if (left.size() > 1) keep_lowest(left, [&](const Expansion& one) { return price.score(one); });
      return left;
    }
    return {};
  }

  [[nodiscard]] std::string name() const override { return "gke-price"; }

 private:
  [[nodiscard]] BitSet candidates(const Round& round, std::size_t shard, const BitSet& growable) const {
    BitSet suiting(options_.size());
    BitSet proposed(options_.size());
    for (const Lot& lot : round.lots) {
      if (shard_of_[lot.shape] != shard) continue;
      suiting |= round.suiting(lot, growable);
      proposed |= proposals(round, lot);
    }
    keep_fewest_gpus(proposed, suiting);
    for (const std::size_t option : ((suiting & creatable_) - proposed).members()) {
      if (round.registry.family_size(groups_[groups_.of_option(option)].family) == 0) suiting.erase(option);
    }
    return suiting;
  }

  /// The node pools that it would think of creating for the lot. A pod with no accelerator gets the default
  /// machine family, unless it fits none of that.
  [[nodiscard]] BitSet proposals(const Round& round, const Lot& lot) const {
    BitSet fitting = round.suiting(lot, creatable_);
    if (has_accelerator(round.cluster.spec(lot.shape).requests)) return fitting;
    BitSet found(options_.size());
    for (std::size_t pool = 0; pool < options_.pools().size(); ++pool) {
      BitSet own = fitting & options_.of_pool(pool);
      if (is_cluster_wide(*options_.pools()[pool])) {
        if (!accelerated_.includes(own)) own -= accelerated_;
        if (own.intersects(of_default_family_)) own &= of_default_family_;
      }
      found |= own;
    }
    return found;
  }

  /// Of each GPU model, only the smallest count that one of the pods can use is proposed.
  void keep_fewest_gpus(BitSet& proposed, const BitSet& suiting) const {
    const std::vector<std::size_t> with_gpus = (proposed & suiting & accelerated_).members();
    const auto kind_of_gpu = [&](std::size_t option) {
      return std::pair<std::size_t, std::string_view>(options_[option].pool,
                                                      options_[option].type->hardware.accelerator);
    };
    const auto gpus = [&](std::size_t option) {
      return amount_of(options_[option].type->allocatable, resource::nvidia_gpu);
    };
    std::map<std::pair<std::size_t, std::string_view>, std::int64_t> fewest;
    for (const std::size_t option : with_gpus) {
      std::int64_t& least = fewest.try_emplace(kind_of_gpu(option), INT64_MAX).first->second;
      least = std::min(least, gpus(option));
    }
    for (const std::size_t option : with_gpus) {
      if (gpus(option) > fewest.at(kind_of_gpu(option))) proposed.erase(option);
    }
  }

  const NodeOptions& options_;
  const ScalingGroups& groups_;
  BitSet creatable_;
  BitSet accelerated_;
  BitSet of_default_family_;
  std::vector<std::size_t> shard_of_;  ///< By shape.
  std::size_t next_shard_ = 0;
};

}  // namespace

std::unique_ptr<Chooser> gke_chooser(const Rules& rules, const ScalingGroups& groups) {
  return std::make_unique<GkeChooser>(rules, groups);
}

}  // namespace poolwright::groups
