#include "plan/tree.hpp"

#include <algorithm>
#include <cstdio>

#include "plan/dive.hpp"
#include "support/wide.hpp"

namespace poolwright {
double knob(const char* name, double fallback);

Tree::Tree(Relaxation& relaxation, const Relaxation::Result& root, const Relaxation::Goal& goal)
    : relaxation_(relaxation),
      goal_(goal),
      step_(cost_step(relaxation.packing())),
      splitter_(relaxation.packing()) {
  nodes_.push_back({.bound = root.bound, .cost = root.cost, .split = splitter_.choose(root.mix)});
  if (nodes_[0].split) open_.emplace(root.bound.nanos, 0);
}

void Tree::grow(std::optional<Fleet>& best, std::size_t most_nodes) {
  while (!open_.empty() && nodes_.size() < most_nodes && !relaxation_.budget().exhausted()) {
    const std::size_t parent = open_.top().second;
    if (best && rounded(nodes_[parent].bound) >= cost_of(relaxation_.packing(), *best)) break;
    open_.pop();
    const std::size_t first = nodes_.size();
    nodes_[parent].first_child = first;
    const Node child{.parent = parent, .bound = nodes_[parent].bound};
    nodes_.insert(nodes_.end(), 2, child);
    solve(first, best);
    solve(first + 1, best);
  }
  static const bool trace = knob("TRACE", 0) > 0;
  if (trace && most_nodes > 100)
    std::fprintf(stderr, "  tree nodes %zu open %zu dive %ld bounding %ld\n", nodes_.size(), open_.size(),
                 diving_work_, bounding_work_);
}

void Tree::solve(std::size_t node, std::optional<Fleet>& best) {
  const Packing& packing = relaxation_.packing();
  const Budget& budget = relaxation_.budget();
  const std::int64_t to_beat = best ? cost_of(packing, *best) : INT64_MAX;
  const std::vector<Branch> path = path_to(node);
  goal_.cutoff = saturate(Wide{to_beat - step_} * nanos_per_micro);

  const std::int64_t start = budget.spent();
  Relaxation::Result result = relaxation_.solve(Remainder(packing), path, goal_);
  const std::int64_t solved = budget.spent();
  bounding_work_ += solved - start;
  Node& here = nodes_[node];
  if (result.bound.nanos > here.bound.nanos) here.bound = std::move(result.bound);
  here.cost = result.cost;
  if (here.bound.nanos > goal_.cutoff || !result.feasible) return;

  here.split = splitter_.choose(result.mix);
  if (here.split) open_.emplace(here.bound.nanos, node);
  // With whole numbers of every bin, a fleet of just this cost very likely exists. Other dives are rationed.
  const bool whole_bins = !here.split || here.split->measure.item;
  static const double ration = knob("RATION", 3);
  if (whole_bins || ration * (double)diving_work_ <= (double)bounding_work_) {
    if (auto fleet = dive(relaxation_, std::move(result.mix), path, to_beat)) best = std::move(fleet);
    diving_work_ += budget.spent() - solved;
  }
}

std::vector<Branch> Tree::path_to(std::size_t node) const {
  std::vector<Branch> path;
  for (; node != 0; node = nodes_[node].parent) {
    const Node& parent = nodes_[nodes_[node].parent];
    path.push_back({parent.split.value(), node != parent.first_child});
  }
  std::ranges::reverse(path);
  return path;
}

std::int64_t Tree::rounded(const Bound& bound) const {
  return saturate(divide_up(bound.nanos, Wide{step_} * nanos_per_micro) * step_);
}

std::int64_t Tree::lower_bound() const {
  std::int64_t least = INT64_MAX;
  for (const Node& node : nodes_) {
    if (node.first_child == 0) least = std::min(least, rounded(node.bound));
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
  if (here.first_child == 0 || rounded(here.bound) >= bound) {
    proof.push_back({.duals = here.bound.duals});
    return;
  }
  proof.push_back({.split = here.split});
  write_proof(here.first_child, bound, proof);
  write_proof(here.first_child + 1, bound, proof);
}

}  // namespace poolwright
