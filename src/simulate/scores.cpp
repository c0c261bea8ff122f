#include "simulate/scores.hpp"

#include <algorithm>
#include <cmath>

#include "model/names.hpp"
#include "model/quantity.hpp"

namespace poolwright {
namespace {

constexpr std::int64_t top_score = 100;
constexpr std::int64_t taint_weight = 3;
constexpr std::int64_t affinity_weight = 2;

/// Scales each so that the greatest is the top score.
void normalise_scores(std::vector<std::int64_t>& scores) {
  const std::int64_t most = std::max<std::int64_t>(std::ranges::max(scores), 1);
  for (std::int64_t& score : scores) score = top_score * score / most;
}

}  // namespace

NodeScores::NodeScores(const Snapshot& cluster, Scoring scoring)
    : cluster_(cluster), scoring_(scoring), tastes_(cluster.rules().pod_sets.size()) {
  const std::vector<std::string>& names = cluster.options().resources();
  for (std::size_t r = 0; r < names.size(); ++r) {
    if (names[r] == resource::cpu) scored_.push_back({r, 100, true});
    if (names[r] == resource::memory) scored_.push_back({r, std::int64_t{200} << 20U, true});
    if (scoring == Scoring::pack && is_accelerator(names[r])) scored_.push_back({r});
  }
}

const NodeScores::Tastes& NodeScores::tastes_of(std::size_t shape) {
  std::optional<Tastes>& tastes = tastes_[shape];
  if (tastes) return *tastes;
  const PodSpec& pod = cluster_.spec(shape);
  tastes = Tastes{cluster_.options().tolerated_by(pod, SoftTaints::respect), {}};
  for (const PreferredTerm& wish : pod.preferred_node_affinity)
    tastes->preferred.emplace_back(wish.weight, cluster_.options().matching(wish.term));
  return *tastes;
}

std::int64_t NodeScores::resource_scores(std::size_t shape, const LiveNode& node) const {
  const Amounts& request = cluster_.shape(shape).request;
  const std::int64_t hosts = cluster_.options()[node.option].hosts();
  Wide fit = 0;
  std::int64_t counted = 0;
  std::optional<double> other_share;
  double imbalance = 0;
  for (const auto& [r, if_unset, balanced] : scored_) {
    const Wide allocatable = Wide{cluster_.options().allocatable().at(node.option, r)} * hosts;
    if (allocatable <= 0 || (!balanced && request[r] == 0)) continue;
    const Wide requested = allocatable - node.free[r] + request[r];
    std::int64_t unset = request[r] == 0 ? 1 : 0;
    for (const auto& [other, pods] : node.crew) unset += cluster_.shape(other).request[r] == 0 ? pods : 0;
    const Wide taken = std::min(requested + Wide{unset} * if_unset, allocatable);
    fit += top_score * (scoring_ == Scoring::pack ? taken : allocatable - taken) / allocatable;
    ++counted;
    if (!balanced) continue;
    const double share = std::min(static_cast<double>(requested) / static_cast<double>(allocatable), 1.0);
    imbalance = std::abs(share - other_share.value_or(share));
    other_share = share;
  }
  const auto balance = static_cast<std::int64_t>(real(top_score) * (1 - imbalance / 2));
  return saturate(fit / std::max<std::int64_t>(counted, 1)) + (scoring_ == Scoring::pack ? 0 : balance);
}

std::vector<std::int64_t> NodeScores::of(std::size_t shape, std::span<const NodeId> nodes) {
  const Tastes& tastes = tastes_of(shape);
  std::vector<std::int64_t> taints(nodes.size());
  std::vector<std::int64_t> liking(nodes.size());
  for (std::size_t i = 0; i < nodes.size(); ++i) {
    const LiveNode& node = cluster_.node(nodes[i]);
    taints[i] = (node.state.soft_tainted ? 1 : 0) + (tastes.untainted.contains(node.option) ? 0 : 1);
    for (const auto& [weight, options] : tastes.preferred)
      liking[i] += options.contains(node.option) ? weight : 0;
  }
  normalise_scores(taints);
  normalise_scores(liking);
  std::vector<std::int64_t> scores(nodes.size());
  for (std::size_t i = 0; i < nodes.size(); ++i) {
    scores[i] = taint_weight * (top_score - taints[i]) + affinity_weight * liking[i] +
                resource_scores(shape, cluster_.node(nodes[i]));
  }
  return scores;
}

}  // namespace poolwright
