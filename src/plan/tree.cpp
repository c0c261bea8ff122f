#include "plan/tree.hpp"

#include <algorithm>

#include "plan/dive.hpp"

namespace poolwright {

namespace {

constexpr std::int64_t longest_tree_pricing = 1'000'000;  ///< Of one bin, for a node's exact relaxation.
constexpr std::int64_t bounding_per_diving = 3;

}  // namespace

Tree::Tree(Relaxation& relaxation, Relaxation* rough, Bound root)
    : relaxation_(relaxation), rough_(rough), splitter_(relaxation.packing()) {
  open_.emplace(root.picos, 0);
  nodes_.push_back({.bound = std::move(root)});
}

void Tree::grow(std::optional<Fleet>& best, double gap) {
  while (!open_.empty() && !relaxation_.budget().exhausted()) {
    const std::size_t node = open_.top().second;
    const std::int64_t to_beat = best ? cost_of(relaxation_.packing(), *best) : INT64_MAX;
    if (within_gap(relaxation_.rounded(nodes_[node].bound), to_beat, gap)) break;
    open_.pop();
    if (!nodes_[node].cut) {
      if (nodes_[node].solved_to_beat != to_beat) solve(node, best);
      continue;
    }
    nodes_[node].first_child = nodes_.size();
    const Node child{.parent = node, .bound = nodes_[node].bound};
    for (int side = 0; side < 2; ++side) {
      open_.emplace(child.bound.picos, nodes_.size());
      nodes_.push_back(child);
    }
  }
}

void Tree::solve(std::size_t node, std::optional<Fleet>& best) {
  const Packing& packing = relaxation_.packing();
  const Budget& budget = relaxation_.budget();
  const std::vector<Branch> path = path_to(node);
  Relaxation::Goal goal{.to_beat = best ? cost_of(packing, *best) : INT64_MAX};
  Node& here = nodes_[node];

  const std::int64_t start = budget.spent();
  Relaxation::Result result;
  Relaxation* used = nullptr;
  for (Relaxation* relaxation : {rough_, &relaxation_}) {
    if (relaxation == nullptr || result.beaten || here.cut) continue;
    used = relaxation;
    if (relaxation != rough_) goal.bin_work = longest_tree_pricing;
    result = relaxation->solve(Remainder(packing), path, goal, here.bound);
    here.bound = result.bound;
    if (result.feasible) here.cut = splitter_.on_bins(result.mix);
  }
  const std::int64_t solved = budget.spent();
  bounding_work_ += solved - start;
  here.cost = std::min(result.cost, Money{goal.to_beat}.dollars());
  if (const Node& parent = nodes_[here.parent]; node != 0 && here.solved_to_beat == 0) {
    splitter_.learn(parent.cut.value(), node != parent.first_child, here.cost - parent.cost);
  }
  if (result.beaten) {
    here.cut.reset();
    return;
  }
  open_.emplace(here.bound.picos, node);
  if (!budget.exhausted()) here.solved_to_beat = goal.to_beat;
  if (!result.feasible) return;

  // With whole numbers of every bin, a fleet of just this cost very likely exists. Other dives are rationed.
  const bool whole_bins = !here.cut;
  if (whole_bins) here.cut = splitter_.on_items(result.mix);
  if (whole_bins || (used == &relaxation_ && bounding_per_diving * diving_work_ <= bounding_work_)) {
    if (auto fleet = dive(*used, std::move(result.mix), path, goal.to_beat)) {
      best = std::move(fleet);
      if (whole_bins) here.cut.reset();  // Solving it again, more precisely, may now close it.
    }
    diving_work_ += budget.spent() - solved;
  }
}

std::vector<Branch> Tree::path_to(std::size_t node) const {
  std::vector<Branch> path;
  for (; node != 0; node = nodes_[node].parent) {
    const Node& parent = nodes_[nodes_[node].parent];
    path.push_back({parent.cut.value().split, node != parent.first_child});
  }
  std::ranges::reverse(path);
  return path;
}

std::int64_t Tree::lower_bound() const {
  std::int64_t least = INT64_MAX;
  for (const Node& node : nodes_) {
    if (node.first_child == 0) least = std::min(least, relaxation_.rounded(node.bound));
  }
  return least;
}

ProofTree Tree::proof(std::int64_t bound) const {
  ProofTree steps;
  write_proof(0, bound, steps);
  return steps;
}

void Tree::write_proof(std::size_t node, std::int64_t bound, ProofTree& proof) const {
  const Node& here = nodes_[node];
  if (here.first_child == 0 || relaxation_.rounded(here.bound) >= bound) {
    proof.push_back({.duals = relaxation_.loosened(here.bound, bound)});
    return;
  }
  proof.push_back({.split = here.cut.value().split});
  write_proof(here.first_child, bound, proof);
  write_proof(here.first_child + 1, bound, proof);
}

}  // namespace poolwright
