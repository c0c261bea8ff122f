#include "karpenter/demand.hpp"

#include <algorithm>
#include <tuple>

namespace poolwright::karpenter {
namespace {

class DemandList {
 public:
  DemandList(const Scene& scene, Naming naming)
      : scene_(scene), named_(naming == Naming::pods), one_by_one_(named_ || scene.census.has_zones()) {}

  void add_pending() {
    for (const auto& [shape, pods] : scene_.cluster.pending()) {
      if (!one_by_one_) {
        at(Demand::Source::pending, shape, untied).count += std::ssize(pods);
        continue;
      }
      for (const PodId pod : pods) add_pod(Demand::Source::pending, pod);
    }
  }

  void add_node(Demand::Source source, NodeId node) {
    const LiveNode& live = scene_.cluster.node(node);
    if (one_by_one_) {
      for (const PodId pod : live.pods) {
        if (scene_.menu.facts(scene_.cluster.pod(pod).shape).movable) add_pod(source, pod);
      }
      return;
    }
    for (const auto& [shape, pods] : live.crew) {
      if (scene_.menu.facts(shape).movable) at(source, shape, untied).count += pods;
    }
  }

  std::vector<Demand> merged() && {
    const auto key = [](const Demand& one) { return std::tie(one.source, one.shape, one.tie); };
    std::ranges::sort(list_, {}, key);
    std::vector<Demand> merged;
    merged.reserve(list_.size());
    for (Demand& one : list_) {
      if (merged.empty() || key(merged.back()) != key(one)) {
        merged.push_back(std::move(one));
        continue;
      }
      merged.back().count += one.count;
      merged.back().pods.insert(merged.back().pods.end(), one.pods.begin(), one.pods.end());
    }
    for (Demand& one : merged) std::ranges::sort(one.pods);
    return merged;
  }

 private:
  Demand& at(Demand::Source source, std::size_t shape, JobId tie) {
    if (list_.empty() || list_.back().source != source || list_.back().shape != shape ||
        list_.back().tie != tie)
      list_.push_back({source, shape, tie});
    return list_.back();
  }

  void add_pod(Demand::Source source, PodId id) {
    const LivePod& pod = scene_.cluster.pod(id);
    Demand& demand = at(source, pod.shape, scene_.census.is_tied(pod.job) ? pod.job : untied);
    ++demand.count;
    if (named_) demand.pods.push_back(id);
  }

  const Scene& scene_;
  bool named_;
  bool one_by_one_;
  std::vector<Demand> list_;
};

}  // namespace

std::vector<Demand> demands_of(const Scene& scene, std::span<const NodeId> moved, Naming naming) {
  DemandList list(scene, naming);
  list.add_pending();
  for (const EquivalenceGroup* peers : scene.census.leaving()) {
    for (const NodeId node : peers->nodes) list.add_node(Demand::Source::displaced, node);
  }
  for (const NodeId node : moved) list.add_node(Demand::Source::moved, node);
  return std::move(list).merged();
}

}  // namespace poolwright::karpenter
